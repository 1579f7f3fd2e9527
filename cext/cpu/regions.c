#include "cpu/regions.h"

#include "cpu/box.h"

enum {
    SMALLEST_CUT = 32 * 1024 /* elements; the tests in a smaller box cost less than a cut */
};

/* The program of the latest box. Its indexes keep their numbers; the unused ones are all zero. */
static Program region;

typedef struct {
    int axis;
    int64_t length; /* of the first part */
} Cut;

static Holds holds_in(const Box *box, const Program *program, const Instruction *instruction,
                      const uint8_t *holds)
{
    if (instruction->action == DO_WITHIN) {
        const Index *index = &program->indexes[instruction->index];
        return box_within(box, program, index, index->limit);
    }
    if (instruction->action != DO_MAP || instruction->op != OP_logical_and)
        return IN_PART;
    assert(instruction->operands[0] != NONE && instruction->operands[1] != NONE);
    Holds first = holds[instruction->operands[0]];
    Holds second = holds[instruction->operands[1]];
    if (first == NOWHERE || second == NOWHERE)
        return NOWHERE;
    return first == second ? first : IN_PART;
}

/* The operand that an instruction only passes on, or NONE. */
static int passed_operand(const Instruction *instruction, const uint8_t *holds)
{
    const int16_t *operands = instruction->operands;
    if (instruction->action != DO_MAP)
        return NONE;
    assert(operands[0] != NONE);
    if (instruction->op == OP_where && holds[operands[0]] != IN_PART)
        return operands[holds[operands[0]] == EVERYWHERE ? 1 : 2];
    for (int k = 0; k < 2 && instruction->op == OP_logical_and; k++) {
        /* Other booleans may have any byte, which the operation turns into 0 or 1. */
        const Instruction *other = &region.instructions[operands[1 - k]];
        bool is_0_or_1 =
            other->action == DO_WITHIN || (other->action == DO_MAP && other->op == OP_logical_and);
        if (holds[operands[k]] == EVERYWHERE && is_0_or_1)
            return operands[1 - k];
    }
    return NONE;
}

/* `numbers` has the new number of each earlier instruction. */
static void renumber_operands(Instruction *instruction, const int16_t *numbers)
{
    for (int k = 0; k < MAX_ARITY && instruction->operands[k] != NONE; k++)
        instruction->operands[k] = numbers[instruction->operands[k]];
}

static void take_branches(const Program *program, const Box *box)
{
    uint8_t holds[MAX_INSTRUCTIONS] = {};
    int16_t sources[MAX_INSTRUCTIONS];
    for (int i = 0; i < program->instruction_count; i++) {
        region.instructions[i] = program->instructions[i];
        Instruction *instruction = &region.instructions[i];
        renumber_operands(instruction, sources);
        holds[i] = holds_in(box, program, instruction, holds);
        int passed = passed_operand(instruction, holds);
        sources[i] = (int16_t)(passed == NONE ? i : passed);
    }
}

static void drop_unused_instructions(void)
{
    bool used[MAX_INSTRUCTIONS] = {false};
    for (int i = region.instruction_count - 1; i >= 0; i--) {
        const int16_t *operands = region.instructions[i].operands;
        used[i] |= region.instructions[i].action == DO_STORE;
        for (int k = 0; used[i] && k < MAX_ARITY && operands[k] != NONE; k++)
            used[operands[k]] = true;
    }
    int16_t numbers[MAX_INSTRUCTIONS];
    int count = 0;
    for (int i = 0; i < region.instruction_count; i++) {
        if (!used[i])
            continue;
        numbers[i] = (int16_t)count;
        region.instructions[count] = region.instructions[i];
        renumber_operands(&region.instructions[count++], numbers);
    }
    region.instruction_count = count;
}

/* Counts from the corner of the box, and takes in the carries that are constant there. */
static void move_index(const Program *program, const Box *box, int number, bool *used)
{
    const Index *index = &program->indexes[number];
    Index *moved = &region.indexes[number];
    memcpy(moved, index, index_bytes(program));
    moved->offset = index_at(index, box->starts, program_variable_count(program));
    for (int carry = 0; carry < program->carry_count; carry++) {
        int variable = program->axis_count + carry;
        if (box->extents[variable] == 1)
            moved->steps[variable] = 0;
        int condition = program->carries[carry];
        if (moved->steps[variable] != 0 && !used[condition])
            move_index(program, box, condition, used);
    }
    used[number] = true;
}

NOT_INLINED static void specialise(const Program *program, const Box *box)
{
    memcpy(&region, program, offsetof(Program, instructions));
    memcpy(region.extents, box->extents, program->axis_count * sizeof(int64_t));
    memcpy(region.constants, program->constants, program->constant_count * sizeof(Item));
    memcpy(region.buffers, program->buffers, program->buffer_count * sizeof(Buffer));
    take_branches(program, box);
    drop_unused_instructions();
    for (int i = 0; i < program->index_count; i++)
        memset(&region.indexes[i], 0, index_bytes(program));
    bool used[MAX_INDEXES] = {false};
    for (int i = 0; i < region.instruction_count; i++) {
        if (region.instructions[i].index != NONE)
            move_index(program, box, region.instructions[i].index, used);
    }
}

/* The one axis of the region that an index changes along, or NONE. */
static int only_axis(const Index *index)
{
    int found = NONE;
    for (int variable = 0; variable < program_variable_count(&region); variable++) {
        bool is_axis = variable < region.axis_count;
        if (index->steps[variable] == 0 || (is_axis && region.extents[variable] == 1))
            continue;
        if (found != NONE || !is_axis)
            return NONE;
        found = variable;
    }
    return found;
}

/* Cuts along outer axes come first, because they leave the parts dense. */
static void consider_cut(Cut *cut, const Index *index, int64_t bound)
{
    int axis = only_axis(index);
    if (axis == NONE || axis >= cut->axis)
        return;
    Walk walk = {index->offset, index->steps[axis], region.extents[axis]};
    int64_t length = walk_before_crossing(walk, bound);
    if (length > 0 && length < walk.length)
        *cut = (Cut){axis, length};
}

static Cut find_cut(void)
{
    Cut cut = {region.kept_count, 0};
    if (program_extent(&region, 0, region.axis_count) < SMALLEST_CUT)
        return cut;
    for (int carry = 0; carry < region.carry_count; carry++)
        consider_cut(&cut, &region.indexes[region.carries[carry]], 0);
    for (int i = 0; i < region.instruction_count; i++) {
        if (region.instructions[i].action != DO_WITHIN)
            continue;
        const Index *index = &region.indexes[region.instructions[i].index];
        consider_cut(&cut, index, 0);
        consider_cut(&cut, index, index->limit);
    }
    return cut;
}

static int visit_box(const Program *program, Box *box, RegionVisitor visit, bool is_fresh)
{
    box_find_carries(box, program);
    specialise(program, box);
    Cut cut = find_cut();
    if (cut.length == 0) {
        program_collapse_axes(&region);
        return visit(&region, is_fresh);
    }
    int64_t extent = box->extents[cut.axis];
    box->extents[cut.axis] = cut.length;
    if (visit_box(program, box, visit, is_fresh) < 0)
        return -1;
    box->starts[cut.axis] += cut.length;
    box->extents[cut.axis] = extent - cut.length;
    int status = visit_box(program, box, visit, is_fresh);
    box->starts[cut.axis] -= cut.length;
    box->extents[cut.axis] = extent;
    return status;
}

bool program_has_regions(const Program *program)
{
    if (program->kept_count == 0 || program_extent(program, 0, program->axis_count) < SMALLEST_CUT)
        return false;
    bool has_test = program->carry_count > 0;
    for (int i = 0; i < program->instruction_count; i++)
        has_test |= program->instructions[i].action == DO_WITHIN;
    return has_test;
}

int regions_visit(const Program *program, RegionVisitor visit, bool is_fresh)
{
    Box box = {{0}, {0}};
    memcpy(box.extents, program->extents, program->axis_count * sizeof(int64_t));
    return visit_box(program, &box, visit, is_fresh);
}
