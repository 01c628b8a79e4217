
/* ---- The runner ---- */

extern int bist_fork(void) __asm__("fork");
extern char *bist_mkdtemp(char *) __asm__("mkdtemp");
extern char *bist_strsignal(int) __asm__("strsignal");
extern int bist_nftw(const char *, int (*)(const char *, const void *, int, void *), int, int) __asm__("nftw");
extern int bist_mallopt(int, int) __asm__("mallopt") __attribute__((weak));
extern void bist_gcov_dump(void) __asm__("__gcov_dump") __attribute__((weak));
#ifdef __BIST__
extern int bist_status_after_findings(int) __asm__("bist_exit_status");
#else
#define bist_status_after_findings(status) status
#endif

static struct bist_case {
    const char *name;
    void (*run)(void);
    int line;
    struct bist_case *next;
} *bist_cases;

BIST_HELPER void bist_add_case(struct bist_case *added) {
    struct bist_case **link = &bist_cases;
    while (*link && (*link)->line <= added->line)
        link = &(*link)->next;
    added->next = *link;
    *link = added;
}

/* The tests themselves are not optimized, which would only inline the tested code into each, slowly. */
#ifdef __clang__
#define BIST_UNOPTIMIZED __attribute__((optnone, noinline))
#else
#define BIST_UNOPTIMIZED __attribute__((optimize("O0")))
#endif

#define BIST_CASE(name)                                                           \
    BIST_UNOPTIMIZED static void bist_case_##name(void);                          \
    BIST_UNOPTIMIZED __attribute__((constructor))                                 \
    static void bist_add_##name##_case(void) {                                    \
        static struct bist_case added = {#name, bist_case_##name, __LINE__, 0};   \
        bist_add_case(&added);                                                    \
    }                                                                             \
    static void bist_case_##name(void)

static double bist_seconds(void) {
    const char *given = bist_getenv("BIST_TEST_SECONDS");
    return given ? bist_strtod(given, NULL) : 10;
}

static const unsigned long bist_sigchld[2] = {1UL << 16, 0};

/* Whether a process waits for something other than a processor. Without /proc, it is taken to. */
static int bist_is_blocked(long process) {
    long file;
    const char *end;
    bist_shown.length = 0;
    bist_print(&bist_shown, "/proc/%ld/stat", process);
    bist_read_file(&bist_shown, file = bist_syscall(__NR_openat, (long)BIST_AT_FDCWD, bist_shown.bytes, 0L));
    bist_syscall(__NR_close, file);
    for (end = bist_shown.bytes + bist_shown.length; end > bist_shown.bytes && *end != ')'; end--) {
    }
    return *end != ')' || end[2] == 'S';
}

/* Waits for a test, and kills it once it has computed or been blocked for too long. A busy machine does not count against it. */
static int bist_await(long child) {
    static const long tick[2] = {0, 50000000};
    double used = 0, blocked = 0;
    int status = 0;
    while (!bist_syscall(__NR_wait4, child, &status, 1L /* WNOHANG */, NULL)) {
        long clock[2] = {0, 0};
        double before = used;
        if (bist_syscall(__NR_rt_sigtimedwait, bist_sigchld, NULL, tick, 8L) > 0)
            continue;
        bist_syscall(__NR_clock_gettime, ~child * 8 + 2 /* its CPU time */, clock);
        used = (double)clock[0] + (double)clock[1] / 1e9;
        if (used - before < 0.001 && bist_is_blocked(child))
            blocked += (double)tick[1] / 1e9;
        if (used + blocked > bist_seconds())
            bist_outcome->timed_out = !bist_syscall(__NR_kill, child, 9L);
    }
    return status;
}

static void bist_run_child(const struct bist_case *test, const char *folder, long errors) {
    bist_syscall(__NR_rt_sigprocmask, 1L /* SIG_UNBLOCK */, bist_sigchld, NULL, 8L);
    bist_syscall(__NR_prctl, 1L /* PR_SET_PDEATHSIG */, 9L, 0L, 0L, 0L);
    bist_syscall(__NR_dup3, errors, 2L, 0L);
    bist_syscall(__NR_dup3, bist_memory_file("", 0), 1L, 0L);
    bist_stdin("", 0);
    /* Fresh memory that happens to be zero would hide a missing store. */
    if (bist_mallopt && !bist_getenv("MALLOC_PERTURB_"))
        bist_mallopt(-6 /* M_PERTURB */, 0x5A);
    if (bist_syscall(__NR_chdir, folder) || (!bist_is_unguarded() && !bist_guard(bist_getenv("BIST_TEST_WRITABLE")))) {
        bist_outcome->unguarded = 1;
    } else {
        test->run();
        bist_outcome->finished = 1;
    }
    if (bist_gcov_dump)
        bist_gcov_dump();
    bist_syscall(__NR_exit_group, (long)bist_status_after_findings(0));
}

static int bist_delete(const char *path, const void *status, int kind, void *walk) {
    (void)status, (void)kind, (void)walk;
    if (bist_syscall(__NR_unlinkat, (long)BIST_AT_FDCWD, path, 0L))
        bist_syscall(__NR_unlinkat, (long)BIST_AT_FDCWD, path, 0x200L /* AT_REMOVEDIR */);
    return 0;
}

static void bist_write_out(struct bist_text *text) {
    size_t done = 0;
    long written = 1;
    for (; done < text->length && written > 0; done += (size_t)written)
        written = bist_syscall(__NR_write, 1L, text->bytes + done, text->length - done);
    text->length = 0;
}

static void bist_explain(struct bist_text *report, int status, long errors) {
    size_t i;
    bist_print(report, "%s", bist_outcome->failures.bytes);
    if (bist_outcome->unguarded)
        bist_print(report, "# ended: not run, as the guards cannot be set up here; BIST_TEST_UNGUARDED=1 does without\n");
    else if (status && bist_outcome->timed_out)
        bist_print(report, "# ended: timed out after %g s\n", bist_seconds());
    else if (status & 0x7F)
        bist_print(report, "# ended: killed by signal %d (%s)\n", status & 0x7F, bist_strsignal(status & 0x7F));
    else if (status || !bist_outcome->finished)
        bist_print(report, "# ended: exit status %d\n", status >> 8);
    if (bist_outcome->checking_line)
        bist_print(report, "# within the check at line %d\n", bist_outcome->checking_line);
    bist_read_file(&bist_shown, errors);
    for (i = 0; i < bist_shown.length && i < 8192; i++)
        bist_print(report, !i || bist_shown.bytes[i - 1] == '\n' ? "# | %c" : "%c", bist_shown.bytes[i]);
    if (i && bist_shown.bytes[i - 1] != '\n')
        bist_print(report, "\n");
}

static int bist_run_case(const struct bist_case *test, int number) {
    static struct bist_text report, folder;
    const char *temporary = bist_getenv("TMPDIR");
    long errors = bist_memory_file("", 0), child = -1;
    int status = 0, passed;
    bist_outcome->finished = bist_outcome->unguarded = bist_outcome->timed_out = bist_outcome->checking_line = 0;
    bist_outcome->failures.bytes[0] = '\0';
    bist_outcome->failures.length = folder.length = 0;
    bist_print(&folder, "%s/bist-case-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!bist_mkdtemp(folder.bytes) || (child = bist_fork()) < 0)
        bist_print(&bist_outcome->failures, "# ended: cannot make a process and its folder %s\n", folder.bytes);
    else if (!child)
        bist_run_child(test, folder.bytes, errors);
    else
        status = bist_await(child);
    bist_nftw(folder.bytes, bist_delete, 16, 9 /* FTW_DEPTH | FTW_PHYS */);
    passed = !status && bist_outcome->finished && !bist_outcome->failures.length;
    bist_print(&report, "%s %d - %s\n", passed ? "ok" : "not ok", number, test->name);
    if (!passed)
        bist_explain(&report, status, errors);
    bist_write_out(&report);
    bist_syscall(__NR_close, errors);
    return passed;
}

/* This is main, under a name that leaves a tested file its own. */
int bist_run_cases(int count, char **names) __asm__("main");
int bist_run_cases(int count, char **names) {
    const struct bist_case *test;
    int number = 0, failed = 0, i;
    bist_outcome = (struct bist_outcome *)bist_syscall(__NR_mmap, NULL, sizeof *bist_outcome, 3L, 0x21L /* shared, anonymous */, -1L, 0L);
    bist_syscall(__NR_rt_sigprocmask, 0L /* SIG_BLOCK */, bist_sigchld, NULL, 8L);
    for (test = bist_cases; test; test = test->next) {
        for (i = 1; i < count && __builtin_strcmp(names[i], test->name); i++) {
        }
        if (count == 1 || i < count)
            failed |= !bist_run_case(test, ++number);
    }
    bist_print(&bist_events, "1..%d\n", number);
    bist_write_out(&bist_events);
    return failed;
}

#endif

/* A test file that includes bist.h before this header has the checkpoints among its events. */
#ifdef BIST_H
#pragma GCC system_header
#undef BIST_CHECKPOINT
#define BIST_CHECKPOINT(name, ...) (BIST_EVENT(#name, ##__VA_ARGS__), BIST_CHECKPOINT_(#name ", " #__VA_ARGS__, name, ##__VA_ARGS__, 0))
#endif
