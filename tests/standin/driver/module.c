/* Modules, their functions and launches. */
#include <stdlib.h>
#include <string.h>

#include "driver/faults.h"
#include "driver/queue.h"

enum {
    MOST_RESIDENT_BLOCKS = 32,
    REGISTERS = 32
};

struct CUfunc_st {
    const Image *image;
    const StandinEntry *entry;
    int most_dynamic_shared;
};

struct CUmod_st {
    Image image;
    struct CUfunc_st functions[];
};

typedef struct {
    Work work;
    Launch launch;
    void *arguments[]; /* followed by their values */
} QueuedLaunch;

/* Static shared memory is known by module, so it is charged only to a kernel that is alone. */
static int static_shared_bytes(CUfunction function)
{
    return function->image->entry_count == 1 ? (int)function->image->shared_bytes : 0;
}

CUresult cuModuleLoadData(CUmodule *loaded, const void *bytes)
{
    BEGIN(CALL_LOAD);
    Image image;
    if (standin_image_load(&image, bytes))
        return CUDA_ERROR_INVALID_IMAGE;
    CUmodule module = allocate(sizeof *module + image.entry_count * sizeof *module->functions);
    module->image = image;
    for (int i = 0; i < image.entry_count; i++) {
        CUfunction function = &module->functions[i];
        function->image = &module->image;
        function->entry = &image.entries[i];
        function->most_dynamic_shared = DEFAULT_SHARED_BYTES - static_shared_bytes(function);
    }
    *loaded = module;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    BEGIN(CALL_OTHER);
    CUresult result = queue_finish();
    standin_image_unload(&module->image);
    free(module);
    return result;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    BEGIN(CALL_OTHER);
    for (int i = 0; i < module->image.entry_count; i++) {
        if (strcmp(standin_entry_name(&module->image.entries[i]), name) == 0) {
            *function = &module->functions[i];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

/* A kernel has a second entry if a name expression names it too. */
static unsigned list_functions(CUfunction *functions, unsigned most, CUmodule module)
{
    const StandinEntry *entries = module->image.entries;
    unsigned count = 0;
    for (int i = 0; i < module->image.entry_count; i++) {
        int first = 0;
        while (entries[first].function != entries[i].function)
            first++;
        if (first == i && count < most)
            functions[count] = &module->functions[i];
        count += first == i;
    }
    return count;
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module)
{
    BEGIN(CALL_OTHER);
    *count = list_functions(nullptr, 0, module);
    return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module)
{
    BEGIN(CALL_OTHER);
    list_functions(functions, count, module);
    return CUDA_SUCCESS;
}

CUresult cuFuncLoad(CUfunction function)
{
    BEGIN(CALL_OTHER);
    return function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    BEGIN(CALL_OTHER);
    *name = standin_entry_name(function->entry);
    return CUDA_SUCCESS;
}

/* With an `index` of the parameter count, the size of them all. */
static size_t parameter_offset(const StandinEntry *entry, size_t index)
{
    size_t offset = 0;
    for (size_t i = 0; i < index; i++) {
        size_t alignment = entry->alignments[i + 1];
        offset = (offset + entry->sizes[i] + alignment - 1) / alignment * alignment;
    }
    return offset;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    BEGIN(CALL_OTHER);
    if (index >= (size_t)function->entry->parameter_count)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = parameter_offset(function->entry, index);
    if (size)
        *size = function->entry->sizes[index];
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    BEGIN(CALL_OTHER);
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *value = MOST_THREADS;
        break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        *value = static_shared_bytes(function);
        break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *value = function->most_dynamic_shared;
        break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        *value = REGISTERS;
        break;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        *value = 0;
        break;
    default:
        return misuse(CUDA_ERROR_NOT_SUPPORTED, "this function attribute is not modelled");
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    BEGIN(CALL_OTHER);
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return CUDA_SUCCESS;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
        value > MOST_SHARED_BYTES - static_shared_bytes(function))
        return CUDA_ERROR_INVALID_VALUE;
    function->most_dynamic_shared = value;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t dynamic_shared_bytes)
{
    BEGIN(CALL_OTHER);
    if (threads <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    size_t shared_bytes = dynamic_shared_bytes + static_shared_bytes(function);
    *blocks = threads <= MOST_THREADS ? MOST_RESIDENT_BLOCKS : 0;
    while (*blocks * threads > MOST_RESIDENT_THREADS || *blocks * shared_bytes > MOST_SHARED_BYTES)
        --*blocks;
    return CUDA_SUCCESS;
}

static bool fits(StandinIndex size, unsigned x, unsigned y, unsigned z)
{
    return size.x && size.y && size.z && size.x <= x && size.y <= y && size.z <= z;
}

static CUresult run_launch(Work *work)
{
    return run_guarded(&((QueuedLaunch *)work)->launch);
}

static void queue_launch(Launch launch, void *const *arguments)
{
    const StandinEntry *entry = launch.entry;
    int count = entry->parameter_count;
    size_t alignment = 1;
    for (int i = 0; i < count; i++)
        alignment = entry->alignments[i] > alignment ? entry->alignments[i] : alignment;
    QueuedLaunch *queued = allocate(sizeof *queued + count * sizeof(void *) + alignment +
                                    parameter_offset(entry, count));
    char *values = (char *)(queued->arguments + count);
    values += -(uintptr_t)values % alignment;
    for (int i = 0; i < count; i++)
        queued->arguments[i] =
            memcpy(values + parameter_offset(entry, i), arguments[i], entry->sizes[i]);
    queued->work.run = run_launch;
    queued->launch = launch;
    queued->launch.arguments = queued->arguments;
    queue_push(&queued->work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream, void **arguments, void **extra)
{
    BEGIN(CALL_LAUNCH);
    if (!function)
        return misuse(CUDA_ERROR_INVALID_HANDLE, "the function is null");
    if (extra)
        return misuse(CUDA_ERROR_NOT_SUPPORTED, "parameters in `extra` are not modelled");
    Launch launch = {.image = function->image,
                     .entry = function->entry,
                     .grid = {grid_x, grid_y, grid_z},
                     .block = {block_x, block_y, block_z},
                     .dynamic_shared_bytes = shared_bytes};
    if (!fits(launch.grid, INT32_MAX, UINT16_MAX, UINT16_MAX) ||
        !fits(launch.block, MOST_THREADS, MOST_THREADS, MOST_BLOCK_DEPTH) ||
        block_x * block_y * block_z > MOST_THREADS ||
        (int64_t)shared_bytes > function->most_dynamic_shared ||
        (!arguments && function->entry->parameter_count > 0))
        return CUDA_ERROR_INVALID_VALUE;
    queue_launch(launch, arguments);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra)
{
    return cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                          config->blockDimX, config->blockDimY, config->blockDimZ,
                          config->sharedMemBytes, config->hStream, arguments, extra);
}
