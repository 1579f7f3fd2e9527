/* A bounded map from byte strings to prepared programs. */
#pragma once

#include "core/base.h"

enum {
    CACHE_BUCKETS = 1024,
    CACHE_BUCKET_DEPTH = 8
};

typedef struct CacheEntry CacheEntry;

/* Each bucket keeps its most recently used entries and destroys the rest. */
typedef struct {
    void (*destroy)(void *value);
    CacheEntry *buckets[CACHE_BUCKETS];
} Cache;

/* The value is the cache's, and good until the next insertion. nullptr if there is none. */
void *cache_find(Cache *cache, const void *key, size_t key_size);

/* Takes over `value`, even on failure. */
int cache_insert(Cache *cache, const void *key, size_t key_size, void *value);
