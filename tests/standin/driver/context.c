/* Start-up, the device's properties and its one context. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/calls.h"
#include "runtime/threads.h"

struct CUctx_st {
    atomic_bool retained;
};

static struct CUctx_st primary;
static thread_local CUcontext current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool started;
static bool forked;

CUcontext primary_context(void)
{
    return &primary;
}

static CUresult check_started(Call kind)
{
    CUresult planned = standin_count(kind);
    return started && !forked ? planned : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult call_begin(Call kind)
{
    pthread_mutex_lock(&lock);
    CUresult result = check_started(kind);
    if (result)
        return result;
    if (!current)
        return misuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
    return (CUresult)standin_control.fault;
}

void call_end(const CUresult *)
{
    pthread_mutex_unlock(&lock);
}

CUresult misuse(CUresult error, const char *reason)
{
    (void)fprintf(stderr, "stand-in: %s\n", reason);
    standin_control.misuses++;
    return error;
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes + 1);
    if (!memory)
        abort();
    return memory;
}

static void disable_in_child(void)
{
    forked = true;
    pthread_mutex_init(&lock, nullptr);
}

CUresult cuInit(unsigned flags)
{
    CUresult planned = standin_count(CALL_INIT);
    if (planned)
        return planned;
    if (flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && visible[0] != '0')
        return CUDA_ERROR_NO_DEVICE;
    if (!atomic_exchange(&started, true))
        pthread_atfork(nullptr, nullptr, disable_in_child);
    return forked ? CUDA_ERROR_NOT_INITIALIZED : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = (int)standin_control.driver_version;
    return standin_count(CALL_OTHER);
}

static CUresult check_device(CUdevice device)
{
    CUresult result = check_started(CALL_OTHER);
    return result || device == 0 ? result : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return check_started(CALL_OTHER);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    (void)snprintf(name, length, "Stand-in GPU");
    return check_device(device);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = standin_control.capacity;
    return check_device(device);
}

static int64_t device_attribute(CUdevice_attribute attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return standin_control.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return standin_control.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return standin_control.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return WARP;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
        return MOST_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
        return MOST_BLOCK_DEPTH;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
        return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
        return UINT16_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return MOST_RESIDENT_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
        return DEFAULT_SHARED_BYTES;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return MOST_SHARED_BYTES;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
        return 1;
    default:
        return -1;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = (int)device_attribute(attribute);
    if (*value < 0)
        return misuse(CUDA_ERROR_NOT_SUPPORTED, "this device attribute is not modelled");
    return check_device(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    CUresult result = check_device(device);
    if (result)
        return result;
    primary.retained = true;
    *context = &primary;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    CUresult result = check_started(CALL_OTHER);
    if (result)
        return result;
    if (context && (context != &primary || !primary.retained))
        return misuse(CUDA_ERROR_INVALID_CONTEXT, "there is no such context");
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current;
    return check_started(CALL_OTHER);
}
