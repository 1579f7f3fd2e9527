/* Decides which pending values are stored, and which are inlined into their consumers. */
#pragma once

#include "graph/space.h"

/* What is known of one node. */
typedef struct {
    Node *node;
    int consumers;
    const Node *last_consumer;
    int offsets_read;   /* consumers that are views or rolls of several elements */
    bool read_in_place; /* by some other consumer */
    bool stored;
    bool kept;     /* stored too if it can join a kernel that runs anyway */
    bool fenced;   /* every consumer loads it */
    bool unrolled; /* a reduction that becomes a chain of ordinary operations */
    /* The rest describes the node together with all that is inlined into it. */
    bool reads_orphan;
    bool repeats_work; /* it inlines a temporary that an earlier plan did too */
    int stage;         /* how many kernels must finish before it can be computed */
    int cost;          /* of one element; shared operands count once for each use */
    int sweeps;
    int domain;      /* numbers the space of its reductions; or NONE */
    uint64_t inputs; /* a bit for each array of about its size that it loads */
    uint64_t shared; /* those, and a bit for each inlined value that others use too */
    uint64_t own_bit;
} Visit;

/* Lists the nodes behind the roots and `written`, operands first, and returns how many there are.
 * The list, and what the functions below return, are good until the next analysis. */
int fusion_analyse(Visit **visits, Node *const *roots, int root_count, Node *written);

/* For a node that is evaluated without an analysis, which later ones must know of all the same. */
static inline void fusion_count_as_planned(Node *node, uint64_t pass)
{
    node->planned.pass = pass;
}

Visit *visit_of(const Node *node);

/* The space of the reductions that are inlined into the node, or nullptr. */
const Space *domain_of(const Visit *visit);
