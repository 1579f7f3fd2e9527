// Lets one text serve as device code and as the C of cext/cpu/formulas.c. Files that include this
// keep to what the two languages share.
#pragma once

#ifdef __cplusplus

#include "math.cuh"

#define BEGIN_PORTABLE                                                                             \
    namespace ca                                                                                   \
    {
#define END_PORTABLE }
// Keeps a kernel that works on several elements at once from holding a copy for each.
#define OUT_OF_LINE static __noinline__
#define UNROLLED _Pragma("unroll")
#define MULTIPLY_ADD(a, b, c) ::fma(a, b, c)
#define HIGH_PRODUCT(a, b) __umul64hi(a, b)
#define LEADING_ZEROS(a) __clzll(a)
#define INVERSE_ROOT(a) ::rsqrt(a)
#define OVERLOADED(name, Type) name

// Square roots of positive numbers in the normal range of float, to within a few units of rounding.
inline float positive_root_f32(float x)
{
    return x * ::rsqrtf(x);
}

inline double positive_root_f64(double x)
{
    double inverse = ::rsqrtf(float(x));
    double root = x * inverse;
    double error = ::fma(-root, inverse, 1.0);
    return ::fma(root * error, ::fma(error, 0.375, 0.5), root);
}

#else

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef int64_t i64;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

#define BEGIN_PORTABLE
#define END_PORTABLE
#define OUT_OF_LINE static inline
#define UNROLLED _Pragma("GCC unroll 32")
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define HIGH_PRODUCT(a, b) ((u64)((__uint128_t)(a) * (b) >> 64))
#define LEADING_ZEROS(a) __builtin_clzll(a)
#define INVERSE_ROOT(a) (1 / sqrt(a))
#define OVERLOADED(name, Type) name##_##Type
#define positive_root_f32 sqrtf
#define positive_root_f64 sqrt

#endif

#define DEFINE_BIT_CASTS(Type, Bits)                                                               \
    static inline Bits bits_of_##Type(Type value)                                                  \
    {                                                                                              \
        Bits bits = 0;                                                                             \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return bits;                                                                               \
    }                                                                                              \
    static inline Type Type##_of_bits(Bits bits)                                                   \
    {                                                                                              \
        Type value = 0;                                                                            \
        memcpy(&value, &bits, sizeof bits);                                                        \
        return value;                                                                              \
    }

BEGIN_PORTABLE

DEFINE_BIT_CASTS(f32, u32)
DEFINE_BIT_CASTS(f64, u64)

END_PORTABLE

// Evaluates the polynomial of `coefficients`, highest power first.
#define RETURN_POLYNOMIAL(Type, coefficients, x)                                                   \
    const Type at = (x);                                                                           \
    Type sum = (coefficients)[0];                                                                  \
    UNROLLED                                                                                       \
    for (unsigned i = 1; i < sizeof(coefficients) / sizeof(Type); i++)                             \
        sum = MULTIPLY_ADD(sum, at, (coefficients)[i]);                                            \
    return sum
