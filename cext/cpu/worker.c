#include "cpu/worker.h"

#include "core/cast.h"
#include "core/copy.h"

constexpr int64_t STREAMED_FROM = 32 * MIB; /* of outputs, which then outgrow the caches */

enum {
    SPARE_ROOMS = MAX_ARITY
};

int64_t worker_state_bytes(const Schedule *schedule, int64_t rows)
{
    return round_up(rows * schedule->widest_state, CACHE_LINE);
}

size_t worker_place(Worker *worker, const Program *program, const Schedule *schedule, Patch largest,
                    char *memory)
{
    int64_t capacity = largest.rows * largest.length;
    int64_t row_values = program->kept_count < program->axis_count ? largest.rows : 1;
    int64_t held = max64(capacity * schedule->widest_item, row_values * (int64_t)sizeof(Item));
    /* The extra line keeps rooms from falling into the same cache sets. */
    int64_t room_bytes = round_up(held, CACHE_LINE) + CACHE_LINE;
    int64_t state_bytes = worker_state_bytes(schedule, largest.rows);
    size_t states_at = room_bytes * (SPARE_ROOMS + schedule->room_count);
    size_t values_at = states_at + state_bytes * schedule->reducer_count;
    size_t runs_at = values_at + program->instruction_count * sizeof(char *);
    if (memory) {
        worker->program = worker->tile.program = program;
        worker->schedule = schedule;
        worker->room_bytes = room_bytes;
        worker->state_bytes = state_bytes;
        worker->rooms = memory;
        worker->states = memory + states_at;
        worker->values = (char **)(memory + values_at);
        worker->tile.across = schedule->across;
        worker->tile.runs = (int64_t *)(memory + runs_at);
    }
    return round_up((int64_t)(runs_at + tile_bytes(program, capacity)), CACHE_LINE);
}

static bool loads_from_an_output(const Program *program)
{
    const Instruction *instructions = program->instructions;
    for (int store = first_store(program); store < program->instruction_count; store++) {
        const char *output = program->buffers[instructions[store].slot].data;
        for (int i = 0; i < store; i++) {
            if (instructions[i].action == DO_LOAD &&
                program->buffers[instructions[i].slot].data == output)
                return true;
        }
    }
    return false;
}

void worker_choose_stores(Worker *worker, bool is_fresh)
{
    int64_t size = program_extent(worker->program, 0, worker->program->axis_count);
    bool is_large = size * worker->schedule->stored_bytes >= STREAMED_FROM;
    worker->tile.streams = is_large && !loads_from_an_output(worker->program);
    worker->computes_in_place = is_fresh && !is_large;
}

void worker_end_task(const Worker *worker)
{
    if (worker->tile.streams)
        copy_end_streams();
}

static char *states_of(const Worker *worker, const Prepared *prepared)
{
    return worker->states + prepared->reducer_slot * worker->state_bytes;
}

static char *spare_room(const Worker *worker, int spare)
{
    return worker->rooms + spare * worker->room_bytes;
}

/* Whether one value of operand `k` serves the whole tile. */
static bool is_single(const Worker *worker, int i, int k, Level level)
{
    Level own = worker->schedule->prepared[worker->program->instructions[i].operands[k]].level;
    return own < level && (own == LEVEL_UNIFORM || worker->patch.rows == 1);
}

/* Operand `k` with one value for each element of the tile, repeated in a spare room if it is of a
 * lower level. */
static char *operand_values(const Worker *worker, int i, int k, Level level)
{
    const Instruction *instruction = &worker->program->instructions[i];
    char *values = worker->values[instruction->operands[k]];
    Level own_level = worker->schedule->prepared[instruction->operands[k]].level;
    int size = itemsize(operand_dtype(worker->program, instruction, k));
    Patch patch = worker->patch;
    if (own_level == level || (own_level == LEVEL_ROW && patch.length == 1))
        return values;
    char *room = spare_room(worker, k);
    if (is_single(worker, i, k, level)) {
        copy_run(room, size, values, 0, worker->tile.size, size);
    } else if (worker->tile.across) {
        for (int64_t layer = 0; layer < patch.length; layer++)
            memcpy(room + layer * patch.rows * size, values, patch.rows * size);
    } else {
        for (int64_t row = 0; row < patch.rows; row++)
            copy_run(room + row * patch.length * size, size, values + row * size, 0, patch.length,
                     size);
    }
    return room;
}

/* Likewise, or else a single value with a `step` of 0. */
static char *operand_or_scalar(const Worker *worker, int i, int k, Level level, bool takes_scalar,
                               Py_ssize_t *step)
{
    const Instruction *instruction = &worker->program->instructions[i];
    bool is_scalar = takes_scalar && is_single(worker, i, k, level);
    *step = is_scalar ? 0 : itemsize(operand_dtype(worker->program, instruction, k));
    return is_scalar ? worker->values[instruction->operands[k]]
                     : operand_values(worker, i, k, level);
}

static void run_map(const Worker *worker, int i, Level level, char *result)
{
    const Instruction *instruction = &worker->program->instructions[i];
    const Prepared *prepared = &worker->schedule->prepared[i];
    int arity = ops[instruction->op].arity;
    char *arguments[MAX_ARITY + 1];
    Py_ssize_t steps[MAX_ARITY + 1];
    for (int k = 0; k < arity; k++)
        arguments[k] = operand_or_scalar(worker, i, k, level, prepared->takes_scalars, &steps[k]);
    arguments[arity] = result;
    steps[arity] = itemsize((DType)instruction->dtype);
    loop_run(prepared->loop, arguments, steps, worker->tile.size);
}

static void accumulate(const Worker *worker, int i)
{
    const Prepared *prepared = &worker->schedule->prepared[i];
    const Reducer *reducer = &prepared->reducer;
    char *values = operand_values(worker, i, 0, LEVEL_ELEMENT);
    char *spare = spare_room(worker, 1);
    if (reducer->taken != reducer->input) {
        cast_elements(reducer->taken, spare, reducer->input, values, worker->tile.size);
        values = spare;
    }
    reducer_add(reducer, states_of(worker, prepared), worker->patch, values, spare);
}

static void run_store(Worker *worker, int i, Level level)
{
    const Program *program = worker->program;
    const Instruction *instruction = &program->instructions[i];
    Py_ssize_t step = 0;
    char *values = operand_or_scalar(worker, i, 0, level, !worker->tile.streams, &step);
    int size = itemsize((DType)instruction->dtype);
    tile_store(&worker->tile, &program->indexes[instruction->index],
               program->buffers[instruction->slot].data, size, values, step);
}

static char *result_room(const Worker *worker, Step step)
{
    const Program *program = worker->program;
    const Prepared *prepared = &worker->schedule->prepared[step.instruction];
    char *target = nullptr;
    if (worker->computes_in_place && prepared->store != NONE && prepared->level == LEVEL_ELEMENT) {
        const Instruction *store = &program->instructions[prepared->store];
        target = tile_adjacent(&worker->tile, &program->indexes[store->index],
                               program->buffers[store->slot].data, itemsize((DType)store->dtype));
    }
    return target ? target : spare_room(worker, SPARE_ROOMS + step.room);
}

static void run_step(Worker *worker, Step step, Level level)
{
    const Program *program = worker->program;
    int i = step.instruction;
    const Instruction *instruction = &program->instructions[i];
    const Prepared *prepared = &worker->schedule->prepared[i];
    const Index *index = &program->indexes[Py_MAX(instruction->index, 0)];
    int size = itemsize((DType)instruction->dtype);
    char *result = result_room(worker, step);
    switch (instruction->action) {
    case DO_CONSTANT:
        result = (char *)&program->constants[instruction->slot];
        break;
    case DO_LOAD:
        if (is_gather(instruction)) {
            tile_gather(&worker->tile, index, program->buffers[instruction->slot].data, size,
                        result, (int64_t *)operand_values(worker, i, 0, level));
            break;
        }
        result = tile_load(&worker->tile, index, program->buffers[instruction->slot].data, size,
                           result, prepared->may_alias && level == LEVEL_ELEMENT);
        break;
    case DO_POSITION:
        tile_positions(&worker->tile, index, (int64_t *)result);
        break;
    case DO_WITHIN:
        tile_within(&worker->tile, index, result);
        break;
    case DO_MAP:
        run_map(worker, i, level, result);
        break;
    case DO_REDUCE:
        if (level == LEVEL_ELEMENT)
            accumulate(worker, i);
        else
            reducer_finish(&prepared->reducer, states_of(worker, prepared), worker->patch.rows,
                           result);
        break;
    case DO_STORE:
        run_store(worker, i, level);
        break;
    }
    worker->values[i] = result;
}

void worker_run(Worker *worker, int section)
{
    const Schedule *schedule = worker->schedule;
    Level level = section % 2 ? LEVEL_ROW : LEVEL_ELEMENT;
    if (section == UNIFORM_SECTION)
        level = LEVEL_UNIFORM;
    for (int s = schedule->bounds[section]; s < schedule->bounds[section + 1]; s++)
        run_step(worker, schedule->steps[s], level);
}

void worker_start_sweep(Worker *worker, int phase)
{
    const Schedule *schedule = worker->schedule;
    int section = sweep_section(phase);
    for (int s = schedule->bounds[section]; s < schedule->bounds[section + 1]; s++) {
        int i = schedule->steps[s].instruction;
        const Instruction *instruction = &worker->program->instructions[i];
        const Prepared *prepared = &schedule->prepared[i];
        if (instruction->action == DO_REDUCE)
            reducer_start(&prepared->reducer, states_of(worker, prepared), worker->patch.rows);
    }
}

bool worker_is_settled(const Worker *worker)
{
    bool is_settled = worker->schedule->may_settle;
    for (int i = 0; is_settled && i < worker->program->instruction_count; i++) {
        const Prepared *prepared = &worker->schedule->prepared[i];
        if (worker->program->instructions[i].action == DO_REDUCE)
            is_settled = reducer_is_settled(&prepared->reducer, states_of(worker, prepared),
                                            worker->patch.rows);
    }
    return is_settled;
}

void worker_merge(Worker *worker, char *later)
{
    for (int i = 0; i < worker->program->instruction_count; i++) {
        const Prepared *prepared = &worker->schedule->prepared[i];
        if (worker->program->instructions[i].action == DO_REDUCE)
            reducer_merge(&prepared->reducer, states_of(worker, prepared), worker->patch.rows,
                          later + prepared->reducer_slot * worker->state_bytes);
    }
}
