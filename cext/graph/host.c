#include "graph/host.h"

#include "core/gate.h"
#include "driver/driver.h"
#include "graph/bounds.h"
#include "graph/evaluate.h"
#include "graph/record.h"
#include "graph/run.h"
#include "memory/coherence.h"
#include "memory/host.h"

constexpr int64_t BYPASS_MIRROR_FROM = 2 * MIB;
constexpr int64_t PACKED_FROM = 64 * KIB;
constexpr int64_t ELEMENT_CHUNK = 16 * KIB;

enum {
    MOST_BYPASSED_RANGES = 64
};

/* `first` is the element at the layout's origin. */
static HostView host_view(char *first, const Layout *layout, int size, int64_t *strides)
{
    for (int axis = 0; axis < layout->ndim; axis++)
        strides[axis] = layout->strides[axis] * size;
    return (HostView){first, strides};
}

static bool lies_like(HostView host, const Layout *layout, int size)
{
    for (int axis = 0; axis < layout->ndim; axis++) {
        if (layout->shape[axis] != 1 && host.strides[axis] != layout->strides[axis] * size)
            return false;
    }
    return true;
}

static int fill_block(Block *block, const Layout *layout, int size, HostView source)
{
    /* A forked worker of a pool must get as far as its task, where an error is reported. */
    bool bypasses = block->device == DEVICE_CUDA && block->size >= BYPASS_MIRROR_FROM &&
                    lies_like(source, layout, size) && !driver.forked;
    Side side = bypasses ? SIDE_DEVICE : SIDE_HOST;
    Footprint whole = exact_footprint(0, block->size);
    if (block_begin_write(block, side, whole) < 0)
        return -1;
    int64_t strides[MAX_DIMS];
    if (!bypasses)
        copy_array(host_view(block->data[SIDE_HOST], layout, size, strides), source, layout->ndim,
                   layout->shape, size);
    else if (transfer(SIDE_DEVICE, source.data, block->data[SIDE_DEVICE], whole.runs) < 0)
        return -1;
    return block_end_write(block, side, whole);
}

Node *node_from_host(DType dtype, Device device, const Layout *layout, HostView source)
{
    gate_pass();
    if (bounds_before_allocation(layout_size(layout) * itemsize(dtype)) < 0)
        return nullptr;
    Node *node = node_empty(dtype, device, layout);
    if (node && node->size > 0 && fill_block(node->block, layout, itemsize(dtype), source) < 0) {
        node_release(node);
        return nullptr;
    }
    return node;
}

static void copy_to_target(HostView target, char *first, const Layout *layout, int size)
{
    int64_t strides[MAX_DIMS];
    copy_array(target, host_view(first, layout, size, strides), layout->ndim, layout->shape, size);
}

/* Fills `target` with one run of the block, taking each part from a side where it is valid. */
static int fetch_run(const Block *block, Runs run, char *target)
{
    const RangeSet *stale = &block->stale[SIDE_HOST];
    int64_t end = runs_end(run);
    int64_t done = run.start;
    for (int64_t i = 0; done < end; i++) {
        Range next = i < stale->count ? stale->items[i] : (Range){end, end};
        next = (Range){clamp64(next.start, done, end), clamp64(next.end, done, end)};
        Layout mirrored = {1, 0, &(int64_t){next.start - done}, &(int64_t){1}};
        if (next.start > done && block->data[SIDE_HOST]) /* or else it was never written */
            copy_to_target((HostView){target + (done - run.start), mirrored.strides},
                           block->data[SIDE_HOST] + done, &mirrored, 1);
        if (next.end > next.start && transfer(SIDE_HOST, target + (next.start - run.start),
                                              block->data[SIDE_DEVICE] + next.start,
                                              single_run(0, next.end - next.start)) < 0)
            return -1;
        done = next.end;
    }
    return 0;
}

/* The layout is dense. */
static int bypass_mirror(const Block *block, const Layout *layout, int size, HostView target)
{
    Runs run = single_run(layout->offset * size, layout_size(layout) * size);
    if (driver_catch_up() < 0)
        return -1;
    if (lies_like(target, layout, size))
        return fetch_run(block, run, target.data);
    char *packed = host_allocate(run.length, DEVICE_CPU);
    if (!packed)
        return -1;
    int status = fetch_run(block, run, packed);
    if (status == 0)
        copy_to_target(target, packed, layout, size);
    host_free(packed, run.length, DEVICE_CPU);
    return status;
}

static int block_to_host(Block *block, const Layout *layout, int size, HostView target)
{
    const RangeSet *stale = &block->stale[SIDE_HOST];
    int64_t missing = stale->count > 0 ? ranges_overlap_view(stale, layout, size) : 0;
    if (missing >= BYPASS_MIRROR_FROM && stale->count <= MOST_BYPASSED_RANGES &&
        layout_is_dense(layout))
        return bypass_mirror(block, layout, size, target);
    if ((missing > 0 ? block_read(block, SIDE_HOST, footprint_of(layout, size).runs)
                     : block_allocate(block, SIDE_HOST, single_run(0, 0))) < 0)
        return -1;
    copy_to_target(target, block->data[SIDE_HOST] + layout->offset * size, layout, size);
    return 0;
}

/* Whether packing moves fewer bytes than the mirror would need, or keeps much out of the mirror. */
static bool prefers_packing(const Block *block, const Layout *layout, int size)
{
    const RangeSet *stale = block->stale;
    if (stale[SIDE_HOST].count == 0 || layout_is_dense(layout))
        return false;
    Runs runs = footprint_of(layout, size).runs;
    int64_t mirroring = ranges_overlap(&stale[SIDE_HOST], runs);
    int64_t packing = ranges_overlap(&stale[SIDE_DEVICE], runs) + layout_size(layout) * size;
    return (packing < mirroring || (packing == mirroring && packing >= PACKED_FROM)) &&
           ranges_overlap_view(&stale[SIDE_HOST], layout, size) > 0;
}

/* Scattered elements are gathered on the device first, so that the gaps stay there. */
static int packed_to_host(const View *view, HostView target)
{
    Node *packed = view_read(view);
    int status = packed ? evaluate(packed) : -1;
    if (status == 0)
        status = block_to_host(packed->block, &packed->layout, itemsize(view->dtype), target);
    node_release(packed);
    return status;
}

int view_to_host(const View *view, HostView target)
{
    if (layout_size(&view->layout) == 0)
        return 0;
    Block *block = storage_block(view->storage);
    if (!block)
        return -1;
    int size = itemsize(view->dtype);
    if (prefers_packing(block, &view->layout, size))
        return packed_to_host(view, target);
    int status = block_to_host(block_retain(block), &view->layout, size, target);
    block_release(block);
    return status;
}

int view_get_item(const View *view, int64_t offset, Item *item)
{
    Block *block = storage_block(view->storage);
    if (!block)
        return -1;
    int size = itemsize(view->dtype);
    int64_t start = offset * size;
    if (!block->data[SIDE_HOST] || !block_is_fresh(block, SIDE_HOST, single_run(start, size))) {
        /* Its neighbours are likely to be next, and cost no more to fetch. */
        int64_t chunk = start / ELEMENT_CHUNK * ELEMENT_CHUNK;
        if (block_read(block, SIDE_HOST,
                       single_run(chunk, min64(ELEMENT_CHUNK, block->size - chunk))) < 0)
            return -1;
    }
    item_copy(item, block->data[SIDE_HOST] + start, size);
    return 0;
}

bool view_defers_item(const View *view)
{
    enum {
        MOST_READERS = 4
    };
    static const Node *latest;
    static int reads;
    gate_pass();
    const Node *value = view->storage->value;
    if (!node_is_pending(value) || value->device == DEVICE_CPU || value->size < host_below ||
        view->dtype != value->dtype)
        return false;
    reads = value == latest ? reads + 1 : 1;
    latest = value;
    return reads <= MOST_READERS;
}

int node_get_item(Node *node, Item *item)
{
    gate_pass();
    /* An element of an array that is still in use is read from there, with its neighbours. */
    const Node *element = node->kind == NODE_MAP && node->op == OP_cast ? node->operands[0] : node;
    bool is_element = element->kind == NODE_VIEW && element->dtype == node->dtype &&
                      element->operands[0]->handles > 0;
    Storage storage = {node_retain(is_element ? element->operands[0] : node)};
    int status = view_get_item(&(View){&storage, node->dtype, {0}},
                               is_element ? element->view.offset : 0, item);
    node_release(storage.value);
    return status;
}

static int set_item_lazily(const View *view, int64_t offset, Item item)
{
    Node *constant = node_constant(view->dtype, item);
    View element = {view->storage, view->dtype, {.offset = offset}};
    int status = constant ? view_write(&element, constant, nullptr) : -1;
    node_release(constant);
    return status;
}

int view_set_item(const View *view, int64_t offset, Item item)
{
    gate_pass();
    if (node_is_pending(view->storage->value))
        return set_item_lazily(view, offset, item);
    Block *block = storage_claim(view->storage);
    int size = itemsize(view->dtype);
    Footprint element = exact_footprint(offset * size, size);
    if (!block || block_begin_write(block, SIDE_HOST, element) < 0)
        return -1;
    item_copy(block->data[SIDE_HOST] + offset * size, &item, size);
    return block_end_write(block, SIDE_HOST, element);
}
