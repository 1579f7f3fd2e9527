/* Each function here asks for the sizes of a routine's buffers, or else calls it. Symmetric
 * routines read the lower triangle. */
#include "gpu/routines.h"

#include "driver/cublas.h"

/* Runs of arguments that recur. `p` is the step's problem. */
#define HANDLES cusolver.handle, cusolver.options
#define TYPE library_type(p->dtype)
#define MATRIX TYPE, p->data[PART_MATRIX], p->rows
#define LOWER CUBLAS_FILL_MODE_LOWER

/* A routine of the 64-bit interface, which takes its query's arguments and then its buffers. */
#define QUERY(name, ...)                                                                           \
    cusolver.cusolverDnX##name##_bufferSize(HANDLES, __VA_ARGS__, TYPE, &step->device_bytes,       \
                                            &step->host_bytes)
#define BUFFERS                                                                                    \
    TYPE, step->device_buffer, step->device_bytes, step->host_buffer, step->host_bytes,            \
        p->data[PART_INFO]
#define QUERY_OR_CALL(name, ...)                                                                   \
    (step->is_query ? QUERY(name, __VA_ARGS__)                                                     \
                    : cusolver.cusolverDnX##name(HANDLES, __VA_ARGS__, BUFFERS))

/* A routine of the 32-bit interface, which has a function for each dtype. */
#define BY_DTYPE(real, complex, ...)                                                               \
    (p->dtype == FLOAT64 ? (real)(__VA_ARGS__) : (complex)(__VA_ARGS__))

static cusolverStatus_t from_cublas(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return CUSOLVER_STATUS_SUCCESS;
    return status == CUBLAS_STATUS_ALLOC_FAILED ? CUSOLVER_STATUS_ALLOC_FAILED
                                                : CUSOLVER_STATUS_EXECUTION_FAILED;
}

static cusolverEigMode_t mode_of(const Problem *p)
{
    return p->vectors == 'N' ? CUSOLVER_EIG_MODE_NOVECTOR : CUSOLVER_EIG_MODE_VECTOR;
}

static cusolverStatus_t getrf(Step *step)
{
    const Problem *p = &step->problem;
    if (step->is_query)
        return QUERY(getrf, p->rows, p->rows, MATRIX);
    return cusolver.cusolverDnXgetrf(HANDLES, p->rows, p->rows, MATRIX, p->data[PART_PIVOTS],
                                     BUFFERS);
}

static cusolverStatus_t gesv(Step *step)
{
    const Problem *p = &step->problem;
    cusolverStatus_t status = getrf(step);
    if (status != CUSOLVER_STATUS_SUCCESS || step->is_query)
        return status;
    return cusolver.cusolverDnXgetrs(HANDLES, CUBLAS_OP_N, p->rows, p->given_length / p->rows,
                                     MATRIX, p->data[PART_PIVOTS], TYPE, p->data[PART_GIVEN],
                                     p->rows, p->data[PART_SPARE_INFO]);
}

static cusolverStatus_t getrf_batched(Step *step)
{
    const Problem *p = &step->problem;
    int n = (int)p->rows;
    return from_cublas(BY_DTYPE(cublas.cublasDgetrfBatched, cublas.cublasZgetrfBatched,
                                cublas.handle, n, step->matrix_addresses, n,
                                p->data[PART_SHORT_PIVOTS], p->data[PART_INFO], (int)p->count));
}

static cusolverStatus_t gesv_batched(Step *step)
{
    const Problem *p = &step->problem;
    if (p->given_length / p->rows > INT_MAX)
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    cusolverStatus_t status = getrf_batched(step);
    if (status != CUSOLVER_STATUS_SUCCESS)
        return status;
    int n = (int)p->rows;
    int bad_argument = 0;
    return from_cublas(BY_DTYPE(cublas.cublasDgetrsBatched, cublas.cublasZgetrsBatched,
                                cublas.handle, CUBLAS_OP_N, n, (int)(p->given_length / n),
                                step->matrix_addresses, n, p->data[PART_SHORT_PIVOTS],
                                step->second_addresses, n, &bad_argument, (int)p->count));
}

static cusolverStatus_t potrf(Step *step)
{
    const Problem *p = &step->problem;
    return QUERY_OR_CALL(potrf, LOWER, p->rows, MATRIX);
}

static cusolverStatus_t potrf_batched(Step *step)
{
    const Problem *p = &step->problem;
    int n = (int)p->rows;
    return BY_DTYPE(cusolver.cusolverDnDpotrfBatched, cusolver.cusolverDnZpotrfBatched,
                    cusolver.handle, LOWER, n, step->matrix_addresses, n, p->data[PART_INFO],
                    (int)p->count);
}

static cusolverStatus_t geqrf(Step *step)
{
    const Problem *p = &step->problem;
    return QUERY_OR_CALL(geqrf, p->rows, p->columns, MATRIX, TYPE, p->data[PART_SCALES]);
}

static cusolverStatus_t geqrf_batched(Step *step)
{
    const Problem *p = &step->problem;
    int m = (int)p->rows;
    int bad_argument = 0;
    return from_cublas(BY_DTYPE(cublas.cublasDgeqrfBatched, cublas.cublasZgeqrfBatched,
                                cublas.handle, m, (int)p->columns, step->matrix_addresses, m,
                                step->second_addresses, &bad_argument, (int)p->count));
}

static cusolverStatus_t orgqr(Step *step)
{
    const Problem *p = &step->problem;
    if (p->rows > INT_MAX)
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    int m = (int)p->rows;
    int length = (int)(step->device_bytes / itemsize(p->dtype));
#define REFLECTORS                                                                                 \
    cusolver.handle, m, (int)p->columns, (int)p->given_length, p->data[PART_MATRIX], m,            \
        p->data[PART_GIVEN]
    if (!step->is_query)
        return BY_DTYPE(cusolver.cusolverDnDorgqr, cusolver.cusolverDnZungqr, REFLECTORS,
                        step->device_buffer, length, p->data[PART_INFO]);
    cusolverStatus_t status = BY_DTYPE(cusolver.cusolverDnDorgqr_bufferSize,
                                       cusolver.cusolverDnZungqr_bufferSize, REFLECTORS, &length);
    step->device_bytes = (size_t)length * itemsize(p->dtype);
    return status;
}

#define SYMMETRIC mode_of(p), LOWER, p->rows, MATRIX, CUDA_R_64F, p->data[PART_REAL_VALUES]

static cusolverStatus_t syev(Step *step)
{
    const Problem *p = &step->problem;
    return QUERY_OR_CALL(syevd, SYMMETRIC);
}

static cusolverStatus_t syev_batched(Step *step)
{
    const Problem *p = &step->problem;
    if (step->is_query)
        return cusolver.cusolverDnXsyevBatched_bufferSize(
            HANDLES, SYMMETRIC, TYPE, &step->device_bytes, &step->host_bytes, p->count);
    return cusolver.cusolverDnXsyevBatched(HANDLES, SYMMETRIC, BUFFERS, p->count);
}

/* There are at least as many rows as columns. The right vectors come as conjugated rows. */
static cusolverStatus_t gesvd(Step *step)
{
    const Problem *p = &step->problem;
    return QUERY_OR_CALL(gesvd, p->vectors, p->vectors, p->rows, p->columns, MATRIX, CUDA_R_64F,
                         p->data[PART_REAL_VALUES], TYPE, p->data[PART_LEFT_VECTORS], p->rows, TYPE,
                         p->data[PART_RIGHT_VECTORS], p->columns);
}

/* There are at most 32 rows and columns, and `vectors` is 'A'. The right ones come as columns. */
static cusolverStatus_t gesvdj_batched(Step *step)
{
    const Problem *p = &step->problem;
    int m = (int)p->rows;
    int n = (int)p->columns;
    int length = (int)(step->device_bytes / itemsize(p->dtype));
#define JACOBI                                                                                     \
    cusolver.handle, mode_of(p), m, n, p->data[PART_MATRIX], m, p->data[PART_REAL_VALUES],         \
        p->data[PART_LEFT_VECTORS], m, p->data[PART_RIGHT_VECTORS], n
    if (!step->is_query)
        return BY_DTYPE(cusolver.cusolverDnDgesvdjBatched, cusolver.cusolverDnZgesvdjBatched,
                        JACOBI, step->device_buffer, length, p->data[PART_INFO],
                        cusolver.jacobi_options, (int)p->count);
    cusolverStatus_t status = BY_DTYPE(cusolver.cusolverDnDgesvdjBatched_bufferSize,
                                       cusolver.cusolverDnZgesvdjBatched_bufferSize, JACOBI,
                                       &length, cusolver.jacobi_options, (int)p->count);
    step->device_bytes = (size_t)length * itemsize(p->dtype);
    return status;
}

/* A conjugate pair of vectors of a real matrix comes as its real and its imaginary part. */
static cusolverStatus_t geev(Step *step)
{
    const Problem *p = &step->problem;
    return QUERY_OR_CALL(geev, CUSOLVER_EIG_MODE_NOVECTOR, mode_of(p), p->rows, MATRIX, CUDA_C_64F,
                         p->data[PART_COMPLEX_VALUES], TYPE, nullptr, 1, TYPE,
                         p->data[PART_RIGHT_VECTORS], p->rows);
}

#define HAS(part) (1U << PART_##part)
#define SINGULAR_TRIPLES (HAS(LEFT_VECTORS) | HAS(REAL_VALUES) | HAS(RIGHT_VECTORS))

const Routine routines[] = {
    {"getrf", getrf, FORM_SINGLE, true, HAS(PIVOTS) | HAS(INFO)},
    {"getrf_batched", getrf_batched, FORM_LISTED, true, HAS(SHORT_PIVOTS) | HAS(INFO)},
    {"gesv", gesv, FORM_SINGLE, true, HAS(GIVEN) | HAS(PIVOTS) | HAS(SPARE_INFO) | HAS(INFO)},
    {"gesv_batched", gesv_batched, FORM_LISTED, true, HAS(GIVEN) | HAS(SHORT_PIVOTS) | HAS(INFO)},
    {"potrf", potrf, FORM_SINGLE, true, HAS(INFO)},
    {"potrf_batched", potrf_batched, FORM_LISTED, true, HAS(INFO)},
    {"geqrf", geqrf, FORM_SINGLE, false, HAS(SCALES) | HAS(INFO)},
    {"geqrf_batched", geqrf_batched, FORM_LISTED, false, HAS(SCALES)},
    {"orgqr", orgqr, FORM_SINGLE, false, HAS(GIVEN) | HAS(INFO)},
    {"syev", syev, FORM_SINGLE, true, HAS(REAL_VALUES) | HAS(INFO)},
    {"syev_batched", syev_batched, FORM_PACKED, true, HAS(REAL_VALUES) | HAS(INFO)},
    {"gesvd", gesvd, FORM_SINGLE, false, SINGULAR_TRIPLES | HAS(INFO)},
    {"gesvdj_batched", gesvdj_batched, FORM_PACKED, false, SINGULAR_TRIPLES | HAS(INFO)},
    {"geev", geev, FORM_SINGLE, true, HAS(COMPLEX_VALUES) | HAS(RIGHT_VECTORS) | HAS(INFO)},
    {nullptr},
};
