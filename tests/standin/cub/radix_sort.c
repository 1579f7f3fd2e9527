/* libcudarray_cub.so, with CUB's documented order, as work in the stand-in's queue. */
#include <stdlib.h>
#include <string.h>

#include "../../../cuda/radix_sort.h"
#include "driver/allocation.h"
#include "driver/queue.h"

enum {
    MAX_BUFFERS = 5,
    SCRATCH_BYTES = 1000
};

typedef struct {
    Work work;
    RadixSort sort;
    Allocation *buffers[MAX_BUFFERS];
    int buffer_count;
} QueuedSort;

typedef struct {
    uint64_t rank;
    int64_t place;
} Entry;

static uint64_t rank_of(const RadixSort *sort, int64_t place)
{
    int bytes = radix_key_bytes(sort->key);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)sort->keys + place * bytes, bytes);
    if (sort->key == RADIX_FLOAT32 || sort->key == RADIX_FLOAT64) {
        uint64_t sign = (uint64_t)1 << (8 * bytes - 1);
        bits = bits > sign ? ~bits : bits | sign;
    }
    return bits << (64 - sort->end_bit) >> (64 - sort->end_bit + sort->first_bit);
}

static int compare(const void *first, const void *second)
{
    const Entry *a = first;
    const Entry *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static CUresult run_sort(Work *work)
{
    const QueuedSort *queued = (QueuedSort *)work;
    const RadixSort *sort = &queued->sort;
    for (int i = 0; i < queued->buffer_count; i++)
        allocation_open(queued->buffers[i]);
    Entry *entries = allocate(sort->count * sizeof *entries);
    for (int64_t i = 0; i < sort->count; i++)
        entries[i] = (Entry){rank_of(sort, i), i};
    qsort(entries, sort->count, sizeof *entries, compare);
    int bytes = radix_key_bytes(sort->key);
    for (int64_t i = 0; i < sort->count; i++) {
        memcpy((char *)sort->sorted_keys + i * bytes,
               (const char *)sort->keys + entries[i].place * bytes, bytes);
        if (sort->has_payload)
            sort->sorted_payload[i] = sort->payload[entries[i].place];
    }
    free(entries);
    return CUDA_SUCCESS;
}

int cudarray_radix_sort(RadixSort *sort)
{
    BEGIN(sort->scratch ? CALL_LAUNCH : CALL_OTHER);
    if (!sort->scratch) {
        sort->scratch_bytes = SCRATCH_BYTES;
        return CUDA_SUCCESS;
    }
    size_t key_bytes = sort->count * radix_key_bytes(sort->key);
    QueuedSort queued = {.work.run = run_sort, .sort = *sort};
    queued.buffers[queued.buffer_count++] = allocation_holding(sort->scratch, SCRATCH_BYTES);
    queued.buffers[queued.buffer_count++] = allocation_holding(sort->keys, key_bytes);
    queued.buffers[queued.buffer_count++] = allocation_holding(sort->sorted_keys, key_bytes);
    if (sort->has_payload) {
        size_t bytes = sort->count * sizeof *sort->payload;
        queued.buffers[queued.buffer_count++] = allocation_holding(sort->payload, bytes);
        queued.buffers[queued.buffer_count++] = allocation_holding(sort->sorted_payload, bytes);
    }
    for (int i = 0; i < queued.buffer_count; i++) {
        if (!queued.buffers[i])
            return misuse(CUDA_ERROR_INVALID_VALUE, "a sort is not inside live allocations");
    }
    queue_push(memcpy(allocate(sizeof queued), &queued, sizeof queued));
    return CUDA_SUCCESS;
}
