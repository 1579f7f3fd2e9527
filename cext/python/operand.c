#include "python/operand.h"

#include "core/cast.h"
#include "core/gate.h"
#include "graph/host.h"
#include "graph/record.h"
#include "python/hooks.h"
#include "python/runtime.h"

static int open_as(Operand *operand, OperandKind kind, int type, PyObject *object)
{
    operand->kind = kind;
    operand->type = type;
    operand->object = Py_NewRef(object);
    return 0;
}

NOT_INLINED static int open_numpy_array(Operand *operand, PyArrayObject *array)
{
    DType dtype = BOOL;
    if (dtype_of_operand(PyArray_DESCR(array), &dtype) < 0)
        return -1;
    /* A view of our own keeps its shape, whatever Python code does to the user's. */
    PyObject *native =
        PyArray_ISNOTSWAPPED(array)
            ? PyArray_View(array, nullptr, &PyArray_Type)
            : PyArray_FromArray(array, (PyArray_Descr *)Py_NewRef(descriptor_of(dtype)),
                                NPY_ARRAY_ENSUREARRAY);
    if (!native)
        return -1;
    bool is_number = PyArray_NDIM(array) == 0;
    if (is_number)
        memcpy(&operand->item, PyArray_DATA((PyArrayObject *)native), itemsize(dtype));
    open_as(operand, is_number ? OPERAND_KNOWN : OPERAND_NUMPY, dtype, native);
    Py_DECREF(native);
    return 0;
}

NOT_INLINED static int open_numpy_scalar(Operand *operand, PyObject *object)
{
    PyArray_Descr *descriptor = PyArray_DescrFromScalar(object);
    DType dtype = BOOL;
    int status = descriptor ? dtype_of_operand(descriptor, &dtype) : -1;
    Py_XDECREF(descriptor);
    if (status < 0)
        return -1;
    PyArray_ScalarAsCtype(object, &operand->item);
    return open_as(operand, OPERAND_KNOWN, dtype, object);
}

NOT_INLINED static int open_converted(Operand *operand, PyObject *object, DType dtype)
{
    PyObject *wanted = dtype == DTYPE_COUNT ? Py_None : (PyObject *)descriptor_of(dtype);
    PyObject *array = hook_call(HOOK_convert, (PyObject *[]){object, wanted}, 2);
    if (!array)
        return -1;
    int status = is_array(array)
                     ? open_as(operand, OPERAND_ARRAY, ((Array *)array)->view.dtype, array)
                     : open_numpy_array(operand, (PyArrayObject *)array);
    Py_DECREF(array);
    return status;
}

int operand_open(Operand *operand, PyObject *object, DType dtype)
{
    operand->object = nullptr;
    if (is_array(object))
        return open_as(operand, OPERAND_ARRAY, ((Array *)object)->view.dtype, object);
    if (is_scalar(object)) {
        const Scalar *scalar = (Scalar *)object;
        operand->item = scalar->item;
        return open_as(operand, scalar->value ? OPERAND_SCALAR : OPERAND_KNOWN, scalar->dtype,
                       object);
    }
    if (PyFloat_CheckExact(object))
        return open_as(operand, OPERAND_WEAK, WEAK_FLOAT, object);
    if (PyLong_CheckExact(object))
        return open_as(operand, OPERAND_WEAK, WEAK_INT, object);
    if (PyComplex_CheckExact(object))
        return open_as(operand, OPERAND_WEAK, WEAK_COMPLEX, object);
    operand->item = (Item){};
    if (PyBool_Check(object)) {
        operand->item.boolean = object == Py_True;
        return open_as(operand, OPERAND_KNOWN, BOOL, object);
    }
    if (PyArray_CheckExact(object))
        return open_numpy_array(operand, (PyArrayObject *)object);
    if (PyArray_IsScalar(object, Generic))
        return open_numpy_scalar(operand, object);
    return open_converted(operand, object, dtype);
}

int operands_open(Operand *operands, PyObject *const *objects, int count)
{
    for (int i = 0; i < count; i++) {
        if (operand_open(&operands[i], objects[i], DTYPE_COUNT) < 0) {
            operands_close(operands, i);
            return -1;
        }
    }
    return 0;
}

void operands_close(Operand *operands, int count)
{
    for (int i = 0; i < count; i++)
        Py_CLEAR(operands[i].object);
}

bool overrides_numpy(PyObject *object)
{
    if (is_familiar(object) || PyArray_CheckExact(object) || PyArray_IsAnyScalar(object) ||
        PyList_CheckExact(object))
        return false;
    if (PyArray_Check(object))
        return PyArray_GetPriority(object, NPY_PRIORITY) > NPY_PRIORITY;
    return PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__array_ufunc__");
}

DType operand_default_dtype(const Operand *operand)
{
    static const DType defaults[] = {INT64, FLOAT64, COMPLEX128};
    return operand->kind == OPERAND_WEAK ? defaults[operand->type - WEAK_INT]
                                         : (DType)operand->type;
}

int operand_fix(Operand *operand, DType dtype)
{
    if (operand->kind != OPERAND_WEAK)
        return 0;
    int overflow = 1;
    int64_t integer =
        operand->type == WEAK_INT ? PyLong_AsLongLongAndOverflow(operand->object, &overflow) : 0;
    if (operand->type == WEAK_FLOAT && is_inexact(dtype))
        operand->item = item_from_double(dtype, PyFloat_AS_DOUBLE(operand->object));
    else if (!overflow && is_inexact(dtype))
        operand->item = item_from_double(dtype, (double)integer);
    else if (!overflow && (dtype == INT64 || (integer >= 0 && integer <= INT8_MAX)))
        operand->item = item_from_int64(dtype, integer);
    else if (PyArray_Pack(descriptor_of(dtype), &operand->item, operand->object) < 0)
        return -1;
    operand->kind = OPERAND_KNOWN;
    operand->type = dtype;
    return 0;
}

int operand_resolve(Operand *operand)
{
    if (operand->kind != OPERAND_SCALAR)
        return 0;
    Scalar *scalar = (Scalar *)operand->object;
    if (scalar_resolve(scalar) < 0)
        return -1;
    operand->kind = OPERAND_KNOWN;
    operand->item = scalar->item;
    return 0;
}

int operand_ndim(const Operand *operand)
{
    if (operand->kind == OPERAND_ARRAY)
        return ((Array *)operand->object)->view.layout.ndim;
    return operand->kind == OPERAND_NUMPY ? PyArray_NDIM((PyArrayObject *)operand->object) : 0;
}

int operands_device(Operand *operands, int count, const View *out, Device *device)
{
    int chosen = out ? (int)view_device(out) : NONE;
    for (int i = 0; i < count; i++) {
        if (operands[i].kind != OPERAND_ARRAY)
            continue;
        int own = view_device(&((Array *)operands[i].object)->view);
        if (chosen != NONE && chosen != own) {
            PyErr_SetString(
                PyExc_ValueError,
                "the arrays are on different devices, 'cpu' and 'cuda': move one with to_device()");
            return -1;
        }
        chosen = own;
    }
    for (int i = 0; i < count; i++) {
        if (!is_scalar(operands[i].object))
            continue;
        Scalar *scalar = (Scalar *)operands[i].object;
        chosen = chosen == NONE ? (int)scalar->device : chosen;
        if (chosen != (int)scalar->device && scalar_resolve(scalar) < 0)
            return -1;
    }
    if (chosen == NONE)
        return parse_device(nullptr, device);
    *device = (Device)chosen;
    return 0;
}

NOT_INLINED static Node *read_numpy(PyArrayObject *array, DType dtype, Device device)
{
    Layout source = {PyArray_NDIM(array), 0, PyArray_DIMS(array), PyArray_STRIDES(array)};
    const Layout *model = &source;
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, model);
    layout_make_dense_like(&layout, &model, 1);
    return node_from_host(dtype, device, &layout, (HostView){PyArray_DATA(array), source.strides});
}

static Node *read_uncast(const Operand *operand, Device device)
{
    if (operand->kind == OPERAND_ARRAY)
        return view_read(&((Array *)operand->object)->view);
    if (operand->kind == OPERAND_NUMPY)
        return read_numpy((PyArrayObject *)operand->object, (DType)operand->type, device);
    gate_pass();
    if (operand->kind == OPERAND_KNOWN)
        return node_constant((DType)operand->type, operand->item);
    Scalar *scalar = (Scalar *)operand->object; /* it may have become known since it was opened */
    return scalar->value ? node_retain(scalar->value) : node_constant(scalar->dtype, scalar->item);
}

Node *operand_read(const Operand *operand, DType dtype, Device device)
{
    return cast_and_release(read_uncast(operand, device), dtype);
}

Node *operand_read_array(const Operand *operand, DType dtype, Device device)
{
    Node *node = operand_read(operand, dtype, device);
    if (!node || node->kind != NODE_CONSTANT)
        return node;
    Node *copy = record_copy(node, device, &node->layout);
    node_release(node);
    return copy;
}

int warn_of_cast(int from, DType to)
{
    if (from >= DTYPE_COUNT || !is_complex((DType)from) || is_complex(to) || to == BOOL)
        return 0;
    PyObject *category = import_attribute("numpy.exceptions", "ComplexWarning");
    if (!category)
        return -1;
    int status =
        PyErr_WarnEx(category, "Casting complex values to real discards the imaginary part", 1);
    Py_DECREF(category);
    return status;
}
