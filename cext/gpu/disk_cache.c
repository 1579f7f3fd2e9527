/* A key's hash picks one of a fixed number of files, which bounds the cache with no eviction pass.
 * A file holds a header, the whole key and the value, so collisions and damage are noticed. */
#include "gpu/disk_cache.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    FILE_COUNT = 8192,
    WAYS = 2
};

constexpr int64_t LARGEST_FILE = 16 * MIB;

typedef struct {
    uint64_t key_size;
    uint64_t value_hash;
} Header;

typedef struct {
    char text[PATH_MAX];
} Path;

char *disk_cache_directory;

/* Each key has two places, so that two kernels of one program rarely evict each other. */
static Path path_of(const Text *key, int way, const char *suffix)
{
    uint64_t hash = hash_step(hash_bytes(key->data, key->length), way);
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s/%04x.kernel%s", disk_cache_directory,
                 (unsigned)(hash % FILE_COUNT), suffix) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

/* The cache holds code, so only files that nobody else could have written are trusted. */
static Bytes read_private_file(const char *path)
{
    Bytes file = {};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return file;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)) && status.st_size <= LARGEST_FILE)
        file.data = PyMem_RawMalloc(status.st_size);
    if (file.data && read(descriptor, file.data, status.st_size) == status.st_size)
        file.size = status.st_size;
    close(descriptor);
    return file;
}

Bytes disk_cache_load(const Text *key)
{
    size_t value_at = sizeof(Header) + key->length;
    for (int way = 0; disk_cache_directory && way < WAYS; way++) {
        Bytes file = read_private_file(path_of(key, way, "").text);
        if (file.size > value_at) {
            size_t size = file.size - value_at;
            Header expected = {key->length, hash_bytes(file.data + value_at, size)};
            if (memcmp(file.data, &expected, sizeof expected) == 0 &&
                memcmp(file.data + sizeof expected, key->data, key->length) == 0)
                return (Bytes){memmove(file.data, file.data + value_at, size), size};
        }
        PyMem_RawFree(file.data);
    }
    return (Bytes){};
}

/* The key's place that is empty, or else was written longest ago. */
static int way_to_replace(const Text *key)
{
    struct stat files[WAYS];
    for (int way = 0; way < WAYS; way++) {
        if (stat(path_of(key, way, "").text, &files[way]) < 0)
            return way;
    }
    return files[1].st_mtime < files[0].st_mtime;
}

void disk_cache_store(const Text *key, Bytes value)
{
    if (!disk_cache_directory)
        return;
    int way = way_to_replace(key);
    Path draft = path_of(key, way, ".XXXXXX");
    int descriptor = mkostemp(draft.text, O_CLOEXEC);
    if (descriptor < 0)
        return;
    Header header = {key->length, hash_bytes(value.data, value.size)};
    struct iovec parts[] = {
        {&header, sizeof header}, {key->data, key->length}, {value.data, value.size}};
    bool whole = writev(descriptor, parts, Py_ARRAY_LENGTH(parts)) ==
                 (ssize_t)(sizeof header + key->length + value.size);
    if (close(descriptor) < 0 || !whole || rename(draft.text, path_of(key, way, "").text) < 0)
        unlink(draft.text);
}
