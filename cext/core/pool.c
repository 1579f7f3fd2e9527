#include "core/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "core/clock.h"
#include "core/gate.h"
#include "core/interrupt.h"

enum {
    YIELDS_BEFORE_SLEEP = 2000
};

int pool_size = 1;

/* The tasks that are one worker's to start on. It meets the same memory in job after job, and finds
 * it in its own cache. */
typedef struct {
    alignas(CACHE_LINE) atomic_int_fast64_t next;
    int64_t end;
} Stretch;

static Stretch stretches[MAX_WORKERS];

/* One job at a time: the gate admits a single caller. `lock` guards all but reading `active`. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t seat_offered;
    pthread_cond_t helpers_left;
    int threads;
    int seats; /* helpers that may still join the job */
    atomic_int active;
    Task task;
    void *context;
    int workers;
} Pool;

#define EMPTY_POOL                                                                                 \
    {.lock = PTHREAD_MUTEX_INITIALIZER,                                                            \
     .seat_offered = PTHREAD_COND_INITIALIZER,                                                     \
     .helpers_left = PTHREAD_COND_INITIALIZER}

static Pool pool = EMPTY_POOL;

/* Runs a task from the worker's stretch, or else from another's. Returns whether one was left. */
static bool take_task(int worker)
{
    for (int i = 0; i < pool.workers; i++) {
        Stretch *stretch = &stretches[(worker + i) % pool.workers];
        int64_t task = stretch->next < stretch->end ? stretch->next++ : stretch->end;
        if (task < stretch->end) {
            pool.task(pool.context, task, worker);
            return true;
        }
    }
    return false;
}

static void take_tasks(int worker)
{
    while (take_task(worker))
        continue;
}

static void *help(void *Py_UNUSED(argument))
{
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (pool.seats == 0)
            pthread_cond_wait(&pool.seat_offered, &pool.lock);
        int worker = pool.seats--;
        pool.active++;
        pthread_mutex_unlock(&pool.lock);
        take_tasks(worker);
        pthread_mutex_lock(&pool.lock);
        if (--pool.active == 0)
            pthread_cond_signal(&pool.helpers_left);
    }
    return nullptr;
}

/* Helpers block signals, which are Python's to handle. The rest make up for one that fails. */
static void start_helpers(int wanted)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    while (pool.threads < wanted && pthread_create(&thread, nullptr, help, nullptr) == 0) {
        pthread_detach(thread);
        pool.threads++;
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

static void start_job(Task task, void *context, int64_t count, int workers)
{
    workers = (int)clamp64(count, 1, min64(workers, pool_size));
    int helpers = workers - 1;
    if (pool.threads < helpers)
        start_helpers(helpers);

    pthread_mutex_lock(&pool.lock);
    pool.task = task;
    pool.context = context;
    pool.workers = workers;
    for (int i = 0; i < workers; i++) {
        stretches[i].next = count * i / workers;
        stretches[i].end = count * (i + 1) / workers;
    }
    pool.seats = helpers;
    for (int i = 0; i < helpers; i++)
        pthread_cond_signal(&pool.seat_offered);
    pthread_mutex_unlock(&pool.lock);
}

/* Waits for the tasks that have begun, and drops the others. */
static void end_job(void)
{
    for (int i = 0; i < pool.workers; i++)
        stretches[i].next = stretches[i].end;
    /* They are nearly done, and a thread that sleeps wakes late and with cold caches. */
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool.active > 0; i++)
        sched_yield();
    pthread_mutex_lock(&pool.lock);
    pool.seats = 0;
    while (pool.active > 0)
        pthread_cond_wait(&pool.helpers_left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void pool_run(Task task, void *context, int64_t count, int workers)
{
    PyThreadState *thread = gate_release_gil();
    start_job(task, context, count, workers);
    take_tasks(0);
    end_job();
    gate_acquire_gil(thread);
}

int pool_run_interruptibly(Task task, void *context, int64_t count, int workers)
{
    PyThreadState *thread = gate_release_gil();
    start_job(task, context, count, workers);
    int status = 0;
    int64_t checked_at = milliseconds_now();
    while (status == 0 && take_task(0)) {
        if (milliseconds_now() - checked_at >= INTERRUPT_CHECK_MILLISECONDS) {
            status = gate_check_interrupt(thread);
            checked_at = milliseconds_now();
        }
    }
    end_job();
    gate_acquire_gil(thread);
    return status;
}

void pool_reset_after_fork(void)
{
    pool = (Pool)EMPTY_POOL;
}
