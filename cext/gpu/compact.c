/* Launches cuda/compact.cuh. */
#include "gpu/indexing.h"
#include "gpu/instance.h"
#include "gpu/scratch.h"
#include "gpu/tiling.h"
#include "memory/device.h"

enum {
    WARPS = BLOCK_THREADS / WARP,
    MOST_BLOCKS = MAILBOX_WORDS,
    MOST_WARPS = MOST_BLOCKS * WARPS,
    SHORTEST_STRETCH = 256
};

/* As in cuda/compact.cuh. */
typedef struct {
    const uint8_t *mask;
    const void *source;
    void *target;
    int64_t size;
    int64_t kept;
    int64_t stretch;
    int64_t *warp_counts;
    int64_t *block_counts;
    int64_t *reported_counts;
} CompactParameters;

/* Returns how many blocks it launched. */
static int64_t launch(CUfunction function, const Compaction *compaction, int64_t *reported_counts)
{
    static Workspace counts;
    if (!function || driver_enter() < 0 ||
        workspace_reserve(&counts, (MOST_WARPS + MOST_BLOCKS) * sizeof(int64_t)) < 0)
        return -1;
    CompactParameters parameters = {
        .mask = compaction->mask,
        .source = compaction->source,
        .target = compaction->target,
        .size = compaction->size,
        .kept = compaction->kept,
        .stretch = round_up(ceil_divide(compaction->size, MOST_WARPS), SHORTEST_STRETCH),
        .warp_counts = (int64_t *)counts.data,
        .block_counts = (int64_t *)counts.data + MOST_WARPS,
        .reported_counts = reported_counts,
    };
    int64_t blocks = ceil_divide(compaction->size, parameters.stretch * WARPS);
    return instance_launch(function, blocks, BLOCK_THREADS, &parameters) < 0 ? -1 : blocks;
}

int64_t gpu_count_kept(const Compaction *compaction, bool waits)
{
    int64_t *counts = waits ? mailbox_open() : nullptr;
    if (waits && !counts)
        return -1;
    CUfunction function =
        instance_find("compact.cuh", "CompactParameters", BLOCK_THREADS, "count_mask");
    int64_t blocks = launch(function, compaction, counts);
    if (blocks < 0 || (waits && driver_wait() < 0))
        return -1;
    int64_t total = 0;
    for (int64_t block = 0; waits && block < blocks; block++)
        total += counts[block];
    return total;
}

int gpu_compact(const Compaction *compaction)
{
    CUfunction function =
        instance_find("compact.cuh", "CompactParameters", BLOCK_THREADS, "compact<%s, %d>",
                      moved_type(compaction->item_bytes), !compaction->source);
    return launch(function, compaction, nullptr) < 0 ? -1 : 0;
}
