/* Binary searches among the keys of sorted elements. */
#include "cpu/keys.h"
#include "cpu/order.h"
#include "cpu/share.h"

enum {
    BATCH = 256,
    SEARCHES_IN_STEP = 8
};

typedef struct {
    Search search;
    DType dtype;
    bool after_ties;
    const int64_t *sorted;
} Searches;

/* Several searches go in step, so that their loads overlap. Replaces each key with its place. */
static inline void find_places(const Searches *job, int64_t *keys, bool after_ties)
{
    int64_t places[SEARCHES_IN_STEP] = {};
    /* Each answer is one of the `choices` that start at its place. */
    for (int64_t choices = job->search.sorted_count + 1; choices > 1; choices -= choices / 2) {
        int64_t half = choices / 2;
        for (int k = 0; k < SEARCHES_IN_STEP; k++) {
            int64_t probe = job->sorted[places[k] + half - 1];
            places[k] += half & -(int64_t)(after_ties ? probe <= keys[k] : probe < keys[k]);
        }
    }
    memcpy(keys, places, sizeof places);
}

static void search_share(void *context, int64_t task, int Py_UNUSED(worker))
{
    const Searches *job = context;
    int64_t end = min64((task + 1) * ELEMENTS_PER_SHARE, job->search.value_count);
    int64_t batch[BATCH] = {};
    for (int64_t start = task * ELEMENTS_PER_SHARE; start < end; start += BATCH) {
        int64_t count = min64(BATCH, end - start);
        read_keys(batch, job->dtype, job->search.values + start * itemsize(job->dtype), count);
        for (int64_t i = 0; i < count; i += SEARCHES_IN_STEP) {
            if (job->after_ties)
                find_places(job, batch + i, true);
            else
                find_places(job, batch + i, false);
        }
        memcpy(job->search.places + start * sizeof *batch, batch, count * sizeof *batch);
    }
}

void cpu_search_sorted(Search search, DType dtype, bool after_ties, int64_t *scratch)
{
    read_keys(scratch, dtype, search.sorted, search.sorted_count);
    share_out(search_share, &(Searches){search, dtype, after_ties, scratch},
              ceil_divide(search.value_count, ELEMENTS_PER_SHARE), search.value_count);
    stats.kernels++;
}
