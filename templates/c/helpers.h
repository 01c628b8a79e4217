/* What the templates' helpers offer to each other, and to the rest of the runtime. */
#ifndef BIST_HELPERS_H
#define BIST_HELPERS_H

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#include "objects.h"
#include "templates.h"

#pragma GCC visibility push(hidden)

#define BIST_MOST_DESCRIBED 200 /* a site describes no more arguments than this */

/* Element i of a string of char or of wchar_t. */
BIST_INLINE unsigned bist_element(const void *string, size_t width, size_t i) {
    return width == 1 ? ((const unsigned char *)string)[i] : (unsigned)((const wchar_t *)string)[i];
}

BIST_INLINE bool bist_is_digit(unsigned c) { return c - '0' < 10; }
BIST_INLINE bool bist_is_space(unsigned c) { return c == ' ' || c - '\t' < 5; }
BIST_INLINE bool bist_is_marker(unsigned char c) { return (c | 1) == BIST_UNSET_BYTE; }
BIST_INLINE bool bist_is_read_only(const void *p) { return (uintptr_t)p - bist_read_only_start < bist_read_only_size; }

/* ---- quick ways past the object table ----
 *
 * A range that leaves its object, or is dead or unset, has a marker in it. For a short one, looking is quicker than
 * asking. Where these say no, the table decides. */

#define BIST_QUICK_BYTES 128
#define BIST_SMALLEST_PAGE 4096

/* Their blocks have no guards. */
BIST_INLINE bool bist_pools_in_use(void) { return bist_world && bist_world->pools; }

BIST_INLINE bool bist_may_look(int argument, const void *p, size_t size) {
    return size - 1 < BIST_QUICK_BYTES && (uintptr_t)p >= BIST_SMALLEST_PAGE && !bist_pools_in_use() &&
           bist_within_member((unsigned)argument % BIST_PASSED, p, size);
}

BIST_INLINE bool bist_is_unguarded(int argument, const void *start, size_t size) {
    const unsigned char *p = start;
    if (!bist_may_look(argument, p, size))
        return false;
    for (size_t at = 0; at < size; at += BIST_SHORT)
        if (p[at] == BIST_GUARD_BYTE)
            return false;
    return p[size - 1] != BIST_GUARD_BYTE;
}

BIST_INLINE bool bist_has_no_marker(const void *start, size_t size) {
    const char *p = start;
    for (; size > BIST_SHORT; p += BIST_SHORT, size -= BIST_SHORT)
        if (bist_short_has_marker(p, BIST_SHORT))
            return false;
    return !bist_short_has_marker(p, size);
}

BIST_INLINE bool bist_is_plain(int argument, const void *p, size_t size) { return bist_may_look(argument, p, size) && bist_has_no_marker(p, size); }

BIST_INLINE bool bist_is_writable(int argument, void *p, size_t size) { return bist_is_unguarded(argument, p, size) && !bist_is_read_only(p); }

/* bist_string, which is quick for a string of char that is read whole. */
BIST_INLINE size_t bist_checked_length(int argument, const void *string, size_t width, size_t most, int *whole) {
    const unsigned char *s = string;
    if (width == 1 && (uintptr_t)s >= BIST_SMALLEST_PAGE && most && !bist_is_marker(*s)) {
        size_t length = most == BIST_UNBOUNDED ? strlen(string) : strnlen(string, most), size = length + (length < most);
        if (!(length && bist_is_marker(s[length - 1])) && (bist_is_unguarded(argument, s, size) || size <= bist_room(argument, s)))
            return length;
    }
    return bist_string(argument, s, width, most, whole);
}

/* bist_wrote, of a range that was writable. */
BIST_INLINE void bist_note_written(const void *p, size_t size) {
    if (size > BIST_QUICK_BYTES || (size && !bist_has_no_marker(p, size)) || bist_is_read_only(p))
        bist_wrote(p, size);
}

/* ---- ranges.c ---- */

/* Zeroed pages, which cost nothing until they are touched; null if there are none. */
char *bist_map_scratch(size_t size);
void bist_unmap_scratch(char *scratch, size_t size);
/* The name of the function that is being called. */
const char *bist_callee(void);
/* A call where a rule has been turned off is made as it stands. */
bool bist_is_enforced(enum bist_rule rule);
/* Returns whether the rule is on. */
bool bist_report_overlap(int written, int read);

/* ---- formats.c: what the formats of printf and scanf have in common ---- */

struct bist_format {
    const void *text;
    size_t width, at;
};

BIST_INLINE unsigned bist_peek(const struct bist_format *format) { return bist_element(format->text, format->width, format->at); }

BIST_INLINE bool bist_accept(struct bist_format *format, unsigned c) { return bist_peek(format) == c && ++format->at; }

/* Moves to the next %, and says whether there is one. */
bool bist_find_conversion(struct bist_format *format);
int bist_parse_number(struct bist_format *format);
/* Reads "n$". Returns n, or 0 if there is none. */
int bist_parse_position(struct bist_format *format);
/* Reads a length modifier. Returns the size of the integer that it asks for, and sets its first letter, which for
 * "ll" and "q" is 'L'. */
size_t bist_parse_length(struct bist_format *format, unsigned *letter);
/* Copies the elements from start up to the format's place into text, as ASCII. */
const char *bist_spell_conversion(const struct bist_format *format, size_t start, char *text, size_t size);
/* These report a conversion, which starts at `start`. */
void bist_report_mismatch(const struct bist_format *format, size_t start, int argument, const char *wanted);
void bist_report_conversion(const struct bist_format *format, size_t start);
const char *bist_integer_name(size_t size);

/* ---- streams.c ---- */

bool bist_stream_is_closed(FILE *stream);

/* ---- scan_format.c ---- */

/* One conversion of scanf. */
struct bist_scan_item {
    size_t start;          /* in the format */
    size_t width_at, end;  /* where its field width would stand, and what follows it */
    size_t size;           /* of the number that it stores, or of one element */
    int position, width;   /* 0 if absent */
    unsigned conversion;
    char kind;             /* 'i', 'f' or 'p' as for arguments, 's' string, 'c' characters, 'n', '%', or 0 if unknown */
    bool suppressed, allocates;
};
bool bist_next_scan_item(struct bist_format *format, struct bist_scan_item *item);

/* ---- scan_words.c ---- */

#define BIST_WORD_BYTES ((size_t)16 << 20) /* a word that is longer than this is not contained */
/* Zeroed memory, or null. */
char *bist_take_word(void);
void bist_return_word(char *scratch);
/* The bytes up to the last that is not zero. */
size_t bist_word_extent(const char *scratch);

/* ---- repair.c ---- */

/* Offers to read the targets that a scan has left unset. Either the stream or the input is null. */
void bist_offer_repair(FILE *stream, const char *input, const char *format, int assigned, void *const *targets);
/* Another scan is about to read the stream. */
void bist_withdraw_repairs(const FILE *stream);

/* ---- inject.c ---- */

/* Makes the n-th call that can fail do so, counting from now and from 1. With 0, none does, but they are counted. */
void bist_fail_call(unsigned long n);
unsigned long bist_failable_calls(void);

#pragma GCC visibility pop
#endif
