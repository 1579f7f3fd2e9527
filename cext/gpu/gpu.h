/* The GPU back end. Its functions may reorder a program's axes. */
#pragma once

#include "core/program.h"

typedef struct Kernel Kernel;

/* The program's kernel, good until the next compilation; nullptr if it has yet to be compiled. */
const Kernel *gpu_find(Program *program);

/* What gpu_find_again remembers of one program. All zeros is nothing. */
typedef struct {
    const Kernel *kernel;
    uint64_t evictions;
} KernelHint;

/* As gpu_find, but quicker. The program differs from the hint's only in buffers and constants. */
const Kernel *gpu_find_again(Program *program, KernelHint *hint);

/* Asks for the program's kernel, unless it exists or is asked for already. */
int gpu_request(Program *program);

/* Compiles the requested kernels side by side. Releases the GIL. */
int gpu_compile_requested(void);

/* Queues a program whose buffers are device memory. */
int gpu_launch(const Kernel *kernel, const Program *program);
