// CUB's radix sort. Each instantiation takes seconds to build, so other dtypes, orders and payloads
// are mapped onto these by cudarray/_rows.py.
#define CCCL_DISABLE_NVTX

#include <cub/device/device_radix_sort.cuh>

#include "radix_sort.h"

template <class Key> static cudaError_t sort_keys(RadixSort *sort)
{
    return cub::DeviceRadixSort::SortKeys(
        sort->scratch, sort->scratch_bytes, static_cast<const Key *>(sort->keys),
        static_cast<Key *>(sort->sorted_keys), sort->count, sort->first_bit, sort->end_bit);
}

template <class Key> static cudaError_t sort_pairs(RadixSort *sort)
{
    return cub::DeviceRadixSort::SortPairs(
        sort->scratch, sort->scratch_bytes, static_cast<const Key *>(sort->keys),
        static_cast<Key *>(sort->sorted_keys), sort->payload, sort->sorted_payload, sort->count,
        sort->first_bit, sort->end_bit);
}

int cudarray_radix_sort(RadixSort *sort)
{
    switch (sort->key) {
    case RADIX_FLOAT32:
        return sort_keys<float>(sort);
    case RADIX_FLOAT64:
        return sort_keys<double>(sort);
    case RADIX_UINT32:
        return sort->has_payload ? sort_pairs<uint32_t>(sort) : sort_keys<uint32_t>(sort);
    case RADIX_UINT64:
        return sort->has_payload ? sort_pairs<uint64_t>(sort) : sort_keys<uint64_t>(sort);
    }
    return cudaErrorInvalidValue;
}
