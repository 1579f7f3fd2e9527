#include "gpu/instance.h"

#include <stdarg.h>

#include "core/cache.h"
#include "gpu/compile.h"

typedef struct {
    CUmodule module;
    CUfunction function;
} Instance;

static void destroy_instance(void *value)
{
    Instance *instance = value;
    module_unload(instance->module);
    PyMem_Free(instance);
}

static Cache instances = {.destroy = destroy_instance};

static Instance *compile_instance(const char *header, const char *parameters, int threads,
                                  const char *call)
{
    Text source = {};
    text_append(&source,
                "#include \"%s\"\nusing namespace ca;\n"
                "extern \"C\" __global__ void __launch_bounds__(%d) instance(const %s p)\n{\n    "
                "ca::%s(p);\n}\n",
                header, threads, parameters, call);
    Instance *instance = text_check(&source) < 0 ? nullptr : allocate_zeroed(sizeof *instance);
    if (instance) {
        Compilation compilation = {
            .source = source.data, .name = "instance.cu", .options = OWN_OPTIONS};
        compile_all(&compilation, 1);
        if (compilation_load(&compilation, &instance->module) < 0 ||
            module_find_function(&instance->function, instance->module, "instance") < 0) {
            destroy_instance(instance);
            instance = nullptr;
        }
    }
    text_free(&source);
    return instance;
}

CUfunction instance_find(const char *header, const char *parameters, int threads, const char *call,
                         ...)
{
    struct {
        int threads;
        char call[252];
    } key = {.threads = threads};
    va_list arguments;
    va_start(arguments, call);
    (void)vsnprintf(key.call, sizeof key.call, call, arguments);
    va_end(arguments);
    size_t key_size = sizeof key.threads + strlen(key.call);
    Instance *instance = cache_find(&instances, &key, key_size);
    if (instance)
        return instance->function;
    instance = compile_instance(header, parameters, threads, key.call);
    if (!instance || cache_insert(&instances, &key, key_size, instance) < 0)
        return nullptr;
    return instance->function;
}

int instance_launch(CUfunction function, int64_t blocks, int threads, void *parameters)
{
    if (!function || driver_check_grid(blocks) < 0 || driver_enter() < 0 ||
        driver_check(driver.cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, nullptr,
                                           &parameters, nullptr),
                     "launch a kernel") < 0)
        return -1;
    stats.kernels++;
    return 0;
}
