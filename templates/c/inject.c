/* Failure injection: making a call that allocates or does I/O fail.
 *
 * The option "fail" is FILE:LINE, FILE:LINE:COLUMN, where FILE is the end of a path, or the number of a call. The call
 * fails once, the first time that it is reached. Each site that is reached is appended to the file that
 * "list_failable" names: path, line, column and callee, each ended by a zero byte. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "helpers.h"

#define LISTED_SITES 8192

char bist_injecting;
static unsigned long failable_calls, failing_call;
static const char *failing_place;
static bist_site *listed_sites;

void bist_fail_call(unsigned long n) {
    failable_calls = 0;
    failing_call = n;
    bist_injecting = 1;
}

unsigned long bist_failable_calls(void) { return failable_calls; }

BIST_AT_START static void read_injection(void) {
    const char *fail = bist_option("fail");
    if (fail && strchr(fail, ':'))
        failing_place = fail;
    else if (fail)
        failing_call = strtoul(fail, NULL, 10);
    if (bist_option("list_failable"))
        listed_sites = bist_private_memory(LISTED_SITES * sizeof *listed_sites);
    bist_injecting |= fail || listed_sites;
}

static bool is_newly_listed(bist_site site) {
    for (size_t i = 0; i < LISTED_SITES; i++) {
        bist_site found = NULL;
        if (__atomic_compare_exchange_n(&listed_sites[((uintptr_t)site + i) % LISTED_SITES], &found, site, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
        if (found == site)
            break;
    }
    return false;
}

static void list_failable(const struct bist_place *place) {
    char record[PATH_MAX + 256];
    int size = snprintf(record, sizeof record, "%s%c%u%c%u%c%.200s", place->path, 0, place->line, 0, place->column, 0, place->text) + 1;
    int file = open(bist_option("list_failable"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    if (size <= (int)sizeof record && write(file, record, (size_t)size) < 0)
        bist_data_failed(bist_option("list_failable"), errno);
    close(file);
}

static bool path_ends_with(const char *path, const char *end) {
    size_t length = strlen(path), size = strlen(end);
    return size <= length && !strcmp(path + length - size, end) && (size == length || path[length - size - 1] == '/');
}

static bool is_failing_place(const struct bist_place *place, const char *wanted) {
    char spelled[PATH_MAX + 32];
    snprintf(spelled, sizeof spelled, "%s:%u:%u", place->path, place->line, place->column);
    if (path_ends_with(spelled, wanted))
        return true;
    *strrchr(spelled, ':') = '\0';
    return path_ends_with(spelled, wanted);
}

static bool call_is_to_fail(void) {
    struct bist_place place;
    bist_site site = bist_current_call();
    if (listed_sites && is_newly_listed(site) && bist_describe(site, &place))
        list_failable(&place);
    const char *wanted = __atomic_load_n(&failing_place, __ATOMIC_RELAXED);
    if (wanted)
        return bist_describe(site, &place) && is_failing_place(&place, wanted) && __atomic_exchange_n(&failing_place, NULL, __ATOMIC_RELAXED);
    return __atomic_add_fetch(&failable_calls, 1, __ATOMIC_RELAXED) == failing_call;
}

int bist_inject(int error, void *stream) {
    /* Nobody checks these writes, and nothing could be said if they failed. */
    if (stream && (stream == stdout || stream == stderr))
        return 0;
    int saved = errno;
    bool fails = call_is_to_fail();
    errno = fails && error ? error : saved;
#ifdef _IO_ERR_SEEN
    if (fails && stream)
        ((FILE *)stream)->_flags |= _IO_ERR_SEEN;
#endif
    return fails;
}
