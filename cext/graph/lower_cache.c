#include "graph/lower_cache.h"

#include "graph/saved_program.h"
#include "graph/unroll.h"

enum {
    FEWEST_NODES = 6 /* below this, lowering is as quick */
};

static Shelf shelf;
static Key key;

static bool make_key(const Group *group, LowerOptions options)
{
    const Space *space = &group->space;
    const Target *target = options.target;
    key_start(&key, true);
    int64_t header[] = {space->ndim, (int64_t)space->reduced, group->output_count,
                        options.plan->has_search, target ? target->layout->ndim : NONE};
    key_add_words(&key, header, Py_ARRAY_LENGTH(header));
    key_add_words(&key, space->shape, space->ndim);
    for (int rank = 0; rank < space->ndim; rank++)
        key_add_words(&key, &(int64_t){space->order[rank]}, 1);
    if (target) {
        key_add_words(&key, &target->layout->offset, 1);
        key_add_words(&key, target->layout->shape, target->layout->ndim);
        key_add_words(&key, target->layout->strides, target->layout->ndim);
    }
    bool fits = !target || key_add_node(&key, target->node);
    for (int i = 0; fits && i < group->output_count; i++)
        fits = key_add_node(&key, group->outputs[i]);
    return fits;
}

int lower_group_cached(Program *program, const Group *group, LowerOptions options, Node **obstacle)
{
    if (options.assumed_pass || !make_key(group, options) || key.node_count < FEWEST_NODES)
        return lower_group_unrolled(program, group, options, obstacle);
    char *saved = shelf_find(&shelf, &key);
    if (saved) {
        program_restore(program, saved, &key);
        *obstacle = nullptr;
        return 0;
    }
    if (lower_group_unrolled(program, group, options, obstacle) < 0)
        return -1;
    if (shelf_missed_before(&shelf, &key) && !*obstacle)
        saved = shelf_make_room(&shelf, &key, saved_program_bytes(program));
    if (saved)
        program_save(saved, program, &key);
    return 0;
}
