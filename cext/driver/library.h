/* What NVIDIA's mathematical libraries have in common. Each is loaded at its first use. */
#pragma once

#include "core/dtype.h"
#include "driver/driver.h"

#include <library_types.h>

typedef struct {
    const char *name; /* as cuda-pathfinder knows it */
    const Symbol *symbols;
    size_t symbol_count;
    int (*start)(void); /* creates its handles, with the context current; may be nullptr */
    bool is_ready;
} Library;

/* Does nothing if it is ready. The driver has started. */
int library_load(Library *library, const char *path);

/* The libraries' name for an inexact dtype. */
cudaDataType library_type(DType dtype);
