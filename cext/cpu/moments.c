#include "cpu/moments.h"

enum {
    LANES = 8
};

typedef struct {
    double deviance;
    double mean;
    double count;
} Moments;

/* Chan, Golub and LeVeque's update, which never subtracts large sums. Leaves the count alone. */
static void merge_row(double *states, int64_t rows, int64_t row, Moments later)
{
    double *means = states + rows;
    double count = states[2 * rows];
    if (count == 0) {
        states[row] = later.deviance;
        means[row] = later.mean;
        return;
    }
    double shift = later.mean - means[row];
    double weight = later.count / (count + later.count);
    states[row] += later.deviance + shift * shift * count * weight;
    means[row] += shift * weight;
}

/* The sum of the values' distances from `centre`, or of their squares, in independent lanes. */
static inline double sum_in_lanes(const double *values, int64_t length, bool squares, double centre)
{
    double sums[LANES] = {};
    int64_t whole = length - length % LANES;
    for (int64_t i = 0; i < whole; i += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            double distance = values[i + lane] - centre;
            sums[lane] += squares ? distance * distance : distance;
        }
    }
    double total = 0;
    for (int64_t i = whole; i < length; i++)
        total += squares ? (values[i] - centre) * (values[i] - centre) : values[i] - centre;
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

/* Distances from the first value stay small however far the values lie from zero. */
VECTORISED static Moments moments_of(const double *values, int64_t length)
{
    double mean = values[0] + sum_in_lanes(values, length, false, values[0]) / (double)length;
    return (Moments){sum_in_lanes(values, length, true, mean), mean, (double)length};
}

void moments_add_along(double *states, int64_t rows, const double *values, int64_t length)
{
    for (int64_t row = 0; row < rows; row++)
        merge_row(states, rows, row, moments_of(values + row * length, length));
    states[2 * rows] += (double)length;
}

/* Welford's update. */
VECTORISED static void add_layers(double *restrict deviances, double *restrict means, double count,
                                  int64_t rows, const double *restrict values, int64_t length)
{
    for (int64_t layer = 0; layer < length; layer++, values += rows) {
        double weight = 1 / (count + (double)(layer + 1));
        for (int64_t row = 0; row < rows; row++) {
            double shift = values[row] - means[row];
            means[row] += shift * weight;
            deviances[row] += shift * (values[row] - means[row]);
        }
    }
}

void moments_add_across(double *states, int64_t rows, const double *values, int64_t length)
{
    add_layers(states, states + rows, states[2 * rows], rows, values, length);
    states[2 * rows] += (double)length;
}

void moments_merge(double *states, int64_t rows, const double *later)
{
    for (int64_t row = 0; row < rows; row++)
        merge_row(states, rows, row, (Moments){later[row], later[rows + row], later[2 * rows]});
    states[2 * rows] += later[2 * rows];
}
