#include "graph/storage.h"

#include "core/gate.h"
#include "graph/evaluate.h"
#include "graph/record.h"
#include "graph/run.h"

enum {
    MOST_SMALL_UPDATES = 8
};

Node *view_read(const View *view)
{
    gate_pass();
    Node *value = node_retain(view->storage->value);
    Node *node = record_view(value, view->dtype, &view->layout);
    node_release(value);
    return node;
}

int handle_settle(Node **handle, Node *node)
{
    if (node_reads_shared(node) && evaluate(node) < 0)
        return -1;
    handle_set(handle, node);
    return 0;
}

/* As handle_settle, for the result of a call that may have failed. Releases it. */
static int settle_result(Node **handle, Node *result)
{
    int status = result ? handle_settle(handle, result) : -1;
    node_release(result);
    return status;
}

Block *storage_block(Storage *storage)
{
    gate_pass();
    return evaluate(storage->value) < 0 ? nullptr : storage->value->block;
}

static Block *claim(Storage *storage, const Node *exempt)
{
    gate_pass();
    Node *value = storage->value;
    if (value->handles > 1 &&
        settle_result(&storage->value, record_copy(value, value->device, &value->layout)) < 0)
        return nullptr;
    value = storage->value;
    if (evaluate(value) < 0 || (value->references > 1 && evaluate_readers(value, exempt) < 0))
        return nullptr;
    return value->block;
}

Block *storage_claim(Storage *storage)
{
    return claim(storage, nullptr);
}

static bool covers_storage(const View *view)
{
    return view->layout.offset == 0 &&
           layout_size(&view->layout) * itemsize(view->dtype) == node_bytes(view->storage->value) &&
           layout_is_dense(&view->layout);
}

static int replace_value(const View *view, Node *source)
{
    bool usable =
        source->kind != NODE_CONSTANT && source->kind != NODE_VIEW && !node_reads_shared(source);
    if (usable && layout_equal(&source->layout, &view->layout))
        return handle_settle(&view->storage->value, source);
    return settle_result(&view->storage->value,
                         record_copy(source, view_device(view), &view->layout));
}

static bool is_plain(const Node *node)
{
    return !node_is_pending(node) || (node->kind == NODE_VIEW && is_plain(node->operands[0]));
}

static bool is_most_of(const Node *part, const Node *whole)
{
    return 2 * part->size >= whole->size;
}

static bool is_unwritten(const Node *value)
{
    return value->kind == NODE_BLOCK && !value->block->data[SIDE_HOST] &&
           !value->block->data[SIDE_DEVICE];
}

/* A pending update rewrites the whole storage, but can fuse with what comes before and after. */
static bool prefers_update(const View *view, const Node *source)
{
    const Node *value = view->storage->value;
    bool has_no_reader = value->kind == NODE_BLOCK && value->references == 1;
    if (view->dtype != value->dtype || (has_no_reader && !is_unwritten(value)))
        return false;
    if (is_most_of(source, value))
        return true;
    /* A few boundary values join the pass that will compute the storage anyway. */
    int depth = 0;
    for (const Node *node = value;
         node->kind == NODE_UPDATE && !is_most_of(node->operands[1], node);
         node = node->operands[0])
        depth++;
    return node_is_pending(value) && value->size >= host_below && depth < MOST_SMALL_UPDATES &&
           (source->size == 1 || is_plain(source));
}

/* Lays `box`, a view of `source`, along the axes of the storage's value. False if the view is not a
 * box of unit steps. */
static bool find_box(Layout *box, AxisMap *map, const View *view, const Node *source)
{
    const Layout *whole = &view->storage->value->layout;
    if (!layout_map_axes(map, &view->layout, whole))
        return false;
    box->offset = 0;
    for (box->ndim = 0; box->ndim < whole->ndim;)
        layout_append(box, 1, 0);
    for (int axis = 0; axis < view->layout.ndim; axis++) {
        int along = map->axis[axis];
        if (view->layout.shape[axis] == 1)
            continue;
        if (along == NONE || map->step[axis] != 1 || box->shape[along] != 1)
            return false;
        box->shape[along] = view->layout.shape[axis];
        box->strides[along] = source->layout.strides[axis];
    }
    return true;
}

/* The value that an update is laid over. Unwritten memory may hold anything, and zeros need no
 * load. */
static Node *background_of(Node *value)
{
    if (!is_unwritten(value))
        return node_retain(value);
    Node *zero = node_constant(value->dtype, (Item){});
    Node *zeros = zero ? record_copy_uncut(zero, value->device, &value->layout) : nullptr;
    node_release(zero);
    return zeros;
}

static int update_value(const View *view, Node *source, const Layout *box, const int64_t *starts)
{
    Node *piece = record_view(source, source->dtype, box);
    if (!piece)
        return -1;
    if (piece->kind == NODE_VIEW)
        piece->device = view_device(view); /* a constant has none to pass on */
    Node *background = background_of(view->storage->value);
    Node *updated = background ? record_update(background, piece, starts) : nullptr;
    node_release(background);
    node_release(piece);
    return settle_result(&view->storage->value, updated);
}

static int store_in_place(const View *view, Node *source)
{
    /* Only a pending value can be stored aside first, should it overlap its target. */
    Node *value = node_is_pending(source)
                      ? node_retain(source)
                      : record_copy_uncut(source, view_device(view), &source->layout);
    int status = value ? evaluate_into(value, (Target){view->storage->value, &view->layout}) : -1;
    node_release(value);
    return status;
}

NOT_INLINED static int write_in_place(const View *view, Node *source, Node **holder)
{
    /* Positions that share an element would load each other's stores. */
    if (layout_may_repeat(&view->layout) && evaluate(source) < 0)
        return -1;
    /* In `a[i] = f(a)` the temporary f(a) is a pending reader of `a`, but need not be stored: once
     * written, it can be read back from there. Its references are its holder's and two calls'. */
    bool reads_back = holder && *holder == source && node_is_pending(source) &&
                      source->handles == 1 && source->references == 3 &&
                      !node_reads_shared(view->storage->value);
    if (!claim(view->storage, reads_back ? source : nullptr))
        return -1;
    if (!reads_back || !node_is_pending(source))
        return store_in_place(view, source);
    Node *place = view_read(view);
    Node *read_back =
        place ? record_copy_uncut(place, view_device(view), &source->layout) : nullptr;
    int status = read_back ? store_in_place(view, source) : -1;
    if (status == 0 && node_is_pending(source))
        handle_set(holder, read_back);
    node_release(read_back);
    node_release(place);
    return status;
}

static int write_broadcast(const View *view, Node *source, Node **holder)
{
    if (source->size == 0)
        return 0;
    if (node_reads_shared(view->storage->value))
        return write_in_place(view, source, holder);
    if (covers_storage(view))
        return replace_value(view, source);
    LOCAL_LAYOUT(box);
    AxisMap map;
    if (prefers_update(view, source) && find_box(&box, &map, view, source))
        return update_value(view, source, &box, map.start);
    return write_in_place(view, source, holder);
}

int view_write(const View *view, Node *source, Node **holder)
{
    gate_pass();
    Node *broadcast = record_broadcast(source, view_device(view), &view->layout);
    int status = broadcast ? write_broadcast(view, broadcast, holder) : -1;
    node_release(broadcast);
    return status;
}
