/* Records operations as nodes. The operands' dtypes are already those of the operation. Recording
 * may first evaluate earlier work, to keep it within bounds. */
#pragma once

#include "graph/node.h"

/* The result follows its operands' memory order. Raises ValueError if they do not broadcast. */
Node *record_map(Op op, DType dtype, Device device, Node *const *operands);

/* `source` itself if it has that dtype. */
Node *record_cast(Node *source, DType dtype);

/* These take over their operands, any of which may be nullptr after a failure. */
Node *map_and_release(Op op, DType dtype, Device device, Node *const *operands);
Node *cast_and_release(Node *source, DType dtype);
Node *copy_in_c_order_and_release(Node *source);

/* A pending node with the values of `source`, broadcast to the shape of dense `layout`. */
Node *record_copy(Node *source, Device device, const Layout *layout);

/* Likewise, but never evaluates other work first. */
Node *record_copy_uncut(Node *source, Device device, const Layout *layout);

/* A pending node of dense `layout`, with `item` in every element. */
Node *record_filled(DType dtype, Item item, Device device, const Layout *layout);

/* The memory of `source` seen as `dtype` through `view`; itself if that changes nothing. */
Node *record_view(Node *source, DType dtype, const Layout *view);

/* Raises ValueError if `source` does not broadcast to the shape of `target`. */
Node *record_broadcast(Node *source, Device device, const Layout *target);

Node *record_positions(Device device, int64_t count);

/* `op` counts only for REDUCE_FOLD. No reduced axis is empty. */
Node *record_reduce(Reduction reduction, Op op, Node *source, uint64_t axes, bool keepdims);

/* REDUCE_FOLD, over axes of any extent. */
Node *record_fold(Op op, Node *source, uint64_t axes, bool keepdims);

/* Each shift is in [0, extent). */
Node *record_roll(Node *source, const int64_t *shifts);

/* `box` has the rank and dtype of `base` and fits inside it from `starts`. */
Node *record_update(Node *base, Node *box, const int64_t *starts);

/* The memory of `source` read as `dtype`. Offsets that leave it give arbitrary elements. */
Node *record_gather(Node *source, DType dtype, int64_t origin, Node *offsets);

/* The operands are not constants. */
Node *record_deferred(const Deferred *deferred, DType dtype, const Layout *layout,
                      Node *const *operands, int count);

/* The shape of a reduction's result, with dense strides in the order of `source`. */
void reduced_layout(Layout *result, const Layout *source, uint64_t axes, bool keepdims);

/* How many elements go into each of its values. */
int64_t reduced_length(const Layout *layout, uint64_t axes);
