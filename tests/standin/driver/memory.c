/* Allocating and freeing. As in a stream-ordered pool, freed bytes are available at once. */
#include "driver/memory.h"

#include "driver/allocation.h"
#include "driver/queue.h"

struct CUmemPoolHandle_st {
    int64_t release_threshold;
};

static struct CUmemPoolHandle_st the_pool;

typedef struct {
    Work work;
    Allocation *allocation;
} Release;

static size_t bytes_beside(int64_t taken)
{
    return standin_control.capacity > taken ? standin_control.capacity - taken : 0;
}

static void trim_pool(int64_t kept_bytes)
{
    if (kept_bytes < standin_control.live_bytes)
        kept_bytes = standin_control.live_bytes;
    if (kept_bytes < standin_control.pool_bytes)
        standin_control.pool_bytes = kept_bytes;
}

void pool_release_excess(void)
{
    trim_pool(the_pool.release_threshold);
}

CUresult cuMemGetInfo(size_t *unused, size_t *total)
{
    BEGIN(CALL_OTHER);
    *unused = bytes_beside(standin_control.pool_bytes);
    *total = standin_control.capacity;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties)
{
    BEGIN(CALL_OTHER);
    if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE || properties->location.id != 0)
        return misuse(CUDA_ERROR_INVALID_VALUE, "invalid pool properties");
    *pool = &the_pool;
    return CUDA_SUCCESS;
}

static CUresult check_pool(CUmemoryPool pool)
{
    return pool == &the_pool ? CUDA_SUCCESS : misuse(CUDA_ERROR_INVALID_VALUE, "no such pool");
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    BEGIN(CALL_OTHER);
    if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        return misuse(CUDA_ERROR_NOT_SUPPORTED, "this pool attribute is not modelled");
    cuuint64_t threshold = *(cuuint64_t *)value;
    the_pool.release_threshold = threshold > INT64_MAX ? INT64_MAX : (int64_t)threshold;
    return check_pool(pool);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes)
{
    BEGIN(CALL_OTHER);
    trim_pool((int64_t)kept_bytes);
    return check_pool(pool);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    BEGIN(CALL_ALLOCATION);
    if (bytes == 0)
        return misuse(CUDA_ERROR_INVALID_VALUE, "an allocation has no bytes");
    Allocation *allocation = bytes <= bytes_beside(standin_control.live_bytes)
                                 ? allocation_create(bytes, false)
                                 : nullptr;
    if (!allocation)
        return CUDA_ERROR_OUT_OF_MEMORY;
    standin_control.live_allocations++;
    standin_control.live_bytes += (int64_t)bytes;
    if (standin_control.live_bytes > standin_control.pool_bytes) {
        standin_control.mapped_bytes += standin_control.live_bytes - standin_control.pool_bytes;
        standin_control.pool_bytes = standin_control.live_bytes;
    }
    *address = (CUdeviceptr)allocation->data;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream)
{
    CUresult result = check_pool(pool);
    return result ? result : cuMemAlloc(address, bytes);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, [[maybe_unused]] unsigned flags)
{
    BEGIN(CALL_HOST_ALLOCATION);
    Allocation *allocation = allocation_create(bytes ? bytes : 1, true);
    if (!allocation)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = allocation->data;
    return CUDA_SUCCESS;
}

static CUresult run_release(Work *work)
{
    allocation_destroy(((Release *)work)->allocation);
    return CUDA_SUCCESS;
}

static CUresult queue_release(const void *address, bool pinned)
{
    Allocation *allocation = allocation_holding(address, 0);
    if (!allocation || allocation->data != address || allocation->pinned != pinned)
        return misuse(CUDA_ERROR_INVALID_VALUE, "freeing what is not allocated, or freeing twice");
    allocation->freed = true;
    if (!pinned) {
        standin_control.live_allocations--;
        standin_control.live_bytes -= (int64_t)allocation->size;
    }
    Release *release = allocate(sizeof *release);
    *release = (Release){{.run = run_release, .runs_after_fault = true}, allocation};
    release->work.held_bytes = allocation->poisoned ? allocation->size : 0;
    queue_push(&release->work);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream)
{
    BEGIN(CALL_OTHER);
    return queue_release((void *)address, false);
}

CUresult cuMemFree(CUdeviceptr address)
{
    CUresult result = cuMemFreeAsync(address, nullptr);
    return result ? result : cuCtxSynchronize();
}

CUresult cuMemFreeHost(void *address)
{
    BEGIN(CALL_OTHER);
    CUresult result = queue_release(address, true);
    return result ? result : queue_finish();
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *host, unsigned flags)
{
    BEGIN(CALL_OTHER);
    const Allocation *allocation = allocation_holding(host, 1);
    *address = (CUdeviceptr)host;
    return allocation && allocation->pinned && !flags ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *bytes, CUdeviceptr address)
{
    BEGIN(CALL_OTHER);
    const Allocation *allocation = allocation_holding((void *)address, 1);
    if (allocation && start)
        *start = (CUdeviceptr)allocation->data;
    if (allocation && bytes)
        *bytes = allocation->size;
    return allocation ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    BEGIN(CALL_OTHER);
    const Allocation *allocation = allocation_holding((void *)address, 1);
    if (!allocation)
        return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)value = primary_context();
        break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value = allocation->pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(CUdeviceptr *)value = address;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(int *)value = 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(void **)value = allocation->data;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)value = allocation->size;
        break;
    default:
        return misuse(CUDA_ERROR_NOT_SUPPORTED, "this pointer attribute is not modelled");
    }
    return CUDA_SUCCESS;
}
