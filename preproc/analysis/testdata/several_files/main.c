#include <stdlib.h>

extern int enabled, *shared;
int parse(int *out), total(const int *values, int n), peek(void);
void stop(void), drop(char *), run(void (*)(int *), int *);

static void show(int *p) { exit(*p); } // want uninitialized

int main(int argc, char **argv) {
    int checked, ignored, by_constant, values[4], for_callback, for_global;
    char *text = malloc(4);
    if (parse(&checked) != 0)
        stop();
    parse(&ignored);
    if (enabled)
        by_constant = 1;
    values[0] = values[1] = checked + by_constant;
    drop(text);
    shared = &for_global;
    switch (argc) {
    case 1: return ignored; // want warning uninitialized
    case 2: return total(values, 2);
    case 3: return total(values, 3);
    case 4: return *text; // want use-after-free
    case 5: return peek();
    }
    run(show, &for_callback);
}
