#include "graph/builder.h"

/* Leaves a kernel's parameters within the 32 kB that CUDA allows. */
enum {
    MOST_STEPS = 1500
};

static int overflow(Builder *builder)
{
    builder->full = true;
    return 0;
}

void builder_start(Builder *builder, Program *program)
{
    program->carry_count = program->index_count = program->constant_count = 0;
    program->buffer_count = program->instruction_count = 0;
    builder->program = program;
    builder->full = false;
    builder->frame_count = 0;
    builder->frame_starts[0] = 0;
    memset(builder->instruction_slots, NONE, sizeof builder->instruction_slots);
    builder->coordinate_count = 1 + program->axis_count;
    index_start(builder, &builder->coordinates[ORIGIN], 0);
    memset(builder->rotations, 0, builder->coordinate_count * sizeof(Rotation));
    builder->ranges[ORIGIN] = (Range){0, 1};
    for (int axis = 0; axis < program->axis_count; axis++) {
        builder->ranges[axis + 1] = (Range){0, program->extents[axis]};
        index_start(builder, &builder->coordinates[axis + 1], 0);
        builder->coordinates[axis + 1].steps[axis] = 1;
    }
}

void index_start(const Builder *builder, Index *index, int64_t offset)
{
    index->offset = offset;
    index->limit = 0;
    for (int variable = program_variable_count(builder->program) - 1; variable >= 0; variable--)
        index->steps[variable] = 0;
}

void index_add(const Builder *builder, Index *index, int coordinate, int64_t factor)
{
    const Index *term = &builder->coordinates[coordinate];
    index->offset += factor * term->offset;
    for (int variable = program_variable_count(builder->program) - 1; variable >= 0; variable--)
        index->steps[variable] += factor * term->steps[variable];
}

static int intern_index(Builder *builder, Index *table, int *count, int capacity,
                        const Index *index)
{
    size_t bytes = index_bytes(builder->program);
    for (int i = 0; i < *count; i++) {
        if (table[i].offset == index->offset && memcmp(&table[i], index, bytes) == 0)
            return i;
    }
    if (*count >= capacity)
        return overflow(builder);
    memcpy(&table[*count], index, bytes);
    return (*count)++;
}

int builder_coordinate(Builder *builder, const Index *index, Range range)
{
    int fresh = builder->coordinate_count;
    int coordinate = intern_index(builder, builder->coordinates, &builder->coordinate_count,
                                  MAX_COORDINATES, index);
    if (coordinate == fresh) {
        builder->ranges[coordinate] = range;
        builder->rotations[coordinate].extent = 0;
    }
    return coordinate;
}

int builder_index(Builder *builder, const Index *index)
{
    Program *program = builder->program;
    int capacity = Py_MIN(MAX_INDEXES, MOST_STEPS / (1 + program_variable_count(program)));
    return intern_index(builder, program->indexes, &program->index_count, capacity, index);
}

int builder_carry(Builder *builder, const Index *index)
{
    Program *program = builder->program;
    int condition = builder_index(builder, index);
    for (int carry = 0; carry < program->carry_count; carry++) {
        if (program->carries[carry] == condition)
            return program->axis_count + carry;
    }
    if (program->carry_count == MAX_CARRIES || builder->full)
        return overflow(builder);
    int variable = program_variable_count(program);
    program->carries[program->carry_count++] = (int16_t)condition;
    for (int i = 0; i < builder->coordinate_count; i++)
        builder->coordinates[i].steps[variable] = 0;
    for (int i = 0; i < program->index_count; i++)
        program->indexes[i].steps[variable] = 0;
    return variable;
}

static bool frame_is(const Builder *builder, int frame, const int16_t *coordinates, int ndim)
{
    if (builder->frame_starts[frame + 1] - builder->frame_starts[frame] != ndim)
        return false;
    const int16_t *known = frame_coordinates(builder, frame);
    for (int axis = 0; axis < ndim; axis++) {
        if (known[axis] != coordinates[axis])
            return false;
    }
    return true;
}

int builder_frame(Builder *builder, const int16_t *coordinates, int ndim)
{
    for (int frame = 0; frame < builder->frame_count; frame++) {
        if (frame_is(builder, frame, coordinates, ndim))
            return frame;
    }
    int start = builder->frame_starts[builder->frame_count];
    if (builder->frame_count == MAX_FRAMES || start + ndim > FRAME_ROOM)
        return overflow(builder);
    memcpy(builder->frame_items + start, coordinates, ndim * sizeof *coordinates);
    builder->frame_starts[builder->frame_count + 1] = (int16_t)(start + ndim);
    return builder->frame_count++;
}

int builder_emit(Builder *builder, Instruction instruction)
{
    Program *program = builder->program;
    uint64_t words[2];
    memcpy(words, &instruction, sizeof words);
    size_t slot = hash_step(hash_step(0, words[0]), words[1]) % INSTRUCTION_SLOTS;
    for (; builder->instruction_slots[slot] != NONE; slot = (slot + 1) % INSTRUCTION_SLOTS) {
        int known = builder->instruction_slots[slot];
        if (memcmp(&program->instructions[known], &instruction, sizeof instruction) == 0)
            return known;
    }
    if (program->instruction_count == MAX_INSTRUCTIONS)
        return overflow(builder);
    program->instructions[program->instruction_count] = instruction;
    builder->instruction_slots[slot] = (int16_t)program->instruction_count;
    return program->instruction_count++;
}

int builder_constant(Builder *builder, DType dtype, Item value, void *owner)
{
    Program *program = builder->program;
    if (program->constant_count == MAX_CONSTANTS)
        return overflow(builder);
    Instruction instruction = instruction_of(DO_CONSTANT, dtype);
    instruction.slot = (int16_t)program->constant_count;
    program->constant_owners[program->constant_count] = owner;
    program->constants[program->constant_count++] = value;
    return builder_emit(builder, instruction);
}

int builder_buffer(Builder *builder, void *owner)
{
    Program *program = builder->program;
    for (int slot = 0; slot < program->buffer_count; slot++) {
        if (program->buffers[slot].owner == owner)
            return slot;
    }
    if (program->buffer_count == MAX_BUFFERS)
        return overflow(builder);
    program->buffers[program->buffer_count] = (Buffer){owner, nullptr};
    return program->buffer_count++;
}
