/* Views with axes moved, dropped, reversed or repeated. They move no data, so the call is all that
 * they cost. */
#include "python/create.h"
#include "python/topic.h"

enum {
    MOST_PARAMETERS = 4
};

/* Fills `result`, which starts with no axes and at the offset of `source`. */
typedef int (*Rearrange)(Layout *result, const Layout *source, PyObject *const *values);

typedef struct {
    const char *name;
    const char *parameters[MOST_PARAMETERS + 1]; /* the array first */
    int required;
    Rearrange rearrange;
    bool is_read_only;
    bool keeps_scalars; /* as NumPy's do that are methods of its scalars too */
} ViewFunction;

static PyObject *call_view_function(const ViewFunction *function, Call call)
{
    PyObject *values[MOST_PARAMETERS];
    if (parse_call(function->name, call, function->parameters, function->required, values) < 0)
        return nullptr;
    Array *array = (Array *)array_from_object(values[0], DTYPE_COUNT, nullptr);
    if (!array)
        return nullptr;
    LOCAL_LAYOUT(layout);
    layout.offset = array->view.layout.offset;
    PyObject *result = nullptr;
    if (function->rearrange(&layout, &array->view.layout, values + 1) == 0 &&
        layout_check_size(&layout, itemsize(array->view.dtype)) == 0)
        result = function->keeps_scalars && is_scalar(values[0])
                     ? Py_NewRef(values[0])
                     : array_view(array, array->view.dtype, &layout);
    if (result && function->is_read_only)
        ((Array *)result)->writeable = false;
    Py_DECREF(array);
    return result;
}

#define VIEW_FUNCTION(function, ...)                                                               \
    static PyObject *function(PyObject *Py_UNUSED(module), PyObject *const *args,                  \
                              Py_ssize_t count, PyObject *keywords)                                \
    {                                                                                              \
        static const ViewFunction description = {.name = #function, __VA_ARGS__};                  \
        return call_view_function(&description, (Call){args, count, keywords});                    \
    }

static void append_axis(Layout *result, const Layout *source, int axis)
{
    layout_append(result, source->shape[axis], source->strides[axis]);
}

static int parse_integer(PyObject *object, int64_t *value)
{
    if (!object)
        return 0;
    *value = PyNumber_AsSsize_t(object, PyExc_OverflowError);
    return *value == -1 && PyErr_Occurred() ? -1 : 0;
}

static int parse_axis(PyObject *object, int64_t unless_given, int ndim)
{
    return parse_integer(object, &unless_given) < 0 ? -1 : normalise_axis(unless_given, ndim);
}

/* One axis or a sequence of distinct ones, in their order and as a set. Returns how many. */
static int parse_axis_list(PyObject *object, int ndim, int64_t *axes, uint64_t *set)
{
    int count = parse_integers(object, axes);
    return count < 0 || normalise_axes("moveaxis", axes, count, ndim, set) < 0 ? -1 : count;
}

static int drop_unit_axes(Layout *result, const Layout *source, PyObject *const *values)
{
    uint64_t chosen = 0;
    if (parse_axes(values[0], source->ndim, &chosen) < 0)
        return -1;
    for (int axis = 0; axis < source->ndim; axis++) {
        bool is_chosen = chosen & bit(axis);
        if (is_chosen && source->shape[axis] == 1)
            continue;
        if (is_chosen && is_given(values[0])) {
            PyErr_Format(PyExc_ValueError,
                         "cannot squeeze axis %d of shape %s: its length is not 1", axis,
                         shape_text(source).text);
            return -1;
        }
        append_axis(result, source, axis);
    }
    return 0;
}

static int exchange_axes(Layout *result, const Layout *source, PyObject *const *values)
{
    int first = parse_axis(values[0], 0, source->ndim);
    int second = first < 0 ? -1 : parse_axis(values[1], 0, source->ndim);
    if (second < 0)
        return -1;
    for (int axis = 0; axis < source->ndim; axis++)
        append_axis(result, source, axis == first || axis == second ? first + second - axis : axis);
    return 0;
}

static int move_axes(Layout *result, const Layout *source, PyObject *const *values)
{
    int64_t moved[MAX_DIMS];
    int64_t places[MAX_DIMS];
    uint64_t moved_set = 0;
    uint64_t place_set = 0;
    int count = parse_axis_list(values[0], source->ndim, moved, &moved_set);
    int place_count = count < 0 ? -1 : parse_axis_list(values[1], source->ndim, places, &place_set);
    if (place_count < 0)
        return -1;
    if (count != place_count) {
        PyErr_Format(PyExc_ValueError, "cannot move %d axes to %d places", count, place_count);
        return -1;
    }
    for (int place = 0, other = 0; place < source->ndim; place++) {
        if (place_set & bit(place)) {
            layout_append(result, 0, 0);
            continue;
        }
        while (moved_set & bit(other))
            other++;
        append_axis(result, source, other++);
    }
    for (int i = 0; i < count; i++) {
        result->shape[places[i]] = source->shape[moved[i]];
        result->strides[places[i]] = source->strides[moved[i]];
    }
    return 0;
}

static int walk_diagonal(Layout *result, const Layout *source, PyObject *const *values)
{
    int64_t offset = 0;
    if (parse_integer(values[0], &offset) < 0)
        return -1;
    if (source->ndim < 2) {
        PyErr_Format(PyExc_ValueError, "an array of shape %s has no diagonal",
                     shape_text(source).text);
        return -1;
    }
    int down = parse_axis(values[1], 0, source->ndim);
    int across = down < 0 ? -1 : parse_axis(values[2], 1, source->ndim);
    if (across < 0)
        return -1;
    if (down == across) {
        PyErr_Format(PyExc_ValueError, "a diagonal needs two axes, but both are %d", down);
        return -1;
    }
    for (int axis = 0; axis < source->ndim; axis++) {
        if (axis != down && axis != across)
            append_axis(result, source, axis);
    }
    offset = clamp64(offset, -source->shape[down], source->shape[across]);
    int64_t row = max64(-offset, 0);
    int64_t column = max64(offset, 0);
    int64_t length = min64(source->shape[down] - row, source->shape[across] - column);
    layout_append(result, length, source->strides[down] + source->strides[across]);
    if (layout_size(result) > 0)
        result->offset += row * source->strides[down] + column * source->strides[across];
    return 0;
}

static int repeat_to_shape(Layout *result, const Layout *source, PyObject *const *values)
{
    LOCAL_LAYOUT(target);
    target.ndim = parse_integers(values[0], target.shape);
    if (target.ndim < 0)
        return -1;
    if (layout_broadcast_to(result, source, &target))
        return 0;
    PyErr_Format(PyExc_ValueError, "cannot broadcast shape %s to shape %s", shape_text(source).text,
                 shape_text(&target).text);
    return -1;
}

VIEW_FUNCTION(squeeze, {"a", "axis"}, 1, drop_unit_axes, .keeps_scalars = true)
VIEW_FUNCTION(swapaxes, {"a", "axis1", "axis2"}, 3, exchange_axes)
VIEW_FUNCTION(moveaxis, {"a", "source", "destination"}, 3, move_axes, .keeps_scalars = true)
VIEW_FUNCTION(diagonal, {"a", "offset", "axis1", "axis2"}, 1, walk_diagonal, .is_read_only = true)
VIEW_FUNCTION(broadcast_to, {"array", "shape", "subok"}, 2, repeat_to_shape, .is_read_only = true)

static PyObject *common_shape(PyObject *Py_UNUSED(module), PyObject *arrays)
{
    LOCAL_LAYOUT(common);
    LOCAL_LAYOUT(so_far);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(arrays); i++) {
        Array *array = nullptr;
        layout_copy(&so_far, &common);
        if (!array_converter(PyTuple_GET_ITEM(arrays, i), (void *)&array))
            return nullptr;
        const Layout *pair[] = {&so_far, &array->view.layout};
        if (layout_broadcast_shapes(&common, pair, 2) < 0)
            return nullptr;
    }
    return tuple_of_integers(common.shape, common.ndim, 1);
}

const Topic axes_topic = {
    .functions =
        (PyMethodDef[]){
            {"broadcast_to", FASTCALL(broadcast_to),
             DOC("broadcast_to($module, array, shape, subok=False)",
                 "A read-only view of `array`, repeated to fill `shape`.")},
            {"common_shape", common_shape, METH_VARARGS,
             DOC("common_shape($module, /, *arrays)", "The shape that the arrays broadcast to.")},
            {"moveaxis", FASTCALL(moveaxis),
             DOC("moveaxis($module, a, source, destination)",
                 "A view with some axes moved to new places, and the others in their old order.")},
            {nullptr},
        },
    .functions_and_methods =
        (PyMethodDef[]){
            {"diagonal", FASTCALL(diagonal),
             DOC("diagonal($module, a, offset=0, axis1=0, axis2=1)",
                 "A read-only view of a diagonal of two axes, as the last axis.")},
            {"squeeze", FASTCALL(squeeze),
             DOC("squeeze($module, a, axis=None)",
                 "A view without the given axes of length one, or without all of them.")},
            {"swapaxes", FASTCALL(swapaxes),
             DOC("swapaxes($module, a, axis1, axis2)", "A view with two axes exchanged.")},
            {nullptr},
        },
};
