#include "graph/access.h"

#include "memory/coherence.h"

static Footprint footprint_of_access(const Access *access)
{
    return footprint_of(&access->view->layout, itemsize(access->view->dtype));
}

static int prepare(Access *access, Side side)
{
    const View *view = access->view;
    if (layout_size(&view->layout) == 0)
        return 0;
    access->block = block_retain(view->storage->value->block);
    Footprint footprint = footprint_of_access(access);
    if (access->mode != ACCESS_OVERWRITE && block_read(access->block, side, footprint.runs) < 0)
        return -1;
    if (access->mode != ACCESS_READ && block_begin_write(access->block, side, footprint) < 0)
        return -1;
    access->data = access->block->data[side] + view->layout.offset * itemsize(view->dtype);
    return 0;
}

int accesses_begin(Access *accesses, int count, Side side)
{
    for (Access *access = accesses; access < accesses + count; access++) {
        access->data = nullptr;
        access->block = nullptr;
        if (!(access->mode == ACCESS_READ ? storage_block : storage_claim)(access->view->storage))
            return -1;
    }
    for (int i = 0; i < count; i++) {
        if (prepare(&accesses[i], side) < 0)
            return accesses_end(accesses, count, side, -1);
    }
    return 0;
}

int accesses_end(Access *accesses, int count, Side side, int status)
{
    bool has_run = status >= 0;
    for (Access *access = accesses; access < accesses + count; access++) {
        if (!access->block)
            continue;
        /* Reserving again, since two views of one block each need room of their own. */
        if (has_run && access->mode != ACCESS_READ &&
            (block_reserve_write(access->block, side, footprint_of_access(access).runs) < 0 ||
             block_end_write(access->block, side, footprint_of_access(access)) < 0))
            status = -1;
        block_release(access->block);
    }
    return status < 0 ? -1 : 0;
}
