/* ---- The guards ----
 *
 * After bist_guard(), a process can write and delete only below its working folder, and cannot start programs, signal
 * other processes or open sockets: those calls fail with EPERM. Sleeping takes no time. Landlock confines the files;
 * on a kernel without it, no file can be changed at all. A seccomp filter refuses every call that is not listed.
 *
 * This text includes no header of the C library, whose names could clash with those of the code under test. */
#include <asm/unistd.h>
#include <stddef.h>

#if defined __x86_64__ && defined __LP64__
#define BIST_ARCHITECTURE 0xC000003Eu
#elif defined __aarch64__ && defined __AARCH64EL__
#define BIST_ARCHITECTURE 0xC00000B7u
#elif defined __riscv && __riscv_xlen == 64
#define BIST_ARCHITECTURE 0xC00000F3u
#else
#define BIST_ARCHITECTURE 0
#endif

extern long bist_syscall(long, ...) __asm__("syscall");

enum { BIST_O_WRITING = 03, BIST_O_CREAT = 0100, BIST_O_TRUNC = 01000, BIST_O_PATH = 010000000, BIST_AT_FDCWD = -100 };
enum { BIST_ALLOW = 0x7FFF0000, BIST_SKIP = 0x50000, BIST_REFUSE = BIST_SKIP + 1, BIST_UNKNOWN_CALL = BIST_SKIP + 38 };
enum { BIST_LOAD = 0x20, BIST_AND = 0x54, BIST_IF_EQUAL = 0x15, BIST_RETURN = 0x06 };

struct bist_filter {
    unsigned short length;
    struct bist_instruction {
        unsigned short code;
        unsigned char skip_if_true, skip_if_false;
        unsigned operand;
    } *instructions;
};

static void bist_instruct(struct bist_filter *filter, int code, int skip_if_true, int skip_if_false, unsigned operand) {
    struct bist_instruction *next = &filter->instructions[filter->length++];
    next->code = (unsigned short)code;
    next->skip_if_true = (unsigned char)skip_if_true;
    next->skip_if_false = (unsigned char)skip_if_false;
    next->operand = operand;
}

/* Gives a system call a verdict where (argument & mask) == value. */
static void bist_rule(struct bist_filter *filter, int call, int argument, unsigned mask, unsigned value, unsigned verdict) {
    bist_instruct(filter, BIST_LOAD, 0, 0, 0);
    bist_instruct(filter, BIST_IF_EQUAL, 0, 4, (unsigned)call);
    bist_instruct(filter, BIST_LOAD, 0, 0, 16 + 8 * (unsigned)argument);
    bist_instruct(filter, BIST_AND, 0, 0, mask);
    bist_instruct(filter, BIST_IF_EQUAL, 0, 1, value);
    bist_instruct(filter, BIST_RETURN, 0, 0, verdict);
}

static void bist_allow_all(struct bist_filter *filter, const int *calls, size_t count) {
    bist_instruct(filter, BIST_LOAD, 0, 0, 0);
    while (count--) {
        bist_instruct(filter, BIST_IF_EQUAL, 0, 1, (unsigned)*calls++);
        bist_instruct(filter, BIST_RETURN, 0, 0, BIST_ALLOW);
    }
}

static void bist_rule_for_open(struct bist_filter *filter, int call, int flags, int confined) {
    /* Early versions of Landlock let a reader truncate. */
    bist_rule(filter, call, flags, BIST_O_WRITING | BIST_O_TRUNC, BIST_O_TRUNC, BIST_REFUSE);
    bist_rule(filter, call, flags, confined ? 0 : BIST_O_WRITING | BIST_O_CREAT, 0, BIST_ALLOW);
}

static int bist_filter_calls(int confined) {
    static const int harmless[] = {
        __NR_read, __NR_write, __NR_readv, __NR_writev, __NR_pread64, __NR_pwrite64, __NR_lseek, __NR_close, __NR_mmap,
        __NR_munmap, __NR_mremap, __NR_mprotect, __NR_madvise, __NR_mincore, __NR_msync, __NR_brk, __NR_fstat,
        __NR_newfstatat, __NR_statx, __NR_faccessat, __NR_readlinkat, __NR_getdents64, __NR_getcwd, __NR_chdir,
        __NR_fchdir, __NR_dup, __NR_dup3, __NR_pipe2, __NR_ftruncate, __NR_fsync, __NR_fdatasync, __NR_memfd_create,
        __NR_umask, __NR_ppoll, __NR_pselect6, __NR_futex, __NR_sched_yield, __NR_sched_getaffinity, __NR_set_robust_list,
        __NR_rseq, __NR_rt_sigaction, __NR_rt_sigprocmask, __NR_rt_sigreturn, __NR_sigaltstack, __NR_setitimer,
        __NR_clock_gettime, __NR_clock_getres, __NR_gettimeofday, __NR_times, __NR_getrusage, __NR_getrandom, __NR_getpid,
        __NR_gettid, __NR_getppid, __NR_getuid, __NR_geteuid, __NR_getgid, __NR_getegid, __NR_uname, __NR_sysinfo,
        __NR_restart_syscall, __NR_exit, __NR_exit_group, 436 /* close_range */, 439 /* faccessat2 */,
#ifdef __NR_open
        __NR_stat, __NR_lstat, __NR_access, __NR_readlink, __NR_dup2, __NR_pipe, __NR_poll, __NR_select, __NR_alarm, __NR_time,
#endif
    };
    static const int changing_files[] = {
        __NR_unlinkat, __NR_mkdirat, __NR_renameat2, __NR_fallocate,
#ifdef __NR_renameat
        __NR_renameat,
#endif
#ifdef __NR_open
        __NR_creat, __NR_unlink, __NR_mkdir, __NR_rmdir, __NR_rename,
#endif
    };
    struct bist_instruction instructions[400];
    struct bist_filter filter;
    unsigned self = (unsigned)bist_syscall(__NR_getpid), all = ~0u;
    filter.length = 0;
    filter.instructions = instructions;
    bist_instruct(&filter, BIST_LOAD, 0, 0, 4);
    bist_instruct(&filter, BIST_IF_EQUAL, 1, 0, BIST_ARCHITECTURE);
    bist_instruct(&filter, BIST_RETURN, 0, 0, BIST_REFUSE);
    bist_allow_all(&filter, harmless, sizeof harmless / sizeof *harmless);
    if (confined)
        bist_allow_all(&filter, changing_files, sizeof changing_files / sizeof *changing_files);
    bist_rule_for_open(&filter, __NR_openat, 2, confined);
#ifdef __NR_open
    bist_rule_for_open(&filter, __NR_open, 1, confined);
#endif
    bist_rule(&filter, __NR_kill, 0, all, self, BIST_ALLOW);
    bist_rule(&filter, __NR_tgkill, 0, all, self, BIST_ALLOW);
    bist_rule(&filter, __NR_clone, 0, 0x10000, 0x10000 /* CLONE_THREAD */, BIST_ALLOW);
    bist_rule(&filter, 435 /* clone3, whose flags a filter cannot see */, 0, 0, 0, BIST_UNKNOWN_CALL);
    bist_rule(&filter, __NR_fcntl, 1, ~7u, 0 /* flags and locks, but not F_SETOWN */, BIST_ALLOW);
    bist_rule(&filter, __NR_ioctl, 1, all, 0x5401 /* TCGETS, for isatty */, BIST_ALLOW);
    bist_rule(&filter, __NR_nanosleep, 0, 0, 0, BIST_SKIP);
    bist_rule(&filter, __NR_clock_nanosleep, 0, 0, 0, BIST_SKIP);
    bist_instruct(&filter, BIST_RETURN, 0, 0, BIST_REFUSE);
    return bist_syscall(__NR_prctl, 22L /* PR_SET_SECCOMP */, 2L, &filter, 0L, 0L) == 0;
}

static void bist_allow_path(long rules, const char *path, __UINT64_TYPE__ rights) {
    struct __attribute__((packed)) {
        __UINT64_TYPE__ rights;
        int file;
    } rule;
    rule.rights = rights;
    rule.file = (int)bist_syscall(__NR_openat, (long)BIST_AT_FDCWD, path, (long)BIST_O_PATH);
    bist_syscall(445 /* landlock_add_rule */, rules, 1L, &rule, 0L);
    bist_syscall(__NR_close, (long)rule.file);
}

static int bist_confine_files(const char *also_writable) {
    long version = bist_syscall(444 /* landlock_create_ruleset */, NULL, 0L, 1L), rules, failed;
    /* Every right but to execute and to read. */
    __UINT64_TYPE__ write_file = 2, changes = version >= 3 ? 0x7FF2 : version == 2 ? 0x3FF2 : 0x1FF2;
    if (version < 1 || (rules = bist_syscall(444, &changes, sizeof changes, 0L)) < 0)
        return 0;
    bist_allow_path(rules, ".", changes);
    bist_allow_path(rules, "/dev/null", write_file);
    if (also_writable)
        bist_allow_path(rules, also_writable, changes);
    failed = bist_syscall(446 /* landlock_restrict_self */, rules, 0L);
    bist_syscall(__NR_close, rules);
    return !failed;
}

static void bist_limit(long resource, __UINT64_TYPE__ most) {
    __UINT64_TYPE__ limits[2];
    limits[0] = limits[1] = most;
    bist_syscall(__NR_prlimit64, 0L, resource, limits, NULL);
}

extern char *bist_getenv(const char *) __asm__("getenv");

static int bist_is_unguarded(void) {
    const char *given = bist_getenv("BIST_TEST_UNGUARDED");
    return given && *given == '1';
}

/* Returns 0 if the guards cannot be set up. `also_writable` is a second folder, or null. */
static int bist_guard(const char *also_writable) {
    long file;
    if (bist_syscall(436 /* close_range */, 3L, ~0L, 0L))
        for (file = 3; file < 1024; file++)
            bist_syscall(__NR_close, file);
    bist_limit(1 /* RLIMIT_FSIZE */, 64 << 20);
    bist_limit(4 /* RLIMIT_CORE */, 0);
#ifndef BIST_SANITIZED
    bist_limit(2 /* RLIMIT_DATA */, 1 << 30);
#endif
    bist_syscall(__NR_prctl, 1L /* PR_SET_PDEATHSIG */, 9L, 0L, 0L, 0L);
    return BIST_ARCHITECTURE != 0 && bist_syscall(__NR_prctl, 38L /* PR_SET_NO_NEW_PRIVS */, 1L, 0L, 0L, 0L) == 0 &&
           bist_filter_calls(bist_confine_files(also_writable));
}
