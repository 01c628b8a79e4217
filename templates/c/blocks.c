/* memcpy, memmove, memset and memcmp, which are too hot for a generated wrapper. A range that is too long is cut. */
#include "helpers.h"

#define QUICKLY_COPIED 48 /* longer binary data is too likely to hold a marker */

void *bist_copy(void *to, const void *from, bist_size size, int disjoint) {
    if (!size)
        return to;
    size_t writable = bist_is_writable(0, to, size) ? size : bist_writing(0, to, size);
    bool apart = (uintptr_t)to - (uintptr_t)from + size - 1 > 2 * (size - 1);
    if (size <= QUICKLY_COPIED && writable == size && apart && !bist_is_read_only(to) && bist_is_plain(1, from, size))
        return disjoint ? memcpy(to, from, size) : memmove(to, from, size);
    size_t readable = bist_reading(1, from, size);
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

void *bist_set(void *to, int c, bist_size size) {
    if (!size)
        return to;
    if (!bist_is_writable(0, to, size))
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
bist_size bist_check_compare_bytes(const void *a, const void *b, bist_size size) {
    if (!size || (bist_is_plain(0, a, size) && bist_is_plain(1, b, size)))
        return size;
    size_t first = bist_reading(0, a, size), second = bist_reading(1, b, size);
    size = bist_min(first, second);
    size_t same = equal_bytes(a, b, size), deciding = same < size ? same : 0;
    const unsigned char *sides[] = {a, b};
    for (int i = 0; i < 2 && size; i++)
        if (sides[i][deciding] == BIST_UNSET_BYTE)
            bist_using(i, sides[i] + deciding, same < size ? 1 : size);
    return size;
}

void bist_wrote_some(const void *p, bist_size size) {
    size_t room = bist_room(-1, p);
    if (room != BIST_UNBOUNDED)
        bist_wrote(p, bist_min(size, room));
}
