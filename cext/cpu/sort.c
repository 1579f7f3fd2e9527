/* A sort deals keys into buckets by the leading bits in which they differ, until each bucket is
 * short enough to rank by counting. */
#include "cpu/keys.h"
#include "cpu/order.h"
#include "cpu/share.h"

enum {
    MOST_BUCKET_BITS = 11,
    MOST_BUCKETS = 1 << MOST_BUCKET_BITS,
    LONGEST_RANKED = 64,
    RANKED_IN_STEP = 16,
    LONGEST_INSERTED = 12,
    SCRATCH_WORDS_PER_ELEMENT = 3,
    GAP_WORDS = 512 /* a page, so that no worker's cache fetches the scratch of the next */
};

typedef struct {
    int64_t *keys;
    int64_t *indices;
} Pairs;

/* Pairs to be sorted, room for as many, and where the indices must end up: in one of the two. */
typedef struct {
    Pairs pairs;
    Pairs spare;
    int64_t *result;
    int64_t count;
} Span;

static Span part_of(const Span *span, int64_t from, int64_t to)
{
    return (Span){{span->pairs.keys + from, span->pairs.indices + from},
                  {span->spare.keys + from, span->spare.indices + from},
                  span->result + from,
                  to - from};
}

static void keep_order(const Span *span)
{
    if (span->result != span->pairs.indices)
        memcpy(span->result, span->pairs.indices, span->count * sizeof *span->result);
}

/* Quadratic, but with no branch that depends on the keys. */
VECTORISED static void sort_by_ranking(const Span *span)
{
    const int64_t *keys = span->pairs.keys;
    int64_t count = span->count;
    int64_t indices[LONGEST_RANKED];
    memcpy(indices, span->pairs.indices, count * sizeof *indices);
    uint8_t ties[LONGEST_RANKED] = {};
    for (int64_t first = 0; first < count; first += RANKED_IN_STEP) {
        int64_t own[RANKED_IN_STEP];
        int64_t below[RANKED_IN_STEP] = {};
        for (int k = 0; k < RANKED_IN_STEP; k++)
            own[k] = keys[min64(first + k, count - 1)];
        for (int64_t j = 0; j < count; j++) {
            for (int k = 0; k < RANKED_IN_STEP; k++)
                below[k] += keys[j] < own[k];
        }
        for (int k = 0; k < min64(RANKED_IN_STEP, count - first); k++)
            span->result[below[k] + ties[below[k]]++] = indices[first + k];
    }
}

/* For pairs that are already near their places. */
static void sort_by_insertion(const Span *span)
{
    int64_t *keys = span->pairs.keys;
    int64_t *result = span->result;
    for (int64_t i = 0, count = span->count; i < count; i++) {
        int64_t key = keys[i];
        int64_t index = span->pairs.indices[i];
        int64_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            result[place] = result[place - 1];
        }
        keys[place] = key;
        result[place] = index;
    }
}

/* The least and the greatest key. */
VECTORISED static Range extremes_of(const int64_t *keys, int64_t count)
{
    int64_t least = keys[0];
    int64_t greatest = keys[0];
    for (int64_t i = 0; i < count; i++) {
        least = min64(least, keys[i]);
        greatest = max64(greatest, keys[i]);
    }
    return (Range){least, greatest};
}

typedef struct {
    Span span;
    int count;
    int64_t ends[MOST_BUCKETS];
} Buckets;

static int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* Leaves no buckets if that finishes the sort. */
static void deal(const Span *span, Buckets *buckets)
{
    Pairs from = span->pairs;
    Pairs to = span->spare;
    int64_t count = span->count;
    Range extremes = extremes_of(from.keys, count);
    uint64_t least = extremes.start;
    uint64_t spread = extremes.end - least;
    buckets->count = 0;
    if (spread == 0) {
        keep_order(span);
        return;
    }
    int shift = Py_MAX(bit_length(spread) - Py_MIN(bit_length(count), MOST_BUCKET_BITS), 0);
    int bucket_count = (int)(spread >> shift) + 1;
    int64_t *next = memset(buckets->ends, 0, bucket_count * sizeof *next);
    for (int64_t i = 0; i < count; i++)
        next[(from.keys[i] - least) >> shift]++;
    for (int64_t bucket = 0, start = 0; bucket < bucket_count; bucket++) {
        int64_t size = next[bucket];
        next[bucket] = start;
        start += size;
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t key = from.keys[i];
        int64_t place = next[(key - least) >> shift]++;
        to.indices[place] = from.indices[i];
        if (shift > 0)
            to.keys[place] = key;
    }
    buckets->span = (Span){to, from, span->result, count};
    if (shift > 0)
        buckets->count = bucket_count;
    else
        keep_order(&buckets->span);
}

/* Each level takes six bits or more off the spread of the keys, which bounds the depth. */
static void sort_span(const Span *span)
{
    if (span->count <= LONGEST_RANKED) {
        sort_by_ranking(span);
        return;
    }
    Buckets buckets;
    deal(span, &buckets);
    int64_t done = 0;
    for (int64_t i = 0, start = 0; i < buckets.count; start = buckets.ends[i++]) {
        int64_t end = buckets.ends[i];
        if (end - start <= LONGEST_INSERTED)
            continue;
        Span short_buckets = part_of(&buckets.span, done, start);
        Span bucket = part_of(&buckets.span, start, end);
        sort_by_insertion(&short_buckets);
        sort_span(&bucket);
        done = end;
    }
    if (buckets.count) {
        Span rest = part_of(&buckets.span, done, span->count);
        sort_by_insertion(&rest);
    }
}

static int64_t words_per_worker(const Argsort *sort)
{
    return sort->length * SCRATCH_WORDS_PER_ELEMENT + GAP_WORDS;
}

static Span read_row(const Argsort *sort, int64_t row, int worker)
{
    int64_t length = sort->length;
    int64_t *scratch = sort->scratch + worker * words_per_worker(sort);
    int64_t *result = sort->indices + row * length;
    Span span = {{scratch, scratch + length}, {scratch + 2 * length, result}, result, length};
    read_keys(span.pairs.keys, sort->dtype, sort->input + row * length * itemsize(sort->dtype),
              length);
    for (int64_t i = 0; i < length; i++)
        span.pairs.indices[i] = i;
    return span;
}

static int64_t rows_per_task(const Argsort *sort)
{
    return ceil_divide(ELEMENTS_PER_SHARE, sort->length);
}

static void sort_rows(void *context, int64_t task, int worker)
{
    const Argsort *sort = context;
    int64_t first = task * rows_per_task(sort);
    for (int64_t row = first; row < min64(first + rows_per_task(sort), sort->rows); row++) {
        Span span = read_row(sort, row, worker);
        sort_span(&span);
    }
}

/* One thread deals out a long row, and then all share its buckets. */
typedef struct {
    const Argsort *sort;
    int64_t row;
    Buckets buckets;
} LongRow;

static void deal_row(void *context, int64_t Py_UNUSED(task), int Py_UNUSED(worker))
{
    LongRow *job = context;
    Span span = read_row(job->sort, job->row, 0);
    deal(&span, &job->buckets);
}

static void sort_bucket(void *context, int64_t task, int Py_UNUSED(worker))
{
    const Buckets *buckets = context;
    Span bucket = part_of(&buckets->span, task ? buckets->ends[task - 1] : 0, buckets->ends[task]);
    sort_span(&bucket);
}

static bool shares_each_row(const Argsort *sort)
{
    return sort->length > ELEMENTS_PER_SHARE && sort->rows < 2 * (int64_t)pool_size;
}

static bool uses_one_worker(const Argsort *sort)
{
    return shares_each_row(sort) || sort->rows * sort->length <= ELEMENTS_PER_SHARE;
}

int64_t argsort_scratch_words(const Argsort *sort)
{
    return (uses_one_worker(sort) ? 1 : pool_size) * words_per_worker(sort);
}

void cpu_argsort(const Argsort *sort)
{
    stats.kernels++;
    if (!shares_each_row(sort)) {
        share_out(sort_rows, (void *)sort, ceil_divide(sort->rows, rows_per_task(sort)),
                  sort->rows * sort->length);
        return;
    }
    for (LongRow job = {.sort = sort}; job.row < sort->rows; job.row++) {
        share_out(deal_row, &job, 1, sort->length);
        if (job.buckets.count)
            share_out(sort_bucket, &job.buckets, job.buckets.count, sort->length);
    }
}
