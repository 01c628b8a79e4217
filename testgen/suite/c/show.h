
/* ---- Structs and arrays as text ----
 *
 * A function of the test file prints a struct's members with these. Zeros and nulls are left out. A pointer to the
 * n-th struct that is printed reads #n, so the text is made twice: the first time to learn their addresses. */

static struct {
    const void *printed[32];
    unsigned count, known;
    int is_flat;
} bist_view;

#define BIST_SHOWING(flat, print) (bist_show_reset(flat, 0), print, bist_show_reset(flat, bist_view.count), print, bist_shown.bytes)
#define BIST_SHOW(show, p) BIST_SHOWING(0, BIST_FOLLOW(show, p, 0))
#define BIST_SHOW_FLAT(show, p) BIST_SHOWING(1, BIST_FOLLOW(show, p, 0)) /* no arrays, and no other structs */
#define BIST_SHOW_TEXT(array) BIST_SHOWING(0, bist_print(&bist_shown, "%.*s", (int)sizeof(array), array))
#define BIST_SHOW_ROW(array, count, ...) BIST_SHOWING(0, BIST_PRINT_ROW(array, count, 0, __VA_ARGS__, 0))

#define BIST_MEMBER(is_shown, member, print) (is_shown ? bist_show_name(#member), print : (void)0)
#define BIST_SHOW_NUMBER(p, member) BIST_MEMBER(p->member, member, BIST_PRINT_NUMBER(&bist_shown, p->member))
#define BIST_SHOW_STRING(p, member) BIST_MEMBER(p->member, member, bist_print(&bist_shown, "'%.60s'", p->member))
#define BIST_SHOW_CHARS(p, member) \
    BIST_MEMBER(!bist_view.is_flat && p->member[0], member, bist_print(&bist_shown, "'%.*s'", (int)sizeof p->member, p->member))
#define BIST_SHOW_POINTER(p, member) BIST_MEMBER(p->member, member, bist_show_address((const void *)p->member))
#define BIST_SHOW_PART(p, member, show) BIST_MEMBER(!bist_view.is_flat, member, show(&p->member, depth + 1))
#define BIST_SHOW_LINK(p, member, show) BIST_MEMBER(p->member, member, BIST_FOLLOW(show, p->member, depth + 1))
#define BIST_SHOW_ARRAY(p, member, count, ...) \
    BIST_MEMBER(!bist_view.is_flat && (const void *)p->member && (count) > 0, member, BIST_PRINT_ROW(p->member, count, depth + 1, __VA_ARGS__, 0))

#define BIST_FOLLOW(show, p, depth) (bist_show_follows((const void *)(p), depth) ? show(p, depth) : (void)0)
#define BIST_PRINT_NUMBERS(x, depth, show) BIST_PRINT_NUMBER(&bist_shown, x)
#define BIST_PRINT_STRINGS(x, depth, show) bist_print(&bist_shown, x ? "'%.60s'" : "NULL", x)
#define BIST_PRINT_STRUCTS(x, depth, show) show(&x, depth)
#define BIST_PRINT_LINKS(x, depth, show) BIST_FOLLOW(show, x, depth)
#define BIST_PRINT_ROW(array, count, depth, kind, ...) BIST_PRINT_ROW_WITH(array, count, depth, kind, __VA_ARGS__, 0)
#define BIST_PRINT_ROW_WITH(array, count, depth, kind, show, ...)                     \
    __extension__({                                                                   \
        size_t bist_i, bist_end = bist_shown.length + 1;                              \
        bist_print(&bist_shown, "[");                                                 \
        for (bist_i = 0; bist_i < (size_t)(count) && bist_i < 16; bist_i++) {         \
            size_t bist_start = bist_shown.length + !!bist_i;                         \
            bist_print(&bist_shown, bist_i ? " " : "");                               \
            BIST_PRINT_##kind((array)[bist_i], depth, show);                          \
            bist_end = bist_is_blank(bist_start) ? bist_end : bist_shown.length;      \
        }                                                                             \
        bist_shown.length = bist_end;                                                 \
        bist_print(&bist_shown, "]");                                                 \
    })

BIST_HELPER int bist_is_blank(size_t start) {
    const char *text = bist_shown.bytes + start;
    return !__builtin_strcmp(text, "0") || !__builtin_strcmp(text, "NULL") || !__builtin_strcmp(text, "{}");
}

BIST_HELPER void bist_show_reset(int is_flat, unsigned known) {
    bist_shown.bytes[bist_shown.length = 0] = '\0';
    bist_view.is_flat = is_flat;
    bist_view.known = known;
    bist_view.count = 0;
}

BIST_HELPER void bist_show_name(const char *name) {
    bist_print(&bist_shown, bist_shown.bytes[bist_shown.length - 1] == '{' ? "%s=" : " %s=", name);
}

BIST_HELPER unsigned bist_place_in_view(const void *p, unsigned count) {
    while (count && bist_view.printed[count - 1] != p)
        count--;
    return count;
}

BIST_HELPER void bist_show_address(const void *p) {
    unsigned place = bist_place_in_view(p, bist_view.known > bist_view.count ? bist_view.known : bist_view.count);
    bist_print(&bist_shown, !p ? "NULL" : place ? "#%u" : "set", place);
}

BIST_HELPER int bist_show_follows(const void *p, int depth) {
    if (!p || (bist_view.is_flat && depth) || bist_view.count == 32 || bist_place_in_view(p, bist_view.count)) {
        bist_show_address(p);
        return 0;
    }
    bist_view.printed[bist_view.count++] = p;
    return 1;
}

/* Returns whether the members are to follow. */
BIST_HELPER int bist_show_start(int depth) {
    int shown = depth < 12 && bist_shown.length < 600;
    bist_print(&bist_shown, shown ? "{" : "...");
    return shown;
}

BIST_HELPER void bist_show_end(void) { bist_print(&bist_shown, "}"); }
