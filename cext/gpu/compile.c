#include "gpu/compile.h"

#include "core/pool.h"
#include "driver/nvrtc.h"

static const char *const STANDARD_HEADERS[] = {
    "assert.h", "float.h",  "limits.h", "math.h",  "stddef.h", "stdint.h",
    "stdio.h",  "stdlib.h", "string.h", "cassert", "cfloat",   "climits",
    "cmath",    "cstddef",  "cstdint",  "cstdio",  "cstdlib",  "cstring"};

/* Results must not depend on how operations were fused, so no multiply-add is contracted. */
const char *const OWN_OPTIONS[] = {"--std=c++20",
                                   "--fmad=false",
                                   "--device-as-default-execution-space",
                                   "--disable-warnings",
                                   "--no-cache",
                                   "--minimal",
                                   nullptr};

static uint64_t embedded_hash;

static void read_log(Compilation *compilation, nvrtcProgram program, nvrtcResult result)
{
    size_t size = 0;
    char *log = nullptr;
    if (program && nvrtc.nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS && size > 1)
        log = PyMem_RawMalloc(size);
    bool has_log = log && nvrtc.nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS;
    text_append(&compilation->log, "%s", has_log ? log : nvrtc.nvrtcGetErrorString(result));
    PyMem_RawFree(log);
}

static int kernel_count(const Compilation *compilation)
{
    int count = 0;
    while (count < MAX_NAMED_KERNELS && compilation->kernels[count])
        count++;
    return count;
}

static nvrtcResult read_cubin(Compilation *compilation, nvrtcProgram program)
{
    Bytes *cubin = &compilation->cubin;
    const char *names[MAX_NAMED_KERNELS];
    int count = kernel_count(compilation);
    size_t code_size = 0;
    nvrtcResult result = nvrtc.nvrtcGetCUBINSize(program, &code_size);
    if (result == NVRTC_SUCCESS && code_size == 0) /* an option such as -dlto asks for no cubin */
        return NVRTC_ERROR_INVALID_OPTION;
    cubin->size = code_size + 1;
    for (int i = 0; i < count && result == NVRTC_SUCCESS; i++) {
        result = nvrtc.nvrtcGetLoweredName(program, compilation->kernels[i], &names[i]);
        cubin->size += result == NVRTC_SUCCESS ? strlen(names[i]) + 1 : 0;
    }
    if (result != NVRTC_SUCCESS)
        return result;
    cubin->data = PyMem_RawCalloc(cubin->size, 1);
    if (!cubin->data)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    char *end = cubin->data + code_size;
    for (int i = 0; i < count; i++)
        end = stpcpy(end + 1, names[i]);
    return nvrtc.nvrtcGetCUBIN(program, cubin->data);
}

const char *compilation_mangled_name(const Compilation *compilation, int kernel)
{
    const char *start = compilation->cubin.data;
    const char *before = start + compilation->cubin.size - 1;
    for (int i = kernel_count(compilation); i > kernel; i--)
        before = memrchr(start, '\0', before - start);
    return before + 1;
}

/* Embedded headers come before any on disk, so a user's source gets only those that cannot hide the
 * user's own. */
static nvrtcResult create_program(nvrtcProgram *program, const Compilation *compilation)
{
    const char *names[embedded_count + Py_ARRAY_LENGTH(STANDARD_HEADERS)];
    const char *texts[embedded_count + Py_ARRAY_LENGTH(STANDARD_HEADERS)];
    int count = 0;
    for (int i = 0; i < embedded_count; i++) {
        names[count] = embedded_names[i];
        texts[count] = embedded_texts[i];
        count += !compilation->is_users || strstr(embedded_names[i], "cudarray");
    }
    for (size_t i = 0; compilation->is_users && i < Py_ARRAY_LENGTH(STANDARD_HEADERS); i++) {
        names[count] = STANDARD_HEADERS[i];
        texts[count++] = "#include \"cudarray_standard.cuh\"\n";
    }
    nvrtcResult result = nvrtc.nvrtcCreateProgram(program, compilation->source, compilation->name,
                                                  count, texts, names);
    for (int i = 0; i < kernel_count(compilation) && result == NVRTC_SUCCESS; i++)
        result = nvrtc.nvrtcAddNameExpression(*program, compilation->kernels[i]);
    return result;
}

static void run_nvrtc(Compilation *compilation, const char *const *options, int option_count)
{
    nvrtcProgram program = nullptr;
    nvrtcResult result = create_program(&program, compilation);
    if (result == NVRTC_SUCCESS)
        result = nvrtc.nvrtcCompileProgram(program, option_count, options);
    if (result == NVRTC_SUCCESS)
        result = read_cubin(compilation, program);
    if (result != NVRTC_SUCCESS) {
        compilation_free(compilation);
        read_log(compilation, program, result);
    }
    if (program)
        nvrtc.nvrtcDestroyProgram(&program);
}

static void compile_one(void *context, int64_t task, int Py_UNUSED(worker))
{
    Compilation *compilation = (Compilation *)context + task;
    char architecture[32];
    (void)snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d",
                   driver.architecture);
    const char *options[MAX_OPTIONS] = {architecture};
    int count = 1;
    for (; count < MAX_OPTIONS && compilation->options[count - 1]; count++)
        options[count] = compilation->options[count - 1];

    Text key = {};
    text_append(&key, "NVRTC %d.%d, headers %llx\n", nvrtc.major, nvrtc.minor,
                (unsigned long long)embedded_hash);
    for (int i = 0; i < count; i++)
        text_append(&key, "%s\n", options[i]);
    for (int i = 0; i < kernel_count(compilation); i++)
        text_append(&key, "kernel %s\n", compilation->kernels[i]);
    text_append(&key, "\n%s", compilation->source);
    bool uses_cache = !key.failed && !compilation->skips_cache;
    if (uses_cache)
        compilation->cubin = disk_cache_load(&key);
    compilation->was_cached = compilation->cubin.data != nullptr;
    if (!compilation->was_cached)
        run_nvrtc(compilation, options, count);
    if (!compilation->was_cached && compilation->cubin.data && uses_cache)
        disk_cache_store(&key, compilation->cubin);
    text_free(&key);
}

void compile_all(Compilation *compilations, int count)
{
    if (embedded_hash == 0) {
        for (int i = 0; i < embedded_count; i++)
            embedded_hash =
                hash_step(embedded_hash, hash_bytes(embedded_texts[i], strlen(embedded_texts[i])));
    }
    pool_run(compile_one, compilations, count, pool_size);
}

int compilation_open(const Compilation *compilation, CUmodule *module)
{
    int status = -1;
    if (!compilation->cubin.data)
        PyErr_Format(CudaError, "could not compile a kernel:\n%s",
                     compilation->log.data ? compilation->log.data : "");
    else if (driver_enter() == 0)
        status =
            driver_check(driver.cuModuleLoadData(module, compilation->cubin.data), "load a kernel");
    stats.compiles += status == 0 && !compilation->was_cached;
    return status;
}

int compilation_load(Compilation *compilation, CUmodule *module)
{
    int status = compilation_open(compilation, module);
    compilation_free(compilation);
    return status;
}

void compilation_free(Compilation *compilation)
{
    PyMem_RawFree(compilation->cubin.data);
    compilation->cubin = (Bytes){};
    text_free(&compilation->log);
}

int module_find_function(CUfunction *function, CUmodule module, const char *name)
{
    return driver_check(driver.cuModuleGetFunction(function, module, name), "load a kernel");
}

void module_unload(CUmodule module)
{
    if (!module || !driver_enter_quietly())
        return;
    driver.cuCtxSynchronize();
    driver.cuModuleUnload(module);
}
