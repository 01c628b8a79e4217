/* Runs each case in a process of its own, with its findings and its output in one stream. */
#include "cases.h"

#include <sys/wait.h>

static struct {
    const char *name;
    void (*run)(int);
} cases[1000];
static int count;

void add_case(const char *name, void (*run)(int)) {
    cases[count].name = name;
    cases[count++].run = run;
}

void num(long long value) { dprintf(1, "%lld ", value); }
void str(const char *text) { dprintf(1, "%s ", text ? text : "NULL"); }
void wide(const wchar_t *text) { dprintf(1, "%ls ", text ? text : L"NULL"); }
int opaque(int value) { return value; }
void *hide(const void *pointer) { return (void *)pointer; }

int descriptor_of(const char *text) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || write(ends[1], text, strlen(text)) < 0 || shutdown(ends[1], SHUT_WR))
        abort();
    return ends[0];
}

FILE *reading(const char *text) {
    FILE *stream = tmpfile();
    if (!stream || pwrite(fileno(stream), text, strlen(text), 0) < 0)
        abort();
    return stream;
}

void feed_stdin(const char *text) { dup2(descriptor_of(text), 0); }

int main(int argc, char **argv) {
    dup2(1, 2);
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 0, status; i < count; i++) {
        dprintf(1, "\n== %s\n", cases[i].name);
        if (!fork()) {
            errno = 0;
            cases[i].run(argc > 1 && argv[1][0] == '1');
            str("END");
            exit(0);
        }
        wait(&status);
        dprintf(1, "\nstatus %d", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
}

#if !__GLIBC_PREREQ(2, 38)
size_t strlcpy(char *to, const char *from, size_t size) { return (size_t)snprintf(to, size, "%s", from); }

size_t strlcat(char *to, const char *from, size_t size) {
    size_t length = strnlen(to, size);
    return length + strlcpy(to + length, from, size - length);
}
#endif

__attribute__((weak)) void *memset_explicit(void *to, int c, size_t size) { return memset(to, c, size); }

int my_fill(short *to, size_t room, int wanted) {
    int count = 0;
    while (count < wanted && count < (int)room)
        to[count++] = 1;
    return count;
}

void my_name(char *to, int id) { sprintf(to, "n%d", id); }
