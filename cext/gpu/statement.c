#include "gpu/statement.h"

int twin_of(const Program *program, int index, int variable)
{
    int twin = 0;
    while (program->indexes[twin].steps[variable] != program->indexes[index].steps[variable])
        twin++;
    return twin;
}

int parameter_number(Writer *writer, ParameterKind kind, int which, int variable)
{
    Source *source = writer->source;
    Parameter wanted = {kind, (int16_t)which, (int16_t)variable};
    for (int number = 0; number < source->parameter_count; number++) {
        if (memcmp(&source->parameters[number], &wanted, sizeof wanted) == 0)
            return number;
    }
    source->parameters[source->parameter_count] = wanted;
    return source->parameter_count++;
}

const char *type_of(const Writer *writer, int i)
{
    return dtypes[writer->program->instructions[i].dtype].device_name;
}

bool is_inner_variable(const Writer *writer, int variable)
{
    const Program *program = writer->program;
    if (variable < program->axis_count)
        return variable >= writer->tiling->first_inner;
    const Index *index = &program->indexes[program->carries[variable - program->axis_count]];
    return index_varies(program, index, writer->tiling->first_inner, program->axis_count);
}

void write_value(Writer *writer, int i)
{
    WRITE("v%d%s", i, writer->phases->levels[i] == LEVEL_ELEMENT ? "[k]" : "");
}

/* The index's terms that change along the row, or those that do not. */
static void write_terms(Writer *writer, int index, bool inner)
{
    const Program *program = writer->program;
    const int64_t *steps = program->indexes[index].steps;
    for (int variable = 0; variable < program_variable_count(program); variable++) {
        if (steps[variable] == 0 || is_inner_variable(writer, variable) != inner)
            continue;
        WRITE(" + x%d%s", variable, inner ? "[k]" : "");
        if (steps[variable] != 1)
            WRITE(" * p.p%d", parameter_number(writer, PARAMETER_STEP,
                                               twin_of(program, index, variable), variable));
    }
}

/* The index at the start of the row. */
static void write_row_index(Writer *writer, int index)
{
    WRITE("p.p%d", parameter_number(writer, PARAMETER_OFFSET, index, 0));
    write_terms(writer, index, false);
}

void write_index(Writer *writer, int index)
{
    write_row_index(writer, index);
    write_terms(writer, index, true);
}

/* The first access to the same buffer as the same dtype, whose parameters the others share. */
static int first_alike(const Program *program, const Instruction *access, bool confined)
{
    const Instruction *first = program->instructions;
    while (!is_access(first) || first->slot != access->slot || first->dtype != access->dtype ||
           (confined && !program->indexes[first->index].limit))
        first++;
    return (int)(first - program->instructions);
}

static void write_pointer(Writer *writer, const Instruction *access)
{
    WRITE("p.p%d", parameter_number(writer, PARAMETER_POINTER,
                                    first_alike(writer->program, access, false), 0));
}

void write_row_pointer(Writer *writer, int i)
{
    const Instruction *access = &writer->program->instructions[i];
    write_pointer(writer, access);
    WRITE(" + (");
    write_row_index(writer, access->index);
    WRITE(")");
}

/* An unsigned subscript joins its pointer in one instruction. */
static void write_element(Writer *writer, int i)
{
    const Program *program = writer->program;
    const Instruction *access = &program->instructions[i];
    bool confined = program->indexes[access->index].limit != 0;
    write_pointer(writer, access);
    WRITE("[%s(", confined ? "confine<I>" : "Wrapping<I>");
    write_index(writer, access->index);
    if (is_gather(access)) {
        WRITE(" + ");
        write_value(writer, access->operands[0]);
    }
    if (confined) {
        int index = program->instructions[first_alike(program, access, true)].index;
        WRITE(", p.p%d", parameter_number(writer, PARAMETER_LIMIT, index, 0));
    }
    WRITE(")]");
}

void write_constant(Writer *writer, int i, DType dtype)
{
    int number = parameter_number(writer, PARAMETER_CONSTANT, i, 0);
    if (dtype == COMPLEX128)
        WRITE("c128{p.p%d_re, p.p%d_im}", number, number);
    else
        WRITE("p.p%d", number);
}

static void write_map(Writer *writer, int i)
{
    const Instruction *instruction = &writer->program->instructions[i];
    Op op = (Op)instruction->op;
    bool widens = op != OP_cast && op != OP_where && op != OP_nextafter && op != OP_spacing;
    bool narrows = widens && instruction->dtype == FLOAT16;
    WRITE("%sca::%s", narrows ? "cast<f16>(" : "", ops[op].name);
    if (op == OP_cast)
        WRITE("<%s>", type_of(writer, i));
    for (int k = 0; k < ops[op].arity; k++) {
        bool half = widens && operand_dtype(writer->program, instruction, k) == FLOAT16;
        WRITE("%s%s", k ? ", " : "(", half ? "cast<f32>(" : "");
        write_value(writer, instruction->operands[k]);
        WRITE("%s", half ? ")" : "");
    }
    WRITE(")%s", narrows ? ")" : "");
}

void write_statement(Writer *writer, int i)
{
    const Instruction *instruction = &writer->program->instructions[i];
    if (instruction->action == DO_STORE)
        write_element(writer, i);
    else
        write_value(writer, i);
    WRITE(" = ");
    switch (instruction->action) {
    case DO_CONSTANT:
        write_constant(writer, i, (DType)instruction->dtype);
        break;
    case DO_LOAD:
        write_element(writer, i);
        break;
    case DO_POSITION:
        write_index(writer, instruction->index);
        break;
    case DO_WITHIN:
        WRITE("within(");
        write_index(writer, instruction->index);
        WRITE(", p.p%d)", parameter_number(writer, PARAMETER_LIMIT, instruction->index, 0));
        break;
    case DO_MAP:
        write_map(writer, i);
        break;
    case DO_REDUCE:
        WRITE("r%d.result()", i);
        break;
    case DO_STORE:
        write_value(writer, instruction->operands[0]);
        break;
    }
    WRITE(";\n");
}
