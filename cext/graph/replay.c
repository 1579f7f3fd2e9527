#include "graph/replay.h"

#include "graph/fusion.h"
#include "graph/run.h"
#include "graph/saved_program.h"

enum {
    LONGEST_SCRIPT = 128 * KIB
};

/* A script is a list of these, which ends with one that has no outputs. */
typedef struct {
    size_t bytes; /* up to the next step */
    KernelHint hint;
    bool is_deferred;
    int output_count;
    int16_t outputs[MAX_OUTPUTS]; /* as the key numbers them */
    char program[];
} Step;

static Shelf shelf;
static Key key;

/* The script of the walk that is under way, if that is worth saving. */
static struct {
    bool is_open;
    size_t used;
    alignas(Step) char data[LONGEST_SCRIPT];
} draft;

static Step *next_step(Step *step)
{
    return (Step *)((char *)step + step->bytes);
}

static void release_outputs(const Step *step)
{
    for (int i = 0; i < step->output_count; i++)
        node_release(key.nodes[step->outputs[i]]);
}

/* Returns 1 if the step has run, and 0 if it needs a walk. */
static int replay_step(Program *program, Step *step)
{
    Node *output = key.nodes[step->outputs[0]];
    if (step->is_deferred)
        return run_deferred(output) < 0 ? -1 : 1;
    program_restore(program, step->program, &key);
    const Kernel *kernel = nullptr;
    if (choose_side(program, output->device, 0) == SIDE_DEVICE) {
        int fits = fits_on_device(program);
        if (fits <= 0)
            return fits;
        kernel = gpu_find_again(program, &step->hint);
        if (!kernel)
            return 0;
    }
    int status = run_program(program, kernel);
    if (status != RUN_HAD_NO_ROOM)
        return status < 0 ? -1 : 1;
    PyErr_Clear();
    return 0;
}

/* As in a plan, each output is held until its step has run. That keeps alive all that the step
 * loads, while other nodes of the key may be freed. */
static int replay_script(Program *program, Step *script)
{
    for (int number = 0; number < key.node_count; number++)
        fusion_count_as_planned(key.nodes[number], key.pass);
    for (Step *step = script; step->output_count > 0; step = next_step(step)) {
        for (int i = 0; i < step->output_count; i++)
            node_retain(key.nodes[step->outputs[i]]);
    }
    int status = 1;
    for (Step *step = script; step->output_count > 0; step = next_step(step)) {
        if (status == 1)
            status = replay_step(program, step);
        release_outputs(step);
    }
    return status;
}

int replay(Program *program, Node *const *roots, int root_count)
{
    key_start(&key, false);
    for (int i = 0; i < root_count; i++) {
        if (!key_add_node(&key, roots[i]))
            return 0;
    }
    char *script = shelf_find(&shelf, &key);
    if (script)
        return replay_script(program, (Step *)script);
    draft.is_open = shelf_missed_before(&shelf, &key);
    draft.used = 0;
    return 0;
}

/* nullptr if no script is being written. */
static Step *add_step(size_t program_bytes)
{
    size_t bytes = round_up((int64_t)(sizeof(Step) + program_bytes), alignof(Step));
    draft.is_open &= draft.used + bytes <= sizeof draft.data;
    if (!draft.is_open)
        return nullptr;
    Step *step = (Step *)(draft.data + draft.used);
    *step = (Step){.bytes = bytes};
    draft.used += bytes;
    return step;
}

static void add_output(Step *step, const Node *output)
{
    step->outputs[step->output_count++] = (int16_t)key_number_of(&key, output);
}

void script_add_program(Program *program)
{
    Step *step = draft.is_open ? add_step(saved_program_bytes(program)) : nullptr;
    if (!step)
        return;
    program_save(step->program, program, &key);
    for (int slot = 0; slot < program->buffer_count; slot++) {
        if (node_is_pending(program->buffers[slot].owner))
            add_output(step, program->buffers[slot].owner);
    }
}

void script_add_deferred(const Node *node)
{
    Step *step = add_step(0);
    if (!step)
        return;
    step->is_deferred = true;
    add_output(step, node);
}

void script_abandon(void)
{
    draft.is_open = false;
}

void script_finish(void)
{
    char *saved = add_step(0) ? shelf_make_room(&shelf, &key, draft.used) : nullptr;
    if (saved)
        memcpy(saved, draft.data, draft.used);
    draft.is_open = false;
}
