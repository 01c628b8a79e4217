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
