/* The thread pool behind CPU programs, transfers and compilation. */
#pragma once

#include "core/base.h"

enum {
    MAX_WORKERS = 256
};

/* `worker` is below the count given to pool_run, and no two running tasks share it. */
typedef void (*Task)(void *context, int64_t task, int worker);

/* How many threads may work at once, the caller included. */
extern int pool_size;

/* Runs tasks 0 to `count` - 1 in any order on at most `workers` threads, with the GIL released. */
void pool_run(Task task, void *context, int64_t count, int workers);

/* Likewise, but at Ctrl-C it leaves the remaining tasks undone and raises KeyboardInterrupt. */
int pool_run_interruptibly(Task task, void *context, int64_t count, int workers);

void pool_reset_after_fork(void);
