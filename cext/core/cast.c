#include "core/cast.h"

#include <math.h>

enum {
    PIECE = 256
};

static float half_to_float(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    uint32_t bits = (uint32_t)(half & 0x7FFF) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    value *= 0x1p112F; /* rebiases the exponent and normalises subnormals */
    if ((half & 0x7C00) == 0x7C00)
        bits |= 0x7F800000;
    else
        memcpy(&bits, &value, sizeof bits);
    bits |= sign;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint16_t double_to_half(double value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return sign | 0x7E00;
    if (magnitude >= 65520.0)
        return sign | 0x7C00;
    if (magnitude < 0x1p-14) /* adding 2^52 rounds to a whole number of subnormal steps */
        return sign | (uint16_t)(magnitude * 0x1p24 + 0x1p52 - 0x1p52);
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits += bit(41) - 1 + ((bits >> 42) & 1); /* to nearest, ties to even */
    return sign | (uint16_t)((bits >> 42) - ((1023 - 15) << 10));
}

/* C leaves out-of-range conversions undefined. These give what NumPy gives on x86-64. */
static inline int32_t truncate_to_int32(double value)
{
    return value > -0x1p31 - 1 && value < 0x1p31 ? (int32_t)value : INT32_MIN;
}

static inline int64_t truncate_to_int64(double value)
{
    return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

static inline uint64_t truncate_to_uint64(double value)
{
    if (value >= 0x1p63)
        return (uint64_t)truncate_to_int64(value - 0x1p63) ^ bit(63);
    return (uint64_t)truncate_to_int64(value);
}

#define STORE_EACH(Type, expression)                                                               \
    for (int64_t i = 0; i < count; i++)                                                            \
        ((Type *)target)[i] = (Type)(expression);                                                  \
    break

#define STORE_PAIRS(Type, real)                                                                    \
    for (int64_t i = 0; i < count; i++) {                                                          \
        ((Type *)target)[2 * i] = (Type)(real);                                                    \
        ((Type *)target)[2 * i + 1] = 0;                                                           \
    }                                                                                              \
    break

/* Signed and unsigned targets of one size take the same bits, unless the source is a float. */
#define DEFINE_CAST_FROM(name, From, read, to_int32, to_int64, to_uint64)                          \
    VECTORISED static void name(DType to, void *restrict target, const From *restrict source,      \
                                int64_t count)                                                     \
    {                                                                                              \
        switch (to) {                                                                              \
        case BOOL:                                                                                 \
            STORE_EACH(uint8_t, source[i] != 0);                                                   \
        case INT8:                                                                                 \
        case UINT8:                                                                                \
            STORE_EACH(uint8_t, to_int32(read(source[i])));                                        \
        case INT16:                                                                                \
        case UINT16:                                                                               \
            STORE_EACH(uint16_t, to_int32(read(source[i])));                                       \
        case INT32:                                                                                \
            STORE_EACH(uint32_t, to_int32(read(source[i])));                                       \
        case UINT32:                                                                               \
            STORE_EACH(uint32_t, to_int64(read(source[i])));                                       \
        case INT64:                                                                                \
            STORE_EACH(uint64_t, to_int64(read(source[i])));                                       \
        case UINT64:                                                                               \
            STORE_EACH(uint64_t, to_uint64(read(source[i])));                                      \
        case FLOAT16:                                                                              \
            STORE_EACH(uint16_t, double_to_half((double)read(source[i])));                         \
        case FLOAT32:                                                                              \
            STORE_EACH(float, read(source[i]));                                                    \
        case FLOAT64:                                                                              \
            STORE_EACH(double, read(source[i]));                                                   \
        case COMPLEX64:                                                                            \
            STORE_PAIRS(float, read(source[i]));                                                   \
        default:                                                                                   \
            STORE_PAIRS(double, read(source[i]));                                                  \
        }                                                                                          \
    }

#define SAME(value) (value)
#define TRUTH(value) ((value) != 0)
#define DEFINE_CAST_FROM_INTEGER(name, From) DEFINE_CAST_FROM(name, From, SAME, SAME, SAME, SAME)
#define DEFINE_CAST_FROM_FLOAT(name, From)                                                         \
    DEFINE_CAST_FROM(name, From, SAME, truncate_to_int32, truncate_to_int64, truncate_to_uint64)

DEFINE_CAST_FROM(from_bool, uint8_t, TRUTH, SAME, SAME, SAME)
DEFINE_CAST_FROM_INTEGER(from_int8, int8_t)
DEFINE_CAST_FROM_INTEGER(from_int16, int16_t)
DEFINE_CAST_FROM_INTEGER(from_int32, int32_t)
DEFINE_CAST_FROM_INTEGER(from_int64, int64_t)
DEFINE_CAST_FROM_INTEGER(from_uint8, uint8_t)
DEFINE_CAST_FROM_INTEGER(from_uint16, uint16_t)
DEFINE_CAST_FROM_INTEGER(from_uint32, uint32_t)
DEFINE_CAST_FROM_INTEGER(from_uint64, uint64_t)
DEFINE_CAST_FROM_FLOAT(from_float32, float)
DEFINE_CAST_FROM_FLOAT(from_float64, double)

/* The number that stands for element `i` of a float16 or complex run in a cast to a real dtype. */
static double real_value(DType to, DType from, const void *source, int64_t i)
{
    if (from == FLOAT16)
        return half_to_float(((const uint16_t *)source)[i]);
    double parts[2];
    for (int part = 0; part < 2; part++) {
        int64_t at = 2 * i + part;
        parts[part] =
            from == COMPLEX64 ? ((const float *)source)[at] : ((const double *)source)[at];
    }
    return to == BOOL ? parts[0] != 0 || parts[1] != 0 : parts[0];
}

static void cast_through_float64(DType to, char *target, DType from, const void *source,
                                 int64_t count)
{
    double piece[PIECE];
    for (int64_t start = 0; start < count; start += PIECE) {
        int64_t length = min64(PIECE, count - start);
        for (int64_t i = 0; i < length; i++)
            piece[i] = real_value(to, from, source, start + i);
        from_float64(to, target + start * itemsize(to), piece, length);
    }
}

NOT_INLINED void cast_elements(DType to, void *target, DType from, const void *source,
                               int64_t count)
{
    if (to == from) {
        memcpy(target, source, count * itemsize(to));
        return;
    }
    if (is_complex(to) && is_complex(from)) {
        cast_elements(component_dtype(to), target, component_dtype(from), source, 2 * count);
        return;
    }
    switch (from) {
    case BOOL:
        from_bool(to, target, source, count);
        break;
    case INT8:
        from_int8(to, target, source, count);
        break;
    case INT16:
        from_int16(to, target, source, count);
        break;
    case INT32:
        from_int32(to, target, source, count);
        break;
    case INT64:
        from_int64(to, target, source, count);
        break;
    case UINT8:
        from_uint8(to, target, source, count);
        break;
    case UINT16:
        from_uint16(to, target, source, count);
        break;
    case UINT32:
        from_uint32(to, target, source, count);
        break;
    case UINT64:
        from_uint64(to, target, source, count);
        break;
    case FLOAT32:
        from_float32(to, target, source, count);
        break;
    case FLOAT64:
        from_float64(to, target, source, count);
        break;
    default:
        cast_through_float64(to, target, from, source, count);
    }
}

Item cast_item(DType to, DType from, const Item *item)
{
    if (to == from)
        return *item;
    Item result = {};
    cast_elements(to, &result, from, item, 1);
    return result;
}

Item item_from_double(DType to, double value)
{
    return cast_item(to, FLOAT64, &(Item){.float64 = value});
}

Item item_from_int64(DType to, int64_t value)
{
    return cast_item(to, INT64, &(Item){.int64 = value});
}
