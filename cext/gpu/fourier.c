/* Plans take milliseconds to make, so the latest are kept. They hold only their tables: the work
 * area is a block that lives for one call. */
#include "gpu/fourier.h"

#include "core/gate.h"
#include "driver/cufft.h"
#include "gpu/scratch.h"
#include "memory/device.h"

enum {
    KEPT_PLANS = 32
};

typedef struct {
    Transform transform;
    cufftHandle handle;
    size_t work_bytes;
} FourierPlan;

static FourierPlan plans[KEPT_PLANS]; /* the most recently used first */
static int plan_count;

static int keep_plans(int count)
{
    if (plan_count > count && driver_wait() < 0) /* queued work may still read their tables */
        return -1;
    while (plan_count > count)
        cufft.cufftDestroy(plans[--plan_count].handle);
    return 0;
}

static cufftResult try_to_plan(FourierPlan *plan)
{
    Transform transform = plan->transform;
    DType working = is_complex(transform.source) ? transform.source : transform.target;
    cufftResult result = cufft.cufftCreate(&plan->handle);
    if (result != CUFFT_SUCCESS)
        return result;
    PyThreadState *thread = gate_release_gil();
    result = cufft.cufftSetAutoAllocation(plan->handle, false);
    if (result == CUFFT_SUCCESS)
        result = cufft.cufftXtMakePlanMany(plan->handle, (int)transform.rank, transform.lengths,
                                           nullptr, 1, 1, library_type(transform.source), nullptr,
                                           1, 1, library_type(transform.target), transform.count,
                                           &plan->work_bytes, library_type(working));
    gate_acquire_gil(thread);
    if (result != CUFFT_SUCCESS)
        cufft.cufftDestroy(plan->handle);
    return result;
}

static int add_plan(const Transform *transform)
{
    if (keep_plans(KEPT_PLANS - 1) < 0)
        return -1;
    FourierPlan plan = {.transform = *transform};
    cufftResult result = try_to_plan(&plan);
    /* cuFFT reports a lack of memory for its tables in either way. */
    if (result == CUFFT_ALLOC_FAILED || result == CUFFT_INTERNAL_ERROR) {
        if (keep_plans(0) < 0 || device_trim() < 0)
            return -1;
        result = try_to_plan(&plan);
    }
    if (cufft_check(result, "plan a transform") < 0)
        return -1;
    plans[plan_count++] = plan;
    return 0;
}

static const FourierPlan *find_plan(const Transform *transform)
{
    int place = 0;
    while (place < plan_count && memcmp(&plans[place].transform, transform, sizeof *transform) != 0)
        place++;
    if (place == plan_count) {
        if (add_plan(transform) < 0)
            return nullptr;
        place = plan_count - 1;
    }
    FourierPlan found = plans[place];
    memmove(plans + 1, plans, place * sizeof *plans);
    plans[0] = found;
    return plans;
}

int fourier_run(const Transform *transform, bool inverse, char *source, char *target)
{
    const FourierPlan *plan = driver_enter() < 0 ? nullptr : find_plan(transform);
    if (!plan)
        return -1;
    Block *work = nullptr;
    cufftResult result = CUFFT_SUCCESS;
    if (plan->work_bytes > 0) {
        work = scratch_new((int64_t)plan->work_bytes);
        if (!work)
            return -1;
        result = cufft.cufftSetWorkArea(plan->handle, work->data[SIDE_DEVICE]);
    }
    if (result == CUFFT_SUCCESS)
        result = cufft.cufftXtExec(plan->handle, source, target,
                                   inverse ? CUFFT_INVERSE : CUFFT_FORWARD);
    if (work)
        block_release(work);
    return cufft_check(result, "run a transform");
}
