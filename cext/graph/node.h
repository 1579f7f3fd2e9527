/* A node is an immutable value: a block of memory, or a recorded operation on other nodes.
 * Evaluating a node turns it into a block in place and lets go of its operands.
 *
 * `references` counts every owner. `handles` counts those among them that the user can reach, so a
 * node without handles is a temporary that need never be stored. Functions borrow the nodes they
 * are given and return new references.
 *
 * The number of pending nodes is bounded (graph/bounds.h), and with it the depth of any recursion.
 */
#pragma once

#include "core/ops.h"
#include "memory/block.h"

typedef enum {
    NODE_BLOCK,
    NODE_CONSTANT, /* 0-d, on no device, and only ever an operand */
    NODE_POSITION, /* 0, 1, 2... along its one axis */
    NODE_MAP,      /* `op` of the broadcast operands */
    NODE_REDUCE,   /* the operand over `axes`, which are dropped or kept with extent 1 */
    NODE_VIEW,     /* the operand's memory, seen through `view` */
    NODE_ROLL,     /* the operand, rotated by `shifts` */
    NODE_UPDATE,   /* operand 0, with the box at `shifts` replaced by operand 1 */
    NODE_GATHER,   /* operand 1's memory, at `origin` plus the int64 offsets of operand 0 */
    NODE_DEFERRED  /* work that does not fuse: what `deferred` makes of the operands */
} NodeKind;

typedef struct Node Node;

/* `run` is called once the node's operands are blocks. It returns the block of the node's value,
 * and may release the GIL, but must not evaluate or record anything. */
typedef struct {
    const char *name;
    Block *(*run)(const Node *node);
} Deferred;

/* Scratch for one pass over the graph; it counts only while `pass` is that pass's number. */
typedef struct {
    uint64_t pass;
    int value;
} Mark;

/* Both ends are included. A uint64 counts as the int64 with its bits. */
typedef struct {
    int64_t low;
    int64_t high;
} Interval;

#define UNBOUNDED ((Interval){INT64_MIN, INT64_MAX})

/* What has been learnt about an integer value. graph/interval.h is the way to it. */
typedef struct {
    Interval bounds;
    bool is_measured; /* so the bounds cannot be improved */
    int64_t checked;  /* what checking it as an index has cost so far, in elements */
    uint64_t version; /* that of its block, for which all this holds */
} Known;

struct Node {
    NodeKind kind;
    DType dtype;
    Device device;
    Op op;
    Reduction reduction;
    int references;
    int handles;
    bool reads_shared; /* it depends on exported memory, so it must not stay pending */
    int64_t size;
    Layout layout; /* dense, at offset 0: how the value lies, or will lie, in its block */
    union {
        Block *block;
        Item constant;
        uint64_t axes;
        Layout view;
        int64_t *shifts;
        int64_t origin;
        const Deferred *deferred;
    };
    Node *operands[MAX_ARITY + 1]; /* ends with nullptr */
    Node *older;                   /* among the pending nodes, where operands come first */
    Node *newer;
    Mark planned;
    Mark lowered;
    Mark assumed;
    Mark counted;
    Known known;
    int64_t dimensions[]; /* the shape, the strides, and the view's strides or the shifts */
};

typedef struct {
    Node *oldest;
    Node *newest;
    int operations;       /* pending nodes other than views */
    int reachable;        /* pending nodes with handles */
    int64_t orphan_bytes; /* in blocks that only pending work keeps alive */
} Pending;

extern Pending pending;

uint64_t new_pass(void);

static inline bool node_is_pending(const Node *node)
{
    return node->kind > NODE_CONSTANT;
}

static inline bool node_is_orphan(const Node *node)
{
    return node->kind == NODE_BLOCK && node->handles == 0;
}

static inline bool node_reads_shared(const Node *node)
{
    return node->kind == NODE_BLOCK ? node->block->exports > 0 : node->reads_shared;
}

static inline int64_t node_bytes(const Node *node)
{
    return node->size * itemsize(node->dtype);
}

/* The strides whose order results should follow. */
static inline const Layout *node_order(const Node *node)
{
    return node->kind == NODE_VIEW ? &node->view : &node->layout;
}

/* A pending node of dense `layout`, whose own fields the caller fills in. If it is empty it is a
 * block at once, and has none. */
Node *node_new(NodeKind kind, DType dtype, Device device, const Layout *layout,
               Node *const *operands, int operand_count);

Node *node_constant(DType dtype, Item value);

/* Takes over `block`, even on failure. */
Node *node_from_block(Block *block, DType dtype, const Layout *layout);

/* A block of unwritten memory. */
Node *node_empty(DType dtype, Device device, const Layout *layout);

/* Makes a pending node the value in `block`, which it takes over. */
void node_become_block(Node *node, Block *block);

static inline Node *node_retain(Node *node)
{
    node->references++;
    return node;
}

/* Accepts nullptr. */
void node_release(Node *node);

/* Points a handle at `node`, which it retains. Either may be nullptr. */
void handle_set(Node **handle, Node *node);
