#include "python/arguments.h"

#include "core/text.h"

static int place_keyword(const char *function, PyObject *name, PyObject *value,
                         const char *const *names, PyObject **values)
{
    Py_UCS4 initial = PyUnicode_GET_LENGTH(name) > 0 ? PyUnicode_READ_CHAR(name, 0) : 0;
    for (int i = 0; names[i]; i++) {
        if (initial != (Py_UCS4)names[i][0] ||
            PyUnicode_CompareWithASCIIString(name, names[i]) != 0)
            continue;
        if (values[i]) {
            PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument '%U'", function,
                         name);
            return -1;
        }
        values[i] = value;
        return 0;
    }
    PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument '%U'", function, name);
    return -1;
}

int parse_call(const char *function, Call call, const char *const *names, int required,
               PyObject **values)
{
    int count = 0;
    for (; names[count]; count++)
        values[count] = count < call.count ? call.args[count] : nullptr;
    if (call.count > count) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d arguments (%zd given)", function,
                     count, call.count);
        return -1;
    }
    for (Py_ssize_t i = 0; call.keywords && i < PyTuple_GET_SIZE(call.keywords); i++) {
        if (place_keyword(function, PyTuple_GET_ITEM(call.keywords, i), call.args[call.count + i],
                          names, values) < 0)
            return -1;
    }
    for (int i = 0; i < required; i++) {
        if (!values[i]) {
            PyErr_Format(PyExc_TypeError, "%s() is missing its argument '%s'", function, names[i]);
            return -1;
        }
    }
    return 0;
}

PyArray_Descr *descriptor_of(DType dtype)
{
    static PyArray_Descr *descriptors[DTYPE_COUNT];
    if (!descriptors[dtype])
        descriptors[dtype] = PyArray_DescrFromType(dtypes[dtype].typenum);
    return descriptors[dtype];
}

PyObject *UnsupportedError;

static int find_dtype(PyArray_Descr *descriptor, DType *dtype, PyObject *error)
{
    DType found = dtype_find(descriptor->kind, PyDataType_ELSIZE(descriptor));
    if (found != DTYPE_COUNT && PyTypeNum_ISNUMBER(descriptor->type_num)) {
        *dtype = found;
        return 0;
    }
    Text supported = {};
    for (DType each = BOOL; each < DTYPE_COUNT; each++)
        text_append(&supported, "%s%s", each == BOOL ? "" : ", ", dtypes[each].name);
    if (text_check(&supported) == 0)
        PyErr_Format(error, "cudarray does not support dtype %S; it supports %s", descriptor,
                     supported.data);
    text_free(&supported);
    return -1;
}

int dtype_from_descriptor(PyArray_Descr *descriptor, DType *dtype)
{
    return find_dtype(descriptor, dtype, PyExc_TypeError);
}

int dtype_of_operand(PyArray_Descr *descriptor, DType *dtype)
{
    return find_dtype(descriptor, dtype, UnsupportedError);
}

int parse_dtype(PyObject *object, DType *dtype)
{
    if (!is_given(object))
        return 0;
    PyArray_Descr *descriptor = nullptr;
    if (!PyArray_DescrConverter(object, &descriptor))
        return -1;
    int status = dtype_from_descriptor(descriptor, dtype);
    Py_DECREF(descriptor);
    return status;
}

int parse_flag(PyObject *object, bool *flag)
{
    int truth = object ? PyObject_IsTrue(object) : *flag;
    *flag = truth > 0;
    return truth < 0 ? -1 : 0;
}

int parse_order(PyObject *object, const char *allowed, char *order)
{
    if (!is_given(object))
        return 0;
    NPY_ORDER parsed = NPY_CORDER;
    if (!PyArray_OrderConverter(object, &parsed))
        return -1;
    *order = "ACFK"[parsed - NPY_ANYORDER];
    if (strchr(allowed, *order))
        return 0;
    PyErr_Format(PyExc_ValueError, "order must be one of the letters %s, not %R", allowed, object);
    return -1;
}

int parse_integers(PyObject *object, int64_t *values)
{
    static_assert(MAX_DIMS == NPY_MAXDIMS, "NumPy bounds the count");
    int overflow = 1;
    if (PyLong_CheckExact(object))
        values[0] = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow)
        return 1;
    PyArray_Dims parsed = {nullptr, 0};
    if (!PyArray_IntpConverter(object, &parsed))
        return -1;
    for (int i = 0; i < parsed.len; i++)
        values[i] = parsed.ptr[i];
    PyDimMem_FREE(parsed.ptr);
    return parsed.len;
}

PyObject *numpy_array_like(DType dtype, const Layout *layout, void *first)
{
    int64_t strides[MAX_DIMS];
    for (int axis = 0; axis < layout->ndim; axis++)
        strides[axis] = layout->strides[axis] * itemsize(dtype);
    PyArray_Descr *descriptor = (PyArray_Descr *)Py_NewRef(descriptor_of(dtype));
    return PyArray_NewFromDescr(&PyArray_Type, descriptor, layout->ndim, layout->shape, strides,
                                first, 0, nullptr);
}

PyObject *import_attribute(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *attribute = module ? PyObject_GetAttrString(module, name) : nullptr;
    Py_XDECREF(module);
    return attribute;
}

int normalise_axis(int64_t axis, int ndim)
{
    if (axis >= -ndim && axis < ndim)
        return (int)(axis < 0 ? axis + ndim : axis);
    PyObject *type = import_attribute("numpy.exceptions", "AxisError");
    PyObject *error = type ? PyObject_CallFunction(type, "Li", (long long)axis, ndim) : nullptr;
    if (error)
        PyErr_SetObject(type, error);
    Py_XDECREF(error);
    Py_XDECREF(type);
    return -1;
}

int normalise_axes(const char *function, int64_t *axes, int count, int ndim, uint64_t *set)
{
    *set = 0;
    for (int i = 0; i < count; i++) {
        int axis = normalise_axis(axes[i], ndim);
        if (axis < 0)
            return -1;
        if (*set & bit(axis)) {
            PyErr_Format(PyExc_ValueError, "repeated axis in %s: %d", function, axis);
            return -1;
        }
        *set |= bit(axis);
        axes[i] = axis;
    }
    return 0;
}

static int add_axis(PyObject *object, int ndim, uint64_t *axes)
{
    int number = PyArray_PyIntAsInt(object);
    int axis = number == -1 && PyErr_Occurred() ? -1 : normalise_axis(number, ndim);
    if (axis < 0)
        return -1;
    if (*axes & bit(axis)) {
        PyErr_Format(PyExc_ValueError, "duplicate value in 'axis': %d", number);
        return -1;
    }
    *axes |= bit(axis);
    return 0;
}

int parse_axes(PyObject *object, int ndim, uint64_t *axes)
{
    *axes = 0;
    if (!is_given(object)) {
        *axes = ndim == 0 ? 0 : UINT64_MAX >> (MAX_DIMS - ndim);
        return 0;
    }
    if (!PyTuple_Check(object)) {
        /* NumPy lets a single axis of 0 or -1 name a 0-d array. */
        int status = add_axis(object, Py_MAX(ndim, 1), axes);
        *axes = ndim == 0 ? 0 : *axes;
        return status;
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(object); i++) {
        if (add_axis(PyTuple_GET_ITEM(object, i), ndim, axes) < 0)
            return -1;
    }
    return 0;
}

PyObject *tuple_of_integers(const int64_t *values, int count, int64_t factor)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(values[i] * factor);
        PyTuple_SET_ITEM(tuple, i, number);
        if (!number)
            Py_CLEAR(tuple);
    }
    return tuple;
}
