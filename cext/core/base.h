/* What every file includes first. A function that fails sets a Python exception and returns -1 or
 * nullptr. Nothing below python/ runs Python code, so no operation is ever re-entered. */
#pragma once

#if !defined(__clang__) && __GNUC__ < 13
#error "this compiler lacks C23: install GCC 16, or name it in CC"
#endif

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* For the loops that the compiler can vectorise. Every version gives the same bits. */
#ifdef __x86_64__
#define VECTORISED [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define VECTORISED
#endif

/* Keeps a function's arrays off the stack of a recursion, or its code out of a flattened caller. */
#define NOT_INLINED [[gnu::noinline]]

/* For the calls that programs make most: inlining all beneath them lets the compiler drop what
 * their arguments rule out. It stops at functions that are RARE or NOT_INLINED. */
#define FLATTENED [[gnu::flatten]]
#define RARE [[gnu::cold, gnu::noinline]]

/* Raising is rare, which keeps every check's failing branch out of the way. */
#define DECLARE_RARE(name) [[gnu::cold]] extern typeof(name) name
DECLARE_RARE(PyErr_Format);
DECLARE_RARE(PyErr_SetString);
DECLARE_RARE(PyErr_NoMemory);

constexpr int64_t KIB = (int64_t)1 << 10;
constexpr int64_t MIB = (int64_t)1 << 20;

enum {
    NONE = -1,
    CACHE_LINE = 64 /* bytes */
};

typedef enum {
    DEVICE_CPU,
    DEVICE_CUDA
} Device;

/* The figures behind cudarray.stats(). Changed only with the GIL held. */
typedef struct {
    int64_t kernels;
    int64_t compiles;
    int64_t bytes_to_device;
    int64_t bytes_to_host;
    int64_t device_bytes;
    int64_t host_bytes;
} Stats;

extern Stats stats;
extern PyObject *CudaError;

/* PyMem_Malloc that raises MemoryError. Free with PyMem_Free. */
void *allocate(size_t bytes);
void *allocate_zeroed(size_t bytes);

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp64(int64_t value, int64_t low, int64_t high)
{
    return min64(max64(value, low), high);
}

static inline int64_t ceil_divide(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t value, int64_t multiple)
{
    return ceil_divide(value, multiple) * multiple;
}

static inline int64_t ceil_power_of_two(int64_t value)
{
    return value <= 1 ? 1 : (int64_t)1 << (64 - __builtin_clzll(value - 1));
}

static inline uint64_t bit(int position)
{
    return (uint64_t)1 << position;
}

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29);
}

uint64_t hash_bytes(const void *data, size_t size);
