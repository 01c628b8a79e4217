/* A case is a function that is correct C when `bad` is 0, and then must print what a plain build prints. When `bad` is
 * 1 it must raise exactly the rules, at its own lines, and print `contained`,
 * which ends in "STOP" where the program must end at the fault. With no rules, it has no bad form. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

/* These are in driver.c, which is not checked, so that no optimiser sees through them. */
void add_case(const char *name, void (*run)(int));
void num(long long value);
void str(const char *text);
void wide(const wchar_t *text);
int opaque(int value);
void *hide(const void *pointer);
FILE *reading(const char *text);
int descriptor_of(const char *text);
void feed_stdin(const char *text);

#define CASE(name, rules, contained)                                                           \
    static void case_##name(int bad);                                                          \
    __attribute__((constructor)) static void add_##name(void) { add_case(#name, case_##name); } \
    static void case_##name(int bad)

/* A string that has no end when the case is bad. */
#define OPEN(name) char name[4] = {'a', 'b', 'c', bad ? 'd' : 0}
#define WIDE_OPEN(name) wchar_t name[4] = {'a', 'b', 'c', bad ? 'd' : 0}
/* A stream that is closed when the case is bad. */
#define STREAM(name) FILE *name = reading("text"); if (bad) fclose(name)
