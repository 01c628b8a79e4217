/* Which streams are open, and which were closed lately.
 *
 * Unchecked code opens and closes streams too, so neither table is believed alone: the heap must agree. A stream is
 * never read here before that, since a test's mock of fopen may return any pointer at all. */
#include "helpers.h"

#define OPEN_STREAMS 4096
#define STREAM_PROBES 32
#define SMALLEST_STREAM 64
#define MOCK_STREAMS 4096 /* a small number is no address at all */

const void *volatile bist_closed_streams[BIST_CLOSED_STREAMS];
static struct {
    bist_site opened, closed;
} closed_stream_sites[BIST_CLOSED_STREAMS];

/* In private memory, where the search for lost streams does not look. */
static struct open_stream {
    void *stream;
    bist_site site;
} *open_streams;

static struct open_stream *replace_open_stream(const void *stream, void *old, void *new) {
    size_t home = (uintptr_t)stream * 0x9E3779B1u >> 16;
    for (size_t i = 0; open_streams && i < STREAM_PROBES; i++) {
        struct open_stream *entry = &open_streams[(home + i) % OPEN_STREAMS];
        void *expected = old;
        if (__atomic_load_n(&entry->stream, __ATOMIC_RELAXED) == old &&
            __atomic_compare_exchange_n(&entry->stream, &expected, new, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            return entry;
    }
    return NULL;
}

void bist_stream_opened(void *stream) {
    struct open_stream *none = NULL;
    if (!stream)
        return;
    if (!__atomic_load_n(&open_streams, __ATOMIC_ACQUIRE))
        __atomic_compare_exchange_n(&open_streams, &none, bist_private_memory(OPEN_STREAMS * sizeof *none), false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
    if (bist_closed_streams[BIST_CLOSED_SLOT(stream)] == stream)
        bist_closed_streams[BIST_CLOSED_SLOT(stream)] = NULL;
    struct open_stream *entry = replace_open_stream(stream, stream, stream);
    if (entry || (entry = replace_open_stream(stream, NULL, stream)))
        entry->site = bist_current_call();
}

void bist_stream_closing(void *stream) {
    const struct open_stream *entry = replace_open_stream(stream, stream, NULL);
    size_t slot = BIST_CLOSED_SLOT(stream);
    /* A project's function that closes a stream is followed by the fclose within it. */
    if (entry || bist_closed_streams[slot] != stream)
        closed_stream_sites[slot].opened = entry ? entry->site : NULL;
    closed_stream_sites[slot].closed = bist_current_call();
    bist_closed_streams[slot] = stream;
}

/* The three standard streams are not on the heap. */
bool bist_stream_is_closed(FILE *stream) {
    size_t room = bist_room(-1, stream);
    if (room != BIST_UNBOUNDED || (stream != stdin && stream != stdout && stream != stderr))
        return !room;
    int saved = errno;
    bool closed = fileno(stream) < 0;
    errno = saved;
    return closed;
}

int bist_stream_is_misused(int argument, void *stream) {
    char message[320];
    size_t slot = BIST_CLOSED_SLOT(stream);
    struct bist_note notes[] = {{closed_stream_sites[slot].closed, "closed here"}, {closed_stream_sites[slot].opened, "opened here"}};
    if ((stream && ((uintptr_t)stream < MOCK_STREAMS || !bist_stream_is_closed(stream))) || !bist_is_enforced(BIST_RULE_FILE_MISUSE))
        return 0;
    snprintf(message, sizeof message, "%s uses the stream '%s', which %s", bist_callee(), bist_argument_text(argument), stream ? "was closed" : "is null");
    bist_emit(BIST_RULE_FILE_MISUSE, bist_current_call(), bist_depth_of_call(), notes, stream ? 2 : 0, message);
    errno = EBADF;
    return 1;
}

/* Unchecked code may have closed the stream, and its block may be something else by now. */
static bool stream_is_lost(const struct open_stream *entry) {
    struct bist_object object;
    if (!bist_find_slot(entry->stream, &object) || bist_room_in(&object, entry->stream) < SMALLEST_STREAM || object.slot->born)
        return false;
#ifdef __GLIBC__
    if ((unsigned)((FILE *)entry->stream)->_flags >> 16 != 0xFBAD)
        return false;
#endif
    return !bist_is_reachable(entry->stream);
}

/* The end of the program closes every stream, so only one that it has lost counts. */
BIST_AT_END static void report_lost_streams(void) {
    const char *wanted = bist_option("leaks");
    if (!open_streams || (wanted && !strcmp(wanted, "0")))
        return;
    for (struct open_stream *entry = open_streams, *end = entry + OPEN_STREAMS; entry < end; entry++) {
        if (!entry->stream || !stream_is_lost(entry))
            continue;
        size_t count = 0;
        for (struct open_stream *other = entry; other < end; other++)
            if (other->stream && other->site == entry->site && stream_is_lost(other)) {
                other->stream = NULL;
                count++;
            }
        bist_report(BIST_RULE_FILE_LEAK, entry->site, NULL, "%zu stream%s opened here %s never closed, and no pointer to %s is left", count,
                    count == 1 ? "" : "s", count == 1 ? "was" : "were", count == 1 ? "it" : "them");
    }
}

/* getline trusts the size that it is told, and may reallocate the buffer. */
void bist_check_line_buffer(char **line, bist_size *size) {
    if (bist_is_unset(line, sizeof *line)) {
        *line = NULL;
    } else if (*line && *size > bist_room(-1, *line) && !bist_is_unset(size, sizeof *size)) {
        *size = bist_reading(0, *line, *size);
        if (!*size)
            *line = NULL;
    } else if (*line && bist_is_unset(size, sizeof *size)) {
        bist_using(1, size, sizeof *size);
        *size = 0;
    }
}

void bist_line_read(char *line, ptrdiff_t result) {
    struct bist_object object;
    if (bist_find_slot(line, &object) && !(object.slot->flags & BIST_CLAIMED))
        bist_allocated(line, 0);
    if (result >= 0)
        bist_wrote(line, (size_t)result + 1);
}
