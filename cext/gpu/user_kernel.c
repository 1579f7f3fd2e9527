#include "gpu/user_kernel.h"

#include "gpu/compile.h"

#define PREAMBLE "#include \"cudarray_signature.cuh\"\n#line 1\n"
#define INDEX_CHECK "fail_index_check"

enum {
    MOST_BLOCK_DEPTH = 64
};

/* index_failure of cudarray/view.h. */
typedef struct {
    long long happened;
    long long index;
    long long extent;
    long long axis;
} IndexFailure;

/* Pinned, so kernels write it directly. One serves all, because each that can is waited for. */
static IndexFailure *failure;

static_assert(sizeof(Parameter) == sizeof(uint64_t), "a code is one word");

/* The Itanium ABI mangles an unsigned long long template argument as Ly<decimal>E. */
static int read_parameters(UserKernel *kernel, const char *mangled)
{
    kernel->parameters = allocate(strlen(mangled) * sizeof(Parameter));
    if (!kernel->parameters)
        return -1;
    for (const char *at = strstr(mangled, "Ly"); at; at = strstr(at + 1, "Ly")) {
        uint64_t code = strtoull(at + 2, nullptr, 10);
        memcpy(&kernel->parameters[kernel->parameter_count++], &code, sizeof code);
    }
    return 0;
}

/* The assembler gives each kernel its own copy of the functions it calls, as $kernel$function. Any
 * other mention of the check could belong to any kernel. */
static bool checks_indices(Bytes cubin, const char *kernel)
{
    bool is_mentioned = false;
    bool is_copied = false;
    size_t length = strlen(kernel);
    for (const char *text = cubin.data; text < cubin.data + cubin.size; text += strlen(text) + 1) {
        if (!strstr(text, INDEX_CHECK))
            continue;
        if (text[0] == '$' && strncmp(text + 1, kernel, length) == 0 && text[length + 1] == '$')
            return true;
        is_mentioned = true;
        is_copied |= text[0] == '$';
    }
    return is_mentioned && !is_copied;
}

static int read_attribute(int *value, CUfunction function, CUfunction_attribute attribute)
{
    return driver_check(driver.cuFuncGetAttribute(value, attribute, function), "query a kernel");
}

static int load(UserKernel *kernel, const Compilation *compilation)
{
    if (compilation_open(compilation, &kernel->module) < 0)
        return -1;
    const char *name = compilation_mangled_name(compilation, 0);
    const char *connect = compilation_mangled_name(compilation, 1);
    if (read_parameters(kernel, connect) < 0 ||
        module_find_function(&kernel->function, kernel->module, name) < 0 ||
        read_attribute(&kernel->most_threads, kernel->function,
                       CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) < 0 ||
        read_attribute(&kernel->most_shared_bytes, kernel->function,
                       CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) < 0)
        return -1;
    if (!checks_indices(compilation->cubin, name))
        return 0;
    return module_find_function(&kernel->connect, kernel->module, connect);
}

int user_kernel_compile(UserKernel *kernel, Recipe recipe)
{
    Text source = {};
    Text connect = {};
    text_append(&source, PREAMBLE "%s", recipe.source);
    text_append(&connect, "cudarray::detail::connect<decltype(cudarray::detail::signature_of(%s))>",
                recipe.name);
    int status = text_check(&source) < 0 ? -1 : text_check(&connect);
    if (status == 0) {
        Compilation compilation = {
            .source = source.data,
            .name = "kernel.cu",
            .options = recipe.options,
            .kernels = {recipe.name, connect.data},
            .is_users = true,
            .skips_cache = recipe.skips_cache,
        };
        compile_all(&compilation, 1);
        status = load(kernel, &compilation);
        compilation_free(&compilation);
    }
    text_free(&source);
    text_free(&connect);
    return status;
}

void user_kernel_free(UserKernel *kernel)
{
    module_unload(kernel->module);
    PyMem_Free(kernel->parameters);
}

static int check_extents(const char *what, const int64_t *extents, const int64_t *limits)
{
    for (int axis = 0; axis < 3; axis++) {
        if (extents[axis] > limits[axis]) {
            PyErr_Format(PyExc_ValueError, "the %s can be at most %lld along %c, not %lld", what,
                         (long long)limits[axis], "xyz"[axis], (long long)extents[axis]);
            return -1;
        }
    }
    return 0;
}

static int allow_shared_bytes(UserKernel *kernel, int64_t bytes)
{
    if (driver_enter() < 0)
        return -1;
    CUresult result =
        driver.cuFuncSetAttribute(kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  (int)min64(bytes, INT32_MAX));
    if (result == CUDA_ERROR_INVALID_VALUE) {
        PyErr_Format(PyExc_ValueError, "this GPU cannot give a block %lld bytes of shared memory",
                     (long long)bytes);
        return -1;
    }
    if (driver_check(result, "reserve shared memory") < 0)
        return -1;
    kernel->most_shared_bytes = (int)bytes;
    return 0;
}

int user_kernel_configure(UserKernel *kernel, const Geometry *geometry)
{
    int most = kernel->most_threads;
    if (check_extents("grid", geometry->grid, (int64_t[]){INT32_MAX, UINT16_MAX, UINT16_MAX}) < 0 ||
        check_extents("block", geometry->block, (int64_t[]){most, most, MOST_BLOCK_DEPTH}) < 0)
        return -1;
    long long threads = geometry->block[0] * geometry->block[1] * geometry->block[2];
    if (threads > most) {
        PyErr_Format(PyExc_ValueError, "this kernel can have %d threads in a block, not %lld", most,
                     threads);
        return -1;
    }
    if (geometry->shared_bytes <= kernel->most_shared_bytes)
        return 0;
    return allow_shared_bytes(kernel, geometry->shared_bytes);
}

static int connect_report(UserKernel *kernel)
{
    if (!failure && driver_check(driver.cuMemHostAlloc((void **)&failure, sizeof *failure,
                                                       CU_MEMHOSTALLOC_DEVICEMAP),
                                 "pin host memory") < 0)
        return -1;
    failure->happened = 0;
    if (kernel->is_connected)
        return 0;
    CUresult result = driver.cuLaunchKernel(kernel->connect, 1, 1, 1, 1, 1, 1, 0, nullptr,
                                            (void *[]){(void *)&failure}, nullptr);
    kernel->is_connected = result == CUDA_SUCCESS;
    return driver_check(result, "launch a kernel");
}

int user_kernel_launch(UserKernel *kernel, const Geometry *geometry, void **arguments)
{
    const int64_t *grid = geometry->grid;
    const int64_t *block = geometry->block;
    if (driver_enter() < 0 || (kernel->connect && connect_report(kernel) < 0) ||
        driver_check(driver.cuLaunchKernel(kernel->function, grid[0], grid[1], grid[2], block[0],
                                           block[1], block[2], geometry->shared_bytes, nullptr,
                                           arguments, nullptr),
                     "launch a kernel") < 0)
        return -1;
    stats.kernels++;
    driver_add_backlog(LONG_BACKLOG); /* nothing says how long it runs */
    return 0;
}

int user_kernel_check_indices(UserKernel *kernel, PyObject *name)
{
    if (!kernel->connect)
        return 0;
    int status = driver_wait();
    if (status == 0 && !failure->happened)
        return 0;
    kernel->is_connected = false;
    if (status == 0 && failure->axis == NONE)
        PyErr_Format(PyExc_IndexError, "in kernel %U, index %lld is out of bounds for size %lld",
                     name, failure->index, failure->extent);
    else if (status == 0)
        PyErr_Format(PyExc_IndexError,
                     "in kernel %U, index %lld is out of bounds for axis %lld with size %lld", name,
                     failure->index, failure->axis, failure->extent);
    return -1;
}
