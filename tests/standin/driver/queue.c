#include "driver/queue.h"

#include <stdio.h>
#include <stdlib.h>

#include "driver/allocation.h"
#include "driver/memory.h"

enum {
    MOST_QUEUED = 1024,
    MOST_HELD_BYTES = 256 << 20
};

struct CUevent_st {
    int64_t position; /* how much work had been pushed when it was recorded */
};

static Work *head;
static Work **tail = &head;
static int64_t pushed;
static size_t held_bytes;

static void run_oldest(void)
{
    Work *work = head;
    head = work->next;
    if (!head)
        tail = &head;
    CUresult result = CUDA_SUCCESS;
    if (!standin_control.fault || work->runs_after_fault)
        result = work->run(work);
    if (!allocations_close() && !result) {
        (void)fputs("stand-in: a kernel wrote just outside an allocation\n", stderr);
        result = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    if (result)
        standin_control.fault = result;
    standin_control.queued--;
    held_bytes -= work->held_bytes;
    free(work);
}

static bool has_reached(int64_t position)
{
    return pushed - standin_control.queued >= position;
}

static CUresult run_until(int64_t position)
{
    while (!has_reached(position))
        run_oldest();
    return (CUresult)standin_control.fault;
}

void queue_push(Work *work)
{
    *tail = work;
    tail = &work->next;
    pushed++;
    standin_control.queued++;
    held_bytes += work->held_bytes;
    while (standin_control.queued > MOST_QUEUED || held_bytes > MOST_HELD_BYTES)
        run_oldest();
}

CUresult queue_finish(void)
{
    return run_until(pushed);
}

CUresult cuCtxSynchronize(void)
{
    BEGIN(CALL_WAIT);
    pool_release_excess();
    return queue_finish();
}

CUresult cuStreamSynchronize(CUstream)
{
    return cuCtxSynchronize();
}

CUresult cuStreamCreate(CUstream *stream, [[maybe_unused]] unsigned flags)
{
    BEGIN(CALL_OTHER);
    *stream = allocate(1);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    BEGIN(CALL_OTHER);
    free(stream);
    return CUDA_SUCCESS;
}

static CUresult check_event(CUevent event)
{
    return event ? CUDA_SUCCESS : misuse(CUDA_ERROR_INVALID_HANDLE, "the event is null");
}

CUresult cuStreamWaitEvent(CUstream, CUevent event, [[maybe_unused]] unsigned flags)
{
    BEGIN(CALL_OTHER);
    return check_event(event);
}

CUresult cuEventCreate(CUevent *event, [[maybe_unused]] unsigned flags)
{
    BEGIN(CALL_OTHER);
    *event = allocate(sizeof **event);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    BEGIN(CALL_OTHER);
    CUresult result = check_event(event);
    free(event);
    return result;
}

CUresult cuEventRecord(CUevent event, CUstream)
{
    BEGIN(CALL_OTHER);
    if (event)
        event->position = pushed;
    return check_event(event);
}

CUresult cuEventSynchronize(CUevent event)
{
    BEGIN(CALL_WAIT);
    return event ? run_until(event->position) : check_event(event);
}

/* Each query that fails lets one more piece of work run, so that polling ends. */
static CUresult query(int64_t position)
{
    if (has_reached(position))
        return CUDA_SUCCESS;
    run_oldest();
    return CUDA_ERROR_NOT_READY;
}

CUresult cuEventQuery(CUevent event)
{
    BEGIN(CALL_OTHER);
    return event ? query(event->position) : check_event(event);
}

CUresult cuStreamQuery(CUstream)
{
    BEGIN(CALL_OTHER);
    return query(pushed);
}
