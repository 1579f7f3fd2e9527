/* Views of an array in another shape or dtype. */
#include "core/gate.h"
#include "graph/record.h"
#include "python/create.h"
#include "python/index.h"
#include "python/topic.h"

/* Integers that are given either one by one or as one sequence. Returns how many. */
static int parse_spread(PyObject *const *args, Py_ssize_t count, int64_t *values)
{
    if (count == 1)
        return parse_integers(args[0], values);
    if (count > MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "an array has at most %d dimensions, not %zd", MAX_DIMS,
                     count);
        return -1;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        values[i] = PyArray_PyIntAsIntp(args[i]);
        if (values[i] == -1 && PyErr_Occurred())
            return -1;
    }
    return (int)count;
}

static void reverse_axes(Layout *layout)
{
    for (int low = 0, high = layout->ndim - 1; low < high; low++, high--) {
        int64_t extent = layout->shape[low];
        int64_t stride = layout->strides[low];
        layout->shape[low] = layout->shape[high];
        layout->strides[low] = layout->strides[high];
        layout->shape[high] = extent;
        layout->strides[high] = stride;
    }
}

/* Works out a negative extent, and checks that the shape holds the elements of `source`. */
static int complete_shape(Layout *layout, const Array *source)
{
    int64_t size = layout_size(&source->view.layout);
    int64_t known = 1;
    int unknown = NONE;
    bool possible = true;
    for (int axis = 0; axis < layout->ndim; axis++) {
        if (layout->shape[axis] >= 0) {
            possible &= !__builtin_mul_overflow(known, layout->shape[axis], &known);
        } else {
            possible &= unknown == NONE;
            unknown = axis;
        }
    }
    if (!possible || (unknown == NONE ? known != size : known == 0 || size % known != 0)) {
        PyErr_Format(PyExc_ValueError, "cannot reshape array of size %lld into shape %s",
                     (long long)size, shape_text(layout).text);
        return -1;
    }
    if (unknown != NONE)
        layout->shape[unknown] = size / known;
    return layout_check_size(layout, itemsize(source->view.dtype));
}

static bool find_strides(Layout *layout, const Layout *source, char order)
{
    if (order == 'C')
        return layout_reshape(layout, source);
    LOCAL_LAYOUT(reversed);
    layout_copy(&reversed, source);
    reverse_axes(&reversed);
    reverse_axes(layout);
    bool found = layout_reshape(layout, &reversed);
    reverse_axes(layout);
    return found;
}

static PyObject *reshape(Array *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords)
{
    PyObject *values[2];
    LOCAL_LAYOUT(layout);
    char order = 'C';
    bool must_copy = false;
    if (count == 0)
        return PyErr_Format(PyExc_TypeError, "reshape() needs a shape");
    layout.ndim = parse_spread(args, count, layout.shape);
    if (layout.ndim < 0 ||
        parse_call("reshape", (Call){args + count, 0, keywords},
                   (const char *[]){"order", "copy", nullptr}, 0, values) < 0 ||
        parse_order(values[0], "CFA", &order) < 0 || parse_flag(values[1], &must_copy) < 0 ||
        complete_shape(&layout, self) < 0)
        return nullptr;
    const Layout *source = &self->view.layout;
    if (order == 'A')
        order = layout_own_order(source);
    memset(layout.strides, 0, layout.ndim * sizeof(int64_t));
    if (!must_copy && find_strides(&layout, source, order))
        return array_view(self, self->view.dtype, &layout);
    if (!must_copy && is_given(values[1]))
        return PyErr_Format(PyExc_ValueError,
                            "cannot reshape this array from %s to %s without a copy",
                            shape_text(source).text, shape_text(&layout).text);
    Array *copy = (Array *)array_copy(self, self->view.dtype, order);
    layout_make_contiguous(&layout, order);
    PyObject *result = copy ? array_view(copy, self->view.dtype, &layout) : nullptr;
    Py_XDECREF(copy);
    return result;
}

static PyObject *get_transposed(Array *self, void *Py_UNUSED(closure))
{
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, &self->view.layout);
    reverse_axes(&layout);
    return array_view(self, self->view.dtype, &layout);
}

static PyObject *transpose(Array *self, PyObject *const *args, Py_ssize_t count)
{
    if (count == 0 || (count == 1 && args[0] == Py_None))
        return get_transposed(self, nullptr);
    const Layout *source = &self->view.layout;
    int64_t axes[MAX_DIMS];
    int ndim = parse_spread(args, count, axes);
    if (ndim < 0)
        return nullptr;
    if (ndim != source->ndim)
        return PyErr_Format(PyExc_ValueError, "%d axes don't match an array of shape %s", ndim,
                            shape_text(source).text);
    uint64_t seen = 0;
    if (normalise_axes("transpose", axes, ndim, ndim, &seen) < 0)
        return nullptr;
    LOCAL_LAYOUT(layout);
    layout.offset = source->offset;
    for (int i = 0; i < ndim; i++)
        layout_append(&layout, source->shape[axes[i]], source->strides[axes[i]]);
    return array_view(self, self->view.dtype, &layout);
}

/* Counts the offset and the strides in items of `to` bytes, not `from`. False if they are not
 * whole. */
static bool change_unit(Layout *layout, int from, int to)
{
    bool whole = layout->offset * from % to == 0;
    layout->offset = layout->offset * from / to;
    for (int axis = 0; axis < layout->ndim; axis++) {
        whole &= layout->shape[axis] == 1 || layout->strides[axis] * from % to == 0;
        layout->strides[axis] = layout->strides[axis] * from / to;
    }
    return whole || layout_size(layout) == 0;
}

static PyObject *view_as(Array *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords)
{
    PyObject *name = nullptr;
    PyArray_Descr *descriptor = nullptr;
    DType dtype = self->view.dtype;
    if (parse_call("view", (Call){args, count, keywords}, (const char *[]){"dtype", nullptr}, 0,
                   &name) < 0 ||
        (name && !PyArray_DescrConverter2(name, &descriptor)))
        return nullptr;
    bool is_swapped = descriptor && !PyArray_ISNBO(descriptor->byteorder);
    int status = descriptor ? dtype_from_descriptor(descriptor, &dtype) : 0;
    Py_XDECREF(descriptor);
    if (status < 0)
        return nullptr;
    if (is_swapped)
        return PyErr_Format(PyExc_TypeError, "a view cannot have the other byte order");
    int from = itemsize(self->view.dtype);
    int to = itemsize(dtype);
    if (from == to)
        return array_view(self, dtype, &self->view.layout);

    LOCAL_LAYOUT(layout);
    layout_copy(&layout, &self->view.layout);
    int last = --layout.ndim;
    int64_t bytes = last < 0 ? 0 : layout.shape[last] * from;
    if (last < 0 || bytes % to != 0 ||
        (bytes > from && layout.strides[last] != 1 && layout_size(&layout) > 0) ||
        !change_unit(&layout, from, to))
        return PyErr_Format(PyExc_ValueError,
                            "cannot view %s of shape %s as %s: the last axis must be contiguous, "
                            "aligned and hold whole items",
                            dtypes[self->view.dtype].name, shape_text(&self->view.layout).text,
                            dtypes[dtype].name);
    layout_append(&layout, bytes / to, 1);
    return array_view(self, dtype, &layout);
}

static PyObject *read_only_zeros(const Array *model)
{
    gate_pass();
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, &model->view.layout);
    layout_make_contiguous(&layout, 'C');
    Array *zeros = (Array *)array_from_node(
        record_filled(model->view.dtype, (Item){}, view_device(&model->view), &layout));
    if (zeros)
        zeros->writeable = false;
    return (PyObject *)zeros;
}

/* `imaginary` is nullptr for the real parts. */
static PyObject *get_component(Array *self, void *imaginary)
{
    if (!is_complex(self->view.dtype))
        return imaginary ? read_only_zeros(self) : Py_NewRef(self);
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, &self->view.layout);
    change_unit(&layout, 2, 1);
    layout.offset += imaginary != nullptr;
    return array_view(self, component_dtype(self->view.dtype), &layout);
}

static int set_component(Array *self, PyObject *value, void *imaginary)
{
    if (imaginary && !is_complex(self->view.dtype)) {
        PyErr_Format(PyExc_TypeError, "an array of %s has no imaginary part to set",
                     dtypes[self->view.dtype].name);
        return -1;
    }
    Array *component = (Array *)get_component(self, imaginary);
    int status = component ? array_set(component, Py_Ellipsis, value) : -1;
    Py_XDECREF(component);
    return status;
}

static bool fits_in_storage(const Layout *layout, const Array *array)
{
    int64_t count = node_bytes(array->view.storage->value) / itemsize(array->view.dtype);
    if (layout->offset < 0 || layout->offset >= count)
        return false;
    for (int axis = 0; axis < layout->ndim; axis++) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(layout->shape[axis] - 1, layout->strides[axis], &reach) ||
            reach >= count || reach <= -count)
            return false;
    }
    Range span = layout_span(layout);
    return span.start >= 0 && span.end <= count;
}

static PyObject *as_strided(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    PyObject *shape = nullptr;
    PyObject *strides = nullptr;
    Py_ssize_t offset = 0;
    int writeable = true;
    if (!PyArg_ParseTuple(args, "O&OO|np:as_strided", array_converter, &array, &shape, &strides,
                          &offset, &writeable))
        return nullptr;
    LOCAL_LAYOUT(layout);
    int size = itemsize(array->view.dtype);
    layout.ndim = parse_integers(shape, layout.shape);
    int count = layout.ndim < 0 ? -1 : parse_integers(strides, layout.strides);
    if (count < 0 || layout_check_size(&layout, size) < 0)
        return nullptr;
    layout.offset = offset;
    if (count != layout.ndim || !change_unit(&layout, 1, size))
        return PyErr_Format(PyExc_ValueError,
                            "strides %R are not one multiple of %d bytes for each axis of %R",
                            strides, size, shape);
    layout.offset += array->view.layout.offset;
    if (layout_size(&layout) > 0 && !fits_in_storage(&layout, array))
        return PyErr_Format(PyExc_ValueError,
                            "shape %R with strides %R reaches outside the array's memory", shape,
                            strides);
    Array *view = (Array *)array_view(array, array->view.dtype, &layout);
    if (view)
        view->writeable &= writeable;
    return (PyObject *)view;
}

const Topic shape_topic = {
    .functions =
        (PyMethodDef[]){
            {"as_strided", as_strided, METH_VARARGS,
             DOC("as_strided($module, a, shape, strides, offset=0, writeable=True, /)",
                 "Any view that stays inside the memory of `a`.")},
            {nullptr},
        },
    .array_methods =
        (PyMethodDef[]){
            {"reshape", FASTCALL(reshape),
             DOC("reshape($self, /, *shape, order='C', copy=None)",
                 "The same elements in another shape: a view if possible.")},
            {"transpose", (PyCFunction)(void (*)(void))transpose, METH_FASTCALL,
             DOC("transpose($self, /, *axes)",
                 "A view with the axes permuted, or reversed if none are given.")},
            {"view", FASTCALL(view_as),
             DOC("view($self, /, dtype=None)", "The same memory, read as `dtype`.")},
            {nullptr},
        },
    .array_attributes =
        (PyGetSetDef[]){
            {"T", (getter)get_transposed, nullptr, "A view with the axes reversed.", nullptr},
            {"real", (getter)get_component, (setter)set_component,
             "A writable view of the real parts.", nullptr},
            {"imag", (getter)get_component, (setter)set_component,
             "A writable view of the imaginary parts.", "imaginary"},
            {nullptr},
        },
};
