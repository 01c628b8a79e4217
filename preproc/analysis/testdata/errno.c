#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int size_of(int fd, long *size) {
    long end = lseek(fd, 0, SEEK_END);
    if (end < 0)
        return -errno;
    *size = end;
    return 0;
}

long a_failure_sets_errno(int fd) {
    long size;
    return size_of(fd, &size) ? 0 : size;
}

long cleared_errno_may_stay_zero(const char *text) {
    long base;
    errno = 0;
    long n = strtol(text, 0, 10);
    if (errno)
        return 0;
    return base + n; // want error uninitialized
}
