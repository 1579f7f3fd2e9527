/* Checks arrays of indices, and gathers by one of them. */
#include "core/gate.h"
#include "cpu/indexing.h"
#include "gpu/indexing.h"
#include "graph/indices.h"
#include "graph/interval.h"
#include "graph/placement.h"
#include "graph/run.h"
#include "python/create.h"
#include "python/index.h"
#include "python/topic.h"

/* For each element that `host_below` allows: checking so many costs less than a wait. */
enum {
    HOST_CHECK_FACTOR = 2
};

static Indices indices_of(const Access *access, int64_t extent)
{
    return (Indices){access->data, access->view->dtype, layout_size(&access->view->layout), extent};
}

/* The indices are evaluated. */
static bool is_checked_on_host(const View *indices)
{
    return view_device(indices) == DEVICE_CPU ||
           (view_is_fresh(indices, SIDE_HOST) &&
            (layout_size(&indices->layout) < host_below * HOST_CHECK_FACTOR ||
             !view_is_fresh(indices, SIDE_DEVICE)));
}

static int check_on_gpu(const Indices *indices)
{
    int is_bad = gpu_has_bad_index(indices);
    if (is_bad < 0)
        return -1;
    return is_bad ? INDICES_BAD : INDICES_FROM_EITHER_END;
}

/* Raises IndexError for the first bad index. The GPU only finds out whether there is one. */
static int check_on(Side side, const View *view, int64_t extent, int axis)
{
    Access access = {.view = view, .mode = ACCESS_READ};
    if (accesses_begin(&access, 1, side) < 0)
        return -1;
    Indices indices = indices_of(&access, extent);
    int64_t first = 0;
    int found = side == SIDE_HOST ? cpu_check_indices(&indices, &first) : check_on_gpu(&indices);
    if (accesses_end(&access, 1, side, found) < 0)
        return -1;
    if (found != INDICES_BAD)
        return found;
    return side == SIDE_HOST ? check_index(&first, extent, axis)
                             : check_on(SIDE_HOST, view, extent, axis);
}

static int check_all(const View *indices, int64_t extent, int axis)
{
    if (layout_size(&indices->layout) == 0)
        return INDICES_FROM_START;
    if (!storage_block(indices->storage))
        return -1;
    return check_on(is_checked_on_host(indices) ? SIDE_HOST : SIDE_DEVICE, indices, extent, axis);
}

static int prove(const View *indices, int64_t extent, bool may_fuse)
{
    if (is_integer(indices->dtype))
        return indices_prove(indices, extent, may_fuse);
    PyErr_Format(PyExc_IndexError, "indices must be integers, not %s", dtypes[indices->dtype].name);
    return -1;
}

static Array *contiguous_indices(Array *indices)
{
    if (layout_is_contiguous(&indices->view.layout, 'C'))
        return (Array *)Py_NewRef(indices);
    return (Array *)array_copy(indices, indices->view.dtype, 'C');
}

static PyObject *check_indices(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *given = nullptr;
    Py_ssize_t extent = 0;
    int axis = NONE;
    if (!PyArg_ParseTuple(args, "O&n|i:check_indices", array_converter, &given, &extent, &axis))
        return nullptr;
    int found = prove(&given->view, extent, true);
    if (found == INDICES_UNPROVED) {
        Array *indices = contiguous_indices(given);
        found = indices ? check_all(&indices->view, extent, axis) : -1;
        Py_XDECREF(indices);
    }
    return found < 0 ? nullptr : PyBool_FromLong(found == INDICES_FROM_EITHER_END);
}

static int run_take(Take *take, const View *source, const View *indices, const View *target,
                    int axis, bool is_proved)
{
    int64_t extent = source->layout.shape[axis];
    if (layout_size(&target->layout) == 0 || extent == 0)
        return check_all(indices, extent, axis);
    if (!storage_block(indices->storage))
        return -1;
    bool checks_first =
        !is_proved && view_device(source) == DEVICE_CUDA && is_checked_on_host(indices);
    Access accesses[] = {{.view = source, .mode = ACCESS_READ},
                         {.view = indices, .mode = ACCESS_READ},
                         {.view = target, .mode = ACCESS_OVERWRITE}};
    Side side = SIDE_HOST;
    if ((checks_first && check_on(SIDE_HOST, indices, extent, axis) < 0) ||
        accesses_begin_nearby(accesses, 3, layout_size(&target->layout), &side) < 0)
        return -1;
    take->source = accesses[0].data;
    take->indices = indices_of(&accesses[1], extent);
    take->target = accesses[2].data;
    int is_bad = side == SIDE_HOST ? cpu_take(take) : gpu_take(take, !is_proved && !checks_first);
    if (accesses_end(accesses, 3, side, is_bad) < 0)
        return -1;
    if (is_bad && check_on(SIDE_HOST, indices, extent, axis) >= 0)
        PyErr_SetString(PyExc_IndexError, "the indices changed while they were in use");
    return is_bad ? -1 : 0;
}

static Array *new_result(const View *source, const Layout *indices, int axis)
{
    if (source->layout.ndim - 1 + indices->ndim > MAX_DIMS)
        return (Array *)PyErr_Format(
            PyExc_IndexError, "the result of an index can have at most %d dimensions", MAX_DIMS);
    LOCAL_LAYOUT(layout);
    for (int own = 0; own < source->layout.ndim; own++) {
        for (int i = 0; own == axis && i < indices->ndim; i++)
            layout_append(&layout, indices->shape[i], 0);
        if (own != axis)
            layout_append(&layout, source->layout.shape[own], 0);
    }
    if (layout_check_size(&layout, itemsize(source->dtype)) < 0)
        return nullptr;
    layout_make_contiguous(&layout, 'C');
    return (Array *)array_from_node(node_for_result(source->dtype, view_device(source), &layout));
}

/* Whether the gather should join its consumer's kernel. The host, and rows, are faster in a pass of
 * their own; and a pending gather needs all of its source's storage on the GPU. */
static bool suits_fusion(const View *source, const View *indices)
{
    gate_pass();
    const Node *value = source->storage->value;
    return value->device == DEVICE_CUDA && source->layout.ndim == 1 &&
           layout_size(&indices->layout) >= host_below &&
           (node_is_pending(value) || value->block->stale[SIDE_DEVICE].count == 0 ||
            source->layout.shape[0] * itemsize(source->dtype) == node_bytes(value));
}

static PyObject *take_along(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    Array *given = nullptr;
    int axis = 0;
    if (!PyArg_ParseTuple(args, "O&O&i:take", array_converter, &array, array_converter, &given,
                          &axis))
        return nullptr;
    const Layout *layout = &array->view.layout;
    if (axis < 0 || axis >= layout->ndim || view_device(&array->view) != view_device(&given->view))
        Py_RETURN_NOTIMPLEMENTED;
    Take take = {.item_bytes = itemsize(array->view.dtype), .stride = layout->strides[axis]};
    if (!layout_merge_axes(layout, 0, axis, &take.outer, &take.outer_stride) ||
        !layout_merge_axes(layout, axis + 1, layout->ndim, &take.inner, &take.inner_stride))
        Py_RETURN_NOTIMPLEMENTED;
    bool fuses = suits_fusion(&array->view, &given->view);
    int proof = prove(&given->view, layout->shape[axis], fuses);
    if (proof < 0)
        return nullptr;
    bool is_proved = proof != INDICES_UNPROVED;
    if (fuses && is_proved)
        return array_from_node(record_take(&array->view, &given->view, proof));
    Array *indices = contiguous_indices(given);
    Array *result = indices ? new_result(&array->view, &indices->view.layout, axis) : nullptr;
    if (result && run_take(&take, &array->view, &indices->view, &result->view, axis, is_proved) < 0)
        Py_CLEAR(result);
    Py_XDECREF(indices);
    return (PyObject *)result;
}

static PyObject *known_bounds(PyObject *Py_UNUSED(module), PyObject *object)
{
    Array *array = nullptr;
    if (!array_converter(object, (void *)&array))
        return nullptr;
    gate_pass();
    Interval bounds = interval_of(array->view.storage->value, array->view.dtype);
    return Py_BuildValue("LL", (long long)bounds.low, (long long)bounds.high);
}

const Topic take_topic = {
    .functions =
        (PyMethodDef[]){
            {"check_indices", check_indices, METH_VARARGS,
             DOC("check_indices($module, indices, extent, axis=-1, /)",
                 "Raises IndexError for a bad index. Returns whether any may be negative.")},
            {"known_bounds", known_bounds, METH_O,
             DOC("known_bounds($module, a, /)",
                 "Two numbers that no integer of `a`, as int64, lies outside. Computes nothing.")},
            {"take", take_along, METH_VARARGS,
             DOC("take($module, a, indices, axis, /)", "Checks the indices and gathers by them.")},
            {nullptr},
        },
};
