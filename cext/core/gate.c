#include "core/gate.h"

#include <pthread.h>

#include "core/clock.h"
#include "core/interrupt.h"

enum {
    PATIENCE_MILLISECONDS = 40,
    PAST_SWITCH_INTERVAL_NANOSECONDS = 6 * 1000 * 1000
};

bool gate_is_closed;
static pthread_mutex_t held_while_closed = PTHREAD_MUTEX_INITIALIZER;
static int props;
static int waiters;
static int64_t last_turn; /* when a waiter last got through, or the first began to wait */

RARE void gate_wait_until_open(void)
{
    if (waiters++ == 0)
        last_turn = milliseconds_now();
    while (gate_is_closed) {
        PyThreadState *thread = PyEval_SaveThread();
        pthread_mutex_lock(&held_while_closed);
        pthread_mutex_unlock(&held_while_closed);
        PyEval_RestoreThread(thread);
    }
    waiters--;
    last_turn = milliseconds_now();
}

PyThreadState *gate_release_gil(void)
{
    gate_pass();
    if (props > 0)
        return nullptr;
    pthread_mutex_lock(&held_while_closed);
    gate_is_closed = true;
    return PyEval_SaveThread();
}

/* A thread that closes the gate in a loop would give up the GIL only while it is closed, and
 * nobody else would ever get through. Keeping the GIL past Python's switch interval makes a waiter
 * ask for it, and the interpreter then hands it over between two calls. */
static void let_waiters_ask(void)
{
    if (waiters > 0 && milliseconds_now() - last_turn > PATIENCE_MILLISECONDS)
        nanosleep(&(struct timespec){.tv_nsec = PAST_SWITCH_INTERVAL_NANOSECONDS}, nullptr);
}

void gate_acquire_gil(PyThreadState *thread)
{
    if (!thread)
        return;
    PyEval_RestoreThread(thread);
    gate_is_closed = false;
    pthread_mutex_unlock(&held_while_closed);
    let_waiters_ask();
}

int gate_check_interrupt(PyThreadState *thread)
{
    if (thread)
        PyEval_RestoreThread(thread);
    int status = interrupt_check();
    if (thread)
        PyEval_SaveThread();
    return status;
}

void gate_prop_open(void)
{
    props++;
    gate_pass();
}

void gate_remove_prop(void)
{
    props--;
}

void gate_reset_after_fork(void)
{
    gate_is_closed = false;
    props = waiters = 0;
    pthread_mutex_init(&held_while_closed, nullptr);
}
