/* Stored nodes of one stage share a kernel if they have the same space and read the same data. */
#include "graph/plan.h"

#include "graph/fusion.h"

enum {
    GROUPS_SEARCHED = 12
};

/* Grown as needed and kept, since small evaluations cannot afford allocations. */
static Group *groups;
static int group_capacity;

/* A plan's list of them follows them in memory. */
static int reserve_groups(int count)
{
    if (count <= group_capacity)
        return 0;
    size_t capacity = 2 * (size_t)count;
    PyMem_Free(groups);
    groups = allocate(capacity * (sizeof(Group) + sizeof(Group *)));
    group_capacity = groups ? (int)capacity : 0;
    return groups ? 0 : -1;
}

void group_of_node(Group *group, Node *node)
{
    const Visit *visit = visit_of(node);
    const Space *domain = domain_of(visit);
    if (domain)
        group->space = *domain;
    else
        space_of(&group->space, &node->layout, 0);
    group->stage = visit->stage;
    group->shared = node->kind == NODE_DEFERRED ? 0 : visit->shared;
    group->output_count = 1;
    group->outputs[0] = node_retain(node);
}

void group_release(Group *group)
{
    while (group->output_count > 0)
        node_release(group->outputs[--group->output_count]);
}

static bool can_join(const Group *group, const Group *single)
{
    const Space *a = &group->space;
    const Space *b = &single->space;
    return group->stage == single->stage && (group->shared & single->shared) &&
           group->output_count < MAX_OUTPUTS && space_same_shape(a, b) && space_same_order(a, b) &&
           (a->reduced == b->reduced || !a->reduced || !b->reduced) &&
           group->outputs[0]->device == single->outputs[0]->device;
}

static void add_to_plan(Plan *plan, Node *node, bool may_add_kernel)
{
    Group *single = &groups[plan->group_count];
    group_of_node(single, node);
    for (int i = 1; i <= Py_MIN(plan->group_count, GROUPS_SEARCHED); i++) {
        Group *group = single - i;
        if (can_join(group, single)) {
            group->space.reduced |= single->space.reduced;
            group->shared |= single->shared;
            group->outputs[group->output_count++] = node;
            return;
        }
    }
    if (!may_add_kernel) {
        group_release(single);
        return;
    }
    int place = plan->group_count++;
    for (; place > 0 && plan->groups[place - 1]->stage > single->stage; place--)
        plan->groups[place] = plan->groups[place - 1];
    plan->groups[place] = single;
}

/* In `history[i] = x.sum()`, no other kernel can store the latest x. Left pending, it would make
 * each step's kernel longer than the last. */
static bool is_state_of_loop(const Visit *visit, const Node *written)
{
    return written && visit->repeats_work && visit->node->handles > 0 &&
           visit->node->size > written->size;
}

int plan_make(Plan *plan, Node *const *roots, int root_count, Node *written)
{
    Visit *visits = nullptr;
    int count = fusion_analyse(&visits, roots, root_count, written);
    if (count < 0 || reserve_groups(count) < 0)
        return -1;
    *plan = (Plan){.groups = (Group **)(groups + group_capacity)};
    for (const Visit *visit = visits; visit < visits + count; visit++) {
        plan->has_search |= visit->node->kind == NODE_REDUCE && is_search(visit->node->reduction);
        if (visit->stored && node_is_pending(visit->node) && visit->node != written)
            add_to_plan(plan, visit->node, true);
    }
    for (const Visit *visit = visits; visit < visits + count; visit++) {
        bool must_store = is_state_of_loop(visit, written);
        if ((visit->kept || must_store) && !visit->stored && visit->node != written)
            add_to_plan(plan, visit->node, must_store);
    }
    return 0;
}

void plan_release(Plan *plan)
{
    for (int i = 0; i < plan->group_count; i++)
        group_release(plan->groups[i]);
}

bool plan_unrolls(const Node *reduction)
{
    return visit_of(reduction)->unrolled;
}
