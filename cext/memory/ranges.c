#include "memory/ranges.h"

#include <stdlib.h>

/* Runs that are closer or more than this are tracked as one. */
typedef struct {
    int64_t smallest_gap;
    int64_t most_runs;
} Detail;

/* The axes along which a view moves, smallest stride first, with strides made positive. */
static void sort_moving_axes(Layout *sorted, const Layout *layout)
{
    int axes[MAX_DIMS];
    layout_sort_axes(layout->ndim, &layout, 1, axes);
    sorted->ndim = 0;
    sorted->offset = layout_span(layout).start;
    for (int rank = layout->ndim - 1; rank >= 0; rank--) {
        int axis = axes[rank];
        if (layout->shape[axis] > 1 && layout->strides[axis] != 0)
            layout_append(sorted, layout->shape[axis], llabs(layout->strides[axis]));
    }
}

static Footprint trace(const Layout *layout, int item_bytes, Detail detail)
{
    if (layout_is_contiguous(layout, 'C'))
        return exact_footprint(layout->offset * item_bytes, layout_size(layout) * item_bytes);
    LOCAL_LAYOUT(sorted);
    sort_moving_axes(&sorted, layout);
    Footprint footprint = exact_footprint(sorted.offset * item_bytes, item_bytes);
    Runs *runs = &footprint.runs;
    for (int axis = 0; axis < sorted.ndim; axis++) {
        int64_t pitch = sorted.strides[axis] * item_bytes;
        int64_t count = sorted.shape[axis];
        if (runs->count > 1 && pitch == runs->pitch * runs->count &&
            runs->count * count <= detail.most_runs) {
            runs->count *= count;
            continue;
        }
        int64_t length = runs_end(*runs) - runs->start;
        footprint.exact &= runs->count == 1;
        if (pitch - length >= detail.smallest_gap && count <= detail.most_runs) {
            *runs = (Runs){runs->start, length, pitch, count};
        } else {
            footprint.exact &= pitch <= length;
            *runs = single_run(runs->start, (count - 1) * pitch + length);
        }
    }
    return footprint;
}

Footprint footprint_of(const Layout *layout, int item_bytes)
{
    /* A narrower gap costs less to copy than to remember at every operation. */
    return trace(layout, item_bytes, (Detail){4 * KIB, MAX_RUNS});
}

Runs fine_runs_of(const Layout *layout, int item_bytes)
{
    return trace(layout, item_bytes, (Detail){KIB / 4, MIB}).runs;
}

int ranges_reserve(RangeSet *set, int64_t extra)
{
    if (set->count + extra <= set->capacity)
        return 0;
    int64_t capacity = 2 * set->count + extra;
    Range *items = PyMem_Realloc(set->items, capacity * sizeof *items);
    if (!items) {
        PyErr_NoMemory();
        return -1;
    }
    set->items = items;
    set->capacity = capacity;
    return 0;
}

void ranges_free(RangeSet *set)
{
    PyMem_Free(set->items);
    *set = (RangeSet){};
}

/* The positions in the set of the ranges that overlap or touch the hull of `runs`. */
static Range find_window(const RangeSet *set, Runs runs)
{
    int64_t first = 0;
    for (int64_t last = set->count; first < last;) {
        int64_t middle = (first + last) / 2;
        if (set->items[middle].end < runs.start)
            first = middle + 1;
        else
            last = middle;
    }
    int64_t end = first;
    while (end < set->count && set->items[end].start <= runs_end(runs))
        end++;
    return (Range){first, end};
}

/* The first run that ends after `position`. */
static int64_t run_after(Runs runs, int64_t position)
{
    int64_t past_first = position - runs.start - runs.length;
    return past_first < 0 ? 0 : past_first / runs.pitch + 1;
}

static void move_tail(RangeSet *set, int64_t from, int64_t to)
{
    memmove(set->items + to, set->items + from, (set->count - from) * sizeof(Range));
    set->count += to - from;
}

/* Both edits first shift the window up by one place for each run, then rewrite it from its old
 * start. A run adds at most one range, so writing never overtakes reading. */
static Range open_window(RangeSet *set, Runs runs)
{
    Range window = find_window(set, runs);
    move_tail(set, window.start, window.start + runs.count);
    return (Range){window.start + runs.count, window.end + runs.count};
}

void ranges_add(RangeSet *set, Runs runs)
{
    Range window = open_window(set, runs);
    int64_t first = window.start - runs.count;
    int64_t written = first;
    for (int64_t run = 0; run < runs.count || window.start < window.end;) {
        bool old_first =
            run == runs.count || (window.start < window.end &&
                                  set->items[window.start].start < nth_run(runs, run).start);
        Range next = old_first ? set->items[window.start++] : nth_run(runs, run++);
        if (written > first && next.start <= set->items[written - 1].end)
            set->items[written - 1].end = max64(set->items[written - 1].end, next.end);
        else
            set->items[written++] = next;
    }
    move_tail(set, window.end, written);
}

void ranges_remove(RangeSet *set, Runs runs)
{
    if (set->count == 0)
        return;
    Range window = open_window(set, runs);
    int64_t written = window.start - runs.count;
    for (int64_t i = window.start; i < window.end; i++) {
        Range rest = set->items[i];
        for (int64_t run = run_after(runs, rest.start); run < runs.count; run++) {
            Range hole = nth_run(runs, run);
            if (hole.start >= rest.end)
                break;
            if (hole.start > rest.start)
                set->items[written++] = (Range){rest.start, hole.start};
            rest.start = hole.end;
        }
        if (rest.start < rest.end)
            set->items[written++] = rest;
    }
    move_tail(set, window.end, written);
}

static int64_t bytes_below(Runs runs, int64_t position)
{
    int64_t distance = clamp64(position, runs.start, runs_end(runs)) - runs.start;
    if (runs.count == 1)
        return distance;
    return distance / runs.pitch * runs.length + min64(distance % runs.pitch, runs.length);
}

int64_t ranges_overlap(const RangeSet *set, Runs runs)
{
    Range window = find_window(set, runs);
    int64_t bytes = 0;
    for (int64_t i = window.start; i < window.end; i++)
        bytes += bytes_below(runs, set->items[i].end) - bytes_below(runs, set->items[i].start);
    return bytes;
}

/* Descends only where the set covers part of the hull, so the cost follows the set's size. */
static int64_t overlap_sorted(const RangeSet *set, Layout part, int item_bytes)
{
    Range span = layout_span(&part);
    Runs hull = single_run(span.start * item_bytes, (span.end - span.start) * item_bytes);
    int64_t covered = ranges_overlap(set, hull);
    if (covered == 0 || part.ndim == 0)
        return covered;
    if (covered == hull.length)
        return layout_size(&part) * item_bytes;
    int axis = part.ndim - 1;
    int64_t extent = part.shape[axis];
    if (extent == 1) {
        part.ndim--;
        return overlap_sorted(set, part, item_bytes);
    }
    part.shape[axis] = extent / 2;
    int64_t bytes = overlap_sorted(set, part, item_bytes);
    part.offset += extent / 2 * part.strides[axis];
    part.shape[axis] = extent - extent / 2;
    bytes += overlap_sorted(set, part, item_bytes);
    part.shape[axis] = extent;
    return bytes;
}

int64_t ranges_overlap_view(const RangeSet *set, const Layout *layout, int item_bytes)
{
    LOCAL_LAYOUT(sorted);
    sort_moving_axes(&sorted, layout);
    return overlap_sorted(set, sorted, item_bytes) * (layout_size(layout) / layout_size(&sorted));
}

/* Whether `piece` continues the pattern, which then includes it. */
static bool extend_pattern(Runs *pattern, Range piece)
{
    if (pattern->count == 0 || piece.end - piece.start != pattern->length)
        return false;
    if (pattern->count == 1)
        pattern->pitch = piece.start - pattern->start;
    if (piece.start != pattern->start + pattern->count * pattern->pitch)
        return false;
    pattern->count++;
    return true;
}

int ranges_visit(const RangeSet *set, Runs runs, int (*visit)(Runs part, void *context),
                 void *context)
{
    Range window = find_window(set, runs);
    Runs pattern = {};
    for (int64_t i = window.start; i < window.end; i++) {
        Range range = set->items[i];
        for (int64_t run = run_after(runs, range.start); run < runs.count; run++) {
            Range piece = nth_run(runs, run);
            if (piece.start >= range.end)
                break;
            piece = (Range){max64(piece.start, range.start), min64(piece.end, range.end)};
            if (extend_pattern(&pattern, piece))
                continue;
            if (pattern.count > 0 && visit(pattern, context) < 0)
                return -1;
            pattern = run_of_range(piece);
        }
    }
    return pattern.count > 0 ? visit(pattern, context) : 0;
}
