#include "python/index.h"

#include "core/cast.h"
#include "graph/host.h"
#include "graph/record.h"
#include "python/hooks.h"
#include "python/operand.h"
#include "python/runtime.h"

typedef enum {
    KEY_BAD = -1,
    KEY_ELEMENT,
    KEY_VIEW,
    KEY_ADVANCED
} KeyKind;

int check_index(int64_t *index, int64_t extent, int axis)
{
    if (*index >= -extent && *index < extent) {
        *index += *index < 0 ? extent : 0;
        return 0;
    }
    if (axis == NONE)
        PyErr_Format(PyExc_IndexError, "index %lld is out of bounds for size %lld",
                     (long long)*index, (long long)extent);
    else
        PyErr_Format(PyExc_IndexError, "index %lld is out of bounds for axis %d with size %lld",
                     (long long)*index, axis, (long long)extent);
    return -1;
}

int offset_of_flat_position(const Layout *layout, int64_t position, int64_t *offset)
{
    if (check_index(&position, layout_size(layout), NONE) < 0)
        return -1;
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        *offset += position % layout->shape[axis] * layout->strides[axis];
        position /= layout->shape[axis];
    }
    return 0;
}

bool is_integer_key(PyObject *key)
{
    if (PyLong_CheckExact(key))
        return true;
    if (is_scalar(key))
        return is_integer(((Scalar *)key)->dtype);
    return PyIndex_Check(key) && !PyBool_Check(key) && !PyArray_IsScalar(key, Bool) &&
           !PySequence_Check(key);
}

static int apply_integer(Layout *result, const Layout *source, int axis, PyObject *key)
{
    int64_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if ((index == -1 && PyErr_Occurred()) || check_index(&index, source->shape[axis], axis) < 0)
        return -1;
    result->offset += index * source->strides[axis];
    return 0;
}

static int apply_slice(Layout *result, const Layout *source, int axis, PyObject *key)
{
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(key, &start, &stop, &step) < 0)
        return -1;
    Py_ssize_t length = PySlice_AdjustIndices(source->shape[axis], &start, &stop, step);
    result->offset += length > 0 ? start * source->strides[axis] : 0;
    layout_append(result, length, source->strides[axis] * (length > 1 ? step : 1));
    return 0;
}

/* What a key holds. */
typedef struct {
    Py_ssize_t integers;
    Py_ssize_t slices;
    Py_ssize_t new_axes;
    Py_ssize_t ellipses;
} Census;

static KeyKind take_census(Census *census, const Layout *source, PyObject *const *items,
                           Py_ssize_t count)
{
    *census = (Census){};
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PySlice_Check(items[i]))
            census->slices++;
        else if (items[i] == Py_None)
            census->new_axes++;
        else if (items[i] == Py_Ellipsis)
            census->ellipses++;
        else if (is_integer_key(items[i]))
            census->integers++;
        else
            return KEY_ADVANCED;
    }
    if (census->ellipses > 1)
        PyErr_SetString(PyExc_IndexError, "an index can only have a single ellipsis ('...')");
    else if (census->integers + census->slices > source->ndim)
        PyErr_Format(PyExc_IndexError,
                     "too many indices for array: array is %d-dimensional, but %zd were indexed",
                     source->ndim, census->integers + census->slices);
    else if (source->ndim - census->integers + census->new_axes > MAX_DIMS)
        PyErr_Format(PyExc_IndexError, "the result of an index can have at most %d dimensions",
                     MAX_DIMS);
    else
        return count == source->ndim && count == census->integers ? KEY_ELEMENT : KEY_VIEW;
    return KEY_BAD;
}

/* Sets `result` to the part of `source` that a basic key selects. */
static KeyKind apply_key(Layout *result, const Layout *source, PyObject *key)
{
    bool is_tuple = PyTuple_Check(key);
    PyObject *const *items = is_tuple ? PySequence_Fast_ITEMS(key) : &key;
    Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(key) : 1;
    Census census;
    KeyKind kind = take_census(&census, source, items, count);
    if (kind == KEY_BAD || kind == KEY_ADVANCED)
        return kind;
    result->offset = source->offset;
    int axis = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (items[i] == Py_None) {
            layout_append(result, 1, 0);
        } else if (items[i] == Py_Ellipsis) {
            Py_ssize_t end = axis + source->ndim - census.integers - census.slices;
            for (; axis < end; axis++)
                layout_append(result, source->shape[axis], source->strides[axis]);
        } else {
            int status = PySlice_Check(items[i]) ? apply_slice(result, source, axis, items[i])
                                                 : apply_integer(result, source, axis, items[i]);
            if (status < 0)
                return KEY_BAD;
            axis++;
        }
    }
    for (; axis < source->ndim; axis++)
        layout_append(result, source->shape[axis], source->strides[axis]);
    return kind;
}

PyObject *array_get(Array *self, PyObject *key)
{
    LOCAL_LAYOUT(layout);
    Item item = {};
    switch (apply_key(&layout, &self->view.layout, key)) {
    case KEY_ELEMENT:
        if (view_defers_item(&self->view))
            return scalar_from_node(
                view_read(&(View){self->view.storage, self->view.dtype, layout}));
        if (view_get_item(&self->view, layout.offset, &item) < 0)
            return nullptr;
        return scalar_from_item(self->view.dtype, view_device(&self->view), &item);
    case KEY_VIEW:
        return array_view(self, self->view.dtype, &layout);
    case KEY_ADVANCED:
        return hook_call(HOOK_get_advanced, (PyObject *[]){(PyObject *)self, key}, 2);
    default:
        return nullptr;
    }
}

/* Takes over `source`, and drops the leading axes of extent 1 that it has beyond `ndim`. */
static Node *drop_leading_axes(Node *source, int ndim)
{
    if (!source || source->layout.ndim <= ndim)
        return source;
    Layout rest = source->layout;
    while (rest.ndim > ndim && rest.shape[0] == 1)
        rest = (Layout){rest.ndim - 1, 0, rest.shape + 1, rest.strides + 1};
    Node *view = record_view(source, source->dtype, &rest);
    node_release(source);
    return view;
}

static Node **handle_of(const Operand *operand)
{
    if (operand->kind == OPERAND_SCALAR)
        return &((Scalar *)operand->object)->value;
    return operand->kind == OPERAND_ARRAY ? &((Array *)operand->object)->view.storage->value
                                          : nullptr;
}

static bool is_same_view(const View *a, const View *b)
{
    return a->storage == b->storage && a->dtype == b->dtype && layout_equal(&a->layout, &b->layout);
}

static int assign_operand(const View *view, Operand *operand)
{
    Device device = view_device(view);
    if (operand_fix(operand, view->dtype) < 0 || warn_of_cast(operand->type, view->dtype) < 0)
        return -1;
    if (operand->kind == OPERAND_KNOWN && view->layout.ndim == 0)
        return view_set_item(view, view->layout.offset,
                             cast_item(view->dtype, (DType)operand->type, &operand->item));
    if (operand->kind == OPERAND_ARRAY && is_same_view(view, &((Array *)operand->object)->view))
        return 0;
    if (operands_device(operand, 1, view, &device) < 0)
        return -1;
    Node *source = drop_leading_axes(operand_read(operand, view->dtype, device), view->layout.ndim);
    int status = source ? view_write(view, source, handle_of(operand)) : -1;
    node_release(source);
    return status < 0 ? -1 : warn_of_forced_uploads();
}

int view_assign(const View *view, PyObject *value)
{
    Operand operand;
    if (operand_open(&operand, value, view->dtype) < 0)
        return -1;
    int status = -1;
    if (operand_ndim(&operand) > view->layout.ndim && (PyList_Check(value) || PyTuple_Check(value)))
        PyErr_Format(PyExc_ValueError, "cannot assign a sequence of %d dimensions to shape %s",
                     operand_ndim(&operand), shape_text(&view->layout).text);
    else
        status = assign_operand(view, &operand);
    operands_close(&operand, 1);
    return status;
}

/* Whether NumPy converts the value as Python's int() or float() would, which can fail, rather than
 * as an array. */
static bool converts_as_item(const Array *target, KeyKind kind, PyObject *value)
{
    if (PyList_Check(value) || PyTuple_Check(value))
        return kind == KEY_ELEMENT;
    return is_signed(target->view.dtype) && PyArray_IsScalar(value, Number);
}

static int assign_as_item(const View *view, PyObject *value)
{
    Operand operand = {.kind = OPERAND_KNOWN, .type = view->dtype, .object = value};
    if (PyArray_Pack(descriptor_of(view->dtype), &operand.item, value) < 0)
        return -1;
    return assign_operand(view, &operand);
}

int array_set(Array *self, PyObject *key, PyObject *value)
{
    if (!value) {
        PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
        return -1;
    }
    if (array_check_writeable(self) < 0)
        return -1;
    LOCAL_LAYOUT(layout);
    KeyKind kind = apply_key(&layout, &self->view.layout, key);
    if (kind == KEY_ADVANCED) {
        PyObject *result =
            hook_call(HOOK_set_advanced, (PyObject *[]){(PyObject *)self, key, value}, 3);
        Py_XDECREF(result);
        return result ? 0 : -1;
    }
    if (kind == KEY_ELEMENT &&
        ((is_array(value) && ((Array *)value)->view.layout.ndim > 0) ||
         (PyArray_Check(value) && PyArray_NDIM((PyArrayObject *)value) > 0))) {
        PyErr_SetString(PyExc_ValueError, "setting an array element with a sequence");
        return -1;
    }
    if (kind == KEY_BAD)
        return -1;
    View view = {self->view.storage, self->view.dtype, layout};
    return (converts_as_item(self, kind, value) ? assign_as_item : view_assign)(&view, value);
}

Py_ssize_t array_length(Array *self)
{
    if (self->view.layout.ndim > 0)
        return self->view.layout.shape[0];
    PyErr_SetString(PyExc_TypeError, "len() of unsized object");
    return -1;
}

PyObject *array_get_row(Array *self, Py_ssize_t index)
{
    /* The sequence protocol has added the length once already. */
    PyObject *key = PyLong_FromSsize_t(index < 0 ? index - array_length(self) : index);
    PyObject *row = key ? array_get(self, key) : nullptr;
    Py_XDECREF(key);
    return row;
}

PyObject *array_iterate(Array *self)
{
    if (self->view.layout.ndim == 0)
        return PyErr_Format(PyExc_TypeError, "iteration over a 0-d array");
    return PySeqIter_New((PyObject *)self);
}
