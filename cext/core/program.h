/* A program is one pass over an index space: all that a back end sees of the user's work.
 *
 * The space has kept axes, then reduced axes; a *row* is one position along the kept axes.
 * Instructions are in SSA form, operands first and stores last. They hold no extents, strides or
 * scalar values, so their bytes are the structure that prepared programs are cached by.
 *
 * An index is an affine function of *variables*: the axes, then the *carries*. A carry is 1 where
 * its own index is at least 0, and 0 elsewhere; it lets an index wrap around. */
#pragma once

#include "core/layout.h"
#include "core/ops.h"

enum {
    MAX_CARRIES = 16,
    MAX_VARIABLES = MAX_DIMS + MAX_CARRIES,
    MAX_INSTRUCTIONS = 1024,
    MAX_CONSTANTS = 384,
    MAX_INDEXES = 192,
    MAX_BUFFERS = MAX_INDEXES
};

typedef struct {
    int64_t offset;
    /* For a load, 0 if every position is inside the buffer, or else the buffer's length: outside
     * it the load gives any value, which the program discards. For WITHIN, the upper bound. */
    int64_t limit;
    int64_t steps[MAX_VARIABLES];
} Index;

typedef enum : int16_t {
    DO_CONSTANT, /* constants[slot] */
    DO_LOAD,     /* buffers[slot][index], or with an operand buffers[slot][index + operand 0] */
    DO_POSITION, /* the index itself, as int64 */
    DO_WITHIN,   /* 0 <= index < limit */
    DO_MAP,      /* op(operands) */
    DO_REDUCE,   /* operand 0 over the row */
    DO_STORE     /* buffers[slot][index] = operand 0 */
} Action;

/* Has no padding, so that it can be hashed and compared as bytes. Unused fields are NONE. */
typedef struct {
    Action action;
    int16_t op;
    int8_t reduction;
    int8_t dtype;
    int16_t slot;
    int16_t index;
    int16_t operands[MAX_ARITY];
} Instruction;

static_assert(sizeof(Instruction) == 16, "Instruction has padding");

typedef struct {
    void *owner; /* the scheduler's; opaque to back ends */
    char *data;  /* set just before the program runs; on the GPU it is aligned to 16 bytes */
} Buffer;

typedef struct {
    int axis_count;
    int kept_count;
    int carry_count;
    int index_count;
    int constant_count;
    int buffer_count;
    int instruction_count;
    int64_t extents[MAX_DIMS];
    int16_t carries[MAX_CARRIES]; /* the index of each; it uses only earlier variables */
    Instruction instructions[MAX_INSTRUCTIONS];
    Item constants[MAX_CONSTANTS];
    void *constant_owners[MAX_CONSTANTS]; /* the scheduler's */
    Buffer buffers[MAX_BUFFERS];
    Index indexes[MAX_INDEXES];
} Program;

static inline int program_variable_count(const Program *program)
{
    return program->axis_count + program->carry_count;
}

/* The leading bytes of an Index that are in use. */
static inline size_t index_bytes(const Program *program)
{
    return offsetof(Index, steps) + program_variable_count(program) * sizeof(int64_t);
}

/* The number of positions along axes `first` up to `end`. */
static inline int64_t program_extent(const Program *program, int first, int end)
{
    int64_t count = 1;
    for (int axis = first; axis < end; axis++)
        count *= program->extents[axis];
    return count;
}

static inline bool is_access(const Instruction *instruction)
{
    return instruction->action == DO_LOAD || instruction->action == DO_STORE;
}

/* The position of the first store. */
static inline int first_store(const Program *program)
{
    int first = program->instruction_count;
    while (program->instructions[first - 1].action == DO_STORE)
        first--;
    return first;
}

/* Its index is only an offset, with a limit. */
static inline bool is_gather(const Instruction *instruction)
{
    return instruction->action == DO_LOAD && instruction->operands[0] != NONE;
}

static inline DType operand_dtype(const Program *program, const Instruction *instruction, int i)
{
    return (DType)program->instructions[instruction->operands[i]].dtype;
}

/* Bounds on the values that an index takes. */
Range index_range(const Program *program, const Index *index);

/* Whether the index changes along any axis from `first` up to `end`. */
bool index_varies(const Program *program, const Index *index, int first, int end);

/* The elements that an index visits; false if it wraps or leaves its buffer. */
bool index_layout(const Program *program, const Index *index, Layout *layout);

/* Merges neighbouring axes that every index walks as one. */
void program_collapse_axes(Program *program);

/* Moves an axis to a later place among the axes of its own kind. */
void program_move_axis(Program *program, int from, int to);

/* The sum of the instructions' costs. */
int program_cost(const Program *program);

/* Whether memory is closer together from row to row than along a row. */
bool program_is_column_wise(const Program *program);
