/* Queues the counting, or the adding of weights, by bin. The arrays are dense and not empty. */
#pragma once

#include "core/dtype.h"

enum {
    TALLY_LIMBS = 3,
    TALLY_SCRATCH_WORDS = 1 + TALLY_LIMBS /* int64s for each bin, for float64 */
};

typedef struct {
    DType bin_dtype;     /* an integer */
    DType dtype;         /* of the weights and the totals: int64 or float64 */
    const char *bins;    /* those outside [0, bin_count) are left out */
    const char *weights; /* nullptr to count */
    char *totals;
    char *scratch;
    int64_t count;
    int64_t bin_count;
} Tally;

/* May release the GIL. */
int gpu_tally(const Tally *tally);
