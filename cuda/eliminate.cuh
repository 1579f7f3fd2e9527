// Solves stacks of small systems by Gaussian elimination with partial pivoting. A group of lanes
// takes one matrix and a few of its right-hand sides, and each lane keeps one row in registers.
// Rows are never exchanged: each remembers the step at which it was the pivot.
#pragma once

#include "complex.cuh"
#include "reduce.cuh"

namespace ca
{

// As in cext/gpu/eliminate.c.
constexpr int ELIMINATING_THREADS = 128;

struct EliminateParameters {
    const void *matrices;
    const void *sides; // null for identity matrices
    void *solutions;
    i64 matrix_step;
    i64 sides_step;
    i64 count;
    i64 columns;
    i64 *is_singular; // in host memory
};

// LAPACK's measure of a pivot.
inline f64 pivot_size(f64 x)
{
    return fabs(x);
}

inline f64 pivot_size(c128 z)
{
    return fabs(z.re) + fabs(z.im);
}

// Subscripts must be constants for the row to stay in registers, and unrolled steps would take
// seconds to compile. So the terms rotate, and the column of the current step is always the first.
template <class T, int N, int LANES, int SIDES> struct Equation {
    T terms[N];
    T sides[SIDES];
    int lane;
    int turn; // the step at which it was the pivot: N until then, and for a lane without a row
    T pivot;

    bool is_waiting() const
    {
        return turn == N && lane < N;
    }

    // Whether this is the first waiting row whose term is the largest. Sizes are rounded up, to
    // make room for the lane's bits.
    bool wins_pivot() const
    {
        u64 size = (bit_cast<u64>(pivot_size(terms[0])) + 2 * LANES - 1) / LANES;
        u64 merit = (is_waiting() ? size : 0) * LANES + (LANES - 1 - lane);
        u64 best = merit;
#pragma unroll
        for (int distance = LANES / 2; distance > 0; distance /= 2)
            best = maximum(best, state_of_lane(best, lane ^ distance, LANES));
        return merit == best;
    }

    void rotate(int places)
    {
        T before[N];
        EACH (column, N)
            before[column] = terms[column];
        EACH (column, N)
            terms[column] = before[(column + places) % N];
    }

    // Where `applies`, subtracts the multiple of the pivot row of `step` that clears the first
    // term: from the sides, and from the terms before `end`. That row goes through shared memory,
    // since the compiler would copy shuffles into both branches, where they are many times slower.
    void clear(int step, int end, bool applies)
    {
        __shared__ T rows[ELIMINATING_THREADS / LANES][(N + SIDES) | 1]; // odd, to spread the banks
        T *row = rows[threadIdx.x / LANES];
        if (turn == step) {
            EACH (column, end)
                row[column] = terms[column];
            EACH (side, SIDES)
                row[N + side] = sides[side];
        }
        __syncwarp();
        if (applies) {
            T factor = divide(terms[0], row[0]);
            EACH (column, end - 1)
                terms[column + 1] = subtract(terms[column + 1], multiply(factor, row[column + 1]));
            EACH (side, SIDES)
                sides[side] = subtract(sides[side], multiply(factor, row[N + side]));
        }
        __syncwarp();
    }

    // Leaves `sides` as `pivot` times row `turn` of the solution.
    void solve()
    {
#pragma unroll 1
        for (int step = 0; step < N; step++) {
            if (wins_pivot()) {
                turn = step;
                pivot = terms[0];
            }
            clear(step, N, is_waiting());
            rotate(1);
        }
#pragma unroll 1
        for (int step = N - 1; step > 0; step--) {
            rotate(N - 1);
            clear(step, 1, turn < step);
        }
    }
};

// Threads past the end repeat the last row, side or system, so that they can join in shuffles.
template <class Stored, int N, int LANES, int SIDES> void eliminate(const EliminateParameters &p)
{
    using T = Choose<is_complex<Stored>, c128, f64>::Type;
    i64 group = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / LANES;
    i64 groups_each = (p.columns + SIDES - 1) / SIDES;
    i64 number = minimum(group / groups_each, p.count - 1);
    i64 first_side = group % groups_each * SIDES;
    const Stored *matrix = static_cast<const Stored *>(p.matrices) + number * p.matrix_step;
    const Stored *sides = static_cast<const Stored *>(p.sides) + number * p.sides_step;

    Equation<T, N, LANES, SIDES> equation = {};
    equation.lane = threadIdx.x % LANES;
    equation.turn = N;
    int row = minimum(equation.lane, N - 1);
    EACH (column, N)
        equation.terms[column] = cast<T>(matrix[row * N + column]);
    EACH (k, SIDES) {
        i64 side = minimum(first_side + k, p.columns - 1);
        equation.sides[k] = p.sides ? cast<T>(sides[row * p.columns + side]) : cast<T>(row == side);
    }
    equation.solve();
    if (equation.lane >= N || group >= p.count * groups_each)
        return;
    if (pivot_size(equation.pivot) == 0)
        *p.is_singular = 1;
    Stored *solution =
        static_cast<Stored *>(p.solutions) + (number * N + equation.turn) * p.columns;
    EACH (k, SIDES) {
        if (first_side + k < p.columns)
            solution[first_side + k] = cast<Stored>(divide(equation.sides[k], equation.pivot));
    }
}

} // namespace ca
