/* Each thread's own lists. Nothing runs when a thread ends: a new thread takes over the lists of one that is gone. */
#include <sys/syscall.h>
#include <unistd.h>

#include "objects.h"

__thread struct bist_calls bist_calls;

#define PROBES_FOR_ORPHAN 8

/* After a fork, the lists of the parent's threads may be half changed, so only this process's are taken. */
static struct bist_thread *take_orphan(int process, int id) {
    struct bist_thread *thread = __atomic_load_n(&bist_world->next_to_probe, __ATOMIC_ACQUIRE);
    for (int i = 0; i < PROBES_FOR_ORPHAN; i++, thread = thread->next) {
        if (!thread && !(thread = __atomic_load_n(&bist_world->threads, __ATOMIC_ACQUIRE)))
            break;
        __atomic_store_n(&bist_world->next_to_probe, thread->next, __ATOMIC_RELEASE);
        int owner = __atomic_load_n(&thread->id, __ATOMIC_ACQUIRE);
        if (thread->process == process && owner != id && syscall(SYS_tgkill, process, owner, 0) && errno == ESRCH &&
            __atomic_compare_exchange_n(&thread->id, &owner, id, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            return thread;
    }
    return NULL;
}

struct bist_thread *bist_adopt_thread(void) {
    int saved = errno, process = (int)syscall(SYS_getpid), id = (int)syscall(SYS_gettid);
    bist_join_world();
    struct bist_thread *thread = take_orphan(process, id);
    if (!thread) {
        if (!(thread = bist_private_memory(sizeof *thread)))
            __builtin_trap();
        thread->process = process;
        thread->id = id;
        BIST_PUSH(&bist_world->threads, thread, next);
    }
    errno = saved;
    return bist_calls.thread = thread;
}
