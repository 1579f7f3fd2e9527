/* Launches cuda/scan.cuh. */
#include "gpu/indexing.h"
#include "gpu/instance.h"
#include "gpu/scratch.h"
#include "gpu/tiling.h"
#include "memory/device.h"

constexpr int64_t STANDING_BOARD_BYTES = MIB;

enum {
    RUN_BYTES = 124,
    LONGEST_RUN = 31,
    STRIP_COLUMNS = 32,
    LEVEL_RADIX = 16,
    BUSY_THREADS_PER_MULTIPROCESSOR = 768
};

/* As in cuda/scan.cuh. */
typedef struct {
    const void *source;
    void *target;
    const void *labels;
    int64_t length;
    int64_t rows;
    int64_t columns;
    int64_t target_rows;
    void *board;
    uint32_t stamp;
    uint32_t tiles;
    uint32_t strips;
    uint32_t width;
} ScanParameters;

typedef struct {
    char type[80];
    int state_bytes;
} Fold;

static Fold choose_fold(Op op, DType dtype)
{
    bool is_scaled = op == OP_multiply && is_inexact(dtype);
    DType wide = fold_dtype(is_scaled ? OP_add : op, dtype == FLOAT16 ? FLOAT32 : dtype);
    const char *item = dtypes[dtype].device_name;
    const char *state = dtypes[wide].device_name;
    Fold fold = {.state_bytes = itemsize(wide) * (is_scaled ? 2 : 1)};
    if (is_scaled)
        (void)snprintf(fold.type, sizeof fold.type, "RunningProduct<%s, %s>", item, state);
    else
        (void)snprintf(fold.type, sizeof fold.type, "Running<%s, %s, ca::%s>", item, state,
                       ops[op].name);
    return fold;
}

/* A small board is never cleared: each launch has its own stamp. A large one is `temporary`. */
static int prepare_board(ScanParameters *parameters, int state_bytes, Block **temporary)
{
    static Workspace standing;
    static uint32_t last_stamp;
    int64_t entries = parameters->tiles + parameters->tiles / (LEVEL_RADIX - 1);
    int64_t bytes = entries * parameters->columns * 2 * round_up(state_bytes, sizeof(uint32_t));
    if (bytes > STANDING_BOARD_BYTES || last_stamp == UINT32_MAX) {
        *temporary = scratch_zeroed(bytes);
        parameters->board = *temporary ? (*temporary)->data[SIDE_DEVICE] : nullptr;
        parameters->stamp = 1;
        return *temporary ? 0 : -1;
    }
    if (driver_enter() < 0 || workspace_reserve(&standing, bytes) < 0)
        return -1;
    parameters->board = standing.data;
    parameters->stamp = ++last_stamp;
    return 0;
}

static int run_length(DType dtype)
{
    return Py_MIN(RUN_BYTES / itemsize(dtype), LONGEST_RUN);
}

static ScanParameters parameters_of(const Scan *scan)
{
    return (ScanParameters){.source = scan->source,
                            .target = scan->target,
                            .length = scan->length,
                            .rows = scan->rows,
                            .columns = scan->columns};
}

static int launch_tiles(CUfunction function, const Scan *scan, const Fold *fold,
                        ScanParameters *parameters)
{
    int64_t strips = ceil_divide(scan->columns, STRIP_COLUMNS);
    int width = (int)ceil_divide(scan->columns, strips);
    int lanes = BLOCK_THREADS / width;
    parameters->strips = strips;
    parameters->width = width;
    parameters->tiles = ceil_divide(scan->rows, (int64_t)lanes * run_length(scan->dtype));
    Block *board = nullptr;
    if (!function ||
        (parameters->tiles > 1 && prepare_board(parameters, fold->state_bytes, &board) < 0))
        return -1;
    int status = instance_launch(function, parameters->tiles * strips, lanes * width, parameters);
    if (board)
        block_release(board);
    return status;
}

int gpu_scan(const Scan *scan)
{
    Fold fold = choose_fold(scan->op, scan->dtype);
    ScanParameters parameters = parameters_of(scan);
    int64_t threads = scan->rows / scan->length * scan->columns;
    bool fills_gpu = threads >= (int64_t)driver.multiprocessors * BUSY_THREADS_PER_MULTIPROCESSOR;
    if (scan->columns < STRIP_COLUMNS || (!fills_gpu && scan->length > LONGEST_RUN)) {
        CUfunction function =
            instance_find("scan.cuh", "ScanParameters", BLOCK_THREADS, "scan_tiles<%s, %s, %d, %d>",
                          dtypes[scan->source_dtype].device_name, fold.type,
                          run_length(scan->dtype), scan->columns == 1);
        return launch_tiles(function, scan, &fold, &parameters);
    }
    CUfunction function =
        instance_find("scan.cuh", "ScanParameters", BLOCK_THREADS, "scan_columns<%s, %s>",
                      dtypes[scan->source_dtype].device_name, fold.type);
    return instance_launch(function, ceil_divide(threads, BLOCK_THREADS), BLOCK_THREADS,
                           &parameters);
}

int gpu_fold_runs(const RunFold *runs)
{
    const Scan *scan = &runs->scan;
    Fold fold = choose_fold(scan->op, scan->dtype);
    ScanParameters parameters = parameters_of(scan);
    parameters.labels = runs->labels;
    parameters.target_rows = runs->target_rows;
    CUfunction function = instance_find(
        "scan.cuh", "ScanParameters", BLOCK_THREADS, "scan_tiles<%s, %s, %d, %d, %s, %s, %d>",
        dtypes[scan->source_dtype].device_name, fold.type, run_length(scan->dtype),
        scan->columns == 1, dtypes[runs->label_dtype].device_name,
        dtypes[runs->target_dtype].device_name, runs->updates);
    return launch_tiles(function, scan, &fold, &parameters);
}
