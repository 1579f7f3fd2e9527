// The two results of frexp. Zeros, infinities and NaN are their own mantissas, with exponent 0.
#pragma once

#include "portable.cuh"

BEGIN_PORTABLE

// `bias` is the exponent field of 1. Scaling makes a subnormal number normal, so that its exponent
// can be read from its bits.
#define DEFINE_FREXP(Type, Bits, digits, bias)                                                     \
    static inline int exponent_field_##Type(Type x)                                                \
    {                                                                                              \
        return (int)(bits_of_##Type(x) >> (digits)) & (2 * (bias) + 1);                            \
    }                                                                                              \
    static inline Type normalized_##Type(Type x)                                                   \
    {                                                                                              \
        return x * (exponent_field_##Type(x) == 0 ? (Type)((Bits)1 << (digits)) : 1);              \
    }                                                                                              \
    static inline int OVERLOADED(frexp_exponent, Type)(Type x)                                     \
    {                                                                                              \
        int field = exponent_field_##Type(normalized_##Type(x));                                   \
        int lift = exponent_field_##Type(x) == 0 ? (digits) : 0;                                   \
        return field == 0 || field == 2 * (bias) + 1 ? 0 : field - lift - ((bias) - 1);            \
    }                                                                                              \
    static inline Type OVERLOADED(frexp_mantissa, Type)(Type x)                                    \
    {                                                                                              \
        Type normal = normalized_##Type(x);                                                        \
        int field = exponent_field_##Type(normal);                                                 \
        Bits shift = field == 0 || field == 2 * (bias) + 1 ? 0 : field - ((bias) - 1);             \
        return Type##_of_bits(bits_of_##Type(normal) - (shift << (digits)));                       \
    }

DEFINE_FREXP(f32, u32, 23, 127)
DEFINE_FREXP(f64, u64, 52, 1023)

END_PORTABLE
