/* Formats, copies, splits, searches and sorts short strings with the C library. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES = 4000 };
static char lines[LINES][96];

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static unsigned long digest(const char *line) {
    char copy[96], joined[128] = "";
    unsigned long sum = 0;
    strcpy(copy, line);
    for (char *word = strtok(copy, " ="); word; word = strtok(NULL, " =")) {
        word[0] = (char)toupper((unsigned char)word[0]);
        strcat(joined, word);
        strncat(joined, "/", sizeof joined - strlen(joined) - 1);
        sum += strspn(word, "0123456789") + (strncmp(word, "Key", 3) == 0);
    }
    memmove(joined, joined + 2, strlen(joined + 2) + 1);
    memcpy(copy, joined, 16);
    sum += (memcmp(copy, line, 16) > 0) + (strstr(joined, "77") != NULL);
    return sum + (unsigned long)(strrchr(joined, '/') - strchr(joined, '/'));
}

int main(void) {
    static const char *const colours[] = {"red", "green", "ultramarine", "ochre", "black"};
    unsigned long sum = 0;
    for (unsigned round = 0; round < 300; round++) {
        for (unsigned i = 0; i < LINES; i++)
            snprintf(lines[i], sizeof lines[i], "key%u=%s and %s item %u", (i * 7919 + round) % 10007, colours[i % 5],
                     colours[(i + round) % 5], i * round);
        qsort(lines, LINES, sizeof *lines, by_text);
        for (unsigned i = 0; i < LINES; i++)
            sum += digest(lines[i]) + strtoul(lines[i] + 3, NULL, 10);
    }
    printf("%lu\n", sum);
    return 0;
}
