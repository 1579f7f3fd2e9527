// The element types and the casts between them, which follow cext/core/cast.c.
// The files here avoid CUDA's own headers, which take a second to compile.
#pragma once

#include "half.cuh"

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

namespace ca
{

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

// Only stored and converted. Generated code computes in float and rounds each step, as NumPy does.
struct f16 {
    u16 bits;
};

template <class T> struct alignas(2 * sizeof(T)) Complex {
    T re;
    T im;
};

using c64 = Complex<f32>;
using c128 = Complex<f64>;

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;
template <class T> constexpr bool is_bool = is_same<T, bool>;
template <class T> constexpr bool is_float = is_same<T, f32> || is_same<T, f64>;
template <class T> constexpr bool is_complex = is_same<T, c64> || is_same<T, c128>;
template <class T> constexpr bool is_signed = T(-1) < T(0);

template <bool condition, class A, class B> struct Choose {
    using Type = A;
};
template <class A, class B> struct Choose<false, A, B> {
    using Type = B;
};

// The type in which integer arithmetic wraps rather than overflows; a float itself.
template <class T>
using Wrapping = Choose<is_float<T>, T, typename Choose<sizeof(T) == 8, u64, u32>::Type>::Type;

template <class To, class From> To bit_cast(const From &from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class To> To truncate(f64 value)
{
    if constexpr (is_same<To, u64>) {
        return value >= 0x1p63 ? u64(truncate<i64>(value - 0x1p63)) ^ (1ULL << 63)
                               : u64(truncate<i64>(value));
    } else if constexpr (sizeof(To) == 8 || is_same<To, u32>) {
        return To(value >= -0x1p63 && value < 0x1p63 ? i64(value) : i64(1ULL << 63));
    } else {
        return To(value > -0x1p31 - 1 && value < 0x1p31 ? i32(value) : i32(1U << 31));
    }
}

template <class To, class From> To cast(From value)
{
    if constexpr (is_same<To, From>) {
        return value;
    } else if constexpr (is_same<From, f16>) {
        return cast<To>(half_bits_to_float(value.bits));
    } else if constexpr (is_complex<From> && is_complex<To>) {
        return {decltype(To::re)(value.re), decltype(To::re)(value.im)};
    } else if constexpr (is_complex<From> && is_bool<To>) {
        return value.re != 0 || value.im != 0;
    } else if constexpr (is_complex<From>) {
        return cast<To>(value.re);
    } else if constexpr (is_complex<To>) {
        return {decltype(To::re)(value), 0};
    } else if constexpr (is_same<To, f16>) {
        return {to_half_bits(typename Choose<is_same<From, f64>, f64, f32>::Type(value))};
    } else if constexpr (is_float<From> && !is_float<To> && !is_bool<To>) {
        return truncate<To>(value);
    } else {
        return To(value);
    }
}

template <class T> T where(bool condition, T yes, T no)
{
    return condition ? yes : no;
}

} // namespace ca
