#include "graph/walk.h"

#include "core/gate.h"
#include "core/interrupt.h"
#include "graph/batch.h"
#include "graph/describe.h"
#include "graph/lower_cache.h"
#include "graph/relief.h"
#include "graph/replay.h"
#include "graph/run.h"

/* A walk through a plan. A dry one runs nothing: it assumes each kernel's outputs and goes on. */
typedef struct {
    Plan plan;
    Node *written; /* with `target`, the write in place that ends the plan; or nullptr */
    Target target;
    int next_group;
    uint64_t assumed_pass; /* 0 unless the walk is dry */
    Text *report;          /* a dry walk describes its kernels here, or else requests them */
} Walk;

/* Evaluation is never re-entered, so one program serves. */
static Program program;

static int walk_rest(Walk *walk);

static int assume_program(Walk *walk, Side side)
{
    for (int i = first_store(&program); i < program.instruction_count; i++)
        buffer_node(&program, &program.instructions[i])->assumed = (Mark){walk->assumed_pass, side};
    if (walk->report) {
        describe_program(walk->report, &program, side);
        return 0;
    }
    return side == SIDE_DEVICE ? gpu_request(&program) : 0;
}

/* Compiles the current program, and alongside it whatever the rest of the plan will need. */
static int compile_ahead(const Walk *walk)
{
    Walk ahead = *walk;
    ahead.assumed_pass = new_pass();
    int status = assume_program(&ahead, SIDE_DEVICE);
    if (status == 0)
        status = walk_rest(&ahead);
    return gpu_compile_requested() < 0 || status < 0 ? -1 : interrupt_check();
}

static bool has_work(const Walk *walk, const Group *group)
{
    for (int i = 0; i < group->output_count; i++) {
        if (!is_loadable(group->outputs[i], walk->assumed_pass))
            return true;
    }
    return false;
}

static int walk_group(Walk *walk, const Group *group, const Target *target);

static int walk_node(Walk *walk, Node *node, const Target *target)
{
    Group group;
    group_of_node(&group, node);
    int status = walk_group(walk, &group, target);
    group_release(&group);
    return status;
}

static int walk_deferred(Walk *walk, Node *node)
{
    for (Node **operand = node->operands; *operand; operand++) {
        if (!is_loadable(*operand, walk->assumed_pass) && walk_node(walk, *operand, nullptr) < 0)
            return -1;
    }
    if (walk->report)
        text_append(walk->report, "%s, which writes %lld bytes\n", node->deferred->name,
                    (long long)node_bytes(node));
    if (walk->assumed_pass) {
        node->assumed = (Mark){walk->assumed_pass, SIDE_DEVICE};
        return 0;
    }
    script_add_deferred(node);
    return run_deferred(node);
}

typedef enum {
    STEP_FAILED = -1,
    STEP_DONE,
    STEP_AGAIN
} Step;

/* Runs the current program, unless it sets `obstacle` or has only compiled it. */
static Step run_lowered(Walk *walk, const Group *group, LowerOptions options, Node **obstacle)
{
    Side side = choose_side(&program, group->outputs[0]->device, walk->assumed_pass);
    int fits = side == SIDE_DEVICE ? fits_on_device(&program) : 1;
    if (fits < 0)
        return STEP_FAILED;
    if (!fits && (*obstacle = relief_for(group, options)))
        return STEP_AGAIN;
    if (walk->assumed_pass)
        return assume_program(walk, side) < 0 ? STEP_FAILED : STEP_DONE;
    script_add_program(&program); /* before gpu_find reorders its axes */
    const Kernel *kernel = side == SIDE_DEVICE ? gpu_find(&program) : nullptr;
    if (!kernel && side == SIDE_DEVICE)
        return compile_ahead(walk) < 0 ? STEP_FAILED : STEP_AGAIN;
    int status = run_program(&program, kernel);
    /* Exports, or other users of the GPU, may leave less room than was expected. */
    if (status == RUN_HAD_NO_ROOM && (*obstacle = relief_for(group, options))) {
        PyErr_Clear();
        return STEP_AGAIN;
    }
    return status < 0 ? STEP_FAILED : STEP_DONE;
}

static int walk_group(Walk *walk, const Group *group, const Target *target)
{
    assert(group->outputs[0]);
    if (!target && group->outputs[0]->kind == NODE_DEFERRED && has_work(walk, group))
        return walk_deferred(walk, group->outputs[0]);
    LowerOptions options = {&walk->plan, walk->assumed_pass, target};
    while (target || has_work(walk, group)) {
        Node *obstacle = nullptr;
        if (lower_group_cached(&program, group, options, &obstacle) < 0)
            return -1;
        if (!obstacle && target && has_hazard(&program))
            obstacle = group->outputs[0];
        if (!obstacle) {
            Step step = run_lowered(walk, group, options, &obstacle);
            if (step != STEP_AGAIN)
                return step;
            script_abandon();
        }
        if (obstacle && walk_node(walk, obstacle, nullptr) < 0)
            return -1;
    }
    return 0;
}

static int walk_rest(Walk *walk)
{
    for (; walk->next_group < walk->plan.group_count; walk->next_group++) {
        Group *group = walk->plan.groups[walk->next_group];
        if (walk_group(walk, group, nullptr) < 0)
            return -1;
        if (!walk->assumed_pass)
            group_release(group);
    }
    return walk->written ? walk_node(walk, walk->written, &walk->target) : 0;
}

static int walk_and_release(Walk *walk)
{
    int status = walk_rest(walk);
    plan_release(&walk->plan);
    return status;
}

/* Runs and releases the plan; or only a batch of it, and returns STEP_AGAIN. */
static Step walk_batch(Walk *walk)
{
    size_t pending_count = 0;
    for (const Node *node = pending.oldest; node; node = node->newer)
        pending_count++;
    Node **batch = allocate(pending_count * sizeof(Node *));
    int count = batch ? batch_list(batch, &walk->plan, walk->written) : -1;
    Step step = STEP_FAILED;
    if (count == 0) {
        step = walk_and_release(walk) < 0 ? STEP_FAILED : STEP_DONE;
    } else {
        plan_release(&walk->plan);
        Walk first = {};
        if (batch && plan_make(&first.plan, batch, count, nullptr) == 0 &&
            walk_and_release(&first) == 0)
            step = STEP_AGAIN;
    }
    PyMem_Free((void *)batch);
    return step;
}

static int walk_in_batches(Walk *walk, Node *const *roots, int root_count)
{
    Step step = walk_batch(walk);
    while (step == STEP_AGAIN) {
        bool is_planned = plan_make(&walk->plan, roots, root_count, walk->written) == 0;
        step = is_planned ? walk_batch(walk) : STEP_FAILED;
    }
    return step;
}

static int plan_and_walk(Walk walk, Node *const *roots, int root_count)
{
    if (plan_make(&walk.plan, roots, root_count, walk.written) < 0)
        return -1;
    if (!walk.assumed_pass && batch_may_be_needed(&walk.plan))
        return walk_in_batches(&walk, roots, root_count);
    return walk_and_release(&walk);
}

static int replay_or_walk(Node *const *roots, int count)
{
    int replayed = replay(&program, roots, count);
    if (replayed != 0)
        return replayed < 0 ? -1 : 0;
    int status = plan_and_walk((Walk){}, roots, count);
    if (status < 0)
        script_abandon();
    script_finish();
    return status;
}

/* The roots are held, since they may be planned after work during which a thread dropped them. */
int walk_roots(Node *const *roots, int count)
{
    for (int i = 0; i < count; i++)
        node_retain(roots[i]);
    int status = replay_or_walk(roots, count);
    for (int i = 0; i < count; i++)
        node_release(roots[i]);
    return status;
}

int evaluate_into(Node *value, Target target)
{
    return plan_and_walk((Walk){.written = value, .target = target}, nullptr, 0);
}

int explain(Text *text, Node *node)
{
    gate_pass();
    return plan_and_walk((Walk){.assumed_pass = new_pass(), .report = text}, &node, 1);
}
