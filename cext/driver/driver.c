#include "driver/driver.h"

#include <dlfcn.h>

#include "core/clock.h"
#include "core/gate.h"
#include "core/interrupt.h"

#define UPDATE_DRIVER "install an NVIDIA driver of version 580 or later, or set CUDARRAY_DEVICE=cpu"
#define CHECK_DRIVER "check it with nvidia-smi, or set CUDARRAY_DEVICE=cpu"
#define USE_SPAWN "start processes with the 'spawn' method"

enum {
    OLDEST_DRIVER = 13000,
    OLDEST_ARCHITECTURE = 75
};

Driver driver;

int load_symbols(void *library, const Symbol *symbols, size_t count, const char *remedy)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address) {
            PyErr_Format(CudaError, "%s is missing: %s", symbols[i].name, remedy);
            return -1;
        }
        memcpy(symbols[i].function, &address, sizeof address);
    }
    return 0;
}

/* What to add to the message of an error after which CUDA fails every call in the process. */
static const char *lasting_effect(CUresult result)
{
    if (result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
        result == CUDA_ERROR_ASSERT || result == CUDA_ERROR_TENSOR_MEMORY_LEAK ||
        (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED))
        return ". A kernel has faulted, which disables the GPU until the process restarts";
    if (result == CUDA_ERROR_CONTAINED || result == CUDA_ERROR_MPS_CLIENT_TERMINATED ||
        result == CUDA_ERROR_EXTERNAL_DEVICE)
        return ". This disables the GPU until the process restarts";
    return "";
}

int driver_check(CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS)
        return 0;
    const char *name = nullptr;
    const char *meaning = nullptr;
    driver.cuGetErrorName(result, &name);
    driver.cuGetErrorString(result, &meaning);
    PyErr_Format(result == CUDA_ERROR_OUT_OF_MEMORY ? PyExc_MemoryError : CudaError,
                 "could not %s: %s (%s)%s", action, meaning ? meaning : "unknown error",
                 name ? name : "?", lasting_effect(result));
    return -1;
}

static int read_attribute(int *value, CUdevice_attribute attribute)
{
    return driver_check(driver.cuDeviceGetAttribute(value, attribute, driver.device),
                        "query the GPU");
}

static int inspect_device(void)
{
    int version = 0;
    int major = 0;
    int minor = 0;
    if (driver_check(driver.cuDriverGetVersion(&version), "query the driver") < 0 ||
        driver_check(driver.cuDeviceGet(&driver.device, 0), "open the GPU") < 0 ||
        read_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) < 0 ||
        read_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) < 0 ||
        read_attribute(&driver.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) < 0)
        return -1;
    driver.architecture = 10 * major + minor;
    if (version < OLDEST_DRIVER) {
        PyErr_Format(CudaError, "the driver supports CUDA %d.%d and cudarray needs 13.0: %s",
                     version / 1000, version % 1000 / 10, UPDATE_DRIVER);
        return -1;
    }
    if (driver.architecture < OLDEST_ARCHITECTURE) {
        PyErr_Format(CudaError,
                     "the GPU has compute capability %d.%d and cudarray needs 7.5: "
                     "choose another with CUDA_VISIBLE_DEVICES, or set CUDARRAY_DEVICE=cpu",
                     major, minor);
        return -1;
    }
    return 0;
}

int driver_start(void)
{
    if (driver.context)
        return 1;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return 0;
#define DRIVER_SYMBOL(name) {SYMBOL_NAME(name), (void *)&driver.name},
    const Symbol symbols[] = {DRIVER_FUNCTIONS(DRIVER_SYMBOL)};
    if (load_symbols(library, symbols, Py_ARRAY_LENGTH(symbols), UPDATE_DRIVER) < 0)
        return -1;
    CUresult result = driver.cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY)
        return 0;
    if (result == CUDA_ERROR_NOT_INITIALIZED) /* any failed start, or a fork after another's */
        return driver_check(result,
                            "start the CUDA driver (if this process was forked from one "
                            "that had used the GPU, " USE_SPAWN "; if not, " CHECK_DRIVER ")");
    CUcontext context = nullptr;
    if (driver_check(result, "start the CUDA driver (" CHECK_DRIVER ")") < 0 ||
        inspect_device() < 0 ||
        driver_check(driver.cuDevicePrimaryCtxRetain(&context, driver.device),
                     "open the GPU (" CHECK_DRIVER ")") < 0)
        return -1;
    driver.context = context;
    return 1;
}

int driver_enter(void)
{
    if (driver.forked) {
        PyErr_SetString(CudaError, "CUDA does not survive a fork, and the parent of this process "
                                   "had used the GPU: " USE_SPAWN);
        return -1;
    }
    return driver_check(driver.cuCtxSetCurrent(driver.context), "select the GPU");
}

bool driver_enter_quietly(void)
{
    return !driver.forked && driver.cuCtxSetCurrent(driver.context) == CUDA_SUCCESS;
}

int driver_check_grid(int64_t blocks)
{
    if (blocks <= INT32_MAX)
        return 0;
    PyErr_Format(CudaError,
                 "the work needs %lld blocks of threads, which is more than the GPU "
                 "takes at once: do it in parts",
                 (long long)blocks);
    return -1;
}

int driver_clear(char *data, int64_t bytes)
{
    if (driver_enter() < 0)
        return -1;
    return driver_check(driver.cuMemsetD8Async((CUdeviceptr)data, 0, bytes, nullptr),
                        "clear GPU memory");
}

int driver_wait(void)
{
    if (driver_enter() < 0)
        return -1;
    PyThreadState *thread = gate_release_gil();
    CUresult result = driver.cuStreamSynchronize(nullptr);
    gate_acquire_gil(thread);
    driver.backlog = 0;
    return driver_check(result, "finish the GPU's work");
}

int driver_catch_up(void)
{
    if (driver.backlog < LONG_BACKLOG)
        return 0;
    if (driver_enter() < 0)
        return -1;
    PyThreadState *thread = gate_release_gil();
    CUresult result = CUDA_SUCCESS;
    int status = 0;
    int64_t checked_at = milliseconds_now();
    while (status == 0 && (result = driver.cuStreamQuery(nullptr)) == CUDA_ERROR_NOT_READY) {
        if (milliseconds_now() - checked_at >= INTERRUPT_CHECK_MILLISECONDS) {
            status = gate_check_interrupt(thread);
            checked_at = milliseconds_now();
        }
    }
    gate_acquire_gil(thread);
    if (status < 0)
        return -1;
    driver.backlog = 0;
    return driver_check(result, "finish the GPU's work");
}

void driver_disable_after_fork(void)
{
    driver.forked = driver.context != nullptr;
}
