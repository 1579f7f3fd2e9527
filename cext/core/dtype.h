/* The fourteen element types. */
#pragma once

#include "core/base.h"

typedef enum {
    BOOL,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    COMPLEX64,
    COMPLEX128,
    DTYPE_COUNT
} DType;

typedef struct {
    const char *name;
    char kind; /* NumPy's: one of "biufc" */
    int size;
    int typenum;             /* NumPy's */
    const char *format;      /* PEP 3118 */
    const char *device_name; /* the type in cuda/types.cuh */
} DTypeInfo;

extern const DTypeInfo dtypes[DTYPE_COUNT];

/* One element of any dtype, in its leading bytes. `{}` is zero in all of them, and `{0}` is not. */
typedef union {
    uint8_t boolean;
    int64_t int64;
    uint64_t uint64;
    float float32;
    double float64;
    double parts[2];
} Item;

/* The dtype of this kind and size, or DTYPE_COUNT. */
DType dtype_find(char kind, int64_t size);

static inline int itemsize(DType dtype)
{
    return dtypes[dtype].size;
}

static inline bool is_integer(DType dtype)
{
    return dtype >= INT8 && dtype <= UINT64;
}

static inline bool is_signed(DType dtype)
{
    return dtype >= INT8 && dtype <= INT64;
}

static inline bool is_inexact(DType dtype)
{
    return dtype >= FLOAT16;
}

static inline bool is_complex(DType dtype)
{
    return dtype >= COMPLEX64;
}

/* The dtype of the real and imaginary parts; a real dtype itself. */
static inline DType component_dtype(DType dtype)
{
    if (!is_complex(dtype))
        return dtype;
    return dtype == COMPLEX64 ? FLOAT32 : FLOAT64;
}
