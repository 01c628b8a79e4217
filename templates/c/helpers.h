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

/* ---- repair.c ---- */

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
