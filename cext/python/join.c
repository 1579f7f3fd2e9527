/* Concatenation. A few pieces stay pending and fuse; many are copied in batches. */
#include "gpu/join.h"
#include "core/copy.h"
#include "graph/placement.h"
#include "graph/record.h"
#include "python/array.h"
#include "python/runtime.h"
#include "python/topic.h"

enum {
    MOST_PENDING_PIECES = 9,  /* each costs every element a test; nine pad a matrix */
    LARGEST_BATCHED = 4 * MIB /* a larger piece is worth a launch, and need not stay resident */
};

/* The pieces agree in dtype, device and every other axis. */
typedef struct {
    Array *const *pieces;
    Py_ssize_t count;
    int axis;
    DType dtype;
    Device device;
    const Layout *layout; /* of the result */
} Join;

static int measure_result(Layout *layout, const Join *join)
{
    const View *first = &join->pieces[0]->view;
    layout_copy(layout, &first->layout);
    for (Py_ssize_t i = 1; i < join->count; i++) {
        const View *piece = &join->pieces[i]->view;
        if (view_device(piece) != join->device) {
            PyErr_Format(PyExc_ValueError, "cannot join arrays on different devices, %s and %s",
                         device_name(join->device), device_name(view_device(piece)));
            return -1;
        }
        bool fits = piece->layout.ndim == layout->ndim && piece->dtype == join->dtype;
        for (int axis = 0; fits && axis < layout->ndim; axis++)
            fits = axis == join->axis || piece->layout.shape[axis] == layout->shape[axis];
        int64_t *total = &layout->shape[join->axis];
        if (!fits || __builtin_add_overflow(*total, piece->layout.shape[join->axis], total)) {
            PyErr_Format(PyExc_ValueError, "cannot join shapes %s and %s along axis %d",
                         shape_text(&first->layout).text, shape_text(&piece->layout).text,
                         join->axis);
            return -1;
        }
    }
    return layout_check_size(layout, itemsize(join->dtype));
}

static Node *record_pieces(const Join *join, const Layout *layout, int axis)
{
    Node *result = record_filled(join->dtype, (Item){}, join->device, layout);
    int64_t starts[MAX_DIMS] = {};
    for (Py_ssize_t i = 0; result && i < join->count; i++) {
        Node *base = result;
        Node *piece = view_read(&join->pieces[i]->view);
        result = piece ? record_update(base, piece, starts) : nullptr;
        starts[axis] += join->pieces[i]->view.layout.shape[axis];
        node_release(piece);
        node_release(base);
    }
    return result;
}

static bool all_have_unit_extent(const Join *join, int axis)
{
    for (Py_ssize_t i = 0; i < join->count; i++) {
        if (join->pieces[i]->view.layout.shape[axis] != 1)
            return false;
    }
    return true;
}

/* A kernel would read a piece of extent 1 again for every other piece. In C order, joining along
 * the next longer axis gives the same bytes, and reads each once. */
static PyObject *join_pending(const Join *join, char order)
{
    int axis = join->axis;
    while (order == 'C' && axis + 1 < join->layout->ndim && all_have_unit_extent(join, axis))
        axis++;
    if (axis == join->axis)
        return array_from_node(record_pieces(join, join->layout, axis));
    LOCAL_LAYOUT(merged);
    layout_copy(&merged, &join->pieces[0]->view.layout);
    merged.shape[axis] *= join->count;
    layout_make_contiguous(&merged, 'C');
    Node *joined = record_pieces(join, &merged, axis);
    Node *result = joined ? record_view(joined, join->dtype, join->layout) : nullptr;
    node_release(joined);
    return array_from_node(result);
}

/* Sees a piece as a matrix, whose rows start at the joined axis. False if it has to be written by
 * itself. */
static bool describe_piece(JoinedPiece *piece, const View *view, int axis)
{
    const Layout *layout = &view->layout;
    int64_t rows = 0;
    return !node_is_pending(view->storage->value) &&
           layout_size(layout) * itemsize(view->dtype) <= LARGEST_BATCHED &&
           layout_merge_axes(layout, 0, axis, &rows, &piece->row_stride) &&
           layout_merge_axes(layout, axis, layout->ndim, &piece->length, &piece->stride);
}

static void join_on_host(const JoinBatch *batch, int item_bytes)
{
    for (const JoinedPiece *piece = batch->pieces; piece < batch->pieces + batch->count; piece++) {
        int64_t to[] = {batch->row_length * item_bytes, item_bytes};
        int64_t from[] = {piece->row_stride * item_bytes, piece->stride * item_bytes};
        copy_array((HostView){batch->target + piece->start * item_bytes, to},
                   (HostView){piece->source, from}, 2, (int64_t[]){batch->rows, piece->length},
                   item_bytes);
    }
    stats.kernels++;
}

/* `accesses` holds the result's, and then those of the pieces. Empties the batch. */
static int run_batch(JoinBatch *batch, Access *accesses)
{
    const View *result = accesses[0].view;
    int count = (int)batch->count + 1;
    Side side = SIDE_HOST;
    if (batch->count == 0)
        return 0;
    if (accesses_begin_nearby(accesses, count, layout_size(&result->layout), &side) < 0)
        return -1;
    batch->target = accesses[0].data;
    for (int i = 1; i < count; i++)
        batch->pieces[i - 1].source = accesses[i].data;
    int status = 0;
    if (side == SIDE_HOST)
        join_on_host(batch, itemsize(result->dtype));
    else
        status = gpu_join(batch, itemsize(result->dtype));
    batch->count = 0;
    return accesses_end(accesses, count, side, status);
}

static int write_piece(const View *result, const View *piece, int64_t offset)
{
    View place = *result;
    place.layout.shape = piece->layout.shape;
    place.layout.offset = offset;
    Node *source = view_read(piece);
    int status = source ? view_write(&place, source, nullptr) : -1;
    node_release(source);
    return status;
}

static int fill_result(const View *result, const Join *join, char order)
{
    const Layout *layout = &result->layout;
    JoinBatch batch = {.rows = layout_size(&(Layout){join->axis, 0, layout->shape, nullptr})};
    batch.row_length = layout_size(layout) / batch.rows;
    Access accesses[1 + JOINED_AT_ONCE] = {{.view = result, .mode = ACCESS_OVERWRITE}};
    int64_t offset = 0;
    for (Py_ssize_t i = 0; i < join->count; i++) {
        const View *view = &join->pieces[i]->view;
        JoinedPiece *piece = &batch.pieces[batch.count];
        int64_t start = offset;
        offset += view->layout.shape[join->axis] * layout->strides[join->axis];
        if (layout_size(&view->layout) == 0)
            continue;
        int status = 0;
        if (order == 'C' && describe_piece(piece, view, join->axis)) {
            piece->start = start;
            accesses[++batch.count] = (Access){.view = view, .mode = ACCESS_READ};
            if (batch.count < JOINED_AT_ONCE)
                continue;
            status = run_batch(&batch, accesses);
        } else {
            status = write_piece(result, view, start);
        }
        if (status < 0)
            return -1;
        accesses[0].mode = ACCESS_UPDATE;
    }
    return run_batch(&batch, accesses);
}

static PyObject *join_at_once(const Join *join, char order)
{
    Array *result =
        (Array *)array_from_node(node_for_result(join->dtype, join->device, join->layout));
    if (result && layout_size(join->layout) > 0 && fill_result(&result->view, join, order) < 0)
        Py_CLEAR(result);
    return (PyObject *)result;
}

static PyObject *join_arrays(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *pieces = nullptr;
    Py_ssize_t axis = 0;
    int is_fortran = false;
    if (!PyArg_ParseTuple(args, "O!np:join", &PyTuple_Type, &pieces, &axis, &is_fortran))
        return nullptr;
    Join join = {.pieces = (Array *const *)PySequence_Fast_ITEMS(pieces),
                 .count = PyTuple_GET_SIZE(pieces)};
    Array *first = nullptr;
    for (Py_ssize_t i = join.count - 1; i >= 0; i--) {
        if (!array_converter(PyTuple_GET_ITEM(pieces, i), (void *)&first))
            return nullptr;
    }
    if (!first || first->view.layout.ndim == 0)
        return PyErr_Format(PyExc_ValueError, "arrays without axes cannot be concatenated");
    LOCAL_LAYOUT(layout);
    join.axis = normalise_axis(axis, first->view.layout.ndim);
    join.dtype = first->view.dtype;
    join.device = view_device(&first->view);
    join.layout = &layout;
    if (join.axis < 0 || measure_result(&layout, &join) < 0)
        return nullptr;
    char order = is_fortran ? 'F' : 'C';
    layout_make_contiguous(&layout, order);
    return join.count <= MOST_PENDING_PIECES ? join_pending(&join, order)
                                             : join_at_once(&join, order);
}

static int start(PyObject *module)
{
    return PyModule_AddIntMacro(module, MOST_PENDING_PIECES);
}

const Topic join_topic = {
    .functions =
        (PyMethodDef[]){
            {"join", join_arrays, METH_VARARGS,
             DOC("join($module, pieces, axis, is_fortran, /)",
                 "A tuple of arrays of one dtype, end to end.")},
            {nullptr},
        },
    .start = start,
};
