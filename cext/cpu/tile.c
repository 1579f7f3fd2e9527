#include "cpu/tile.h"

#include "core/copy.h"

typedef struct {
    Walk walk;
    int64_t place; /* in a room */
    int64_t stride;
} Run;

static void add_strides(Tile *tile, int first, int end)
{
    for (int axis = end - 1; axis >= first; axis--) {
        tile->strides[axis] = tile->size;
        tile->size *= tile->box.extents[axis];
    }
}

void tile_locate(Tile *tile)
{
    const Program *program = tile->program;
    int fastest_end = tile->across ? program->kept_count : program->axis_count;
    tile->size = 1;
    add_strides(tile, 0, fastest_end);
    add_strides(tile, fastest_end, program->axis_count);
    box_find_carries(&tile->box, program);
    tile->run_count = 0;
}

/* The fastest axis in a room, unless that is short. Then the longest. */
static int choose_run_axis(const Tile *tile)
{
    const int64_t *extents = tile->box.extents;
    int longest = 0;
    for (int axis = 0; axis < tile->program->axis_count; axis++) {
        if (tile->strides[axis] == 1 && extents[axis] >= SHORT_AXIS)
            return axis;
        if (extents[axis] >= extents[longest])
            longest = axis;
    }
    return longest;
}

/* Sets the carries, and returns for how much of `length` they keep their values. */
static int64_t settle_carries(const Tile *tile, int64_t *variables, int64_t length)
{
    const Program *program = tile->program;
    for (int carry = 0; carry < program->carry_count; carry++) {
        const Index *index = &program->indexes[program->carries[carry]];
        int variable = program->axis_count + carry;
        Walk walk = {index_at(index, variables, variable), index->steps[tile->run_axis], length};
        variables[variable] = walk.first >= 0;
        if (walk.first >= 0 ? walk.step < 0 : walk.step > 0)
            length = walk_before_crossing(walk, 0);
    }
    return length;
}

/* Moves on by `length` along an axis, or else back to its start. Returns whether it moved on. */
static bool advance(const Tile *tile, int axis, int64_t length, int64_t *variables, int64_t *place)
{
    int64_t done = variables[axis] - tile->box.starts[axis];
    bool has_more = done + length < tile->box.extents[axis];
    int64_t change = has_more ? length : -done;
    variables[axis] += change;
    *place += change * tile->strides[axis];
    return has_more;
}

/* A tile of one element is adjacent everywhere, so there is an axis. */
static void list_runs(Tile *tile)
{
    if (tile->run_count > 0)
        return;
    const Program *program = tile->program;
    int count = program_variable_count(program);
    int along = tile->run_axis = choose_run_axis(tile);
    int64_t end = tile->box.starts[along] + tile->box.extents[along];
    int64_t variables[MAX_VARIABLES];
    memcpy(variables, tile->box.starts, count * sizeof(int64_t));
    int64_t place = 0;
    bool has_more = true;
    for (int64_t *entry = tile->runs; has_more; entry += 2 + count) {
        entry[0] = settle_carries(tile, variables, end - variables[along]);
        entry[1] = place;
        for (int variable = 0; variable < count; variable++)
            entry[2 + variable] = variables[variable];
        tile->run_count++;
        has_more = advance(tile, along, entry[0], variables, &place);
        for (int axis = program->axis_count - 1; axis >= 0 && !has_more; axis--)
            has_more = axis != along && advance(tile, axis, 1, variables, &place);
    }
}

static inline Run run_of(const Tile *tile, const Index *index, int number)
{
    int count = program_variable_count(tile->program);
    const int64_t *entry = tile->runs + (ptrdiff_t)number * (2 + count);
    Walk walk = {index_at(index, entry + 2, count), index->steps[tile->run_axis], entry[0]};
    return (Run){walk, entry[1], tile->strides[tile->run_axis]};
}

static int64_t first_value(const Tile *tile, const Index *index)
{
    return index_at(index, tile->box.starts, program_variable_count(tile->program));
}

/* Whether the index advances by `step` from each element of a room to the next. */
static bool advances_by(const Tile *tile, const Index *index, int64_t step)
{
    const Program *program = tile->program;
    for (int variable = 0; variable < program_variable_count(program); variable++) {
        int64_t wanted = variable < program->axis_count ? step * tile->strides[variable] : 0;
        if (tile->box.extents[variable] > 1 && index->steps[variable] != wanted)
            return false;
    }
    return true;
}

static Holds within_limit(const Tile *tile, const Index *index)
{
    return box_within(&tile->box, tile->program, index, index->limit);
}

char *tile_load(Tile *tile, const Index *index, char *buffer, int item_bytes, char *room,
                bool may_alias)
{
    Holds inside = index->limit ? within_limit(tile, index) : EVERYWHERE;
    if (inside == EVERYWHERE) {
        char *first = buffer + first_value(tile, index) * item_bytes;
        bool is_adjacent = advances_by(tile, index, 1);
        if (is_adjacent && may_alias)
            return first;
        if (is_adjacent || advances_by(tile, index, 0)) {
            copy_run(room, item_bytes, first, is_adjacent ? item_bytes : 0, tile->size, item_bytes);
            return room;
        }
    } else {
        memset(room, 0, tile->size * item_bytes);
    }
    if (inside == NOWHERE)
        return room;
    list_runs(tile);
    for (int number = 0; number < tile->run_count; number++) {
        Run run = run_of(tile, index, number);
        Range part = {0, run.walk.length};
        if (inside == IN_PART)
            part = walk_within(run.walk, index->limit);
        if (part.start < part.end)
            copy_run(room + (run.place + part.start * run.stride) * item_bytes,
                     run.stride * item_bytes,
                     buffer + (run.walk.first + part.start * run.walk.step) * item_bytes,
                     run.walk.step * item_bytes, part.end - part.start, item_bytes);
    }
    return room;
}

void tile_gather(const Tile *tile, const Index *index, const char *buffer, int item_bytes,
                 char *room, const int64_t *offsets)
{
    uint64_t origin = index->offset;
    uint64_t last = index->limit - 1;
    for (int64_t i = 0, size = tile->size; i < size; i++)
        item_copy(room + i * item_bytes, buffer + Py_MIN(origin + offsets[i], last) * item_bytes,
                  item_bytes);
}

char *tile_adjacent(const Tile *tile, const Index *index, char *buffer, int item_bytes)
{
    return advances_by(tile, index, 1) ? buffer + first_value(tile, index) * item_bytes : nullptr;
}

static void store_run(const Tile *tile, char *target, int64_t target_step, const char *values,
                      int64_t step, int64_t count, int item_bytes)
{
    if (tile->streams && target_step == item_bytes && step == item_bytes &&
        count * item_bytes >= KIB)
        copy_stream(target, values, count * item_bytes);
    else
        copy_run(target, target_step, values, step, count, item_bytes);
}

void tile_store(Tile *tile, const Index *index, char *buffer, int item_bytes, const char *values,
                int64_t step)
{
    char *first = tile_adjacent(tile, index, buffer, item_bytes);
    if (first) {
        if (first != values)
            store_run(tile, first, item_bytes, values, step, tile->size, item_bytes);
        return;
    }
    list_runs(tile);
    for (int number = 0; number < tile->run_count; number++) {
        Run run = run_of(tile, index, number);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a store has a buffer */
        store_run(tile, buffer + run.walk.first * item_bytes, run.walk.step * item_bytes,
                  values + run.place * step, run.stride * step, run.walk.length, item_bytes);
    }
}

VECTORISED static void write_walk(int64_t *positions, int64_t stride, Walk walk)
{
    for (int64_t i = 0, value = walk.first; i < walk.length; i++, value += walk.step)
        positions[i * stride] = value;
}

void tile_positions(Tile *tile, const Index *index, int64_t *positions)
{
    if (advances_by(tile, index, 1)) {
        write_walk(positions, 1, (Walk){first_value(tile, index), 1, tile->size});
        return;
    }
    list_runs(tile);
    for (int number = 0; number < tile->run_count; number++) {
        Run run = run_of(tile, index, number);
        write_walk(positions + run.place, run.stride, run.walk);
    }
}

void tile_within(Tile *tile, const Index *index, char *flags)
{
    Holds inside = within_limit(tile, index);
    memset(flags, inside == EVERYWHERE, tile->size);
    if (inside != IN_PART)
        return;
    list_runs(tile);
    for (int number = 0; number < tile->run_count; number++) {
        Run run = run_of(tile, index, number);
        Range part = walk_within(run.walk, index->limit);
        if (part.start < part.end)
            copy_run(flags + run.place + part.start * run.stride, run.stride, &(char){true}, 0,
                     part.end - part.start, 1);
    }
}
