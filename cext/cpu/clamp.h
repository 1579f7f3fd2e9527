/* Integers limited by scalars, for which NumPy's `maximum` and `minimum` are not vectorised. */
#pragma once

#include "cpu/loops.h"

/* For `clip`, `maximum` or `minimum`, whose first operand alone is not a scalar. Else nullptr. */
LoopFunction clamp_loop_find(Op op, DType dtype);
