/* cuBLAS reads matrices by columns, so it sees the transposes of ours, and computes the transposed
 * product with the factors swapped. */
#include "gpu/gemm.h"

#include "core/cast.h"
#include "driver/cublas.h"

typedef struct {
    cublasOperation_t operation;
    int64_t pitch; /* 0 if the matrix has neither adjacent columns nor adjacent rows */
} Form;

static Form form_of(const Product *product, int part)
{
    Matrix matrix = product->matrices[part];
    int64_t rows = part == LEFT ? product->rows : product->depth;
    int64_t columns = part == LEFT ? product->depth : product->columns;
    if (matrix.column_stride == 1 && matrix.row_stride >= columns)
        return (Form){CUBLAS_OP_N, matrix.row_stride};
    if (matrix.row_stride == 1 && matrix.column_stride >= rows)
        return (Form){CUBLAS_OP_T, matrix.column_stride};
    return (Form){CUBLAS_OP_N, 0};
}

bool gemm_can_read(const Product *product, int part)
{
    for (int axis = 0; axis < product->batch_ndim; axis++) {
        if (product->batch[axis].strides[part] < 0)
            return false;
    }
    return form_of(product, part).pitch > 0;
}

static int multiply_batch(const Product *product, BatchAxis axis, char **data,
                          void *Py_UNUSED(context))
{
    DType working = product->dtype == FLOAT16 ? FLOAT32 : product->dtype;
    alignas(16) Item one = item_from_int64(working, 1);
    alignas(16) Item zero = item_from_int64(working, 0);
    cublasComputeType_t compute =
        component_dtype(working) == FLOAT64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    cudaDataType type = library_type(product->dtype);
    Form left = form_of(product, LEFT);
    Form right = form_of(product, RIGHT);
    int64_t columns = product->columns;
    cublasStatus_t status =
        axis.extent == 1
            ? cublas.cublasGemmEx_64(cublas.handle, right.operation, left.operation, columns,
                                     product->rows, product->depth, &one, data[RIGHT], type,
                                     right.pitch, data[LEFT], type, left.pitch, &zero, data[RESULT],
                                     type, columns, compute, CUBLAS_GEMM_DEFAULT)
            : cublas.cublasGemmStridedBatchedEx_64(
                  cublas.handle, right.operation, left.operation, columns, product->rows,
                  product->depth, &one, data[RIGHT], type, right.pitch, axis.strides[RIGHT],
                  data[LEFT], type, left.pitch, axis.strides[LEFT], &zero, data[RESULT], type,
                  columns, axis.strides[RESULT], axis.extent, compute, CUBLAS_GEMM_DEFAULT);
    return cublas_check(status, "multiply matrices");
}

int gemm(Product *product)
{
    return driver_enter() < 0 ? -1 : product_run(product, multiply_batch, nullptr);
}
