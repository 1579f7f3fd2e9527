#include "core/cache.h"

struct CacheEntry {
    CacheEntry *next;
    void *value;
    size_t key_size;
    char key[];
};

static CacheEntry **bucket_of(Cache *cache, const void *key, size_t key_size)
{
    return &cache->buckets[hash_bytes(key, key_size) % CACHE_BUCKETS];
}

void *cache_find(Cache *cache, const void *key, size_t key_size)
{
    CacheEntry **bucket = bucket_of(cache, key, key_size);
    for (CacheEntry **link = bucket; *link; link = &(*link)->next) {
        CacheEntry *entry = *link;
        if (entry->key_size == key_size && memcmp(entry->key, key, key_size) == 0) {
            *link = entry->next;
            entry->next = *bucket;
            *bucket = entry;
            return entry->value;
        }
    }
    return nullptr;
}

int cache_insert(Cache *cache, const void *key, size_t key_size, void *value)
{
    CacheEntry *entry = allocate(sizeof *entry + key_size);
    if (!entry) {
        cache->destroy(value);
        return -1;
    }
    CacheEntry **link = bucket_of(cache, key, key_size);
    entry->next = *link;
    entry->value = value;
    entry->key_size = key_size;
    memcpy(entry->key, key, key_size);
    *link = entry;

    for (int depth = 0; *link && depth < CACHE_BUCKET_DEPTH; depth++)
        link = &(*link)->next;
    if (*link) {
        cache->destroy((*link)->value);
        PyMem_Free(*link);
        *link = nullptr;
    }
    return 0;
}
