/* Cuts a stack into steps that a routine can take, and lends each its scratch memory. */
#include "gpu/solver.h"

#include "core/gate.h"
#include "gpu/routines.h"
#include "gpu/scratch.h"

constexpr int64_t BUFFER_ALLOWANCE = 512 * MIB;

enum {
    LONGEST_STEP = 16384 /* some batched routines refuse twice as many matrices */
};

const Routine *solver_find(const char *name, const Problem *problem)
{
    bool is_valid = (problem->dtype == FLOAT64 || problem->dtype == COMPLEX128) &&
                    (problem->vectors == 'N' || problem->vectors == 'S' || problem->vectors == 'A');
    for (const Routine *routine = routines; is_valid && routine->name; routine++) {
        if (strcmp(routine->name, name) == 0 &&
            (!routine->is_square || problem->rows == problem->columns) &&
            solver_uses(routine, PART_GIVEN) == (problem->given_length > 0))
            return routine;
    }
    PyErr_Format(PyExc_ValueError, "there is no routine %s for these arrays", name);
    return nullptr;
}

bool solver_uses(const Routine *routine, Part part)
{
    return part == PART_MATRIX || (routine->parts & bit(part));
}

Share solver_share(const Problem *problem, Part part)
{
    int64_t rows = problem->rows;
    int64_t columns = problem->columns;
    int64_t rank = min64(rows, columns);
    int64_t left_count = problem->vectors == 'A' ? rows : rank;
    bool has_vectors = problem->vectors != 'N';
    const Share shares[PART_COUNT] = {
        [PART_MATRIX] = {problem->dtype, rows * columns},
        [PART_GIVEN] = {problem->dtype, problem->given_length},
        [PART_PIVOTS] = {INT64, rank},
        [PART_SHORT_PIVOTS] = {INT32, rank},
        [PART_SCALES] = {problem->dtype, rank},
        [PART_REAL_VALUES] = {FLOAT64, rank},
        [PART_COMPLEX_VALUES] = {COMPLEX128, rank},
        [PART_LEFT_VECTORS] = {problem->dtype, has_vectors ? rows * left_count : 0},
        [PART_RIGHT_VECTORS] = {problem->dtype, has_vectors ? columns * columns : 0},
        [PART_SPARE_INFO] = {INT32, 1},
        [PART_INFO] = {INT32, 1},
    };
    return shares[part];
}

/* Of `count` matrices from number `first`. They are nullptr if the part is not used. */
static void list_addresses(void **addresses, const Problem *problem, Part part, int64_t first,
                           int64_t count)
{
    Share share = solver_share(problem, part);
    int64_t bytes = share.length * itemsize(share.dtype);
    char *data = problem->data[part];
    for (int64_t i = 0; i < count; i++)
        addresses[i] = data ? data + (first + i) * bytes : nullptr;
}

/* Sets the sizes of the step's buffers, and shortens it until they are modest. */
static int measure(const Routine *routine, Step *step)
{
    if (routine->form == FORM_LISTED) {
        step->device_bytes = step->host_bytes = 2 * step->problem.count * sizeof(char *);
        return 0;
    }
    step->is_query = true;
    cusolverStatus_t status = routine->call(step);
    while (step->problem.count > 1 &&
           (status != CUSOLVER_STATUS_SUCCESS || step->device_bytes > BUFFER_ALLOWANCE)) {
        step->problem.count /= 2;
        status = routine->call(step);
    }
    step->is_query = false;
    return cusolver_check(status, "size its buffers");
}

static int upload_addresses(const Routine *routine, Step *step)
{
    const Problem *problem = &step->problem;
    Part second = solver_uses(routine, PART_GIVEN) ? PART_GIVEN : PART_SCALES;
    void **addresses = (void **)step->host_buffer;
    list_addresses(addresses, problem, PART_MATRIX, 0, problem->count);
    list_addresses(addresses + problem->count, problem, second, 0, problem->count);
    step->matrix_addresses = step->device_buffer;
    step->second_addresses = (void *)((char **)step->device_buffer + problem->count);
    /* Pageable memory has been read by the time this returns. */
    return driver_check(driver.cuMemcpyHtoDAsync((CUdeviceptr)step->device_buffer,
                                                 step->host_buffer, step->host_bytes, nullptr),
                        "copy to the GPU");
}

static int call(const Routine *routine, Step *step)
{
    if (routine->form == FORM_LISTED && upload_addresses(routine, step) < 0)
        return -1;
    PyThreadState *thread = gate_release_gil();
    cusolverStatus_t status = routine->call(step);
    gate_acquire_gil(thread);
    if (cusolver_check(status, "factorize a matrix") < 0)
        return -1;
    /* Queued work may still use the host buffer. */
    return routine->form != FORM_LISTED && step->host_bytes > 0 ? driver_wait() : 0;
}

static int run_step(const Routine *routine, Step *step)
{
    if (measure(routine, step) < 0)
        return -1;
    Block *scratch = scratch_new(max64((int64_t)step->device_bytes, 1));
    if (!scratch)
        return -1;
    step->device_buffer = scratch->data[SIDE_DEVICE];
    step->host_buffer = allocate(step->host_bytes);
    int status = step->host_buffer ? call(routine, step) : -1;
    PyMem_Free(step->host_buffer);
    block_release(scratch);
    return status;
}

int solver_run(const Routine *routine, const Problem *problem)
{
    if (driver_enter() < 0)
        return -1;
    /* Batched routines may count the elements of a whole step in 32 bits. */
    int64_t elements = max64(problem->rows * problem->columns, problem->given_length);
    int64_t count =
        routine->form == FORM_SINGLE ? 1 : clamp64(INT32_MAX / elements, 1, LONGEST_STEP);
    for (int64_t first = 0; first < problem->count; first += count) {
        Step step = {.problem = *problem};
        step.problem.count = min64(count, problem->count - first);
        for (Part part = 0; part < PART_COUNT; part++)
            list_addresses(&step.problem.data[part], problem, part, first, 1);
        if (run_step(routine, &step) < 0)
            return -1;
        count = step.problem.count;
    }
    return 0;
}
