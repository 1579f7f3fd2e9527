/* A block owns the memory of one value: a device buffer and a host mirror, each allocated when it
 * is first needed. A block of the CPU device has only the host side. memory/coherence.h is the way
 * to its contents. */
#pragma once

#include "memory/transfer.h"

typedef struct Block Block;

struct Block {
    Device device;
    int references; /* the value's, and one for each use in flight, which keeps it from spilling */
    int64_t size;
    uint64_t version; /* changes when a write begins and when an export ends */
    char *data[2];    /* by Side */
    bool borrowed[2]; /* the memory is someone else's, who keeps it alive */
    PyObject *keeper; /* nullptr, or an object that owns the mirror on the block's behalf */

    /* By Side, the bytes whose latest value is on the other side only. The two are disjoint. Bytes
     * that were never written are in neither. */
    RangeSet stale[2];
    uint64_t *committed; /* a bit for each page of a sparse mirror: whether it was touched */

    /* While `exports` is positive, others may write `exported` on side `truth` at any moment. */
    int64_t exports;
    Side truth;
    RangeSet exported;
    bool device_was_exported;

    Block *older; /* among the blocks with device buffers of their own, by last use */
    Block *newer;
};

static inline Side other_side(Side side)
{
    return side == SIDE_HOST ? SIDE_DEVICE : SIDE_HOST;
}

/* Whether the device has all of it, up to date. */
static inline bool block_is_on_device(const Block *block)
{
    return block->data[SIDE_DEVICE] && block->stale[SIDE_DEVICE].count == 0;
}

Block *block_new(Device device, int64_t size);

/* A block over someone else's memory, exported on that side for good. */
Block *block_borrow(Device device, Side side, char *data, int64_t size);

/* A CPU block over memory that nothing else will use. Releasing `keeper` runs no Python code. */
Block *block_adopt(PyObject *keeper, char *data, int64_t size);

static inline Block *block_retain(Block *block)
{
    block->references++;
    return block;
}

void block_release(Block *block);

/* Makes sure that `side` has memory behind `runs`, spilling other blocks if need be. */
int block_allocate(Block *block, Side side, Runs runs);

/* Device memory, for which blocks are spilled if need be. Only a block's counts to the limit. */
char *allocate_by_spilling(int64_t bytes, bool is_for_block);

/* Frees one side, after moving what only it holds. Raises BufferError if it is exported. */
int block_evict(Block *block, Side side);

/* Likewise, but of a sparse mirror only the pages behind `runs`, which are not empty. */
int block_evict_part(Block *block, Side side, Runs runs);

/* Spills blocks until they hold at most `limit` bytes on the device, and keeps them there. */
int block_set_device_limit(int64_t limit);
