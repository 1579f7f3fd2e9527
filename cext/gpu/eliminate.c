#include "gpu/eliminate.h"

#include "gpu/instance.h"
#include "gpu/scratch.h"

enum {
    THREADS = 128 /* each needs many registers */
};

/* As in cuda/eliminate.cuh. */
typedef struct {
    Systems systems;
    int64_t *is_singular;
} EliminateParameters;

int gpu_eliminate(const Systems *systems, DType dtype, int order)
{
    int lanes = (int)ceil_power_of_two(order);
    int sides = systems->columns == 1 ? 1 : order; /* for each group of lanes */
    CUfunction function =
        instance_find("eliminate.cuh", "EliminateParameters", THREADS, "eliminate<%s, %d, %d, %d>",
                      dtypes[dtype].device_name, order, lanes, sides);
    EliminateParameters parameters = {*systems, function ? mailbox_open() : nullptr};
    if (!parameters.is_singular)
        return -1;
    *parameters.is_singular = 0;
    int64_t groups = systems->count * ceil_divide(systems->columns, sides);
    int64_t blocks = ceil_divide(groups * lanes, THREADS);
    if (instance_launch(function, blocks, THREADS, &parameters) < 0 || driver_wait() < 0)
        return -1;
    return *parameters.is_singular != 0;
}
