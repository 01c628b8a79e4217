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
BIST_INLINE bool bist_is_read_only(const void *p) { return (uintptr_t)p - bist_read_only_start < bist_read_only_size; }

/* ---- quick ways past the object table ----
 *
 * A range that leaves its object, or is dead or unset, has a marker in it. For a short one, looking is quicker than
 * asking. Where these say no, the table decides. */

#define BIST_QUICK_BYTES 128

BIST_INLINE bool bist_may_look(const struct bist_bounds *member, const void *p, size_t size) {
    return size - 1 < BIST_QUICK_BYTES && (uintptr_t)p >= BIST_SMALLEST_PAGE && !bist_pools_in_use() &&
           bist_within_member(member, p, size);
}

BIST_INLINE bool bist_is_unguarded(const struct bist_bounds *member, const void *start, size_t size) {
    const unsigned char *p = start;
    if (!bist_may_look(member, p, size))
        return false;
    for (size_t at = 0; at < size; at += BIST_SHORT)
        if (p[at] == BIST_GUARD_BYTE)
            return false;
    return p[size - 1] != BIST_GUARD_BYTE;
}

BIST_INLINE bool bist_is_in_page(const void *p, size_t size) { return (uintptr_t)p % BIST_SMALLEST_PAGE <= BIST_SMALLEST_PAGE - size; }

#ifdef __SSE2__
/* These give a bit for each of 16 bytes, the first lowest. */
typedef char bist_bytes __attribute__((vector_size(BIST_SHORT), aligned(1), may_alias));
#define BIST_BYTES_AT(p) (*(const bist_bytes *)(p))
#define BIST_BITS_OF(truths) ((unsigned)__builtin_ia32_pmovmskb128((bist_bytes)(truths)))
#define bist_markers_at(p) BIST_BITS_OF((BIST_BYTES_AT(p) | 1) == (char)BIST_UNSET_BYTE)
#define bist_ends_at(p) (bist_markers_at(p) | BIST_BITS_OF(BIST_BYTES_AT(p) == 0))
#else
#define bist_markers_at(p) bist_short_has_marker(p, BIST_SHORT)
#endif

BIST_INLINE bool bist_has_no_marker(const void *start, size_t size) {
    const char *p = start;
    for (; size > BIST_SHORT; p += BIST_SHORT, size -= BIST_SHORT)
        if (bist_markers_at(p))
            return false;
#ifdef __SSE2__
    /* Sizes vary, so a branch on them would often be foreseen wrongly. */
    if (bist_is_in_page(p, BIST_SHORT))
        return !(bist_markers_at(p) & ((1u << size) - 1));
#endif
    return !bist_short_has_marker(p, size);
}

BIST_INLINE bool bist_is_plain(const struct bist_bounds *member, const void *p, size_t size) { return bist_may_look(member, p, size) && bist_has_no_marker(p, size); }

BIST_INLINE bool bist_is_writable(const struct bist_bounds *member, void *p, size_t size) { return bist_is_unguarded(member, p, size) && !bist_is_read_only(p); }

/* strnlen of a short string that holds no marker, and so is sound but for a member's bounds; else BIST_UNBOUNDED. */
BIST_INLINE size_t bist_plain_length(const char *s, size_t most) {
    size_t limit = bist_min(most, BIST_QUICK_BYTES), length;
    if ((uintptr_t)s < BIST_SMALLEST_PAGE || !most || bist_pools_in_use())
        return BIST_UNBOUNDED;
#ifdef __SSE2__
    /* An aligned block lies in one page. */
    const char *block = s - (uintptr_t)s % BIST_SHORT;
    unsigned ends = bist_ends_at(block) >> (s - block) << (s - block);
    while (!ends && block + BIST_SHORT < s + limit)
        block += BIST_SHORT, ends = bist_ends_at(block);
    length = ends ? (size_t)(block + __builtin_ctz(ends) - s) : limit;
#else
    for (length = 0; length < limit && s[length] && !bist_is_marker((unsigned char)s[length]);)
        length++;
#endif
    return length >= most ? most : length < limit && !s[length] ? length : BIST_UNBOUNDED;
}

/* bist_string, which is quick for a string of char. */
BIST_INLINE size_t bist_checked_length(int argument, const void *string, size_t width, size_t most, int *whole) {
    size_t length = width == 1 ? bist_plain_length(string, most) : BIST_UNBOUNDED;
    if (length != BIST_UNBOUNDED && bist_within_member(BIST_MEMBER(argument), string, length + (length < most)))
        return length;
    return bist_string(argument, string, width, most, whole);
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
