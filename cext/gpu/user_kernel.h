/* A kernel that the user wrote: compiled, described by the compiler, and launched. */
#pragma once

#include "driver/driver.h"

typedef enum {
    FORM_VALUE = 'v',
    FORM_POINTER = 'p',
    FORM_VIEW = 'a'
} Form;

/* A code from cuda/cudarray_signature.cuh. The element is the value, or what is pointed at. */
typedef struct {
    char form;
    char kind;         /* NumPy's, of the numbers that make up an element; 0 if that is unknown */
    uint8_t item_size; /* of one such number */
    uint8_t ndim;
    bool writes;
    uint8_t alignment;
    uint16_t element_size;
} Parameter;

typedef struct {
    CUmodule module;
    CUfunction function;
    CUfunction connect; /* nullptr unless the kernel can fail an index check */
    bool is_connected;
    int most_threads;
    int most_shared_bytes; /* dynamic ones, as the function is now configured */
    int parameter_count;
    Parameter *parameters;
} UserKernel;

typedef struct {
    const char *source;
    const char *name;           /* an expression in C++ */
    const char *const *options; /* ends with nullptr */
    bool skips_cache;
} Recipe;

/* Fills in a zeroed kernel, which must be freed even on failure. Releases the GIL. */
int user_kernel_compile(UserKernel *kernel, Recipe recipe);
void user_kernel_free(UserKernel *kernel);

typedef struct {
    int64_t grid[3];
    int64_t block[3];
    int64_t shared_bytes;
} Geometry;

/* Raises ValueError if the GPU cannot run the kernel so. */
int user_kernel_configure(UserKernel *kernel, const Geometry *geometry);

int user_kernel_launch(UserKernel *kernel, const Geometry *geometry, void **arguments);

/* Follows a launch. If the kernel checks indices, waits, and raises IndexError for a failure. */
int user_kernel_check_indices(UserKernel *kernel, PyObject *name);
