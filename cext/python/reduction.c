#include "python/reduction.h"

#include "core/cast.h"
#include "graph/record.h"
#include "python/promotion.h"

/* Takes over `source`. */
static Node *fold(Op op, const Request *request, Node *source)
{
    Node *result = source ? record_fold(op, source, request->axes, request->keepdims) : nullptr;
    node_release(source);
    return result;
}

static Node *read_mask(const Request *request, const Layout *shape)
{
    Node *mask = operand_read(&request->mask, BOOL, request->device);
    Node *broadcast = mask ? record_broadcast(mask, request->device, shape) : nullptr;
    node_release(mask);
    return broadcast;
}

/* The source in `dtype`, with what the mask leaves out replaced by the identity of `op`. */
static Node *read_source(Op op, const Request *request, DType dtype)
{
    Node *source = operand_read_array(&request->source, dtype, request->device);
    if (dtype == FLOAT16) /* as in NumPy, running values have more digits */
        source = cast_and_release(source, FLOAT32);
    if (!source || !request->mask.object)
        return source;
    Node *mask = read_mask(request, &source->layout);
    Node *identity = mask ? node_constant(source->dtype, op_identity(op, source->dtype)) : nullptr;
    return map_and_release(OP_where, source->dtype, request->device,
                           (Node *[]){mask, source, identity});
}

static DType fold_result_dtype(Op op, const Request *request)
{
    DType dtype = (DType)request->source.type;
    if (op == OP_logical_and || op == OP_logical_or || op == OP_logical_xor)
        return BOOL;
    if (request->dtype != DTYPE_COUNT)
        return request->dtype;
    if (op != OP_add && op != OP_multiply)
        return dtype;
    if (request->out && is_inexact(request->out->view.dtype) && request->out->view.dtype > dtype)
        return request->out->view.dtype;
    if (is_inexact(dtype))
        return dtype;
    return dtypes[dtype].kind == 'u' ? UINT64 : INT64;
}

Node *reduce_fold(Op op, Request *request)
{
    DType dtype = fold_result_dtype(op, request);
    bool has_initial = request->initial.object != nullptr;
    if (check_has_loop(op, dtype) < 0 || warn_of_cast(request->source.type, dtype) < 0 ||
        (has_initial && operand_fix(&request->initial, dtype) < 0))
        return nullptr;
    Node *source = read_source(op, request, dtype);
    bool has_identity =
        has_initial || (op != OP_maximum && op != OP_minimum && op != OP_fmax && op != OP_fmin);
    if (source && !has_identity &&
        (request->mask.object || reduced_length(&source->layout, request->axes) == 0)) {
        PyErr_Format(PyExc_ValueError,
                     "%s has no identity, so reducing shape %s %s needs 'initial'", ops[op].name,
                     shape_text(&source->layout).text,
                     request->mask.object ? "with a mask" : "over an empty axis");
        node_release(source);
        return nullptr;
    }
    Node *result = fold(op, request, source);
    if (result && has_initial) {
        Node *initial = cast_and_release(operand_read(&request->initial, dtype, request->device),
                                         result->dtype);
        result = map_and_release(op, result->dtype, request->device, (Node *[]){initial, result});
    }
    return cast_and_release(result, dtype);
}

/* How many elements of `source` go into each result. */
static Node *count_terms(const Request *request, const Node *source, DType dtype)
{
    if (!request->mask.object)
        return node_constant(
            dtype, item_from_int64(dtype, reduced_length(&source->layout, request->axes)));
    Node *counted = cast_and_release(read_mask(request, &source->layout), INT64);
    return cast_and_release(fold(OP_add, request, counted), dtype);
}

Node *reduce_mean(Op op, Request *request)
{
    DType given = (DType)request->source.type;
    DType dtype = request->dtype;
    if (dtype == DTYPE_COUNT)
        dtype = is_inexact(given) ? given : FLOAT64;
    Node *source = warn_of_cast(given, dtype) < 0 ? nullptr : read_source(op, request, dtype);
    if (!source)
        return nullptr;
    DType working = is_inexact(dtype) ? source->dtype : FLOAT64;
    Node *count = count_terms(request, source, working);
    Node *total =
        count ? cast_and_release(fold(op, request, node_retain(source)), working) : nullptr;
    node_release(source);
    return cast_and_release(
        map_and_release(OP_divide, working, request->device, (Node *[]){total, count}), dtype);
}

static Node *first_positions(const Request *request, const Node *source)
{
    LOCAL_LAYOUT(layout);
    reduced_layout(&layout, &source->layout, request->axes, request->keepdims);
    return record_filled(INT64, (Item){}, request->device, &layout);
}

Node *reduce_search(Op op, Request *request)
{
    Node *source = read_source(op, request, (DType)request->source.type);
    if (!source)
        return nullptr;
    int64_t length = reduced_length(&source->layout, request->axes);
    Reduction reduction = op == OP_maximum ? REDUCE_ARGMAX : REDUCE_ARGMIN;
    Node *result = nullptr;
    if (length == 0)
        PyErr_Format(PyExc_ValueError, "attempt to search an empty sequence: shape %s",
                     shape_text(&source->layout).text);
    else if (length == 1)
        result = first_positions(request, source);
    else
        result = record_reduce(reduction, op, source, request->axes, request->keepdims);
    node_release(source);
    return result;
}

Node *reduce_deviance(Op op, Request *request)
{
    if (is_complex((DType)request->source.type))
        return (Node *)PyErr_Format(PyExc_TypeError, "deviance() takes real values");
    Node *source = read_source(op, request, FLOAT64);
    if (!source)
        return nullptr;
    if (reduced_length(&source->layout, request->axes) <= 1) /* 0, but NaN unless it is finite */
        return fold(op, request,
                    map_and_release(OP_subtract, FLOAT64, request->device,
                                    (Node *[]){source, node_retain(source)}));
    Node *result = record_reduce(REDUCE_DEVIANCE, op, source, request->axes, request->keepdims);
    node_release(source);
    return result;
}
