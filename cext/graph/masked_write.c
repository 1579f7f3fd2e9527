#include "graph/masked_write.h"

#include "graph/record.h"
#include "graph/selection.h"

enum {
    MOST_NODES = 96
};

/* The nodes behind a value, operands first, and their counterparts in the shape of the mask. A
 * listed node's `counted` mark holds its position. Nothing is evaluated while this is in use. */
typedef struct {
    Node *mask;
    uint64_t pass;
    int count;
    Node *nodes[MOST_NODES];
    Node *counterparts[MOST_NODES];
} Expansion;

static bool is_leaf(const Expansion *expansion, const Node *node)
{
    return node->size == 1 || is_selection_by(node, expansion->mask);
}

/* Integer exponents were checked only where the mask is set. */
static bool is_defined_everywhere(const Node *map)
{
    return map->op != OP_power || !is_signed(map->dtype) || map->operands[1]->size == 1;
}

static bool list_nodes(Expansion *expansion, Node *node)
{
    if (node->counted.pass == expansion->pass)
        return true;
    if (!is_leaf(expansion, node)) {
        if (node->kind != NODE_MAP || !is_defined_everywhere(node))
            return false;
        bool follows_mask = false; /* otherwise nothing says that its length is the count */
        for (Node **operand = node->operands; *operand; operand++) {
            if (!list_nodes(expansion, *operand))
                return false;
            follows_mask |= (*operand)->size > 1;
        }
        if (!follows_mask)
            return false;
    }
    if (expansion->count == MOST_NODES)
        return false;
    node->counted = (Mark){expansion->pass, expansion->count};
    expansion->nodes[expansion->count++] = node;
    return true;
}

static Node *expand(const Expansion *expansion, Node *node, const Layout *layout)
{
    if (node->size == 1)
        return record_view(node, node->dtype, &(Layout){});
    if (node->kind == NODE_DEFERRED) {
        LOCAL_LAYOUT(rows);
        layout_copy(&rows, layout);
        layout_make_contiguous(&rows, 'C');
        return record_view(node->operands[1], node->dtype, &rows);
    }
    Node *operands[MAX_ARITY];
    int arity = 0;
    for (; node->operands[arity]; arity++)
        operands[arity] = expansion->counterparts[node->operands[arity]->counted.value];
    Node *map = node_new(NODE_MAP, node->dtype, node->device, layout, operands, arity);
    if (map)
        map->op = node->op;
    return map;
}

static Node *expand_all(Expansion *expansion, const Layout *layout)
{
    int done = 0;
    for (; done < expansion->count; done++) {
        expansion->counterparts[done] = expand(expansion, expansion->nodes[done], layout);
        if (!expansion->counterparts[done])
            break;
    }
    Node *result = done == expansion->count ? expansion->counterparts[--done] : nullptr;
    while (done > 0)
        node_release(expansion->counterparts[--done]);
    return result;
}

int view_write_masked(const View *view, Node *mask, Node *value)
{
    Node *old = view_read(view);
    if (!old)
        return -1;
    Expansion expansion = {.mask = mask, .pass = new_pass()};
    if (!list_nodes(&expansion, value)) {
        node_release(old);
        return 0;
    }
    Node *expanded = expand_all(&expansion, &old->layout);
    Node *merged = expanded ? record_map(OP_where, view->dtype, view_device(view),
                                         (Node *[]){mask, expanded, old})
                            : nullptr;
    node_release(expanded);
    node_release(old);
    int status = merged ? view_write(view, merged, nullptr) : -1;
    node_release(merged);
    return status < 0 ? -1 : 1;
}
