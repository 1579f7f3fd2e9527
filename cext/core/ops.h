/* The scalar operations. docs/architecture.md says how to add one. */
#pragma once

#include "core/dtype.h"

/* Rough costs in simple instructions. They guide fusion and never affect results. */
enum {
    CHEAP = 1,
    SLOW = 6,
    DEAR = 16
};

/* The dtypes for which host and device give the same bits, so that either may do the work. */
typedef enum {
    EXACT,
    EXACT_IF_REAL,
    EXACT_IF_INTEGER
} Exactness;

/* X(name, arity, cost, exactness). The name is that of NumPy's ufunc and of the device function.
 * The extrema stay together, and so do the comparisons: each is tested for as a range. */
#define UFUNC_OPS(X)                                                                               \
    X(add, 2, CHEAP, EXACT)                                                                        \
    X(subtract, 2, CHEAP, EXACT)                                                                   \
    X(multiply, 2, CHEAP, EXACT_IF_REAL)                                                           \
    X(divide, 2, SLOW, EXACT_IF_REAL)                                                              \
    X(floor_divide, 2, DEAR, EXACT)                                                                \
    X(remainder, 2, DEAR, EXACT)                                                                   \
    X(fmod, 2, DEAR, EXACT)                                                                        \
    X(power, 2, 2 * DEAR, EXACT_IF_INTEGER)                                                        \
    X(float_power, 2, 2 * DEAR, EXACT_IF_INTEGER)                                                  \
    X(negative, 1, CHEAP, EXACT)                                                                   \
    X(positive, 1, CHEAP, EXACT)                                                                   \
    X(absolute, 1, CHEAP, EXACT_IF_REAL)                                                           \
    X(fabs, 1, CHEAP, EXACT)                                                                       \
    X(sign, 1, CHEAP, EXACT_IF_REAL)                                                               \
    X(conjugate, 1, CHEAP, EXACT)                                                                  \
    X(square, 1, CHEAP, EXACT_IF_REAL)                                                             \
    X(reciprocal, 1, SLOW, EXACT_IF_REAL)                                                          \
    X(sqrt, 1, SLOW, EXACT_IF_REAL)                                                                \
    X(cbrt, 1, DEAR, EXACT_IF_INTEGER)                                                             \
    X(exp, 1, DEAR, EXACT_IF_INTEGER)                                                              \
    X(exp2, 1, DEAR, EXACT_IF_INTEGER)                                                             \
    X(expm1, 1, DEAR, EXACT_IF_INTEGER)                                                            \
    X(log, 1, DEAR, EXACT_IF_INTEGER)                                                              \
    X(log2, 1, DEAR, EXACT_IF_INTEGER)                                                             \
    X(log10, 1, DEAR, EXACT_IF_INTEGER)                                                            \
    X(log1p, 1, DEAR, EXACT_IF_INTEGER)                                                            \
    X(logaddexp, 2, 2 * DEAR, EXACT_IF_INTEGER)                                                    \
    X(logaddexp2, 2, 2 * DEAR, EXACT_IF_INTEGER)                                                   \
    X(sin, 1, DEAR, EXACT_IF_INTEGER)                                                              \
    X(cos, 1, DEAR, EXACT_IF_INTEGER)                                                              \
    X(tan, 1, DEAR, EXACT_IF_INTEGER)                                                              \
    X(arcsin, 1, DEAR, EXACT_IF_INTEGER)                                                           \
    X(arccos, 1, DEAR, EXACT_IF_INTEGER)                                                           \
    X(arctan, 1, DEAR, EXACT_IF_INTEGER)                                                           \
    X(arctan2, 2, DEAR, EXACT_IF_INTEGER)                                                          \
    X(hypot, 2, DEAR, EXACT_IF_INTEGER)                                                            \
    X(sinh, 1, DEAR, EXACT_IF_INTEGER)                                                             \
    X(cosh, 1, DEAR, EXACT_IF_INTEGER)                                                             \
    X(tanh, 1, DEAR, EXACT_IF_INTEGER)                                                             \
    X(arcsinh, 1, DEAR, EXACT_IF_INTEGER)                                                          \
    X(arccosh, 1, DEAR, EXACT_IF_INTEGER)                                                          \
    X(arctanh, 1, DEAR, EXACT_IF_INTEGER)                                                          \
    X(deg2rad, 1, CHEAP, EXACT)                                                                    \
    X(rad2deg, 1, CHEAP, EXACT)                                                                    \
    X(floor, 1, CHEAP, EXACT)                                                                      \
    X(ceil, 1, CHEAP, EXACT)                                                                       \
    X(trunc, 1, CHEAP, EXACT)                                                                      \
    X(rint, 1, CHEAP, EXACT)                                                                       \
    X(isnan, 1, CHEAP, EXACT)                                                                      \
    X(isinf, 1, CHEAP, EXACT)                                                                      \
    X(isfinite, 1, CHEAP, EXACT)                                                                   \
    X(signbit, 1, CHEAP, EXACT)                                                                    \
    X(copysign, 2, CHEAP, EXACT)                                                                   \
    X(nextafter, 2, SLOW, EXACT)                                                                   \
    X(spacing, 1, SLOW, EXACT)                                                                     \
    X(ldexp, 2, SLOW, EXACT)                                                                       \
    X(heaviside, 2, CHEAP, EXACT)                                                                  \
    X(maximum, 2, CHEAP, EXACT)                                                                    \
    X(minimum, 2, CHEAP, EXACT)                                                                    \
    X(fmax, 2, CHEAP, EXACT)                                                                       \
    X(fmin, 2, CHEAP, EXACT)                                                                       \
    X(equal, 2, CHEAP, EXACT)                                                                      \
    X(not_equal, 2, CHEAP, EXACT)                                                                  \
    X(less, 2, CHEAP, EXACT)                                                                       \
    X(less_equal, 2, CHEAP, EXACT)                                                                 \
    X(greater, 2, CHEAP, EXACT)                                                                    \
    X(greater_equal, 2, CHEAP, EXACT)                                                              \
    X(logical_and, 2, CHEAP, EXACT)                                                                \
    X(logical_or, 2, CHEAP, EXACT)                                                                 \
    X(logical_xor, 2, CHEAP, EXACT)                                                                \
    X(logical_not, 1, CHEAP, EXACT)                                                                \
    X(bitwise_and, 2, CHEAP, EXACT)                                                                \
    X(bitwise_or, 2, CHEAP, EXACT)                                                                 \
    X(bitwise_xor, 2, CHEAP, EXACT)                                                                \
    X(invert, 1, CHEAP, EXACT)                                                                     \
    X(left_shift, 2, CHEAP, EXACT)                                                                 \
    X(right_shift, 2, CHEAP, EXACT)                                                                \
    X(bitwise_count, 1, CHEAP, EXACT)                                                              \
    X(gcd, 2, 4 * DEAR, EXACT)                                                                     \
    X(lcm, 2, 4 * DEAR, EXACT)

/* Operations that NumPy has no ufunc for. cpu/loops.c finds their host loops. */
#define OWN_OPS(X)                                                                                 \
    X(cast, 1, CHEAP, EXACT)                                                                       \
    X(where, 3, CHEAP, EXACT)                                                                      \
    X(real, 1, 0, EXACT)                                                                           \
    X(imag, 1, 0, EXACT)                                                                           \
    X(make_complex, 2, 0, EXACT)

/* The functions of cuda/random.cuh. Their host loops, and those below, are in cpu/formulas.c. */
#define RANDOM_OPS(X)                                                                              \
    X(philox, 3, 8, EXACT)                                                                         \
    X(box_muller, 2, 12, EXACT_IF_INTEGER)                                                         \
    X(random_up_to, 2, 4, EXACT)                                                                   \
    X(random_place, 3, 4 * DEAR, EXACT)                                                            \
    X(random_gamma, 3, 2 * DEAR, EXACT_IF_INTEGER)                                                 \
    X(random_poisson, 2, 8 * DEAR, EXACT_IF_INTEGER)                                               \
    X(random_binomial, 3, 8 * DEAR, EXACT_IF_INTEGER)

/* The functions of cuda/special.cuh. */
#define SPECIAL_OPS(X)                                                                             \
    X(frexp_mantissa, 1, SLOW, EXACT)                                                              \
    X(frexp_exponent, 1, SLOW, EXACT)                                                              \
    X(bessel_i0, 1, DEAR, EXACT_IF_INTEGER)                                                        \
    X(log_quotient, 2, DEAR, EXACT_IF_INTEGER)                                                     \
    X(logit, 1, DEAR, EXACT_IF_INTEGER)                                                            \
    X(erf, 1, DEAR, EXACT_IF_INTEGER)                                                              \
    X(erfc, 1, 2 * DEAR, EXACT_IF_INTEGER)                                                         \
    X(erfinv_ratio, 1, DEAR, EXACT_IF_INTEGER)                                                     \
    X(lgamma, 1, 4 * DEAR, EXACT_IF_INTEGER)                                                       \
    X(tgamma, 1, 4 * DEAR, EXACT_IF_INTEGER)                                                       \
    X(normcdf, 1, 2 * DEAR, EXACT_IF_INTEGER)

/* What only cpu/rewrite.c makes. `clip` limits integers to two scalars. */
#define HOST_OPS(X) X(clip, 3, CHEAP, EXACT)

#define ALL_OPS(X) UFUNC_OPS(X) OWN_OPS(X) RANDOM_OPS(X) SPECIAL_OPS(X) HOST_OPS(X)

#define OP_ENUMERATOR(name, arity, cost, exactness) OP_##name,
typedef enum {
    ALL_OPS(OP_ENUMERATOR) OP_COUNT
} Op;

enum {
    UFUNC_COUNT = OP_cast,
    MAX_ARITY = 3
};

typedef struct {
    const char *name;
    int arity;
    int cost;
    Exactness exactness;
} OpInfo;

extern const OpInfo ops[OP_COUNT];

/* How a reduction combines elements. Only FOLD uses its Op, which is foldable. */
typedef enum {
    REDUCE_FOLD,
    REDUCE_ARGMAX,
    REDUCE_ARGMIN,
    REDUCE_DEVIANCE /* the sum of squared distances from the mean */
} Reduction;

static inline bool is_search(Reduction reduction)
{
    return reduction == REDUCE_ARGMAX || reduction == REDUCE_ARGMIN;
}

/* `dtype` is that of the operation's first operand. */
int op_cost(Op op, DType dtype);
bool op_is_exact(Op op, DType dtype);

static inline bool op_is_comparison(Op op)
{
    return op >= OP_equal && op <= OP_greater_equal;
}

/* The file of cuda/, less its suffix, that only some kernels need and that has `op`; or nullptr. */
const char *op_header(Op op);

/* Whether `op` may be folded in any order. */
bool op_is_foldable(Op op);

/* The element that leaves every other unchanged under a foldable `op`. */
Item op_identity(Op op, DType dtype);

/* The dtype in which a fold keeps its running value: sums of float32 need more digits. */
DType fold_dtype(Op op, DType dtype);
