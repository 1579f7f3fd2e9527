#include "memory/device.h"

#include "driver/driver.h"
#include "memory/block.h"
#include "memory/reserve.h"

constexpr int64_t LARGEST_SPARE = 8 * MIB;
constexpr int64_t MOST_HEADROOM = 512 * MIB;

enum {
    MOST_SPARES = 16,
    HEADROOM_DIVISOR = 16
};

int64_t device_limit = INT64_MAX;
int64_t device_budget;
static int64_t total_bytes;

static CUmemoryPool pool;
static int64_t pool_bytes_in_use;
static int64_t pool_threshold; /* at any wait, the driver takes back unused memory beyond this */

/* Freed buffers, oldest first. A loop asks for the same sizes again, and the pool's two calls cost
 * a quarter of a launch. Reuse is safe because all work is on one stream. */
static Workspace spares[MOST_SPARES];
static int spare_count;

static Workspace take_spare(int position)
{
    Workspace spare = spares[position];
    memmove(spares + position, spares + position + 1, (--spare_count - position) * sizeof spare);
    return spare;
}

/* -1 if the query fails. */
static int64_t free_bytes(void)
{
    size_t unused = 0;
    size_t total = 0;
    if (driver_enter() < 0 ||
        driver_check(driver.cuMemGetInfo(&unused, &total), "query the GPU's memory") < 0)
        return -1;
    total_bytes = (int64_t)total;
    return (int64_t)unused;
}

static int create_pool(void)
{
    CUmemPoolProps properties = {
        .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = driver.device},
    };
    return driver_check(driver.cuMemPoolCreate(&pool, &properties), "create a memory pool");
}

void device_review_reserve(void)
{
    int64_t threshold = reserve_for(pool_bytes_in_use, total_bytes);
    if (threshold != pool_threshold && pool && driver_enter_quietly() &&
        driver.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                                     &(cuuint64_t){threshold}) == CUDA_SUCCESS)
        pool_threshold = threshold;
}

char *device_try_allocate(int64_t bytes)
{
    for (int i = spare_count - 1; i >= 0; i--) {
        if (spares[i].size == bytes)
            return take_spare(i).data;
    }
    if (driver_enter() < 0 || (!pool && create_pool() < 0))
        return nullptr;
    CUdeviceptr address = 0;
    CUresult result = driver.cuMemAllocFromPoolAsync(&address, max64(bytes, 1), pool, nullptr);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        device_budget = 0; /* others have taken memory since it was measured */
        return nullptr;
    }
    if (driver_check(result, "allocate GPU memory") < 0)
        return nullptr;
    pool_bytes_in_use += bytes;
    device_review_reserve();
    return (char *)address;
}

static void free_to_pool(Workspace buffer)
{
    if (driver_enter_quietly())
        driver.cuMemFreeAsync((CUdeviceptr)buffer.data, nullptr);
    pool_bytes_in_use -= buffer.size;
    device_review_reserve();
}

void device_free(char *data, int64_t bytes)
{
    if (bytes > LARGEST_SPARE) {
        free_to_pool((Workspace){data, bytes});
        return;
    }
    if (spare_count == MOST_SPARES)
        free_to_pool(take_spare(0));
    spares[spare_count++] = (Workspace){data, bytes};
}

void device_quiesce(void)
{
    if (driver_enter_quietly())
        driver.cuCtxSynchronize();
}

/* Loading a kernel or a library takes device memory too, and cannot spill to get it. */
static int measure_budget(void)
{
    int64_t unused = free_bytes();
    if (unused < 0)
        return -1;
    int64_t capacity = unused + stats.device_bytes;
    device_budget = capacity - min64(capacity / HEADROOM_DIVISOR, MOST_HEADROOM);
    return 0;
}

int64_t device_measure_room(int64_t wanted)
{
    wanted = min64(wanted, device_limit);
    if (wanted > device_budget && measure_budget() < 0)
        return -1;
    /* What lies unused in the pool did not count as free. */
    if (wanted > device_budget && (device_trim() < 0 || measure_budget() < 0))
        return -1;
    return min64(device_budget, device_limit);
}

int device_check_could_hold(int64_t bytes)
{
    int64_t unused = free_bytes();
    if (unused < 0)
        return -1;
    return bytes <= unused + stats.device_bytes ? 0 : device_refuse(bytes);
}

int device_trim(void)
{
    if (!pool)
        return 0;
    while (spare_count > 0)
        free_to_pool(take_spare(0));
    if (driver_catch_up() < 0 || driver_wait() < 0)
        return -1;
    return driver_check(driver.cuMemPoolTrimTo(pool, 0), "trim the memory pool");
}

int device_refuse(int64_t bytes)
{
    int64_t unused = free_bytes();
    if (unused >= 0)
        PyErr_Format(PyExc_MemoryError,
                     "could not allocate %lld bytes on the GPU: %lld are held and %lld are free%s",
                     (long long)bytes, (long long)stats.device_bytes,
                     (long long)clamp64(device_limit - stats.device_bytes, 0, unused),
                     device_limit - stats.device_bytes < unused ? " under the memory limit" : "");
    return -1;
}

int workspace_reserve(Workspace *workspace, int64_t bytes)
{
    if (bytes <= workspace->size)
        return 0;
    bytes = ceil_power_of_two(bytes);
    char *data = allocate_by_spilling(bytes, false);
    if (!data)
        return -1;
    if (driver_clear(data, bytes) < 0) {
        device_free(data, bytes);
        return -1;
    }
    if (workspace->data)
        device_free(workspace->data, workspace->size);
    *workspace = (Workspace){data, bytes};
    return 0;
}
