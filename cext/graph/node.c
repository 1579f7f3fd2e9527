#include "graph/node.h"

#include "core/recycle.h"

/* No machine holds such an array. A value that is computed from others may be larger, since it may
 * never be stored, but the sizes of all that a kernel touches must add up without overflow. */
constexpr int64_t LARGEST_SOURCE = (int64_t)1 << 44;
constexpr int64_t LARGEST_VALUE = (int64_t)1 << 55;

Pending pending;
static Recycler recycler; /* by rank */

uint64_t new_pass(void)
{
    static uint64_t passes;
    return ++passes;
}

/* Adds a node to the totals, or with a sign of -1 takes it out. */
static void tally(const Node *node, int sign)
{
    if (node_is_orphan(node))
        pending.orphan_bytes += sign * node->block->size;
    else if (node_is_pending(node) && node->handles > 0)
        pending.reachable += sign;
}

static Node *allocate_node(NodeKind kind, DType dtype, Device device, const Layout *layout)
{
    int64_t size = layout_size(layout);
    int64_t bytes = size * itemsize(dtype);
    if (bytes > (kind <= NODE_POSITION ? LARGEST_SOURCE : LARGEST_VALUE))
        return (Node *)PyErr_Format(PyExc_MemoryError,
                                    "cannot allocate %lld bytes for shape %s and dtype %s",
                                    (long long)bytes, shape_text(layout).text, dtypes[dtype].name);
    size_t ndim = layout->ndim;
    Node *node = recycler_take(&recycler, layout->ndim, sizeof *node + 3 * ndim * sizeof(int64_t));
    if (!node)
        return nullptr;
    node->kind = kind;
    node->dtype = dtype;
    node->device = device;
    node->references = 1;
    node->handles = 0;
    node->reads_shared = false;
    node->size = size;
    node->layout.shape = node->dimensions;
    node->layout.strides = node->dimensions + ndim;
    layout_copy(&node->layout, layout);
    node->layout.offset = 0;
    node->operands[0] = nullptr;
    node->planned.pass = node->lowered.pass = node->assumed.pass = node->counted.pass = 0;
    node->known = (Known){.bounds = UNBOUNDED};
    return node;
}

Node *node_new(NodeKind kind, DType dtype, Device device, const Layout *layout,
               Node *const *operands, int operand_count)
{
    if (layout_check_size(layout, itemsize(dtype)) < 0)
        return nullptr;
    if (layout_size(layout) == 0)
        return node_empty(dtype, device, layout);
    Node *node = allocate_node(kind, dtype, device, layout);
    if (!node)
        return nullptr;
    for (int i = 0; i < operand_count; i++) {
        node->operands[i] = node_retain(operands[i]);
        node->reads_shared |= node_reads_shared(operands[i]);
    }
    node->operands[operand_count] = nullptr;
    int64_t *extra = node->layout.strides + layout->ndim;
    if (kind == NODE_VIEW)
        node->view = (Layout){layout->ndim, 0, node->layout.shape, extra};
    else
        node->shifts = extra;

    node->older = pending.newest;
    node->newer = nullptr;
    *(pending.newest ? &pending.newest->newer : &pending.oldest) = node;
    pending.newest = node;
    pending.operations += kind != NODE_VIEW;
    return node;
}

Node *node_constant(DType dtype, Item value)
{
    Node *node = allocate_node(NODE_CONSTANT, dtype, DEVICE_CPU, &(Layout){});
    if (node)
        node->constant = value;
    return node;
}

Node *node_from_block(Block *block, DType dtype, const Layout *layout)
{
    if (!block)
        return nullptr;
    Node *node = allocate_node(NODE_BLOCK, dtype, block->device, layout);
    if (!node) {
        block_release(block);
        return nullptr;
    }
    node->block = block;
    tally(node, 1);
    return node;
}

Node *node_empty(DType dtype, Device device, const Layout *layout)
{
    if (layout_check_size(layout, itemsize(dtype)) < 0)
        return nullptr;
    return node_from_block(block_new(device, layout_size(layout) * itemsize(dtype)), dtype, layout);
}

static void stop_pending(Node *node)
{
    *(node->older ? &node->older->newer : &pending.oldest) = node->newer;
    *(node->newer ? &node->newer->older : &pending.newest) = node->older;
    pending.operations -= node->kind != NODE_VIEW;
    for (Node **operand = node->operands; *operand; operand++)
        node_release(*operand);
    node->operands[0] = nullptr;
}

void node_become_block(Node *node, Block *block)
{
    tally(node, -1);
    stop_pending(node);
    node->kind = NODE_BLOCK;
    node->known.version = block->version;
    node->block = block;
    tally(node, 1);
}

void node_release(Node *node)
{
    if (!node || --node->references > 0)
        return;
    tally(node, -1);
    if (node->kind == NODE_BLOCK)
        block_release(node->block);
    else if (node_is_pending(node))
        stop_pending(node);
    recycler_give(&recycler, node->layout.ndim, node);
}

static void count_handle(Node *node, int change)
{
    tally(node, -1);
    node->handles += change;
    tally(node, 1);
}

void handle_set(Node **handle, Node *node)
{
    Node *old = *handle;
    *handle = node;
    if (node)
        count_handle(node_retain(node), 1);
    if (old)
        count_handle(old, -1);
    node_release(old);
}
