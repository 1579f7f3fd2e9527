/* Every operation makes a node and an array and soon drops them. Reusing their memory from a list
 * takes a few instructions, where Python's allocator takes two calls. The GIL is held. */
#pragma once

#include "core/base.h"

enum {
    RECYCLED_SIZES = 5,
#ifdef __SANITIZE_ADDRESS__ /* reuse would hide a use after free */
    MOST_RECYCLED = 0
#else
    MOST_RECYCLED = 1024
#endif
};

/* Keeps freed objects of one type, apart for each `size`: a number that fixes their bytes. */
typedef struct {
    void *first[RECYCLED_SIZES]; /* each holds the address of the next */
    int count[RECYCLED_SIZES];
} Recycler;

/* As `allocate`. */
static inline void *recycler_take(Recycler *recycler, int size, size_t bytes)
{
    if (size >= RECYCLED_SIZES || !recycler->first[size])
        return allocate(bytes);
    void *object = recycler->first[size];
    memcpy((void *)&recycler->first[size], object, sizeof object);
    recycler->count[size]--;
    return object;
}

static inline void recycler_give(Recycler *recycler, int size, void *object)
{
    if (size >= RECYCLED_SIZES || recycler->count[size] == MOST_RECYCLED) {
        PyMem_Free(object);
        return;
    }
    memcpy(object, (void *)&recycler->first[size], sizeof object);
    recycler->first[size] = object;
    recycler->count[size]++;
}

static inline void recycler_clear(Recycler *recycler, int size)
{
    while (recycler->first[size])
        PyMem_Free(recycler_take(recycler, size, 0));
}
