/* An implementation of session.puml. Its planted fault, which -DFIXED takes out, changes no reply. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FIXED
#define NAME_SIZE 9
#else
#define NAME_SIZE 8 /* the fault: the longest name leaves no room for its terminator */
#endif

struct session {
    long id;
    int failures;
    char *name;
};

/* Returns the number that a word is, or -1. */
static long number(const char *word)
{
    char *end;
    long value = strtol(word, &end, 10);
    return isdigit((unsigned char)word[0]) && *end == '\0' ? value : -1;
}

static int is_name(const char *word)
{
    size_t length = 0;
    while (isalpha((unsigned char)word[length]))
        length++;
    return word[length] == '\0' && length >= 1 && length <= 8;
}

void session_handle(struct session *s, const char *line, char *reply, size_t room)
{
    char first[32], second[32];
    snprintf(reply, room, "ERROR");
    if (!s->id && sscanf(line, "OPEN %31s %31s", first, second) == 2) {
        long id = number(first);
        if (id < 1 || id > 0xFFFF || !is_name(second))
            return;
        s->id = id;
        s->name = malloc(NAME_SIZE);
        if (s->name)
            strcpy(s->name, second);
        snprintf(reply, room, "OPENED %ld", id);
    } else if (s->id && s->failures < 3 && sscanf(line, "PIN %31s", first) == 1) {
        long code = number(first);
        if (code < 0 || code > 9999)
            return;
        if (code == (s->id * 7 + 1) % 10000)
            snprintf(reply, room, "UNLOCKED");
        else if (++s->failures < 3)
            snprintf(reply, room, "WRONG %d", 3 - s->failures);
        else
            snprintf(reply, room, "WRONG 0\nLOCKED");
    }
}
