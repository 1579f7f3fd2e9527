/* Device memory, from a private stream-ordered pool. The context is current. */
#pragma once

#include "core/base.h"

/* The most that blocks may hold on the device. */
extern int64_t device_limit;

/* What they could hold and still leave the driver some room, when that was last measured. */
extern int64_t device_budget;

int64_t device_measure_room(int64_t wanted);

/* How much blocks may hold in all, or -1. It is measured afresh if less than `wanted`, which may
 * release the GIL. */
static inline int64_t device_room(int64_t wanted)
{
    int64_t room = min64(device_budget, device_limit);
    return wanted <= room ? room : device_measure_room(wanted);
}

/* nullptr with no exception set means that there is no room. */
char *device_try_allocate(int64_t bytes);
void device_free(char *data, int64_t bytes);

/* Waits for every stream of the context, before memory that others have used is reused. */
void device_quiesce(void);

/* Raises MemoryError unless the GPU would have room for `bytes` with every block spilled. */
int device_check_could_hold(int64_t bytes);

/* Lets the next wait give back the unused memory that memory/reserve.h no longer wants kept. */
void device_review_reserve(void);

/* Gives the pool's unused memory back to the driver. */
int device_trim(void);

/* Raises MemoryError with the figures a user needs, and returns -1. */
int device_refuse(int64_t bytes);

/* Scratch memory for kernels, kept for good and outside the limit. All zeros is an empty one. */
typedef struct {
    char *data;
    int64_t size;
} Workspace;

/* Replaces the workspace with a zeroed one if it is smaller than `bytes`. */
int workspace_reserve(Workspace *workspace, int64_t bytes);
