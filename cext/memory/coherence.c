/* Exported bytes are always in the stale set of the side that is not their truth, so every use on
 * that side reads them afresh. */
#include "memory/coherence.h"

#include "driver/driver.h"

constexpr int64_t LARGE_UPLOAD = MIB;

enum {
    MOST_RANGES = 2 * MAX_RUNS
};

int64_t uploads_forced_by_exports;

typedef struct {
    Block *block;
    Side to;
} Movement;

static int move_part(Runs part, void *context)
{
    const Movement *movement = context;
    Block *block = movement->block;
    return transfer(movement->to, block->data[SIDE_HOST], block->data[SIDE_DEVICE], part);
}

static int add_part(Runs part, void *set)
{
    ranges_add(set, part);
    return 0;
}

static int remove_part(Runs part, void *set)
{
    ranges_remove(set, part);
    return 0;
}

static int reserve_edit(Block *block, Side side, Runs runs)
{
    /* The exports split the runs into as many pieces as there are of both. */
    int64_t pieces = block->exports > 0 ? runs.count + block->exported.count : 0;
    return ranges_reserve(&block->stale[side], runs.count + pieces);
}

static int refresh(Block *block, Side side, Runs runs)
{
    if (block_allocate(block, side, runs) < 0)
        return -1;
    if (block_is_fresh(block, side, runs))
        return 0;
    if ((side == SIDE_HOST && driver_catch_up() < 0) || reserve_edit(block, side, runs) < 0 ||
        ranges_visit(&block->stale[side], runs, move_part, &(Movement){block, side}) < 0)
        return -1;
    /* Borrowed memory may be pinned, which would leave the upload still in flight. */
    if (side == SIDE_DEVICE && block->borrowed[SIDE_HOST] && driver_wait() < 0)
        return -1;
    ranges_remove(&block->stale[side], runs);
    if (side == block->truth)
        return 0;
    ranges_visit(&block->exported, runs, add_part, &block->stale[side]);
    if (side == SIDE_DEVICE && ranges_overlap(&block->exported, runs) >= LARGE_UPLOAD)
        uploads_forced_by_exports++;
    return 0;
}

/* Bounds the bookkeeping: one side gets everything, and the other's stale bytes become one range,
 * less any exports. That side is the device if it can be, so a partial mirror stays partial. */
static int simplify_ranges(Block *block)
{
    int64_t count = block->stale[SIDE_HOST].count + block->stale[SIDE_DEVICE].count;
    if (count <= MOST_RANGES + 2 * block->exported.count)
        return 0;
    Side complete = block->data[SIDE_DEVICE] ? SIDE_DEVICE : SIDE_HOST;
    Runs whole = single_run(0, block->size);
    if ((complete == SIDE_DEVICE && refresh(block, complete, whole) < 0) ||
        reserve_edit(block, other_side(complete), whole) < 0)
        return -1;
    RangeSet *stale = &block->stale[other_side(complete)];
    if (stale->count > 1) {
        stale->items[0].end = stale->items[stale->count - 1].end;
        stale->count = 1;
    }
    if (block->truth != complete)
        ranges_visit(&block->exported, whole, remove_part, stale);
    return 0;
}

int block_read(Block *block, Side side, Runs runs)
{
    return simplify_ranges(block) < 0 ? -1 : refresh(block, side, runs);
}

int block_reserve_write(Block *block, Side side, Runs runs)
{
    if (block->device == DEVICE_CPU)
        return 0;
    if ((block->stale[side].count > 0 || block->exports > 0) && reserve_edit(block, side, runs) < 0)
        return -1;
    return reserve_edit(block, other_side(side), runs);
}

int block_begin_write(Block *block, Side side, Footprint footprint)
{
    block->version++;
    if (block->device == DEVICE_CPU)
        return block_allocate(block, side, footprint.runs);
    if (simplify_ranges(block) < 0)
        return -1;
    /* The gaps of an inexact footprint will count as written, so they must be valid first. */
    if ((footprint.exact ? block_allocate : refresh)(block, side, footprint.runs) < 0)
        return -1;
    return block_reserve_write(block, side, footprint.runs);
}

static int move_to_truth(Runs part, void *context)
{
    Block *block = context;
    return move_part(part, &(Movement){block, block->truth});
}

int block_end_write(Block *block, Side side, Footprint footprint)
{
    if (block->device == DEVICE_CPU)
        return 0;
    Runs runs = footprint.runs;
    ranges_remove(&block->stale[side], runs);
    ranges_add(&block->stale[other_side(side)], runs);
    if (side == block->truth || ranges_overlap(&block->exported, runs) == 0)
        return 0;
    /* The exported part reaches its truth now. If that fails, the truth keeps its old bytes. */
    int status = ranges_visit(&block->exported, runs, move_to_truth, block);
    ranges_visit(&block->exported, runs, remove_part, &block->stale[block->truth]);
    ranges_visit(&block->exported, runs, add_part, &block->stale[side]);
    return status;
}

int block_export(Block *block, Side side, Runs runs)
{
    if (block->exports > 0 && block->truth != side) {
        PyErr_Format(PyExc_BufferError, "the array's %s side is exported, and only one side can be",
                     side == SIDE_HOST ? "device" : "host");
        return -1;
    }
    if (block_read(block, side, runs) < 0)
        return -1;
    if (block->device == DEVICE_CUDA && runs.length > 0) {
        RangeSet *stale = &block->stale[other_side(side)];
        if (ranges_reserve(&block->exported, runs.count) < 0 ||
            ranges_reserve(stale, runs.count) < 0)
            return -1;
        ranges_add(&block->exported, runs);
        ranges_add(stale, runs);
    }
    block->exports++;
    block->truth = side;
    block->device_was_exported |= side == SIDE_DEVICE;
    return 0;
}

void block_end_export(Block *block)
{
    block->version++;
    if (--block->exports == 0)
        block->exported.count = 0;
}
