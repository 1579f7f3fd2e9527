#include "gpu/parameters.h"

/* The dtype of a pointer or a constant. A REDUCE's constant is its identity. */
static DType dtype_of(const Program *program, Parameter parameter)
{
    const Instruction *instruction = &program->instructions[parameter.which];
    return instruction->action == DO_REDUCE ? operand_dtype(program, instruction, 0)
                                            : (DType)instruction->dtype;
}

/* A bool is stored as a byte, which may hold any value. */
static const char *stored_type(DType dtype)
{
    return dtypes[dtype == BOOL ? UINT8 : dtype].device_name;
}

void parameter_declare(Text *text, const Program *program, Parameter parameter, int number)
{
    switch (parameter.kind) {
    case PARAMETER_POINTER:
        text_append(text, "    %s *", stored_type(dtype_of(program, parameter)));
        break;
    case PARAMETER_CONSTANT: /* complex128 would ask for padding before it */
        if (dtype_of(program, parameter) == COMPLEX128)
            text_append(text, "    f64 p%d_re, p%d_im;\n", number, number);
        else
            text_append(text, "    alignas(8) %s p%d;\n", stored_type(dtype_of(program, parameter)),
                        number);
        return;
    case PARAMETER_AXIS:
    case PARAMETER_PIECES:
        text_append(text, "    Divider<I> ");
        break;
    case PARAMETER_PARTIALS:
        text_append(text, "    char *");
        break;
    case PARAMETER_TICKETS:
        text_append(text, "    u32 *");
        break;
    default:
        text_append(text, "    alignas(8) I ");
    }
    text_append(text, "p%d;\n", number);
}

/* Granlund and Montgomery's constants for dividing by `divisor`. */
static uint64_t *pack_divider(uint64_t *word, int64_t divisor, bool wide)
{
    uint64_t ceiling = ceil_power_of_two(divisor);
    uint64_t excess = ceiling - divisor;
    *word++ = divisor;
    *word++ =
        1 + (wide ? (uint64_t)(((__uint128_t)excess << 64) / divisor) : (excess << 32) / divisor);
    *word++ = __builtin_ctzll(ceiling);
    return word;
}

static uint64_t *pack_constant(uint64_t *word, const Program *program, Parameter parameter)
{
    const Instruction *instruction = &program->instructions[parameter.which];
    DType dtype = dtype_of(program, parameter);
    Item item = instruction->action == DO_REDUCE ? op_identity((Op)instruction->op, dtype)
                                                 : program->constants[instruction->slot];
    memcpy(word, &item, sizeof item);
    return word + (dtype == COMPLEX128 ? 2 : 1);
}

uint64_t *parameter_pack(uint64_t *word, const Program *program, Parameter parameter,
                         const Launch *launch)
{
    switch (parameter.kind) {
    case PARAMETER_POINTER:
        *word = (uintptr_t)program->buffers[program->instructions[parameter.which].slot].data;
        break;
    case PARAMETER_CONSTANT:
        return pack_constant(word, program, parameter);
    case PARAMETER_OFFSET:
        *word = program->indexes[parameter.which].offset;
        break;
    case PARAMETER_LIMIT:
        *word = program->indexes[parameter.which].limit;
        break;
    case PARAMETER_STEP:
        *word = program->indexes[parameter.which].steps[parameter.variable];
        break;
    case PARAMETER_AXIS:
        return pack_divider(word, program->extents[parameter.which], launch->tiling->wide);
    case PARAMETER_PIECES:
        return pack_divider(word, launch->grid.pieces, launch->tiling->wide);
    case PARAMETER_ROWS:
        *word = launch->grid.rows;
        break;
    case PARAMETER_ROW_LENGTH:
        *word = launch->grid.row_length;
        break;
    case PARAMETER_PARTIALS:
        *word = (uintptr_t)launch->partials;
        break;
    case PARAMETER_TICKETS:
        *word = (uintptr_t)launch->tickets;
        break;
    }
    return word + 1;
}
