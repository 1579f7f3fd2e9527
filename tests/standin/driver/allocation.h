/* Each allocation is a mapping of its own between guard pages, at an address that is not reused.
 * Device memory is unreadable except while queued work has it open. */
#pragma once

#include "driver/calls.h"

typedef struct Allocation {
    char *data;
    size_t size;
    char *pages; /* those that hold `data`; the slack at both ends is poison */
    size_t page_bytes;
    bool pinned; /* host memory, always open */
    bool freed;  /* by the program; work queued before that may still use it */
    bool poisoned;
    bool open;
    struct Allocation *next_open;
} Allocation;

Allocation *allocation_create(size_t size, bool pinned);
void allocation_destroy(Allocation *allocation);

/* The allocation whose pages hold `address`, or nullptr. */
Allocation *allocation_find(const void *address);

/* The allocation, not yet freed, that holds all of these bytes, or nullptr. */
Allocation *allocation_holding(const void *start, size_t bytes);

void allocation_open(Allocation *allocation);

/* Returns false if the slack around an open allocation was written. */
bool allocations_close(void);
