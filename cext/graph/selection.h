/* Selection by a boolean mask. It is recorded knowing only the count, so that a selection that is
 * just written back under the same mask need never be made. */
#pragma once

#include "graph/storage.h"

/* The elements of `source`, which has the shape of `mask`, at which that is set, in C order. With a
 * `source` of nullptr, their flat positions. Waits for the count. */
Node *record_selection(Node *source, Node *mask);

/* Whether `node` is a pending selection of elements by `mask`. The memory of its operand 1 then
 * holds their source, in C order. */
bool is_selection_by(const Node *node, Node *mask);
