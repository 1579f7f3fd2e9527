/* The host loops of RANDOM_OPS and SPECIAL_OPS, and of complex expm1. */
#pragma once

#include "cpu/loops.h"

typedef struct {
    Op op;
    DType signature[MAX_ARITY + 1]; /* the operands' dtypes, then the result's */
    LoopFunction function;
} Formula;

/* The formula of `op` whose first operand is of dtype `first`, or else its last one. nullptr if
 * `op` has none. */
const Formula *formula_find(Op op, DType first);
