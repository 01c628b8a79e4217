/* Weak protection of scanf: reading "10 20" for "%d,%d".
 *
 * A scan whose result is thrown away, and that stopped before some unset targets, offers to supply them. Nothing more
 * happens unless checked code is about to use one. Only then is the rest of the input read, with any separator
 * taken for the one in the format. */
#include <ctype.h>

#include "helpers.h"

#define REPAIRS 8
#define MOST_REPAIRED 8
#define REPAIRED_BYTES 128

static struct repair {
    bist_site site;
    FILE *stream;
    const void *position; /* of the stream, which nobody else may have moved */
    long offset;          /* in the input, or -1 before it has been found */
    char format[128], input[256];
    int assigned, count, read;
    bool spoiled;
    struct repaired_target {
        struct bist_scan_item item;
        void *target;
        size_t room;
        union {
            long double alignment;
            char bytes[REPAIRED_BYTES];
        } value;
    } targets[MOST_REPAIRED];
} *repairs;
static unsigned next_repair;

static const void *position_in(const FILE *stream) {
#ifdef __GLIBC__
    return stream->_IO_read_ptr;
#else
    return stream;
#endif
}

/* Finds where the scan of a string stopped, by making it again without targets. */
static long offset_after_assigned(const struct repair *repair) {
    char quiet[2 * sizeof repair->format + 3];
    struct bist_format format = {repair->format, 1, 0};
    struct bist_scan_item item;
    size_t length = 0, copied = 0;
    for (int assigned = 0; assigned < repair->assigned && bist_next_scan_item(&format, &item); copied = item.end) {
        length += (size_t)sprintf(quiet + length, "%.*s%s%.*s", (int)(item.start + 1 - copied), repair->format + copied, item.suppressed ? "" : "*",
                                  (int)(item.end - item.start - 1), repair->format + item.start + 1);
        assigned += !item.suppressed && item.kind != 'n';
    }
    int offset = -1;
    strcpy(quiet + length, "%n");
    sscanf(repair->input, quiet, &offset);
    return offset;
}

/* A sign or a point starts a value, but for a minus right after one where the format has a separator. */
static void skip_separator(FILE *input, const struct repair *repair, const struct bist_scan_item *item) {
    bool expected = item->start && ispunct((unsigned char)repair->format[item->start - 1]) && repair->assigned + repair->read;
    int c = getc(input);
    if (c == '-' && expected)
        c = getc(input);
    while (c != EOF && (isspace(c) || (ispunct(c) && !strchr("+-.", c))))
        c = getc(input);
    ungetc(c, input);
}

static bool read_one_value(FILE *input, const struct repair *repair, struct repaired_target *target) {
    const struct bist_scan_item *item = &target->item;
    char one[sizeof repair->format + 16];
    int width = item->width, most = (int)(bist_min(target->room, REPAIRED_BYTES) / item->size) - 1;
    if (item->kind == 's' && (!width || width > most))
        width = most;
    snprintf(one, sizeof one, "%%%.0d%.*s", width, (int)(item->end - item->width_at), repair->format + item->width_at);
    skip_separator(input, repair, item);
    return fscanf(input, one, target->value.bytes) == 1;
}

static bool read_values_up_to(struct repair *repair, int last) {
    FILE *input = repair->stream;
    if (input && (bist_stream_is_closed(input) || position_in(input) != repair->position))
        return false;
    if (!input && repair->offset < 0 && (repair->offset = offset_after_assigned(repair)) < 0)
        return false;
    if (!input && !(input = fmemopen(repair->input + repair->offset, strlen(repair->input + repair->offset), "r")))
        return false;
    while (repair->read <= last && read_one_value(input, repair, &repair->targets[repair->read]))
        repair->read++;
    if (repair->stream) {
        repair->position = position_in(input);
    } else {
        repair->offset += ftell(input);
        fclose(input);
    }
    return repair->read > last;
}

static bool supply_from(struct repair *repair, int index) {
    struct repaired_target *target = &repair->targets[index];
    if (index >= repair->read && (repair->spoiled || (repair->spoiled = !read_values_up_to(repair, index))))
        return false;
    size_t size = target->item.size;
    if (target->item.kind == 's')
        size *= bist_length_of(target->value.bytes, size, BIST_UNBOUNDED) + 1;
    bist_wrote(memcpy(target->target, target->value.bytes, size), size);
    bist_report(BIST_RULE_INPUT_MISMATCH, repair->site, NULL,
                "the input does not match \"%s\", and the call's result is ignored: %d of %d values were read, and the rest was taken with another separator",
                repair->format, repair->assigned, repair->assigned + repair->count);
    return true;
}

static bool supply_target(void *p) {
    for (unsigned age = 1; age <= REPAIRS; age++) {
        struct repair *repair = &repairs[(next_repair - age) % REPAIRS];
        for (int i = 0; i < repair->count; i++)
            if (repair->targets[i].target == p) {
                int saved = errno;
                bool supplied = supply_from(repair, i);
                errno = saved;
                return supplied;
            }
    }
    return false;
}

static struct repair *new_repair(FILE *stream, const char *input, const char *format, int assigned) {
    struct repair *none = NULL;
    if (!__atomic_load_n(&repairs, __ATOMIC_ACQUIRE))
        __atomic_compare_exchange_n(&repairs, &none, bist_private_memory(REPAIRS * sizeof *repairs), false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
    if (!repairs || strlen(format) >= sizeof repairs->format || (input && strlen(input) >= sizeof repairs->input))
        return NULL;
    struct repair *repair = &repairs[__atomic_fetch_add(&next_repair, 1, __ATOMIC_RELAXED) % REPAIRS];
    repair->site = bist_current_call();
    repair->stream = stream;
    repair->position = stream ? position_in(stream) : NULL;
    repair->offset = -1;
    repair->assigned = assigned;
    repair->count = repair->read = 0;
    repair->spoiled = false;
    strcpy(repair->format, format);
    strcpy(repair->input, input ? input : "");
    return repair;
}

void bist_offer_repair(FILE *stream, const char *input, const char *text, int assigned, void *const *targets) {
    struct bist_format format = {text, 1, 0};
    struct bist_scan_item item;
    struct repair *repair = NULL;
    for (int index = 0, values = 0, count = 0; count < MOST_REPAIRED && bist_next_scan_item(&format, &item) && item.kind && !item.position;) {
        void *target = item.suppressed ? NULL : targets[index++];
        if (values < assigned || item.kind == 'n' || item.kind == '%') {
            values += !item.suppressed && item.kind != 'n';
            continue;
        }
        size_t room = bist_room(-1, target);
        if (item.allocates || (item.kind == 'c' && item.width > 1) || room < (item.kind == 's' ? 2 : 1) * item.size)
            return;
        if (!repair && !(repair = new_repair(stream, input, text, assigned)))
            return;
        repair->targets[count] = (struct repaired_target){.item = item, .target = target, .room = room};
        repair->count = ++count;
        if (bist_is_unset(target, item.size))
            bist_offer(target, item.kind == 's' ? bist_min(room, REPAIRED_BYTES) : item.size, supply_target);
    }
}

void bist_withdraw_repairs(const FILE *stream) {
    for (int i = 0; repairs && i < REPAIRS; i++)
        if (repairs[i].stream == stream)
            repairs[i].spoiled = true;
}
