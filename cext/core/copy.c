#include "core/copy.h"

#include <stdlib.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "core/pool.h"

constexpr int64_t TASK_BYTES = MIB;

enum {
    PAGE_BYTES = 4096
};

typedef char Vector [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]];

VECTORISED static void copy_vectors(char *target, const char *source, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        ((Vector *)target)[i] = ((const Vector *)source)[i];
}

/* On AMD's processors, memcpy is many times slower for a target that lies just after its source
 * within a page, as in a pad or a roll. */
static void copy_bytes(char *target, const char *source, int64_t bytes)
{
    int64_t done = 0;
    if (bytes > KIB && ((uintptr_t)target - (uintptr_t)source - 1) % PAGE_BYTES < CACHE_LINE) {
        copy_vectors(target, source, bytes / (int64_t)sizeof(Vector));
        done = bytes - bytes % (int64_t)sizeof(Vector);
    }
    memcpy(target + done, source + done, bytes - done);
}

void copy_stream(char *target, const char *source, int64_t bytes)
{
    int64_t done = 0;
#ifdef __x86_64__
    done = min64((int64_t)(-(uintptr_t)target % CACHE_LINE), bytes);
    memcpy(target, source, done);
    int64_t end = bytes - (bytes - done) % CACHE_LINE;
#pragma GCC unroll 4
    for (; done < end; done += sizeof(__m128i))
        _mm_stream_si128((void *)(target + done), _mm_loadu_si128((const void *)(source + done)));
#endif
    memcpy(target + done, source + done, bytes - done);
}

void copy_end_streams(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* Inlined once for each item size, so that every memcpy is a single move. */
[[gnu::always_inline]] static inline void copy_items(char *restrict target, int64_t target_step,
                                                     const char *restrict source,
                                                     int64_t source_step, int64_t count,
                                                     int item_bytes)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        memcpy(target + i * target_step, source + i * source_step, item_bytes);
}

[[gnu::always_inline]] static inline void
repeat_item(char *restrict target, const char *restrict item, int64_t count, int item_bytes)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(target + i * item_bytes, item, item_bytes);
}

VECTORISED static void fill_run(char *target, const char *item, int64_t count, int item_bytes)
{
    WITH_ITEM_BYTES(item_bytes, repeat_item, target, item, count);
}

void copy_run(char *target, int64_t target_step, const char *source, int64_t source_step,
              int64_t count, int item_bytes)
{
    if (target_step == item_bytes && source_step == item_bytes && count > 1)
        copy_bytes(target, source, count * item_bytes);
    else if (target_step == item_bytes && source_step == 0 && count > 1)
        fill_run(target, source, count, item_bytes);
    else
        WITH_ITEM_BYTES(item_bytes, copy_items, target, target_step, source, source_step, count);
}

typedef struct {
    int64_t extent;
    int64_t target_stride;
    int64_t source_stride;
} CopyAxis;

typedef struct {
    char *target;
    const char *source;
    int item_bytes;
    int64_t size;
    int64_t task_size;
    int ndim;
    CopyAxis axes[MAX_DIMS + 1]; /* the fastest first */
} Copy;

static void copy_task(void *context, int64_t task, int Py_UNUSED(worker))
{
    const Copy *copy = context;
    const CopyAxis *inner = &copy->axes[0];
    int64_t end = min64((task + 1) * copy->task_size, copy->size);
    for (int64_t position = task * copy->task_size; position < end;) {
        char *target = copy->target;
        const char *source = copy->source;
        int64_t rest = position;
        for (int axis = 0; axis < copy->ndim; axis++) {
            int64_t coordinate = rest % copy->axes[axis].extent;
            rest /= copy->axes[axis].extent;
            target += coordinate * copy->axes[axis].target_stride;
            source += coordinate * copy->axes[axis].source_stride;
        }
        int64_t count = min64(inner->extent - position % inner->extent, end - position);
        copy_run(target, inner->target_stride, source, inner->source_stride, count,
                 copy->item_bytes);
        position += count;
    }
}

/* Adds an axis outside the others, merged with the last if both sides allow. */
static void add_axis(Copy *copy, CopyAxis axis)
{
    CopyAxis *last = &copy->axes[copy->ndim - 1];
    copy->size *= axis.extent;
    if (axis.extent == 1)
        return;
    if (last->extent == 1)
        *last = axis;
    else if (axis.target_stride == last->target_stride * last->extent &&
             axis.source_stride == last->source_stride * last->extent)
        last->extent *= axis.extent;
    else
        copy->axes[copy->ndim++] = axis;
}

void copy_array(HostView target, HostView source, int ndim, const int64_t *shape, int item_bytes)
{
    Copy copy;
    copy.target = target.data;
    copy.source = source.data;
    copy.item_bytes = item_bytes;
    copy.size = 1;
    copy.task_size = TASK_BYTES / item_bytes;
    copy.ndim = 1;
    copy.axes[0] = (CopyAxis){.extent = 1};

    const Layout *order = &(Layout){ndim, 0, (int64_t *)shape, (int64_t *)target.strides};
    int axes[MAX_DIMS];
    layout_sort_axes(ndim, &order, 1, axes);
    for (int rank = ndim - 1; rank >= 0; rank--) {
        int axis = axes[rank];
        add_axis(&copy, (CopyAxis){shape[axis], target.strides[axis], source.strides[axis]});
    }
    if (copy.size <= copy.task_size)
        copy_task(&copy, 0, 0);
    else
        pool_run(copy_task, &copy, ceil_divide(copy.size, copy.task_size), pool_size);
}
