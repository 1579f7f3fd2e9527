#include <cuda.h>
#include <stddef.h>

typedef struct {
    CUresult code;
    const char *name;
    const char *meaning;
} Error;

#define ERROR(name, meaning) {CUDA_ERROR_##name, "CUDA_ERROR_" #name, meaning}

static const Error errors[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    ERROR(INVALID_VALUE, "invalid argument"),
    ERROR(OUT_OF_MEMORY, "out of memory"),
    ERROR(NOT_INITIALIZED, "the driver has not started"),
    ERROR(STUB_LIBRARY, "the driver is a stub"),
    ERROR(NO_DEVICE, "there is no GPU"),
    ERROR(INVALID_DEVICE, "there is no such GPU"),
    ERROR(INVALID_IMAGE, "invalid kernel image"),
    ERROR(INVALID_CONTEXT, "invalid context"),
    ERROR(INVALID_HANDLE, "invalid handle"),
    ERROR(NOT_FOUND, "symbol not found"),
    ERROR(NOT_READY, "work is still queued"),
    ERROR(ILLEGAL_ADDRESS, "illegal memory access"),
    ERROR(LAUNCH_OUT_OF_RESOURCES, "too many resources for a launch"),
    ERROR(LAUNCH_TIMEOUT, "the launch timed out"),
    ERROR(ASSERT, "device-side assert"),
    ERROR(ILLEGAL_INSTRUCTION, "illegal instruction"),
    ERROR(MISALIGNED_ADDRESS, "misaligned address"),
    ERROR(LAUNCH_FAILED, "the launch failed"),
    ERROR(NOT_SUPPORTED, "not supported"),
    ERROR(SYSTEM_DRIVER_MISMATCH, "the driver does not match its kernel module"),
    ERROR(UNKNOWN, "unknown error"),
};

static Error find_error(CUresult code)
{
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        if (errors[i].code == code)
            return errors[i];
    }
    return (Error){};
}

CUresult cuGetErrorName(CUresult code, const char **name)
{
    *name = find_error(code).name;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult code, const char **meaning)
{
    *meaning = find_error(code).meaning;
    return *meaning ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
