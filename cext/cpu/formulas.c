#include "cpu/formulas.h"

#include "../cuda/bessel.cuh"
#include "../cuda/erfinv.cuh"
#include "../cuda/expm1.cuh"
#include "../cuda/frexp.cuh"
#include "../cuda/log_quotient.cuh"
#include "../cuda/random.cuh"
#include "cpu/gamma.h"
#include "cpu/philox.h"

#define LOOP(name)                                                                                 \
    static void name(char **arguments, const Py_ssize_t *count,                                    \
                     const Py_ssize_t *Py_UNUSED(steps), void *Py_UNUSED(data))

/* Sets each result, which is argument `arity`, to an expression in OPERAND. */
#define FILL(Result, arity, expression)                                                            \
    char *const from[] = {arguments[0], arguments[1], arguments[(arity) - 1]};                     \
    Result *restrict results = (Result *)arguments[arity];                                         \
    for (Py_ssize_t i = 0, end = *count; i < end; i++)                                             \
    results[i] = (Result)(expression)

#define OPERAND(Type, k) (((const Type *)from[k])[i])

LOOP(philox_loop)
{
    const u32 *keys = (u32 *)arguments[0];
    const u64 *starts = (u64 *)arguments[1];
    const i64 *positions = (i64 *)arguments[2];
    i64 *words = (i64 *)arguments[3];
    for (i64 i = philox_vectors(words, keys, starts, positions, *count); i < *count; i++)
        words[i] = philox(keys[i], starts[i], positions[i]);
}

LOOP(log_quotient_loop_f32)
{
    FILL(f32, 2, log_quotient_f32(OPERAND(f32, 0), OPERAND(f32, 1)));
}

LOOP(log_quotient_loop_f64)
{
    FILL(f64, 2, log_quotient_f64(OPERAND(f64, 0), OPERAND(f64, 1)));
}

VECTORISED LOOP(box_muller_loop_f32)
{
    FILL(f32, 2, box_muller_f32(OPERAND(f32, 0), OPERAND(f32, 1)));
}

VECTORISED LOOP(box_muller_loop_f64)
{
    FILL(f64, 2, box_muller_f64(OPERAND(f64, 0), OPERAND(f64, 1)));
}

LOOP(up_to_loop)
{
    FILL(u64, 2, random_up_to(OPERAND(u64, 0), OPERAND(i64, 1)));
}

LOOP(place_loop)
{
    FILL(i64, 3, random_place(OPERAND(i64, 0), OPERAND(i64, 1), OPERAND(i64, 2)));
}

LOOP(gamma_loop)
{
    FILL(f64, 3, random_gamma(OPERAND(f64, 0), OPERAND(f64, 1), OPERAND(i64, 2)));
}

LOOP(poisson_loop)
{
    FILL(i64, 2, random_poisson(OPERAND(f64, 0), OPERAND(i64, 1)));
}

LOOP(binomial_loop)
{
    FILL(i64, 3, random_binomial(OPERAND(f64, 0), OPERAND(i64, 1), OPERAND(i64, 2)));
}

/* The first pass has no branch, and the last mends the few elements that needed one. */
#define DEFINE_CENTRE_AND_TAIL(name, Type)                                                         \
    VECTORISED LOOP(name##_##Type)                                                                 \
    {                                                                                              \
        FILL(Type, 1, name##_centre_##Type(OPERAND(Type, 0)));                                     \
        Py_ssize_t tails = 0;                                                                      \
        for (Py_ssize_t i = 0, end = *count; i < end; i++)                                         \
            tails += name##_is_tail(OPERAND(Type, 0));                                             \
        for (Py_ssize_t i = 0, end = *count; tails > 0 && i < end; i++) {                          \
            if (name##_is_tail(OPERAND(Type, 0)))                                                  \
                results[i] = (Type)name##_tail(OPERAND(Type, 0));                                  \
        }                                                                                          \
    }

DEFINE_CENTRE_AND_TAIL(bessel_i0, f64)
DEFINE_CENTRE_AND_TAIL(erfinv_ratio, f32)
DEFINE_CENTRE_AND_TAIL(erfinv_ratio, f64)
DEFINE_CENTRE_AND_TAIL(logit, f32)
DEFINE_CENTRE_AND_TAIL(logit, f64)
DEFINE_CENTRE_AND_TAIL(tgamma, f32)
DEFINE_CENTRE_AND_TAIL(tgamma, f64)

#define DEFINE_FREXP_LOOPS(Type)                                                                   \
    VECTORISED LOOP(mantissa_loop_##Type)                                                          \
    {                                                                                              \
        FILL(Type, 1, frexp_mantissa_##Type(OPERAND(Type, 0)));                                    \
    }                                                                                              \
    VECTORISED LOOP(exponent_loop_##Type)                                                          \
    {                                                                                              \
        FILL(int32_t, 1, frexp_exponent_##Type(OPERAND(Type, 0)));                                 \
    }

DEFINE_FREXP_LOOPS(f32)
DEFINE_FREXP_LOOPS(f64)

#define DEFINE_COMPLEX_EXPM1(Part)                                                                 \
    LOOP(complex_expm1_##Part)                                                                     \
    {                                                                                              \
        const Part *from = (Part *)arguments[0];                                                   \
        Part *to = (Part *)arguments[1];                                                           \
        for (Py_ssize_t i = 0; i < 2 * *count; i += 2) {                                           \
            Parts result = expm1_of_parts(from[i], from[i + 1]);                                   \
            to[i] = (Part)result.re;                                                               \
            to[i + 1] = (Part)result.im;                                                           \
        }                                                                                          \
    }

DEFINE_COMPLEX_EXPM1(f32)
DEFINE_COMPLEX_EXPM1(f64)

/* Unlike lgamma, it writes no global. */
static double log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

/* In the lower tail erfc magnifies the rounding of its argument, so that is made up for. */
static double normal_cdf(double x)
{
    const double root_half_rest = -4.833646656726457e-17;
    double rounded = -x * M_SQRT1_2;
    double tail = erfc(rounded) / 2;
    if (x > -1 || tail == 0)
        return tail;
    double lost = fma(-x, M_SQRT1_2, -rounded) - x * root_half_rest;
    return tail - tail * 2 * rounded * lost;
}

#define DEFINE_FLOAT_LOOPS(name, single, function)                                                 \
    LOOP(name##_f32)                                                                               \
    {                                                                                              \
        FILL(f32, 1, single(OPERAND(f32, 0)));                                                     \
    }                                                                                              \
    LOOP(name##_f64)                                                                               \
    {                                                                                              \
        FILL(f64, 1, function(OPERAND(f64, 0)));                                                   \
    }

DEFINE_FLOAT_LOOPS(erf, erff, erf)
DEFINE_FLOAT_LOOPS(erfc, erfcf, erfc)
DEFINE_FLOAT_LOOPS(lgamma, log_gamma, log_gamma)
DEFINE_FLOAT_LOOPS(normcdf, normal_cdf, normal_cdf)

#define FLOAT_FORMULA(name, dtype, Type) {OP_##name, {dtype, dtype}, name##_##Type}
#define FLOAT_FORMULAS(name) FLOAT_FORMULA(name, FLOAT32, f32), FLOAT_FORMULA(name, FLOAT64, f64)

static const Formula formulas[] = {
    {OP_philox, {UINT32, UINT64, INT64, INT64}, philox_loop},
    {OP_box_muller, {FLOAT32, FLOAT32, FLOAT32}, box_muller_loop_f32},
    {OP_box_muller, {FLOAT64, FLOAT64, FLOAT64}, box_muller_loop_f64},
    {OP_random_up_to, {UINT64, INT64, UINT64}, up_to_loop},
    {OP_random_place, {INT64, INT64, INT64, INT64}, place_loop},
    {OP_random_gamma, {FLOAT64, FLOAT64, INT64, FLOAT64}, gamma_loop},
    {OP_random_poisson, {FLOAT64, INT64, INT64}, poisson_loop},
    {OP_random_binomial, {FLOAT64, INT64, INT64, INT64}, binomial_loop},
    {OP_expm1, {COMPLEX64, COMPLEX64}, complex_expm1_f32},
    {OP_expm1, {COMPLEX128, COMPLEX128}, complex_expm1_f64},
    {OP_frexp_mantissa, {FLOAT32, FLOAT32}, mantissa_loop_f32},
    {OP_frexp_mantissa, {FLOAT64, FLOAT64}, mantissa_loop_f64},
    {OP_frexp_exponent, {FLOAT32, INT32}, exponent_loop_f32},
    {OP_frexp_exponent, {FLOAT64, INT32}, exponent_loop_f64},
    {OP_log_quotient, {FLOAT32, FLOAT32, FLOAT32}, log_quotient_loop_f32},
    {OP_log_quotient, {FLOAT64, FLOAT64, FLOAT64}, log_quotient_loop_f64},
    FLOAT_FORMULA(bessel_i0, FLOAT64, f64),
    FLOAT_FORMULAS(logit),
    FLOAT_FORMULAS(erfinv_ratio),
    FLOAT_FORMULAS(erf),
    FLOAT_FORMULAS(erfc),
    FLOAT_FORMULAS(lgamma),
    FLOAT_FORMULAS(tgamma),
    FLOAT_FORMULAS(normcdf),
};

const Formula *formula_find(Op op, DType first)
{
    const Formula *found = nullptr;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(formulas); i++) {
        if (formulas[i].op == op && (!found || found->signature[0] != first))
            found = &formulas[i];
    }
    return found;
}
