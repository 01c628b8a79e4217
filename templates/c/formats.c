/* What the formats of printf and scanf have in common. */
#include <limits.h>

#include "helpers.h"

inline bool bist_find_conversion(struct bist_format *format) {
    size_t at = format->at;
    unsigned c;
    while ((c = bist_element(format->text, format->width, at)) && c != '%')
        at++;
    format->at = at;
    return c;
}

inline int bist_parse_number(struct bist_format *format) {
    int number = 0;
    for (unsigned c; bist_is_digit(c = bist_peek(format)); format->at++)
        number = number > (INT_MAX - 9) / 10 ? INT_MAX : number * 10 + (int)(c - '0');
    return number;
}

inline int bist_parse_position(struct bist_format *format) {
    size_t start = format->at;
    int position = bist_parse_number(format);
    if (position && bist_accept(format, '$'))
        return position;
    format->at = start;
    return 0;
}

inline size_t bist_parse_length(struct bist_format *format, unsigned *letter) {
    switch (*letter = bist_element(format->text, format->width, format->at++)) {
    case 'h':
        return bist_accept(format, 'h') ? sizeof(char) : sizeof(short);
    case 'l':
        if (!bist_accept(format, 'l'))
            return sizeof(long);
        /* fall through */
    case 'q':
    case 'L':
        *letter = 'L';
        return sizeof(long long);
    case 'j':
        return sizeof(intmax_t);
    case 'z':
    case 'Z':
    case 't':
        return sizeof(size_t);
    case 'w': {
        bool fast = bist_accept(format, 'f');
        size_t size = (size_t)bist_parse_number(format) / CHAR_BIT;
        return fast && size == 2 ? sizeof(int_fast16_t) : fast && size == 4 ? sizeof(int_fast32_t) : size;
    }
    }
    format->at--;
    *letter = 0;
    return sizeof(int);
}

const char *bist_spell_conversion(const struct bist_format *format, size_t start, char *text, size_t size) {
    size_t length = 0;
    for (; start < format->at && length < size - 1; start++) {
        unsigned c = bist_element(format->text, format->width, start);
        text[length++] = c >= ' ' && c < 127 ? (char)c : '?';
    }
    text[length] = '\0';
    return text;
}

void bist_report_mismatch(const struct bist_format *format, size_t start, int argument, const char *wanted) {
    char text[40];
    bist_spell_conversion(format, start, text, sizeof text);
    if (argument >= bist_argument_count())
        bist_report(BIST_RULE_FORMAT, bist_current_call(), NULL, "'%s' in the format of %s has no argument", text, bist_callee());
    else
        bist_report(BIST_RULE_FORMAT, bist_current_call(), NULL, "'%s' in the format of %s needs %s, but '%s' has type %s", text, bist_callee(),
                    wanted, bist_argument_text(argument), bist_argument_type(argument));
}

void bist_report_conversion(const struct bist_format *format, size_t start) {
    char text[40];
    bist_report(BIST_RULE_FORMAT, bist_current_call(), NULL, "'%s' in the format of %s is not a conversion",
                bist_spell_conversion(format, start, text, sizeof text), bist_callee());
}

const char *bist_integer_name(size_t size) {
    return size == sizeof(char) ? "char" : size == sizeof(short) ? "short" : size == sizeof(int) ? "int" : size == sizeof(long) ? "long" : "long long";
}
