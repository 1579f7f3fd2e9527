// Has the compiler describe a user's kernel. Each parameter's type becomes a number, the numbers
// become template arguments of `connect`, and cext/gpu/user_kernel.c reads them in its mangled
// name.
#pragma once

#include <cudarray/view.h>

struct __half;

namespace cudarray::detail
{

using code_t = unsigned long long;

template <code_t... Codes> struct codes {};

template <class Type> Type instance_of();

// The bytes of a code are the fields of `Parameter` in cext/gpu/user_kernel.h.
constexpr code_t number(char kind, code_t bytes)
{
    return code_t(kind) << 8 | bytes << 16;
}

constexpr code_t rank_code(code_t rank)
{
    return rank << 24;
}

constexpr code_t writable = code_t(1) << 32;

template <class Type> constexpr code_t extent_code()
{
    return code_t(alignof(Type) < 128 ? alignof(Type) : 128) << 40 | code_t(sizeof(Type)) << 48;
}

template <class Type> constexpr code_t number_code();

// Only integers have a remainder.
template <class Type, class = decltype(Type() % 2)> constexpr code_t scalar_code(int)
{
    return number(Type(-1) < Type(1) ? 'i' : 'u', sizeof(Type));
}

template <class Type> constexpr code_t scalar_code(...)
{
    return 0;
}

// A complex number, such as cuda::std::complex<float>.
template <class Type, class Part = decltype(+instance_of<Type>().imag())>
constexpr code_t class_code(int, int)
{
    return number('c', 2 * sizeof(Part));
}

// A vector, such as float4, stands for its components.
template <class Type, class Part = decltype(Type::x)> constexpr code_t class_code(int, long)
{
    return number_code<Part>();
}

template <class Type> constexpr code_t class_code(...)
{
    return 0;
}

// The dtype that the type is made of, or 0.
template <class Type> constexpr code_t number_code()
{
    if constexpr (__is_enum(Type))
        return number_code<__underlying_type(Type)>();
    else if constexpr (__is_class(Type))
        return class_code<Type>(0, 0);
    else
        return scalar_code<Type>(0);
}

template <> constexpr code_t number_code<bool>()
{
    return number('b', 1);
}

template <> constexpr code_t number_code<__half>()
{
    return number('f', 2);
}

template <> constexpr code_t number_code<float>()
{
    return number('f', 4);
}

template <> constexpr code_t number_code<double>()
{
    return number('f', 8);
}

template <class Type> constexpr code_t element_code(const volatile Type *)
{
    return number_code<Type>() | extent_code<Type>();
}

template <class Type, decltype(sizeof 0) Count>
constexpr code_t element_code(const volatile Type (*)[Count])
{
    return element_code((Type *)nullptr);
}

constexpr code_t element_code(const volatile void *)
{
    return extent_code<char>();
}

template <class Type> constexpr code_t access_code = writable;
template <class Type> constexpr code_t access_code<const Type> = 0;

template <class Type> constexpr code_t pointee_code()
{
    return element_code((Type *)nullptr) | access_code<Type>;
}

template <class Type> constexpr code_t parameter_code = 'v' | element_code((Type *)nullptr);
template <class Type> constexpr code_t parameter_code<Type *> = 'p' | pointee_code<Type>();
template <class Type>
constexpr code_t parameter_code<Type *__restrict__> = 'p' | pointee_code<Type>();
template <class Type, int Rank>
constexpr code_t parameter_code<view<Type, Rank>> = 'a' | pointee_code<Type>() | rank_code(Rank);

template <class... Parameters>
codes<parameter_code<Parameters>...> signature_of(void (*)(Parameters...));

// Tells view::at where to report, and lets it do so once more.
template <class Signature> __global__ void connect(index_failure *report)
{
    failure_report = report;
    failure_is_claimed = 0;
}

} // namespace cudarray::detail
