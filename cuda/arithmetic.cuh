// NumPy's arithmetic, comparisons and bit operations on booleans, integers and floats.
#pragma once

#include "math.cuh"

namespace ca
{

template <class T> T add(T a, T b)
{
    return T(Wrapping<T>(a) + Wrapping<T>(b));
}

template <class T> T subtract(T a, T b)
{
    return T(Wrapping<T>(a) - Wrapping<T>(b));
}

template <class T> T multiply(T a, T b)
{
    return T(Wrapping<T>(a) * Wrapping<T>(b));
}

template <class T> T divide(T a, T b)
{
    return a / b;
}

template <class T> T negative(T a)
{
    return T(-Wrapping<T>(a));
}

template <class T> T positive(T a)
{
    return a;
}

template <class T> T conjugate(T a)
{
    return a;
}

template <class T> T square(T a)
{
    return multiply(a, a);
}

template <class T> T reciprocal(T a)
{
    if constexpr (is_float<T>)
        return 1 / a;
    else
        return cast<T>(1 / f64(a));
}

template <class T> T absolute(T a)
{
    if constexpr (is_float<T>)
        return fabs(a);
    else if constexpr (is_signed<T>)
        return a < 0 ? negative(a) : a;
    else
        return a;
}

template <class T> T sign(T a)
{
    return a > 0 ? T(1) : a == 0 ? T(0) : a != a ? a : T(-1);
}

template <class T> T fmod(T a, T b)
{
    return b == 0 || (is_signed<T> && b == T(-1)) ? T(0) : T(a % b);
}

// Whether a truncated remainder has the wrong sign for a floored division by `divisor`.
template <class T> bool needs_flooring(T rest, T divisor)
{
    return is_signed<T> && rest != 0 && (rest < 0) != (divisor < 0);
}

template <class T> T remainder(T a, T b)
{
    T rest = fmod(a, b);
    if constexpr (is_float<T>) {
        if (rest == 0)
            return copysign(T(0), b);
    }
    return needs_flooring(rest, b) ? T(rest + b) : rest;
}

// NumPy's steps, whose roundings show in a large quotient.
template <class T> T floor_divide_by_remainder(T a, T b)
{
    if (b == 0)
        return a / b;
    T rest = fmod(a, b);
    T quotient = (a - rest) / b - T(needs_flooring(rest, b));
    if (quotient == 0)
        return copysign(T(0), a / b);
    T whole = floor(quotient);
    return quotient - whole > T(0.5) ? whole + 1 : whole;
}

template <class T> T floor_divide(T a, T b)
{
    if constexpr (is_float<T>) {
        // Below this NumPy's answer is the exact floor, which takes one division.
        constexpr T LARGEST_QUOTIENT = sizeof(T) == 4 ? 0x1p20 : 0x1p26;
        T estimate = floor(a / b);       // 1 too large if rounded up to it
        T rest = ::fma(-estimate, b, a); // its sign is exact; NaN for an infinite divisor
        if (fabs(estimate) < LARGEST_QUOTIENT && rest == rest)
            return estimate - T(needs_flooring(rest, b));
        return floor_divide_by_remainder(a, b);
    } else {
        if (b == 0)
            return 0;
        if (is_signed<T> && b == T(-1))
            return negative(a);
        return T(a / b - needs_flooring(T(a % b), b));
    }
}

template <class T> T power(T base, T exponent)
{
    T result = 1;
    for (u64 bits = exponent; bits != 0; bits >>= 1, base = square(base))
        result = bits & 1 ? multiply(result, base) : result;
    return result;
}

template <class T> Wrapping<T> magnitude(T a)
{
    return is_signed<T> && a < 0 ? -Wrapping<T>(a) : Wrapping<T>(a);
}

template <class T> T gcd(T a, T b)
{
    auto larger = magnitude(a);
    for (auto smaller = magnitude(b); smaller != 0;) {
        auto rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return T(larger);
}

template <class T> T lcm(T a, T b)
{
    auto divisor = gcd(magnitude(a), magnitude(b));
    return divisor == 0 ? T(0) : T(magnitude(a) / divisor * magnitude(b));
}

template <class T> T maximum(T a, T b)
{
    return a > b || a != a ? a : b;
}

template <class T> T minimum(T a, T b)
{
    return a < b || a != a ? a : b;
}

template <class T> T fmax(T a, T b)
{
    return a > b || b != b ? a : b;
}

template <class T> T fmin(T a, T b)
{
    return a < b || b != b ? a : b;
}

// A negative int64 is below every uint64; C would convert it first.
#define CA_COMPARISON(name, symbol)                                                                \
    template <class T> bool name(T a, T b)                                                         \
    {                                                                                              \
        return a symbol b;                                                                         \
    }                                                                                              \
    inline bool name(i64 a, u64 b)                                                                 \
    {                                                                                              \
        return a < 0 ? 0 symbol 1 : u64(a) symbol b;                                               \
    }                                                                                              \
    inline bool name(u64 a, i64 b)                                                                 \
    {                                                                                              \
        return b < 0 ? 1 symbol 0 : a symbol u64(b);                                               \
    }

CA_COMPARISON(equal, ==)
CA_COMPARISON(not_equal, !=)
CA_COMPARISON(less, <)
CA_COMPARISON(less_equal, <=)
CA_COMPARISON(greater, >)
CA_COMPARISON(greater_equal, >=)

#define CA_BIT_OPERATIONS(bitwise, logical, symbol)                                                \
    template <class T> T bitwise(T a, T b)                                                         \
    {                                                                                              \
        return T(a symbol b);                                                                      \
    }                                                                                              \
    template <class T> bool logical(T a, T b)                                                      \
    {                                                                                              \
        return cast<bool>(a) symbol cast<bool>(b);                                                 \
    }

CA_BIT_OPERATIONS(bitwise_and, logical_and, &)
CA_BIT_OPERATIONS(bitwise_or, logical_or, |)
CA_BIT_OPERATIONS(bitwise_xor, logical_xor, ^)

template <class T> bool logical_not(T a)
{
    return !cast<bool>(a);
}

template <class T> T invert(T a)
{
    if constexpr (is_bool<T>)
        return !a;
    else
        return T(~a);
}

template <class T> T left_shift(T a, T count)
{
    return Wrapping<T>(count) < 8 * sizeof(T) ? T(Wrapping<T>(a) << count) : T(0);
}

template <class T> T right_shift(T a, T count)
{
    return Wrapping<T>(count) < 8 * sizeof(T) ? T(a >> count) : T(is_signed<T> && a < 0 ? -1 : 0);
}

template <class T> u8 bitwise_count(T a)
{
    return u8(__popcll(magnitude(a)));
}

} // namespace ca
