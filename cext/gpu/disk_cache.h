/* Compiled kernels on disk. Whatever goes wrong here is only a miss. None of it needs the GIL. */
#pragma once

#include "core/text.h"

typedef struct {
    char *data; /* free with PyMem_RawFree */
    size_t size;
} Bytes;

/* Set at start-up. nullptr means no cache. */
extern char *disk_cache_directory;

/* The bytes stored under `key`, or none. */
Bytes disk_cache_load(const Text *key);
void disk_cache_store(const Text *key, Bytes value);
