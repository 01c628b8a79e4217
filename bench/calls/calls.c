/* The cost of one library call of each common kind, in nanoseconds of CPU time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WORDS 64
static char *words[WORDS];
static volatile long sink;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

#define TIME(name, count, statement)                                    \
    do {                                                                \
        double best = 1e9;                                              \
        for (int round = 0; round < 5; round++) {                       \
            double start = seconds();                                   \
            for (unsigned i = 0; i < count; i++) {                      \
                char *word = words[i % WORDS], *other = words[i * 7 % WORDS]; \
                (void)word, (void)other;                                \
                statement;                                              \
                __asm__ volatile("" : : "r"(buffer) : "memory");        \
            }                                                           \
            double spent = seconds() - start;                           \
            best = spent < best ? spent : best;                         \
        }                                                               \
        printf("%-16s%8.1f\n", name, best / count * 1e9);               \
    } while (0)

int main(void) {
    char *buffer = calloc(1, 8192);
    FILE *null = fopen("/dev/null", "w");
    for (int i = 0; i < WORDS; i++) {
        words[i] = calloc(1, 48);
        snprintf(words[i], 48, "%d-%.*s", i % 10 * 111, 3 + i % 24, "abcdefghijklmnopqrstuvwxyz");
    }
    TIME("memcpy 8", 1000000, memcpy(buffer, word, 8));
    TIME("memcpy 1-32", 1000000, memcpy(buffer, word, 1 + i % 32));
    TIME("memcpy 4096", 100000, memcpy(buffer, buffer + 4096, 4096));
    TIME("memset 1-64", 1000000, memset(buffer, 0, 1 + i % 64));
    TIME("memcmp 1-32", 1000000, sink = memcmp(word, other, 1 + i % 32));
    TIME("strlen", 1000000, sink = (long)strlen(word));
    TIME("strcmp", 1000000, sink = strcmp(word, other));
    TIME("strncmp", 1000000, sink = strncmp(word, "333-a", 5));
    TIME("strchr", 1000000, sink = (long)strchr(word, 'c'));
    TIME("strcpy", 1000000, strcpy(buffer, word));
    TIME("strcat", 1000000, (buffer[4] = 0, strcat(buffer, word)));
    TIME("strtol", 1000000, sink = strtol(word, NULL, 10));
    TIME("malloc+free", 1000000, (sink = (long)(other = malloc(1 + i % 64)), free(other)));
    TIME("strdup+free", 1000000, (sink = (long)(other = strdup(word)), free(other)));
    TIME("snprintf", 200000, snprintf(buffer, 64, "%s: %d", word, i));
    TIME("fprintf", 200000, fprintf(null, "%s: %d\n", word, i));
    TIME("sscanf", 200000, sscanf(word, "%d-%s", (int *)buffer, buffer + 8));
    TIME("putc", 1000000, putc('a', null));
    TIME("fwrite", 1000000, fwrite(word, 1, 8, null));
    for (int i = 0; i < WORDS; i++)
        free(words[i]);
    free(buffer);
    return fclose(null);
}
