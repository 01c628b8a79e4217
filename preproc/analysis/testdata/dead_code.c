// A fault in code that the program cannot reach is no finding.
#include <string.h>

#define MODE "release"
void use(int), fatal(const char *);

static void store(int mode) {
    int *p = 0;
    if (mode == 3)
        *p = 1;
}

static int pick(int kind) {
    int x;
    switch (kind) {
    case 0: return 1;
    case 1: return 2;
    default: return x;
    }
}

static int divide(int mode) {
    int zero = 0;
    return mode == 2 ? 1 / zero : 1; // want error divide-by-zero
}

static void give_up(void) { fatal("no"); }

int callers(void) {
    store(1);
    store(2);
    return pick(0) + pick(1) + divide(1) + divide(2);
}

void chosen_by_a_macro(void) {
    int x, y;
    if (strcmp(MODE, "debug") <= 0)
        use(x);
    if (!strcmp(MODE, "release"))
        use(y); // want error uninitialized
}

void after_a_wrapper(int n) {
    int x;
    if (n)
        x = 1;
    else
        give_up();
    use(x);
}
