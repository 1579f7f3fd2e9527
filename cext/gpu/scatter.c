/* Launches cuda/scatter.cuh. */
#include "gpu/indexing.h"
#include "gpu/instance.h"
#include "gpu/scratch.h"
#include "gpu/tiling.h"

enum {
    FEWEST_LANES = 8,
    COLUMNS_PER_LANE = 8
};

/* As in cuda/scatter.cuh. */
typedef struct {
    void *target;
    const int64_t *keys;
    int64_t wrap;
    int64_t key_stride;
    const void *values;
    int64_t rows;
    int64_t columns;
    int64_t lanes;
    int64_t stride;
    int64_t value_strides[2];
    int64_t lowest;
    int64_t span;
    void *table;
    int64_t slots;
} ScatterParameters;

/* The table that says which row is the last with each key. */
static Block *find_winners(ScatterParameters *parameters, DType position)
{
    Block *table = scratch_zeroed(parameters->slots * itemsize(position));
    if (!table)
        return nullptr;
    parameters->table = table->data[SIDE_DEVICE];
    CUfunction function = instance_find("scatter.cuh", "ScatterParameters", BLOCK_THREADS,
                                        "claim_slots<%s>", dtypes[position].device_name);
    if (instance_launch(function, ceil_divide(parameters->rows, BLOCK_THREADS), BLOCK_THREADS,
                        parameters) < 0) {
        block_release(table);
        return nullptr;
    }
    return table;
}

int gpu_scatter(const Scatter *scatter)
{
    if (scatter->allowed.start == scatter->allowed.end)
        return 0;
    ScatterParameters parameters = {
        .target = scatter->target,
        .keys = scatter->keys,
        .wrap = scatter->wrap,
        .key_stride = scatter->key_stride,
        .values = scatter->values,
        .rows = scatter->rows,
        .columns = scatter->columns,
        .lanes = min64(scatter->columns,
                       round_up(ceil_divide(scatter->columns, COLUMNS_PER_LANE), FEWEST_LANES)),
        .stride = scatter->stride,
        .value_strides = {scatter->value_strides[0], scatter->value_strides[1]},
        .lowest = scatter->allowed.start,
        .span = scatter->allowed.end - scatter->allowed.start,
    };
    bool competes =
        scatter->mode == SCATTER_LAST_WINS && scatter->rows > 1 && scatter->value_strides[0] != 0;
    parameters.slots = min64(parameters.span, ceil_power_of_two(2 * scatter->rows));
    int64_t teams = competes ? parameters.slots : scatter->rows;
    /* Rows of one broadcast value take no memory, so they can outnumber the largest grid. */
    parameters.lanes = min64(parameters.lanes, (int64_t)INT32_MAX * BLOCK_THREADS / teams);
    int64_t size = teams * parameters.lanes;
    DType position = position_dtype(max64(size, scatter->rows));
    Block *table = competes ? find_winners(&parameters, position) : nullptr;
    if (competes && !table)
        return -1;
    CUfunction function = instance_find("scatter.cuh", "ScatterParameters", BLOCK_THREADS,
                                        "scatter<%s, %s, %d>", moved_type(scatter->item_bytes),
                                        dtypes[position].device_name, scatter->mode == SCATTER_ADD);
    int status =
        instance_launch(function, ceil_divide(size, BLOCK_THREADS), BLOCK_THREADS, &parameters);
    if (table)
        block_release(table);
    return status;
}
