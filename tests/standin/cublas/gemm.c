/* cuBLAS's general matrix product. It copies its operands from the driver, which checks their
 * bounds, and multiplies them on the host. */
#include <complex.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

/* The driver links to this library, so its functions are looked up by name. */
#define DRIVER(name) ((typeof(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

typedef struct {
    char *data;
    cudaDataType type;
    size_t bytes;
    int64_t row_stride;
    int64_t column_stride;
} Matrix;

static size_t size_of(cudaDataType type)
{
    if (type == CUDA_R_16F || type == CUDA_R_32F)
        return type == CUDA_R_16F ? 2 : 4;
    return type == CUDA_C_64F ? 16 : 8;
}

#define TYPES(X)                                                                                   \
    X(CUDA_R_16F, _Float16)                                                                        \
    X(CUDA_R_32F, float)                                                                           \
    X(CUDA_R_64F, double)                                                                          \
    X(CUDA_C_32F, float complex)                                                                   \
    X(CUDA_C_64F, double complex)

static double complex load(const void *data, cudaDataType type, int64_t index)
{
#define LOAD(name, Type)                                                                           \
    if (type == (name))                                                                            \
        return ((const Type *)data)[index];
    TYPES(LOAD)
    abort();
}

static void store(void *data, cudaDataType type, int64_t index, double complex value)
{
#define STORE(name, Type)                                                                          \
    if (type == (name))                                                                            \
        ((Type *)data)[index] = (Type)value; /* NOLINT(bugprone-macro-parentheses) */
    TYPES(STORE)
}

static double complex element(const Matrix *matrix, int64_t row, int64_t column)
{
    return load(matrix->data, matrix->type,
                row * matrix->row_stride + column * matrix->column_stride);
}

/* `rows` and `columns` are those after the operation. */
static bool fetch(Matrix *matrix, const void *address, cudaDataType type,
                  cublasOperation_t operation, int64_t rows, int64_t columns, int64_t pitch)
{
    bool plain = operation == CUBLAS_OP_N;
    if (operation == CUBLAS_OP_C || pitch < (plain ? rows : columns))
        return false;
    *matrix = (Matrix){nullptr, type, 0, plain ? 1 : pitch, plain ? pitch : 1};
    matrix->bytes = ((rows - 1) * matrix->row_stride + (columns - 1) * matrix->column_stride + 1) *
                    size_of(type);
    matrix->data = malloc(matrix->bytes);
    return !DRIVER(cuMemcpyDtoH_v2)(matrix->data, (CUdeviceptr)address, matrix->bytes);
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t transa,
                               cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                               const void *alpha, const void *A, cudaDataType Atype, int64_t lda,
                               const void *B, cudaDataType Btype, int64_t ldb, const void *beta,
                               void *C, cudaDataType Ctype, int64_t ldc,
                               cublasComputeType_t computeType, cublasGemmAlgo_t algo)
{
    bool is_double = Ctype == CUDA_R_64F || Ctype == CUDA_C_64F;
    cudaDataType scale_type = Ctype == CUDA_R_16F ? CUDA_R_32F : Ctype;
    if (!handle || Atype != Ctype || Btype != Ctype || algo != CUBLAS_GEMM_DEFAULT ||
        computeType != (is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) ||
        load(beta, scale_type, 0) != 0)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    Matrix a = {};
    Matrix b = {};
    Matrix c = {};
    bool succeeded = fetch(&a, A, Atype, transa, m, k, lda) &&
                     fetch(&b, B, Btype, transb, k, n, ldb) &&
                     fetch(&c, C, Ctype, CUBLAS_OP_N, m, n, ldc);
    for (int64_t i = 0; succeeded && i < m * n; i++) {
        double complex sum = 0;
        for (int64_t term = 0; term < k; term++)
            sum += element(&a, i % m, term) * element(&b, term, i / m);
        store(c.data, Ctype, i % m + i / m * ldc, load(alpha, scale_type, 0) * sum);
    }
    succeeded = succeeded && !DRIVER(cuMemcpyHtoD_v2)((CUdeviceptr)C, c.data, c.bytes);
    free(a.data);
    free(b.data);
    free(c.data);
    return succeeded ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *A, cudaDataType Atype, int64_t lda, long long strideA,
    const void *B, cudaDataType Btype, int64_t ldb, long long strideB, const void *beta, void *C,
    cudaDataType Ctype, int64_t ldc, long long strideC, int64_t batchCount,
    cublasComputeType_t computeType, cublasGemmAlgo_t algo)
{
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t i = 0; i < batchCount && !status; i++) {
        int64_t step = i * (int64_t)size_of(Ctype);
        status = cublasGemmEx_64(handle, transa, transb, m, n, k, alpha,
                                 (const char *)A + step * strideA, Atype, lda,
                                 (const char *)B + step * strideB, Btype, ldb, beta,
                                 (char *)C + step * strideC, Ctype, ldc, computeType, algo);
    }
    return status;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    static char context;
    *handle = (cublasHandle_t)&context;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t)
{
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_NOT_SUPPORTED ? "the stand-in does not support the call"
                                                 : "an argument is invalid";
}
