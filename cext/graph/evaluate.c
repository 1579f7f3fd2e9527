#include "graph/evaluate.h"

#include "core/gate.h"
#include "driver/driver.h"
#include "graph/bounds.h"

/* Which of the reachable values to evaluate. */
typedef struct {
    bool all;
    bool readers_of_orphans;
    const Node *readers_of;
    const Node *exempt;
    const Node *also;
    bool is_housekeeping; /* nobody asked for them, so those that cannot be had stay pending */
} Wanted;

static bool reads_wanted(const Node *node, Wanted wanted, uint64_t pass)
{
    for (Node *const *operand = node->operands; *operand; operand++) {
        if (*operand == wanted.readers_of || (*operand)->counted.pass == pass ||
            (wanted.readers_of_orphans && node_is_orphan(*operand)))
            return true;
    }
    return false;
}

/* Clears the exception if it says only that some values are too large, or out of a fork's reach. */
static bool forgive(void)
{
    bool is_forgiven = PyErr_ExceptionMatches(PyExc_MemoryError) ||
                       (driver.forked && PyErr_ExceptionMatches(CudaError));
    if (is_forgiven)
        PyErr_Clear();
    return is_forgiven;
}

static int evaluate_alone(Node *node)
{
    return node_is_pending(node) ? walk_roots(&node, 1) : 0;
}

/* Returns how many there are. `roots` has room for one more than are reachable. */
static int list_wanted(Node **roots, Wanted wanted)
{
    int count = 0;
    uint64_t pass = new_pass();
    for (Node *node = pending.oldest; node; node = node->newer) {
        bool reads = wanted.all || reads_wanted(node, wanted, pass);
        if (reads)
            node->counted.pass = pass;
        if (node == wanted.also || (reads && node->handles > 0 && node != wanted.exempt))
            roots[count++] = node;
    }
    return count;
}

static int evaluate_those_that_can_be(Node **roots, Wanted wanted)
{
    int count = list_wanted(roots, wanted);
    for (int i = 0; i < count; i++)
        node_retain(roots[i]);
    int status = 0;
    for (int i = 0; i < count; i++) {
        if (status == 0 && evaluate_alone(roots[i]) < 0 && !forgive())
            status = -1;
        node_release(roots[i]);
    }
    return status;
}

NOT_INLINED static int evaluate_wanted(Wanted wanted)
{
    gate_pass();
    if (!pending.oldest)
        return 0;
    Node **roots = allocate((pending.reachable + 1) * sizeof(Node *));
    if (!roots)
        return -1;
    int count = list_wanted(roots, wanted);
    int status = count > 0 ? walk_roots(roots, count) : 0;
    if (status < 0 && wanted.is_housekeeping && forgive())
        status = evaluate_those_that_can_be(roots, wanted);
    PyMem_Free((void *)roots);
    return status;
}

NOT_INLINED int evaluate(Node *node)
{
    gate_pass();
    if (node_is_pending(node) && bounds_is_hoarding(node_bytes(node)) &&
        evaluate_readers_of_orphans(node) < 0)
        return -1;
    return evaluate_alone(node);
}

int evaluate_all(void)
{
    return evaluate_wanted((Wanted){.all = true});
}

int evaluate_all_that_can_be(void)
{
    return evaluate_wanted((Wanted){.all = true, .is_housekeeping = true});
}

int evaluate_readers(const Node *block, const Node *exempt)
{
    return evaluate_wanted((Wanted){.readers_of = block, .exempt = exempt});
}

int evaluate_readers_of_orphans(Node *also)
{
    return evaluate_wanted(
        (Wanted){.readers_of_orphans = true, .also = also, .is_housekeeping = true});
}
