/* A loop that is cut at a different place each time compiles a new kernel each time. So a place is
 * known by a hash of the operations that lead up to it, and a place once cut at is cut at again.
 * A new place is one where few values are alive, since the cut must store them all. */
#include "graph/bounds.h"

#include "graph/evaluate.h"

constexpr int64_t ORPHAN_ALLOWANCE = 64 * MIB;

enum {
    CUT_AT_KNOWN_PLACE = 144,
    CUT_AT_GOOD_PLACE = 240,
    CUT_ANYWHERE = 336,
    KNOWN_PLACES = 64,
    BITS_PER_OPERATION = 3 /* so a place is its last 21 operations */
};

static uint64_t place;
static uint64_t known_places[KNOWN_PLACES];
static int fewest_reachable = INT_MAX;

static bool should_cut(uint64_t *known)
{
    if (pending.operations < CUT_AT_KNOWN_PLACE) {
        fewest_reachable = INT_MAX;
        return false;
    }
    if (*known == place || pending.operations >= CUT_ANYWHERE)
        return true;
    fewest_reachable = Py_MIN(fewest_reachable, pending.reachable);
    return pending.operations >= CUT_AT_GOOD_PLACE && pending.reachable == fewest_reachable;
}

int bounds_before_operation(NodeKind kind, Op op, DType dtype)
{
    place = (place << BITS_PER_OPERATION) + hash_step(kind, (uint64_t)op * DTYPE_COUNT + dtype);
    uint64_t *known = &known_places[hash_step(0, place) % KNOWN_PLACES];
    if (!should_cut(known))
        return 0;
    *known = place;
    if (evaluate_all_that_can_be() < 0)
        return -1;
    /* Work that cannot run must not pile up either, and this says why it cannot. */
    return pending.operations < CUT_AT_KNOWN_PLACE ? 0 : evaluate_all();
}

bool bounds_is_hoarding(int64_t bytes)
{
    return (pending.orphan_bytes - ORPHAN_ALLOWANCE) / 2 > bytes;
}

int bounds_before_allocation(int64_t bytes)
{
    return bounds_is_hoarding(bytes) ? evaluate_readers_of_orphans(nullptr) : 0;
}
