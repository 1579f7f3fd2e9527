/* The matrix product, by one of three routes:
 * - NumPy's loops, on the CPU device and for small factors that are valid on the host;
 * - a recorded sum of products, where a BLAS has no routine or no data to reuse;
 * - cuBLAS. */
#include "core/gate.h"
#include "cpu/multiply.h"
#include "driver/cublas.h"
#include "gpu/gemm.h"
#include "graph/placement.h"
#include "graph/record.h"
#include "graph/run.h"
#include "python/libraries.h"
#include "python/promotion.h"
#include "python/topic.h"

enum {
    HOST_WORK_FACTOR = 8, /* multiplications for each element that `host_below` allows */
    TINY_WORK = 1 << 15,  /* multiplications, below which a launch is all that a product costs */
    THIN = 4 /* cuBLAS's tiles are mostly empty if two of three extents are this short */
};

typedef struct {
    Array *factors[2]; /* owned, of the product's dtype and on its device */
    Device device;
    Product product;
    Layout *result;
} Request;

static int describe(Request *request)
{
    return product_describe(&request->product, request->result,
                            &request->factors[LEFT]->view.layout,
                            &request->factors[RIGHT]->view.layout);
}

static bool is_valid_on_host(const View *view)
{
    return view->storage->value->kind == NODE_BLOCK && view_is_fresh(view, SIDE_HOST);
}

/* NumPy calls its BLAS for each dot product of a stack, which pays only if the vectors are long and
 * their elements adjacent. */
static bool is_stack_of_slow_dots(const Product *product)
{
    double work = product_work(product);
    bool are_adjacent =
        product->matrices[LEFT].column_stride == 1 && product->matrices[RIGHT].row_stride == 1;
    return product->rows == 1 && product->columns == 1 && work > (double)product->depth &&
           work >= TINY_WORK && (product->depth <= THIN || !are_adjacent);
}

static bool suits_host(const Request *request)
{
    if (request->device == DEVICE_CPU)
        return !is_stack_of_slow_dots(&request->product);
    return product_work(&request->product) < (double)host_below * HOST_WORK_FACTOR &&
           is_valid_on_host(&request->factors[LEFT]->view) &&
           is_valid_on_host(&request->factors[RIGHT]->view);
}

static bool suits_fusion(const Product *product)
{
    int thin = (product->rows <= THIN) + (product->depth <= THIN) + (product->columns <= THIN);
    return !is_inexact(product->dtype) || product->rows == 1 || product->depth == 1 ||
           product->columns == 1 || thin >= 2 || product_work(product) < TINY_WORK;
}

/* Fills `target`, or else `item`, on `side`. */
static int run(Request *request, Side side, const View *target, Item *item)
{
    Access accesses[] = {{.view = &request->factors[LEFT]->view, .mode = ACCESS_READ},
                         {.view = &request->factors[RIGHT]->view, .mode = ACCESS_READ},
                         {.view = target, .mode = ACCESS_OVERWRITE, .data = (char *)item}};
    int count = target ? PRODUCT_PARTS : RESULT;
    if (accesses_begin(accesses, count, side) < 0)
        return -1;
    for (int part = 0; part < PRODUCT_PARTS; part++)
        request->product.matrices[part].data = accesses[part].data;
    int status = (side == SIDE_HOST ? cpu_multiply : gemm)(&request->product);
    stats.kernels += status == 0;
    return accesses_end(accesses, count, side, status);
}

static PyObject *multiply_now(Request *request, Side side)
{
    DType dtype = request->product.dtype;
    if (request->result->ndim == 0) {
        Item item = {};
        if (run(request, side, nullptr, &item) < 0)
            return nullptr;
        return scalar_from_item(dtype, request->device, &item);
    }
    Array *result = library_result(dtype, request->device, request->result);
    if (result && run(request, side, &result->view, nullptr) < 0)
        Py_CLEAR(result);
    return (PyObject *)result;
}

static PyObject *multiply_on_cublas(Request *request)
{
    if (library_require(&cublas_library) < 0)
        return nullptr;
    for (int part = LEFT; part <= RIGHT; part++) {
        if (gemm_can_read(&request->product, part))
            continue;
        Node *factor = view_read(&request->factors[part]->view);
        PyObject *copy = array_from_node(copy_in_c_order_and_release(factor));
        if (!copy)
            return nullptr;
        Py_SETREF(request->factors[part], (Array *)copy);
        if (describe(request) < 0)
            return nullptr;
    }
    return multiply_now(request, SIDE_DEVICE);
}

/* A factor along the axes (batch..., rows, depth, columns), less those that a vector lacks. */
static Node *read_aligned(const Request *request, int part, DType dtype)
{
    const View *view = &request->factors[part]->view;
    bool has_rows = request->factors[LEFT]->view.layout.ndim > 1;
    bool has_columns = request->factors[RIGHT]->view.layout.ndim > 1;
    LOCAL_LAYOUT(layout);
    layout.offset = view->layout.offset;
    for (int axis = 0; axis < view->layout.ndim; axis++) {
        if (part == RIGHT && has_rows && axis == view->layout.ndim - 2)
            layout_append(&layout, 1, 0);
        layout_append(&layout, view->layout.shape[axis], view->layout.strides[axis]);
    }
    if (part == LEFT && has_columns)
        layout_append(&layout, 1, 0);
    return cast_and_release(view_read(&(View){view->storage, view->dtype, layout}), dtype);
}

static PyObject *multiply_lazily(const Request *request)
{
    DType dtype = request->product.dtype;
    if (request->result->ndim == MAX_DIMS)
        return PyErr_Format(PyExc_ValueError, "matmul takes at most %d axes", MAX_DIMS - 1);
    DType working = dtype == FLOAT16 ? FLOAT32 : dtype;
    Node *left = read_aligned(request, LEFT, working);
    Node *right = left ? read_aligned(request, RIGHT, working) : nullptr;
    Node *terms = map_and_release(dtype == BOOL ? OP_logical_and : OP_multiply, working,
                                  request->device, (Node *[]){left, right});
    if (!terms)
        return nullptr;
    int depth_axis = terms->layout.ndim - (request->factors[RIGHT]->view.layout.ndim > 1 ? 2 : 1);
    Node *sum = record_fold(dtype == BOOL ? OP_logical_or : OP_add, terms, bit(depth_axis), false);
    node_release(terms);
    sum = cast_and_release(sum, dtype);
    if (sum && !layout_is_contiguous(&sum->layout, 'C'))
        sum = copy_in_c_order_and_release(sum);
    return result_from_node(sum);
}

static PyObject *zeros(const Request *request)
{
    Item zero = {};
    if (request->result->ndim == 0)
        return scalar_from_item(request->product.dtype, request->device, &zero);
    gate_pass();
    return array_from_node(
        record_filled(request->product.dtype, zero, request->device, request->result));
}

static PyObject *multiply(Request *request)
{
    if (describe(request) < 0)
        return nullptr;
    if (product_work(&request->product) == 0)
        return zeros(request);
    gate_pass();
    if (suits_host(request))
        return multiply_now(request, SIDE_HOST);
    return suits_fusion(&request->product) ? multiply_lazily(request) : multiply_on_cublas(request);
}

static int open_factors(Request *request, Operand *operands)
{
    DType *dtype = &request->product.dtype;
    for (int part = LEFT; part <= RIGHT; part++) {
        if (operand_fix(&operands[part], operand_default_dtype(&operands[part])) < 0)
            return -1;
    }
    *dtype = (DType)operands[LEFT].type;
    if ((operands[RIGHT].type != (int)*dtype && resolve_common_dtype(dtype, operands) < 0) ||
        operands_device(operands, 2, nullptr, &request->device) < 0)
        return -1;
    for (int part = LEFT; part <= RIGHT; part++) {
        const Operand *operand = &operands[part];
        PyObject *factor =
            operand->kind == OPERAND_ARRAY && operand->type == (int)*dtype
                ? Py_NewRef(operand->object)
                : array_from_node(operand_read_array(operand, *dtype, request->device));
        if (!factor)
            return -1;
        request->factors[part] = (Array *)factor;
    }
    return 0;
}

static PyObject *matmul(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                        PyObject *keywords)
{
    static const char *const names[] = {"a", "b", nullptr};
    PyObject *values[2];
    Operand operands[2];
    if (parse_call("matmul", (Call){args, count, keywords}, names, 2, values) < 0 ||
        operands_open(operands, values, 2) < 0)
        return nullptr;
    LOCAL_LAYOUT(layout);
    Request request; /* not zeroed, since its batch axes are large and mostly unused */
    request.factors[LEFT] = request.factors[RIGHT] = nullptr;
    request.result = &layout;
    PyObject *result = open_factors(&request, operands) < 0 ? nullptr : multiply(&request);
    Py_XDECREF(request.factors[LEFT]);
    Py_XDECREF(request.factors[RIGHT]);
    operands_close(operands, 2);
    return result;
}

static int start(PyObject *Py_UNUSED(module))
{
    PyObject *ufunc = import_attribute("numpy", "matmul");
    int status = ufunc ? cpu_multiply_start(ufunc) : -1;
    Py_XDECREF(ufunc);
    return status;
}

const Topic matmul_topic = {
    .functions =
        (PyMethodDef[]){
            {"matmul", FASTCALL(matmul), DOC("matmul($module, a, b)", "The operator a @ b.")},
            {nullptr},
        },
    .start = start,
};
