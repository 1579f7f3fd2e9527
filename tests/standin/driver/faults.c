#include "driver/faults.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "driver/allocation.h"

static const int SIGNALS[] = {SIGSEGV, SIGILL, SIGFPE};

enum {
    SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS
};

static struct sigaction displaced[SIGNAL_COUNT];
static pthread_t runner;

static void restore_handlers(void)
{
    for (int i = 0; i < SIGNAL_COUNT; i++)
        sigaction(SIGNALS[i], &displaced[i], nullptr);
}

static void on_fault(int signal, siginfo_t *info, void *)
{
    if (!pthread_equal(pthread_self(), runner)) {
        restore_handlers(); /* host code has crashed, and now does so again */
        return;
    }
    if (signal == SIGILL)
        standin_abort(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access");
    if (signal == SIGFPE)
        standin_abort(CUDA_ERROR_LAUNCH_FAILED, "an integer division has no defined result");
    Allocation *allocation = allocation_find(info->si_addr);
    if (allocation && !allocation->open) {
        allocation_open(allocation);
        return;
    }
    char reason[64];
    (void)snprintf(reason, sizeof reason, "illegal access to %p", info->si_addr);
    standin_abort(CUDA_ERROR_ILLEGAL_ADDRESS, reason);
}

CUresult run_guarded(const Launch *launch)
{
    /* The handler may never return, so it must leave the signal unblocked. */
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    runner = pthread_self();
    sigset_t handled;
    sigemptyset(&handled);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(SIGNALS[i], &action, &displaced[i]);
        sigaddset(&handled, SIGNALS[i]);
    }
    /* The thread that waits may be a pool's worker, which blocks every signal. */
    sigset_t blocked;
    pthread_sigmask(SIG_UNBLOCK, &handled, &blocked);
    CUresult result = standin_run(launch);
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    restore_handlers();
    (void)fflush(stdout);
    return result;
}
