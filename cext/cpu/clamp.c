#include "cpu/clamp.h"

/* `last` is the number of the last scalar operand. */
#define DEFINE_CLAMP(name, Type, last, raises, lowers)                                             \
    VECTORISED static void name(char **arguments, const Py_ssize_t *count,                         \
                                const Py_ssize_t *Py_UNUSED(steps), void *Py_UNUSED(data))         \
    {                                                                                              \
        const Type low = *(const Type *)arguments[1];                                              \
        const Type high = *(const Type *)arguments[last];                                          \
        const Type *restrict values = (const Type *)arguments[0];                                  \
        Type *restrict results = (Type *)arguments[(last) + 1];                                    \
        for (Py_ssize_t i = 0, end = *count; i < end; i++) {                                       \
            Type raised = (raises) ? Py_MAX(values[i], low) : values[i];                           \
            results[i] = (lowers) ? Py_MIN(raised, high) : raised;                                 \
        }                                                                                          \
    }

#define INTEGERS(X)                                                                                \
    X(INT8, int8_t)                                                                                \
    X(INT16, int16_t)                                                                              \
    X(INT32, int32_t)                                                                              \
    X(INT64, int64_t)                                                                              \
    X(UINT8, uint8_t)                                                                              \
    X(UINT16, uint16_t)                                                                            \
    X(UINT32, uint32_t)                                                                            \
    X(UINT64, uint64_t)

#define DEFINE_CLAMPS(dtype, Type)                                                                 \
    DEFINE_CLAMP(at_least_##Type, Type, 1, true, false)                                            \
    DEFINE_CLAMP(at_most_##Type, Type, 1, false, true)                                             \
    DEFINE_CLAMP(between_##Type, Type, 2, true, true)
INTEGERS(DEFINE_CLAMPS)

#define CLAMPS(dtype, Type) [dtype] = {at_least_##Type, at_most_##Type, between_##Type},

LoopFunction clamp_loop_find(Op op, DType dtype)
{
    static const LoopFunction loops[DTYPE_COUNT][3] = {INTEGERS(CLAMPS)};
    if (op == OP_maximum || op == OP_minimum)
        return loops[dtype][op == OP_minimum];
    return op == OP_clip ? loops[dtype][2] : nullptr;
}
