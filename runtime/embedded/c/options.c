/* BIST_OPTIONS: items of the form name=value, separated by commas or spaces. A value may stand in quotes. */
#include <stdio.h>
#include <stdlib.h>

#include "objects.h"

static struct {
    const char *name, *value;
} options[] = {
    {"fail", NULL},  /* make the call at FILE:LINE[:COLUMN], or the n-th call that can fail, do so */
    {"list_failable", NULL}, /* append the calls that could be made to fail to this file, for bist run --inject */
    {"halt", NULL},  /* 1: raise SIGTRAP at the first error, for a debugger, and then stop */
    {"leaks", NULL}, /* 0: do not search for leaks */
    {"log", NULL},   /* append findings to this file instead of writing them to stderr */
    {"run", NULL},   /* the name under which the run's data is kept */
};
#define OPTION_COUNT (sizeof options / sizeof *options)

static bool options_read;

static void set_option(const char *name, const char *value) {
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (!strcmp(options[i].name, name)) {
            options[i].value = value;
            return;
        }
    if (bist_world->modules == NULL || bist_is_executable())
        dprintf(2, "bist: BIST_OPTIONS has no option '%s'\n", name);
}

/* The program may change its environment later, so this is done at the start. */
BIST_AT_START static void read_options(void) {
    const char *given = options_read ? NULL : getenv("BIST_OPTIONS");
    options_read = true;
    if (!given || !*given)
        return;
    char *text = strcpy(bist_private_memory(strlen(given) + 2), given);
    while (*(text += strspn(text, ", "))) {
        char *name = text, *value = NULL;
        text += strcspn(text, "=, ");
        if (*text == '=') {
            *text++ = '\0';
            const char *ends = *text == '"' ? "\"" : *text == '\'' ? "'" : ", ";
            value = text += *text == *ends && *ends != ',';
            text += strcspn(text, ends);
        }
        *text++ = '\0';
        set_option(name, value ? value : "1");
    }
}

const char *bist_option(const char *name) {
    read_options();
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (!strcmp(options[i].name, name))
            return options[i].value;
    return NULL;
}
