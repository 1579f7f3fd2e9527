/* The rearrangements that are not views, but stay pending and fuse. */
#include "graph/record.h"
#include "python/create.h"
#include "python/hooks.h"
#include "python/operand.h"
#include "python/topic.h"

static int parse_one_for_each_axis(PyObject *object, const Layout *layout, int64_t *values)
{
    int count = parse_integers(object, values);
    if (count >= 0 && count != layout->ndim)
        PyErr_Format(PyExc_ValueError, "%R is not one number for each axis of %s", object,
                     shape_text(layout).text);
    return count == layout->ndim ? 0 : -1;
}

/* NumPy also rolls by floats, and by integers of any size. */
static int parse_amounts(PyObject *shift, const Layout *layout, int64_t *amounts)
{
    int count = parse_integers(shift, amounts);
    if (count >= 0 || !PyErr_ExceptionMatches(PyExc_Exception))
        return count;
    PyErr_Clear();
    PyObject *period = PyLong_FromLongLong(max64(layout_size(layout), 1));
    PyObject *whole =
        period ? hook_call(HOOK_whole_shifts, (PyObject *[]){shift, period}, 2) : nullptr;
    count = whole ? parse_integers(whole, amounts) : -1;
    Py_XDECREF(whole);
    Py_XDECREF(period);
    return count;
}

/* Adds up the shift of each axis. A single amount or axis goes with all of the others. */
static int parse_shifts(int64_t *shifts, const Layout *layout, PyObject *shift, PyObject *axis)
{
    int64_t amounts[MAX_DIMS];
    int64_t axes[MAX_DIMS];
    axes[0] = 0;
    int amount_count = parse_amounts(shift, layout, amounts);
    int axis_count = amount_count >= 0 && is_given(axis) ? parse_integers(axis, axes) : 1;
    if (amount_count < 0 || axis_count < 0)
        return -1;
    if (amount_count != axis_count && amount_count != 1 && axis_count != 1) {
        PyErr_Format(PyExc_ValueError, "shifts %R do not match axes %R", shift, axis);
        return -1;
    }
    memset(shifts, 0, layout->ndim * sizeof *shifts);
    for (int i = 0; i < (amount_count == 1 ? axis_count : amount_count); i++) {
        int along = normalise_axis(axes[axis_count == 1 ? 0 : i], layout->ndim);
        if (along < 0)
            return -1;
        int64_t extent = max64(layout->shape[along], 1);
        int64_t amount = amounts[amount_count == 1 ? 0 : i] % extent;
        shifts[along] += amount < 0 ? amount + extent : amount;
        shifts[along] -= shifts[along] >= extent ? extent : 0;
    }
    return 0;
}

FLATTENED static PyObject *roll_axes(const Array *array, PyObject *shift, PyObject *axis)
{
    int64_t shifts[MAX_DIMS];
    if (parse_shifts(shifts, &array->view.layout, shift, axis) < 0)
        return nullptr;
    Node *source = view_read(&array->view);
    Node *rolled = source ? record_roll(source, shifts) : nullptr;
    node_release(source);
    return array_from_node(rolled);
}

static PyObject *roll_flat(Array *array, PyObject *shift)
{
    PyObject *flat = PyObject_CallMethod((PyObject *)array, "reshape", "i", -1);
    Array *rolled = flat ? (Array *)roll_axes((Array *)flat, shift, nullptr) : nullptr;
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, &array->view.layout);
    layout_make_contiguous(&layout, 'C');
    PyObject *result = rolled ? array_view(rolled, array->view.dtype, &layout) : nullptr;
    Py_XDECREF(rolled);
    Py_XDECREF(flat);
    return result;
}

static PyObject *roll(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                      PyObject *keywords)
{
    PyObject *values[3];
    if (parse_call("roll", (Call){args, count, keywords},
                   (const char *[]){"a", "shift", "axis", nullptr}, 2, values) < 0)
        return nullptr;
    Array *array = (Array *)array_from_object(values[0], DTYPE_COUNT, nullptr);
    if (!array)
        return nullptr;
    PyObject *result =
        is_given(values[2]) ? roll_axes(array, values[1], values[2]) : roll_flat(array, values[1]);
    Py_DECREF(array);
    return result;
}

static int check_same_device(const Array *a, Array *b)
{
    Device device = DEVICE_CPU;
    return operands_device(&(Operand){.kind = OPERAND_ARRAY, .object = (PyObject *)b}, 1, &a->view,
                           &device);
}

static PyObject *updated(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *base = nullptr;
    Array *box = nullptr;
    PyObject *corner = nullptr;
    int64_t starts[MAX_DIMS];
    if (!PyArg_ParseTuple(args, "O&O&O:updated", array_converter, &base, array_converter, &box,
                          &corner) ||
        parse_one_for_each_axis(corner, &base->view.layout, starts) < 0)
        return nullptr;
    const Layout *outer = &base->view.layout;
    const Layout *inner = &box->view.layout;
    bool fits = inner->ndim == outer->ndim && box->view.dtype == base->view.dtype;
    for (int axis = 0; fits && axis < outer->ndim; axis++)
        fits = starts[axis] >= 0 && starts[axis] <= outer->shape[axis] - inner->shape[axis];
    if (!fits)
        return PyErr_Format(PyExc_ValueError,
                            "%s of shape %s does not fit in %s of shape %s from %R",
                            dtypes[box->view.dtype].name, shape_text(inner).text,
                            dtypes[base->view.dtype].name, shape_text(outer).text, corner);
    if (check_same_device(base, box) < 0)
        return nullptr;
    Node *old = view_read(&base->view);
    Node *piece = old ? view_read(&box->view) : nullptr;
    Node *result = piece ? record_update(old, piece, starts) : nullptr;
    node_release(old);
    node_release(piece);
    return array_from_node(result);
}

static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    Array *offsets = nullptr;
    if (!PyArg_ParseTuple(args, "O&O&:gather", array_converter, &array, array_converter,
                          &offsets) ||
        check_same_device(array, offsets) < 0)
        return nullptr;
    const View *view = &array->view;
    if (offsets->view.dtype != INT64)
        return PyErr_Format(PyExc_TypeError, "offsets must be int64, not %s",
                            dtypes[offsets->view.dtype].name);
    if (layout_size(&view->layout) == 0 && layout_size(&offsets->view.layout) > 0)
        return PyErr_Format(PyExc_IndexError, "cannot take elements from shape %s",
                            shape_text(&view->layout).text);
    Node *places = view_read(&offsets->view);
    Node *result =
        places ? record_gather(view->storage->value, view->dtype, view->layout.offset, places)
               : nullptr;
    node_release(places);
    return array_from_node(result);
}

const Topic rearrange_topic = {
    .functions =
        (PyMethodDef[]){
            {"gather", gather, METH_VARARGS,
             DOC("gather($module, a, offsets, /)",
                 "The elements that lie `offsets` items after the first of `a`.")},
            {"roll", FASTCALL(roll),
             DOC("roll($module, a, shift, axis=None)",
                 "A copy rotated along the given axes, or as if it were flat.")},
            {"updated", updated, METH_VARARGS,
             DOC("updated($module, base, box, starts, /)",
                 "A copy of `base` that holds `box` from `starts`.")},
            {nullptr},
        },
};
