/* Writes the CUDA C++ for a program. */
#pragma once

#include "gpu/parameters.h"

#define KERNEL_NAME "fused"

enum {
    MAX_KEY_BYTES = sizeof(Tiling) + MAX_CARRIES + MAX_INSTRUCTIONS * (sizeof(Instruction) + 1) +
        (size_t)MAX_INDEXES * (MAX_VARIABLES + 2)
};

typedef struct {
    Text text;
    int parameter_count;
    Parameter *parameters;
} Source;

/* Writes all that the source depends on, much faster than the source itself. Returns the size. */
size_t source_key(char *key, const Program *program, const Tiling *tiling);

/* The caller frees the text and the parameters. */
int source_generate(Source *source, const Program *program, const Tiling *tiling);
