#include "graph/batch.h"

constexpr int64_t ALLOWANCE = 64 * MIB;

enum {
    TEMPORARIES_PER_BATCH = 4
};

/* The bits of a node's `counted` mark. */
enum {
    PLANNED = 1,
    TEMPORARY = 2,    /* the plan stores it, though the user cannot reach it */
    FROM_BATCH = 4,   /* it is a temporary of the batch, or is computed from one */
    NEEDED_LATER = 8, /* by the user, or by a node that is recorded after the batch */
};

typedef struct {
    uint64_t pass;
    int64_t largest_temporary;
    int64_t lasting_bytes; /* of the plan's inputs and results */
} Survey;

static bool has_flag(const Survey *survey, const Node *node, int flag)
{
    return node->counted.pass == survey->pass && (node->counted.value & flag);
}

static void set_flag(const Survey *survey, Node *node, int flag)
{
    if (node->counted.pass != survey->pass)
        node->counted = (Mark){survey->pass, 0};
    node->counted.value |= flag;
}

/* The most bytes of temporaries that one stage stores. */
static int64_t widest_stage(const Plan *plan)
{
    int64_t widest = 0;
    int64_t bytes = 0;
    for (int i = 0; i < plan->group_count; i++) {
        const Group *group = plan->groups[i];
        if (i > 0 && group->stage != plan->groups[i - 1]->stage)
            bytes = 0;
        for (int k = 0; k < group->output_count; k++)
            bytes += group->outputs[k]->handles == 0 ? node_bytes(group->outputs[k]) : 0;
        /* Capped, so that absurd sizes cannot overflow. */
        bytes = min64(bytes, INT64_MAX / 2);
        widest = max64(widest, bytes);
    }
    return widest;
}

bool batch_may_be_needed(const Plan *plan)
{
    return plan->group_count > 1 && widest_stage(plan) > ALLOWANCE;
}

static void survey_inputs(Survey *survey, Node *node)
{
    if (has_flag(survey, node, PLANNED))
        return;
    set_flag(survey, node, PLANNED);
    survey->lasting_bytes += node->kind == NODE_BLOCK ? node_bytes(node) : 0;
    for (Node **operand = node->operands; *operand; operand++)
        survey_inputs(survey, *operand);
}

static void survey_output(Survey *survey, Node *output)
{
    survey_inputs(survey, output);
    set_flag(survey, output, output->handles > 0 ? NEEDED_LATER : TEMPORARY);
    if (output->handles > 0)
        survey->lasting_bytes = min64(survey->lasting_bytes + node_bytes(output), INT64_MAX / 8);
    else
        survey->largest_temporary = max64(survey->largest_temporary, node_bytes(output));
}

/* Flags what comes from the oldest temporaries that fit in `room`. Returns the next one. */
static Node *find_end(const Survey *survey, int64_t room)
{
    Node *node = pending.oldest;
    for (; node; node = node->newer) {
        bool is_from_batch = has_flag(survey, node, TEMPORARY);
        room -= is_from_batch ? node_bytes(node) : 0;
        if (room < 0)
            break;
        for (Node **operand = node->operands; *operand; operand++)
            is_from_batch |= has_flag(survey, *operand, FROM_BATCH);
        if (is_from_batch)
            set_flag(survey, node, FROM_BATCH);
    }
    return node;
}

/* A view or a broadcast is better had from what it is made of. */
static bool is_worth_storing(const Survey *survey, const Node *node)
{
    return has_flag(survey, node, TEMPORARY) ||
           (node->kind != NODE_VIEW && node_bytes(node) <= 2 * survey->largest_temporary);
}

static int list_needed_later(Node **batch, const Survey *survey, const Node *end)
{
    int count = 0;
    bool is_later = true;
    for (Node *node = pending.newest; node; node = node->older) {
        bool is_needed = has_flag(survey, node, is_later ? PLANNED : NEEDED_LATER);
        if (is_needed && has_flag(survey, node, FROM_BATCH) && is_worth_storing(survey, node)) {
            batch[count++] = node;
        } else if (is_needed) {
            for (Node **operand = node->operands; *operand; operand++)
                set_flag(survey, *operand, NEEDED_LATER);
        }
        is_later &= node != end;
    }
    return count;
}

int batch_list(Node **batch, const Plan *plan, Node *written)
{
    Survey survey = {.pass = new_pass()};
    if (written)
        survey_inputs(&survey, written);
    for (int i = 0; i < plan->group_count; i++) {
        for (int k = 0; k < plan->groups[i]->output_count; k++)
            survey_output(&survey, plan->groups[i]->outputs[k]);
    }
    /* A program of many arrays may well need as many temporaries in a single step. */
    int64_t room = ALLOWANCE + TEMPORARIES_PER_BATCH * survey.largest_temporary;
    if (widest_stage(plan) <= room + 2 * survey.lasting_bytes)
        return 0;
    return list_needed_later(batch, &survey, find_end(&survey, room));
}
