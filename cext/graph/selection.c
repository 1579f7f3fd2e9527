#include "graph/selection.h"

#include "cpu/indexing.h"
#include "gpu/indexing.h"
#include "graph/evaluate.h"
#include "graph/interval.h"
#include "graph/record.h"
#include "graph/run.h"
#include "memory/coherence.h"

/* The mask that a back end counted last. Only its address is used: it may have been freed. */
static struct {
    const Node *mask;
    Side side;
} counted;

static Runs whole_of(const Block *block)
{
    return single_run(0, block->size);
}

static bool suits_host(const Node *node)
{
    return node->device == DEVICE_CPU ||
           (node->size < host_below &&
            block_is_fresh(node->block, SIDE_HOST, whole_of(node->block)));
}

/* The mask's block is held, and valid on `side`. */
static int64_t count_kept(const Node *mask, Side side, bool waits)
{
    Compaction compaction = {.mask = (uint8_t *)mask->block->data[side], .size = mask->size};
    counted.mask = nullptr;
    int64_t count =
        side == SIDE_HOST ? cpu_count_kept(&compaction) : gpu_count_kept(&compaction, waits);
    counted.mask = count < 0 ? nullptr : mask;
    counted.side = side;
    return count;
}

static int compact_into(Block *target, const Node *node)
{
    const Node *mask = node->operands[0];
    const Node *source = node->operands[1];
    Side side = suits_host(mask) && (!source || suits_host(source)) ? SIDE_HOST : SIDE_DEVICE;
    Footprint written = exact_footprint(0, target->size);
    if (block_read(mask->block, side, whole_of(mask->block)) < 0 ||
        (source && block_read(source->block, side, whole_of(source->block)) < 0) ||
        block_begin_write(target, side, written) < 0 ||
        ((counted.mask != mask || counted.side != side) && count_kept(mask, side, false) < 0))
        return -1;
    Compaction compaction = {.mask = (uint8_t *)mask->block->data[side],
                             .source = source ? source->block->data[side] : nullptr,
                             .target = target->data[side],
                             .size = mask->size,
                             .kept = node->size,
                             .item_bytes = itemsize(node->dtype)};
    if (side == SIDE_HOST)
        cpu_compact(&compaction);
    else if (gpu_compact(&compaction) < 0)
        return -1;
    return block_end_write(target, side, written);
}

static Block *run_selection(const Node *node)
{
    assert(node->operands[0]);
    Block *target = block_new(node->device, node_bytes(node));
    if (!target)
        return nullptr;
    for (Node *const *operand = node->operands; *operand; operand++)
        block_retain((*operand)->block);
    int status = compact_into(block_retain(target), node);
    block_release(target);
    for (Node *const *operand = node->operands; *operand; operand++)
        block_release((*operand)->block);
    if (status == 0)
        return target;
    block_release(target);
    return nullptr;
}

static const Deferred selection = {"selection by a mask", run_selection};

/* The node whose whole memory holds the elements of `node` in C order; nullptr if there is none. */
static Node *memory_in_c_order(Node *node)
{
    if (!layout_is_contiguous(node_order(node), 'C'))
        return nullptr;
    if (node->kind != NODE_VIEW)
        return node;
    Node *base = node->operands[0];
    return base->size == node->size && base->dtype == node->dtype ? base : nullptr;
}

static Node *in_c_order(Node *node)
{
    if (memory_in_c_order(node))
        return node_retain(memory_in_c_order(node));
    Node *copy = copy_in_c_order_and_release(node_retain(node));
    if (copy == counted.mask)
        counted.mask = nullptr;
    return copy;
}

/* Each reading of a view makes a new node. */
static bool same_value(const Node *a, const Node *b)
{
    return a == b || (a->kind == NODE_VIEW && b->kind == NODE_VIEW && a->dtype == b->dtype &&
                      a->operands[0] == b->operands[0] && layout_equal(&a->view, &b->view));
}

static bool uses_mask(const Node *node, Node *mask)
{
    if (node->kind != NODE_DEFERRED || node->deferred != &selection)
        return false;
    const Node *used = node->operands[0];
    if (node_is_pending(used)) /* only the copy of in_c_order can be */
        return same_value(used->operands[0], mask);
    return used == memory_in_c_order(mask);
}

bool is_selection_by(const Node *node, Node *mask)
{
    return uses_mask(node, mask) && node->operands[1];
}

static int64_t count_of(Node *mask)
{
    if (mask->size == 0)
        return 0;
    /* While something pending reads a mask, that cannot have changed. */
    for (const Node *node = pending.newest; node; node = node->older) {
        if (uses_mask(node, mask))
            return node->size;
    }
    /* A view is never evaluated itself, so that it can be recognised again. */
    Node *dense = mask->kind == NODE_VIEW ? in_c_order(mask) : node_retain(mask);
    int64_t count = -1;
    if (dense && evaluate(dense) == 0) {
        Block *block = block_retain(dense->block);
        Side side = suits_host(dense) ? SIDE_HOST : SIDE_DEVICE;
        if (block_read(block, side, whole_of(block)) == 0)
            count = count_kept(dense, side, true);
        block_release(block);
    }
    node_release(dense);
    return count;
}

Node *record_selection(Node *source, Node *mask)
{
    int64_t count = count_of(mask);
    Node *operands[2] = {count < 0 ? nullptr : in_c_order(mask), nullptr};
    if (operands[0] && source)
        operands[1] = in_c_order(source);
    Node *node = nullptr;
    if (operands[source ? 1 : 0])
        node = record_deferred(&selection, source ? source->dtype : INT64,
                               &(Layout){1, 0, &count, (int64_t[]){1}}, operands, source ? 2 : 1);
    if (node && !source)
        node_known(node)->bounds = (Interval){0, max64(mask->size - 1, 0)};
    node_release(operands[0]);
    node_release(operands[1]);
    return node;
}
