/* The conversions of scanf. */
#include "helpers.h"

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
