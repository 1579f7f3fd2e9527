#include "cpu/totals.h"

enum {
    LANES = 16,
    BYTE_LANES = 128
};

/* Counts in bytes, for as long as none can overflow. */
VECTORISED static int64_t count_true(const uint8_t *flags, int64_t count)
{
    int64_t total = 0;
    while (count >= BYTE_LANES) {
        uint8_t counts[BYTE_LANES] = {};
        int64_t rounds = min64(count / BYTE_LANES, UINT8_MAX);
        for (int64_t round = 0; round < rounds; round++, flags += BYTE_LANES) {
            for (int lane = 0; lane < BYTE_LANES; lane++)
                counts[lane] += flags[lane] != 0;
        }
        uint16_t sum = 0;
        for (int lane = 0; lane < BYTE_LANES; lane++)
            sum += counts[lane];
        total += sum;
        count -= rounds * BYTE_LANES;
    }
    uint8_t rest = 0;
    for (int64_t i = 0; i < count; i++)
        rest += flags[i] != 0;
    return total + rest;
}

/* `Sum` holds the sum of a tile exactly. */
#define DEFINE_SUM(name, Element, Sum)                                                             \
    VECTORISED static int64_t name(const Element *elements, int64_t count)                         \
    {                                                                                              \
        Sum sum = 0;                                                                               \
        for (int64_t i = 0; i < count; i++)                                                        \
            sum += elements[i];                                                                    \
        return sum;                                                                                \
    }

/* Takes four layers at a time, so that the totals are read and written less often. */
#define DEFINE_ACROSS(name, Total, Element, Sum, READ)                                             \
    VECTORISED static void name(void *totals, const void *elements, int64_t count, int64_t layers) \
    {                                                                                              \
        Total *restrict sums = totals;                                                             \
        const Element *restrict next = elements;                                                   \
        for (; layers >= 4; layers -= 4, next += 4 * count) {                                      \
            for (int64_t i = 0; i < count; i++) {                                                  \
                Sum first = (Sum)READ(next[i]) + (Sum)READ(next[count + i]);                       \
                Sum second = (Sum)READ(next[2 * count + i]) + (Sum)READ(next[3 * count + i]);      \
                sums[i] += (Total)(Sum)(first + second);                                           \
            }                                                                                      \
        }                                                                                          \
        for (; layers > 0; layers--, next += count) {                                              \
            for (int64_t i = 0; i < count; i++)                                                    \
                sums[i] += (Total)READ(next[i]);                                                   \
        }                                                                                          \
    }

#define DEFINE_TOTAL(name, Total, sum, Element, Sum, READ)                                         \
    static void name##_along(void *total, const void *elements, int64_t count)                     \
    {                                                                                              \
        *(Total *)total += (Total)sum(elements, count);                                            \
    }                                                                                              \
    DEFINE_ACROSS(name##_across, Total, Element, Sum, READ)                                        \
    static const TotalLoops name = {name##_along, name##_across};

#define DEFINE_TOTALS(name, sum, Element, Sum, READ)                                               \
    DEFINE_TOTAL(name##_as_integer, int64_t, sum, Element, Sum, READ)                              \
    DEFINE_TOTAL(name##_as_double, double, sum, Element, Sum, READ)

#define SAME(value) (value)
#define TRUTH(value) ((value) != 0)
#define DEFINE_INTEGER_TOTALS(name, Sum)                                                           \
    DEFINE_SUM(sum_##name, name##_t, Sum)                                                          \
    DEFINE_TOTALS(name, sum_##name, name##_t, Sum, SAME)

DEFINE_TOTALS(flags, count_true, uint8_t, uint8_t, TRUTH)
DEFINE_INTEGER_TOTALS(int8, int32_t)
DEFINE_INTEGER_TOTALS(uint8, int32_t)
DEFINE_INTEGER_TOTALS(int16, int32_t)
DEFINE_INTEGER_TOTALS(uint16, uint32_t)
DEFINE_INTEGER_TOTALS(int32, int64_t)
DEFINE_INTEGER_TOTALS(uint32, int64_t)

/* Adds the even values to the first of `sums`, and the odd ones to the second. */
VECTORISED static void sum_float32_pairs(double *sums, const float *values, int64_t count)
{
    double lanes[LANES] = {};
    int64_t whole = count - count % LANES;
    for (int64_t i = 0; i < whole; i += LANES) {
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane];
    }
    for (int part = 0; part < 2; part++) {
        const double *own = lanes + part;
        double sum =
            ((own[0] + own[8]) + (own[4] + own[12])) + ((own[2] + own[10]) + (own[6] + own[14]));
        for (int64_t i = whole + part; i < count; i += 2)
            sum += values[i];
        sums[part] += sum;
    }
}

static double sum_float32(const float *values, int64_t count)
{
    double sums[2] = {0, 0};
    sum_float32_pairs(sums, values, count);
    return sums[0] + sums[1];
}

DEFINE_TOTAL(float32_as_double, double, sum_float32, float, double, SAME)

static void complex64_along(void *total, const void *elements, int64_t count)
{
    sum_float32_pairs(total, elements, 2 * count);
}

static void complex64_across(void *totals, const void *elements, int64_t count, int64_t layers)
{
    float32_as_double_across(totals, elements, 2 * count, layers);
}

const TotalLoops *total_find(DType total, DType element)
{
    static const TotalLoops complex64_as_complex128 = {complex64_along, complex64_across};
    static const TotalLoops *const real_loops[DTYPE_COUNT][2] = {
        [BOOL] = {&flags_as_integer, &flags_as_double},
        [INT8] = {&int8_as_integer, &int8_as_double},
        [UINT8] = {&uint8_as_integer, &uint8_as_double},
        [INT16] = {&int16_as_integer, &int16_as_double},
        [UINT16] = {&uint16_as_integer, &uint16_as_double},
        [INT32] = {&int32_as_integer, &int32_as_double},
        [UINT32] = {&uint32_as_integer, &uint32_as_double},
        [FLOAT32] = {nullptr, &float32_as_double},
    };
    if (total == COMPLEX128 && element == COMPLEX64)
        return &complex64_as_complex128;
    if (total != INT64 && total != UINT64 && total != FLOAT64)
        return nullptr;
    return real_loops[element][total == FLOAT64];
}
