/* The printf family.
 *
 * One walk over the format checks each argument, and adds up a bound on the length of the output; only where that
 * bound exceeds the buffer is the true length measured. After a fault a second walk renders what can safely be
 * printed, and that text takes the place of the format. So the real function is called once, whatever happens. */
#include <limits.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <printf.h>
#endif

#include "helpers.h"

#define RENDERED_ELEMENTS ((size_t)1 << 20)
#define WIDEST_NUMBER 5000 /* the largest long double, by %Lf */

/* How an argument is passed. */
enum print_class { PRINT_NONE, PRINT_INT, PRINT_LONG, PRINT_POINTER, PRINT_DOUBLE, PRINT_LONG_DOUBLE, PRINT_OTHER };

union print_value {
    long long integer;
    void *pointer;
    double real;
    long double long_real;
};

struct print_item {
    size_t start, flags_at, flags_end, length_at, size;
    int position, width, precision;           /* the precision is -1 if absent */
    int width_position, precision_position;   /* 0 without a *, and -1 for the next argument */
    unsigned letter, conversion;
    bool localized;
    enum print_class class;
};

struct printing {
    struct bist_format format;
    int first; /* the argument that the first conversion takes, or -1 for a va_list, whose types are unknown */
    int list;  /* the argument that a va_list is */
    va_list start, cursor;
    int next, sequential;
    bool faulty, lost; /* lost: the arguments can no longer be followed */
    size_t bound;
    const char *target;
    size_t clearance; /* from the target to the nearest byte that is read */
    int nearest;
    char *rendered;   /* null in the first walk */
    size_t rendered_at, length, limit;
};

static enum print_class class_of_conversion(const struct print_item *item) {
    switch (item->conversion) {
    case 'd': case 'i': case 'o': case 'u': case 'x': case 'X': case 'b': case 'B':
        return item->size > sizeof(int) ? PRINT_LONG : PRINT_INT;
    case 'c': case 'C':
        return PRINT_INT;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        return item->letter == 'L' ? PRINT_LONG_DOUBLE : PRINT_DOUBLE;
    case 's': case 'S': case 'p': case 'n':
        return PRINT_POINTER;
    case '%': case 'm':
        return PRINT_NONE;
    }
    return PRINT_OTHER;
}

static void parse_amount(struct bist_format *format, int *amount, int *position) {
    if (!bist_accept(format, '*'))
        *amount = bist_parse_number(format);
    else if (!(*position = bist_parse_position(format)))
        *position = -1;
}

static void parse_print_item(struct bist_format *format, struct print_item *item) {
    *item = (struct print_item){.start = format->at++, .precision = -1};
    item->flags_at = item->flags_end = format->at;
    unsigned c = bist_peek(format);
    if (c < 'A' || c == 'I') {
        item->position = bist_parse_position(format);
        item->flags_at = format->at;
        for (; (c = bist_peek(format)) == '-' || c == '+' || c == ' ' || c == '#' || c == '0' || c == '\'' || c == 'I'; format->at++)
            item->localized |= c == '\'' || c == 'I';
        item->flags_end = format->at;
        parse_amount(format, &item->width, &item->width_position);
        if (bist_accept(format, '.'))
            parse_amount(format, &item->precision, &item->precision_position);
    }
    item->length_at = format->at;
    item->size = bist_parse_length(format, &item->letter);
    if ((item->conversion = bist_peek(format)))
        format->at++;
    item->class = class_of_conversion(item);
}

/* The class of an argument as it was really passed; PRINT_NONE where that is not known. */
static enum print_class class_passed(const struct printing *printing, int index) {
    if (printing->first < 0)
        return PRINT_NONE;
    struct bist_argument passed = bist_argument(printing->first + index);
    switch (passed.kind) {
    case 'i':
    case 'u':
        return passed.size <= sizeof(int) ? PRINT_INT : passed.size == sizeof(long long) ? PRINT_LONG : PRINT_OTHER;
    case 'f':
        return passed.size <= sizeof(double) ? PRINT_DOUBLE : PRINT_LONG_DOUBLE;
    case 'p':
        return PRINT_POINTER;
    }
    return passed.kind == '?' ? PRINT_NONE : PRINT_OTHER;
}

static enum print_class class_at_position(const struct printing *printing, int position) {
    struct bist_format format = {printing->format.text, printing->format.width, 0};
    for (struct print_item item; bist_find_conversion(&format);) {
        parse_print_item(&format, &item);
        if (item.position == position)
            return item.class;
        if (item.width_position == position || item.precision_position == position)
            break;
    }
    return PRINT_INT;
}

static void advance_cursor(struct printing *printing, enum print_class class, union print_value *value) {
    printing->next++;
    if (class == PRINT_INT)
        value->integer = va_arg(printing->cursor, int);
    else if (class == PRINT_LONG)
        value->integer = va_arg(printing->cursor, long long);
    else if (class == PRINT_POINTER)
        value->pointer = va_arg(printing->cursor, void *);
    else if (class == PRINT_DOUBLE)
        value->real = va_arg(printing->cursor, double);
    else if (class == PRINT_LONG_DOUBLE)
        value->long_real = va_arg(printing->cursor, long double);
    else
        printing->lost = true;
}

static __attribute__((cold)) void refuse_argument(struct printing *printing, const struct print_item *item, int argument, enum print_class class) {
    char wanted[40];
    unsigned c = item->conversion;
    if (class == PRINT_POINTER && c == 'n')
        snprintf(wanted, sizeof wanted, "%s *", bist_integer_name(item->size));
    else if (class == PRINT_POINTER)
        strcpy(wanted, c == 'p' ? "a pointer" : c == 'S' || item->letter == 'l' ? "a wide string" : "a string");
    else
        strcpy(wanted, class == PRINT_INT ? "int" : class == PRINT_LONG ? bist_integer_name(item->size) : class == PRINT_DOUBLE ? "double" : "long double");
    bist_report_mismatch(&printing->format, item->start, argument, wanted);
    printing->faulty |= bist_is_enforced(BIST_RULE_FORMAT);
    printing->bound = BIST_UNBOUNDED / 2;
}

/* Fetches the argument at a position, or else the next one, and says whether it can be used. */
static bool fetch_argument(struct printing *printing, const struct print_item *item, int position, enum print_class class,
                           union print_value *value, int *argument) {
    int index = position > 0 ? position - 1 : printing->sequential++;
    *argument = printing->first < 0 ? -1 : printing->first + index;
    enum print_class passed = class_passed(printing, index);
    if (!passed && printing->first >= 0 && *argument >= bist_argument_count() && bist_argument_count() < BIST_MOST_DESCRIBED) {
        refuse_argument(printing, item, *argument, class);
        return false;
    }
    if (index < printing->next) {
        va_end(printing->cursor);
        va_copy(printing->cursor, printing->start);
        printing->next = 0;
    }
    while (printing->next < index) {
        enum print_class skipped = class_passed(printing, printing->next);
        advance_cursor(printing, skipped ? skipped : class_at_position(printing, printing->next + 1), value);
    }
    advance_cursor(printing, passed ? passed : class, value);
    if (passed && passed != class) {
        refuse_argument(printing, item, *argument, class);
        /* An integer of the wrong size can still be shown. */
        return !printing->lost && class <= PRINT_LONG && passed <= PRINT_LONG;
    }
    return !printing->lost;
}

static void note_source(struct printing *printing, int argument, const void *source, size_t size) {
    uintptr_t start = (uintptr_t)source, target = (uintptr_t)printing->target;
    size_t clearance = start > target ? start - target : 0;
    if (size && start + size > target && clearance < printing->clearance) {
        printing->clearance = clearance;
        printing->nearest = argument;
    }
}

/* Whether a pointer may lead to an integer of that size. Any may be passed as void *. */
static bool points_to_integer(int argument, size_t size) {
    struct bist_argument passed = bist_argument(argument);
    return passed.target_kind == '?' || passed.target_kind == 'v' ||
           ((passed.target_kind == 'i' || passed.target_kind == 'u') && passed.target_size == size);
}

/* The argument to name in a report. */
static int printed_argument(const struct printing *printing, int argument) { return argument < 0 ? printing->list : argument; }

/* Returns the most elements that the string can print, and cuts the precision where it has no end. */
static size_t check_printed_string(struct printing *printing, struct print_item *item, int argument, union print_value *value) {
    size_t width = item->conversion == 'S' || item->letter == 'l' ? sizeof(wchar_t) : 1, growth = width > printing->format.width ? MB_LEN_MAX : 1;
    size_t most = item->precision < 0 ? BIST_UNBOUNDED : (size_t)item->precision / (growth > 1 ? MB_CUR_MAX : 1);
    /* A struct that starts with its characters is printed well enough. */
    if (!points_to_integer(argument, width) && bist_argument(argument).target_kind != 'r') {
        refuse_argument(printing, item, argument, PRINT_POINTER);
        item->class = PRINT_OTHER;
        return 0;
    }
    if (!value->pointer && most) {
        char text[40];
        bist_report(BIST_RULE_NULL_DEREFERENCE, bist_current_call(), NULL, "'%s' in the format of %s is given a null pointer",
                    bist_spell_conversion(&printing->format, item->start, text, sizeof text), bist_callee());
        printing->faulty |= bist_is_enforced(BIST_RULE_NULL_DEREFERENCE);
        return sizeof "(null)";
    }
    int whole = 1;
    argument = printed_argument(printing, argument);
    size_t length = bist_checked_length(argument, value->pointer, width, most, &whole);
    note_source(printing, argument, value->pointer, (length + (length < most)) * width);
    if (!whole) {
        printing->faulty = true;
        item->precision = (int)bist_min(length, INT_MAX);
    }
    return growth > 1 && item->precision >= 0 ? (size_t)item->precision : length * growth;
}

static void check_count_target(struct printing *printing, const struct print_item *item, int argument, void *target) {
    if (!points_to_integer(argument, item->size)) {
        refuse_argument(printing, item, argument, PRINT_POINTER);
    } else if (bist_writing(printed_argument(printing, argument), target, item->size) < item->size) {
        printing->faulty = true;
    } else if (printing->rendered) {
        uint64_t count = printing->length;
        memcpy(target, (char *)&count + (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : sizeof count - item->size), item->size);
    } else if (item->size < sizeof(int)) {
        bist_expose(target); /* so small a count may look unset */
    }
}

static size_t longest_number(const struct print_item *item, const union print_value *value) {
    size_t precision = item->precision < 0 ? 6 : (size_t)item->precision;
    if (item->localized || item->class == PRINT_LONG_DOUBLE)
        return (WIDEST_NUMBER + precision) * MB_LEN_MAX;
    if (item->class == PRINT_DOUBLE) {
        bool is_small = __builtin_isless(__builtin_fabs(value->real), 1e15);
        return precision + ((item->conversion | 32) == 'f' && !is_small ? 320 : 28);
    }
    size_t digits = (item->conversion | 32) == 'b' ? 66 : item->class == PRINT_INT ? 12 : 23;
    return item->precision < 0 ? digits : digits + precision;
}

static void render_element(struct printing *printing, unsigned c) {
    if (printing->length == printing->limit)
        return;
    printing->length++;
    for (int copies = c == '%' ? 2 : 1; copies--; printing->rendered_at++)
        if (printing->format.width == 1)
            printing->rendered[printing->rendered_at] = (char)c;
        else
            ((wchar_t *)printing->rendered)[printing->rendered_at] = (wchar_t)c;
}

static void render_literally(struct printing *printing, size_t start) {
    for (; printing->rendered && start < printing->format.at; start++)
        render_element(printing, bist_element(printing->format.text, printing->format.width, start));
}

static void render_item(struct printing *printing, const struct print_item *item, const union print_value *value) {
    char flags[16], rest[16], one[48], *text = printing->rendered + (2 * RENDERED_ELEMENTS + 1) * sizeof(wchar_t);
    struct bist_format flag_part = {printing->format.text, printing->format.width, item->flags_end};
    snprintf(one, sizeof one, "%%%s*.*%s", bist_spell_conversion(&flag_part, item->flags_at, flags, sizeof flags),
             bist_spell_conversion(&printing->format, item->length_at, rest, sizeof rest));
#define RENDER(argument) snprintf(text, RENDERED_ELEMENTS, one, item->width, item->precision, argument)
    *text = '\0';
    if (item->class == PRINT_LONG)
        RENDER(value->integer);
    else if (item->class == PRINT_POINTER)
        RENDER(value->pointer);
    else if (item->class == PRINT_DOUBLE)
        RENDER(value->real);
    else if (item->class == PRINT_LONG_DOUBLE)
        RENDER(value->long_real);
    else
        RENDER((int)value->integer);
#undef RENDER
    mbstate_t state = {0};
    while (*text) {
        wchar_t c = (unsigned char)*text;
        ptrdiff_t size = printing->format.width == 1 ? 1 : (ptrdiff_t)mbrtowc(&c, text, MB_LEN_MAX, &state);
        render_element(printing, (unsigned)c);
        text += size > 0 ? size : 1;
    }
}

/* A program or a library may have added conversions and modifiers of its own. */
static bool is_registered(const struct printing *printing, size_t start) {
#ifdef __GLIBC__
    char text[24], output[2];
    struct bist_format rest = {printing->format.text, printing->format.width, printing->format.at};
    for (int more = 2; more-- && bist_peek(&rest) && bist_peek(&rest) != '%';)
        rest.at++;
    int saved = errno;
    bist_spell_conversion(&rest, start, text, sizeof text);
    bool registered = parse_printf_format(text, 0, NULL) > 0 ||
                      (bist_element(rest.text, rest.width, start + 1) && !strchr(text + 1, '%') && (snprintf(output, sizeof output, text, 0) >= 0 && *output != '%'));
    errno = saved;
    return registered;
#else
    (void)printing, (void)start;
    return false;
#endif
}

static void walk_item(struct printing *printing, struct print_item *item) {
    union print_value value = {0};
    int argument = -1;
    bool usable = true;
    if (item->class == PRINT_OTHER) {
        if (!is_registered(printing, item->start))
            bist_report_conversion(&printing->format, item->start);
        printing->lost = true;
    }
    if (printing->lost) {
        printing->bound = BIST_UNBOUNDED / 2;
        render_literally(printing, item->start);
        return;
    }
    if (item->width_position && (usable = fetch_argument(printing, item, item->width_position, PRINT_INT, &value, &argument)))
        item->width = (int)value.integer;
    if (item->precision_position && (usable &= fetch_argument(printing, item, item->precision_position, PRINT_INT, &value, &argument)))
        item->precision = (int)value.integer;
    if (item->class != PRINT_NONE)
        usable &= fetch_argument(printing, item, item->position, item->class, &value, &argument);
    if (usable && item->conversion == 'n') {
        check_count_target(printing, item, argument, value.pointer);
        return;
    }
    size_t longest = 0, width = (size_t)llabs(item->width);
    if (usable && (item->conversion | 32) == 's')
        longest = check_printed_string(printing, item, argument, &value);
    else if (usable)
        longest = item->conversion == 'm' ? WIDEST_NUMBER : item->conversion == 'c' && !item->letter ? 1 : longest_number(item, &value) + (item->letter == 'l' ? 4 : 0);
    printing->bound = bist_min(printing->bound + (longest > width ? longest : width), BIST_UNBOUNDED / 2);
    if (!usable || item->class == PRINT_OTHER)
        render_literally(printing, item->start);
    else if (printing->rendered)
        render_item(printing, item, &value);
}

static void walk_format(struct printing *printing) {
    printing->format.at = printing->bound = 0;
    printing->next = printing->sequential = 0;
    printing->lost = false;
    va_copy(printing->cursor, printing->start);
    for (bool more = true; more;) {
        size_t start = printing->format.at;
        more = bist_find_conversion(&printing->format);
        printing->bound += printing->format.at - start;
        render_literally(printing, start);
        if (more) {
            struct print_item item;
            parse_print_item(&printing->format, &item);
            walk_item(printing, &item);
        }
    }
    va_end(printing->cursor);
}

/* Returns a format that prints at most `limit` elements of the output. It lasts until this thread renders again. */
static __attribute__((cold)) void *render_output(struct printing *printing, size_t limit) {
    static __thread char *buffer;
    if (!buffer && !(buffer = bist_map_scratch((2 * RENDERED_ELEMENTS + 1) * sizeof(wchar_t) + RENDERED_ELEMENTS)))
        bist_stop();
    /* An outer function of the project's may have been given this very buffer as its format. */
    if (printing->format.text == buffer) {
        size_t size = (bist_length_of(buffer, printing->format.width, BIST_UNBOUNDED) + 1) * printing->format.width;
        printing->format.text = memmove(buffer + (2 * RENDERED_ELEMENTS + 1) * sizeof(wchar_t) + RENDERED_ELEMENTS - size, buffer, size);
    }
    int saved = errno;
    printing->rendered = buffer;
    printing->rendered_at = printing->length = 0;
    printing->limit = bist_min(limit, RENDERED_ELEMENTS);
    walk_format(printing);
    memset(buffer + printing->rendered_at * printing->format.width, 0, printing->format.width);
    errno = saved;
    return buffer;
}

static size_t measure_output(struct printing *printing) {
    if (printing->faulty || printing->format.width > 1) {
        render_output(printing, BIST_UNBOUNDED);
        return printing->length;
    }
    int saved = errno;
    va_copy(printing->cursor, printing->start);
    int length = vsnprintf(NULL, 0, printing->format.text, printing->cursor);
    va_end(printing->cursor);
    errno = saved;
    return length < 0 ? 0 : (size_t)length;
}

/* Returns how many elements may be printed. */
static size_t check_print_target(struct printing *printing, struct bist_print_target *target) {
    static wchar_t nowhere;
    size_t width = printing->format.width, needed = bist_min(printing->bound + 1, target->bist_most), most = bist_times(needed, width);
    if (!printing->faulty && most <= printing->clearance && !bist_is_read_only(target->bist_to) && most <= bist_room(0, target->bist_to))
        return BIST_UNBOUNDED;
    size_t length = measure_output(printing);
    needed = bist_min(length + 1, target->bist_most);
    size_t safe = bist_writing(0, target->bist_to, needed * width) / width;
    if (safe * width > printing->clearance && bist_report_overlap(0, printing->nearest))
        printing->faulty = true;
    if (safe == needed)
        return BIST_UNBOUNDED;
    printing->faulty = true;
    *target = (struct bist_print_target){safe ? target->bist_to : &nowhere, safe ? safe : 1};
    return target->bist_most - 1;
}

void *bist_check_print_list(int shape, struct bist_print_target *target, const void *format, va_list list) {
    struct printing printing;
    int place = shape & 0xFF, whole = 1;
    size_t width = shape & BIST_WIDE ? sizeof(wchar_t) : 1, length = bist_checked_length(place, format, width, BIST_UNBOUNDED, &whole);
    if (!whole)
        bist_stop();
    printing.format = (struct bist_format){format, width, 0};
    printing.first = shape & BIST_TAKES_LIST ? -1 : shape >> BIST_FIRST_SHIFT;
    printing.list = place + 1;
    printing.faulty = false;
    printing.rendered = NULL;
    printing.target = target ? target->bist_to : NULL;
    printing.clearance = BIST_UNBOUNDED;
    printing.nearest = place;
    note_source(&printing, place, format, (length + 1) * width);
    va_copy(printing.start, list);
    walk_format(&printing);
    size_t limit = target && target->bist_most ? check_print_target(&printing, target) : BIST_UNBOUNDED;
    if (printing.faulty)
        format = render_output(&printing, limit);
    va_end(printing.start);
    return (void *)format;
}

void *bist_check_print(int shape, struct bist_print_target *target, const void *format, ...) {
    va_list list;
    va_start(list, format);
    void *checked = bist_check_print_list(shape, target, format, list);
    va_end(list);
    return checked;
}

void bist_printed(const struct bist_print_target *target, int result, bist_size width) {
    if (result >= 0 && target->bist_most)
        bist_note_written(target->bist_to, bist_min((size_t)result + 1, target->bist_most) * width);
    else if (target->bist_most)
        bist_wrote_some(target->bist_to, bist_times(target->bist_most, width));
}
