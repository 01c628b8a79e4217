/* memcpy, memmove, memset and memcmp, which are too hot for a generated wrapper. A range that is too long is cut. */
#include "helpers.h"

#define QUICKLY_COPIED 48 /* longer binary data is too likely to hold a marker */

static __attribute__((noinline)) void *copy_by_table(void *to, const void *from, size_t size, int disjoint) {
    if (!size)
        return to;
    size_t writable = bist_is_writable(BIST_MEMBER(0), to, size) ? size : bist_writing(0, to, size), readable = bist_reading(1, from, size);
    size = bist_min(writable, readable);
    bool overlaps = (uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size;
    if (BIST_UNLIKELY(overlaps && disjoint))
        bist_report_overlap(0, 1);
    if (disjoint && !overlaps)
        memcpy(to, from, size);
    else
        memmove(to, from, size);
    if (BIST_UNLIKELY(bist_is_read_only(to)))
        bist_wrote(to, size);
    else
        bist_copied(to, from, size);
    return to;
}

void *bist_copy_within(void *to, const void *from, bist_size size, int disjoint, const struct bist_bounds *members) {
    /* A lone byte has often just been stored, and a wider look would have to wait for that. */
    if (size == 1 && to != from && bist_is_writable(members, to, 1) && bist_may_look(members + 1, from, 1) && !bist_is_marker(*(const unsigned char *)from))
        return __builtin_memcpy(to, from, 1);
    bool apart = (uintptr_t)to - (uintptr_t)from + size - 1 > 2 * (size - 1);
    if (size <= QUICKLY_COPIED && (apart || !disjoint) && bist_is_writable(members, to, size) && bist_is_plain(members + 1, from, size))
        return disjoint ? memcpy(to, from, size) : memmove(to, from, size);
    return copy_by_table(to, from, size, disjoint);
}

void *bist_set(void *to, int c, bist_size size) {
    if (!size)
        return to;
    if (!bist_is_writable(BIST_MEMBER(0), to, size))
        size = bist_writing(0, to, size);
    memset(to, c, size);
    if (BIST_UNLIKELY((unsigned char)c == BIST_UNSET_BYTE || bist_is_read_only(to)))
        bist_wrote(to, size);
    return to;
}

static size_t equal_bytes(const unsigned char *a, const unsigned char *b, size_t size) {
    size_t same = 0;
    while (same + 8 <= size && !__builtin_memcmp(a + same, b + same, 8))
        same += 8;
    while (same < size && a[same] == b[same])
        same++;
    return same;
}

/* All the bytes must exist, but only those up to the first difference matter. */
static __attribute__((noinline)) size_t compare_by_table(const void *a, const void *b, size_t size) {
    size_t first = bist_reading(0, a, size), second = bist_reading(1, b, size);
    size = bist_min(first, second);
    size_t same = equal_bytes(a, b, size), deciding = same < size ? same : 0;
    const unsigned char *sides[] = {a, b};
    for (int i = 0; i < 2 && size; i++)
        if (sides[i][deciding] == BIST_UNSET_BYTE)
            bist_using(i, sides[i] + deciding, same < size ? 1 : size);
    return size;
}

bist_size bist_compare_bytes_within(const void *a, const void *b, bist_size size, const struct bist_bounds *members) {
    return !size || (bist_is_plain(members, a, size) && bist_is_plain(members + 1, b, size)) ? size : compare_by_table(a, b, size);
}

void bist_wrote_some(const void *p, bist_size size) {
    size_t room = bist_room(-1, p);
    if (room != BIST_UNBOUNDED)
        bist_wrote(p, bist_min(size, room));
}
