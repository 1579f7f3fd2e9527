/* What arrays and scalars share: attributes, operators and conversion to Python numbers. */
#include "graph/host.h"
#include "python/array.h"
#include "python/index.h"
#include "python/number.h"
#include "python/runtime.h"
#include "python/topic.h"

PyTypeObject *generic_type;

/* The base can be subclassed in Python, but has no constructor, so `self` is one of the two. */
static const Layout *layout_of(PyObject *self)
{
    static const Layout no_axes;
    return is_array(self) ? &((Array *)self)->view.layout : &no_axes;
}

static DType dtype_of(PyObject *self)
{
    return is_array(self) ? ((Array *)self)->view.dtype : ((Scalar *)self)->dtype;
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure))
{
    return tuple_of_integers(layout_of(self)->shape, layout_of(self)->ndim, 1);
}

static int refuse_shape(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(shape),
                        void *Py_UNUSED(closure))
{
    PyErr_SetString(PyExc_AttributeError,
                    "an array's shape cannot change: write a = a.reshape(shape), which is a view");
    return -1;
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure))
{
    return tuple_of_integers(layout_of(self)->strides, layout_of(self)->ndim,
                             itemsize(dtype_of(self)));
}

static PyObject *get_ndim(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLong(layout_of(self)->ndim);
}

static PyObject *get_size(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLongLong(layout_size(layout_of(self)));
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure))
{
    return Py_NewRef(descriptor_of(dtype_of(self)));
}

static PyObject *get_itemsize(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLong(itemsize(dtype_of(self)));
}

static PyObject *get_nbytes(PyObject *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLongLong(layout_size(layout_of(self)) * itemsize(dtype_of(self)));
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    Device device = is_array(self) ? view_device(&((Array *)self)->view) : ((Scalar *)self)->device;
    return PyUnicode_FromString(device_name(device));
}

/* The element `offset` places into the storage, as a Python number. */
static PyObject *number_at(PyObject *self, int64_t offset)
{
    if (is_scalar(self)) {
        Scalar *scalar = (Scalar *)self;
        return scalar_resolve(scalar) < 0 ? nullptr : item_to_python(scalar->dtype, &scalar->item);
    }
    const View *view = &((Array *)self)->view;
    Item item;
    return view_get_item(view, offset, &item) < 0 ? nullptr : item_to_python(view->dtype, &item);
}

static PyObject *convert_number(PyObject *self, PyObject *(*convert)(PyObject *))
{
    const Layout *layout = layout_of(self);
    if (layout->ndim > 0)
        return PyErr_Format(
            PyExc_TypeError,
            "only 0-dimensional arrays can be converted to Python scalars, not shape %s",
            shape_text(layout).text);
    PyObject *number = number_at(self, layout->offset);
    if (number)
        Py_SETREF(number, convert(number));
    return number;
}

static PyObject *to_int(PyObject *self)
{
    return convert_number(self, PyNumber_Long);
}

static PyObject *to_float(PyObject *self)
{
    return convert_number(self, PyNumber_Float);
}

static PyObject *make_complex(PyObject *number)
{
    return PyObject_CallOneArg((PyObject *)&PyComplex_Type, number);
}

static PyObject *to_complex(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return convert_number(self, make_complex);
}

static PyObject *to_index(PyObject *self)
{
    if (!is_integer(dtype_of(self)))
        return PyErr_Format(PyExc_TypeError,
                            "only integer scalars can be converted to an index, not %s",
                            dtypes[dtype_of(self)].name);
    return to_int(self);
}

static int to_bool(PyObject *self)
{
    const Layout *layout = layout_of(self);
    if (layout_size(layout) != 1) {
        PyErr_Format(
            PyExc_ValueError,
            "the truth value of an array of shape %s is ambiguous: use a.any(), a.all() or a.size",
            shape_text(layout).text);
        return -1;
    }
    PyObject *number = number_at(self, layout->offset);
    int truth = number ? PyObject_IsTrue(number) : -1;
    Py_XDECREF(number);
    return truth;
}

static PyObject *item(PyObject *self, PyObject *args)
{
    const Layout *layout = layout_of(self);
    bool is_wrapped = PyTuple_GET_SIZE(args) == 1 && PyTuple_Check(PyTuple_GET_ITEM(args, 0));
    int64_t index[MAX_DIMS];
    int count = parse_integers(is_wrapped ? PyTuple_GET_ITEM(args, 0) : args, index);
    int64_t offset = layout->offset;
    if (count < 0)
        return nullptr;
    if (count == 1) {
        int status = offset_of_flat_position(layout, index[0], &offset);
        return status < 0 ? nullptr : number_at(self, offset);
    }
    if (count == 0 ? layout_size(layout) != 1 : count != layout->ndim)
        return PyErr_Format(PyExc_ValueError,
                            "%d indices do not name one element of an array of shape %s", count,
                            shape_text(layout).text);
    for (int axis = 0; axis < count; axis++) {
        if (check_index(&index[axis], layout->shape[axis], axis) < 0)
            return nullptr;
        offset += index[axis] * layout->strides[axis];
    }
    return number_at(self, offset);
}

int generic_type_create(void)
{
    static PyGetSetDef attributes[] = {
        {"shape", get_shape, refuse_shape, "The extent of each axis.", nullptr},
        {"strides", get_strides, nullptr, "The bytes between elements along each axis.", nullptr},
        {"ndim", get_ndim, nullptr, "The number of axes.", nullptr},
        {"size", get_size, nullptr, "The number of elements.", nullptr},
        {"dtype", get_dtype, nullptr, "The NumPy dtype of the elements.", nullptr},
        {"itemsize", get_itemsize, nullptr, "The bytes of one element.", nullptr},
        {"nbytes", get_nbytes, nullptr, "The bytes of all the elements.", nullptr},
        {"device", get_device, nullptr, "'cpu' or 'cuda'.", nullptr},
        {nullptr},
    };
    static PyMethodDef methods[] = {
        {"item", item, METH_VARARGS,
         DOC("item($self, /, *index)",
             "One element as a Python number, by flat position or N-d index.")},
        {"__complex__", to_complex, METH_NOARGS, nullptr},
        {nullptr},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc, "The base of ndarray and scalar."},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {Py_tp_richcompare, compare},
        {Py_nb_bool, to_bool},
        {Py_nb_int, to_int},
        {Py_nb_float, to_float},
        {Py_nb_index, to_index},
        {Py_nb_negative, negative_operator},
        {Py_nb_positive, positive_operator},
        {Py_nb_absolute, absolute_operator},
        {Py_nb_invert, invert_operator},
        {Py_nb_power, power_operator},
        {Py_nb_divmod, divmod_operator},
        {Py_nb_matrix_multiply, matmul_operator},
#define OPERATOR_SLOT(slot, op) {Py_nb_##slot, slot##_operator},
        OPERATORS(OPERATOR_SLOT){0, nullptr},
    };
    PyType_Spec spec = {
        "cudarray._core.generic", sizeof(PyObject), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    generic_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return generic_type ? 0 : -1;
}
