/* Ending a run from wherever it is, and undoing what it did to the process.
 * The linker sends the tested code's calls of each __wrap_NAME's NAME here. */
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio_ext.h>
#include <sys/time.h>

#include "shared.h"

#define MOST_BLOCKS (1u << 16)
#define LARGEST_BLOCK ((size_t)64 << 20)
#define MOST_MEMORY ((size_t)128 << 20)
#define MOST_STREAMS 64
#define IDLE_STUB_CALLS 2000

long bist_fuel; /* each condition burns one */
static jmp_buf run_start;
static volatile bool running;
static enum ending ending;
static struct fault fault;
static struct node *current_call;
static unsigned idle_stub_calls;
static char *stack_top;
static volatile unsigned ticks_in_run;
static double most_seconds;
static __thread bool is_main_thread;

static __attribute__((noreturn)) void end_run(enum ending how) {
    /* Another thread cannot jump into this one's stack. bist starts the engine again. */
    if (!is_main_thread)
        bist_syscall(__NR_exit_group, 70L);
    ending = how;
    running = false;
    _longjmp(run_start, 1);
}

static __attribute__((noreturn)) void end_in_fault(const char *rule, const char *path, unsigned line, const char *message) {
    int length = snprintf(fault.text, sizeof fault.text, "%s\n%.600s\n%u\n", rule, path, line);
    fault.key = 1;
    for (int i = 0; i < length; i++)
        fault.key = (fault.key ^ (unsigned char)fault.text[i]) * 0x100000001B3u;
    snprintf(fault.text + length, sizeof fault.text - (size_t)length, "%s", message);
    fault.on_null = !strcmp(rule, "null-dereference") || !strcmp(rule, "crash") || !strcmp(rule, "assertion");
    end_run(FAULTED);
}

static __attribute__((noreturn)) void end_at_last_call(const char *rule, const char *message) {
    struct bist_place place = {.path = ""};
    bist_describe(bist_current_call(), &place);
    end_in_fault(rule, place.path, place.line, message);
}

static void on_finding(const char *rule, bool is_error, const struct bist_place *place, const char *message) {
    if (running && is_error)
        end_in_fault(rule, place->path, place->line, message);
}

void bist_out_of_fuel(void) {
    if (running)
        end_run(EXHAUSTED);
    bist_fuel = 1L << 40;
}

/* For a run that burns no fuel: it is in unchecked code, or blocked. A busy machine must not make it seem so. */
static void on_tick(void) {
    static double first, previous;
    static unsigned idle_ticks;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    if (!ticks_in_run++)
        first = seconds, idle_ticks = 0;
    idle_ticks = seconds - previous < 0.0002 ? idle_ticks + 1 : 0;
    previous = seconds;
    if (seconds - first > most_seconds || idle_ticks > 3)
        end_run(EXHAUSTED);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (number == SIGALRM) {
        if (running && is_main_thread)
            on_tick();
        return;
    }
    if (!running)
        bist_syscall(__NR_exit_group, 71L);
    if (number == SIGSEGV && (size_t)(stack_top - (char *)info->si_addr) < (size_t)1 << 30)
        end_run(OVERFLOWED);
    char message[80];
    snprintf(message, sizeof message, "the program gets a fatal signal (%s)%s", strsignal(number), bist_calls.depth ? " in or after this call" : "");
    end_at_last_call(number == SIGABRT ? "abort" : "crash", message);
}

void __wrap_exit(int status) {
    if (!running)
        bist_syscall(__NR_exit_group, (long)status);
    current_call->flags |= DID_EXIT;
    mix((uint64_t)status & 0xFF);
    end_run(PASSED);
}

/* A test could not catch this one. */
void __wrap__exit(int status) {
    if (!running)
        bist_syscall(__NR_exit_group, (long)status);
    end_run(REJECTED);
}

/* For a function that is missing, and can have no stub. */
void bist_reject(void) { end_run(REJECTED); }

int __wrap_atexit(void (*handler)(void)) { return !handler; }

void __wrap___assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    char message[320];
    if (!running)
        abort();
    const struct bist_op *op = op_of(current_call);
    if (line <= op->last_precondition && !strcmp(function, op->name) && bist_counts[4 * op->entry + 1])
        end_run(REJECTED);
    snprintf(message, sizeof message, "the assertion '%s' fails", condition);
    end_in_fault("assertion", file, line, message);
}

void bist_take(struct bist_supply *supply, volatile void *to, size_t size) {
    /* It may be waiting for a device that only the harness keeps silent. */
    if (running && !supply->left && ++idle_stub_calls > IDLE_STUB_CALLS)
        end_run(REJECTED);
    struct bist_queue queue = {supply->next, supply->left};
    bist_dequeue(&queue, to, size);
    *supply = (struct bist_supply){queue.next, queue.left};
    if (to)
        bist_wrote((const void *)to, size);
}

int bist_fails(unsigned long *countdown, int error, void *stream) { return bist_counts_down(countdown, error, stream); }

/* ---- The blocks of a run: a list, and a hash table of places in it ---- */

static struct block {
    void *start;
    struct node *node; /* that it was made for, if any */
    uint32_t size, bucket;
    bool is_given; /* by the harness */
    uint64_t stamp; /* a hash of what it held when a test would last have seen it */
} blocks[MOST_BLOCKS];
static uint32_t block_table[2 * MOST_BLOCKS], block_count;
static size_t memory_in_use;

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t), __real_free(void *);

/* Small runs keep to a small part of the table, which stays in the cache. */
static uint32_t *bucket_of(const void *start) {
    uint32_t hash = (uint32_t)(((uintptr_t)start >> 4) * 0x9E3779B97F4A7C15u >> 40), at = hash % 1024;
    for (unsigned probes = 0; block_table[at] && blocks[block_table[at] - 1].start != start; probes++)
        at = (probes == 1 ? hash : at + 1) % COUNT_OF(block_table);
    return &block_table[at];
}

static void *track(void *start, size_t size, struct node *node) {
    if (running && !start && size)
        end_run(OVERGROWN);
    if (!running || !start || !is_main_thread)
        return start;
    if (block_count == MOST_BLOCKS) {
        __real_free(start);
        end_run(memory_in_use > MOST_BLOCKS ? OVERGROWN : EXHAUSTED);
    }
    uint32_t *bucket = bucket_of(start);
    blocks[block_count++] = (struct block){start, node, (uint32_t)size, (uint32_t)(bucket - block_table), false, 0};
    *bucket = block_count;
    bist_fuel -= (long)(size > 1 << 18 ? 20000 : size / 64);
    if ((memory_in_use += size) > MOST_MEMORY)
        end_run(OVERGROWN);
    return start;
}

static void untrack(void *start) {
    uint32_t index = running && start && is_main_thread ? *bucket_of(start) : 0;
    if (!index)
        return;
    struct block *block = &blocks[index - 1];
    block->start = NULL;
    memory_in_use -= block->size;
    if (block->node)
        block->node->flags |= WAS_FREED;
}

static bool has_freed_all(void) {
    bool any = false;
    for (const struct block *block = blocks; block < blocks + block_count; block++) {
        if (!block->is_given && block->start)
            return false;
        any |= !block->is_given;
    }
    return any;
}

/* Whether a huge block can be had depends on the machine. */
static void refuse_huge(size_t count, size_t size) {
    if (running && size && count > LARGEST_BLOCK / size)
        end_run(REJECTED);
}

void *__wrap_malloc(size_t size) { return refuse_huge(1, size), track(__real_malloc(size), size, NULL); }

void *__wrap_calloc(size_t count, size_t size) { return refuse_huge(count, size), track(__real_calloc(count, size), count * size, NULL); }

void *__wrap_realloc(void *start, size_t size) {
    refuse_huge(1, size);
    void *moved = __real_realloc(start, size);
    untrack(start);
    return track(moved, size, NULL);
}

void __wrap_free(void *start) {
    __real_free(start);
    untrack(start);
}

char *__real_strdup(const char *);
char *__wrap_strdup(const char *text) { return track(__real_strdup(text), strlen(text) + 1, NULL); }

/* ---- Streams and files ---- */

static FILE *streams[MOST_STREAMS];
static unsigned stream_count;
FILE *__real_fopen(const char *, const char *);
int __real_fclose(FILE *);

static FILE *track_stream(FILE *stream) {
    if (running && stream && stream_count < MOST_STREAMS)
        streams[stream_count++] = stream;
    bist_fuel -= 500;
    return stream;
}

FILE *__wrap_fopen(const char *path, const char *mode) { return track_stream(__real_fopen(path, mode)); }

int __wrap_fclose(FILE *stream) {
    if (stream == stdin || stream == stdout || stream == stderr)
        return 0;
    for (unsigned i = 0; i < stream_count; i++)
        if (streams[i] == stream)
            streams[i] = NULL;
    return __real_fclose(stream);
}

static int delete_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind;
    if (walk->level)
        remove(path);
    return 0;
}

static void set_stdin(const void *bytes, size_t size) {
    static bool is_empty;
    __fpurge(stdin);
    clearerr(stdin);
    if (!size && is_empty)
        return;
    is_empty = !size;
    if (ftruncate(0, (off_t)size) || pwrite(0, bytes, size, 0) < 0 || lseek(0, 0, SEEK_SET))
        bist_stdin(bytes, size);
}

/* ---- The tested code's globals, which the linker puts between these marks ---- */

extern char bist_data_start[], bist_data_end[], bist_bss_start[], bist_bss_end[];
static char *saved_data, *saved_bss, scratch[4096];

static void start_containing(void) {
    static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM};
    size_t data = (size_t)(bist_data_end - bist_data_start), bss = (size_t)(bist_bss_end - bist_bss_start);
    saved_data = memcpy(zeroed(data), bist_data_start, data);
    saved_bss = memcpy(zeroed(bss), bist_bss_start, bss);
    for (const unsigned long *page = bist_table.pages; *page; page++)
        bist_memory_at(*page, 4096);
    stack_top = __builtin_frame_address(0);
    is_main_thread = true;
    bist_finding_hook = on_finding;
    sigaltstack(&(stack_t){.ss_sp = zeroed(1 << 18), .ss_size = 1 << 18}, NULL);
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i], &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART}, NULL);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 250000}, {0, 250000}}, NULL);
    if (!getcwd(scratch, sizeof scratch))
        bist_syscall(__NR_exit_group, 72L);
}

/* Makes the process as it was before the run. */
static void undo_run(void) {
    bist_calls.depth = 0;
    while (stream_count)
        if (streams[--stream_count])
            __real_fclose(streams[stream_count]);
    while (block_count) {
        struct block *block = &blocks[--block_count];
        block_table[block->bucket] = 0;
        if (block->start)
            __real_free(block->start);
    }
    memory_in_use = idle_stub_calls = 0;
    memcpy(bist_data_start, saved_data, (size_t)(bist_data_end - bist_data_start));
    memcpy(bist_bss_start, saved_bss, (size_t)(bist_bss_end - bist_bss_start));
    for (const unsigned long *page = bist_table.pages; *page; page++)
        memset((void *)*page, 0, 4096);
    memset(bist_supplies, 0, bist_supply_count * sizeof *bist_supplies);
    if (bist_table.needs & BIST_USES_STDIN)
        set_stdin("", 0);
    if (bist_table.needs & BIST_USES_RAND)
        srand(1);
    if (bist_table.needs & BIST_USES_GETOPT)
        optind = 0;
}

static void remove_files(void) {
    bist_syscall(436 /* close_range */, 3L, ~0L, 0L);
    if (!chdir(scratch))
        nftw(scratch, delete_entry, 8, FTW_DEPTH | FTW_PHYS);
}
