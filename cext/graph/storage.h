/* An array is a view of a storage, and a storage is a handle on a value. A write gives the storage
 * a new value where it can, which keeps it lazy, and changes the block in place where it must.
 * Either way, work recorded earlier sees the old elements.
 *
 * While its block is exported, a storage keeps that block and has no pending readers. */
#pragma once

#include "graph/node.h"

typedef struct {
    Node *value;
} Storage;

typedef struct {
    Storage *storage;
    DType dtype;
    Layout layout;
} View;

static inline Device view_device(const View *view)
{
    return view->storage->value->device;
}

/* The view's present elements. */
Node *view_read(const View *view);

/* Writes `source`, which has the view's dtype, broadcast to its shape. `holder` is nullptr, or the
 * handle through which the user holds `source`; it may be pointed at an equal value. */
int view_write(const View *view, Node *source, Node **holder);

/* The storage's block, evaluated. Borrowed: good until the GIL is released. */
Block *storage_block(Storage *storage);

/* Likewise, and now with no other reader, so that it may be changed in place. */
Block *storage_claim(Storage *storage);

/* Points a handle at a node, evaluating it first if it must not stay pending. */
int handle_settle(Node **handle, Node *node);
