/* Copies and fills. A pageable source is read at the call; all else is touched only when the work
 * runs, which is as late as CUDA allows. */
#include <string.h>

#include "driver/allocation.h"
#include "driver/queue.h"

typedef struct {
    char *data;
    size_t pitch;
    bool on_device;
    Allocation *allocation; /* nullptr for pageable memory */
} End;

typedef struct {
    Work work;
    End to;
    End from;
    size_t width;
    size_t height;
    char staged[];
} Copy;

typedef struct {
    Work work;
    End to;
    size_t bytes;
    unsigned char value;
} Fill;

static End on_device(CUdeviceptr address)
{
    return (End){.data = (char *)address, .on_device = true};
}

static End on_host(const void *address)
{
    return (End){.data = (char *)address};
}

static CUresult locate(End *end, size_t width, size_t height)
{
    if (height > 1 && (end->pitch < width || end->pitch > INT32_MAX))
        return misuse(CUDA_ERROR_INVALID_VALUE, "a copy's pitch is out of range");
    if (!end->on_device && end->data && !allocation_find(end->data))
        return CUDA_SUCCESS;
    end->allocation = allocation_holding(end->data, (height - 1) * end->pitch + width);
    if (!end->allocation)
        return misuse(CUDA_ERROR_INVALID_VALUE, "a copy or fill is not inside a live allocation");
    if (!end->on_device && !end->allocation->pinned)
        return misuse(CUDA_ERROR_INVALID_VALUE, "device memory is given as host memory");
    return CUDA_SUCCESS;
}

static void copy_rows(End to, End from, size_t width, size_t height)
{
    if (to.allocation)
        allocation_open(to.allocation);
    if (from.allocation)
        allocation_open(from.allocation);
    for (size_t row = 0; row < height; row++)
        memmove(to.data + row * to.pitch, from.data + row * from.pitch, width);
}

static CUresult run_copy(Work *work)
{
    const Copy *copy = (Copy *)work;
    copy_rows(copy->to, copy->from, copy->width, copy->height);
    return CUDA_SUCCESS;
}

static CUresult queue_copy(End to, End from, size_t width, size_t height)
{
    BEGIN(CALL_COPY);
    if (width == 0 || height == 0)
        return CUDA_SUCCESS;
    if (locate(&to, width, height) || locate(&from, width, height))
        return CUDA_ERROR_INVALID_VALUE;
    if (height == 1 && to.data < from.data + width && from.data < to.data + width)
        return misuse(CUDA_ERROR_INVALID_VALUE, "a copy overlaps itself");
    size_t staged_bytes = from.allocation ? 0 : width * height;
    Copy *copy = allocate(sizeof *copy + staged_bytes);
    *copy = (Copy){{.run = run_copy, .held_bytes = staged_bytes}, to, from, width, height};
    if (staged_bytes) {
        copy->from = (End){.data = copy->staged, .pitch = width};
        copy_rows(copy->from, from, width, height);
    }
    queue_push(&copy->work);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream)
{
    return queue_copy(on_device(to), on_host(from), bytes, 1);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream)
{
    return queue_copy(on_host(to), on_device(from), bytes, 1);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream)
{
    return queue_copy(on_device(to), on_device(from), bytes, 1);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
    CUresult result = cuMemcpyHtoDAsync(to, from, bytes, nullptr);
    return result ? result : cuCtxSynchronize();
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    CUresult result = cuMemcpyDtoHAsync(to, from, bytes, nullptr);
    return result ? result : cuCtxSynchronize();
}

static End rectangle(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                     size_t offset)
{
    End end = type == CU_MEMORYTYPE_HOST ? on_host(host) : on_device(device);
    end.data += offset;
    end.pitch = pitch;
    return end;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream)
{
    End to = rectangle(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstPitch,
                       copy->dstY * copy->dstPitch + copy->dstXInBytes);
    End from = rectangle(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcPitch,
                         copy->srcY * copy->srcPitch + copy->srcXInBytes);
    return queue_copy(to, from, copy->WidthInBytes, copy->Height);
}

static CUresult run_fill(Work *work)
{
    const Fill *fill = (Fill *)work;
    allocation_open(fill->to.allocation);
    memset(fill->to.data, fill->value, fill->bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream)
{
    BEGIN(CALL_OTHER);
    if (bytes == 0)
        return CUDA_SUCCESS;
    End to = on_device(address);
    if (locate(&to, bytes, 1))
        return CUDA_ERROR_INVALID_VALUE;
    Fill *fill = allocate(sizeof *fill);
    *fill = (Fill){{.run = run_fill}, to, bytes, value};
    queue_push(&fill->work);
    return CUDA_SUCCESS;
}
