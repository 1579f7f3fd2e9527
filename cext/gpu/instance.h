/* Kernels that are written by hand in cuda/, as templates, and compiled when first needed. */
#pragma once

#include "driver/driver.h"

/* The kernel that runs a function template of `header` on one parameter of type `parameters`, with
 * at most `threads` in a block. `call` is a printf format for its name and template arguments:
 *
 *     instance_find("scan.cuh", "ScanParameters", 256, "scan<%s, %d>", type, items)
 *
 * Names are in namespace ca. The function is good until the next call. May release the GIL. */
[[gnu::format(printf, 4, 5)]]
CUfunction instance_find(const char *header, const char *parameters, int threads, const char *call,
                         ...);

/* Queues the kernel over a one-dimensional grid, and counts it. Accepts nullptr, as a failure. */
int instance_launch(CUfunction function, int64_t blocks, int threads, void *parameters);
