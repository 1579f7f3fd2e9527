#include "graph/placement.h"

#include "core/gate.h"
#include "graph/bounds.h"
#include "graph/run.h"
#include "memory/coherence.h"

bool view_is_fresh(const View *view, Side side)
{
    return layout_size(&view->layout) == 0 ||
           block_is_fresh(view->storage->value->block, side,
                          footprint_of(&view->layout, itemsize(view->dtype)).runs);
}

Node *node_for_result(DType dtype, Device device, const Layout *layout)
{
    gate_pass();
    if (layout_check_size(layout, itemsize(dtype)) < 0 ||
        bounds_before_allocation(layout_size(layout) * itemsize(dtype)) < 0)
        return nullptr;
    return node_empty(dtype, device, layout);
}

static bool suits_host(const Access *access)
{
    /* An update on the host makes the whole view stale on the device. */
    if (access->mode == ACCESS_UPDATE && layout_size(&access->view->layout) >= host_below &&
        access->view->storage->value->block->data[SIDE_DEVICE])
        return false;
    return access->mode == ACCESS_OVERWRITE || view_is_fresh(access->view, SIDE_HOST);
}

int accesses_begin_nearby(Access *accesses, int count, int64_t elements, Side *side)
{
    bool is_on_host = elements < host_below;
    for (int i = 0; is_on_host && i < count; i++) {
        if (!storage_block(accesses[i].view->storage))
            return -1;
        is_on_host = suits_host(&accesses[i]);
    }
    *side = is_on_host || view_device(accesses->view) == DEVICE_CPU ? SIDE_HOST : SIDE_DEVICE;
    return accesses_begin(accesses, count, *side);
}
