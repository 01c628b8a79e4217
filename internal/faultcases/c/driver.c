/* Usage: program CASE 0|1. It prints a digest of the values that the case used. */
#include "prelude.h"

static unsigned long digest;

void use(long value) { digest = digest * 1000003 + (unsigned long)value; }
void keep(const void *pointer) { (void)pointer; }
int opaque(int value) { return value; }
void copy_text(char *to, const char *from) { strcpy(to, from); }

#define CASE(name) void name(int bad);
#include "cases.inc"
#undef CASE

static const struct {
    const char *name;
    void (*run)(int bad);
} cases[] = {
#define CASE(name) {#name, name},
#include "cases.inc"
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(cases[i].name, argv[1])) {
            cases[i].run(atoi(argv[2]));
            printf("%lu\n", digest);
            return 0;
        }
    return 2;
}
