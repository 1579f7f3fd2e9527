/* One walk, operands first, gives each pending node its stage. An operand is inlined into its
 * consumer unless there is a reason to store it. */
#include "graph/fusion.h"

#include "graph/run.h"

enum {
    DEAR_TO_REPEAT = 8,        /* from this cost, a value is worth storing for a second use */
    DEAR_TO_BROADCAST = 24,    /* likewise, if it is smaller than its consumer or its inputs */
    STENCIL_COST = 72,         /* the most that inlining a value at all its offsets may cost */
    CPU_STENCIL_COST = 24,     /* likewise; a CPU has less arithmetic to spare for each byte */
    SMALL_STENCIL_COST = 1000, /* likewise, where a step takes less time than its launch */
    LARGEST_SMALL_STENCIL = 1 << 16,
    HIGHEST_COST = 1 << 20,
    CHEAPER_THAN_A_LAUNCH = 1 << 22, /* elements times cost */

    /* For reductions that become chains of operations. */
    ALWAYS_UNROLLED = 4,
    SECTOR_BYTES = 32,
    LONGEST_UNROLLED = 16,
    UNROLLED_COST = 128,

    /* For reductions that are used along their own rows. */
    SHORT_ROW = 4096,
    LONGEST_FUSED_ROW = 64 * 1024,
    ENOUGH_ROWS = 256,
    MOST_SWEEPS = 4
};

/* Grown as needed and kept, since small evaluations cannot afford allocations. */
static struct {
    uint64_t pass;
    int capacity;
    int visit_count;
    int space_count;
    int bit_count;
    Visit *visits;
    Space *spaces;
} work;

static int reserve_work(int nodes)
{
    if (nodes <= work.capacity)
        return 0;
    size_t capacity = 2 * (size_t)nodes;
    PyMem_Free(work.visits);
    work.visits = allocate(capacity * (sizeof(Visit) + sizeof(Space)));
    work.capacity = work.visits ? (int)capacity : 0;
    if (!work.visits)
        return -1;
    work.spaces = (Space *)(work.visits + capacity);
    return 0;
}

Visit *visit_of(const Node *node)
{
    return &work.visits[node->planned.value];
}

static bool repeats_earlier_operand(const Node *node, int position)
{
    for (int i = 0; i < position; i++) {
        if (node->operands[i] == node->operands[position])
            return true;
    }
    return false;
}

/* Runs the statement that follows for each distinct operand that is not a constant. */
#define FOR_EACH_INPUT(i, node)                                                                    \
    for (int i = 0; (node)->operands[i]; (i)++)                                                    \
        if ((node)->operands[i]->kind != NODE_CONSTANT && !repeats_earlier_operand(node, i))

static int count_nodes(Node *node, uint64_t pass)
{
    if (node->counted.pass == pass)
        return 0;
    node->counted.pass = pass;
    int count = 1;
    FOR_EACH_INPUT (i, node)
        count += count_nodes(node->operands[i], pass);
    return count;
}

static Visit *collect(Node *node)
{
    if (node->planned.pass == work.pass)
        return visit_of(node);
    bool shifts = node->kind == NODE_VIEW || node->kind == NODE_ROLL;
    FOR_EACH_INPUT (i, node) {
        Visit *operand = collect(node->operands[i]);
        operand->consumers++;
        operand->last_consumer = node;
        operand->offsets_read += shifts && node->size > 1;
        operand->read_in_place |= !shifts;
    }
    bool repeats_work = node->planned.pass != 0 && node->handles == 0 && node_is_pending(node);
    node->planned = (Mark){work.pass, work.visit_count};
    Visit *visit = &work.visits[work.visit_count++];
    *visit = (Visit){.node = node, .repeats_work = repeats_work, .domain = NONE};
    return visit;
}

static uint64_t bit_of(Visit *visit)
{
    if (!visit->own_bit)
        visit->own_bit = bit(work.bit_count++ % 64);
    return visit->own_bit;
}

static int count_inputs(const Visit *visit)
{
    return __builtin_popcountll(visit->inputs);
}

static bool same_domain(const Space *a, const Space *b)
{
    return a->reduced == b->reduced && space_same_shape(a, b);
}

static bool is_row_value(const Visit *visit)
{
    return visit->domain != NONE && visit->node->size < work.spaces[visit->domain].size;
}

static bool reduces_fastest_axes(const Space *space)
{
    bool reduced = false;
    for (int rank = 0; rank < space->ndim; rank++) {
        bool is_reduced = space->reduced & bit(space->order[rank]);
        if (reduced && !is_reduced)
            return false;
        reduced = is_reduced;
    }
    return true;
}

/* Whether the node only leads to a reduction over other axes. That would have to load it, where it
 * could load the rows' few values instead. */
static bool is_reduced_across(const Node *node, const Space *domain)
{
    for (const Visit *visit = visit_of(node); visit->consumers == 1 && node->handles == 0;) {
        const Node *next = visit->last_consumer;
        if (next->kind == NODE_REDUCE) {
            Space space;
            space_of(&space, &node->layout, next->axes);
            return !same_domain(&space, domain);
        }
        if (next->kind != NODE_MAP || next->size != node->size)
            break;
        node = next;
        visit = visit_of(next);
    }
    return false;
}

/* Whether one kernel should go on from a reduction to use it all along its row. A block then has
 * the row to itself, so the row must be short or the rows many. */
static bool feeds_back_into_row(const Node *node, const Visit *operand)
{
    const Space *domain = &work.spaces[operand->domain];
    Space space;
    space_of(&space, &node->layout, broadcast_axes(node, operand->node));
    if (!same_domain(&space, domain) || operand->sweeps == MOST_SWEEPS ||
        is_reduced_across(node, domain))
        return false;
    int64_t rows = operand->node->size;
    int64_t length = domain->size / rows;
    if (domain->size <= SHORT_ROW)
        return true;
    return reduces_fastest_axes(domain) &&
           length <= (rows >= ENOUGH_ROWS ? LONGEST_FUSED_ROW : SHORT_ROW);
}

static bool only_adds_or_drops_axes(const Node *view)
{
    const Layout *base = &view->operands[0]->layout;
    if (!same_squeezed_shape(&view->view, base))
        return false;
    for (int axis = 0, along = 0; axis < view->view.ndim; axis++) {
        if (view->view.shape[axis] == 1)
            continue;
        while (base->shape[along] == 1)
            along++;
        if (view->view.strides[axis] != base->strides[along++])
            return false;
    }
    return true;
}

/* Whether `node` can be computed in the kernel of the reductions that are inlined in `operand`. */
static bool continues_domain(const Node *node, const Visit *operand)
{
    Space space;
    switch (node->kind) {
    case NODE_MAP:
        if (node->size == operand->node->size)
            return true;
        return is_row_value(operand) && feeds_back_into_row(node, operand);
    case NODE_GATHER:
        return true;
    case NODE_VIEW:
        return only_adds_or_drops_axes(node);
    case NODE_REDUCE:
        space_of(&space, &operand->node->layout, node->axes);
        return same_domain(&space, &work.spaces[operand->domain]);
    default:
        return false;
    }
}

static bool must_load(const Node *node, const Visit *operand)
{
    AxisMap map;
    if (operand->fenced || node->kind == NODE_DEFERRED ||
        (node->kind == NODE_GATHER && operand->node == node->operands[1]))
        return true;
    if (operand->domain != NONE)
        return !continues_domain(node, operand);
    if (node->kind == NODE_VIEW && !layout_map_axes(&map, &node->view, &operand->node->layout))
        return true;
    bool expands = node->kind != NODE_UPDATE && node->size >= 2 * operand->node->size;
    return expands && operand->cost >= DEAR_TO_BROADCAST &&
           node->size >= CHEAPER_THAN_A_LAUNCH / operand->cost;
}

/* Of one element, without that of its operands. */
static int own_cost(const Node *node)
{
    if (node->kind == NODE_MAP)
        return op_cost(node->op, node->operands[0]->dtype);
    return node->kind == NODE_VIEW ? 0 : 2 * CHEAP;
}

/* Whether computing the node takes no more than `*budget`, and loads no array but `*source`, which
 * starts as nullptr. It counts what has been chosen for storing since the node was analysed. */
static bool follows_from_one(const Node *node, const Node **source, int *budget)
{
    *budget -= own_cost(node);
    if (*budget < 0 || node->kind == NODE_REDUCE || node->kind == NODE_GATHER)
        return false;
    FOR_EACH_INPUT (i, node) {
        const Node *operand = node->operands[i];
        if (node_is_pending(operand) && !visit_of(operand)->stored) {
            if (!follows_from_one(operand, source, budget))
                return false;
        } else if (operand->size > 1) {
            if (*source && *source != operand)
                return false;
            *source = operand;
            *budget -= CHEAP;
        }
    }
    return true;
}

/* Whether a value that a later stage uses should be stored rather than computed there. Past the
 * first stage its inputs are temporaries, which inlining would keep alive. */
static bool is_worth_carrying(const Visit *visit)
{
    if (visit->domain != NONE)
        return true;
    bool is_shared = visit->consumers > 1;
    if (count_inputs(visit) < 2)
        return is_shared && visit->inputs && visit->cost >= DEAR_TO_BROADCAST;
    const Node *source = nullptr;
    int budget = DEAR_TO_BROADCAST;
    return (is_shared || visit->stage > 0) && !follows_from_one(visit->node, &source, &budget);
}

static bool is_dear(const Visit *visit)
{
    return visit->domain != NONE || visit->cost >= DEAR_TO_BROADCAST;
}

/* Whether a value that the user still holds should be stored while it is being computed anyway. */
static bool is_worth_keeping(const Visit *visit)
{
    return is_dear(visit) || visit->reads_orphan || count_inputs(visit) >= 2 ||
           (visit->inputs && visit->cost >= DEAR_TO_REPEAT);
}

/* Sets the node's stage and marks the operands that it has to load. */
static void settle_stage(Visit *visit)
{
    const Node *node = visit->node;
    const Visit *reducing = nullptr;
    FOR_EACH_INPUT (i, node) {
        Visit *operand = visit_of(node->operands[i]);
        if (!node_is_pending(operand->node))
            continue;
        bool loads = must_load(node, operand);
        if (!loads && operand->domain != NONE) {
            loads = reducing && reducing->stage == operand->stage &&
                    !same_domain(&work.spaces[reducing->domain], &work.spaces[operand->domain]);
            reducing = operand;
        }
        operand->stored |= loads;
        visit->stage = Py_MAX(visit->stage, operand->stage + loads);
    }
}

/* What a later stage should store to get at `visit`: the value under its views, if they show most
 * of it. */
static Visit *under_views(Visit *visit)
{
    while (!visit->stored && (visit->node->kind == NODE_VIEW || visit->node->kind == NODE_ROLL)) {
        const Node *base = visit->node->operands[0];
        if (!node_is_pending(base) || base->size > 2 * visit->node->size)
            break;
        visit = visit_of(base);
    }
    return visit;
}

static void absorb_operand(Visit *visit, Visit *operand)
{
    bool similar_size = 2 * operand->node->size > visit->node->size;
    bool pending_operand = node_is_pending(operand->node);
    if (pending_operand && operand->stage < visit->stage) {
        Visit *carried = under_views(operand);
        carried->stored |= carried->kept || is_worth_carrying(carried);
        operand = carried->stored ? carried : operand;
    }
    if (!pending_operand || (operand->stored && operand->stage < visit->stage)) {
        visit->cost += CHEAP;
        visit->inputs |= similar_size ? bit_of(operand) : 0;
        visit->shared |= similar_size ? bit_of(operand) : 0;
        visit->reads_orphan |= similar_size && node_is_orphan(operand->node);
        return;
    }
    /* A single element is computed once for a whole tile, and mostly from what is there already. */
    visit->cost +=
        visit->node->kind == NODE_UPDATE && operand->node->size == 1 ? CHEAP : operand->cost;
    visit->inputs |= similar_size ? operand->inputs : 0;
    visit->reads_orphan |= similar_size && operand->reads_orphan;
    visit->repeats_work |= similar_size && operand->repeats_work;
    visit->shared |= operand->shared;
    if (operand->domain != NONE) {
        visit->domain = operand->domain;
        visit->sweeps = Py_MAX(visit->sweeps, operand->sweeps);
    }
}

static void absorb_reduction(Visit *visit)
{
    const Node *node = visit->node;
    const Node *source = node->operands[0];
    int64_t length = source->size / node->size;
    Space *space = &work.spaces[work.space_count];
    space_of(space, node_order(source), node->axes);
    /* Threads that each walk a row of their own read memory slowly, unless the row is tiny. */
    bool is_tiny = length <= ALWAYS_UNROLLED || length * itemsize(source->dtype) < SECTOR_BYTES;
    bool reads_well = is_tiny || !visit->inputs || !reduces_fastest_axes(space);
    bool is_short = length <= LONGEST_UNROLLED && length * visit->cost <= UNROLLED_COST;
    visit->unrolled = node->reduction == REDUCE_FOLD && visit->domain == NONE &&
                      (length == 1 || (is_short && reads_well));
    if (visit->unrolled) {
        visit->cost = (int)length * (visit->cost + CHEAP);
        return;
    }
    visit->domain = work.space_count++;
    visit->sweeps++;
}

/* Offsets that come from no array of their size keep neighbouring elements together. */
static bool is_regular(const Visit *offsets)
{
    return node_is_pending(offsets->node) && !offsets->inputs;
}

static int most_stencil_cost(const Node *node)
{
    if (node->device == DEVICE_CPU)
        return CPU_STENCIL_COST;
    /* Steps that may run on the mirror have no launch to save. */
    bool is_small = node->size >= host_below && node->size <= LARGEST_SMALL_STENCIL;
    return is_small ? SMALL_STENCIL_COST : STENCIL_COST;
}

static void analyse(Visit *visit)
{
    const Node *node = visit->node;
    settle_stage(visit);
    FOR_EACH_INPUT (i, node)
        absorb_operand(visit, visit_of(node->operands[i]));
    if (node->kind == NODE_REDUCE)
        absorb_reduction(visit);
    else if (node->kind == NODE_GATHER)
        visit->cost += is_regular(visit_of(node->operands[0])) ? CHEAP : DEAR_TO_BROADCAST;
    else
        visit->cost += own_cost(node);
    visit->cost = Py_MIN(visit->cost, HIGHEST_COST);

    int readings = visit->offsets_read + visit->read_in_place;
    visit->fenced = node->kind == NODE_DEFERRED ||
                    (readings > 1 && readings * visit->cost > most_stencil_cost(node));
    visit->kept = node->handles > 0 && is_worth_keeping(visit);
    visit->stored |= visit->fenced || (visit->kept && is_dear(visit));
    if (visit->consumers + (visit->stored || visit->kept) > 1)
        visit->shared |= bit_of(visit);
}

const Space *domain_of(const Visit *visit)
{
    return visit->domain == NONE ? nullptr : &work.spaces[visit->domain];
}

int fusion_analyse(Visit **visits, Node *const *roots, int root_count, Node *written)
{
    uint64_t counting = new_pass();
    int node_count = written ? count_nodes(written, counting) : 0;
    for (int i = 0; i < root_count; i++)
        node_count += count_nodes(roots[i], counting);
    if (reserve_work(node_count) < 0)
        return -1;
    work.pass = new_pass();
    work.visit_count = work.space_count = work.bit_count = 0;
    for (int i = 0; i < root_count; i++)
        collect(roots[i])->stored = true;
    if (written)
        collect(written);

    for (Visit *visit = work.visits; visit < work.visits + work.visit_count; visit++) {
        if (node_is_pending(visit->node))
            analyse(visit);
    }
    *visits = work.visits;
    return work.visit_count;
}
