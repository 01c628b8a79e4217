/* What the runtime's own files, and the templates' helpers that are compiled with them, offer to each other.
 * All of them form one translation unit, with _GNU_SOURCE, and every name in it is hidden. */
#ifndef BIST_RUNTIME_H
#define BIST_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "library.h"
#include "rules.h" /* generated: enum bist_rule, with BIST_RULE_OUT_OF_BOUNDS and so on */

#pragma GCC visibility push(hidden)

/* Declares a function of the form void name(void) to run at start-up, before the program's own constructors... */
#define BIST_AT_START __attribute__((constructor(101)))
/* ...or after its destructors, while findings can still be made. */
#define BIST_AT_END __attribute__((destructor(102)))

/* ---- sites.c: places in the user's code ---- */

/* A site is a pointer into the text that describes its unit's places. */
typedef const char *bist_site;

struct bist_place {
    const char *file;      /* as the compiler was given it */
    const char *path;      /* absolute */
    const char *function;  /* empty at file scope */
    const char *text;      /* the expression; for a call, the callee; for an object, its name */
    const char *unit;      /* the unit's identity */
    const char *data_dir;  /* where the unit's run data goes by default */
    unsigned line, column;
};

/* False for null, and for a site of a library that has been unloaded. */
bool bist_describe(bist_site site, struct bist_place *place);

/* The call that checked code is making on this thread. */
bist_site bist_current_call(void);

/* An argument of the current call, which must be that of a template, as it is passed: promoted if variadic.
 * Kinds: 'i' signed, 'u' unsigned, 'f' floating, 'p' pointer, 'v' void, 'r' struct or union, '?' unknown. The
 * target is what a pointer points to; for a pointer to an array, the element. Sizes over 255 read as 0. */
struct bist_argument {
    char kind, target_kind;
    unsigned char size, target_size;
};
int bist_argument_count(void);
struct bist_argument bist_argument(int argument);
const char *bist_argument_text(int argument); /* as the source spells it */
const char *bist_argument_type(int argument);
/* Whether the program throws the current call's result away. */
bool bist_result_discarded(void);

/* ---- findings.c ---- */

struct bist_note {
    bist_site site;
    const char *message;
};

/* Reports a finding, with the callers, unless its rule is off there or the site has reported that rule before.
 * `note` may be null. */
void bist_report(enum bist_rule rule, bist_site site, const struct bist_note *note, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));
/* If it is set, findings go here instead, every time, and are not recorded. It need not return. */
extern void (*bist_finding_hook)(const char *rule, bool is_error, const struct bist_place *place, const char *message);
/* Ends the program, with its output flushed and its data saved, where going on is not safe. */
void bist_stop(void) __attribute__((noreturn, cold));
/* The status with which to leave, given the program's own. */
int bist_exit_status(int status);

/* ---- objects.c ---- */

/* Offers to set `size` unset bytes at p later. If checked code on this thread is about to use them while they are
 * still unset, `supply` is called first; if it gives them a value and returns true, the use is not reported. Only the
 * last few offers are kept. */
void bist_offer(void *p, size_t size, bool (*supply)(void *p));

/* Whether any pointer that the program can still reach points into the heap block. Valid in a BIST_AT_END function;
 * true wherever the runtime cannot tell. */
bool bist_is_reachable(const void *block);

/* ---- options.c: BIST_OPTIONS, a list of name=value ---- */

/* The value of an option from the table in options.c, or null. */
const char *bist_option(const char *name);

/* ---- data.c ---- */

/* Opens DATA/runs/RUN/name, making the folders, where DATA is $BIST_DIR or else data_dir, and RUN is the option
 * "run" or "default". Returns -1 on failure, which bist_data_failed has then told. Close it before returning to the
 * program, whose own descriptors must keep their numbers. */
int bist_open_data(const char *data_dir, const char *name, int flags);
/* Says, once in a process, that run data is being lost, and why. */
void bist_data_failed(const char *what, int error);

/* ---- memory.c ---- */

/* Zeroed memory for the runtime's own use. It is never freed, and the leak search does not look in it. */
void *bist_private_memory(size_t size);

typedef struct { char held; } bist_lock;
void bist_acquire(bist_lock *lock);
void bist_release(bist_lock *lock);

#pragma GCC visibility pop
#endif
