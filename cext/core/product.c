#include "core/product.h"

static Layout batch_axes(const Layout *factor)
{
    return (Layout){(int)max64(factor->ndim - 2, 0), 0, factor->shape, factor->strides};
}

/* Counts axes from the last, which is 1. One that is missing or of extent 1 has stride 0. */
static int64_t stride_from_end(const Layout *layout, int position)
{
    int axis = layout->ndim - position;
    return axis < 0 || layout->shape[axis] == 1 ? 0 : layout->strides[axis];
}

static int check_factors(const Layout *left, const Layout *right)
{
    if (left->ndim == 0 || right->ndim == 0) {
        PyErr_Format(PyExc_ValueError, "matmul needs operands with axes, not shapes %s and %s",
                     shape_text(left).text, shape_text(right).text);
        return -1;
    }
    long long columns = left->shape[left->ndim - 1];
    long long rows = right->shape[max64(right->ndim - 2, 0)];
    if (columns == rows)
        return 0;
    PyErr_Format(PyExc_ValueError, "matmul: shapes %s and %s are not aligned: %lld is not %lld",
                 shape_text(left).text, shape_text(right).text, columns, rows);
    return -1;
}

int product_describe(Product *product, Layout *result, const Layout *left, const Layout *right)
{
    Layout stacks[] = {batch_axes(left), batch_axes(right)};
    if (check_factors(left, right) < 0 ||
        layout_broadcast_shapes(result, (const Layout *[]){&stacks[LEFT], &stacks[RIGHT]}, 2) < 0)
        return -1;
    product->batch_ndim = result->ndim;
    product->rows = left->ndim > 1 ? left->shape[left->ndim - 2] : 1;
    product->depth = left->shape[left->ndim - 1];
    product->columns = right->ndim > 1 ? right->shape[right->ndim - 1] : 1;
    if (left->ndim > 1)
        layout_append(result, product->rows, 0);
    if (right->ndim > 1)
        layout_append(result, product->columns, 0);
    if (layout_check_size(result, itemsize(product->dtype)) < 0)
        return -1;
    layout_make_contiguous(result, 'C');

    Matrix *matrices = product->matrices;
    matrices[LEFT] = (Matrix){nullptr, stride_from_end(left, 2), stride_from_end(left, 1)};
    matrices[RIGHT] = right->ndim > 1
                          ? (Matrix){nullptr, stride_from_end(right, 2), stride_from_end(right, 1)}
                          : (Matrix){nullptr, stride_from_end(right, 1), 0};
    matrices[RESULT] = (Matrix){nullptr, product->columns, 1};
    for (int axis = 0; axis < product->batch_ndim; axis++) {
        int position = product->batch_ndim - axis;
        product->batch[axis] =
            (BatchAxis){result->shape[axis],
                        {stride_from_end(&stacks[LEFT], position),
                         stride_from_end(&stacks[RIGHT], position), result->strides[axis]}};
    }
    return 0;
}

double product_work(const Product *product)
{
    double work = (double)product->rows * (double)product->depth * (double)product->columns;
    for (int axis = 0; axis < product->batch_ndim; axis++)
        work *= (double)product->batch[axis].extent;
    return work;
}

/* Whether one step along `outer` is the same as walking all of `inner`. */
static bool continues(BatchAxis outer, BatchAxis inner)
{
    for (int part = 0; part < PRODUCT_PARTS; part++) {
        if (outer.strides[part] != inner.extent * inner.strides[part])
            return false;
    }
    return true;
}

static void merge_batch_axes(Product *product)
{
    int count = 0;
    for (int axis = 0; axis < product->batch_ndim; axis++) {
        BatchAxis next = product->batch[axis];
        if (next.extent == 1)
            continue;
        if (count > 0 && continues(product->batch[count - 1], next))
            next.extent *= product->batch[--count].extent;
        product->batch[count++] = next;
    }
    /* A stack times a single matrix is one tall product. */
    const Matrix *matrices = product->matrices;
    BatchAxis rows = {product->rows, {matrices[LEFT].row_stride, 0, matrices[RESULT].row_stride}};
    if (count > 0 && matrices[LEFT].column_stride == 1 && matrices[LEFT].row_stride > 0 &&
        continues(product->batch[count - 1], rows))
        product->rows *= product->batch[--count].extent;
    product->batch_ndim = count;
}

static BatchAxis remove_longest_axis(Product *product)
{
    if (product->batch_ndim == 0)
        return (BatchAxis){.extent = 1};
    BatchAxis *longest = product->batch;
    for (int axis = 1; axis < product->batch_ndim; axis++) {
        if (product->batch[axis].extent > longest->extent)
            longest = &product->batch[axis];
    }
    BatchAxis removed = *longest;
    *longest = product->batch[--product->batch_ndim];
    return removed;
}

int product_run(Product *product, BatchFunction run, void *context)
{
    merge_batch_axes(product);
    BatchAxis inner = remove_longest_axis(product);
    int64_t calls = 1;
    for (int axis = 0; axis < product->batch_ndim; axis++)
        calls *= product->batch[axis].extent;
    for (int64_t call = 0; call < calls; call++) {
        char *data[PRODUCT_PARTS];
        for (int part = 0; part < PRODUCT_PARTS; part++)
            data[part] = product->matrices[part].data;
        int64_t rest = call;
        for (int axis = 0; axis < product->batch_ndim; axis++) {
            const BatchAxis *outer = &product->batch[axis];
            for (int part = 0; part < PRODUCT_PARTS; part++)
                data[part] +=
                    rest % outer->extent * outer->strides[part] * itemsize(product->dtype);
            rest /= outer->extent;
        }
        if (run(product, inner, data, context) < 0)
            return -1;
    }
    return 0;
}
