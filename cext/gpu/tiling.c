#include "gpu/tiling.h"

#include <stdlib.h>

#include "driver/driver.h"

enum {
    PACK_BYTES = 16,
    TILE_COST = 320,        /* bounds a tile's instructions, and so registers and compile time */
    LOOPED_TILE_COST = 128, /* likewise; a reduction keeps more alive, and wastes its last tile */
    LONG_ROW = 48,          /* from here, a map finds its row once a thread, not once an element */
    TRANSPOSING_LANES = 8,
    LONGEST_IN_REGISTERS = 16 * BLOCK_THREADS,
    SHORTEST_LONE_ROW = 4 * BLOCK_THREADS,
    WIDE_GROUPS_FROM = 4 * 1024, /* rows */
    WIDE_GROUPS_BELOW = 16 * 1024,
    PLENTY_OF_ROWS = 64 * 1024,
    THREADS_PER_MULTIPROCESSOR = 1536,
    MANY_WAVES = 16,
    UNSPLIT_TILES = 6 /* a block takes this many tiles sooner than it could meet other blocks */
};

/* Leaves room for the tiles that overhang the end of a row. */
constexpr int64_t NARROW_LIMIT = INT32_MAX - 64 * MIB;

/* How many times the GPU would be filled, with a thread for each element. */
static int64_t count_waves(const Program *program)
{
    return ceil_divide(program_extent(program, 0, program->axis_count),
                       (int64_t)THREADS_PER_MULTIPROCESSOR * driver.multiprocessors);
}

/* Large tiles gain nothing then, and small ones compile sooner. */
static bool is_small(const Program *program)
{
    return count_waves(program) <= 1;
}

/* Too little to give each multiprocessor a block, so all that counts is one thread's time. */
static bool is_tiny(const Program *program)
{
    return program_extent(program, 0, program->axis_count) <=
           (int64_t)BLOCK_THREADS * driver.multiprocessors;
}

static bool needs_wide_indexes(const Program *program)
{
    bool wide = program_extent(program, 0, program->axis_count) > NARROW_LIMIT;
    for (int i = 0; i < program->index_count; i++) {
        Range range = index_range(program, &program->indexes[i]);
        wide |= range.start < -NARROW_LIMIT || range.end > NARROW_LIMIT ||
                range.end - range.start > NARROW_LIMIT || program->indexes[i].limit > NARROW_LIMIT;
    }
    return wide;
}

static bool moves_whole_packs(const Tiling *tiling, const Program *program,
                              const Instruction *access)
{
    const Index *index = &program->indexes[access->index];
    int last = program->axis_count - 1;
    if (tiling->vector == 1 || index->steps[last] != 1 || index->limit != 0)
        return false;
    int64_t size = itemsize((DType)access->dtype);
    int64_t misalignment = index->offset * size;
    for (int variable = 0; variable < program_variable_count(program); variable++) {
        if (variable > last && index->steps[variable] != 0)
            return false;
        misalignment |= variable < last ? index->steps[variable] * size : 0;
    }
    return misalignment % (tiling->vector * size) == 0;
}

/* What the accesses that move along a row have in common. */
typedef struct {
    int count;
    int load_bytes;
    int largest_item;
    bool any_across; /* one of them moves from row to row as well */
} Traffic;

static bool moves_along_row(const Program *program, const Instruction *instruction, int first_inner)
{
    return is_access(instruction) && index_varies(program, &program->indexes[instruction->index],
                                                  first_inner, program->axis_count);
}

static Traffic measure_traffic(const Program *program, int first_inner)
{
    Traffic traffic = {.largest_item = 1};
    for (int i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        if (!moves_along_row(program, instruction, first_inner))
            continue;
        int size = itemsize((DType)instruction->dtype);
        traffic.count++;
        traffic.load_bytes += instruction->action == DO_LOAD ? size : 0;
        traffic.largest_item = Py_MAX(traffic.largest_item, size);
        traffic.any_across |=
            index_varies(program, &program->indexes[instruction->index], 0, first_inner);
    }
    return traffic;
}

/* Splits a tile of `elements` into packs, if every access along the row can move them. */
static void choose_packs(Tiling *tiling, const Program *program, Traffic traffic, int elements)
{
    bool packs =
        tiling->lanes > 0 && tiling->first_inner == program->axis_count - 1 && !is_small(program);
    tiling->vector = (int8_t)Py_MIN(PACK_BYTES / traffic.largest_item, elements);
    for (int i = 0; packs && i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        if (moves_along_row(program, instruction, tiling->first_inner))
            packs = moves_whole_packs(tiling, program, instruction);
    }
    if (!packs)
        tiling->vector = 1;
    tiling->unroll = (int8_t)(elements / tiling->vector);
}

/* Enough elements to keep `wanted_bytes` of loads in flight for each thread, if cost allows. */
static int tile_elements(const Program *program, Traffic traffic, int wanted_bytes, int most_cost)
{
    int64_t wanted = ceil_power_of_two(wanted_bytes / Py_MAX(traffic.load_bytes, 2));
    int64_t elements = clamp64(wanted, Py_MAX(PACK_BYTES / traffic.largest_item, 4), 16);
    for (int cost = program_cost(program); elements > 1 && elements * cost > most_cost;)
        elements /= 2;
    return (int)elements;
}

/* The outer axis along which some load is adjacent while it leaps along the last, or NONE. */
static int transposed_axis(const Program *program)
{
    int last = program->axis_count - 1;
    for (int i = 0; i < program->instruction_count; i++) {
        if (program->instructions[i].action != DO_LOAD)
            continue;
        const int64_t *steps = program->indexes[program->instructions[i].index].steps;
        for (int axis = 0; axis < last && llabs(steps[last]) >= WARP; axis++) {
            if (llabs(steps[axis]) == 1 && program->extents[axis] >= WARP)
                return axis;
        }
    }
    return NONE;
}

static void tile_map(Tiling *tiling, Program *program)
{
    int last = program->axis_count - 1;
    tiling->one_tile = true;
    tiling->lanes = BLOCK_THREADS;
    tiling->unroll = tiling->vector = 1;
    if (is_small(program))
        return;
    if (last > 0 && program->extents[last] >= LONG_ROW) {
        tiling->first_inner = (int8_t)last;
        /* A block of several short stretches of neighbouring rows shares their cache lines. */
        int transposed = transposed_axis(program);
        if (transposed != NONE) {
            program_move_axis(program, transposed, last - 1);
            tiling->lanes = TRANSPOSING_LANES;
        } else if (program_extent(program, 0, last) >= WARP) {
            tiling->lanes = WARP;
        }
    }
    Traffic traffic = measure_traffic(program, tiling->first_inner);
    /* A tile's elements share their setup, but dear tiles make a slow last wave. */
    int most_cost = count_waves(program) >= MANY_WAVES ? 2 * TILE_COST : TILE_COST;
    choose_packs(tiling, program, traffic, tile_elements(program, traffic, 32, most_cost));
    if (tiling->vector == 1 && tiling->unroll > 8)
        tiling->unroll = 8;
}

static void tile_reduction(Tiling *tiling, const Program *program)
{
    Phases phases;
    phases_find(&phases, program, program->kept_count);
    int64_t rows = program_extent(program, 0, program->kept_count);
    int64_t length = program_extent(program, program->kept_count, program->axis_count);
    /* A lone row has its block to itself anyway, so all short ones share a kernel. */
    if (rows == 1)
        length = max64(length, SHORTEST_LONE_ROW);
    Traffic traffic = measure_traffic(program, program->kept_count);
    int elements = tile_elements(program, traffic, 64, TILE_COST);
    if (elements > 4)
        elements = Py_MAX(4, tile_elements(program, traffic, 64, LOOPED_TILE_COST));
    if (is_small(program))
        elements = Py_MIN(elements, 4);
    bool several_sweeps = phases.sweeps > 1;
    /* When every row reads the same elements, a warp of rows reads them with one access. */
    bool shared_loads = !traffic.any_across && rows >= PLENTY_OF_ROWS;
    if (!several_sweeps && (program_is_column_wise(program) || shared_loads)) {
        tiling->may_split = true;
        choose_packs(tiling, program, traffic, Py_MIN(elements, 8));
        return;
    }
    if (is_tiny(program) && length <= BLOCK_THREADS)
        elements = 1;
    if (several_sweeps && length <= LONGEST_IN_REGISTERS) {
        tiling->one_tile = true;
        elements = (int)max64(Py_MIN(elements, 8), ceil_power_of_two(length) / BLOCK_THREADS);
    }
    elements = (int)min64(elements, max64(ceil_power_of_two(length) / 4, 1));
    assert(elements > 0);
    tiling->lanes = (int16_t)min64(ceil_power_of_two(length) / elements, BLOCK_THREADS);
    /* A row of one warp needs no barrier. */
    if (!several_sweeps && rows >= PLENTY_OF_ROWS / 8 && length <= LONGEST_IN_REGISTERS)
        tiling->lanes = Py_MIN(tiling->lanes, WARP);
    tiling->may_split = !several_sweeps && tiling->lanes == BLOCK_THREADS;
    choose_packs(tiling, program, traffic, elements);
}

Tiling tiling_choose(Program *program)
{
    Tiling tiling = {.axis_count = (int8_t)program->axis_count,
                     .carry_count = (int8_t)program->carry_count,
                     .wide = needs_wide_indexes(program)};
    if (program->kept_count == program->axis_count) {
        tile_map(&tiling, program);
    } else {
        tiling.first_inner = (int8_t)program->kept_count;
        tile_reduction(&tiling, program);
    }
    return tiling;
}

bool tiling_reorders(const Tiling *tiling, const Program *program)
{
    return program->kept_count == program->axis_count && tiling->lanes == TRANSPOSING_LANES;
}

Grid tiling_grid(const Tiling *tiling, const Program *program, int resident_blocks)
{
    Grid grid = {.rows = program_extent(program, 0, tiling->first_inner),
                 .row_length = program_extent(program, tiling->first_inner, program->axis_count),
                 .pieces = 1};
    int64_t elements = (int64_t)tiling->unroll * tiling->vector;
    int64_t lanes = tiling->lanes;
    int64_t group_rows = 0;
    if (lanes > 0) {
        group_rows = BLOCK_THREADS / lanes;
        if (is_tiny(program)) { /* its rows go to as many multiprocessors as whole warps allow */
            int64_t share = ceil_power_of_two(ceil_divide(grid.rows, driver.multiprocessors));
            group_rows = clamp64(share, ceil_divide(WARP, lanes), group_rows);
        }
    } else {
        int64_t most_lanes =
            grid.rows >= PLENTY_OF_ROWS ? 1 : ceil_divide(grid.row_length, elements);
        group_rows = grid.rows < 2 * (int64_t)WARP ? grid.rows : WARP;
        /* Wider groups are fewer, so their pieces fill the GPU more evenly. With few rows, merging
         * the extra pieces costs more than that gains; with many, the groups fill it alone. */
        if (grid.rows >= WIDE_GROUPS_FROM && grid.rows < WIDE_GROUPS_BELOW)
            group_rows = BLOCK_THREADS / 2;
        lanes = min64(BLOCK_THREADS / group_rows, most_lanes);
        group_rows = min64(grid.rows, max64(BLOCK_THREADS / lanes / WARP * WARP, group_rows));
    }
    grid.threads_x = tiling->lanes ? lanes : group_rows;
    grid.threads_y = tiling->lanes ? group_rows : lanes;

    int64_t groups = ceil_divide(grid.rows, group_rows);
    int64_t tiles = ceil_divide(grid.row_length, lanes * elements);
    if (tiling->one_tile)
        grid.pieces = tiles;
    else if (tiling->may_split && tiles > UNSPLIT_TILES)
        grid.pieces = clamp64(resident_blocks / groups, 1, tiling->lanes ? tiles : tiles / 2);
    grid.blocks = groups * grid.pieces;
    return grid;
}
