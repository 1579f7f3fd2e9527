#include "graph/relief.h"

static int64_t bytes_loaded(Node *node, uint64_t assumed_pass, uint64_t pass)
{
    if (node->counted.pass == pass)
        return 0;
    node->counted.pass = pass;
    if (is_loadable(node, assumed_pass))
        return node_bytes(node);
    int64_t bytes = 0;
    for (Node **operand = node->operands; *operand; operand++)
        bytes += bytes_loaded(*operand, assumed_pass, pass);
    return bytes;
}

static bool shrinks(Node *node, uint64_t assumed_pass)
{
    return node->kind != NODE_VIEW &&
           node_bytes(node) < bytes_loaded(node, assumed_pass, new_pass());
}

/* The topmost value under `node` that is smaller than what it is computed from. If its own kernel
 * does not fit either, that is cut in turn. */
static Node *find_shrinking(const Node *node, uint64_t assumed_pass, uint64_t pass)
{
    for (Node *const *each = node->operands; *each; each++) {
        Node *operand = *each;
        if (!node_is_pending(operand) || is_loadable(operand, assumed_pass) ||
            operand->lowered.pass == pass)
            continue;
        operand->lowered.pass = pass;
        Node *found =
            shrinks(operand, assumed_pass) ? operand : find_shrinking(operand, assumed_pass, pass);
        if (found)
            return found;
    }
    return nullptr;
}

Node *relief_for(const Group *group, LowerOptions options)
{
    Node *first = nullptr;
    for (int i = 0; i < group->output_count; i++) {
        if (is_loadable(group->outputs[i], options.assumed_pass))
            continue;
        if (first)
            return first;
        first = group->outputs[i];
    }
    if (!first || (options.target && shrinks(first, options.assumed_pass)))
        return first;
    return find_shrinking(first, options.assumed_pass, new_pass());
}
