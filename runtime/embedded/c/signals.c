/* Fatal signals, which no check foresaw: most come from unchecked code or a wild pointer. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "objects.h"

#define SIGNAL_STACK_BYTES ((size_t)128 << 10)

static void report_signal(int number, const siginfo_t *info, bist_site site, uintptr_t depth, const char *where) {
    const char *address = info->si_addr;
    struct bist_object object;
    char message[320];
    if (number != SIGFPE && bist_find_slot(address, &object)) {
        snprintf(message, sizeof message, "%s touches", where);
        bist_report_access(site, depth, message, address, 1, object, false);
        return;
    }
    enum bist_rule rule = BIST_RULE_OUT_OF_BOUNDS;
    if (number == SIGFPE)
        rule = BIST_RULE_DIVIDE_BY_ZERO;
    else if ((uintptr_t)address < BIST_NULL_PAGE && info->si_code != SI_KERNEL)
        rule = BIST_RULE_NULL_DEREFERENCE;
    else if (number == SIGSEGV && info->si_code == SEGV_ACCERR && bist_is_loaded(address))
        rule = BIST_RULE_LITERAL_WRITE;
    const char *name = number == SIGFPE ? "SIGFPE" : number == SIGBUS ? "SIGBUS" : "SIGSEGV";
    if (number == SIGFPE || info->si_code == SI_KERNEL)
        snprintf(message, sizeof message, "%s gets the fatal signal %s", where, name);
    else
        snprintf(message, sizeof message, "%s gets the fatal signal %s at address 0x%zx%s", where, name, (size_t)address,
                 depth > 10000 ? "; the stack may have overflowed" : "");
    bist_emit(rule, site, depth, NULL, 0, message);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    struct bist_place place;
    char where[200];
    /* An unset pointer, whose use has been reported, leads to no address at all. */
    bool explained = info->si_code == SI_KERNEL && bist_world->failed;
    uintptr_t depth;
    bist_site call = bist_likeliest_last_call(&depth);
    if (info->si_code > 0 && !explained && bist_describe(call, &place)) {
        snprintf(where, sizeof where, "the program, in or after this call of %s,", place.text);
        report_signal(number, info, call, depth, where);
    }
    signal(number, SIG_DFL);
    raise(number);
}

BIST_AT_START static void watch_signals(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE};
    bist_register_module();
    if (!bist_is_executable())
        return;
    stack_t stack = {.ss_sp = bist_private_memory(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES}, earlier;
    if (!sigaltstack(NULL, &earlier) && earlier.ss_flags & SS_DISABLE)
        sigaltstack(&stack, NULL);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK}, before;
        if (!sigaction(fatal[i], NULL, &before) && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
}
