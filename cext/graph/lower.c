/* A node is lowered at a frame, which says where along each of its axes the kernel wants it. Views,
 * rolls and updates only change the frame on the way down, so they cost nothing but indexing. */
#include "graph/lower.h"

#include "graph/frame.h"

enum {
    MAX_MEMOS = 4 * MAX_INSTRUCTIONS
};

typedef struct {
    int16_t frame;
    int16_t value;
    int16_t next; /* for the same node */
} Memo;

static struct {
    Builder builder;
    LowerOptions options;
    uint64_t pass;
    Node *obstacle;
    Node *largest; /* the inlined node that took the most instructions, should they run out */
    int largest_span;
    const Node *only_output;       /* if there is one, cutting there would gain nothing */
    int8_t reduced_axes[MAX_DIMS]; /* the program's, in the order of the shape */
    int memo_count;
    Memo memos[MAX_MEMOS];
} state;

static Builder *const builder = &state.builder;

static int lower(Node *node, int frame);

static bool is_stuck(void)
{
    return state.obstacle || builder->full;
}

static int stop_at(Node *obstacle)
{
    state.obstacle = obstacle;
    return 0;
}

static int emit_map(Op op, DType dtype, int first, int second, int third)
{
    Instruction instruction = instruction_of(DO_MAP, dtype);
    instruction.op = op;
    instruction.operands[0] = (int16_t)first;
    instruction.operands[1] = (int16_t)second;
    instruction.operands[2] = (int16_t)third;
    return builder_emit(builder, instruction);
}

static int emit_indexed(Action action, DType dtype, const Index *index)
{
    Instruction instruction = instruction_of(action, dtype);
    instruction.index = (int16_t)builder_index(builder, index);
    return builder_emit(builder, instruction);
}

/* Loads `layout` of the block `node` at the frame, or stores `value` there. */
static int emit_access(Node *node, DType dtype, const Layout *layout, int frame, int value)
{
    const int16_t *coordinates = frame_coordinates(builder, frame);
    Index index;
    index_start(builder, &index, layout->offset);
    Range range = {layout->offset, layout->offset + 1};
    for (int axis = 0; axis < layout->ndim; axis++) {
        index_add(builder, &index, coordinates[axis], layout->strides[axis]);
        range_add(builder, &range, coordinates[axis], layout->strides[axis]);
    }
    int64_t bytes = node_bytes(node);
    if (range.start < 0 || range.end * itemsize(dtype) > bytes)
        index.limit = bytes / itemsize(dtype);

    Instruction instruction = instruction_of(value == NONE ? DO_LOAD : DO_STORE, dtype);
    instruction.slot = (int16_t)builder_buffer(builder, node);
    instruction.index = (int16_t)builder_index(builder, &index);
    instruction.operands[0] = (int16_t)value;
    return builder_emit(builder, instruction);
}

static int lower_map(const Node *node, int frame)
{
    assert(node->operands[0]);
    int values[MAX_ARITY] = {NONE, NONE, NONE};
    for (int i = 0; node->operands[i]; i++) {
        Node *operand = node->operands[i];
        int inner = operand->size == 1 ? NONE : frame_of_operand(builder, node, operand, frame);
        values[i] = lower(operand, inner);
    }
    if (node->op == OP_cast && node->dtype == node->operands[0]->dtype)
        return values[0];
    return emit_map(node->op, node->dtype, values[0], values[1], values[2]);
}

static int lower_view(const Node *node, int frame)
{
    Node *base = node->operands[0];
    if (is_loadable(base, state.options.assumed_pass))
        return emit_access(base, node->dtype, &node->view, frame, NONE);
    int inner = frame_under_view(builder, node, frame);
    return inner == NONE ? stop_at(base) : lower(base, inner);
}

/* The test for being inside an update's box, or NONE if the kernel always is. */
NOT_INLINED static int emit_inside_box(const Node *node, int frame)
{
    const Layout *box = &node->operands[1]->layout;
    int inside = NONE;
    for (int axis = 0; axis < box->ndim; axis++) {
        int coordinate = frame_coordinates(builder, frame)[axis];
        Range range = shifted_range(builder, coordinate, -node->shifts[axis]);
        if (box->shape[axis] == node->layout.shape[axis] ||
            (range.start >= 0 && range.end <= box->shape[axis]))
            continue;
        Index index;
        shifted_index(builder, &index, coordinate, -node->shifts[axis]);
        index.limit = box->shape[axis];
        int test = emit_indexed(DO_WITHIN, BOOL, &index);
        inside = inside == NONE ? test : emit_map(OP_logical_and, BOOL, inside, test, NONE);
    }
    return inside;
}

/* Outside the box its operand is lowered out of bounds. The loads are confined, and `where`
 * discards what comes of them. */
static int lower_update(const Node *node, int frame)
{
    int box_frame = frame_in_box(builder, node, frame);
    if (box_frame == NONE)
        return lower(node->operands[0], frame);
    int inside = emit_inside_box(node, frame);
    int box = lower(node->operands[1], box_frame);
    if (inside == NONE)
        return box;
    return emit_map(OP_where, node->dtype, inside, box, lower(node->operands[0], frame));
}

NOT_INLINED static int emit_position(int frame)
{
    return emit_indexed(DO_POSITION, INT64,
                        &builder->coordinates[frame_coordinates(builder, frame)[0]]);
}

static int lower_unrolled(const Node *node, int frame)
{
    Node *source = node->operands[0];
    int total = NONE;
    if (node->op == OP_add && is_inexact(node->dtype)) /* a sum of negative zeros is 0 */
        total = builder_constant(builder, node->dtype, op_identity(OP_add, node->dtype), nullptr);
    for (int64_t position = 0; position < source->size / node->size; position++) {
        int term = lower(source, frame_under_reduction(builder, node, frame, position, nullptr));
        total = total == NONE ? term : emit_map(node->op, node->dtype, total, term, NONE);
    }
    return total;
}

static int lower_reduce(Node *node, int frame)
{
    if (plan_unrolls(node))
        return lower_unrolled(node, frame);
    int inner = frame_under_reduction(builder, node, frame, NONE, state.reduced_axes);
    if (inner == NONE)
        return stop_at(node);
    Instruction instruction = instruction_of(DO_REDUCE, node->dtype);
    instruction.op = node->op;
    instruction.reduction = node->reduction;
    instruction.operands[0] = (int16_t)lower(node->operands[0], inner);
    return builder_emit(builder, instruction);
}

NOT_INLINED static int emit_gather(const Node *node, int offsets)
{
    Node *source = node->operands[1];
    Index index;
    index_start(builder, &index, node->origin);
    index.limit = node_bytes(source) / itemsize(node->dtype);
    Instruction instruction = instruction_of(DO_LOAD, node->dtype);
    instruction.slot = (int16_t)builder_buffer(builder, source);
    instruction.index = (int16_t)builder_index(builder, &index);
    instruction.operands[0] = (int16_t)offsets;
    return builder_emit(builder, instruction);
}

static int lower_gather(const Node *node, int frame)
{
    if (!is_loadable(node->operands[1], state.options.assumed_pass))
        return stop_at(node->operands[1]);
    return emit_gather(node, lower(node->operands[0], frame));
}

static int lower_afresh(Node *node, int frame)
{
    if (node->kind == NODE_CONSTANT)
        return builder_constant(builder, node->dtype, node->constant, node);
    if (frame == NONE)
        frame = frame_at_origin(builder, node);
    if (builder->full)
        return 0;
    if (is_loadable(node, state.options.assumed_pass))
        return emit_access(node, node->dtype, &node->layout, frame, NONE);
    switch (node->kind) {
    case NODE_POSITION:
        return emit_position(frame);
    case NODE_REDUCE:
        return lower_reduce(node, frame);
    case NODE_VIEW:
        return lower_view(node, frame);
    case NODE_ROLL:
        return lower(node->operands[0], frame_under_roll(builder, node, frame));
    case NODE_UPDATE:
        return lower_update(node, frame);
    case NODE_GATHER:
        return lower_gather(node, frame);
    case NODE_DEFERRED:
        return stop_at(node);
    default:
        return lower_map(node, frame);
    }
}

/* Remembers the best node to evaluate apart if the program overflows: the largest that was
 * finished, or else the deepest that was begun. */
static void consider_as_cut(Node *node, int span)
{
    if (!node_is_pending(node) || node->kind == NODE_VIEW || node == state.only_output ||
        is_loadable(node, state.options.assumed_pass))
        return;
    if (!state.largest || (!builder->full && span > state.largest_span)) {
        state.largest = node;
        state.largest_span = span;
    }
}

/* The instruction with the node's value at the frame. A node of one element needs no frame. */
static int lower(Node *node, int frame)
{
    if (is_stuck())
        return 0;
    if (node->size == 1)
        frame = NONE;
    if (node->lowered.pass != state.pass)
        node->lowered = (Mark){state.pass, NONE};
    for (int memo = node->lowered.value; memo != NONE; memo = state.memos[memo].next) {
        if (state.memos[memo].frame == frame)
            return state.memos[memo].value;
    }
    int before = builder->program->instruction_count;
    int value = lower_afresh(node, frame);
    consider_as_cut(node, builder->program->instruction_count - before);
    builder->full |= state.memo_count == MAX_MEMOS;
    if (!builder->full) {
        state.memos[state.memo_count] =
            (Memo){(int16_t)frame, (int16_t)value, (int16_t)node->lowered.value};
        node->lowered.value = state.memo_count++;
    }
    return value;
}

/* Gives the program the kept axes of the space and then the reduced ones, each in memory order.
 * `placed` receives the program's axis for each axis of the space. */
static void place_axes(Program *program, const Space *space, int8_t *placed)
{
    program->axis_count = 0;
    for (int reduced = 0; reduced <= 1; reduced++) {
        program->kept_count = program->axis_count;
        for (int rank = 0; rank < space->ndim; rank++) {
            int axis = reduced && state.options.plan->has_search ? rank : space->order[rank];
            if (((space->reduced & bit(axis)) != 0) != reduced)
                continue;
            placed[axis] = (int8_t)program->axis_count;
            program->extents[program->axis_count++] = space->shape[axis];
        }
    }
    for (int axis = 0, used = 0; axis < space->ndim; axis++) {
        if (space->reduced & bit(axis))
            state.reduced_axes[used++] = placed[axis];
    }
}

static int output_frame(const Node *output, const Space *space, const int16_t *by_axis)
{
    uint64_t skipped = output->size == space->size ? 0 : space->reduced;
    int16_t coordinates[MAX_DIMS];
    for (int axis = 0, along = 0; axis < output->layout.ndim; axis++) {
        coordinates[axis] = ORIGIN;
        if (output->layout.shape[axis] == 1)
            continue;
        while (skipped & bit(along))
            along++;
        coordinates[axis] = by_axis[along++];
    }
    return builder_frame(builder, coordinates, output->layout.ndim);
}

/* The plan may have counted on reductions that have since become blocks. */
static void drop_unused_reduction(Program *program)
{
    for (int i = 0; i < program->instruction_count; i++) {
        if (program->instructions[i].action == DO_REDUCE)
            return;
    }
    int kept_count = program->kept_count;
    program->kept_count = program->axis_count;
    for (int i = 0; i < program->index_count; i++) {
        if (index_varies(program, &program->indexes[i], kept_count, program->axis_count))
            return;
    }
    for (int axis = kept_count; axis < program->axis_count; axis++)
        program->extents[axis] = 1;
}

/* Lowers every output at each position along the unrolled axis, and then stores them. */
static void lower_outputs(const Group *group, const int8_t *placed, int unrolled)
{
    const Space *space = &group->space;
    int16_t by_axis[MAX_DIMS] = {};
    for (int axis = 0; axis < space->ndim; axis++)
        by_axis[axis] = (int16_t)(placed[axis] + 1);
    int positions = unrolled == NONE ? 1 : (int)space->shape[unrolled];
    struct {
        Node *output;
        int frame;
        int value;
    } stores[MAX_OUTPUTS * LONGEST_UNROLLED_AXIS];
    int count = 0;
    for (int i = 0; i < group->output_count; i++) {
        Node *output = group->outputs[i];
        if (!state.options.target && is_loadable(output, state.options.assumed_pass))
            continue;
        for (int position = 0; position < positions; position++, count++) {
            if (unrolled != NONE)
                by_axis[unrolled] = (int16_t)shifted_coordinate(builder, ORIGIN, position);
            stores[count].output = output;
            stores[count].frame = output_frame(output, space, by_axis);
            stores[count].value = lower(output, stores[count].frame);
        }
    }
    for (int i = 0; i < count && !is_stuck(); i++) {
        Target own = {stores[i].output, &stores[i].output->layout};
        const Target *target = state.options.target ? state.options.target : &own;
        emit_access(target->node, own.node->dtype, target->layout, stores[i].frame,
                    stores[i].value);
    }
}

int lower_group(Program *program, const Group *group, LowerOptions options, int unrolled,
                Node **obstacle)
{
    state.options = options;
    state.pass = new_pass();
    state.obstacle = nullptr;
    state.largest = unrolled == NONE ? nullptr : group->outputs[0];
    state.only_output = group->output_count == 1 && !options.target ? group->outputs[0] : nullptr;
    state.memo_count = 0;
    int8_t placed[MAX_DIMS] = {};
    place_axes(program, &group->space, placed);
    if (unrolled != NONE)
        program->extents[placed[unrolled]] = 1;
    builder_start(builder, program);
    lower_outputs(group, placed, unrolled);
    *obstacle = !state.obstacle && builder->full ? state.largest : state.obstacle;
    if (*obstacle)
        return 0;
    if (builder->full) {
        PyErr_Format(PyExc_ValueError, "an operation on shape %s has too many axes for one kernel",
                     shape_text(&group->outputs[0]->layout).text);
        return -1;
    }
    drop_unused_reduction(program);
    program_collapse_axes(program);
    return 0;
}
