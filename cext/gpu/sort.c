#include "gpu/sort.h"

#include <dlfcn.h>

#include "core/gate.h"
#include "gpu/instance.h"

#define REINSTALL "install cudarray again"

enum {
    THREADS = 256,
    SEARCHES_PER_THREAD = 4,
    SEARCH_SAMPLES = 2048,
    SAMPLING_BLOCKS_PER_MULTIPROCESSOR = 6 /* as many as its registers hold */
};

/* As in cuda/merge_sort.cuh. */
typedef struct {
    const char *keys;
    const char *indices;
    char *sorted_keys;
    char *sorted_indices;
    int64_t rows;
    int64_t length;
    int rows_per_tile;
    int tiles_per_row;
    int pass;
} MergeParameters;

static int items_per_thread(DType dtype)
{
    if (itemsize(dtype) <= 4)
        return 15;
    return itemsize(dtype) == 8 ? 11 : 7;
}

static int64_t tiles_per_row(const MergeSort *sort)
{
    return ceil_divide(sort->length, (int64_t)THREADS * items_per_thread(sort->dtype));
}

int merge_pass_count(const MergeSort *sort)
{
    return __builtin_ctzll(ceil_power_of_two(tiles_per_row(sort)));
}

static int launch_pass(const MergeSort *sort, const char *step, MergeParameters *parameters)
{
    CUfunction function =
        instance_find("merge_sort.cuh", "MergeParameters", THREADS, "MergeSort<%s, %d, %d, %d>::%s",
                      dtypes[sort->dtype].device_name, THREADS, items_per_thread(sort->dtype),
                      sort->indexed, step);
    int64_t tiles = ceil_divide(sort->rows, parameters->rows_per_tile) * parameters->tiles_per_row;
    return instance_launch(function, tiles, THREADS, parameters);
}

int gpu_merge_sort(const MergeSort *sort)
{
    int64_t threads_per_row = ceil_divide(sort->length, items_per_thread(sort->dtype));
    MergeParameters parameters = {
        .keys = sort->input,
        .rows = sort->rows,
        .length = sort->length,
        .rows_per_tile = (int)max64(THREADS / threads_per_row, 1),
        .tiles_per_row = (int)tiles_per_row(sort),
        .pass = NONE,
    };
    for (int left = merge_pass_count(sort); left >= 0; left--, parameters.pass++) {
        parameters.sorted_keys = sort->indexed && left == 0 ? nullptr : sort->keys[left % 2];
        parameters.sorted_indices = sort->indices[left % 2];
        const char *step = parameters.pass == NONE ? "sort_tiles" : "merge_runs";
        if (launch_pass(sort, step, &parameters) < 0)
            return -1;
        parameters.keys = parameters.sorted_keys;
        parameters.indices = parameters.sorted_indices;
    }
    return 0;
}

static typeof(&cudarray_radix_sort) radix_sort;

/* The extension's run path names its own folder, where the library is. */
static int load_radix_sort(void)
{
    void *library = dlopen("libcudarray_cub.so", RTLD_NOW);
    if (!library) {
        PyErr_Format(CudaError, "could not load the sorting library (%s): " REINSTALL, dlerror());
        return -1;
    }
    return load_symbols(library, &(Symbol){"cudarray_radix_sort", (void *)&radix_sort}, 1,
                        REINSTALL);
}

/* A first call loads kernels, which takes long where the driver has to compile them. */
static int call_radix_sort(RadixSort *sort)
{
    if ((!radix_sort && load_radix_sort() < 0) || driver_enter() < 0)
        return -1;
    PyThreadState *thread = gate_release_gil();
    CUresult result = (CUresult)radix_sort(sort);
    gate_acquire_gil(thread);
    return driver_check(result, "sort");
}

int gpu_radix_sort_measure(RadixSort *sort)
{
    sort->scratch = nullptr;
    return call_radix_sort(sort);
}

int gpu_radix_sort(RadixSort sort, int64_t rows)
{
    int64_t row_bytes = sort.count * radix_key_bytes(sort.key);
    for (int64_t row = 0; row < rows; row++) {
        if (call_radix_sort(&sort) < 0)
            return -1;
        stats.kernels++;
        sort.keys = (const char *)sort.keys + row_bytes;
        sort.sorted_keys = (char *)sort.sorted_keys + row_bytes;
        if (sort.has_payload) {
            sort.payload += sort.count;
            sort.sorted_payload += sort.count;
        }
    }
    return 0;
}

int gpu_search_sorted(Search search, DType dtype, bool after_ties)
{
    int64_t blocks = ceil_divide(search.value_count, (int64_t)THREADS * SEARCHES_PER_THREAD);
    int64_t resident = (int64_t)driver.multiprocessors * SAMPLING_BLOCKS_PER_MULTIPROCESSOR;
    /* Samples pay if the cache does not serve as well, and if each block uses them again. */
    bool samples = search.sorted_count >= SEARCH_SAMPLES && blocks >= 2 * resident;
    CUfunction function =
        instance_find("search.cuh", "SearchParameters", THREADS,
                      "search_sorted<%s, %d, %d, %d, %d>", dtypes[dtype].device_name, THREADS,
                      SEARCHES_PER_THREAD, samples ? SEARCH_SAMPLES : 1, after_ties);
    return instance_launch(function, samples ? resident : blocks, THREADS, &search);
}
