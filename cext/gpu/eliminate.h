/* Solves stacks of small linear systems in one kernel. cuBLAS's batched routines need several
 * passes, transposed copies and lists of addresses, which take far longer than the arithmetic. */
#pragma once

#include "core/dtype.h"

enum {
    LARGEST_ELIMINATED = 16 /* rows of a matrix */
};

/* Each stack is in C order. A step counts elements, and is 0 if one matrix serves every system. */
typedef struct {
    const void *matrices;
    const void *sides; /* nullptr for identity matrices */
    void *solutions;
    int64_t matrix_step;
    int64_t sides_step;
    int64_t count;
    int64_t columns; /* of the sides */
} Systems;

/* Works in double precision, and waits. Returns whether a matrix is singular, or -1. */
int gpu_eliminate(const Systems *systems, DType dtype, int order);
