/* The CUDA driver, loaded at first use. All work goes to the primary context's legacy default
 * stream, so it is ordered with that of other libraries in the process. */
#pragma once

#include "core/base.h"

#include <cuda.h>

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit)                                                                                      \
    X(cuGetErrorName)                                                                              \
    X(cuGetErrorString)                                                                            \
    X(cuDriverGetVersion)                                                                          \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuCtxSetCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuStreamQuery)                                                                               \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamWaitEvent)                                                                           \
    X(cuEventCreate)                                                                               \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuPointerGetAttribute)                                                                       \
    X(cuMemGetInfo)                                                                                \
    X(cuMemPoolCreate)                                                                             \
    X(cuMemPoolSetAttribute)                                                                       \
    X(cuMemPoolTrimTo)                                                                             \
    X(cuMemAllocFromPoolAsync)                                                                     \
    X(cuMemFreeAsync)                                                                              \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemsetD8Async)                                                                             \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpy2DAsync)                                                                             \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuModuleGetFunction)                                                                         \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                 \
    X(cuLaunchKernel)                                                                              \
    X(cuLaunchKernelEx)

/* cuda.h renames functions to their current versions; these macros see the new names. */
#define DECLARE_FUNCTION(name) typeof(name) *(name);
#define SYMBOL_NAME(name) #name

typedef struct {
    DRIVER_FUNCTIONS(DECLARE_FUNCTION)
    CUcontext context; /* nullptr until the driver has started */
    CUdevice device;
    int architecture; /* 90 for sm_90 */
    int multiprocessors;
    bool forked;
    int64_t backlog; /* the bytes touched and elements visited by work that nobody has waited for */
} Driver;

extern Driver driver;

typedef struct {
    const char *name;
    void *function; /* where its address goes */
} Symbol;

/* Fills in a table from an open library, or raises CudaError that ends with `remedy`. */
int load_symbols(void *library, const Symbol *symbols, size_t count, const char *remedy);

/* 1 if the GPU is ready, 0 if there is no driver or no GPU, -1 if it cannot start. */
int driver_start(void);

/* Makes the context current on this thread. The driver has started. */
int driver_enter(void);

/* Likewise for destructors, which cannot raise. The next checked call reports a failure. */
bool driver_enter_quietly(void);

/* Raises MemoryError or CudaError for a failed call; `action` completes "could not ...". */
int driver_check(CUresult result, const char *action);

/* Raises CudaError unless one launch can have this many blocks. */
int driver_check_grid(int64_t blocks);

/* Queues the zeroing of device memory. */
int driver_clear(char *data, int64_t bytes);

/* Waits for all queued work, with the GIL released. */
int driver_wait(void);

/* A backlog from which a wait may be long. */
constexpr int64_t LONG_BACKLOG = 1024 * MIB;

static inline void driver_add_backlog(int64_t amount)
{
    driver.backlog = min64(driver.backlog + min64(amount, LONG_BACKLOG), LONG_BACKLOG);
}

/* Goes before a wait, where failing does no harm. If the backlog is long, it waits in a way that
 * Ctrl-C can end. That way is a little slower, so short waits do without. */
int driver_catch_up(void);

void driver_disable_after_fork(void);
