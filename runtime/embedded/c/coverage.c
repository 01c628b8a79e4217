/* Coverage flags live in a file, so that they survive whatever ends the process.
 *
 * Each unit has an array of flags that fills whole pages. At start-up, a part of a file is mapped over each array:
 *
 *     | bistflags1, program, "ID OFFSET SIZE"... | first unit's flags | second unit's flags | ...
 *
 * Later processes of the program add to the same file. Those that run at the same time would fight over its cache
 * lines, so each takes a numbered lane of its own by flock, which the mapping holds after the file is closed. The lock
 * is only for speed: every step below may be taken by many processes at once. */
#include "objects.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the probes' head declares for each unit. */
struct coverage_unit {
    unsigned char *flags;
    size_t size;
    const char *id, *data_dir;
    void (*start)(void); /* makes the linker take the runtime from its archive */
};
extern const struct coverage_unit __start_bist_units[] __attribute__((weak, visibility("hidden")));
extern const struct coverage_unit __stop_bist_units[] __attribute__((weak, visibility("hidden")));

/* The units that share a data folder, and so a file. */
struct coverage_file {
    const char *data_dir;
    char *header;
    size_t header_length, first_offset, size;
};

enum { COVERAGE_OWN_LANES = 32, COVERAGE_NAME_MAX = 80, COVERAGE_NUMBERS_MAX = 48 };

#define COVERAGE_EACH(unit, file)                                                                  \
    for (const struct coverage_unit *unit = __start_bist_units; unit < __stop_bist_units; unit++) \
        if (strcmp(unit->data_dir, (file)->data_dir) == 0)

static void coverage_lay_out(struct coverage_file *file, size_t page) {
    size_t room = COVERAGE_NAME_MAX + COVERAGE_NUMBERS_MAX;
    COVERAGE_EACH(unit, file) room += strlen(unit->id) + COVERAGE_NUMBERS_MAX;
    const char *program = *program_invocation_short_name ? program_invocation_short_name : "?";
    size_t name_length = strcspn(program, "\n");
    /* The second half is for the header that a lane already has. */
    char *end = file->header = bist_private_memory(2 * room);
    end += sprintf(end, "bistflags1\n%.*s\n", name_length < COVERAGE_NAME_MAX ? (int)name_length : COVERAGE_NAME_MAX, program);
    file->size = file->first_offset = (room + page - 1) / page * page;
    COVERAGE_EACH(unit, file) {
        end += sprintf(end, "%s %zu %zu\n", unit->id, file->size, unit->size);
        file->size += unit->size;
    }
    *end++ = '\n';
    file->header_length = (size_t)(end - file->header);
}

/* Whether a lane is this program's, or has no header yet. Anything else is left for the report to name. */
static bool coverage_fits(const struct coverage_file *file, int fd, bool *ready) {
    char *found = file->header + file->header_length;
    struct stat status;
    ssize_t length = pread(fd, found, file->header_length, 0);
    if (length < 0 || fstat(fd, &status) != 0) return false;
    *ready = (size_t)length == file->header_length && memcmp(found, file->header, file->header_length) == 0 &&
             (size_t)status.st_size == file->size;
    return *ready || length == 0 || (found[0] == 0 && (size_t)status.st_size <= file->size);
}

/* The blocks are allocated now, as a store to a hole on a full disk would kill the program. The header's first byte
 * goes last, to mark it whole. */
static int coverage_prepare(const struct coverage_file *file, int fd) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < file->size) return EFBIG;
    int error = posix_fallocate(fd, 0, (off_t)file->size);
    if (error == 0 && (pwrite(fd, file->header + 1, file->header_length - 1, 1) < 0 || pwrite(fd, file->header, 1, 0) < 0))
        error = errno;
    return error;
}

static int coverage_open_lane(const struct coverage_file *file) {
    uint64_t hash = 0xcbf29ce484222325u; /* FNV-1a */
    for (size_t i = 0; i < file->header_length; i++) hash = (hash ^ (unsigned char)file->header[i]) * 0x100000001b3u;
    int error = EEXIST;
    for (unsigned attempt = 0; attempt < 3 * COVERAGE_OWN_LANES; attempt++) {
        /* When all lanes are taken, share one. */
        bool shared = attempt >= COVERAGE_OWN_LANES, ready = false;
        unsigned lane = shared ? attempt - COVERAGE_OWN_LANES + (unsigned)getpid() % COVERAGE_OWN_LANES : attempt;
        char name[48];
        snprintf(name, sizeof name, "%016llx.%u.flags", (unsigned long long)hash, lane);
        int fd = bist_open_data(file->data_dir, name, O_RDWR | O_CREAT | O_CLOEXEC);
        if (fd < 0) return -1;
        bool taken = !shared && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        bool usable = !taken && coverage_fits(file, fd, &ready);
        if (usable && (ready || (error = coverage_prepare(file, fd)) == 0)) return fd;
        close(fd);
        if (usable) break;
    }
    bist_data_failed("coverage", error);
    return -1;
}

static bool coverage_is_blank(const struct coverage_unit *unit) {
    return unit->flags[0] == 0 && memcmp(unit->flags, unit->flags + 1, unit->size - 1) == 0;
}

static bool coverage_map_unit(const struct coverage_unit *unit, int fd, size_t offset) {
    /* Code may have run already, in a resolver or an early constructor. */
    if (!coverage_is_blank(unit)) {
        unsigned char *saved = mmap(NULL, unit->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
        if (saved == MAP_FAILED) return false;
        for (size_t i = 0; i < unit->size; i++) __atomic_fetch_or(&saved[i], unit->flags[i], __ATOMIC_RELAXED);
        munmap(saved, unit->size);
    }
    if (mmap(unit->flags, unit->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, (off_t)offset) != MAP_FAILED)
        return true;
    /* A failed MAP_FIXED may have taken the old pages away. */
    int error = errno;
    (void)mmap(unit->flags, unit->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    errno = error;
    return false;
}

static void coverage_map_file(const char *data_dir) {
    struct coverage_file file = {.data_dir = data_dir};
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    COVERAGE_EACH(unit, &file) {
        if (((uintptr_t)unit->flags | unit->size) % page != 0) {
            bist_data_failed("coverage, as its flags do not fill whole pages", EINVAL);
            return;
        }
    }
    coverage_lay_out(&file, page);
    int fd = coverage_open_lane(&file);
    if (fd < 0) return;
    size_t offset = file.first_offset;
    COVERAGE_EACH(unit, &file) {
        if (!coverage_map_unit(unit, fd, offset)) bist_data_failed("coverage", errno);
        offset += unit->size;
    }
    close(fd);
}

/* It may not call strcmp, which uses vector registers. */
BIST_LEAN void bist_set_flag(const char *unit_id, size_t flag) {
    for (const struct coverage_unit *unit = __start_bist_units; unit < __stop_bist_units; unit++) {
        size_t same = 0;
        while (unit_id[same] && unit_id[same] == unit->id[same]) same++;
        if (unit_id[same] == unit->id[same]) unit->flags[flag] = 1;
    }
}

BIST_AT_START __attribute__((visibility("hidden"))) void bist_coverage_start(void) {
    int saved_errno = errno;
    for (const struct coverage_unit *unit = __start_bist_units; unit < __stop_bist_units; unit++) {
        const struct coverage_unit *first = __start_bist_units;
        while (strcmp(first->data_dir, unit->data_dir) != 0) first++;
        if (first == unit) coverage_map_file(unit->data_dir);
    }
    errno = saved_errno;
}
