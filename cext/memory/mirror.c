#include "memory/mirror.h"

#include <sys/mman.h>

#include "memory/host.h"

constexpr int64_t PAGE = 4 * KIB;
constexpr int64_t HUGE_PAGES_FROM = 8 * MIB;
constexpr int64_t LAZY_ZEROS_FROM = 32 * MIB;

enum {
    WORD_BITS = 64
};

/* Memory that has been exported, in a capsule that arrays and at most one block hold. */
typedef struct {
    char *data;
    int64_t size;
    Device device;
    PyObject *owner; /* nullptr if the memory is from host_allocate */
} Kept;

static bool is_sparse(const Block *block)
{
    return host_is_sparse(block->size, block->device);
}

/* Sets or clears the bits of whole pages. Returns how many changed. */
static int64_t mark_pages(Block *block, Range pages, bool committed)
{
    int64_t changed = 0;
    int64_t end = ceil_divide(pages.end, PAGE);
    for (int64_t page = pages.start / PAGE; page < end; page = round_up(page + 1, WORD_BITS)) {
        int64_t count = min64(end - page, WORD_BITS - page % WORD_BITS);
        uint64_t mask = UINT64_MAX >> (WORD_BITS - count) << page % WORD_BITS;
        uint64_t *word = &block->committed[page / WORD_BITS];
        uint64_t flipped = mask & (committed ? ~*word : *word);
        if (flipped) {
            *word ^= flipped;
            changed += __builtin_popcountll(flipped);
        }
    }
    stats.host_bytes += (committed ? changed : -changed) * PAGE;
    return changed;
}

Range mirror_pages(const Block *block, Range range)
{
    return (Range){range.start / PAGE * PAGE, min64(round_up(range.end, PAGE), block->size)};
}

static int reserve(Block *block)
{
    if (is_sparse(block) && !block->committed) {
        int64_t words = ceil_divide(block->size, PAGE * WORD_BITS);
        block->committed = allocate_zeroed(words * sizeof(uint64_t));
        if (!block->committed)
            return -1;
    }
    block->data[SIDE_HOST] = host_allocate(block->size, block->device);
    if (!block->data[SIDE_HOST])
        return -1;
    stats.host_bytes += is_sparse(block) ? 0 : block->size;
    return 0;
}

int mirror_commit(Block *block, Runs runs)
{
    if (!block->data[SIDE_HOST] && reserve(block) < 0)
        return -1;
    for (int64_t run = 0; is_sparse(block) && runs.length > 0 && run < runs.count; run++) {
        Range pages = mirror_pages(block, nth_run(runs, run));
        if (mark_pages(block, pages, true) * PAGE >= HUGE_PAGES_FROM)
            madvise(block->data[SIDE_HOST] + pages.start, pages.end - pages.start, MADV_HUGEPAGE);
    }
    return 0;
}

/* Empties the pages that lie wholly within these bytes, and leaves them mapped. */
static void drop_pages(const char *data, int64_t bytes)
{
    int64_t start = round_up((intptr_t)data, PAGE);
    int64_t end = ((intptr_t)data + bytes) / PAGE * PAGE;
    if (start < end)
        madvise((void *)start, end - start, MADV_DONTNEED);
}

void mirror_discard(Block *block, Range pages)
{
    char *data = block->data[SIDE_HOST] + pages.start;
    int64_t bytes = round_up(pages.end - pages.start, PAGE);
    /* Or else touching one byte there would commit a huge page. */
    if (bytes >= HUGE_PAGES_FROM)
        madvise(data, bytes, MADV_NOHUGEPAGE);
    if (mark_pages(block, pages, false) > 0)
        drop_pages(data, bytes);
}

bool mirror_clear_lazily(Block *block)
{
    return block->device == DEVICE_CPU && block->size >= LAZY_ZEROS_FROM &&
           madvise(block->data[SIDE_HOST], block->size, MADV_DONTNEED) == 0;
}

static bool is_kept(const Block *block)
{
    return block->keeper && PyCapsule_CheckExact(block->keeper);
}

static void let_go_of_memory(Block *block)
{
    if (!block->keeper)
        host_free(block->data[SIDE_HOST], block->size, block->device);
    else if (is_kept(block) && Py_REFCNT(block->keeper) > 1)
        drop_pages(block->data[SIDE_HOST], block->size);
    Py_CLEAR(block->keeper);
}

void mirror_free(Block *block)
{
    if (is_sparse(block))
        mark_pages(block, (Range){0, block->size}, false);
    else
        stats.host_bytes -= block->size;
    let_go_of_memory(block);
}

static void destroy_kept(PyObject *capsule)
{
    Kept *kept = PyCapsule_GetPointer(capsule, nullptr);
    if (kept->owner)
        Py_DECREF(kept->owner);
    else
        host_free(kept->data, kept->size, kept->device);
    PyMem_Free(kept);
}

static int hand_to_capsule(Block *block)
{
    Kept *kept = allocate(sizeof *kept);
    PyObject *capsule = kept ? PyCapsule_New(kept, nullptr, destroy_kept) : nullptr;
    if (!capsule) {
        PyMem_Free(kept);
        return -1;
    }
    *kept = (Kept){block->data[SIDE_HOST], block->size, block->device, block->keeper};
    block->keeper = capsule;
    return 0;
}

static void move_to_capsule(Block *block, PyObject *capsule)
{
    const Kept *kept = PyCapsule_GetPointer(capsule, nullptr);
    assert(kept->size == block->size);
    const char *old = block->data[SIDE_HOST];
    for (int64_t page = 0; page * PAGE < block->size; page++) {
        if (!is_sparse(block) || block->committed[page / WORD_BITS] & bit((int)(page % WORD_BITS)))
            memcpy(kept->data + page * PAGE, old + page * PAGE,
                   min64(PAGE, block->size - page * PAGE));
    }
    let_go_of_memory(block);
    block->data[SIDE_HOST] = kept->data;
    block->keeper = Py_NewRef(capsule);
}

int mirror_keep_mapped(Block *block, PyObject *list)
{
    if (block->exports > 0) /* it cannot move now, and the first export has seen to it */
        return 0;
    if (mirror_commit(block, single_run(0, 0)) < 0)
        return -1;
    PyObject *unused = nullptr;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++) {
        PyObject *capsule = PyList_GET_ITEM(list, i);
        if (capsule == block->keeper)
            return 0;
        unused = Py_REFCNT(capsule) == 1 ? capsule : unused;
    }
    if (unused) {
        move_to_capsule(block, unused);
        return 0;
    }
    return !is_kept(block) && hand_to_capsule(block) < 0 ? -1 : PyList_Append(list, block->keeper);
}
