// log(p / q), and the logit, where q = 1 - p. The quotient is not formed, since its rounding would
// be all that is left near 1. If p * 2 ** -k = r is near q, it is k * log(2) + 2 * atanh((r - q) /
// (r + q)).
#pragma once

#include "portable.cuh"

BEGIN_PORTABLE

// 2 * atanh(s) / s, where x = s * s and |s| is at most 0.2007. Chebyshev interpolants.
static inline f32 atanh_ratio_f32(f32 x)
{
    const f32 coefficients[] = {3.04471466e-01F, 3.99520843e-01F, 6.66670550e-01F, 2.00000000e+00F};
    RETURN_POLYNOMIAL(f32, coefficients, x);
}

static inline f64 atanh_ratio_f64(f64 x)
{
    const f64 coefficients[] = {
        1.3870767016067315e-01, 1.3169109468591267e-01, 1.5391410483093729e-01,
        1.8181655376563144e-01, 2.2222224505948610e-01, 2.8571428553469541e-01,
        4.0000000000070651e-01, 6.6666666666666563e-01, 2.0000000000000000e+00};
    RETURN_POLYNOMIAL(f64, coefficients, x);
}

// The centre is within the normal range of float.
static inline bool logit_is_tail(f64 p)
{
    return !((p > 0x1p-126) & (p < 1));
}

static inline bool log_quotient_is_tail(f64 p, f64 q)
{
    return !((p > 0x1p-126) & (p < 0x1p126) & (q > 0x1p-126) & (q < 0x1p126));
}

// The difference of the bits of two numbers is, to within 0.087, that of their binary logarithms.
// `excess` is p - q, from before q was rounded.
#define DEFINE_CENTRES(Type, Bits, digits)                                                         \
    static inline Type log_quotient_centre_##Type(Type p, Type q, Type excess)                     \
    {                                                                                              \
        Bits k = (Bits)(bits_of_##Type(p) - bits_of_##Type(q) + ((Bits)1 << ((digits) - 1))) >>    \
                 (digits);                                                                         \
        Type r = Type##_of_bits(bits_of_##Type(p) - k * ((Bits)1 << (digits)));                    \
        Type s = (k == 0 ? excess : r - q) / (r + q);                                              \
        return MULTIPLY_ADD(s, atanh_ratio_##Type(s * s),                                          \
                            (Type)(int)k * (Type)0.6931471805599453);                              \
    }                                                                                              \
    static inline Type logit_centre_##Type(Type p)                                                 \
    {                                                                                              \
        return log_quotient_centre_##Type(p, 1 - p, 2 * p - 1);                                    \
    }                                                                                              \
    static inline Type log_quotient_##Type(Type p, Type q)                                         \
    {                                                                                              \
        return log_quotient_is_tail(p, q) ? (Type)log_quotient_tail(p, q)                          \
                                          : log_quotient_centre_##Type(p, q, p - q);               \
    }

OUT_OF_LINE f64 logit_tail(f64 p)
{
    return log(p / (1 - p));
}

OUT_OF_LINE f64 log_quotient_tail(f64 p, f64 q)
{
    f64 ratio = p / q;
    if (ratio > 0.5 && ratio < 2)
        return log1p((p - q) / q);
    return ratio > 0x1p-1022 && ratio < 0x1p1023 ? log(ratio) : log(p) - log(q);
}

DEFINE_CENTRES(f32, int, 23)
DEFINE_CENTRES(f64, i64, 52)

END_PORTABLE
