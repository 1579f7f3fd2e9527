/* cudarray.scalar: one number, which may be pending. */
#include "python/array.h"

#include "core/cast.h"
#include "core/gate.h"
#include "graph/host.h"
#include "python/create.h"
#include "python/index.h"
#include "python/number.h"
#include "python/runtime.h"

PyTypeObject *scalar_type;

/* One type serves every dtype, but `isinstance` also asks for `__class__`. That gives a subclass,
 * with no instances of its own, which has the dtype's place in the tower of `numbers`. */
static struct {
    const char *dtype_kinds;
    const char *name;
    const char *number_class;
    PyObject *type;
} kinds[] = {
    {"b", "cudarray.bool_scalar", "Number", nullptr},
    {"iu", "cudarray.integer_scalar", "Integral", nullptr},
    {"f", "cudarray.floating_scalar", "Real", nullptr},
    {"c", "cudarray.complex_scalar", "Complex", nullptr},
};

PyObject *scalar_from_item(DType dtype, Device device, const Item *item)
{
    Scalar *scalar = PyObject_New(Scalar, scalar_type);
    if (scalar) {
        scalar->dtype = dtype;
        scalar->device = device;
        scalar->value = nullptr;
        scalar->item = *item;
    }
    return (PyObject *)scalar;
}

PyObject *scalar_from_node(Node *node)
{
    node = node_for_handle(node);
    if (!node)
        return nullptr;
    bool reads_shared = node_reads_shared(node);
    Scalar *scalar = (Scalar *)scalar_from_item(node->dtype, node->device, &(Item){});
    int status = scalar ? handle_settle(&scalar->value, node) : -1;
    node_release(node);
    if (status < 0 || (reads_shared && warn_of_forced_uploads() < 0))
        Py_CLEAR(scalar);
    return (PyObject *)scalar;
}

NOT_INLINED int scalar_resolve(Scalar *scalar)
{
    gate_pass();
    if (!scalar->value)
        return 0;
    if (node_get_item(scalar->value, &scalar->item) < 0)
        return -1;
    handle_set(&scalar->value, nullptr);
    return 0;
}

PyObject *item_to_python(DType dtype, const Item *item)
{
    switch (dtypes[dtype].kind) {
    case 'b':
        return PyBool_FromLong(item->boolean);
    case 'i':
        return PyLong_FromLongLong(cast_item(INT64, dtype, item).int64);
    case 'u':
        return PyLong_FromUnsignedLongLong(cast_item(UINT64, dtype, item).uint64);
    case 'f':
        return PyFloat_FromDouble(cast_item(FLOAT64, dtype, item).float64);
    default: {
        Item number = cast_item(COMPLEX128, dtype, item);
        return PyComplex_FromDoubles(number.parts[0], number.parts[1]);
    }
    }
}

static void scalar_dealloc(Scalar *self)
{
    if (self->value)
        handle_set(&self->value, nullptr);
    PyObject_Free(self);
    Py_DECREF(scalar_type);
}

static Py_hash_t scalar_hash(Scalar *self)
{
    PyObject *number =
        scalar_resolve(self) < 0 ? nullptr : item_to_python(self->dtype, &self->item);
    if (!number)
        return -1;
    /* Python hashes a NaN by its address, and this one is a temporary. */
    Item parts = cast_item(COMPLEX128, self->dtype, &self->item);
    bool is_nan = isnan(parts.parts[0]) || isnan(parts.parts[1]);
    Py_hash_t hash = is_nan ? PyBaseObject_Type.tp_hash((PyObject *)self) : PyObject_Hash(number);
    Py_DECREF(number);
    return hash;
}

static PyObject *scalar_get(PyObject *self, PyObject *key)
{
    if (PyTuple_CheckExact(key) && PyTuple_GET_SIZE(key) == 0)
        return Py_NewRef(self);
    PyObject *array = array_from_object(self, DTYPE_COUNT, nullptr);
    PyObject *result = array ? array_get((Array *)array, key) : nullptr;
    Py_XDECREF(array);
    return result;
}

static PyObject *get_class(Scalar *self, void *Py_UNUSED(closure))
{
    size_t i = 0;
    while (!strchr(kinds[i].dtype_kinds, dtypes[self->dtype].kind))
        i++;
    return Py_NewRef(kinds[i].type);
}

static PyObject *create_kind(const char *name, PyObject *number_class)
{
    PyType_Spec spec = {name, 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        (PyType_Slot[]){{0, nullptr}}};
    PyObject *type = PyType_FromSpecWithBases(&spec, (PyObject *)scalar_type);
    return type ? PyObject_CallMethod(number_class, "register", "N", type) : nullptr;
}

static int create_kinds(void)
{
    bool created = true;
    for (size_t i = 0; created && i < Py_ARRAY_LENGTH(kinds); i++) {
        PyObject *number_class = import_attribute("numbers", kinds[i].number_class);
        kinds[i].type = number_class ? create_kind(kinds[i].name, number_class) : nullptr;
        created = kinds[i].type != nullptr;
        Py_XDECREF(number_class);
    }
    return created ? 0 : -1;
}

int scalar_type_create(void)
{
    static PyGetSetDef attributes[] = {
        {"__class__", (getter)get_class, nullptr, nullptr, nullptr},
        {nullptr},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc, "An immutable number that behaves like a NumPy scalar, and may be pending."},
        {Py_tp_dealloc, scalar_dealloc},
        {Py_tp_getset, attributes},
        {Py_tp_hash, scalar_hash},
        {Py_tp_richcompare, compare}, /* it is not inherited apart from the hash */
        {Py_mp_subscript, scalar_get},
        {0, nullptr},
    };
    PyType_Spec spec = {
        "cudarray.scalar", sizeof(Scalar), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    scalar_type = (PyTypeObject *)PyType_FromSpecWithBases(&spec, (PyObject *)generic_type);
    if (!scalar_type || create_kinds() < 0)
        return -1;
    scalar_type->tp_flags &= ~Py_TPFLAGS_BASETYPE; /* there are no other subclasses */
    return 0;
}
