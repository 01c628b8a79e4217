// Doubt silences what a branch may be guarding, but no branch can guard these.
#include <setjmp.h>

struct state { int depth; jmp_buf back; };
int next(struct state *);
void use(int), check_arguments(void), fatal(const char *);

void saved_across_setjmp(struct state *s) {
    int old;
    if (!setjmp(s->back))
        next(s);
    s->depth = old; // want uninitialized
}

void after_a_call_that_may_not_return(void) {
    int never;
    check_arguments();
    use(never); // want warning uninitialized
    use(never);
}

void flag_with_one_value(const char *mode, struct state *s) {
    int exclusive;
    for (; *mode; mode++)
        if (*mode == 'x')
            exclusive = 1;
        else if (*mode == 'r')
            s->depth = 1;
    if (next(s) || next(s) || s->depth == 0)
        return;
    if (exclusive) // want warning uninitialized
        use(1);
}

int set_before_the_jump(struct state *s) {
    int x;
    if (setjmp(s->back))
        return x;
    x = 1;
    return next(s);
}

int only_to_please_the_compiler(int bad) {
    int x;
    if (bad) {
        fatal("bad");
        return x;
    }
    return 0;
}
