/* Sums of narrow elements in a wider dtype, with no pass to widen them first. */
#pragma once

#include "core/dtype.h"

constexpr int64_t MOST_TOTAL_BYTES = 64 * KIB;

typedef struct {
    /* Adds `count` adjacent elements, of at most MOST_TOTAL_BYTES, to one total. */
    void (*along)(void *total, const void *elements, int64_t count);
    /* Adds `layers` layers of `count` elements each to `count` totals. */
    void (*across)(void *totals, const void *elements, int64_t count, int64_t layers);
} TotalLoops;

/* nullptr if there are none for these dtypes. */
const TotalLoops *total_find(DType total, DType element);
