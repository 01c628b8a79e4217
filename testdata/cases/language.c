/* Corners of the language that everyday code reaches. See internal/faultcases for the form. */
#include "prelude.h"
#include <stdatomic.h>

// case atomic_members_are_plain_values
void atomic_members_are_plain_values(int bad) {
    struct counter { atomic_int count; _Atomic(struct counter *) next; } *c = malloc(sizeof *c);
    atomic_int index = 1;
    int a[3] = {4, 5, 6};
    atomic_init(&c->count, bad + 2);
    atomic_store(&c->next, c);
    use((long)c->next->count + a[index] + a[c->count] + 10 / index);
    free(c);
}

// case selected_text_fills_an_array
void selected_text_fills_an_array(int bad) {
#ifndef __clang__
    char name[] = _Generic(bad, int: "int", default: "other");
    use(name[opaque(2)]);
#endif
}

// case length_that_only_the_compiler_knows out-of-bounds
void length_that_only_the_compiler_knows(int bad) {
    char bytes[sizeof(_Complex double)] = {0};
    if (sizeof bytes > 8) use(bytes[opaque(15)]);
    use(bytes[opaque(15) + bad]); // <-
}

// case length_that_clang_folds
void length_that_clang_folds(int bad) {
#ifdef __clang__
    const int count = 3;
    int a[count * 2] = {1, 2};
    use(a[opaque(5) + bad]);
#endif
}

// case colon_after_an_enumeration
void colon_after_an_enumeration(int bad) {
    struct { enum color { RED, GREEN } color : 2; enum color : 2; int count; } pixel = {GREEN, 3}, *p = &pixel;
    enum color c = RED;
    use(p->color + p->count + _Generic(c, enum color: opaque(4), default: bad));
}

// case prototype_with_an_unnamed_length
static int corner(int, int[*][*]);
static int corner(int n, int rows[n][n]) { return rows[n - 1][n - 1]; }
void prototype_with_an_unnamed_length(int bad) {
    int rows[2][2] = {{1, 2}, {3, bad + 4}};
    use(corner(2, rows));
}

// case unset_in_a_struct_list uninitialized
struct point { int x, y; };
void unset_in_a_struct_list(int bad) {
    int x, y = 2;
    if (!bad) x = 1;
    struct point p = {.x = x, .y = y};
    use(p.y);
    use(p.x); // <-
}

// case unset_in_an_array_list uninitialized
void unset_in_an_array_list(int bad) {
    double x;
    if (!bad) x = 1;
    double rows[2][2] = {{1, 2}, {x, 4}};
    keep(rows);
    use(rows[1][1] > 0);
    use(rows[opaque(1)][0] > 0); // <-
}

// case unset_in_a_returned_literal uninitialized
static struct point make_point(int bad) {
    int y;
    if (!bad) y = 1;
    return (struct point){3, y};
}
void unset_in_a_returned_literal(int bad) {
    struct point *p = malloc(sizeof *p);
    *p = make_point(bad);
    use(p->x);
    use(p->y); // <-
    free(p);
}

// case unset_in_a_list_is_only_copied
void unset_in_a_list_is_only_copied(int bad) {
    for (int round = 0; round < 2; round++) {
        int value;
        if (round > bad) value = opaque((int)0xFBFBFBFB);
        struct point p = {round, value};
        struct { int value; signed char small; } mixed = {value, (signed char)opaque(-5)};
        use(mixed.small + (p.x ? p.y : 0));
    }
}

// case selected_text_starts_a_sum
void selected_text_starts_a_sum(int bad) {
    const char *name = _Generic(bad, int: "int", default: "other") + opaque(1);
    const char *word = __builtin_choose_expr(1, _Generic(bad, int: "nested"), 0) + opaque(2);
    use(*name + *word);
}
