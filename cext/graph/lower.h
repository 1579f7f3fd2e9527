/* Turns a group of pending nodes into a program. The owner of each buffer is a node, and so is that
 * of each constant that has one. What lowering reads from the graph must be part of a key
 * (graph/key.h). */
#pragma once

#include "core/program.h"
#include "graph/plan.h"

/* Where a write in place goes: `layout`, which has the shape of the value, in the block `node`. */
typedef struct {
    Node *node;
    const Layout *layout;
} Target;

typedef struct {
    const Plan *plan;
    /* Nodes marked `assumed` in this pass count as blocks, for a dry run. 0 in a real one. */
    uint64_t assumed_pass;
    /* If not nullptr, the group's one output is stored there and stays pending. */
    const Target *target;
} LowerOptions;

static inline bool is_loadable(const Node *node, uint64_t assumed_pass)
{
    return node->kind == NODE_BLOCK || (assumed_pass && node->assumed.pass == assumed_pass);
}

enum {
    LONGEST_UNROLLED_AXIS = 16
};

/* Sets `obstacle` to nullptr, or to a pending node that has to be evaluated on its own first. The
 * last instructions store the outputs that are not loadable yet, in their order; there is at least
 * one. Unless `unrolled` is NONE, each output has a store for every position along that axis of the
 * space, and a program that overflows has an obstacle. */
int lower_group(Program *program, const Group *group, LowerOptions options, int unrolled,
                Node **obstacle);
