/* Correct calls of the C library. Nothing here may be reported. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

void use(long);

void nulls_that_are_allowed(char *s) {
    fflush(NULL);
    use(time(NULL) + strtol(s, NULL, 10) + snprintf(NULL, 0, "%s", s) + mbstowcs(NULL, s, 0) + system(NULL));
    for (char *word = strtok(s, " "); word; word = strtok(NULL, " "))
        puts(word);
    setbuf(stdout, NULL);
    setvbuf(stdout, NULL, _IONBF, 0);
    setlocale(LC_ALL, NULL);
    perror(NULL);
    free(realpath(".", NULL));
    free(getcwd(NULL, 0));
    free(realloc(NULL, 4));
    free(NULL);
}

void results_through_pointers(const char *s) {
    char *end, *text, *line = NULL, *rest, copy[8] = "a b";
    size_t size = 0;
    int exponent, ends[2];
    double whole;
    void *aligned;
    time_t now;
    struct tm parts;
    fd_set set;
    use(strtol(s, &end, 10) + *end);
    use(frexp(2, &exponent) + modf(2, &whole));
    use(exponent + whole);
    if (asprintf(&text, "%s", s) >= 0)
        puts(text), free(text);
    while (getline(&line, &size, stdin) > 0)
        puts(line);
    free(line);
    if (posix_memalign(&aligned, 16, 16) == 0)
        free(aligned);
    time(&now);
    localtime_r(&now, &parts);
    use(parts.tm_year);
    strtok_r(copy, " ", &rest);
    use(*rest);
    if (pipe(ends) == 0)
        close(ends[1]);
    FD_ZERO(&set);
    FD_SET(1, &set);
    use(FD_ISSET(1, &set));
}

void buffers(FILE *f, const char *s, va_list list) {
    char a[16], b[16], c[16], d[16], e[16], *p;
    struct { char tag; long value; } record;
    wchar_t wide[8];
    int n;
    if (fgets(a, sizeof a, f))
        a[strcspn(a, "\n")] = 0, puts(a);
    strncpy(b, s, sizeof b - 1);
    b[sizeof b - 1] = 0;
    puts(b);
    vsnprintf(c, sizeof c, s, list);
    puts(c);
    memcpy(d, "abc", 3);
    printf("%.3s%.*s%n", d, 3, d, &n);
    fwrite(d, 1, n, f);
    use(strncmp(d, "abc", 3) + memcmp(d, s, 3) + strnlen(d, 3) + (memchr(d, 'c', 16) != NULL));
    p = stpcpy(e, "ab");
    p[0] = 'c', p[1] = 0;
    puts(e);
    record.tag = 1, record.value = 2;
    fwrite(&record, sizeof record, 1, f);
    wcscpy(wide, L"1234567");
    use(wcslen(wide) + wide[7]);
}

void truncated_copies(const char *s) {
    char a[4], b[8] = "", c[100];
    strncpy(a, "abcdefgh", 3);
    a[3] = 0;
    strncat(b, "abcdefghijkl", sizeof b - 1);
    strncat(b, s, sizeof b - strlen(b) - 1);
    strncpy(c, "a", sizeof c);
    snprintf(a, sizeof a, "%s", "abcdefgh");
    free(strndup(a, 100));
    use(c[99]);
}

static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static void *work(void *out) { return *(int *)out = 1, NULL; }
int callbacks(void) {
    int values[] = {2, 1}, answer;
    pthread_t thread;
    qsort(values, 2, sizeof *values, order);
    if (pthread_create(&thread, NULL, work, &answer) == 0 && pthread_join(thread, NULL) == 0)
        return answer / values[0];
    return 0;
}

void streams(int fd) {
    char *text, *buffer = malloc(64);
    size_t size;
    FILE *f = open_memstream(&text, &size), *g = popen("ls", "r"), *h = fdopen(fd, "r");
    DIR *dir = opendir(".");
    if (!f || !g || !h || !dir)
        exit(1);
    fputs("a", f);
    fclose(f);
    puts(text);
    free(text);
    pclose(g);
    setvbuf(h, buffer, _IOFBF, 64);
    if ((h = freopen("a", "r", h)))
        fclose(h);
    if (!freopen("log", "w", stdout))
        exit(1);
    closedir(dir);
    putenv(strdup("A=b"));
}

int same_class_twice(int c) {
    int x;
    if (isdigit(c))
        x = c - '0';
    errno = 0;
    return isdigit(c) ? x : 0;
}
