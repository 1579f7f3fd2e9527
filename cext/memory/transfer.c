/* The driver stages pageable memory on one thread. Large copies are several times faster through
 * our own pinned buffers, with each thread filling one while its other is in flight. */
#include "memory/transfer.h"

#include <stdatomic.h>

#include "core/copy.h"
#include "core/gate.h"
#include "core/pool.h"
#include "driver/driver.h"

constexpr int64_t PIECE = 1 * MIB;
constexpr int64_t STAGED_FROM = 2 * MIB;
constexpr int64_t BLOCKING_UPLOAD_FROM = 64 * KIB;

enum {
    MOST_LANES = 12,
    BUFFERS_PER_LANE = 2
};

typedef struct {
    char *data;
    CUevent copied; /* the last copy to or from `data` */
} Stage;

static Stage stages[MOST_LANES][BUFFERS_PER_LANE];
static int lane_count;

typedef struct {
    Side to;
    char *host;
    CUdeviceptr device;
    int64_t bytes;
    int64_t share; /* the bytes of each task */
    atomic_int error;
} StagedCopy;

static int create_stages(void)
{
    static char *pinned;
    int lanes = Py_MIN(pool_size, MOST_LANES);
    if (!pinned &&
        driver_check(driver.cuMemHostAlloc((void **)&pinned, PIECE * BUFFERS_PER_LANE * lanes, 0),
                     "pin host memory") < 0)
        return -1;
    for (int i = 0; i < lanes * BUFFERS_PER_LANE; i++) {
        Stage *stage = &stages[i / BUFFERS_PER_LANE][i % BUFFERS_PER_LANE];
        stage->data = pinned + i * PIECE;
        if (!stage->copied &&
            driver_check(driver.cuEventCreate(&stage->copied, CU_EVENT_DISABLE_TIMING),
                         "create an event") < 0)
            return -1;
    }
    lane_count = lanes;
    return 0;
}

static CUresult upload_share(const StagedCopy *copy, Range share, const Stage *lane)
{
    CUresult result = CUDA_SUCCESS;
    for (int64_t start = share.start; start < share.end && !result; start += PIECE) {
        const Stage *stage = &lane[start / PIECE % BUFFERS_PER_LANE];
        int64_t length = min64(PIECE, share.end - start);
        result = driver.cuEventSynchronize(stage->copied);
        if (result)
            break;
        /* Only the GPU reads a stage, so it is kept out of the caches. */
        copy_stream(stage->data, copy->host + start, length);
        copy_end_streams();
        result = driver.cuMemcpyHtoDAsync(copy->device + start, stage->data, length, nullptr);
        if (!result)
            result = driver.cuEventRecord(stage->copied, nullptr);
    }
    return result;
}

static CUresult request_piece(const StagedCopy *copy, int64_t start, int64_t end, const Stage *lane)
{
    if (start >= end)
        return CUDA_SUCCESS;
    const Stage *stage = &lane[start / PIECE % BUFFERS_PER_LANE];
    CUresult result = driver.cuMemcpyDtoHAsync(stage->data, copy->device + start,
                                               min64(PIECE, end - start), nullptr);
    return result ? result : driver.cuEventRecord(stage->copied, nullptr);
}

static CUresult download_share(const StagedCopy *copy, Range share, const Stage *lane)
{
    CUresult result = request_piece(copy, share.start, share.end, lane);
    for (int64_t start = share.start; start < share.end && !result; start += PIECE) {
        const Stage *stage = &lane[start / PIECE % BUFFERS_PER_LANE];
        result = request_piece(copy, start + PIECE, share.end, lane);
        if (!result)
            result = driver.cuEventSynchronize(stage->copied);
        if (!result)
            memcpy(copy->host + start, stage->data, min64(PIECE, share.end - start));
    }
    return result;
}

static void copy_share(void *context, int64_t task, int worker)
{
    StagedCopy *copy = context;
    Range share = {task * copy->share, min64((task + 1) * copy->share, copy->bytes)};
    CUresult result = driver.cuCtxSetCurrent(driver.context);
    if (!result && copy->to == SIDE_DEVICE)
        result = upload_share(copy, share, stages[worker]);
    else if (!result)
        result = download_share(copy, share, stages[worker]);
    if (result)
        copy->error = (int)result;
}

static CUresult copy_staged(Side to, char *host, CUdeviceptr device, int64_t bytes)
{
    int64_t share = round_up(ceil_divide(bytes, 2 * (int64_t)lane_count), PIECE);
    StagedCopy copy = {.to = to, .device = device, .bytes = bytes, .share = share};
    copy.host = host;
    pool_run(copy_share, &copy, ceil_divide(bytes, share), lane_count);
    return (CUresult)copy.error;
}

static CUresult queue_rectangle(Side to, char *host, CUdeviceptr device, Runs runs)
{
    bool up = to == SIDE_DEVICE;
    CUDA_MEMCPY2D copy = {
        .srcMemoryType = up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .dstMemoryType = up ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .srcDevice = device,
        .dstDevice = device,
        .srcPitch = runs.pitch,
        .dstPitch = runs.pitch,
        .WidthInBytes = runs.length,
        .Height = runs.count,
    };
    copy.srcHost = copy.dstHost = host;
    return driver.cuMemcpy2DAsync(&copy, nullptr);
}

static CUresult queue_runs(Side to, char *host, CUdeviceptr device, Runs runs)
{
    if (runs.count > 1 && runs.pitch <= INT32_MAX)
        return queue_rectangle(to, host, device, runs);
    CUresult result = CUDA_SUCCESS;
    for (int64_t at = 0; at < runs.count * runs.pitch && !result; at += runs.pitch) {
        result = to == SIDE_DEVICE
                     ? driver.cuMemcpyHtoDAsync(device + at, host + at, runs.length, nullptr)
                     : driver.cuMemcpyDtoHAsync(host + at, device + at, runs.length, nullptr);
    }
    return result;
}

static CUresult copy_directly(Side to, char *host, CUdeviceptr device, Runs runs)
{
    if (to == SIDE_DEVICE && runs.length * runs.count < BLOCKING_UPLOAD_FROM)
        return queue_runs(to, host, device, runs);
    PyThreadState *thread = gate_release_gil();
    CUresult result = queue_runs(to, host, device, runs);
    if (!result && to == SIDE_HOST)
        result = driver.cuStreamSynchronize(nullptr);
    gate_acquire_gil(thread);
    return result;
}

int transfer(Side to, char *host, char *device, Runs runs)
{
    bool staged = runs.length >= STAGED_FROM;
    if (driver_enter() < 0 || (staged && lane_count == 0 && create_stages() < 0))
        return -1;
    host += runs.start;
    CUdeviceptr address = (CUdeviceptr)(device + runs.start);
    CUresult result = staged ? CUDA_SUCCESS : copy_directly(to, host, address, runs);
    for (int64_t run = 0; staged && run < runs.count && !result; run++)
        result = copy_staged(to, host + run * runs.pitch, address + run * runs.pitch, runs.length);
    if (result) /* a piece that is still in flight would land in a buffer's next contents */
        driver.cuStreamSynchronize(nullptr);
    else if (to == SIDE_HOST)
        driver.backlog = 0;
    if (driver_check(result, to == SIDE_DEVICE ? "copy to the GPU" : "copy from the GPU") < 0)
        return -1;
    *(to == SIDE_DEVICE ? &stats.bytes_to_device : &stats.bytes_to_host) +=
        runs.length * runs.count;
    return 0;
}
