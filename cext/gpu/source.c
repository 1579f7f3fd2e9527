#include "gpu/source.h"

#include "gpu/statement.h"

size_t source_key(char *key, const Program *program, const Tiling *tiling)
{
    static_assert(MAX_INDEXES + 2 <= 256, "a step's kind takes one byte");
    char *end = mempcpy(key, tiling, sizeof *tiling);
    end = mempcpy(end, program->instructions, program->instruction_count * sizeof(Instruction));
    for (int carry = 0; carry < program->carry_count; carry++)
        *end++ = (char)program->carries[carry];
    int variable_count = program_variable_count(program);
    for (int i = 0; i < program->index_count; i++) {
        const Index *index = &program->indexes[i];
        *end++ = (char)(index->limit != 0);
        for (int variable = 0; variable < variable_count; variable++) {
            int64_t step = index->steps[variable];
            *end++ = (char)(step == 0 || step == 1 ? step : 2 + twin_of(program, i, variable));
        }
    }
    return end - key;
}

static int launch_parameter(Writer *writer, ParameterKind kind)
{
    return parameter_number(writer, kind, 0, 0);
}

static void write_level(Writer *writer, Level level, int phase)
{
    for (int i = 0; i < writer->program->instruction_count; i++) {
        if (writer->phases->levels[i] != level || writer->phases->phases[i] != phase)
            continue;
        if (writer->program->instructions[i].action == DO_STORE)
            WRITE("    if (sweep.writes_row()) ");
        else
            WRITE("    const %s ", type_of(writer, i));
        write_statement(writer, i);
    }
}

/* Splits a position into the variables of the row, or those of element k. */
static void write_variables(Writer *writer, bool inner)
{
    const Program *program = writer->program;
    int first = inner ? writer->tiling->first_inner : 0;
    int end = inner ? program->axis_count : writer->tiling->first_inner;
    const char *subscript = inner ? "[k]" : "";
    for (int variable = 0; variable < program_variable_count(program); variable++) {
        if (is_inner_variable(writer, variable) == inner)
            WRITE("    I x%d%s;\n", variable, inner ? "[TILE]" : "");
    }
    WRITE(inner ? "    EACH(k, TILE) {\n        I rest = sweep.nearest(k);\n"
                : "    {\n        I rest = sweep.row;\n");
    for (int axis = end - 1; axis > first; axis--)
        WRITE("        x%d%s = p.p%d.peel(rest);\n", axis, subscript,
              parameter_number(writer, PARAMETER_AXIS, axis, 0));
    if (end > first)
        WRITE("        x%d%s = rest;\n", first, subscript);
    for (int carry = 0; carry < program->carry_count; carry++) {
        if (is_inner_variable(writer, program->axis_count + carry) != inner)
            continue;
        WRITE("        x%d%s = ", program->axis_count + carry, subscript);
        write_index(writer, program->carries[carry]);
        WRITE(" >= 0;\n");
    }
    WRITE("    }\n");
}

/* The instructions of one sweep. */
typedef struct {
    int count;
    int16_t items[MAX_INSTRUCTIONS];
} Listing;

/* A tile is worked in parts, each one loop, so that all its loads are in flight together. */
typedef enum {
    PACKED_LOADS,
    LOADS,
    MAPS,
    REDUCTIONS,
    PACKED_STORES,
    STORES,
    PART_COUNT
} Part;

static Part part_of(const Writer *writer, int i)
{
    const Instruction *instruction = &writer->program->instructions[i];
    bool packed = is_access(instruction) && writer->tiling->vector > 1;
    switch (instruction->action) {
    case DO_LOAD:
        if (is_gather(instruction))
            return MAPS;
        return packed ? PACKED_LOADS : LOADS;
    case DO_STORE:
        return packed ? PACKED_STORES : STORES;
    case DO_REDUCE:
        return REDUCTIONS;
    default:
        return MAPS;
    }
}

static void write_in_part(Writer *writer, Part part, int i)
{
    int operand = writer->program->instructions[i].operands[0];
    if (part == PACKED_LOADS) {
        WRITE("    sweep.load(v%d, ", i);
        write_row_pointer(writer, i);
        WRITE(");\n");
    } else if (part == PACKED_STORES) {
        WRITE("    %s v%d[TILE];\n    EACH(k, TILE) v%d[k] = ", type_of(writer, i), i, i);
        write_value(writer, operand);
        WRITE(";\n    sweep.store(");
        write_row_pointer(writer, i);
        WRITE(", v%d);\n", i);
    } else if (part == REDUCTIONS) {
        WRITE("        r%d.add(", i);
        write_value(writer, operand);
        WRITE(", sweep.position(k), sweep.has(k));\n");
    } else {
        WRITE("        ");
        write_statement(writer, i);
    }
}

static void write_part(Writer *writer, const Listing *listing, Part part)
{
    bool loops = part != PACKED_LOADS && part != PACKED_STORES;
    bool opened = false;
    for (int n = 0; n < listing->count; n++) {
        if (part_of(writer, listing->items[n]) != part)
            continue;
        if (loops && !opened)
            WRITE("    EACH(k, TILE) %s{\n", part != STORES ? "" : "if (sweep.has(k)) ");
        opened = loops;
        write_in_part(writer, part, listing->items[n]);
    }
    WRITE("%s", opened ? "    }\n" : "");
}

static void write_reducer(Writer *writer, int i)
{
    const Instruction *instruction = &writer->program->instructions[i];
    DType input = operand_dtype(writer->program, instruction, 0);
    const char *type = dtypes[input].device_name;
    if (instruction->reduction == REDUCE_FOLD) {
        DType wide = fold_dtype((Op)instruction->op, input);
        WRITE("    auto r%d = fold<%s, %s>(", i, type, dtypes[wide].device_name);
        write_constant(writer, i, input);
        WRITE(", [](auto a, auto b) { return ca::%s(a, b); });\n", ops[instruction->op].name);
    } else if (instruction->reduction == REDUCE_DEVIANCE) {
        WRITE("    Deviance<I> r%d;\n", i);
    } else {
        WRITE("    Extreme<%s, I, %s> r%d;\n", type,
              instruction->reduction == REDUCE_ARGMAX ? "true" : "false", i);
    }
}

#define FOR_EACH_REDUCER(i, listing)                                                               \
    for (int n = 0, i = 0; n < (listing)->count; n++)                                              \
        if ((i) = (listing)->items[n], part_of(writer, i) == REDUCTIONS)

static void write_meeting(Writer *writer, const Listing *listing)
{
    int pieces = launch_parameter(writer, PARAMETER_PIECES);
    int partials = launch_parameter(writer, PARAMETER_PARTIALS);
    int tickets = launch_parameter(writer, PARAMETER_TICKETS);
    WRITE("    if (p.p%d.divisor > 1) {\n", pieces);
    WRITE("        const Meeting<I> meeting{p.p%d, p.p%d, p.p%d, p.p%d.divisor};\n", partials,
          tickets, launch_parameter(writer, PARAMETER_ROWS), pieces);
    int reduction = 0;
    FOR_EACH_REDUCER (i, listing)
        WRITE("        meeting.leave(sweep, r%d, %d);\n", i, reduction++);
    WRITE("        if (!meeting.is_last(sweep))\n            return;\n");
    reduction = 0;
    FOR_EACH_REDUCER (i, listing)
        WRITE("        meeting.collect(sweep, r%d, %d);\n", i, reduction++);
    WRITE("    }\n");
}

static void write_sweep(Writer *writer, int phase, const Listing *listing)
{
    bool loops = !writer->tiling->one_tile;
    FOR_EACH_REDUCER (i, listing)
        write_reducer(writer, i);
    if (loops)
        WRITE("    _Pragma(\"unroll 1\")\n"
              "    for (sweep.rewind(); sweep.has(0); sweep.advance(p.p%d.divisor)) {\n",
              launch_parameter(writer, PARAMETER_PIECES));
    if (loops || phase == 0)
        write_variables(writer, true);
    for (int n = 0; n < listing->count; n++) {
        if (part_of(writer, listing->items[n]) < REDUCTIONS)
            WRITE("    %s v%d[TILE];\n", type_of(writer, listing->items[n]), listing->items[n]);
    }
    for (Part part = 0; part < PART_COUNT; part++)
        write_part(writer, listing, part);
    FOR_EACH_REDUCER (i, listing)
        WRITE("    r%d.end_tile();\n", i);
    WRITE("%s", loops ? "    }\n" : "");
    FOR_EACH_REDUCER (i, listing)
        WRITE("    r%d.end_sweep();\n    merge_lanes(sweep, r%d);\n", i, i);
    if (writer->tiling->may_split)
        write_meeting(writer, listing);
}

static void write_body(Writer *writer)
{
    const Tiling *tiling = writer->tiling;
    int rows = launch_parameter(writer, PARAMETER_ROWS);
    int length = launch_parameter(writer, PARAMETER_ROW_LENGTH);
    WRITE("    follow_previous_kernel();\n");
    WRITE("    constexpr int TILE = %d;\n", tiling->unroll * tiling->vector);
    WRITE("    Sweep<I, %d, %d, %d> sweep(p.p%d, p.p%d, p.p%d);\n", tiling->lanes, tiling->unroll,
          tiling->vector, rows, length, launch_parameter(writer, PARAMETER_PIECES));
    if (writer->phases->count == 1)
        WRITE("    if (!sweep.has(0))\n        return;\n");
    write_variables(writer, false);
    write_level(writer, LEVEL_UNIFORM, 0);

    bool computed[MAX_INSTRUCTIONS] = {false};
    Listing listing;
    for (int phase = 0; phase < writer->phases->count; phase++) {
        write_level(writer, LEVEL_ROW, phase);
        if (phase >= writer->phases->sweeps)
            break;
        if (!tiling->one_tile)
            memset(computed, 0, sizeof computed);
        listing.count =
            phases_list_sweep(writer->phases, writer->program, phase, computed, listing.items);
        write_sweep(writer, phase, &listing);
    }
}

/* Parsing is most of the time that a small kernel takes to compile, so it includes the least. */
static void write_includes(Text *text, const Program *program)
{
    bool has_complex = false;
    bool has_complex_math = false;
    for (int i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        const char *header =
            instruction->action == DO_MAP ? op_header((Op)instruction->op) : nullptr;
        if (header)
            text_append(text, "#include \"%s.cuh\"\n", header);
        if (!is_complex((DType)instruction->dtype))
            continue;
        has_complex = true;
        has_complex_math |= instruction->action == DO_MAP &&
                            (ops[instruction->op].cost >= DEAR || instruction->op == OP_sqrt);
    }
    const char *functions = has_complex ? "complex" : "arithmetic";
    text_append(text, "#include \"%s.cuh\"\n", has_complex_math ? "complex_math" : functions);
    text_append(text, "#include \"%s.cuh\"\n",
                program->kept_count < program->axis_count ? "reduce" : "sweep");
}

int source_generate(Source *source, const Program *program, const Tiling *tiling)
{
    *source = (Source){.parameters = allocate(MAX_PARAMETER_WORDS * sizeof(Parameter))};
    if (!source->parameters)
        return -1;
    Phases phases;
    phases_find(&phases, program, tiling->first_inner);
    Writer writer = {.program = program, .tiling = tiling, .phases = &phases, .source = source};
    write_body(&writer);

    Text *text = &source->text;
    text->failed = writer.body.failed;
    write_includes(text, program);
    text_append(text, "using namespace ca;\nusing I = %s;\nstruct Parameters {\n",
                tiling->wide ? "i64" : "i32");
    for (int number = 0; number < source->parameter_count; number++)
        parameter_declare(text, program, source->parameters[number], number);
    text_append(text,
                "};\nextern \"C\" __global__ void __launch_bounds__(BLOCK) " KERNEL_NAME
                "(const Parameters p)\n{\n%s}\n",
                writer.body.data);
    text_free(&writer.body);
    return text_check(text);
}
