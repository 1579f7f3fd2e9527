#include "python/job.h"

#include "core/gate.h"

/* Takes over `array`, which may be nullptr. Returns its position. */
static int job_add(Job *job, PyObject *array, AccessMode mode)
{
    job->has_failed |= !array;
    if (!array)
        return NONE;
    job->arrays[job->count] = (Array *)array;
    job->accesses[job->count] = (Access){.view = &((Array *)array)->view, .mode = mode};
    return job->count++;
}

int job_input(Job *job, Array *array)
{
    return array ? job_add(job, Py_NewRef(array), ACCESS_READ) : NONE;
}

int job_output(Job *job, DType dtype, const Layout *shape)
{
    if (job->has_failed)
        return NONE;
    LOCAL_LAYOUT(layout);
    layout_copy(&layout, shape);
    layout_make_contiguous(&layout, 'C');
    gate_pass();
    Device device = view_device(job->accesses[0].view);
    return job_add(job, array_from_node(node_empty(dtype, device, &layout)), ACCESS_OVERWRITE);
}

int job_vector(Job *job, DType dtype, int64_t count)
{
    LOCAL_LAYOUT(layout);
    layout_append(&layout, count, 1);
    return job_output(job, dtype, &layout);
}

static Side job_side(const Job *job)
{
    return job->is_on_host ? SIDE_HOST : SIDE_DEVICE;
}

bool job_begin(Job *job)
{
    job->has_begun =
        !job->has_failed && accesses_begin(job->accesses, job->count, job_side(job)) == 0;
    return job->has_begun;
}

char *job_data(const Job *job, int position)
{
    return position == NONE ? nullptr : job->accesses[position].data;
}

PyObject *job_end(Job *job, int status, int result)
{
    bool is_done =
        job->has_begun && accesses_end(job->accesses, job->count, job_side(job), status) == 0;
    PyObject *array = is_done ? Py_NewRef(job->arrays[result]) : nullptr;
    for (int i = 0; i < job->count; i++)
        Py_DECREF(job->arrays[i]);
    return array;
}
