/* From source to a loaded module, through NVRTC or the disk cache. */
#pragma once

#include "driver/driver.h"
#include "gpu/disk_cache.h"

/* The files of cuda/, which setup.py embeds. Sources include them by name. */
extern const char *const embedded_names[];
extern const char *const embedded_texts[];
extern const int embedded_count;

/* The options for the kernels of cuda/. */
extern const char *const OWN_OPTIONS[];

enum {
    MAX_OPTIONS = 256,
    MAX_NAMED_KERNELS = 2
};

typedef struct {
    const char *source;
    const char *name;                       /* the file name in messages */
    const char *const *options;             /* ends with nullptr */
    const char *kernels[MAX_NAMED_KERNELS]; /* C++ names to instantiate and mangle, or nullptr */
    Bytes cubin; /* none if compiling failed; ends with the mangled names, each between NULs */
    Text log;
    bool was_cached;
    bool is_users;    /* it gets <cstdint> and the like */
    bool skips_cache; /* it reads files that may change */
} Compilation;

/* Compiles in parallel, with the GIL released. Follow it with compilation_load on each. */
void compile_all(Compilation *compilations, int count);

/* Raises CudaError with the compiler's log if it failed. */
int compilation_open(const Compilation *compilation, CUmodule *module);

/* Of one of its `kernels`. It has succeeded. */
const char *compilation_mangled_name(const Compilation *compilation, int kernel);

/* Opens it, and frees what it holds. */
int compilation_load(Compilation *compilation, CUmodule *module);

void compilation_free(Compilation *compilation);

int module_find_function(CUfunction *function, CUmodule module, const char *name);

/* Waits until none of its kernels is queued. Accepts nullptr. */
void module_unload(CUmodule module);
