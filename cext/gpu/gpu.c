#include "gpu/gpu.h"

#include "core/cache.h"
#include "gpu/compile.h"
#include "gpu/source.h"
#include "memory/device.h"

enum {
    HOPPER = 90,
    MAX_REQUESTS = 64,
    LARGEST_STATE = 32,
    MOST_BLOCKS_PER_MULTIPROCESSOR = 8
};

struct Kernel {
    CUmodule module;
    CUfunction function;
    Tiling tiling;
    int resident_blocks;
    int reduction_count;
    int parameter_count;
    Parameter parameters[];
};

typedef struct {
    Kernel *kernel; /* complete but for what the compiler gives */
    Text source;
    char *key;
    size_t key_size;
} Request;

static Request requests[MAX_REQUESTS];
static int request_count;

static void destroy_kernel(Kernel *kernel)
{
    if (kernel)
        module_unload(kernel->module);
    PyMem_Free(kernel);
}

static uint64_t evictions;

static void evict_kernel(void *kernel)
{
    evictions++;
    destroy_kernel(kernel);
}

static Cache kernels = {.destroy = evict_kernel};

/* The analysis of the program that was last looked up. */
static struct {
    Tiling tiling;
    size_t key_size;
    char key[MAX_KEY_BYTES];
} latest;

const Kernel *gpu_find(Program *program)
{
    latest.tiling = tiling_choose(program);
    latest.key_size = source_key(latest.key, program, &latest.tiling);
    return cache_find(&kernels, latest.key, latest.key_size);
}

const Kernel *gpu_find_again(Program *program, KernelHint *hint)
{
    if (hint->kernel && hint->evictions == evictions)
        return hint->kernel;
    const Kernel *kernel = gpu_find(program);
    if (!tiling_reorders(&latest.tiling, program))
        *hint = (KernelHint){kernel, evictions};
    return kernel;
}

static void free_request(Request *request)
{
    destroy_kernel(request->kernel);
    text_free(&request->source);
    PyMem_Free(request->key);
}

static Kernel *new_kernel(const Program *program, const Source *source)
{
    size_t parameter_bytes = source->parameter_count * sizeof(Parameter);
    Kernel *kernel = allocate_zeroed(sizeof *kernel + parameter_bytes);
    if (!kernel)
        return nullptr;
    kernel->tiling = latest.tiling;
    kernel->parameter_count = source->parameter_count;
    memcpy(kernel->parameters, source->parameters, parameter_bytes);
    for (int i = 0; i < program->instruction_count; i++)
        kernel->reduction_count += program->instructions[i].action == DO_REDUCE;
    return kernel;
}

int gpu_request(Program *program)
{
    if (request_count == MAX_REQUESTS || gpu_find(program))
        return 0;
    for (int i = 0; i < request_count; i++) {
        if (requests[i].key_size == latest.key_size &&
            memcmp(requests[i].key, latest.key, latest.key_size) == 0)
            return 0;
    }
    Source source;
    int status = source_generate(&source, program, &latest.tiling);
    Request request = {.source = source.text, .key_size = latest.key_size};
    if (status == 0)
        request.kernel = new_kernel(program, &source);
    if (request.kernel)
        request.key = allocate(latest.key_size);
    PyMem_Free(source.parameters);
    if (!request.key) {
        free_request(&request);
        return -1;
    }
    memcpy(request.key, latest.key, latest.key_size);
    requests[request_count++] = request;
    return 0;
}

static int finish_request(Request *request, Compilation *compilation)
{
    Kernel *kernel = request->kernel;
    int blocks = 0;
    if (compilation_load(compilation, &kernel->module) < 0 ||
        module_find_function(&kernel->function, kernel->module, KERNEL_NAME) < 0 ||
        driver_check(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel->function,
                                                                        BLOCK_THREADS, 0),
                     "inspect a kernel") < 0)
        return -1;
    kernel->resident_blocks =
        Py_MIN(blocks, MOST_BLOCKS_PER_MULTIPROCESSOR) * driver.multiprocessors;
    request->kernel = nullptr;
    return cache_insert(&kernels, request->key, request->key_size, kernel);
}

int gpu_compile_requested(void)
{
    Compilation compilations[MAX_REQUESTS];
    for (int i = 0; i < request_count; i++)
        compilations[i] = (Compilation){
            .source = requests[i].source.data, .name = KERNEL_NAME ".cu", .options = OWN_OPTIONS};
    compile_all(compilations, request_count);
    int status = 0;
    /* The first request is the one needed now; going last, it cannot be evicted by the others. */
    for (int i = request_count - 1; i >= 0; i--) {
        if (status == 0)
            status = finish_request(&requests[i], &compilations[i]);
        compilation_free(&compilations[i]);
        free_request(&requests[i]);
    }
    request_count = 0;
    return status;
}

static int reserve_meeting(const Kernel *kernel, Launch *launch)
{
    static Workspace partials;
    static Workspace tickets;
    int64_t states = launch->grid.rows * launch->grid.pieces * kernel->reduction_count;
    if (workspace_reserve(&partials, states * LARGEST_STATE) < 0 ||
        workspace_reserve(&tickets, kernel->resident_blocks * (int64_t)sizeof(uint32_t)) < 0)
        return -1;
    launch->partials = partials.data;
    launch->tickets = tickets.data;
    return 0;
}

int gpu_launch(const Kernel *kernel, const Program *program)
{
    Launch launch = {&kernel->tiling,
                     tiling_grid(&kernel->tiling, program, kernel->resident_blocks), nullptr,
                     nullptr};
    if (driver_check_grid(launch.grid.blocks) < 0 || driver_enter() < 0)
        return -1;
    if (kernel->tiling.may_split && launch.grid.pieces > 1 && reserve_meeting(kernel, &launch) < 0)
        return -1;
    driver_add_backlog(program_extent(program, 0, program->axis_count));
    static uint64_t words[MAX_PARAMETER_WORDS + 1];
    uint64_t *word = words;
    for (int i = 0; i < kernel->parameter_count; i++)
        word = parameter_pack(word, program, kernel->parameters[i], &launch);
    /* See cuda/overlap.cuh. */
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig configuration = {.gridDimX = launch.grid.blocks,
                                    .gridDimY = 1,
                                    .gridDimZ = 1,
                                    .blockDimX = launch.grid.threads_x,
                                    .blockDimY = launch.grid.threads_y,
                                    .blockDimZ = 1,
                                    .attrs = &overlap,
                                    .numAttrs = driver.architecture >= HOPPER};
    return driver_check(
        driver.cuLaunchKernelEx(&configuration, kernel->function, (void *[]){words}, nullptr),
        "launch a kernel");
}
