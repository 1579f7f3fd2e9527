#include "cpu/extremes.h"

#include <math.h>

#include "core/copy.h"

DType extremes_dtype_across(DType input)
{
    return input == INT64 || input == UINT64 ? input : FLOAT64;
}

static bool beats(const Reducer *reducer, const char *value, const char *earlier)
{
    int size = itemsize(reducer->working);
    Item pair[2];
    item_copy(pair, earlier, size);
    item_copy((char *)pair + size, value, size);
    Py_ssize_t winner = 0;
    reducer->find(pair, 2, &winner, nullptr);
    return winner == 1;
}

void extremes_add_along(const Reducer *reducer, char *states, Patch patch, char *values)
{
    int size = itemsize(reducer->working);
    char *best = states + patch.rows * sizeof(int64_t);
    for (int64_t row = 0; row < patch.rows; row++, best += size, values += patch.length * size) {
        Py_ssize_t found = 0;
        reducer->find(values, patch.length, &found, nullptr);
        if (patch.position == 0 || beats(reducer, values + found * size, best)) {
            ((int64_t *)states)[row] = patch.position + found;
            item_copy(best, values + found * size, size);
        }
    }
}

/* Nothing holds its place against a NaN but an earlier NaN. */
#define DEFINE_SEARCH(name, Type, HOLDS_PLACE)                                                     \
    VECTORISED static void name(int64_t *restrict positions, Type *restrict bests, Patch patch,    \
                                const Type *restrict values)                                       \
    {                                                                                              \
        for (int64_t layer = 0; layer < patch.length; layer++, values += patch.rows) {             \
            for (int64_t row = 0; row < patch.rows; row++) {                                       \
                Type best = bests[row];                                                            \
                Type value = values[row];                                                          \
                int64_t position = positions[row];                                                 \
                bool stays = (best HOLDS_PLACE value) | isnan((double)best);                       \
                bests[row] = stays ? best : value;                                                 \
                positions[row] = stays ? position : patch.position + layer;                        \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_SEARCH(largest_float64, double, >=)
DEFINE_SEARCH(smallest_float64, double, <=)
DEFINE_SEARCH(largest_int64, int64_t, >=)
DEFINE_SEARCH(smallest_int64, int64_t, <=)
DEFINE_SEARCH(largest_uint64, uint64_t, >=)
DEFINE_SEARCH(smallest_uint64, uint64_t, <=)

void extremes_add_across(const Reducer *reducer, char *states, Patch patch, const char *values)
{
    bool is_max = reducer->reduction == REDUCE_ARGMAX;
    int64_t *positions = (int64_t *)states;
    void *bests = positions + patch.rows;
    const void *layers = values;
    if (reducer->working == FLOAT64)
        (is_max ? largest_float64 : smallest_float64)(positions, bests, patch, layers);
    else if (reducer->working == INT64)
        (is_max ? largest_int64 : smallest_int64)(positions, bests, patch, layers);
    else
        (is_max ? largest_uint64 : smallest_uint64)(positions, bests, patch, layers);
}

void extremes_merge(const Reducer *reducer, char *states, int64_t rows, const char *later)
{
    int size = itemsize(reducer->working);
    for (int64_t row = 0; row < rows; row++) {
        size_t at = rows * sizeof(int64_t) + row * size;
        if (beats(reducer, later + at, states + at)) {
            ((int64_t *)states)[row] = ((const int64_t *)later)[row];
            item_copy(states + at, later + at, size);
        }
    }
}
