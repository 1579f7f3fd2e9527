#include "python/create.h"

#include "core/cast.h"
#include "core/gate.h"
#include "graph/record.h"
#include "python/index.h"
#include "python/operand.h"
#include "python/runtime.h"
#include "python/sides.h"
#include "python/topic.h"

PyObject *array_copy(Array *source, DType dtype, char order)
{
    const Layout *model = &source->view.layout;
    if (order == 'A')
        order = layout_own_order(model);
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, model);
    if (order == 'K')
        layout_make_dense_like(&layout, &model, 1);
    else
        layout_make_contiguous(&layout, order);
    /* Values never change, so a copy that lies the same way can share its source's. */
    Node *node = operand_read(&(Operand){.kind = OPERAND_ARRAY, .object = (PyObject *)source},
                              dtype, DEVICE_CPU);
    if (!node || layout_equal(&node->layout, &layout))
        return array_from_node(node);
    Node *copy = record_copy(node, node->device, &layout);
    node_release(node);
    return array_from_node(copy);
}

static PyObject *array_from_operand(Operand *operand, DType dtype, PyObject *device_name)
{
    Device device = DEVICE_CPU;
    if (operand_fix(operand, dtype) < 0 || warn_of_cast(operand->type, dtype) < 0 ||
        (is_given(device_name) ? parse_device(device_name, &device)
                               : operands_device(operand, 1, nullptr, &device)) < 0)
        return nullptr;
    Scalar *scalar = operand->kind == OPERAND_SCALAR ? (Scalar *)operand->object : nullptr;
    if (scalar && scalar->device != device && scalar_resolve(scalar) < 0)
        return nullptr;
    Array *array = operand->kind == OPERAND_ARRAY ? (Array *)operand->object : nullptr;
    if (array && view_device(&array->view) != device) {
        PyObject *host = array_to_numpy(array);
        PyObject *moved = host ? array_from_object(host, dtype, device_name) : nullptr;
        Py_XDECREF(host);
        return moved;
    }
    if (array && array->view.dtype == dtype)
        return Py_NewRef(array);
    return array_from_node(operand_read_array(operand, dtype, device));
}

PyObject *array_from_object(PyObject *object, DType dtype, PyObject *device_name)
{
    if (is_array(object) && dtype == DTYPE_COUNT && !device_name)
        return Py_NewRef(object);
    Operand operand;
    if (operand_open(&operand, object, dtype) < 0)
        return nullptr;
    /* NumPy gives an int beyond int64 the one dtype that can hold it. */
    int overflow = 0;
    if (dtype == DTYPE_COUNT && operand.type == WEAK_INT)
        PyLong_AsLongLongAndOverflow(object, &overflow);
    if (dtype == DTYPE_COUNT)
        dtype = overflow > 0 ? UINT64 : operand_default_dtype(&operand);
    PyObject *array = array_from_operand(&operand, dtype, device_name);
    operands_close(&operand, 1);
    return array;
}

static PyObject *asarray(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                         PyObject *keywords)
{
    if (count == 1 && !keywords && is_array(args[0]))
        return Py_NewRef(args[0]);
    PyObject *values[3];
    DType dtype = DTYPE_COUNT;
    if (parse_call("asarray", (Call){args, count, keywords},
                   (const char *[]){"a", "dtype", "device", nullptr}, 1, values) < 0 ||
        parse_dtype(values[1], &dtype) < 0)
        return nullptr;
    return array_from_object(values[0], dtype, values[2]);
}

static PyObject *is_overriding(PyObject *Py_UNUSED(module), PyObject *object)
{
    return PyBool_FromLong(overrides_numpy(object));
}

/* Borrowed; None if there is none. No Python code runs, so the lists cannot change meanwhile. */
static PyObject *find_ours(PyObject *object)
{
    if (is_array(object) || is_scalar(object))
        return object;
    if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object))
        return Py_None;
    if (Py_EnterRecursiveCall(" in a nested sequence"))
        return nullptr;
    PyObject *found = Py_None;
    for (Py_ssize_t i = 0; found == Py_None && i < PySequence_Fast_GET_SIZE(object); i++)
        found = find_ours(PySequence_Fast_GET_ITEM(object, i));
    Py_LeaveRecursiveCall();
    return found;
}

static PyObject *first_of_ours(PyObject *Py_UNUSED(module), PyObject *items)
{
    return Py_XNewRef(find_ours(items));
}

static PyObject *new_empty(PyObject *shape, PyObject *dtype_name, PyObject *order_name,
                           PyObject *device_name)
{
    LOCAL_LAYOUT(layout);
    DType dtype = FLOAT64;
    char order = 'C';
    Device device = DEVICE_CPU;
    layout.ndim = parse_integers(shape, layout.shape);
    if (layout.ndim < 0 || parse_dtype(dtype_name, &dtype) < 0 ||
        parse_order(order_name, "CF", &order) < 0 ||
        layout_check_size(&layout, itemsize(dtype)) < 0 || parse_device(device_name, &device) < 0)
        return nullptr;
    layout_make_contiguous(&layout, order);
    gate_pass();
    return array_from_node(node_empty(dtype, device, &layout));
}

static PyObject *empty(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords)
{
    PyObject *values[4];
    if (parse_call("empty", (Call){args, count, keywords},
                   (const char *[]){"shape", "dtype", "order", "device", nullptr}, 1, values) < 0)
        return nullptr;
    return new_empty(values[0], values[1], values[2], values[3]);
}

static PyObject *full(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                      PyObject *keywords)
{
    PyObject *values[5];
    if (parse_call("full", (Call){args, count, keywords},
                   (const char *[]){"shape", "value", "dtype", "order", "device", nullptr}, 2,
                   values) < 0)
        return nullptr;
    Array *array = (Array *)new_empty(values[0], values[2], values[3], values[4]);
    if (array && view_assign(&array->view, values[1]) < 0)
        Py_CLEAR(array);
    return (PyObject *)array;
}

static PyObject *positions(PyObject *Py_UNUSED(module), PyObject *args)
{
    Py_ssize_t count = 0;
    PyObject *device_name = nullptr;
    Device device = DEVICE_CPU;
    if (!PyArg_ParseTuple(args, "nO:positions", &count, &device_name) ||
        parse_device(device_name, &device) < 0)
        return nullptr;
    gate_pass();
    return array_from_node(record_positions(device, count));
}

static PyObject *copy(Array *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords)
{
    PyObject *order_name = nullptr;
    char order = 'C';
    if (parse_call("copy", (Call){args, count, keywords}, (const char *[]){"order", nullptr}, 0,
                   &order_name) < 0 ||
        parse_order(order_name, "CFAK", &order) < 0)
        return nullptr;
    return array_copy(self, self->view.dtype, order);
}

static int check_casting(DType from, DType to, PyObject *rule)
{
    NPY_CASTING casting = NPY_UNSAFE_CASTING;
    if (rule && !PyArray_CastingConverter(rule, &casting))
        return -1;
    if (!rule || PyArray_CanCastTypeTo(descriptor_of(from), descriptor_of(to), casting))
        return warn_of_cast(from, to);
    PyErr_Format(PyExc_TypeError, "Cannot cast array data from %s to %s according to the rule %R",
                 dtypes[from].name, dtypes[to].name, rule);
    return -1;
}

static bool has_order(const Layout *layout, char order)
{
    return order == 'K' || (order != 'F' && layout_is_contiguous(layout, 'C')) ||
           (order != 'C' && layout_is_contiguous(layout, 'F'));
}

static PyObject *astype(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords)
{
    enum {
        DTYPE,
        ORDER,
        CASTING,
        SUBOK,
        COPY,
        PARAMETERS
    };
    PyObject *values[PARAMETERS];
    DType own = is_array(self) ? ((Array *)self)->view.dtype : ((Scalar *)self)->dtype;
    DType dtype = FLOAT64;
    char order = 'K';
    bool must_copy = true;
    if (parse_call("astype", (Call){args, count, keywords},
                   (const char *[]){"dtype", "order", "casting", "subok", "copy", nullptr}, 1,
                   values) < 0 ||
        parse_dtype(values[DTYPE], &dtype) < 0 || parse_order(values[ORDER], "CFAK", &order) < 0 ||
        parse_flag(values[COPY], &must_copy) < 0 || check_casting(own, dtype, values[CASTING]) < 0)
        return nullptr;
    if (is_scalar(self)) {
        gate_pass();
        const Scalar *scalar = (Scalar *)self;
        Item item = cast_item(dtype, own, &scalar->item);
        return scalar->value ? scalar_from_node(record_cast(scalar->value, dtype))
                             : scalar_from_item(dtype, scalar->device, &item);
    }
    if (!must_copy && dtype == own && has_order(&((Array *)self)->view.layout, order))
        return Py_NewRef(self);
    return array_copy((Array *)self, dtype, order);
}

const Topic create_topic = {
    .functions =
        (PyMethodDef[]){
            {"asarray", FASTCALL(asarray),
             DOC("asarray($module, a, dtype=None, device=None)",
                 "`a` itself if it is such an array, and otherwise a copy.")},
            {"overrides_numpy", is_overriding, METH_O,
             DOC("overrides_numpy($module, object, /)",
                 "Whether it is another library's array, with a claim on NumPy's functions.")},
            {"first_of_ours", first_of_ours, METH_O,
             DOC("first_of_ours($module, items, /)",
                 "The first array or scalar in nested lists and tuples, or None.")},
            {"empty", FASTCALL(empty),
             DOC("empty($module, shape, dtype=None, order='C', device=None)",
                 "An array whose elements are not set.")},
            {"full", FASTCALL(full),
             DOC("full($module, shape, value, dtype=None, order='C', device=None)",
                 "An array that `value` is assigned to.")},
            {"positions", positions, METH_VARARGS,
             DOC("positions($module, count, device, /)", "The int64 array 0, 1, 2...")},
            {nullptr},
        },
    .generic_methods =
        (PyMethodDef[]){
            {"astype", FASTCALL(astype),
             DOC("astype($self, /, dtype, order='K', casting='unsafe', subok=True, copy=True)",
                 "The values converted to another dtype.")},
            {nullptr},
        },
    .array_methods =
        (PyMethodDef[]){
            {"copy", FASTCALL(copy),
             DOC("copy($self, /, order='C')", "An independent array with the same values.")},
            {nullptr},
        },
};
