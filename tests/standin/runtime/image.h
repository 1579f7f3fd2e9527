/* A "cubin" of the stand-in is a shared object for the host. */
#pragma once

#include <stddef.h>

#include "shim/abi.h"

typedef struct {
    void *library;
    const StandinEntry *entries;
    int entry_count;
    size_t shared_bytes; /* __shared__ variables are the object's thread-local storage */
} Image;

/* Returns nullptr, or why the bytes cannot be loaded. */
const char *standin_image_load(Image *image, const void *bytes);
void standin_image_unload(Image *image);

/* The __shared__ variables, as kernels run by this host thread see them. */
void *standin_image_shared(const Image *image);

/* The kernel's symbol, which lives as long as the image. */
const char *standin_entry_name(const StandinEntry *entry);
