/* String functions that stop early, or are too hot for a generated wrapper. */
#include <ctype.h>
#include <wctype.h>

#include "helpers.h"

bist_size bist_length(int argument, const char *s) { return bist_checked_length(argument, s, 1, BIST_UNBOUNDED, NULL); }

int bist_string_copy_is_plain(char *to, const char *from, int appends) {
    size_t size = bist_plain_length(from, BIST_UNBOUNDED) + 1, kept = appends ? bist_plain_length(to, BIST_UNBOUNDED) : 0;
    return size && kept != BIST_UNBOUNDED && bist_within_member(BIST_MEMBER(1), from, size) && bist_is_writable(BIST_MEMBER(0), to, kept + size) &&
           (uintptr_t)from - (uintptr_t)to >= kept + size && (uintptr_t)to - (uintptr_t)from >= size;
}

/* How many bytes strncmp reads, or 0 if it meets a marker. */
BIST_INLINE size_t plain_bytes_compared(const unsigned char *a, const unsigned char *b, size_t most) {
    size_t at = 0;
    while (at < most) {
#ifdef __SSE2__
        if (bist_is_in_page(a + at, BIST_SHORT) && bist_is_in_page(b + at, BIST_SHORT)) {
            unsigned stops = bist_ends_at(a + at) | BIST_BITS_OF(BIST_BYTES_AT(a + at) != BIST_BYTES_AT(b + at));
            at += stops ? (size_t)__builtin_ctz(stops) : BIST_SHORT;
            if (!stops || at >= most)
                continue;
        }
#endif
        if (bist_is_marker(a[at]) || bist_is_marker(b[at]))
            return 0;
        if (a[at] != b[at] || !a[at])
            return at + 1;
        at++;
    }
    return most;
}

static unsigned folded(unsigned c, size_t width) { return width == 1 ? (unsigned)tolower((int)c) : towlower(c); }

static __attribute__((noinline)) size_t check_compare_slowly(const void *a, const void *b, size_t most, size_t width, bool folds_case) {
    size_t rooms[] = {bist_room(0, a), bist_room(1, b)}, fits = bist_min(rooms[0], rooms[1]) / width, read = 0;
    bool decided = false;
    for (; !decided && read < bist_min(most, fits); read++) {
        unsigned x = bist_element(a, width, read), y = bist_element(b, width, read);
        decided = !x || (x != y && (!folds_case || folded(x, width) != folded(y, width)));
    }
    read += !decided && read < most;
    int whole = 1;
    size_t first = bist_string(0, a, width, read, &whole), second = bist_string(1, b, width, read, &whole);
    return whole ? most : bist_min(first, second);
}

bist_size bist_check_compare(const void *a, const void *b, bist_size most, bist_size width, int folds_case) {
    if (!most)
        return 0;
    if (width == 1 && !folds_case && (uintptr_t)a >= BIST_SMALLEST_PAGE && (uintptr_t)b >= BIST_SMALLEST_PAGE && !bist_pools_in_use()) {
        size_t read = plain_bytes_compared(a, b, most);
        if (read && bist_within_member(BIST_MEMBER(0), a, read) && bist_within_member(BIST_MEMBER(1), b, read))
            return most;
    }
    return check_compare_slowly(a, b, most, width, folds_case);
}

int bist_compare_within(const void *a, const void *b, bist_size most, bist_size width, int folds_case) {
    if (folds_case)
        return width == 1 ? strncasecmp(a, b, most) : wcsncasecmp(a, b, most);
    return width == 1 ? strncmp(a, b, most) : wcsncmp(a, b, most);
}

static int digit_value(unsigned c) { return bist_is_digit(c) ? (int)(c - '0') : (c | 32) - 'a' < 26 ? (int)((c | 32) - 'a' + 10) : 99; }

/* What is sure to be read: the spaces, the sign, the digits and one element more. */
BIST_INLINE size_t elements_of_number(const void *s, size_t width, int base, size_t fits) {
    size_t at = 0;
    while (at < fits && bist_is_space(bist_element(s, width, at)))
        at++;
    at += at < fits && (bist_element(s, width, at) == '-' || bist_element(s, width, at) == '+');
    for (bool may_have_point = base == BIST_REAL; at < fits; at++) {
        unsigned c = bist_element(s, width, at);
        if (c == '.' && may_have_point)
            may_have_point = false;
        else if (digit_value(c) >= (base > 0 ? base : 10))
            break;
    }
    return at + 1;
}

void bist_check_number(const void *s, bist_size width, int base) {
    /* No marker is part of a number, so the walk ends at a guard. */
    if (width == 1 && (uintptr_t)s >= BIST_SMALLEST_PAGE && bist_is_plain(BIST_MEMBER(0), s, elements_of_number(s, 1, base, BIST_UNBOUNDED)))
        return;
    bist_string(0, s, width, elements_of_number(s, width, base, bist_room(0, s) / width), NULL);
}

/* A literal is left unprotected, since the next call goes on writing to it. */
void bist_check_token(int argument, void *s, const void *set, bist_size width, int skips) {
    if (bist_reading(argument, s, width) < width)
        bist_stop();
    size_t end = !skips ? 0 : width == 1 ? strspn(s, set) : wcsspn(s, set);
    end += width == 1 ? strcspn((char *)s + end, set) : wcscspn((wchar_t *)s + end, set);
    int whole = 1;
    bist_checked_length(argument, s, width, end + 1, &whole);
    if (!whole)
        bist_stop();
    if (bist_element(s, width, end) && bist_is_read_only(s) && !bist_writing(argument, s, (bist_length_of(s, width, BIST_UNBOUNDED) + 1) * width))
        bist_stop();
}

void bist_error_text_written(int error, char *to, bist_size claimed) {
    char buffer[64];
    int saved = errno;
    size_t room = bist_room(1, to);
    if (claimed > room) {
        const char *text = strerror_r(error, buffer, sizeof buffer);
        size_t size = bist_min(strlen(text) + 1, claimed);
        if (room && size > room && !strncmp(to, text, room - 1) && !to[room - 1])
            bist_writing(1, to, size);
    }
    errno = saved;
}
