/* The scanf family.
 *
 * Every argument of a scan is a pointer, so the call can be made again with some of them replaced. A target that has
 * the wrong type, or is a buffer that the input may overflow, is replaced by scratch memory; what fits is copied to
 * it afterwards. The format is never changed, and no input is read but by the one real call. */
#include <stdlib.h>

#include "helpers.h"

#define MOST_SCAN_TARGETS 128
#define FEW_SCAN_TARGETS 8

/* A conversion that stores something. */
struct scan_target {
    struct bist_scan_item item;
    int index; /* among the pointers */
    void *given;
    char *scratch;
    size_t room;
};

struct scanning {
    struct bist_format format;
    int first; /* the argument that the first conversion takes, or -1 for a va_list */
    int list;  /* the argument that a va_list is */
    size_t longest_word;
    void **pointers;
    struct scan_target *targets, *end;
};

static bool is_text_item(const struct bist_scan_item *item) { return item->kind == 's' || item->kind == 'c'; }

static bool scan_argument_fits(const struct bist_scan_item *item, struct bist_argument passed) {
    char kind = passed.target_kind == 'u' ? 'i' : passed.target_kind;
    if (passed.kind != 'p')
        return passed.kind == '?';
    if (kind == '?' || kind == 'v')
        return true;
    if (item->allocates || item->kind == 'p')
        return kind == 'p';
    /* Before C99, the C library took %as for %ms. */
    return (item->conversion == 'a' && kind == 'p') || (kind == (item->kind == 'f' ? 'f' : 'i') && passed.target_size == item->size);
}

static __attribute__((cold)) void refuse_scan_argument(const struct scanning *scanning, const struct bist_scan_item *item, int argument) {
    char wanted[40];
    const char *type = item->kind == 'p' ? "void" : is_text_item(item) && item->size > 1 ? "wchar_t" : item->kind != 'f' ? bist_integer_name(item->size)
                       : item->size == sizeof(float) ? "float" : item->size == sizeof(double) ? "double" : "long double";
    snprintf(wanted, sizeof wanted, "%s *%s", type, item->allocates || item->kind == 'p' ? "*" : "");
    bist_report_mismatch(&(struct bist_format){scanning->format.text, scanning->format.width, item->end}, item->start, argument, wanted);
}

/* The most bytes that an item stores. */
static size_t scanned_size(const struct scanning *scanning, const struct bist_scan_item *item) {
    if (item->allocates || !is_text_item(item))
        return item->allocates ? sizeof(void *) : item->size;
    size_t elements = item->width ? (size_t)item->width : item->kind == 'c' ? 1 : scanning->longest_word;
    size_t growth = scanning->format.width > item->size ? MB_CUR_MAX : 1;
    return bist_times(bist_min(elements, scanning->longest_word) * growth + (item->kind == 's'), item->size);
}

static void prepare_scan_target(const struct scanning *scanning, struct scan_target *target, void *given) {
    const struct bist_scan_item *item = &target->item;
    int argument = scanning->first < 0 ? -1 : scanning->first + target->index;
    struct bist_argument passed = bist_argument(argument);
    target->given = given;
    target->scratch = NULL;
    if ((passed.kind == '?' && argument >= bist_argument_count()) || !scan_argument_fits(item, passed)) {
        refuse_scan_argument(scanning, item, argument);
        if (!bist_is_enforced(BIST_RULE_FORMAT) && target->given) {
            target->room = BIST_UNBOUNDED;
            return;
        }
        /* A target that is merely too large may as well be written. */
        if (passed.kind != 'p' || passed.target_size < item->size)
            target->given = NULL;
    } else if (!target->given) {
        bist_writing(argument < 0 ? scanning->list : argument, NULL, item->size);
    }
    size_t size = scanned_size(scanning, item);
    target->room = bist_room(argument, target->given);
    bool may_overflow = size > target->room && target->room < BIST_WORD_BYTES / 2;
    if ((may_overflow || bist_is_read_only(target->given)) && (target->scratch = bist_take_word()))
        scanning->pointers[target->index] = target->scratch;
    else if (!target->given)
        bist_stop();
}

static void settle_scan_target(const struct scanning *scanning, const struct scan_target *target) {
    const struct bist_scan_item *item = &target->item;
    char *stored = scanning->pointers[target->index];
    bool is_string = item->kind == 's' && !item->allocates;
    size_t size = is_string ? (bist_length_of(stored, item->size, BIST_UNBOUNDED) + 1) * item->size : scanned_size(scanning, item);
    if (item->allocates) {
        bist_allocated(*(void **)stored, 0);
        bist_expose(*(void **)stored);
    }
    if (target->scratch && target->given) {
        size_t safe = bist_writing(scanning->first < 0 ? scanning->list : scanning->first + target->index, target->given, size);
        if (is_string && safe == size && !bist_is_read_only(target->given)) {
            size_t extent = (bist_word_extent(stored) + 2 * item->size - 1) / item->size * item->size;
            safe = bist_min(extent > size ? extent : size, target->room);
        }
        memcpy(target->given, stored, safe);
        if (is_string && safe < size && safe >= item->size)
            memset((char *)target->given + (safe / item->size - 1) * item->size, 0, item->size);
        size = safe;
    }
    if (target->given)
        bist_note_written(target->given, bist_min(size, target->room));
}

static void settle_scan(const struct scanning *scanning, int result) {
    int assigned = 0;
    for (const struct scan_target *target = scanning->targets; target < scanning->end && assigned <= result + (result < 0); target++)
        if (target->item.kind != 'n' ? assigned++ < result : assigned < result || target->scratch)
            settle_scan_target(scanning, target);
        else if (target->item.kind == 'n' && target->item.size < sizeof(int))
            bist_expose(target->given); /* it may have been reached, and so small a count may look unset */
}

static int scan_with_list(void (*function)(void), const void *source, const void *format, ...) {
    va_list list;
    va_start(list, format);
    int result = source ? ((int (*)(const void *, const void *, va_list))function)(source, format, list)
                        : ((int (*)(const void *, va_list))function)(format, list);
    va_end(list);
    return result;
}

#define EIGHT_TARGETS(p) (p)[0], (p)[1], (p)[2], (p)[3], (p)[4], (p)[5], (p)[6], (p)[7]
#define THIRTY_TWO_TARGETS(p) EIGHT_TARGETS(p), EIGHT_TARGETS(p + 8), EIGHT_TARGETS(p + 16), EIGHT_TARGETS(p + 24)
#define SCAN_WITH(...)                                                                                       \
    (shape & BIST_TAKES_LIST ? scan_with_list(function, source, format, __VA_ARGS__)                               \
     : source          ? ((int (*)(const void *, const void *, ...))function)(source, format, __VA_ARGS__) \
                       : ((int (*)(const void *, ...))function)(format, __VA_ARGS__))

static int call_scan(int shape, void (*function)(void), const void *source, const void *format, void **p, int count) {
    if (count <= FEW_SCAN_TARGETS)
        return SCAN_WITH(EIGHT_TARGETS(p));
    return SCAN_WITH(THIRTY_TWO_TARGETS(p), THIRTY_TWO_TARGETS(p + 32), THIRTY_TWO_TARGETS(p + 64), THIRTY_TWO_TARGETS(p + 96));
}

/* With more targets than C promises a call, the scan is made by the C library's own function, unchecked. */
static __attribute__((cold)) int scan_unchecked(int shape, const void *source, const void *format, int count, va_list list) {
    va_list copy;
    va_copy(copy, list);
    while (count--)
        bist_expose(va_arg(copy, void *));
    va_end(copy);
    FILE *stream = shape & BIST_FROM_STREAM ? (FILE *)source : stdin;
    if (shape & BIST_WIDE)
        return shape & BIST_FROM_STRING ? vswscanf(source, format, list) : vfwscanf(stream, format, list);
    return shape & BIST_FROM_STRING ? vsscanf(source, format, list) : vfscanf(stream, format, list);
}

static size_t most_conversions(struct bist_format format) {
    size_t count = 0;
    for (; bist_find_conversion(&format); format.at++)
        count++;
    return count;
}

/* Returns how many pointers the format takes. */
static int parse_scan_targets(struct scanning *scanning) {
    int count = 0, index = -1;
    for (scanning->end = scanning->targets; bist_next_scan_item(&scanning->format, &scanning->end->item);) {
        const struct bist_scan_item *item = &scanning->end->item;
        if (!item->kind) {
            bist_report_conversion(&scanning->format, item->start);
            break;
        }
        if (!item->suppressed) {
            index = scanning->end++->index = item->position ? item->position - 1 : index + 1;
            count = index < count ? count : index + 1;
        }
    }
    return count;
}

/* An argument that is no pointer may not be passed as one. */
static void *next_scan_pointer(int argument, va_list *list) {
    struct bist_argument passed = bist_argument(argument);
    if (passed.kind == '?' && argument >= bist_argument_count())
        return NULL;
    if (passed.kind != 'f')
        return va_arg(*list, void *);
    if (passed.size > sizeof(double))
        (void)va_arg(*list, long double);
    else
        (void)va_arg(*list, double);
    return NULL;
}

int bist_scan(int shape, void (*function)(void), const void *source, const void *format, va_list list) {
    size_t width = shape & BIST_WIDE ? sizeof(wchar_t) : 1;
    int place = shape & 0xFF, whole = 1;
    bist_checked_length(place, format, width, BIST_UNBOUNDED, &whole);
    if (!whole)
        bist_stop();
    struct scanning scanning = {
        .format = {format, width, 0}, .first = shape & BIST_TAKES_LIST ? -1 : shape >> BIST_FIRST_SHIFT, .list = place + 1,
        .longest_word = shape & BIST_FROM_STRING ? bist_length_of(source, width, BIST_UNBOUNDED) : BIST_WORD_BYTES,
    };
    struct scan_target targets[most_conversions(scanning.format) + 1];
    scanning.targets = targets;
    int count = parse_scan_targets(&scanning);
    if (count > MOST_SCAN_TARGETS)
        return scan_unchecked(shape, source, format, count, list);

    void *given[count + 1], *pointers[count <= FEW_SCAN_TARGETS ? FEW_SCAN_TARGETS : MOST_SCAN_TARGETS];
    scanning.pointers = pointers;
    va_list rest;
    va_copy(rest, list);
    for (int i = 0; i < (int)(sizeof pointers / sizeof *pointers); i++)
        pointers[i] = i < count ? given[i] = next_scan_pointer(scanning.first < 0 ? -1 : scanning.first + i, &rest) : NULL;
    va_end(rest);
    for (struct scan_target *target = targets; target < scanning.end; target++)
        prepare_scan_target(&scanning, target, given[target->index]);

    FILE *stream = shape & BIST_FROM_STRING ? NULL : shape & BIST_FROM_STREAM ? (FILE *)source : stdin;
    if (stream)
        bist_withdraw_repairs(stream);
    int result = call_scan(shape, function, source, format, pointers, count), saved = errno;
    settle_scan(&scanning, result);
    for (const struct scan_target *target = targets; target < scanning.end; target++) {
        if (target->scratch)
            bist_return_word(target->scratch);
        given[target->index] = target->given;
    }
    if (result >= 0 && result < count && width == 1 && bist_result_discarded())
        bist_offer_repair(stream, stream ? NULL : source, format, result, given);
    errno = saved;
    return result;
}
