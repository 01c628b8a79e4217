#define _GNU_SOURCE
#include <alloca.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#if __has_include(<ucontext.h>)
#include <ucontext.h>
#endif
#include <unistd.h>

/* These are in other units, where no optimizer sees them. The driver's are checked. */
void use(long value);
void keep(const void *pointer);
int opaque(int value);
void copy_text(char *to, const char *from);

/* These are built without bist. */
struct unchecked_buffer { unsigned char *next; size_t left; };
void unchecked_fill(void *p, int value, size_t size);
void unchecked_pour(struct unchecked_buffer *buffer, int value, size_t size);
void unchecked_random(void *p, size_t size);
void unchecked_call(void (*callback)(int), int times);
int unchecked_read(const int *p);
