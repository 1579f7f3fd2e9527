#include "driver/allocation.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/threads.h"

enum {
    ALIGNMENT = 256,
    PAGE = 4096,
    GUARD_BYTES = 16 * PAGE,
    POISONED_WHOLE = 64 << 20, /* larger allocations are poisoned at their ends only */
    POISONED_END = 1 << 20
};

static void *tree;
static Allocation *first_open;
static uintptr_t next_address = (uintptr_t)1 << 45; /* far from where the kernel puts mappings */

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static int compare_pages(const void *left, const void *right)
{
    const Allocation *a = left;
    const Allocation *b = right;
    return (a->pages >= b->pages + b->page_bytes) - (b->pages >= a->pages + a->page_bytes);
}

static void expose(Allocation *allocation)
{
    size_t bytes = allocation->page_bytes;
    if (mprotect(allocation->pages, bytes, PROT_READ | PROT_WRITE) != 0)
        abort();
    if (!allocation->poisoned && bytes <= POISONED_WHOLE) {
        memset(allocation->pages, POISON, bytes);
    } else if (!allocation->poisoned) {
        memset(allocation->pages, POISON, POISONED_END);
        memset(allocation->pages + bytes - POISONED_END, POISON, POISONED_END);
    }
    allocation->poisoned = allocation->open = true;
}

Allocation *allocation_create(size_t size, bool pinned)
{
    size_t page_bytes = round_up(size, PAGE);
    size_t mapped = GUARD_BYTES + page_bytes + GUARD_BYTES;
    char *mapping = mmap((void *)next_address, mapped, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return nullptr;
    next_address += mapped;
    Allocation *allocation = allocate(sizeof *allocation);
    *allocation = (Allocation){
        .data = mapping + GUARD_BYTES + page_bytes - round_up(size, ALIGNMENT),
        .size = size,
        .pages = mapping + GUARD_BYTES,
        .page_bytes = page_bytes,
        .pinned = pinned,
    };
    if (!tsearch(allocation, &tree, compare_pages))
        abort();
    if (pinned)
        expose(allocation);
    return allocation;
}

void allocation_destroy(Allocation *allocation)
{
    tdelete(allocation, &tree, compare_pages);
    munmap(allocation->pages - GUARD_BYTES, GUARD_BYTES + allocation->page_bytes + GUARD_BYTES);
    free(allocation);
}

Allocation *allocation_find(const void *address)
{
    Allocation key = {.pages = (char *)address, .page_bytes = 1};
    Allocation **node = (Allocation **)tfind(&key, &tree, compare_pages);
    return node ? *node : nullptr;
}

Allocation *allocation_holding(const void *start, size_t bytes)
{
    Allocation *allocation = allocation_find(start);
    if (!allocation || allocation->freed)
        return nullptr;
    size_t offset = (const char *)start - allocation->data;
    return offset <= allocation->size && bytes <= allocation->size - offset ? allocation : nullptr;
}

void allocation_open(Allocation *allocation)
{
    if (allocation->open)
        return;
    expose(allocation);
    allocation->next_open = first_open;
    first_open = allocation;
}

/* Poisons the bytes again, and returns whether they were poison still. */
static bool restore_slack(char *start, const char *end)
{
    size_t bytes = end - start;
    if (bytes == 0 || (start[0] == (char)POISON && memcmp(start, start + 1, bytes - 1) == 0))
        return true;
    memset(start, POISON, bytes);
    return false;
}

bool allocations_close(void)
{
    bool intact = true;
    for (; first_open; first_open = first_open->next_open) {
        Allocation *allocation = first_open;
        intact &= restore_slack(allocation->pages, allocation->data);
        intact &= restore_slack(allocation->data + allocation->size,
                                allocation->pages + allocation->page_bytes);
        mprotect(allocation->pages, allocation->page_bytes, PROT_NONE);
        allocation->open = false;
    }
    return intact;
}
