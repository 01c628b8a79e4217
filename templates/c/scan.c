/* The scanf family.
 *
 * Every argument of a scan is a pointer, so the call can be made again with some of them replaced. A target that has
 * the wrong type, or is a buffer that the input may overflow, is replaced by scratch memory; what fits is copied to
 * it afterwards. The format is never changed, and no input is read but by the one real call. */
#include <stdlib.h>

#include "helpers.h"

#define MOST_SCAN_TARGETS 128
#define FEW_SCAN_TARGETS 8
#define WORD_BYTES ((size_t)16 << 20) /* a word that is longer than this is not contained */
#define WORD_GAP 64                   /* a word read from a stream may hold zeros, but hardly so many in a row */
#define CACHED_WORDS 4

struct scan_target {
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
    struct scan_target *targets;
};

static void skip_scan_set(struct bist_format *format, struct bist_scan_item *item) {
    bist_accept(format, '^');
    bist_accept(format, ']');
    while (bist_peek(format) && bist_peek(format) != ']')
        format->at++;
    item->kind = bist_accept(format, ']') ? 's' : 0;
}

bool bist_next_scan_item(struct bist_format *format, struct bist_scan_item *item) {
    if (!bist_find_conversion(format))
        return false;
    *item = (struct bist_scan_item){.start = format->at++};
    item->position = bist_parse_position(format);
    for (unsigned c; (c = bist_peek(format)) == '*' || c == '\'' || c == 'I'; format->at++)
        item->suppressed |= c == '*';
    item->width = bist_parse_number(format);
    item->width_at = format->at;
    item->allocates = bist_accept(format, 'm');
    unsigned letter;
    item->size = bist_parse_length(format, &letter);
    if ((item->conversion = bist_peek(format)))
        format->at++;
    switch (item->conversion) {
    case 'd': case 'i': case 'o': case 'u': case 'x': case 'X': case 'b':
        item->kind = 'i';
        break;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        item->kind = 'f';
        item->size = letter == 'L' ? sizeof(long double) : letter == 'l' ? sizeof(double) : sizeof(float);
        break;
    case 'p':
        item->size = sizeof(void *);
        /* fall through */
    case 'n':
    case '%':
        item->kind = (char)item->conversion;
        break;
    case 's': case 'S': case 'c': case 'C': case '[':
        item->kind = (char)(item->conversion | 32);
        item->size = letter == 'l' || item->conversion == 'S' || item->conversion == 'C' ? sizeof(wchar_t) : 1;
        if (item->conversion == '[')
            skip_scan_set(format, item);
    }
    item->suppressed |= item->kind == '%';
    item->end = format->at;
    return true;
}

static bool is_text_item(const struct bist_scan_item *item) { return item->kind == 's' || item->kind == 'c'; }

/* Gives the next item that has a target, and the target's index. `index` starts at -1. */
static bool next_scan_target(struct bist_format *format, struct bist_scan_item *item, int *index) {
    while (bist_next_scan_item(format, item) && item->kind)
        if (!item->suppressed) {
            *index = item->position ? item->position - 1 : *index + 1;
            return true;
        }
    return false;
}

static struct {
    bool busy;
    char *memory;
} cached_words[CACHED_WORDS];

static char *take_word_scratch(void) {
    for (int i = 0; i < CACHED_WORDS; i++)
        if (!__atomic_test_and_set(&cached_words[i].busy, __ATOMIC_ACQUIRE)) {
            if (cached_words[i].memory || (cached_words[i].memory = bist_private_memory(WORD_BYTES)))
                return cached_words[i].memory;
            __atomic_clear(&cached_words[i].busy, __ATOMIC_RELEASE);
            break;
        }
    return bist_map_scratch(WORD_BYTES);
}

/* The bytes up to the last that is not zero. */
static size_t word_extent(const char *scratch) {
    static const char gap[WORD_GAP];
    size_t end = strlen(scratch);
    while (end + WORD_GAP < WORD_BYTES && memcmp(scratch + end, gap, WORD_GAP))
        end++;
    return end;
}

static void return_word_scratch(char *scratch) {
    for (int i = 0; i < CACHED_WORDS; i++)
        if (cached_words[i].memory == scratch) {
            memset(scratch, 0, word_extent(scratch));
            __atomic_clear(&cached_words[i].busy, __ATOMIC_RELEASE);
            return;
        }
    bist_unmap_scratch(scratch, WORD_BYTES);
}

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
    bist_report_mismatch(&scanning->format, item->start, argument, wanted);
}

/* The most bytes that an item stores. */
static size_t scanned_size(const struct scanning *scanning, const struct bist_scan_item *item) {
    if (item->allocates || !is_text_item(item))
        return item->allocates ? sizeof(void *) : item->size;
    size_t elements = item->width ? (size_t)item->width : item->kind == 'c' ? 1 : scanning->longest_word;
    size_t growth = scanning->format.width > item->size ? MB_CUR_MAX : 1;
    return bist_times(bist_min(elements, scanning->longest_word) * growth + (item->kind == 's'), item->size);
}

static void prepare_scan_target(struct scanning *scanning, const struct bist_scan_item *item, int index) {
    struct scan_target *target = &scanning->targets[index];
    int argument = scanning->first < 0 ? -1 : scanning->first + index;
    struct bist_argument passed = bist_argument(argument);
    if (argument >= bist_argument_count() || !scan_argument_fits(item, passed)) {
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
    bool may_overflow = size > target->room && target->room < WORD_BYTES / 2;
    if ((may_overflow || bist_is_read_only(target->given)) && !target->scratch && (target->scratch = take_word_scratch()))
        scanning->pointers[index] = target->scratch;
    else if (!target->given && !target->scratch)
        bist_stop();
}

static void settle_scan_target(const struct scanning *scanning, const struct bist_scan_item *item, int index) {
    const struct scan_target *target = &scanning->targets[index];
    char *stored = scanning->pointers[index];
    bool is_string = item->kind == 's' && !item->allocates;
    size_t size = is_string ? (bist_length_of(stored, item->size, BIST_UNBOUNDED) + 1) * item->size : scanned_size(scanning, item);
    if (item->allocates) {
        bist_allocated(*(void **)stored, 0);
        bist_expose(*(void **)stored);
    }
    if (target->scratch && target->given) {
        size_t safe = bist_writing(scanning->first < 0 ? scanning->list : scanning->first + index, target->given, size);
        if (is_string && safe == size && !bist_is_read_only(target->given)) {
            size_t extent = (word_extent(stored) + 2 * item->size - 1) / item->size * item->size;
            safe = bist_min(extent > size ? extent : size, target->room);
        }
        memcpy(target->given, stored, safe);
        if (is_string && safe < size && safe >= item->size)
            memset((char *)target->given + (safe / item->size - 1) * item->size, 0, item->size);
        size = safe;
    }
    if (target->given)
        bist_wrote(target->given, bist_min(size, target->room));
}

static void settle_scan(struct scanning *scanning, int result) {
    struct bist_scan_item item;
    scanning->format.at = 0;
    for (int index = -1, assigned = 0; assigned <= result + (result < 0) && next_scan_target(&scanning->format, &item, &index);) {
        const struct scan_target *target = &scanning->targets[index];
        if (item.kind != 'n' ? assigned++ < result : assigned < result || target->scratch)
            settle_scan_target(scanning, &item, index);
        else if (item.kind == 'n' && item.size < sizeof(int))
            bist_expose(target->given); /* it may have been reached, and so small a count may look unset */
    }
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

static int count_scan_targets(struct bist_format format) {
    struct bist_scan_item item = {.kind = '%'};
    int count = 0;
    for (int index = -1; next_scan_target(&format, &item, &index);)
        count = index < count ? count : index + 1;
    if (!item.kind)
        bist_report_conversion(&format, item.start);
    return count;
}

/* An argument that is no pointer may not be passed as one. */
static void *next_scan_pointer(int argument, va_list *list) {
    struct bist_argument passed = bist_argument(argument);
    if (argument >= bist_argument_count())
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
    struct scanning scanning = {{format, width, 0}, shape & BIST_TAKES_LIST ? -1 : shape >> BIST_FIRST_SHIFT, (shape & 0xFF) + 1, WORD_BYTES, NULL, NULL};
    int whole = 1;
    bist_string(shape & 0xFF, format, width, BIST_UNBOUNDED, &whole);
    if (!whole)
        bist_stop();
    if (shape & BIST_FROM_STRING)
        scanning.longest_word = bist_length_of(source, width, BIST_UNBOUNDED);
    int count = count_scan_targets(scanning.format);
    if (count > MOST_SCAN_TARGETS || (scanning.first >= 0 && bist_argument_count() >= BIST_MOST_DESCRIBED))
        return scan_unchecked(shape, source, format, count, list);

    void *pointers[count <= FEW_SCAN_TARGETS ? FEW_SCAN_TARGETS : MOST_SCAN_TARGETS];
    struct scan_target targets[count + 1];
    scanning.pointers = memset(pointers, 0, sizeof pointers);
    scanning.targets = targets;
    va_list rest;
    va_copy(rest, list);
    for (int i = 0; i < count; i++)
        targets[i] = (struct scan_target){pointers[i] = next_scan_pointer(scanning.first < 0 ? -1 : scanning.first + i, &rest), NULL, 0};
    va_end(rest);
    struct bist_scan_item item;
    for (int index = -1; next_scan_target(&scanning.format, &item, &index);)
        prepare_scan_target(&scanning, &item, index);

    FILE *stream = shape & BIST_FROM_STRING ? NULL : shape & BIST_FROM_STREAM ? (FILE *)source : stdin;
    if (stream)
        bist_withdraw_repairs(stream);
    int result = call_scan(shape, function, source, format, pointers, count), saved = errno;
    settle_scan(&scanning, result);
    for (int i = 0; i < count; i++) {
        if (targets[i].scratch)
            return_word_scratch(targets[i].scratch);
        pointers[i] = targets[i].given;
    }
    if (result >= 0 && result < count && width == 1 && bist_result_discarded())
        bist_offer_repair(stream, stream ? NULL : source, format, result, pointers);
    errno = saved;
    return result;
}
