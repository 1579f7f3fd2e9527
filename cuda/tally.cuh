// Counts or weights by bin, with integer atomics alone, so that their order makes no difference.
// Floats take two passes. The first finds each bin's largest exponent, and the second adds its
// weights as fixed-point numbers of that scale, in limbs that have room for every carry.
#pragma once

#include "types.cuh"

namespace ca
{

// As in cext/gpu/tally.c.
struct TallyParameters {
    const void *bins; // those outside [0, bin_count) are left out
    const void *weights;
    u64 *table; // zeroed; a rule's CELLS for each bin
    const u64 *exponents;
    f64 *sums;
    i64 count;
    i64 bin_count;
    int copies; // of the table in each block's shared memory: 0 or a power of two up to 32
    int limb_bits;
};

constexpr int INFINITE_EXPONENT = 2047;
constexpr int NAN_EXPONENT = 2048;

struct Adding {
    template <class T> static T combine(T a, T b)
    {
        return a + b;
    }

    template <class T> static void update(T *cell, T value)
    {
        atomicAdd(cell, value);
    }
};

// A rule's `visit` calls `deposit(cell, value)` for what one element gives to its bin.
struct Counts : Adding {
    using Cell = u32;
    using Weight = u64;
    static constexpr int CELLS = 1;
    static constexpr bool is_weighted = false;

    template <class Deposit> static void visit(const TallyParameters &, i64, u64, Deposit deposit)
    {
        deposit(0, 1);
    }
};

struct Integers : Adding {
    using Cell = u64;
    using Weight = u64;
    static constexpr int CELLS = 1;
    static constexpr bool is_weighted = true;

    template <class Deposit>
    static void visit(const TallyParameters &, i64, u64 weight, Deposit deposit)
    {
        deposit(0, weight);
    }
};

struct Exponents {
    using Cell = u32;
    using Weight = f64;
    static constexpr int CELLS = 1;
    static constexpr bool is_weighted = true;

    template <class T> static T combine(T a, T b)
    {
        return a < b ? b : a;
    }

    template <class T> static void update(T *cell, T value)
    {
        atomicMax(cell, value);
    }

    template <class Deposit>
    static void visit(const TallyParameters &, i64, f64 weight, Deposit deposit)
    {
        deposit(0, weight == weight ? bit_cast<u64>(weight) >> 52 & 2047 : NAN_EXPONENT);
    }
};

// In a bin with infinities, the first two limbs count those of each sign instead.
struct Limbs : Adding {
    using Cell = u64;
    using Weight = f64;
    static constexpr int CELLS = 3;
    static constexpr bool is_weighted = true;

    // The power of two that brings a bin's weights under 2^limb_bits.
    static int scale(const TallyParameters &p, int exponent)
    {
        return p.limb_bits + 1022 - exponent;
    }

    template <class Deposit>
    static void visit(const TallyParameters &p, i64 bin, f64 weight, Deposit deposit)
    {
        int exponent = p.exponents[bin];
        if (exponent >= INFINITE_EXPONENT) {
            if (weight - weight != 0)
                deposit(weight < 0, 1);
            return;
        }
        f64 rest = ldexp(weight, scale(p, exponent));
        for (int cell = 0; cell < CELLS && rest != 0; cell++) {
            i64 limb = i64(rest);
            deposit(cell, limb);
            rest = (rest - f64(limb)) * f64(1LL << p.limb_bits);
        }
    }

    static f64 sum(const TallyParameters &p, i64 bin)
    {
        const u64 *limbs = p.table + bin * CELLS;
        int exponent = p.exponents[bin];
        if (exponent >= INFINITE_EXPONENT) {
            f64 infinity = bit_cast<f64>(u64(INFINITE_EXPONENT) << 52);
            if (exponent == NAN_EXPONENT || (limbs[0] && limbs[1]))
                return bit_cast<f64>(~0ULL >> 1);
            return limbs[0] ? infinity : -infinity;
        }
        f64 total = 0;
        for (int cell = 0; cell < CELLS; cell++)
            total += ldexp(f64(i64(limbs[cell])), -cell * p.limb_bits);
        return ldexp(total, -scale(p, exponent));
    }
};

// Calls `update(slot, value)` for this thread's share of the elements.
template <class Rule, class Bin, int THREADS, int ITEMS, class Update>
void visit_elements(const TallyParameters &p, Update update)
{
    using Weight = Rule::Weight;
    i64 stride = i64(gridDim.x) * THREADS * ITEMS;
    for (i64 first = i64(blockIdx.x) * THREADS * ITEMS + threadIdx.x; first < p.count;
         first += stride) {
        i64 bins[ITEMS];
        Weight weights[ITEMS];
        EACH (k, ITEMS) {
            i64 i = first + k * THREADS;
            bins[k] = i < p.count ? i64(static_cast<const Bin *>(p.bins)[i]) : -1;
            weights[k] =
                Rule::is_weighted && i < p.count ? static_cast<const Weight *>(p.weights)[i] : 0;
        }
        EACH (k, ITEMS) {
            if (u64(bins[k]) < u64(p.bin_count))
                Rule::visit(p, bins[k], weights[k], [&](int cell, typename Rule::Cell value) {
                    update(bins[k] * Rule::CELLS + cell, value);
                });
        }
    }
}

// Where the table is small, the threads of a warp update copies of their own, in different banks.
template <class Rule, class Bin, int THREADS, int ITEMS, int SHARED_BYTES>
void tally(const TallyParameters &p)
{
    using Cell = Rule::Cell;
    __shared__ Cell cells[SHARED_BYTES / sizeof(Cell)];
    if (p.copies == 0) {
        visit_elements<Rule, Bin, THREADS, ITEMS>(
            p, [&](i64 slot, Cell value) { Rule::update(p.table + slot, u64(value)); });
        return;
    }
    int slots = p.bin_count * Rule::CELLS;
    for (int i = threadIdx.x; i < slots * p.copies; i += THREADS)
        cells[i] = 0;
    __syncthreads();
    int own = threadIdx.x & (p.copies - 1);
    visit_elements<Rule, Bin, THREADS, ITEMS>(
        p, [&](int slot, Cell value) { Rule::update(cells + slot * p.copies + own, value); });
    __syncthreads();
    for (int slot = threadIdx.x; slot < slots; slot += THREADS) {
        u64 total = 0;
        for (int copy = 0; copy < p.copies; copy++)
            total = Rule::combine(total, u64(cells[slot * p.copies + (copy ^ own)]));
        if (total != 0)
            Rule::update(p.table + slot, total);
    }
}

inline void sum_limbs(const TallyParameters &p)
{
    if (i64 bin = i64(blockIdx.x) * blockDim.x + threadIdx.x; bin < p.bin_count)
        p.sums[bin] = Limbs::sum(p, bin);
}

} // namespace ca
