#include "memory/host.h"

#include <sys/mman.h>

#include "core/recycle.h"

constexpr int64_t RECYCLED_FROM = KIB;
constexpr int64_t RECYCLED_UP_TO = 32 * KIB;
constexpr int64_t MAPPED_FROM = 256 * KIB;
constexpr int64_t SPARSE_FROM = 8 * MIB;
constexpr int64_t MOST_SPARE_BYTES = 512 * MIB;

enum {
    MOST_SPARES = 16
};

typedef struct {
    char *data;
    int64_t bytes;
} Mapping;

/* Freed mappings, oldest first. Faulting fresh pages in costs more than most programs do. */
static Mapping spares[MOST_SPARES];
static int spare_count;
static int64_t spare_bytes;

/* Likewise small buffers, which malloc hands back to the system when many are freed at once. Each
 * list holds one size, until another size wants it. */
static Recycler recycler;
static int64_t recycled_bytes[RECYCLED_SIZES];

static int list_for(int64_t bytes)
{
    return (int)(bytes / CACHE_LINE % RECYCLED_SIZES);
}

static char *allocate_small(int64_t bytes)
{
    int list = list_for(bytes);
    bool is_listed = recycled_bytes[list] == bytes;
    return is_listed ? recycler_take(&recycler, list, bytes) : PyMem_Malloc(bytes);
}

static void recycle(char *data, int64_t bytes)
{
    int list = list_for(bytes);
    if (recycled_bytes[list] != bytes)
        recycler_clear(&recycler, list);
    recycled_bytes[list] = bytes;
    recycler_give(&recycler, list, data);
}

bool host_is_sparse(int64_t bytes, Device device)
{
    return device == DEVICE_CUDA && bytes >= SPARSE_FROM;
}

static char *take_spare(int position)
{
    Mapping spare = spares[position];
    spare_count--;
    spare_bytes -= spare.bytes;
    memmove(spares + position, spares + position + 1, (spare_count - position) * sizeof spare);
    return spare.data;
}

static void unmap_oldest_spare(void)
{
    int64_t bytes = spares[0].bytes;
    munmap(take_spare(0), bytes);
}

static char *map(int64_t bytes, bool sparse)
{
    for (int i = spare_count - 1; i >= 0 && !sparse; i--) {
        if (spares[i].bytes == bytes)
            return take_spare(i);
    }
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (sparse ? MAP_NORESERVE : 0);
    char *data = nullptr;
    while ((data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0)) == MAP_FAILED) {
        if (spare_count == 0)
            return nullptr;
        unmap_oldest_spare();
    }
    madvise(data, bytes, sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    return data;
}

char *host_allocate(int64_t bytes, Device device)
{
    char *data =
        bytes < MAPPED_FROM ? allocate_small(bytes) : map(bytes, host_is_sparse(bytes, device));
    if (!data)
        PyErr_Format(PyExc_MemoryError, "could not allocate %lld bytes of host memory",
                     (long long)bytes);
    return data;
}

void host_free(char *data, int64_t bytes, Device device)
{
    if (bytes >= RECYCLED_FROM && bytes <= RECYCLED_UP_TO) {
        recycle(data, bytes);
    } else if (bytes < MAPPED_FROM) {
        PyMem_Free(data);
    } else if (bytes > MOST_SPARE_BYTES || host_is_sparse(bytes, device)) {
        munmap(data, bytes);
    } else {
        while (spare_count == MOST_SPARES || spare_bytes + bytes > MOST_SPARE_BYTES)
            unmap_oldest_spare();
        spares[spare_count++] = (Mapping){data, bytes};
        spare_bytes += bytes;
    }
}
