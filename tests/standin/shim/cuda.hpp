// What NVRTC gives every source, for the host compiler. It is parsed for each kernel, so it keeps
// to declarations and templates where it can.
#pragma once

extern "C" {
#include "abi.h"
}

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
#define __shared__ thread_local
#define NULL nullptr
#define assert(condition) ((condition) ? (void)0 : standin_abort(710, "failed: " #condition))

typedef unsigned long size_t;
typedef long ptrdiff_t;

extern "C" {
int printf(const char *format, ...);
void *memcpy(void *to, const void *from, size_t bytes) noexcept;
void *memset(void *to, int value, size_t bytes) noexcept;
}

namespace standin
{

template <class T> struct Identity {
    using Type = T;
};

// A parameter of this type is converted, not deduced.
template <class T> using Same = typename Identity<T>::Type;

template <class To, class From> To bits_as(From from)
{
    To to = {};
    __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// What an `extern __shared__` array is rewritten to point at.
struct DynamicShared {
    template <class T> operator T *() const
    {
        return reinterpret_cast<T *>(standin_dynamic_shared);
    }
};

template <int... I> struct Indexes {};

template <class Function, class Indexes> struct Caller;
template <class... P, int... I> struct Caller<void(P...), Indexes<I...>> {
    static constexpr unsigned sizes[] = {sizeof(P)..., 0};
    static constexpr unsigned alignments[] = {alignof(P)..., 1};

    static void call(void *function, void **arguments)
    {
        reinterpret_cast<void (*)(P...)>(function)(*static_cast<P *>(arguments[I])...);
    }
};

template <class... P> StandinEntry entry(const char *expression, void (*kernel)(P...))
{
    using Call = Caller<void(P...), Indexes<__integer_pack(int(sizeof...(P)))...>>;
    return {expression, (void *)kernel, Call::call, sizeof...(P), Call::sizes, Call::alignments};
}

} // namespace standin

#include "intrinsics.hpp"
#include "math.hpp"
#include "threads.hpp"
#include "vectors.hpp"
