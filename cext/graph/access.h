/* Hands the memory of views to work that is not a fused program: a kernel of its own, or a library.
 * No Python code may run between beginning and ending. */
#pragma once

#include "graph/storage.h"

typedef enum {
    ACCESS_READ,
    ACCESS_UPDATE,   /* reads, and may write any of the view's elements */
    ACCESS_OVERWRITE /* writes every one of them, and reads none first */
} AccessMode;

typedef struct {
    const View *view;
    AccessMode mode;
    char *data;   /* set by accesses_begin: the element at the view's origin, or nullptr if empty */
    Block *block; /* held from beginning to end, which keeps it from spilling */
} Access;

/* Evaluates the views and makes them valid on `side`. Work recorded earlier will not see the
 * writes. If this fails, there is nothing to end. */
int accesses_begin(Access *accesses, int count, Side side);

/* `status` is that of the work. The writes count unless it is negative. Returns 0 or -1. */
int accesses_end(Access *accesses, int count, Side side, int status);
