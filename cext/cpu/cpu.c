/* Cuts a program's space into tiles and shares them among threads. The cuts depend on the program
 * alone, so results do not depend on the number of threads. */
#include "cpu/cpu.h"

#include <stdatomic.h>

#include "core/pool.h"
#include "cpu/regions.h"
#include "cpu/rewrite.h"
#include "cpu/worker.h"

enum {
    MOST_REDUCED_ROWS = 4096, /* in a tile */
    LARGEST_RESIDENT = 4096,  /* elements in a tile whose values last from sweep to sweep */
    LONG_LINE_BYTES = 2 * KIB,
    BLOCK_BYTES = 32 * KIB, /* of a room in a transposing tile */
    TASK_ELEMENTS = 32 * 1024,
    ENOUGH_TASKS = 32,
    THREADED_COST = 1 << 19 /* elements times instruction cost */
};

/* A group is the rows of one tile, and a span is the part of their length that it holds. A program
 * without reductions has rows of one element. Each task takes several groups, or one piece of the
 * spans of one group. */
typedef struct {
    const Program *program;
    const Schedule *schedule;
    Division groups;
    Division spans;
    int64_t groups_per_task;
    int64_t pieces;
    int64_t spans_per_piece;
    int64_t tasks;
    bool is_fresh;
    bool is_long; /* worth releasing the GIL for */
    int threads;
    Worker *workers;
    /* With several pieces: */
    char *partials;                       /* the reducers' states of each task */
    atomic_int last_pieces[ENOUGH_TASKS]; /* of each group; those after it change nothing */
    atomic_int pieces_begun;
} Job;

/* Grown as needed and kept, since small programs cannot afford an allocation. */
static char *scratch;
static size_t scratch_bytes;

/* Runs a section at the first position along the axes from `first_single` on. */
static void run_once(Worker *worker, int first_single, int section)
{
    const int *bounds = worker->schedule->bounds + section;
    if (bounds[0] == bounds[1])
        return;
    for (int axis = first_single; axis < worker->program->axis_count; axis++) {
        worker->tile.box.starts[axis] = 0;
        worker->tile.box.extents[axis] = 1;
    }
    worker->patch.length = 1;
    tile_locate(&worker->tile);
    worker_run(worker, section);
}

static void run_rows(Worker *worker, int phase)
{
    run_once(worker, worker->program->kept_count, row_section(phase));
}

static void start_group(const Job *job, Worker *worker, int64_t group)
{
    Range rows = division_select(&job->groups, job->program, group, &worker->tile.box);
    worker->patch.rows = rows.end - rows.start;
    run_rows(worker, 0);
}

static void run_sweep(const Job *job, Worker *worker, int phase, Range spans)
{
    worker_start_sweep(worker, phase);
    for (int64_t span = spans.start; span < spans.end; span++) {
        if (span > spans.start && worker_is_settled(worker))
            return;
        Range part = division_select(&job->spans, job->program, span, &worker->tile.box);
        worker->patch.position = part.start;
        worker->patch.length = part.end - part.start;
        tile_locate(&worker->tile);
        worker_run(worker, sweep_section(phase));
    }
}

static void run_groups(void *context, int64_t task, int thread)
{
    const Job *job = context;
    Worker *worker = &job->workers[thread];
    int64_t end = min64((task + 1) * job->groups_per_task, job->groups.count);
    for (int64_t group = task * job->groups_per_task; group < end; group++) {
        start_group(job, worker, group);
        for (int phase = 0; phase < job->schedule->phase_count; phase++) {
            if (phase > 0)
                run_rows(worker, phase);
            if (phase < job->schedule->sweep_count)
                run_sweep(job, worker, phase, (Range){0, job->spans.count});
        }
    }
    worker_end_task(worker);
}

static size_t partial_bytes(const Job *job)
{
    return job->schedule->reducer_count * worker_state_bytes(job->schedule, job->groups.largest);
}

static void run_piece(void *context, int64_t task, int thread)
{
    Job *job = context;
    Worker *worker = &job->workers[thread];
    if (job->schedule->may_settle) /* all threads look at the earliest pieces first */
        task = job->pieces_begun++;
    int64_t group = task / job->pieces;
    int piece = (int)(task % job->pieces);
    if (piece > job->last_pieces[group])
        return;
    int64_t start = piece * job->spans_per_piece;
    start_group(job, worker, group);
    run_sweep(job, worker, 0,
              (Range){start, min64(start + job->spans_per_piece, job->spans.count)});
    memcpy(job->partials + task * partial_bytes(job), worker->states, partial_bytes(job));
    if (worker_is_settled(worker))
        job->last_pieces[group] = piece;
    worker_end_task(worker);
}

/* Stops before it comes to a piece that was left out, since an earlier one is settled. */
static void merge_pieces(const Job *job, int64_t group)
{
    Worker *worker = &job->workers[0];
    start_group(job, worker, group);
    worker_start_sweep(worker, 0);
    for (int64_t piece = 0; piece < job->pieces && !worker_is_settled(worker); piece++)
        worker_merge(worker, job->partials + (group * job->pieces + piece) * partial_bytes(job));
    run_rows(worker, 1);
}

/* Finishes a job whose first tile decides it, before any thread is woken. */
static bool finish_at_once(const Job *job)
{
    if (!job->schedule->may_settle || job->groups.count > 1 || job->pieces == 1)
        return false;
    Worker *worker = &job->workers[0];
    start_group(job, worker, 0);
    run_sweep(job, worker, 0, (Range){0, 1});
    if (!worker_is_settled(worker))
        return false;
    run_rows(worker, 1);
    return true;
}

/* An axis along which some access finds neighbours in memory, if along the last it finds none. */
static int transposed_axis(const Program *program)
{
    int last = program->axis_count - 1;
    for (int i = 0; i < program->instruction_count; i++) {
        const Instruction *access = &program->instructions[i];
        if (!is_access(access))
            continue;
        const int64_t *steps = program->indexes[access->index].steps;
        for (int axis = 0; axis < last && Py_ABS(steps[last]) > 1; axis++) {
            if (Py_ABS(steps[axis]) == 1)
                return axis;
        }
    }
    return NONE;
}

/* A long line is a tile by itself, since loads from just one need no copy. */
static int plan_elementwise_tiles(Job *job, const Program *program, int64_t size)
{
    job->schedule = schedule_for(program, true, false);
    if (!job->schedule)
        return -1;
    int axis_count = program->axis_count;
    int64_t capacity = job->schedule->capacity;
    int64_t line = axis_count > 0 ? program->extents[axis_count - 1] : 1;
    int transposed = size > capacity ? transposed_axis(program) : NONE;
    if (transposed != NONE)
        division_in_blocks(&job->groups, program, transposed,
                           BLOCK_BYTES / job->schedule->widest_item);
    else if (line * job->schedule->widest_item >= LONG_LINE_BYTES)
        division_in_order(&job->groups, program, 0, axis_count, min64(capacity, line));
    else
        division_in_order(&job->groups, program, 0, axis_count, capacity);
    division_in_order(&job->spans, program, axis_count, axis_count, 1);
    return 0;
}

/* A tile holds whole rows if it can, but first all the rows that lie side by side in memory. */
static int plan_reducing_tiles(Job *job, const Program *program, int64_t rows, int64_t row_length)
{
    int kept_count = program->kept_count;
    int64_t side_by_side = program_is_column_wise(program) ? program->extents[kept_count - 1] : 1;
    bool across = rows >= SHORT_AXIS && reducers_may_run_across(program) &&
                  (row_length < SHORT_AXIS || side_by_side >= SHORT_AXIS);
    side_by_side = min64(side_by_side, across ? MOST_REDUCED_ROWS : SHORT_AXIS);
    bool resident = side_by_side * row_length <= LARGEST_RESIDENT;
    job->schedule = schedule_for(program, across, resident);
    if (!job->schedule)
        return -1;

    int64_t capacity = max64(job->schedule->capacity, side_by_side * (resident ? row_length : 1));
    int64_t most_rows = clamp64(capacity / row_length, side_by_side, MOST_REDUCED_ROWS);
    division_in_order(&job->groups, program, 0, kept_count, most_rows);
    division_in_order(&job->spans, program, kept_count, program->axis_count,
                      capacity / job->groups.largest);
    return 0;
}

static void plan_tasks(Job *job, int64_t rows, int64_t row_length)
{
    int64_t groups = job->groups.count;
    int64_t group_size = job->groups.largest * row_length;
    job->groups_per_task = ceil_divide(TASK_ELEMENTS, group_size);
    job->pieces = 1;
    if (job->spans.count > 1 && job->schedule->sweep_count == 1 && groups < ENOUGH_TASKS) {
        int64_t pieces = clamp64(group_size / TASK_ELEMENTS, 1, ENOUGH_TASKS * 2L / groups);
        job->spans_per_piece = ceil_divide(job->spans.count, pieces);
        job->pieces = ceil_divide(job->spans.count, job->spans_per_piece);
        atomic_init(&job->pieces_begun, 0);
        for (int64_t group = 0; group < groups; group++)
            atomic_init(&job->last_pieces[group], (int)job->pieces - 1);
    }
    job->tasks = job->pieces > 1 ? groups * job->pieces : ceil_divide(groups, job->groups_per_task);
    int64_t worthwhile = rows * row_length / ceil_divide(THREADED_COST, program_cost(job->program));
    job->is_long = worthwhile > 0;
    job->threads = (int)clamp64(2 * worthwhile, 1, min64(pool_size, job->tasks));
}

static int place_workers(Job *job)
{
    Patch largest = {job->groups.largest, job->spans.largest, 0};
    size_t each = worker_place(nullptr, job->program, job->schedule, largest, nullptr);
    size_t partials = job->pieces > 1 ? job->tasks * partial_bytes(job) : 0;
    size_t needed = CACHE_LINE + job->threads * (each + sizeof(Worker)) + partials;
    if (needed > scratch_bytes) {
        PyMem_Free(scratch);
        scratch = allocate(needed);
        scratch_bytes = scratch ? needed : 0;
        if (!scratch)
            return -1;
    }
    char *memory = scratch + (-(uintptr_t)scratch % CACHE_LINE);
    job->partials = memory + job->threads * each;
    job->workers = (Worker *)(job->partials + partials);
    for (int i = 0; i < job->threads; i++) {
        worker_place(&job->workers[i], job->program, job->schedule, largest, memory + i * each);
        worker_choose_stores(&job->workers[i], job->is_fresh);
    }
    return 0;
}

static int prepare_job(Job *job, const Program *program, bool is_fresh)
{
    int64_t rows = program_extent(program, 0, program->kept_count);
    int64_t row_length = program_extent(program, program->kept_count, program->axis_count);
    job->program = program;
    job->is_fresh = is_fresh;
    int status = program->kept_count < program->axis_count
                     ? plan_reducing_tiles(job, program, rows, row_length)
                     : plan_elementwise_tiles(job, program, rows);
    if (status < 0)
        return -1;
    plan_tasks(job, rows, row_length);
    return place_workers(job);
}

static int only_prepare(const Program *program, bool is_fresh)
{
    Job job;
    return prepare_job(&job, program, is_fresh);
}

static int run_job(const Program *program, bool is_fresh)
{
    Job job;
    if (prepare_job(&job, program, is_fresh) < 0)
        return -1;
    for (int i = 0; i < job.threads; i++) {
        job.workers[i].patch.rows = 1;
        run_once(&job.workers[i], 0, UNIFORM_SECTION);
    }
    if (finish_at_once(&job))
        return 0;

    Task task = job.pieces > 1 ? run_piece : run_groups;
    if (job.is_long && is_fresh && pool_run_interruptibly(task, &job, job.tasks, job.threads) < 0)
        return -1;
    if (job.is_long && !is_fresh)
        pool_run(task, &job, job.tasks, job.threads);
    for (int64_t i = 0; !job.is_long && i < job.tasks; i++)
        task(&job, i, 0);
    for (int64_t group = 0; job.pieces > 1 && group < job.groups.count; group++)
        merge_pieces(&job, group);
    return 0;
}

int cpu_run(Program *program, bool is_fresh)
{
    rewrite_for_host(program);
    if (!program_has_regions(program))
        return run_job(program, is_fresh);
    /* What may not be left half done gets all its memory first. */
    if (!is_fresh && regions_visit(program, only_prepare, is_fresh) < 0)
        return -1;
    return regions_visit(program, run_job, is_fresh);
}
