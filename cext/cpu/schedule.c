#include "cpu/schedule.h"

#include "core/cache.h"
#include "cpu/clamp.h"

enum {
    TILE_BYTES = 8 * KIB, /* of one room */
    SHORT_CHAIN = 2,
    SHORT_CHAIN_TILE_BYTES = 32 * KIB,
    DIRECT_TILE_BYTES = 64 * KIB,
    SMALLEST_TILE = 1024 /* elements */
};

static_assert(DIRECT_TILE_BYTES <= MOST_TOTAL_BYTES, "the sum of a tile may overflow");

static void destroy_schedule(void *value)
{
    Schedule *schedule = value;
    PyMem_Free(schedule->prepared);
    PyMem_Free(schedule->bounds);
    PyMem_Free(schedule->steps);
    PyMem_Free(schedule);
}

static Cache schedules = {.destroy = destroy_schedule};

/* NumPy's loops for these are vectorised only for adjacent operands. */
static bool is_slow_with_scalars(Op op)
{
    return (op >= OP_maximum && op <= OP_fmin) || op == OP_logical_and || op == OP_logical_or;
}

static int prepare_instruction(Schedule *schedule, const Program *program, int i)
{
    const Instruction *instruction = &program->instructions[i];
    Prepared *prepared = &schedule->prepared[i];
    prepared->may_alias = true;
    prepared->store = NONE;
    if (instruction->action == DO_STORE) /* an earlier store may overwrite what a load points at */
        schedule->prepared[instruction->operands[0]].may_alias &=
            program->instructions[i - 1].action != DO_STORE;
    if (instruction->action == DO_REDUCE) {
        prepared->reducer_slot = schedule->reducer_count++;
        return reducer_prepare(&prepared->reducer, program, instruction, schedule->across);
    }
    if (instruction->action != DO_MAP)
        return 0;
    Op op = (Op)instruction->op;
    DType signature[MAX_ARITY + 1] = {};
    for (int k = 0; k < ops[op].arity; k++)
        signature[k] = operand_dtype(program, instruction, k);
    signature[ops[op].arity] = (DType)instruction->dtype;
    prepared->loop.function = clamp_loop_find(op, signature[0]);
    prepared->takes_scalars = prepared->loop.function &&
                              schedule->prepared[instruction->operands[1]].level == LEVEL_UNIFORM;
    if (prepared->takes_scalars)
        return 0;
    prepared->takes_scalars =
        (int)op < UFUNC_COUNT && op_is_exact(op, signature[0]) && !is_slow_with_scalars(op);
    return loop_find(&prepared->loop, op, signature);
}

static int list_level(Schedule *schedule, const Program *program, const Phases *phases, Level level,
                      int phase, int count)
{
    for (int i = 0; i < program->instruction_count; i++) {
        if (phases->levels[i] == level && phases->phases[i] == phase)
            schedule->steps[count++] = (Step){(int16_t)i, (int16_t)schedule->room_count++};
    }
    return count;
}

static void list_steps(Schedule *schedule, const Program *program, const Phases *phases,
                       bool resident)
{
    bool computed[MAX_INSTRUCTIONS] = {false};
    int16_t list[MAX_INSTRUCTIONS];
    int count = list_level(schedule, program, phases, LEVEL_UNIFORM, 0, 0);
    for (int phase = 0; phase < phases->count; phase++) {
        schedule->bounds[row_section(phase)] = count;
        count = list_level(schedule, program, phases, LEVEL_ROW, phase, count);
        schedule->bounds[sweep_section(phase)] = count;
        if (!resident)
            memset(computed, 0, sizeof computed);
        int length = phases_list_sweep(phases, program, phase, computed, list);
        for (int k = 0; k < length; k++)
            schedule->steps[count++] = (Step){list[k], NONE};
    }
    schedule->bounds[row_section(phases->count)] = count;
}

/* Walks backwards, so that a value takes a room at its last use and gives it up where it is made.
 * Few rooms mean that the tile stays in cache. */
static void assign_rooms(Schedule *schedule, const Program *program)
{
    int16_t held[MAX_INSTRUCTIONS];
    int16_t vacant[MAX_INSTRUCTIONS];
    int vacant_count = 0;
    memset(held, NONE, sizeof held);
    for (int s = schedule->bounds[row_section(schedule->phase_count)] - 1; s >= 0; s--) {
        Step *step = &schedule->steps[s];
        if (step->room != NONE)
            continue;
        const int16_t *operands = program->instructions[step->instruction].operands;
        for (int k = 0; k < MAX_ARITY && operands[k] != NONE; k++) {
            if (schedule->prepared[operands[k]].level != LEVEL_ELEMENT || held[operands[k]] != NONE)
                continue;
            held[operands[k]] =
                (int16_t)(vacant_count ? vacant[--vacant_count] : schedule->room_count++);
        }
        step->room = held[step->instruction];
        held[step->instruction] = NONE;
        if (step->room != NONE)
            vacant[vacant_count++] = step->room;
    }
}

static void survey_step(Schedule *schedule, const Program *program, int i)
{
    const Instruction *instruction = &program->instructions[i];
    const Reducer *reducer = &schedule->prepared[i].reducer;
    int widest = itemsize((DType)instruction->dtype);
    if (instruction->action == DO_REDUCE) {
        widest = itemsize(reducer->taken);
        schedule->widest_state = Py_MAX(schedule->widest_state, reducer->state_size);
        schedule->may_settle &= reducer->may_settle;
    }
    if (instruction->action == DO_STORE) {
        schedule->prepared[instruction->operands[0]].store = i;
        schedule->stored_bytes += widest;
        schedule->may_settle = false;
    }
    for (int k = 0; k < MAX_ARITY && instruction->operands[k] != NONE; k++)
        widest = Py_MAX(widest, itemsize(operand_dtype(program, instruction, k)));
    schedule->widest_item = Py_MAX(schedule->widest_item, widest);
}

/* A tile is as large in bytes whatever its dtypes. The fewer passes go over it, the less it gains
 * from the fastest cache, and the larger it is. */
static void survey_sweeps(Schedule *schedule, const Program *program)
{
    schedule->may_settle = schedule->sweep_count == 1;
    schedule->widest_item = 1;
    int passes = 0;
    for (int phase = 0; phase < schedule->sweep_count; phase++) {
        const int *bounds = schedule->bounds + sweep_section(phase);
        for (int s = bounds[0]; s < bounds[1]; s++) {
            int i = schedule->steps[s].instruction;
            const Reducer *reducer = &schedule->prepared[i].reducer;
            survey_step(schedule, program, i);
            passes += program->instructions[i].action == DO_MAP;
            passes += reducer->taken != reducer->input;
        }
    }
    int64_t bytes = TILE_BYTES;
    if (passes <= SHORT_CHAIN)
        bytes = passes == 0 ? DIRECT_TILE_BYTES : SHORT_CHAIN_TILE_BYTES;
    schedule->capacity = max64(bytes / schedule->widest_item, SMALLEST_TILE);
}

static Schedule *build_schedule(const Program *program, const Phases *phases, bool across,
                                bool resident)
{
    Schedule *schedule = allocate_zeroed(sizeof *schedule);
    if (!schedule)
        return nullptr;
    size_t count = program->instruction_count;
    schedule->across = across;
    schedule->phase_count = phases->count;
    schedule->sweep_count = phases->sweeps;
    schedule->prepared = allocate_zeroed(count * sizeof(Prepared));
    schedule->bounds = allocate_zeroed((row_section(phases->count) + 1) * sizeof(int));
    schedule->steps = allocate((phases->count + 1) * count * sizeof(Step));
    bool ready = schedule->prepared && schedule->bounds && schedule->steps;
    for (int i = 0; ready && i < program->instruction_count; i++) {
        schedule->prepared[i].level = (Level)phases->levels[i];
        ready = prepare_instruction(schedule, program, i) == 0;
    }
    if (!ready) {
        destroy_schedule(schedule);
        return nullptr;
    }
    list_steps(schedule, program, phases, resident);
    assign_rooms(schedule, program);
    survey_sweeps(schedule, program);
    return schedule;
}

const Schedule *schedule_for(const Program *program, bool across, bool resident)
{
    Phases phases;
    phases_find(&phases, program,
                program->kept_count < program->axis_count ? program->kept_count : 0);

    static char key[MAX_INSTRUCTIONS * (sizeof(Instruction) + 1) + 2];
    size_t count = program->instruction_count;
    size_t size = count * sizeof(Instruction);
    memcpy(key, program->instructions, size);
    memcpy(key + size, phases.levels, count);
    size += count;
    key[size++] = (char)across;
    key[size++] = (char)(resident && phases.sweeps > 1);

    Schedule *schedule = cache_find(&schedules, key, size);
    if (schedule)
        return schedule;
    schedule = build_schedule(program, &phases, across, resident);
    if (!schedule || cache_insert(&schedules, key, size, schedule) < 0)
        return nullptr;
    stats.compiles++;
    return schedule;
}
