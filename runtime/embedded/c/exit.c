/* How a program ends: its exit status after an error, and stopping it. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects.h"

#define FAILED_STATUS 1
#define SECONDS_TO_FLUSH 2

extern int on_exit(void (*)(int, void *), void *) __attribute__((weak));

int bist_exit_status(int status) { return !(status & 0xFF) && bist_world && bist_world->failed ? FAILED_STATUS : status; }

static void flush_output(void) {
    /* Another thread may hold a stream for ever, as one that waits for input does. */
    fflush(stdout);
    signal(SIGALRM, SIG_DFL);
    alarm(SECONDS_TO_FLUSH);
    fflush(NULL);
    alarm(0);
}

void bist_stop(void) {
    flush_output();
    _exit(FAILED_STATUS);
}

void bist_halt(void) {
    /* A debugger stops at the signal even though it is ignored. */
    signal(SIGTRAP, SIG_IGN);
    raise(SIGTRAP);
    bist_stop();
}

static void settle_status(int status, void *unused) {
    (void)unused;
    if (bist_exit_status(status) != status)
        bist_stop();
}

__attribute__((destructor(101))) static void end_program(void) {
    if (!bist_world || !(bist_is_executable() || (!bist_world->has_executable && bist_world->failed)))
        return;
    bist_world->exiting = true;
    bist_search_for_leaks();
    /* A handler that is added now runs after all the libraries' destructors, and learns the status. */
    if (!on_exit || on_exit(settle_status, NULL))
        settle_status(0, NULL);
}

static void lock_for_fork(void) { bist_acquire(&bist_world->lock); }

static void unlock_after_fork(void) { bist_release(&bist_world->lock); }

/* A child answers for its own errors only. */
static void start_child(void) {
    bist_world->failed = false;
    memset(bist_world->told, 0, sizeof bist_world->told);
}

BIST_AT_START static void watch_forks(void) {
    bist_join_world();
    if (__atomic_exchange_n(&bist_world->forks_watched, true, __ATOMIC_RELAXED))
        return;
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
    pthread_atfork(NULL, NULL, start_child);
}
