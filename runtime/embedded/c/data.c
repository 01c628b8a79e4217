/* The folder of a run's data. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "objects.h"

static const char *chosen_data_dir;
static bool data_dir_read;

/* The program may change its environment or its working directory later. */
BIST_AT_START static void read_data_dir(void) {
    const char *given = data_dir_read ? NULL : getenv("BIST_DIR");
    data_dir_read = true;
    if (!given || !*given)
        return;
    int saved = errno;
    char *path = bist_private_memory(PATH_MAX + strlen(given) + 2);
    if (*given != '/' && getcwd(path, PATH_MAX))
        strcat(path, "/");
    chosen_data_dir = strcat(path, given);
    errno = saved;
}

void bist_data_failed(const char *what, int error) {
    bist_join_world();
    if (!__atomic_exchange_n(&bist_world->data_lost, true, __ATOMIC_RELAXED))
        dprintf(2, "bist: cannot write run data to %s: %s\n", what, strerror(error));
}

static void make_parent_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

int bist_open_data(const char *data_dir, const char *name, int flags) {
    char path[PATH_MAX], run[NAME_MAX + 1];
    read_data_dir();
    const char *given = bist_option("run");
    /* A run's name is one folder, whatever it holds. */
    snprintf(run, sizeof run, "%s", given && *given ? given : "default");
    for (char *c = run; *c; c++)
        if (*c == '/' || (c == run && *c == '.'))
            *c = '_';
    int length = snprintf(path, sizeof path, "%s/runs/%s/%s", chosen_data_dir ? chosen_data_dir : data_dir, run, name), file = -1;
    errno = ENAMETOOLONG;
    if (length < (int)sizeof path && (file = open(path, flags | O_CLOEXEC, 0666)) < 0 && errno == ENOENT) {
        make_parent_folders(path);
        file = open(path, flags | O_CLOEXEC, 0666);
    }
    if (file < 0)
        bist_data_failed(path, errno);
    return file;
}
