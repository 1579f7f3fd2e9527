// Running folds down the columns of a dense matrix, whose rows fall into segments.
//
// A block takes a tile. In it, each column has several lanes, and each lane a run of adjacent rows.
// What earlier tiles carry in is read from a board that holds the total of every tile, of every 16
// tiles, of every 256 and so on. Which totals a tile combines, and in what order, follows from its
// position alone, so the bits do not depend on timing. A tile waits only for blocks before its own.
//
// A total always starts at the last segment that begins within it. No fold needs an identity.
#pragma once

#include "complex.cuh"
#include "sweep.cuh"

namespace ca
{

// As in cext/gpu/scan.c.
struct ScanParameters {
    const void *source;
    void *target;
    const void *labels; // by row, ascending, and equal within a segment; or else
    i64 length;         // the rows in every segment
    i64 rows;
    i64 columns;
    i64 target_rows; // where there are labels
    u64 *board;
    u32 stamp; // marks what this launch has put on the board
    u32 tiles; // down the rows
    u32 strips;
    u32 width; // of a strip, in columns
};

template <class T, class Wide, Wide (*function)(Wide, Wide)> struct Running {
    using Item = T;
    using State = Wide;

    static State lift(T item)
    {
        return cast<Wide>(item);
    }

    static State merge(State a, State b)
    {
        return function(a, b);
    }

    static T lower(State state)
    {
        return cast<T>(state);
    }
};

// The product of a later run may overflow where no running product does, as in 0 * 1 * 2 * 3...
// So the exponent is kept apart.
template <class T, class Wide> struct RunningProduct {
    using Item = T;
    struct State {
        Wide fraction;
        i64 exponent;
    };

    static Wide scale(Wide value, int exponent)
    {
        if constexpr (is_complex<Wide>)
            return {::ldexp(value.re, exponent), ::ldexp(value.im, exponent)};
        else
            return ::ldexp(value, exponent);
    }

    static State normalise(Wide value, i64 exponent)
    {
        int excess = 0;
        if constexpr (is_complex<Wide>) {
            ::frexp(::fmax(::fabs(value.re), ::fabs(value.im)), &excess);
            value = scale(value, -excess);
        } else {
            value = ::frexp(value, &excess);
        }
        return {value, exponent + excess};
    }

    static State lift(T item)
    {
        return normalise(cast<Wide>(item), 0);
    }

    static State merge(State a, State b)
    {
        return normalise(multiply(a.fraction, b.fraction), a.exponent + b.exponent);
    }

    static T lower(State state)
    {
        constexpr i64 LIMIT = 4096;
        return cast<T>(scale(state.fraction, int(minimum(maximum(state.exponent, -LIMIT), LIMIT))));
    }
};

template <class T, class Source> T load_as(const Source *item)
{
    if constexpr (is_bool<Source>)
        return cast<T>(*reinterpret_cast<const u8 *>(item) != 0);
    else
        return cast<T>(*item);
}

// One column's view of the board. Each word carries the stamp beside 32 bits of a state, so it is
// valid by itself and needs no fence.
template <class State> struct Board {
    static constexpr int WORDS = (sizeof(State) + 3) / 4;
    const ScanParameters &p;
    i64 column;

    volatile u64 *words_of(u32 entry) const
    {
        return p.board + (entry * p.columns + column) * WORDS;
    }

    void publish(u32 entry, State state) const
    {
        u32 halves[WORDS] = {};
        memcpy(halves, &state, sizeof state);
        EACH (k, WORDS)
            words_of(entry)[k] = u64(p.stamp) << 32 | halves[k];
    }

    State await(u32 entry) const
    {
        u32 halves[WORDS];
        for (;;) {
            bool is_there = true;
            EACH (k, WORDS) {
                u64 word = words_of(entry)[k];
                halves[k] = u32(word);
                is_there &= u32(word >> 32) == p.stamp;
            }
            if (is_there)
                return bit_cast<State>(halves);
            __nanosleep(100);
        }
    }
};

// RUN is odd, which keeps the lanes in different banks of shared memory. Label may be void.
template <class Fold, int RUN, bool ONE_COLUMN, class Label> struct ScanTile {
    using T = Fold::Item;
    using State = Fold::State;
    static constexpr int LEVEL_BITS = 4;
    static constexpr bool LABELLED = !is_same<Label, void>;

    const ScanParameters &p;
    T *items;
    State *states; // by thread
    int width = ONE_COLUMN ? 1 : p.width;
    int lanes = ONE_COLUMN ? BLOCK : blockDim.x / width;
    int lane = threadIdx.x / width;
    int place = threadIdx.x % width;
    i64 columns = ONE_COLUMN ? 1 : p.columns;
    u32 tile = ONE_COLUMN ? blockIdx.x : blockIdx.x / p.strips;
    i64 wanted_column = ONE_COLUMN ? 0 : i64(blockIdx.x % p.strips) * width + place;
    bool has_column = wanted_column < columns; // the others shadow the last, and write nothing
    Board<State> board = {p, has_column ? wanted_column : columns - 1};
    int height = lanes * RUN;
    i64 top = i64(tile) * height;

    // Between memory and `items`, neighbouring threads move neighbouring elements.
    i64 origin = (top + lane) * columns + board.column;
    int moved = (int(minimum(p.rows - top, i64(height))) - lane + lanes - 1) / lanes;

    template <class Source> void load() const
    {
        T loaded[RUN];
        const Source *source = static_cast<const Source *>(p.source) + origin;
        EACH (k, RUN) {
            loaded[k] = k < moved ? load_as<T>(source) : T();
            source += lanes * columns;
        }
        EACH (k, RUN)
            items[k * lanes * width + threadIdx.x] = loaded[k];
        __syncthreads();
    }

    void store() const
    {
        __syncthreads();
        T *target = static_cast<T *>(p.target) + origin;
        // Unrolled in full, this would keep the loads' addresses in registers all the while.
#pragma unroll 4
        for (int k = 0; k < (has_column ? moved : 0); k++)
            target[k * lanes * columns] = items[k * lanes * width + threadIdx.x];
    }

    // Stores only the last row of each segment, where its label says.
    template <class Target, bool UPDATES> void store_totals() const
    {
        constexpr int AHEAD = 8;
        __syncthreads();
        Target *target = static_cast<Target *>(p.target) + board.column;
        for (int first = 0; first < (has_column ? moved : 0); first += AHEAD) {
            i64 offsets[AHEAD];
            T old[AHEAD];
            EACH (k, AHEAD) {
                i64 row = top + lane + minimum(first + k, moved - 1) * lanes;
                i64 label = label_of(row);
                i64 next = label_of(minimum(row + 1, p.rows - 1));
                bool is_last = (row + 1 == p.rows) | (label != next);
                bool is_due = (first + k < moved) & is_last & within(label, p.target_rows);
                offsets[k] = is_due ? label * columns : -1;
            }
            EACH (k, AHEAD)
                old[k] = UPDATES && offsets[k] >= 0 ? load_as<T>(target + offsets[k]) : T();
            EACH (k, AHEAD) {
                if (offsets[k] < 0)
                    continue;
                T total = items[(first + k) * lanes * width + threadIdx.x];
                if constexpr (UPDATES)
                    total = Fold::lower(Fold::merge(Fold::lift(old[k]), Fold::lift(total)));
                target[offsets[k]] = cast<Target>(total);
            }
        }
    }

    T &own_item(int k) const
    {
        return items[(lane * RUN + k) * width + place];
    }

    i64 label_of(i64 row) const
    {
        return static_cast<const Label *>(p.labels)[row];
    }

    // How many of the `limit` rows before this one have its label. The steps double and then halve.
    i64 count_alike(i64 row, i64 limit) const
    {
        i64 label = label_of(row);
        i64 count = 0;
        i64 step = 1;
        for (; count + step <= limit && label_of(row - count - step) == label; step *= 2)
            count += step;
        for (step /= 2; step > 0; step /= 2) {
            if (count + step <= limit && label_of(row - count - step) == label)
                count += step;
        }
        return count;
    }

    // How many rows of its segment precede this one. The count may stop at `enough`.
    i64 depth_of(i64 row, i64 enough) const
    {
        if constexpr (LABELLED)
            return row < p.rows ? count_alike(row, minimum(enough, row)) : 0;
        else
            return row % p.length;
    }

    // A bit for each row of this lane's run that begins a segment.
    u32 find_heads(i64 depth) const
    {
        u32 heads = 0;
        if constexpr (LABELLED) {
            i64 first = top + lane * RUN;
            i64 labels[RUN];
            EACH (k, RUN)
                labels[k] = label_of(minimum(first + k, p.rows - 1));
            heads = depth == 0;
            EACH (k, RUN - 1)
                heads |= u32(labels[k + 1] != labels[k]) << (k + 1);
        } else {
            for (i64 k = depth ? p.length - depth : 0; k < RUN; k += p.length)
                heads |= 1U << k;
        }
        return heads;
    }

    State fold_run(u32 heads) const
    {
        int start = 31 - __clz(heads | 1);
        State state = Fold::lift(own_item(start));
#pragma unroll 2
        for (int k = start + 1; k < RUN; k++)
            state = Fold::merge(state, Fold::lift(own_item(k)));
        return state;
    }

    // Leaves in `states` each lane's own merged with those of the `reach` lanes before it.
    void scan_lanes(State state, int reach) const
    {
        states[threadIdx.x] = state;
        __syncthreads();
        for (int distance = 1; distance < lanes; distance *= 2) {
            if (distance <= reach)
                state = Fold::merge(states[threadIdx.x - distance * width], state);
            __syncthreads();
            states[threadIdx.x] = state;
            __syncthreads();
        }
    }

    // The states of the first `count` lanes, merged.
    State merge_lanes(State state, int count) const
    {
        __syncthreads();
        states[threadIdx.x] = state;
        for (; count > 1; count = (count + 1) / 2) {
            __syncthreads();
            if (lane < count / 2) {
                state = Fold::merge(state, states[threadIdx.x + (count + 1) / 2 * width]);
                states[threadIdx.x] = state;
            }
        }
        __syncthreads();
        return states[place];
    }

    // The total from tile `first` up to this one. The lanes take the entries in turn.
    State look_back(u32 first) const
    {
        State state = {};
        int count = 0;
        int next = lane;
        u32 level_start = 0;
        for (int shift = 0; first >> shift < tile >> shift; shift += LEVEL_BITS) {
            u32 end = tile >> shift;
            count += end - maximum(first >> shift, end >> LEVEL_BITS << LEVEL_BITS);
            for (; next < count; next += lanes) {
                State found = board.await(level_start + end - (count - next));
                state = next == lane ? found : Fold::merge(found, state);
            }
            level_start += p.tiles >> shift;
        }
        return merge_lanes(state, minimum(count, lanes));
    }

    u32 tile_of_head(i64 row) const
    {
        return u32((row - depth_of(row, row)) / height);
    }

    // Publishes the totals that end with this tile. They wait only for lower levels, so no chain of
    // waits is longer than the levels are many.
    void publish(State own) const
    {
        u32 level_start = 0;
        for (int shift = 0; ((tile + 1) & ((1ULL << shift) - 1)) == 0; shift += LEVEL_BITS) {
            u32 first = tile >> shift << shift;
            if (first < tile)
                first = maximum(first, tile_of_head(top + height - 1));
            State total = first < tile ? Fold::merge(look_back(first), own) : own;
            if (lane == 0 && has_column)
                board.publish(level_start + (tile >> shift), total);
            level_start += p.tiles >> shift;
        }
    }

    void scan() const
    {
        i64 depth = depth_of(top + lane * RUN, lane * RUN + 1);
        u32 heads = find_heads(depth);
        int reach = (int(minimum(depth, i64(lane * RUN))) + RUN - 1) / RUN;
        scan_lanes(fold_run(heads), heads ? 0 : reach);
        State state = states[lane > 0 ? threadIdx.x - width : place];
        if (tile + 1 < p.tiles)
            publish(states[(lanes - 1) * width + place]);
        if (u32 first = tile_of_head(top); first < tile) {
            State carried = look_back(first);
            if (depth > lane * RUN)
                state = lane > 0 ? Fold::merge(carried, state) : carried;
        }
#pragma unroll 3
        for (int k = 0; k < RUN; k++) {
            State own = Fold::lift(own_item(k));
            state = heads >> k & 1 ? own : Fold::merge(state, own);
            own_item(k) = Fold::lower(state);
        }
    }
};

// With labels, only the total of each segment is stored, as a Target.
template <class Source, class Fold, int RUN, bool ONE_COLUMN, class Label = void,
          class Target = void, bool UPDATES = false>
void scan_tiles(const ScanParameters &p)
{
    __shared__ typename Fold::Item items[BLOCK * RUN];
    __shared__ typename Fold::State states[BLOCK];
    const ScanTile<Fold, RUN, ONE_COLUMN, Label> tile = {p, items, states};
    tile.template load<Source>();
    tile.scan();
    if constexpr (is_same<Label, void>)
        tile.store();
    else
        tile.template store_totals<Target, UPDATES>();
}

// A thread for each column of each segment, where those are many or short.
template <class Source, class Fold> void scan_columns(const ScanParameters &p)
{
    using T = Fold::Item;
    constexpr int AHEAD = 8;
    i64 thread = i64(blockIdx.x) * BLOCK + threadIdx.x;
    i64 top = thread / p.columns * p.length;
    if (top >= p.rows)
        return;
    i64 origin = top * p.columns + thread % p.columns;
    const Source *source = static_cast<const Source *>(p.source);
    typename Fold::State state = {};
    for (i64 row = 0; row < p.length; row += AHEAD, origin += AHEAD * p.columns) {
        int left = int(minimum(p.length - row, i64(AHEAD)));
        T loaded[AHEAD];
        EACH (k, AHEAD)
            loaded[k] = k < left ? load_as<T>(source + origin + k * p.columns) : T();
        EACH (k, AHEAD) {
            if (k >= left)
                break;
            auto own = Fold::lift(loaded[k]);
            state = k == 0 && row == 0 ? own : Fold::merge(state, own);
            static_cast<T *>(p.target)[origin + k * p.columns] = Fold::lower(state);
        }
    }
}

} // namespace ca
