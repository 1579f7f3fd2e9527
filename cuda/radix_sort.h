/* The interface of libcudarray_cub.so, which nvcc builds from cuda/radix_sort.cu. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    RADIX_FLOAT32,
    RADIX_FLOAT64,
    RADIX_UINT32,
    RADIX_UINT64
} RadixKey;

static inline int radix_key_bytes(RadixKey key)
{
    return key == RADIX_FLOAT32 || key == RADIX_UINT32 ? 4 : 8;
}

/* A stable sort by the bits from `first_bit` up to `end_bit`, which for floats are all of them.
 * Zeros tie, and a NaN goes to the end that its sign names. The inputs are left as they are. */
typedef struct {
    RadixKey key;
    int first_bit;
    int end_bit;
    bool has_payload; /* a word that moves with each key, which is then an integer */
    int64_t count;
    const void *keys;
    void *sorted_keys;
    const int64_t *payload;
    int64_t *sorted_payload;
    void *scratch;
    size_t scratch_bytes;
} RadixSort;

#ifdef __cplusplus
extern "C" {
#endif

/* Queues the sort on the current context's legacy default stream; or, if `scratch` is nullptr, only
 * sets `scratch_bytes`. Returns a cudaError_t, whose numbers are those of CUresult. */
[[gnu::visibility("default")]] int cudarray_radix_sort(RadixSort *sort);

#ifdef __cplusplus
}
#endif
