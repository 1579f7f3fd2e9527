/* Puts the values that graph/fusion.h wants stored into kernels, and those in order.
 *
 * A plan affects only speed. Lowering loads whatever is a block by then and inlines the rest, so
 * kernels give the same values in any order and any grouping. */
#pragma once

#include "graph/space.h"

enum {
    MAX_OUTPUTS = 16
};

/* The outputs of one kernel. Each has the shape of the space, or of its kept axes. */
typedef struct {
    Space space;
    int stage;
    uint64_t shared; /* a bit for each value that another kernel might use too */
    int output_count;
    Node *outputs[MAX_OUTPUTS]; /* owned until group_release */
} Group;

typedef struct {
    int group_count;
    Group **groups;  /* in running order */
    bool has_search; /* an argmax or argmin, which must see its axes in C order */
} Plan;

/* Makes the one plan that exists at a time. The roots are stored. `written`, which may be nullptr,
 * is left to the caller, but the values it needs are planned. */
int plan_make(Plan *plan, Node *const *roots, int root_count, Node *written);
void plan_release(Plan *plan);

/* A group for one pending node of the current plan. */
void group_of_node(Group *group, Node *node);
void group_release(Group *group);

/* Whether the current plan computes a reduction as a chain of ordinary operations. */
bool plan_unrolls(const Node *reduction);
