#include "cpu/rewrite.h"

#include "cpu/totals.h"

/* Positions and constants within this can be combined without overflow. */
constexpr int64_t MODEST = (int64_t)1 << 48;
constexpr int64_t UNLIMITED = (int64_t)1 << 60;

/* A sum reads past a cast that only widens its input. */
static void skip_cast(const Program *program, Instruction *sum)
{
    const Instruction *cast = &program->instructions[sum->operands[0]];
    if (cast->action == DO_MAP && cast->op == OP_cast && cast->dtype == sum->dtype &&
        total_find((DType)cast->dtype, operand_dtype(program, cast, 0)))
        sum->operands[0] = cast->operands[0];
}

/* Adds `sign` times a position or a constant. False if it is neither, or is not modest. */
static bool add_term(const Program *program, Index *sum, const Instruction *term, int64_t sign)
{
    if (term->action == DO_CONSTANT && term->dtype == INT64) {
        int64_t value = program->constants[term->slot].int64;
        sum->offset += sign * value;
        return value > -MODEST && value < MODEST;
    }
    if (term->action != DO_POSITION)
        return false;
    const Index *index = &program->indexes[term->index];
    sum->offset += sign * index->offset;
    for (int variable = 0; variable < program_variable_count(program); variable++)
        sum->steps[variable] += sign * index->steps[variable];
    Range range = index_range(program, index);
    return range.start > -MODEST && range.end < MODEST;
}

/* An operation on two integers as an index: their signed sum, and a limit if it is a test. */
typedef struct {
    int64_t signs[2];
    int64_t offset;
    int64_t limit;
} Affine;

static const Affine affine_forms[OP_COUNT] = {
    [OP_add] = {{1, 1}, 0, 0},
    [OP_subtract] = {{1, -1}, 0, 0},
    [OP_equal] = {{1, -1}, 0, 1},
    [OP_less] = {{-1, 1}, -1, UNLIMITED},
    [OP_less_equal] = {{-1, 1}, 0, UNLIMITED},
    [OP_greater] = {{1, -1}, -1, UNLIMITED},
    [OP_greater_equal] = {{1, -1}, 0, UNLIMITED},
};

/* Sums and comparisons of positions, as in a triangular mask, become index arithmetic. */
static void fold_positions(Program *program, Instruction *map)
{
    const Affine *form = &affine_forms[map->op];
    if (form->signs[0] == 0 || program->index_count == MAX_INDEXES)
        return;
    const Instruction *first = &program->instructions[map->operands[0]];
    const Instruction *second = &program->instructions[map->operands[1]];
    if (first->action != DO_POSITION && second->action != DO_POSITION)
        return;
    Index *index = &program->indexes[program->index_count];
    memset(index, 0, index_bytes(program));
    index->offset = form->offset;
    index->limit = form->limit;
    if (!add_term(program, index, first, form->signs[0]) ||
        !add_term(program, index, second, form->signs[1]))
        return;
    map->action = form->limit ? DO_WITHIN : DO_POSITION;
    map->index = (int16_t)program->index_count++;
    map->op = map->operands[0] = map->operands[1] = NONE;
}

static bool is_bound(const Program *program, const Instruction *map, Op op)
{
    return map->action == DO_MAP && map->op == (int)op && is_integer((DType)map->dtype) &&
           program->instructions[map->operands[1]].action == DO_CONSTANT;
}

/* The two halves of a `clip` take one pass. */
static void join_bounds(const Program *program, Instruction *map)
{
    const Instruction *inner = &program->instructions[map->operands[0]];
    if (!is_bound(program, map, OP_minimum) || !is_bound(program, inner, OP_maximum))
        return;
    map->op = OP_clip;
    map->operands[2] = map->operands[1];
    map->operands[1] = inner->operands[1];
    map->operands[0] = inner->operands[0];
}

void rewrite_for_host(Program *program)
{
    for (int i = 0; i < program->instruction_count; i++) {
        Instruction *instruction = &program->instructions[i];
        if (instruction->action == DO_MAP) {
            join_bounds(program, instruction);
            fold_positions(program, instruction);
        }
        if (instruction->action == DO_REDUCE && instruction->reduction == REDUCE_FOLD &&
            instruction->op == OP_add)
            skip_cast(program, instruction);
    }
}
