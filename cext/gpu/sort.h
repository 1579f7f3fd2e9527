/* Queues sorts and searches of dense, non-empty device arrays. These may release the GIL. */
#pragma once

#include "../cuda/radix_sort.h"
#include "core/indexing.h"

/* Passes go back and forth between two buffers, and end in the first. A merge sort that is indexed
 * gives only the indices. */
typedef struct {
    DType dtype;
    int64_t rows;
    int64_t length;
    bool indexed;
    const char *input;
    char *keys[2];
    char *indices[2];
} MergeSort;

/* How many passes follow the one that sorts tiles. */
int merge_pass_count(const MergeSort *sort);

int gpu_merge_sort(const MergeSort *sort);

/* Sets `scratch_bytes`, and reads no array. */
int gpu_radix_sort_measure(RadixSort *sort);

/* Sorts `rows` rows in turn, of which `sort` describes the first. */
int gpu_radix_sort(RadixSort sort, int64_t rows);

int gpu_search_sorted(Search search, DType dtype, bool after_ties);
