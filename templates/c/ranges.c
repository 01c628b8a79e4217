/* The checks and the containment of generated wrappers.
 *
 * The real function is always called. Where it would leave a range, it works on scratch memory instead: a faulty
 * source is copied there and padded with zeros, and of a target only what fits is copied back. That also settles
 * read(fd, buffer, 100) on a 10-byte buffer, which is a fault only if more than 10 bytes come. */
#include <sys/mman.h>

#include "helpers.h"

#define MOST_CONTAINED ((size_t)64 << 20) /* a longer faulty range has a wild length, and ends the program */
#define MOST_RESERVED ((size_t)1 << (sizeof(void *) > 4 ? 31 : 26))

char *bist_map_scratch(size_t size) {
    int saved = errno;
    char *scratch = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return scratch == MAP_FAILED ? NULL : scratch;
}

void bist_unmap_scratch(char *scratch, size_t size) { munmap(scratch, size); }

const char *bist_callee(void) {
    struct bist_place place;
    return bist_describe(bist_current_call(), &place) ? place.text : "the call";
}

bool bist_is_enforced(enum bist_rule rule) { return bist_current_call() && !bist_rule_is_off(bist_current_call(), rule); }

bool bist_report_overlap(int written, int read) {
    bist_report(BIST_RULE_OVERLAP, bist_current_call(), NULL, "%s writes through '%s' to bytes that it reads through '%s'", bist_callee(),
                bist_argument_text(written), bist_argument_text(read));
    return bist_is_enforced(BIST_RULE_OVERLAP);
}

static bool move_to_scratch(struct bist_range *range, size_t size, size_t kept) {
    size += sizeof(wchar_t); /* so that a string ends */
    if (!(range->bist_scratch = bist_map_scratch(size)))
        return false;
    range->bist_mapped = size;
    if (kept)
        memcpy(range->bist_scratch, range->bist_given, kept);
    return true;
}

static __attribute__((cold)) void *contain_range(struct bist_range *range, size_t size, size_t kept) {
    if (size - kept > MOST_CONTAINED || !move_to_scratch(range, size, kept))
        bist_stop();
    return range->bist_scratch;
}

BIST_INLINE void *start_range(struct bist_range *range, int argument, const void *p, size_t bytes) {
    range->bist_argument = argument;
    range->bist_bytes = bytes;
    return range->bist_given = (char *)p;
}

/* Ends a string that is about to be added to: where its unset part starts, or else at its last element. */
static __attribute__((cold)) void *end_in_place(struct bist_range *range, size_t width) {
    char *string = range->bist_given;
    if (!range->bist_length || bist_is_read_only(string))
        bist_stop();
    do
        range->bist_length--;
    while (range->bist_length && (unsigned char)string[range->bist_length * width - 1] == BIST_UNSET_BYTE);
    memset(string + range->bist_length * width, 0, width);
    return string;
}

void *bist_range_string(struct bist_range *range, int argument, const void *p, bist_size width, bist_size most, int flags) {
    int whole = 1;
    size_t length = range->bist_length = bist_checked_length(argument, p, width, most, &whole);
    start_range(range, argument, p, (length + (length < most)) * width);
    if (whole)
        return range->bist_given;
    return flags & BIST_IN_PLACE ? end_in_place(range, width) : contain_range(range, length * width, length * width);
}

/* Only memory that is in the table is looked at: a system call may rightly be given an address that is not mapped. */
void *bist_range_read(struct bist_range *range, int argument, const void *p, bist_size size, int flags) {
    bool is_mapped = bist_is_read_only(p) || bist_span_at(p);
    size_t safe = is_mapped && bist_is_plain(BIST_MEMBER(argument), p, size) ? size : flags & BIST_ONLY_COPIED ? bist_reading(argument, p, size) : bist_using(argument, p, size);
    start_range(range, argument, p, size);
    return safe == size || flags & BIST_IN_PLACE ? range->bist_given : contain_range(range, size, safe);
}

void *bist_range_write(struct bist_range *range, int argument, void *p, bist_size size, int flags) {
    start_range(range, argument, p, size);
    range->bist_flags = flags;
    if (flags & BIST_DIRECT || (bist_span_at(p) && bist_is_writable(BIST_MEMBER(argument), p, size)))
        return p;
    if (flags & BIST_EXACT) {
        size_t safe = bist_writing(argument, p, size);
        return safe == size ? p : contain_range(range, size, safe);
    }
    size_t room = bist_room(argument, p);
    if (size <= room && !(size && bist_is_read_only(p)))
        return p;
    size_t reserved = bist_min(size, MOST_RESERVED);
    if (room < reserved || bist_is_read_only(p))
        if (move_to_scratch(range, reserved, flags & BIST_IN_PLACE ? bist_min(room, reserved) : 0))
            return range->bist_scratch;
    range->bist_bytes = room;
    return p;
}

void *bist_range_apart(struct bist_range *read, const struct bist_range *write, bist_size offset) {
    uintptr_t from = (uintptr_t)read->bist_given, to = (uintptr_t)write->bist_given + offset;
    size_t written = write->bist_bytes - offset;
    if (read->bist_scratch)
        return read->bist_scratch;
    /* A target that is too short has been reported already, and may seem to run into its neighbour. */
    if (write->bist_scratch || !written || !read->bist_bytes || (from - to >= written && to - from >= read->bist_bytes) ||
        !bist_report_overlap(write->bist_argument, read->bist_argument))
        return read->bist_given;
    return contain_range(read, read->bist_bytes, read->bist_bytes);
}

static __attribute__((cold)) size_t copy_back(struct bist_range *range, size_t offset, size_t size, size_t terminator) {
    char *to = range->bist_given;
    size_t end = bist_writing(range->bist_argument, to, offset + size);
    if (terminator)
        end -= end % terminator;
    size_t fitted = end > offset ? end - offset : 0;
    memcpy(to + offset, range->bist_scratch + offset, fitted);
    if (fitted < size && terminator && end)
        memset(to + end - terminator, 0, terminator);
    return fitted;
}

bist_size bist_range_written(struct bist_range *range, bist_size offset, bist_size size, bist_size terminator, const void *from) {
    size = bist_min(size, range->bist_bytes - offset);
    if (BIST_UNLIKELY(range->bist_scratch) && size)
        size = copy_back(range, offset, size, terminator);
    else if (BIST_UNLIKELY(range->bist_flags & BIST_DIRECT) && size)
        size = bist_writing(range->bist_argument, range->bist_given + offset, size);
    if (from && !bist_is_read_only(range->bist_given))
        bist_copied(range->bist_given + offset, from, size);
    else
        bist_note_written(range->bist_given + offset, size);
    return size;
}

void bist_range_line_written(struct bist_range *range, bist_size width) {
    const char *line = range->bist_scratch ? range->bist_scratch : range->bist_given;
    size_t most = range->bist_bytes / width, length = bist_length_of(line, width, most), size = (length + 1) * width;
    if (!length || bist_element(line, width, length - 1) != '\n') {
        /* The first zero may be one that was read. */
        size_t room = bist_min(bist_room(range->bist_argument, range->bist_given), range->bist_bytes);
        if (!range->bist_scratch) {
            size = room == BIST_UNBOUNDED || room < size ? size : room;
        } else if (size < room) {
            size_t end = room;
            while (end > size && !line[end - 1])
                end--;
            size = end > size ? bist_min(end + 2 * width - 1, room) / width * width : size;
        }
    }
    bist_range_written(range, 0, size, width, NULL);
}

void bist_range_some_written(struct bist_range *range) {
    size_t size = bist_min(bist_room(range->bist_argument, range->bist_given), range->bist_bytes);
    /* Past the object, scratch memory held zeros. */
    for (size_t at = size, end = bist_min(range->bist_bytes, size + 4096); range->bist_scratch && at < end; at++)
        if (range->bist_scratch[at])
            size = at + 1;
    if (size != BIST_UNBOUNDED && (range->bist_scratch || bist_span_at(range->bist_given)))
        bist_range_written(range, 0, size, 0, NULL);
}

void *bist_range_close(struct bist_range *range, const void *p) {
    size_t offset = (uintptr_t)p - (uintptr_t)range->bist_scratch;
    bist_unmap_scratch(range->bist_scratch, range->bist_mapped);
    return offset < range->bist_mapped ? range->bist_given + offset : (void *)p;
}

void bist_was_read(int argument, const void *p, bist_size size) {
    if (!bist_is_plain(BIST_MEMBER(argument), p, size))
        bist_using(argument, p, size);
}

bist_size bist_length_of(const void *string, bist_size width, bist_size most) {
    if (!string)
        return 0;
    if (most == BIST_UNBOUNDED)
        return width == 1 ? strlen(string) : wcslen(string);
    return width == 1 ? strnlen(string, most) : wcsnlen(string, most);
}
