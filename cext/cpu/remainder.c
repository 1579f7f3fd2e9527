/* A quotient of few bits has exact products with the two halves of the divisor, so subtracting
 * those leaves the exact remainder. Where that does not hold, the first pass leaves NaN. */
#include "cpu/remainder.h"

#include "cpu/branchless.h"

/* Below these, NumPy's roundings of the quotient cannot change it either. */
#define LARGEST_QUOTIENT_f32 0x1p20
#define LARGEST_QUOTIENT_f64 0x1p26

enum {
    LOW_HALF = (1 << 27) - 1,
    BATCH = 256
};

static inline f64 result_of(Op op, f64 a, f64 b, f64 largest_quotient)
{
    f64 divisor = fabs(b);
    f64 high = f64_of_bits(bits_of_f64(divisor) & ~(u64)LOW_HALF);
    f64 estimate = floor_of_small(fabs(a) / divisor); /* 1 too large if rounded up to it */
    f64 left = (fabs(a) - estimate * high) - estimate * (divisor - high);
    f64 whole = estimate - choose(left < 0, 1, 0);
    f64 rest = left + choose(left < 0, divisor, 0);

    f64 sign = copysign(1, a) * copysign(1, b);
    bool needs_flooring = (sign < 0) & (rest != 0);
    f64 result = copysign(rest, a);
    if (op == OP_remainder)
        result = copysign(choose(needs_flooring, divisor - rest, rest), b);
    if (op == OP_floor_divide)
        result = sign * (whole + choose(needs_flooring, 1, 0));
    return choose((estimate < largest_quotient) & (fabs(left) < divisor), result, NAN);
}

/* `data` is NumPy's function. The results pass through a batch, as they may replace an operand. */
#define DEFINE_LOOP(op, Type)                                                                      \
    VECTORISED static void op##_##Type(char **arguments, const Py_ssize_t *count,                  \
                                       const Py_ssize_t *steps, void *data)                        \
    {                                                                                              \
        Loop numpys = {(LoopFunction)data, nullptr};                                               \
        if (steps[0] != sizeof(Type) || steps[2] != sizeof(Type)) {                                \
            loop_run(numpys, arguments, steps, *count);                                            \
            return;                                                                                \
        }                                                                                          \
        Type divisors[BATCH];                                                                      \
        Type results[BATCH];                                                                       \
        for (Py_ssize_t start = 0; start < *count; start += BATCH) {                               \
            int64_t size = min64(BATCH, *count - start);                                           \
            Type *dividends = (Type *)arguments[0] + start;                                        \
            for (int64_t i = 0; i < size; i++)                                                     \
                divisors[i] = *(Type *)(arguments[1] + (start + i) * steps[1]);                    \
            int refusals = 0;                                                                      \
            for (int64_t i = 0; i < size; i++) {                                                   \
                results[i] =                                                                       \
                    (Type)result_of(OP_##op, dividends[i], divisors[i], LARGEST_QUOTIENT_##Type);  \
                refusals += results[i] != results[i];                                              \
            }                                                                                      \
            for (int64_t i = 0; refusals > 0 && i < size; i++) {                                   \
                char *one[] = {(char *)&dividends[i], (char *)&divisors[i], (char *)&results[i]};  \
                if (isnan(results[i]))                                                             \
                    loop_run(numpys, one, steps, 1);                                               \
            }                                                                                      \
            memcpy((Type *)arguments[2] + start, results, size * sizeof(Type));                    \
        }                                                                                          \
    }

DEFINE_LOOP(remainder, f32)
DEFINE_LOOP(remainder, f64)
DEFINE_LOOP(fmod, f32)
DEFINE_LOOP(fmod, f64)
DEFINE_LOOP(floor_divide, f32)
DEFINE_LOOP(floor_divide, f64)

Loop remainder_loop(Op op, DType dtype, Loop numpys)
{
    static const LoopFunction functions[OP_COUNT][2] = {
        [OP_remainder] = {remainder_f32, remainder_f64},
        [OP_fmod] = {fmod_f32, fmod_f64},
        [OP_floor_divide] = {floor_divide_f32, floor_divide_f64},
    };
    LoopFunction ours = functions[op][dtype == FLOAT64];
    bool applies = ours && (dtype == FLOAT32 || dtype == FLOAT64) && !numpys.data;
    return applies ? (Loop){ours, (void *)numpys.function} : numpys;
}
