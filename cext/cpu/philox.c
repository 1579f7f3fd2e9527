#include "cpu/philox.h"

#include "../cuda/random.cuh"

#ifdef __x86_64__

#include <immintrin.h>

/* Each 32-bit value is the low half of a lane. `multiply` ignores the high halves, so nothing
 * clears them until the end. */
#define DEFINE_PHILOX(extension, Register, widen, multiply)                                        \
    [[gnu::target(#extension)]] static i64 philox_##extension(                                     \
        i64 *words, const u32 *keys, const u64 *starts, const i64 *positions, i64 count)           \
    {                                                                                              \
        typedef u64 Lanes [[gnu::vector_size(sizeof(Register)), gnu::aligned(8), gnu::may_alias]]; \
        const i64 width = sizeof(Lanes) / sizeof(u64);                                             \
        const Lanes multiplier = (Lanes){} + PHILOX_MULTIPLIER;                                    \
        i64 done = 0;                                                                              \
        for (; done + width <= count; done += width) {                                             \
            Lanes key = (Lanes)widen((const void *)(keys + done));                                 \
            Lanes first = *(const Lanes *)(starts + done) + *(const Lanes *)(positions + done);    \
            Lanes second = first >> 32;                                                            \
            for (int round = 0; round < PHILOX_ROUNDS; round++, key += PHILOX_KEY_STEP) {          \
                Lanes product = (Lanes)multiply((Register)first, (Register)multiplier);            \
                first = product >> 32 ^ key ^ second;                                              \
                second = product;                                                                  \
            }                                                                                      \
            *(Lanes *)(words + done) = second << 32 | (first & UINT32_MAX);                        \
        }                                                                                          \
        return done;                                                                               \
    }

#define WIDEN_4(address) _mm256_cvtepu32_epi64(_mm_loadu_si128(address))
#define WIDEN_8(address) _mm512_cvtepu32_epi64(_mm256_loadu_si256(address))

DEFINE_PHILOX(avx2, __m256i, WIDEN_4, _mm256_mul_epu32)
DEFINE_PHILOX(avx512f, __m512i, WIDEN_8, _mm512_mul_epu32)

#endif

i64 philox_vectors(i64 *words, const u32 *keys, const u64 *starts, const i64 *positions, i64 count)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return philox_avx512f(words, keys, starts, positions, count);
    if (__builtin_cpu_supports("avx2"))
        return philox_avx2(words, keys, starts, positions, count);
#else
    (void)words, (void)keys, (void)starts, (void)positions, (void)count;
#endif
    return 0;
}
