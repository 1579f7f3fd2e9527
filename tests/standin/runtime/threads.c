/* Blocks run one after another. In a block, each warp runs as far as it can before the next has a
 * turn, and each lane likewise, so that a missing barrier gives a wrong answer in one of the two
 * orders. A fiber runs thread after thread until one waits; only then is another fiber started. */
#include "runtime/threads.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

#include "runtime/control.h"

enum {
    /* The odd part keeps the tops of the stacks out of each other's cache sets. */
    STACK_BYTES = 256 * 1024 + 320,
    SAVED_REGISTERS = 6,
    SHARED_GUARD_BYTES = 1024
};

typedef struct {
    void *stack_pointer; /* nullptr until the thread first waits */
    StandinIndex index;
    StandinExchange kind;
    unsigned mask;
    int source;
    uint64_t value;
    uint64_t result;
} Thread;

/* Sets of lanes. A live lane is in one of the other sets unless it is at a barrier or running. */
typedef struct {
    unsigned live;
    unsigned ready;
    unsigned exchanging;
    unsigned yielding;
    Thread threads[WARP];
} Warp;

StandinIndex standin_thread_index;
StandinIndex standin_block_index;
StandinIndex standin_block_size;
StandinIndex standin_grid_size;
int standin_lane;
alignas(1024) char standin_dynamic_shared[MOST_SHARED_BYTES + SHARED_GUARD_BYTES];

static const Launch *launch;
static Warp warps[MOST_THREADS / WARP];
static Warp *warp;
static alignas(16) char stacks[MOST_THREADS][STACK_BYTES];
static void *scheduler_stack;
static void *discarded_stack;
static int votes;
static int barrier_result;
static int failure;

#ifndef __x86_64__
#error "the stand-in switches fibers on x86-64 only"
#endif
[[gnu::visibility("hidden")]] void switch_stack(void **from, void *to);
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret\n"
        ".popsection");

static int next_lane(void)
{
    if (standin_control.descending)
        return WARP - 1 - __builtin_clz(warp->ready);
    return __builtin_ctz(warp->ready);
}

static Thread *enter_lane(int lane)
{
    warp->ready &= ~(1U << lane);
    standin_lane = lane;
    standin_thread_index = warp->threads[lane].index;
    return &warp->threads[lane];
}

static void run_fiber(void)
{
    for (;;) {
        launch->entry->call(launch->entry->function, launch->arguments);
        warp->live &= ~(1U << standin_lane);
        if (!warp->ready || warp->threads[next_lane()].stack_pointer)
            switch_stack(&discarded_stack, scheduler_stack);
        enter_lane(next_lane());
    }
}

/* A stack from which switch_stack "returns" into run_fiber, aligned as after a call. */
static void *new_fiber(void)
{
    void **top = (void **)(stacks[(warp - warps) * WARP + standin_lane] + STACK_BYTES);
    top[-1] = nullptr;
    top[-2] = (void *)run_fiber;
    return top - 2 - SAVED_REGISTERS;
}

static void suspend(void)
{
    switch_stack(&warp->threads[standin_lane].stack_pointer, scheduler_stack);
}

static void fail(int error, const char *reason)
{
    StandinIndex block = standin_block_index;
    StandinIndex thread = standin_thread_index;
    (void)fprintf(stderr, "stand-in: %s, block (%u, %u, %u), thread (%u, %u, %u): %s\n",
                  launch->entry->expression, block.x, block.y, block.z, thread.x, thread.y,
                  thread.z, reason);
    failure = error;
}

void standin_abort(int error, const char *reason)
{
    fail(error, reason);
    suspend();
    unreachable();
}

void standin_exit(void)
{
    warp->live &= ~(1U << standin_lane);
    switch_stack(&discarded_stack, scheduler_stack);
}

int standin_barrier(int vote)
{
    votes += vote != 0;
    suspend();
    return barrier_result;
}

void standin_yield(void)
{
    warp->yielding |= 1U << standin_lane;
    suspend();
}

unsigned long long standin_exchange(StandinExchange kind, unsigned mask, unsigned long long value,
                                    int source)
{
    if (!(mask >> standin_lane & 1))
        standin_abort(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a lane is missing from its own mask");
    Thread *thread = &warp->threads[standin_lane];
    thread->kind = kind;
    thread->mask = mask;
    thread->value = value;
    thread->source = source;
    warp->exchanging |= 1U << standin_lane;
    suspend();
    return thread->result;
}

#define EACH(lane, set)                                                                            \
    for (unsigned rest = (set), lane; rest && ((lane) = __builtin_ctz(rest), true);                \
         rest &= rest - 1)

static unsigned lanes_holding(unsigned group, uint64_t value)
{
    unsigned found = 0;
    EACH (lane, group)
        found |= (unsigned)(warp->threads[lane].value == value) << lane;
    return found;
}

static uint64_t exchange_result(const Thread *thread, unsigned group)
{
    if (thread->kind == STANDIN_SHUFFLE)
        return group >> thread->source & 1 ? warp->threads[thread->source].value : UINT64_MAX;
    if (thread->kind == STANDIN_BALLOT)
        return group & ~lanes_holding(group, 0);
    return lanes_holding(group, thread->value);
}

/* Readies each group of lanes that has fully arrived at an exchange. */
static void finish_exchanges(void)
{
    for (unsigned unseen = warp->exchanging; unseen;) {
        const Thread *first = &warp->threads[__builtin_ctz(unseen)];
        unsigned group = 0;
        EACH (lane, unseen) {
            const Thread *thread = &warp->threads[lane];
            group |= (unsigned)(thread->mask == first->mask && thread->kind == first->kind) << lane;
        }
        unseen &= ~group;
        if (first->kind != STANDIN_ACTIVE && group != (first->mask & warp->live))
            continue;
        EACH (lane, group)
            warp->threads[lane].result = exchange_result(&warp->threads[lane], group);
        warp->exchanging &= ~group;
        warp->ready |= group;
    }
}

static void run_warp(void)
{
    warp->ready |= warp->yielding;
    warp->yielding = 0;
    while (warp->ready && !failure) {
        Thread *thread = enter_lane(next_lane());
        switch_stack(&scheduler_stack, thread->stack_pointer ? thread->stack_pointer : new_fiber());
        if (!warp->ready)
            finish_exchanges();
    }
}

/* Runs every warp up to its next barrier. Returns whether any thread is left. */
static bool run_round(int warp_count)
{
    unsigned live = 0;
    unsigned exchanging = 0;
    unsigned yielding = 0;
    for (int i = 0; i < warp_count; i++) {
        warp = &warps[standin_control.descending ? warp_count - 1 - i : i];
        run_warp();
        live |= warp->live;
        exchanging |= warp->exchanging;
        yielding |= warp->yielding;
    }
    if (failure || yielding)
        return !failure;
    if (exchanging) {
        fail(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock: a warp waits for lanes that never arrive");
        return false;
    }
    barrier_result = votes;
    votes = 0;
    for (int i = 0; i < warp_count; i++)
        warps[i].ready = warps[i].live;
    return live != 0;
}

static void run_block(int thread_count, void *shared)
{
    int warp_count = (thread_count + WARP - 1) / WARP;
    for (int i = 0; i < warp_count; i++) {
        int lanes = thread_count - i * WARP;
        warps[i].live = warps[i].ready = lanes < WARP ? (1U << lanes) - 1 : ~0U;
        warps[i].exchanging = warps[i].yielding = 0;
        for (int lane = 0; lane < WARP; lane++)
            warps[i].threads[lane].stack_pointer = nullptr;
    }
    if (shared)
        memset(shared, POISON, launch->image->shared_bytes);
    memset(standin_dynamic_shared, POISON, launch->dynamic_shared_bytes);
    while (run_round(warp_count)) {
    }
}

static StandinIndex unravel(uint64_t position, StandinIndex size)
{
    return (StandinIndex){position % size.x, position / size.x % size.y,
                          position / size.x / size.y};
}

static uint64_t volume(StandinIndex size)
{
    return (uint64_t)size.x * size.y * size.z;
}

int standin_run(const Launch *next)
{
    launch = next;
    failure = votes = 0;
    standin_grid_size = launch->grid;
    standin_block_size = launch->block;
    int thread_count = (int)volume(launch->block);
    for (int i = 0; i < thread_count; i++)
        warps[i / WARP].threads[i % WARP].index = unravel(i, launch->block);

    static const char untouched[SHARED_GUARD_BYTES];
    char *guard = standin_dynamic_shared + launch->dynamic_shared_bytes;
    memset(guard, 0, SHARED_GUARD_BYTES);
    void *shared = standin_image_shared(launch->image);
    for (uint64_t block = 0; block < volume(launch->grid) && !failure; block++) {
        standin_block_index = unravel(block, launch->grid);
        run_block(thread_count, shared);
    }
    if (!failure && memcmp(guard, untouched, SHARED_GUARD_BYTES) != 0)
        fail(CUDA_ERROR_ILLEGAL_ADDRESS, "a write went past the end of dynamic shared memory");
    return failure;
}
