/* The programmer's own checkpoints: BIST_CHECKPOINT and BIST_EXPECT.
 *
 * Each has one small file in the run's folder, which every process maps and updates with atomic operations. So the
 * data adds up over threads and processes, and is there however the program ends. runtime/rundata/checkpoints.go reads
 * it. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "helpers.h"

#define CHECKPOINT_VERSION 1
#define CHECKPOINT_VALUES 16
#define CHECKPOINT_SITES 4096
#define SIGN_BIT ((uint64_t)1 << 63)

struct checkpoint_value {
    uint64_t kind;  /* 'i', 'u', 'f', 'p', 's' for a string, or 0 */
    uint64_t count; /* of the values that were put in the range: for a pointer, those that were not null */
    /* Keys that order as the values do. The lowest is inverted, so that both start at 0 and only grow. */
    uint64_t lowest, highest, last;
    char text[40]; /* the start of the last string */
};

struct checkpoint {
    char magic[8];
    uint32_t version, is_expectation, line, column;
    uint64_t hits, failures;
    struct checkpoint_value values[CHECKPOINT_VALUES];
    char strings[6872]; /* the unit, the path, the function and the macro's arguments, each ended by a zero */
};

static struct {
    bist_site site;
    const char *text;
    struct checkpoint *data;
} checkpoint_sites[CHECKPOINT_SITES];

/* Where updates go if there is no file. */
static struct checkpoint unrecorded_checkpoint;

/* All who open the file write the same description, so they need no order. */
static struct checkpoint *map_checkpoint(const char *text, bool is_expectation) {
    struct bist_place place;
    if (!bist_describe(bist_current_call(), &place))
        return &unrecorded_checkpoint;
    uint64_t hash = (uint64_t)place.line << 32 | place.column;
    const char *strings[] = {place.unit, place.path, place.function, text};
    for (size_t i = 0; i < 4; i++)
        for (const char *c = strings[i]; *c; c++)
            hash = (hash ^ (unsigned char)*c) * 0x100000001B3;
    char name[48];
    snprintf(name, sizeof name, "%016" PRIx64 ".checkpoint", hash);
    int file = bist_open_data(place.data_dir, name, O_RDWR | O_CREAT);
    if (file < 0)
        return &unrecorded_checkpoint;
    /* With its blocks allocated, a full disk cannot turn an update into a signal. */
    struct checkpoint *data = MAP_FAILED;
    if (!(errno = posix_fallocate(file, 0, sizeof *data)))
        data = mmap(NULL, sizeof *data, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (data == MAP_FAILED)
        bist_data_failed(place.data_dir, errno);
    close(file);
    if (data == MAP_FAILED)
        return &unrecorded_checkpoint;
    const size_t longest[] = {256, 4096, 256, 2048};
    for (size_t i = 0, at = 0; i < 4; at += strnlen(strings[i], longest[i]) + 1, i++)
        memcpy(data->strings + at, strings[i], strnlen(strings[i], longest[i]));
    data->is_expectation = is_expectation;
    data->line = place.line;
    data->column = place.column;
    data->version = CHECKPOINT_VERSION;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    memcpy(data->magic, "bistchkp", sizeof data->magic);
    return data;
}

/* A thread that finds a site still being opened takes the next slot, and maps the file once more. */
static struct checkpoint *hit_checkpoint(const char *text, bool is_expectation) {
    bist_site site = bist_current_call();
    struct checkpoint *data = &unrecorded_checkpoint;
    for (size_t i = 0; site && i < CHECKPOINT_SITES; i++) {
        __auto_type entry = &checkpoint_sites[((uintptr_t)site + i) % CHECKPOINT_SITES];
        bist_site found = __atomic_load_n(&entry->site, __ATOMIC_RELAXED);
        if (found == site && __atomic_load_n(&entry->text, __ATOMIC_ACQUIRE) == text) {
            data = entry->data;
            break;
        }
        if (!found && __atomic_compare_exchange_n(&entry->site, &found, site, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            int saved = errno;
            data = entry->data = map_checkpoint(text, is_expectation);
            __atomic_store_n(&entry->text, text, __ATOMIC_RELEASE);
            errno = saved;
            break;
        }
    }
    __atomic_fetch_add(&data->hits, 1, __ATOMIC_RELAXED);
    return data;
}

static void raise_to(uint64_t *highest, uint64_t key) {
    uint64_t old = __atomic_load_n(highest, __ATOMIC_RELAXED);
    while (key > old && !__atomic_compare_exchange_n(highest, &old, key, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

static void log_key(struct checkpoint_value *value, char kind, uint64_t key, bool counts) {
    value->kind = (uint64_t)kind;
    value->last = key;
    if (!counts)
        return;
    raise_to(&value->lowest, ~key);
    raise_to(&value->highest, key);
    __atomic_fetch_add(&value->count, 1, __ATOMIC_RELAXED);
}

static void log_real(struct checkpoint_value *value, double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    log_key(value, 'f', bits & SIGN_BIT ? ~bits : bits | SIGN_BIT, real == real);
}

/* Only what is known to be readable is read: nothing says that a char * leads to a string. */
static void log_pointer(struct checkpoint_value *value, int argument, const char *p) {
    struct bist_argument passed = bist_argument(argument);
    bool is_text = passed.target_size == 1 && (passed.target_kind == 'i' || passed.target_kind == 'u');
    size_t room = is_text ? bist_room(argument, p) : 0, length = 0;
    for (; room != BIST_UNBOUNDED && length < bist_min(room, sizeof value->text - 1) && p[length] && !bist_is_marker((unsigned char)p[length]); length++)
        value->text[length] = p[length];
    value->text[length] = '\0';
    log_key(value, is_text && room != BIST_UNBOUNDED ? 's' : 'p', p != NULL, p != NULL);
}

/* The macro adds a last argument, so that there is always one. */
void bist_log_checkpoint(const char *text, va_list list) {
    struct checkpoint *data = hit_checkpoint(text, false);
    for (int argument = 1; argument < bist_argument_count() - 1 && argument <= CHECKPOINT_VALUES; argument++) {
        struct checkpoint_value *value = &data->values[argument - 1];
        struct bist_argument passed = bist_argument(argument);
        bool is_long = passed.size > sizeof(int);
        if (passed.kind == 'f')
            log_real(value, passed.size > sizeof(double) ? (double)va_arg(list, long double) : va_arg(list, double));
        else if (passed.kind == 'p')
            log_pointer(value, argument, va_arg(list, const char *));
        else if (passed.kind == 'i' && passed.size <= sizeof(long long))
            log_key(value, 'i', (uint64_t)(is_long ? va_arg(list, long long) : va_arg(list, int)) ^ SIGN_BIT, true);
        else if (passed.kind == 'u' && passed.size <= sizeof(long long))
            log_key(value, 'u', is_long ? va_arg(list, unsigned long long) : va_arg(list, unsigned), true);
        else
            break; /* nothing after a struct can be found */
    }
}

void bist_log_expectation(const char *text, int holds) {
    struct checkpoint *data = hit_checkpoint(text, true);
    if (holds)
        return;
    __atomic_fetch_add(&data->failures, 1, __ATOMIC_RELAXED);
    bist_report(BIST_RULE_EXPECTATION, bist_current_call(), NULL, BIST_SAYS_EXPECTED, text);
}

/* What bist.h calls in code that has no checks, and so no site to log. */
#pragma GCC visibility push(hidden)
void bist_checkpoint(const char *text, ...) { (void)text; }
void bist_expect(const char *text, int holds) { (void)text, (void)holds; }
#pragma GCC visibility pop
