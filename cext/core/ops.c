#include "core/ops.h"

#include <math.h>

#include "core/cast.h"

#define OP_INFO(name, arity, cost, exactness) {#name, arity, cost, exactness},
const OpInfo ops[OP_COUNT] = {ALL_OPS(OP_INFO)};

int op_cost(Op op, DType dtype)
{
    if (!is_complex(dtype))
        return ops[op].cost;
    if (op == OP_absolute || op == OP_sign)
        return DEAR;
    return ops[op].cost * (ops[op].exactness == EXACT ? 2 : 4);
}

bool op_is_exact(Op op, DType dtype)
{
    if (ops[op].exactness == EXACT_IF_INTEGER)
        return !is_inexact(dtype);
    return ops[op].exactness == EXACT || !is_complex(dtype);
}

#define OP_CASE(name, arity, cost, exactness) case OP_##name:

const char *op_header(Op op)
{
    switch (op) {
        RANDOM_OPS(OP_CASE)
        return "random";
        SPECIAL_OPS(OP_CASE)
        return "special";
    default:
        return nullptr;
    }
}

bool op_is_foldable(Op op)
{
    switch (op) {
    case OP_add:
    case OP_multiply:
    case OP_maximum:
    case OP_minimum:
    case OP_fmax:
    case OP_fmin:
    case OP_logical_and:
    case OP_logical_or:
    case OP_logical_xor:
    case OP_bitwise_and:
    case OP_bitwise_or:
    case OP_bitwise_xor:
        return true;
    default:
        return false;
    }
}

static Item extreme_item(DType dtype, bool highest)
{
    if (is_inexact(dtype)) {
        double infinity = highest ? INFINITY : -INFINITY;
        return cast_item(dtype, COMPLEX128, &(Item){.parts = {infinity, infinity}});
    }
    uint64_t sign_bit = is_signed(dtype) ? bit(8 * itemsize(dtype) - 1) : 0;
    return cast_item(dtype, UINT64, &(Item){.uint64 = highest ? ~sign_bit : sign_bit});
}

Item op_identity(Op op, DType dtype)
{
    switch (op) {
    case OP_multiply:
    case OP_logical_and:
        return item_from_int64(dtype, 1);
    case OP_bitwise_and:
        return item_from_int64(dtype, -1);
    case OP_maximum:
    case OP_minimum:
        return extreme_item(dtype, op == OP_minimum);
    case OP_fmax:
    case OP_fmin:
        if (is_inexact(dtype))
            return item_from_double(dtype, NAN);
        return extreme_item(dtype, op == OP_fmin);
    default:
        return item_from_int64(dtype, 0);
    }
}

DType fold_dtype(Op op, DType dtype)
{
    if (op != OP_add || !is_inexact(dtype))
        return dtype;
    return is_complex(dtype) ? COMPLEX128 : FLOAT64;
}
