/* Applies an elementwise operation to Python objects, by NumPy's rules of promotion and casting. */
#pragma once

#include "cpu/loops.h"
#include "python/operand.h"

/* A ufunc's keywords, all borrowed. Zeroed memory is the defaults. */
typedef struct {
    Array *out;
    PyObject *where;
    PyObject *dtype;
    PyObject *casting;
} UfuncOptions;

/* `op` is one of NumPy's ufuncs. */
PyObject *apply_ufunc(Op op, PyObject *const *objects, UfuncOptions options);

/* Opens a `where=` mask, which must be boolean. True and nullptr leave it closed. */
int mask_open(Operand *mask, PyObject *where);

/* Writes `result`, which it takes over, to `out` and returns that. nullptr is passed on. */
PyObject *deliver(Node *result, Array *out);

/* Records `op` of operands that are not weak. `signature` lists their dtypes, then the result's. */
Node *map_operands(Op op, const Operand *operands, const DType *signature, Device device);

/* Likewise for known operands: runs the operation's `loop` now, and gives a known scalar. */
PyObject *compute_at_once(Op op, const Operand *operands, const DType *signature, Loop loop,
                          Device device);
