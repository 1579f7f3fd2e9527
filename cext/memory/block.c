#include "memory/block.h"

#include "core/interrupt.h"
#include "driver/driver.h"
#include "memory/coherence.h"
#include "memory/device.h"
#include "memory/host.h"
#include "memory/mirror.h"

static Block *oldest;
static Block *newest;

static void unlink_block(Block *block)
{
    *(block->older ? &block->older->newer : &oldest) = block->newer;
    *(block->newer ? &block->newer->older : &newest) = block->older;
}

static void link_as_newest(Block *block)
{
    block->older = newest;
    block->newer = nullptr;
    *(newest ? &newest->newer : &oldest) = block;
    newest = block;
}

Block *block_new(Device device, int64_t size)
{
    Block *block = allocate(sizeof *block);
    if (block)
        *block = (Block){.device = device, .references = 1, .size = size};
    return block;
}

Block *block_borrow(Device device, Side side, char *data, int64_t size)
{
    Block *block = block_new(device, size);
    if (!block)
        return nullptr;
    block->data[side] = data;
    block->borrowed[side] = true;
    if (block_export(block, side, single_run(0, size)) == 0)
        return block;
    block_release(block);
    return nullptr;
}

Block *block_adopt(PyObject *keeper, char *data, int64_t size)
{
    Block *block = block_new(DEVICE_CPU, size);
    if (!block)
        return nullptr;
    block->data[SIDE_HOST] = data;
    block->keeper = Py_NewRef(keeper);
    stats.host_bytes += size;
    return block;
}

static void free_side(Block *block, Side side)
{
    if (!block->data[side] || block->borrowed[side])
        return;
    if (side == SIDE_HOST) {
        mirror_free(block);
    } else {
        if (block->device_was_exported)
            device_quiesce();
        stats.device_bytes -= block->size;
        device_free(block->data[side], block->size);
        unlink_block(block);
    }
    block->data[side] = nullptr;
}

NOT_INLINED void block_release(Block *block)
{
    if (--block->references > 0)
        return;
    for (Side side = SIDE_HOST; side <= SIDE_DEVICE; side++) {
        free_side(block, side);
        ranges_free(&block->stale[side]);
    }
    ranges_free(&block->exported);
    PyMem_Free(block->committed);
    PyMem_Free(block);
}

static bool is_exported_on(const Block *block, Side side)
{
    return block->exports > 0 && block->truth == side;
}

int block_evict(Block *block, Side side)
{
    if (block->device == DEVICE_CPU || !block->data[side])
        return 0;
    if (is_exported_on(block, side)) {
        PyErr_Format(PyExc_BufferError, "cannot release the %s side while it is exported",
                     side == SIDE_HOST ? "host" : "device");
        return -1;
    }
    Runs whole = single_run(0, block->size);
    if (block->size > 0) {
        if (block_read(block, other_side(side), whole) < 0 ||
            ranges_reserve(&block->stale[side], 1) < 0)
            return -1;
        ranges_add(&block->stale[side], whole);
    }
    free_side(block, side);
    return 0;
}

int block_evict_part(Block *block, Side side, Runs runs)
{
    if (side == SIDE_DEVICE || !host_is_sparse(block->size, block->device) || !block->data[side] ||
        is_exported_on(block, side))
        return block_evict(block, side);
    for (int64_t run = 0; run < runs.count;) {
        Range pages = mirror_pages(block, nth_run(runs, run++));
        while (run < runs.count && mirror_pages(block, nth_run(runs, run)).start <= pages.end)
            pages.end = mirror_pages(block, nth_run(runs, run++)).end;
        if (block_read(block, SIDE_DEVICE, run_of_range(pages)) < 0 ||
            ranges_reserve(&block->stale[side], 1) < 0)
            return -1;
        ranges_add(&block->stale[side], run_of_range(pages));
        mirror_discard(block, pages);
    }
    return 0;
}

/* 1 if a block was spilled, 0 if none can be. */
static int spill_one(void)
{
    Block *block = oldest;
    while (block && (block->references > 1 || is_exported_on(block, SIDE_DEVICE)))
        block = block->newer;
    if (!block)
        return 0;
    if (interrupt_check() < 0)
        return -1;
    int status = block_evict(block_retain(block), SIDE_DEVICE);
    block_release(block);
    return status < 0 ? -1 : 1;
}

static int spill_down_to(int64_t bytes)
{
    int spilled = 1;
    while (stats.device_bytes > bytes && spilled == 1)
        spilled = spill_one();
    return spilled;
}

int block_set_device_limit(int64_t limit)
{
    if (spill_down_to(limit) < 0 || device_trim() < 0)
        return -1;
    device_limit = limit;
    return 0;
}

/* Spills until the blocks have room for `bytes` more. Only the limit is strict. */
static int make_room(int64_t bytes)
{
    int64_t room = device_room(stats.device_bytes + bytes);
    if (room < 0 || (bytes > room && device_check_could_hold(bytes) < 0))
        return -1;
    if (bytes <= device_limit && spill_down_to(room - bytes) < 0)
        return -1;
    return bytes > 0 && bytes > device_limit - stats.device_bytes ? device_refuse(bytes) : 0;
}

char *allocate_by_spilling(int64_t bytes, bool is_for_block)
{
    for (bool is_retry = false;; is_retry = true) {
        if (make_room(is_for_block ? bytes : 0) < 0)
            return nullptr;
        char *data = device_try_allocate(bytes);
        if (data || PyErr_Occurred())
            return data;
        int spilled = is_retry ? spill_one() : 1;
        if (spilled == 0)
            device_refuse(bytes);
        if (spilled <= 0 || device_trim() < 0)
            return nullptr;
    }
}

int block_allocate(Block *block, Side side, Runs runs)
{
    if (block->borrowed[side])
        return 0;
    if (side == SIDE_HOST)
        return mirror_commit(block, runs);
    if (block->data[side]) {
        unlink_block(block);
    } else {
        block->data[side] = allocate_by_spilling(block->size, true);
        if (!block->data[side])
            return -1;
        stats.device_bytes += block->size;
    }
    link_as_newest(block);
    driver_add_backlog(block->size);
    return 0;
}
