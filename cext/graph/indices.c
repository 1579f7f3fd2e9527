#include "graph/indices.h"

#include "core/gate.h"
#include "graph/host.h"
#include "graph/interval.h"
#include "graph/placement.h"
#include "graph/record.h"
#include "graph/run.h"

constexpr double EXACT_IN_DOUBLE = 0x1p53;

enum {
    ELEMENTS_IN_A_WAIT = 1 << 20, /* the GPU reads about so many while the host waits for it once */
    CHECKS_BEFORE_MEASURING = 32  /* what follows may compile, which a few uses would not repay */
};

static Node *record_extreme(Op op, Node *node)
{
    uint64_t axes = 0;
    for (int axis = 0; axis < node->layout.ndim; axis++)
        axes |= bit(axis);
    return cast_and_release(record_reduce(REDUCE_FOLD, op, node, axes, false), FLOAT64);
}

/* The extremes travel as one complex number, so that there is one transfer to wait for. */
static int measure(Node *node)
{
    Node *low = record_extreme(OP_minimum, node);
    Node *high = low ? record_extreme(OP_maximum, node) : nullptr;
    Node *pair = map_and_release(OP_make_complex, COMPLEX128, node->device, (Node *[]){low, high});
    Item item;
    int status = pair ? node_get_item(pair, &item) : -1;
    node_release(pair);
    if (status < 0)
        return -1;
    Known *known = node_known(node);
    known->is_measured = true;
    if (item.parts[0] > -EXACT_IN_DOUBLE && item.parts[1] < EXACT_IN_DOUBLE)
        known->bounds = (Interval){(int64_t)item.parts[0], (int64_t)item.parts[1]};
    return 0;
}

/* A single check is cheaper than measuring, since it shares the pass that gathers. So a block is
 * measured only when checks of it, or of its parts, have already cost more than that will. */
static bool has_earned_measuring(Node *block, int64_t count)
{
    Known *known = node_known(block);
    if (known->checked >= CHECKS_BEFORE_MEASURING * (block->size + ELEMENTS_IN_A_WAIT))
        return block_is_on_device(block->block);
    known->checked += count + ELEMENTS_IN_A_WAIT;
    return false;
}

static bool is_worth_measuring(const View *indices, bool may_fuse)
{
    Node *value = indices->storage->value;
    if (value->device == DEVICE_CPU || value->dtype != indices->dtype || node_reads_shared(value) ||
        node_known(value)->is_measured)
        return false;
    int64_t count = layout_size(&indices->layout);
    bool is_few = count < max64(host_below, 1);
    if (node_is_pending(value))
        return may_fuse && !is_few && value->kind != NODE_DEFERRED;
    return !(is_few && view_is_fresh(indices, SIDE_HOST)) && has_earned_measuring(value, count);
}

static int judge(Interval bounds, int64_t extent)
{
    if (!interval_contains((Interval){-extent, extent - 1}, bounds))
        return INDICES_UNPROVED;
    return bounds.low < 0 ? INDICES_FROM_EITHER_END : INDICES_FROM_START;
}

int indices_prove(const View *indices, int64_t extent, bool may_fuse)
{
    gate_pass();
    Node *value = indices->storage->value;
    int proof = judge(interval_of(value, indices->dtype), extent);
    if (proof != INDICES_UNPROVED || !is_worth_measuring(indices, may_fuse))
        return proof;
    bool is_part = node_is_pending(value) && layout_size(&indices->layout) < value->size;
    Node *measured = is_part ? view_read(indices) : node_retain(value);
    proof = measured && measure(measured) == 0 ? judge(node_known(measured)->bounds, extent) : -1;
    node_release(measured);
    return proof;
}

/* Takes over `node`, and passes on nullptr. */
static Node *with_integer(Op op, Node *node, int64_t value)
{
    if (!node)
        return nullptr;
    Node *integer = node_constant(INT64, (Item){.int64 = value});
    return map_and_release(op, INT64, node->device, (Node *[]){node, integer});
}

/* Takes over `indices`. Their sign selects the extent, so that they are used only twice. */
static Node *counted_from_start(Node *indices, int64_t extent)
{
    Node *signs = with_integer(OP_right_shift, node_retain(indices), 63);
    Node *added = with_integer(OP_bitwise_and, signs, extent);
    return map_and_release(OP_add, INT64, indices->device, (Node *[]){indices, added});
}

Node *record_take(const View *source, const View *indices, int proof)
{
    const Layout *vector = &source->layout;
    Node *offsets = cast_and_release(view_read(indices), INT64);
    if (offsets && !layout_is_contiguous(&offsets->layout, 'C'))
        offsets = copy_in_c_order_and_release(offsets);
    if (offsets && proof == INDICES_FROM_EITHER_END)
        offsets = counted_from_start(offsets, vector->shape[0]);
    if (vector->strides[0] != 1)
        offsets = with_integer(OP_multiply, offsets, vector->strides[0]);
    Node *node = offsets
                     ? record_gather(source->storage->value, source->dtype, vector->offset, offsets)
                     : nullptr;
    node_release(offsets);
    return node;
}
