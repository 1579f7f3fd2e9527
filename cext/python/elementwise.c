#include "python/elementwise.h"

#include <math.h>

#include "core/cast.h"
#include "graph/record.h"
#include "python/promotion.h"
#include "python/runtime.h"
#include "python/topic.h"

Node *map_operands(Op op, const Operand *operands, const DType *signature, Device device)
{
    Node *nodes[MAX_ARITY] = {nullptr};
    int arity = ops[op].arity;
    for (int i = 0; i < arity && (i == 0 || nodes[i - 1]); i++)
        nodes[i] = operand_read(&operands[i], signature[i], device);
    return map_and_release(op, signature[arity], device, nodes);
}

NOT_INLINED PyObject *deliver(Node *result, Array *out)
{
    Node *cast = cast_and_release(result, out->view.dtype);
    int status = cast ? view_write(&out->view, cast, nullptr) : -1;
    node_release(cast);
    return status < 0 || warn_of_forced_uploads() < 0 ? nullptr : Py_NewRef(out);
}

int mask_open(Operand *mask, PyObject *where)
{
    mask->object = nullptr;
    if (!where || where == Py_True)
        return 0;
    if (operand_open(mask, where, BOOL) < 0 || operand_fix(mask, BOOL) < 0)
        return -1;
    if (mask->type == BOOL)
        return 0;
    PyErr_Format(PyExc_TypeError, "where= must be boolean, not %s", dtypes[mask->type].name);
    return -1;
}

/* An integer array may be compared with any Python int. One that is out of range becomes an
 * infinity. */
static int fix_comparand(Operand *operand, DType *signature)
{
    if (operand->type != WEAK_INT || !is_integer(signature[0]) ||
        operand_fix(operand, signature[0]) == 0)
        return 0;
    if (!PyErr_ExceptionMatches(PyExc_OverflowError))
        return -1;
    PyErr_Clear();
    int overflow = 0;
    bool negative = PyLong_AsLongLongAndOverflow(operand->object, &overflow) < 0 && overflow <= 0;
    signature[0] = signature[1] = FLOAT64;
    operand->kind = OPERAND_KNOWN;
    operand->type = FLOAT64;
    operand->item.float64 = negative ? -INFINITY : INFINITY;
    return 0;
}

static int any_negative(const Operand *operand, Device device)
{
    DType dtype = (DType)operand->type;
    if (!is_signed(dtype))
        return 0;
    if (operand->kind == OPERAND_KNOWN)
        return cast_item(INT64, dtype, &operand->item).int64 < 0;
    PyObject *array = array_from_node(operand_read_array(operand, dtype, device));
    PyObject *lowest =
        array ? PyObject_CallMethod(array, "min", "OOii", Py_None, Py_None, 0, 0) : nullptr;
    int negative = lowest ? PyObject_IsTrue(lowest) : -1;
    Py_XDECREF(array);
    Py_XDECREF(lowest);
    return negative;
}

NOT_INLINED static int check_exponent(Operand *exponent, DType dtype, Device device)
{
    /* Its value chooses the operation, which must not depend on whether it has been read yet. */
    if (operand_resolve(exponent) < 0)
        return -1;
    int negative = is_signed(dtype) ? any_negative(exponent, device) : 0;
    if (negative > 0)
        PyErr_SetString(PyExc_ValueError, "Integers to negative integer powers are not allowed.");
    return negative == 0 ? 0 : -1;
}

/* The operation that NumPy uses for a power with this one exponent. */
static Op simplest_power(const Operand *exponent, DType dtype)
{
    if (exponent->kind != OPERAND_KNOWN || is_complex(dtype))
        return OP_power;
    double value = cast_item(FLOAT64, (DType)exponent->type, &exponent->item).float64;
    if (value == 2)
        return OP_square;
    if (value == 1)
        return OP_positive;
    if (value == 0.5 && is_inexact(dtype))
        return OP_sqrt;
    return value == -1 && is_inexact(dtype) ? OP_reciprocal : OP_power;
}

NOT_INLINED PyObject *compute_at_once(Op op, const Operand *operands, const DType *signature,
                                      Loop loop, Device device)
{
    int arity = ops[op].arity;
    Item items[MAX_ARITY + 1] = {};
    char *arguments[MAX_ARITY + 1];
    Py_ssize_t steps[MAX_ARITY + 1];
    for (int i = 0; i <= arity; i++) {
        if (i < arity)
            items[i] = cast_item(signature[i], (DType)operands[i].type, &operands[i].item);
        arguments[i] = (char *)&items[i];
        steps[i] = itemsize(signature[i]);
    }
    loop_run(loop, arguments, steps, 1);
    return scalar_from_item(signature[arity], device, &items[arity]);
}

/* Where the mask is false, the result keeps what `out` holds. */
static Node *apply_mask(Node *result, const Operand *mask, const Array *out, Device device)
{
    if (!result || !mask->object)
        return result;
    DType dtype = out ? out->view.dtype : result->dtype;
    Node *nodes[3] = {operand_read(mask, BOOL, device), nullptr, nullptr};
    nodes[1] = nodes[0] ? record_cast(result, dtype) : nullptr;
    if (nodes[1])
        nodes[2] = out ? view_read(&out->view) : node_retain(result);
    node_release(result);
    return map_and_release(OP_where, dtype, device, nodes);
}

/* The mask follows the operands, and is closed if there is none. */
static PyObject *apply_to_operands(Op op, Operand *operands, UfuncOptions options)
{
    int arity = ops[op].arity;
    const Operand *mask = &operands[arity];
    Resolution resolution;
    DType *signature = resolution.signature;
    if (resolve_ufunc(&resolution, op, operands, options) < 0)
        return nullptr;
    DType resolved = signature[0];
    for (int i = 0; op_is_comparison(op) && i < arity; i++) {
        if (operands[1 - i].type != BOOL && fix_comparand(&operands[i], signature) < 0)
            return nullptr;
    }
    for (int i = 0; i < arity; i++) {
        if (operand_fix(&operands[i], signature[i]) < 0)
            return nullptr;
    }
    Device device = DEVICE_CPU;
    if (operands_device(operands, arity + (mask->object != nullptr),
                        options.out ? &options.out->view : nullptr, &device) < 0 ||
        (op == OP_power && check_exponent(&operands[1], signature[0], device) < 0))
        return nullptr;
    Op chosen = op == OP_power ? simplest_power(&operands[1], signature[0]) : op;
    if (operands[0].kind == OPERAND_KNOWN && operands[arity - 1].kind == OPERAND_KNOWN &&
        !options.out && !mask->object) {
        if ((chosen != op || signature[0] != resolved) &&
            resolve_types(&resolution, chosen, (int[]){signature[0], signature[0]}) < 0)
            return nullptr;
        return compute_at_once(chosen, operands, signature, resolution.loop, device);
    }
    Node *result =
        apply_mask(map_operands(chosen, operands, signature, device), mask, options.out, device);
    return options.out ? deliver(result, options.out) : result_from_node(result);
}

FLATTENED PyObject *apply_ufunc(Op op, PyObject *const *objects, UfuncOptions options)
{
    int arity = ops[op].arity;
    Operand operands[MAX_ARITY + 1];
    if ((options.out && array_check_writeable(options.out) < 0) ||
        operands_open(operands, objects, arity) < 0)
        return nullptr;
    PyObject *result = nullptr;
    if (mask_open(&operands[arity], options.where) == 0)
        result = apply_to_operands(op, operands, options);
    operands_close(operands, arity + 1);
    return result;
}

static Node *select_operands(Operand *operands)
{
    DType dtype = BOOL;
    Device device = DEVICE_CPU;
    if (resolve_common_dtype(&dtype, operands + 1) < 0 || operand_fix(&operands[0], BOOL) < 0 ||
        operand_fix(&operands[1], dtype) < 0 || operand_fix(&operands[2], dtype) < 0 ||
        operands_device(operands, 3, nullptr, &device) < 0)
        return nullptr;
    return map_operands(OP_where, operands, (DType[]){BOOL, dtype, dtype, dtype}, device);
}

static PyObject *where(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords)
{
    PyObject *objects[3];
    Operand operands[3];
    if (parse_call("where", (Call){args, count, keywords},
                   (const char *[]){"condition", "x", "y", nullptr}, 3, objects) < 0 ||
        operands_open(operands, objects, 3) < 0)
        return nullptr;
    PyObject *result = array_from_node(select_operands(operands));
    operands_close(operands, 3);
    return result;
}

static Node *join_planes(Operand *planes)
{
    DType common = BOOL;
    if (resolve_common_dtype(&common, planes) < 0)
        return nullptr;
    if (is_complex(common))
        return (Node *)PyErr_Format(PyExc_TypeError, "make_complex() takes real planes, not %s",
                                    dtypes[common].name);
    DType dtype = common == FLOAT32 || itemsize(common) <= 2 ? COMPLEX64 : COMPLEX128;
    DType part = component_dtype(dtype);
    Device device = DEVICE_CPU;
    if (operand_fix(&planes[0], part) < 0 || operand_fix(&planes[1], part) < 0 ||
        operands_device(planes, 2, nullptr, &device) < 0)
        return nullptr;
    return map_operands(OP_make_complex, planes, (DType[MAX_ARITY + 1]){part, part, dtype}, device);
}

static PyObject *make_complex(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords)
{
    PyObject *objects[2];
    Operand planes[2];
    if (parse_call("make_complex", (Call){args, count, keywords},
                   (const char *[]){"real", "imag", nullptr}, 2, objects) < 0 ||
        operands_open(planes, objects, 2) < 0)
        return nullptr;
    PyObject *result = result_from_node(join_planes(planes));
    operands_close(planes, 2);
    return result;
}

const Topic elementwise_topic = {
    .functions =
        (PyMethodDef[]){
            {"where", FASTCALL(where),
             DOC("where($module, condition, x, y)",
                 "`x` where `condition` is true, and `y` elsewhere.")},
            {"make_complex", FASTCALL(make_complex),
             DOC("make_complex($module, real, imag)",
                 "One complex array from a plane of real parts and a plane of imaginary parts.")},
            {nullptr},
        },
};
