/* Correct C that a rewriter or a runtime could change or accuse. See internal/faultcases for the form. */
#include "prelude.h"

struct pair { long first, second; };

// case comma_and_conditional_values
static int global;
void comma_and_conditional_values(int bad) {
    int a[3] = {4, 5, 6}, x;
    global = (use(1), a[opaque(1)]);
    x = opaque(0) ?: a[2];
    use(global + x + (opaque(1) ? a : a + 1)[1] + 2 [a]);
    use(({ int y = a[0]; if (y) y++; ({ y * 2; }); }));
}

// case order_of_evaluation
static int step(void) { return ++global; }
void order_of_evaluation(int bad) {
    int a[4] = {0};
    global = 0;
    a[global] = step();
    use(a[0] * 10 + a[1]);
    use(global + step());
    use(step() * 10 - step());
}

// case bit_fields_promote
void bit_fields_promote(int bad) {
    struct { unsigned small : 3; int sign : 2; unsigned long long wide : 40; } *s = malloc(sizeof *s);
    s->small = 0, s->sign = -1, s->wide = 5;
    use(s->small - 1 < 0);
    use((s->small = opaque(15)) - 8 < 0);
    use(s->small++ + s->sign-- + (long)(s->wide << 2));
    use(s->small + s->sign);
    free(s);
}

// case punning_through_a_union
void punning_through_a_union(int bad) {
    union word { float real; uint32_t bits; unsigned char bytes[4]; } *w = malloc(sizeof *w), plain;
    w->real = 1.5f;
    use(w->bits);
    for (unsigned value = 0; value < 256; value++) {
        plain.bits = value * 0x01000100u;
        use(plain.bytes[1] + plain.bytes[3]);
    }
    free(w);
}

// case temporaries_live_long_enough
struct text { char letters[8]; };
static struct text make_text(void) { return (struct text){"abc"}; }
static long sum_pair(const struct pair *p) { return p->first + p->second; }
void temporaries_live_long_enough(int bad) {
    for (int i = 0; i < 3; i++) {
        struct pair *p = &(struct pair){i, opaque(2)};
        p->first += opaque(1) + sum_pair(&(struct pair){3, 4});
        use(sum_pair(p) + (long)strlen(make_text().letters) + make_text().letters[i]);
    }
}

// case jumps_around_declarations
void jumps_around_declarations(int bad) {
    int *earlier = NULL, rounds = 0;
    switch (opaque(1)) {
        int skipped[2];
    case 1:
        skipped[0] = 3, keep(skipped), use(skipped[0]);
    }
again:;
    if (earlier)
        use(*earlier);
    int value = 7;
    earlier = &value;
    if (rounds++ < 2)
        goto again;
    static void *const targets[] = {&&first, &&second};
    goto *targets[opaque(0)];
first: {
    int inside = 1;
    keep(&inside);
    goto *targets[inside];
}
second:;
    struct ring { struct ring *next; } alone = {&alone};
    use(alone.next == &alone);
}

// case several_declarators
void several_declarators(int bad) {
    int a = opaque(1), *p = &a, b[] = {*p, a + 1}, c = b[1], unset, *q = b;
    for (int i = 0, *at = &i, n[2] = {1, 2}; *at < 2; ++*at)
        use(n[i] + q[i] + c);
    static int table[] = {1, 2, [5] = 6}, *last = &table[5];
    static const char *const names[] = {"one", "two"};
    unset = *last;
    use(unset + sizeof table / sizeof *table + strlen(names[opaque(1)]) + (names[0] == names[0]));
}

// case variable_arrays
static long trace(int n, long m[n][n]) {
    long total = 0;
    for (int i = 0; i < n; i++)
        total += m[i][i];
    return total;
}
void variable_arrays(int bad) {
    int n = opaque(3), calls = 0;
    keep(&n);
    long m[n][(calls++, n)], *flat = &m[0][0];
    for (int i = 0; i < n * n; i++)
        flat[i] = i;
    typedef char row[n++];
    use(trace(3, m) + sizeof m + sizeof(row) + calls + n);
}

// case generic_and_variadic
static long add_all(int count, ...) {
    va_list list, again;
    va_start(list, count);
    va_copy(again, list);
    keep(&count);
    long total = va_arg(again, struct pair).second;
    va_end(again);
    total += va_arg(list, struct pair).first + va_arg(list, int);
    va_end(list);
    return total;
}
void generic_and_variadic(int bad) {
    short s = 2;
    keep(&s);
    _Generic(s, short: s, default: global) = 3;
    use(add_all(2, (struct pair){1, 2}, _Generic(s + s, int: s * 2, default: 0)));
    use(__builtin_choose_expr(sizeof s == 2, s + 1, (void)0) + __builtin_types_compatible_p(__typeof__(s), short));
}

// case opaque_types
void opaque_types(int bad) {
    typedef int quad __attribute__((vector_size(16)));
    struct { quad q; _Complex double z; _Atomic int count; long double wide; } *s = malloc(sizeof *s);
    s->q = (quad){1, 2, 3, 4};
    s->q[1] += 5;
    s->z = 1;
    __imag__ s->z = 2;
    s->count = INT_MAX;
    s->count++;
    s->wide = 2.5L;
    uint64_t big = UINT32_MAX;
    use((s->q + s->q)[1] + (long)__imag__ s->z + s->count + (long)s->wide + (long)(__atomic_load_n(&big, __ATOMIC_RELAXED) + 1));
    free(s);
}

// case masks_and_copies_of_unset
void masks_and_copies_of_unset(int bad) {
    unsigned *word = malloc(3 * sizeof *word), spare, other;
    word[0] |= 1;
    word[1] = (word[1] & ~0xFu) | 5;
    spare = word[2];
    other = opaque(1) ? spare : word[2];
    word[2] = other;
    use((word[0] & 1) + (word[1] & 0xF));
    free(word);
}

// case every_short_value
void every_short_value(int bad) {
    for (long value = 65535; value >= 0; value--) {
        uint16_t *p = malloc(32), local[8];
        p[3] = local[3] = (uint16_t)value;
        uint16_t copy = p[3];
        p[9] = copy;
        use(p[9] + local[opaque(3)] + ((unsigned char *)p)[7]);
        free(p);
    }
}

// case marker_values_travel
struct colour { uint32_t bits; unsigned char alpha; };
static struct colour pass_colour(struct colour c) { return c; }
void marker_values_travel(int bad) {
    for (int value = 255; value >= 0; value--) {
        static struct colour palette;
        struct colour *a = malloc(64), *b = malloc(64), *c = malloc(64), local;
        palette = (struct colour){value * 0x01010101u, (unsigned char)value};
        *a = palette;
        local = *a;
        *b = pass_colour(local);
        memcpy(c, b, 5);
        use((long)a->bits + a->alpha + local.bits + local.alpha + b->bits + b->alpha + c->bits + c->alpha);
        free(a), free(b), free(c);
    }
}

// case constant_marker_values
void constant_marker_values(int bad) {
    uint32_t *p = malloc(32), whole[4] = {0xFBFBFBFB, 0xFAFAFAFA};
    uint64_t *q = malloc(32);
    p[0] = 0xFBFBFBFB;
    q[0] = 0xFBFBFBFB;
    keep(whole);
    use((long)p[0] + whole[0] + whole[1] + ((unsigned char *)q)[3]);
    free(p), free(q);
}

// case written_by_a_library
void written_by_a_library(int bad) {
    for (int value = 255; value >= 0; value--) {
        unsigned char *direct = malloc(64), *indirect = malloc(64), *through_pointer = malloc(64);
        struct unchecked_buffer buffer = {indirect, 64};
        void (*volatile fill)(void *, int, size_t) = unchecked_fill;
        unchecked_fill(direct, value, 16);
        unchecked_pour(&buffer, value, 16);
        fill(through_pointer, value, 16);
        use((long)direct[15] + ((uint32_t *)direct)[1] + indirect[15] + ((uint32_t *)indirect)[1] + through_pointer[15]);
        free(direct), free(indirect), free(through_pointer);
    }
}

// case random_data_in_any_width
void random_data_in_any_width(int bad) {
    uint64_t state = 1;
    long long total = 0;
    for (int round = 0; round < 100000; round++) {
        uint64_t *p = malloc(40);
        for (int i = 0; i < 3; i++)
            p[i] = state = state * 6364136223846793005u + 1442695040888963407u;
        if (round % 2)
            unchecked_random(p, 24);
        for (int i = 0; i < 12; i++) {
            uint16_t half;
            memcpy(&half, (char *)p + 2 * i, 2);
            total += half + ((unsigned char *)p)[2 * i + 1];
        }
        free(p);
    }
    use(total);
}

// case padding_is_not_unset
void padding_is_not_unset(int bad) {
    struct { char name[40]; int id; char flag; } record;
    FILE *sink = fopen("/dev/null", "w");
    strcpy(record.name, "a");
    record.id = 1, record.flag = 2;
    use(fwrite((char *)&record, sizeof record, 1, sink));
    fclose(sink);
}

// case pointers_leave_and_return
void pointers_leave_and_return(int bad) {
    int n = opaque(1000), *block = calloc(n, sizeof *block), *end = block + n;
    for (int *p = end; p > block;)
        *--p = 1;
    int *moved = malloc(n * sizeof *moved), *cursor = block + opaque(700);
    memcpy(moved, block, n * sizeof *moved);
    cursor = moved + (cursor - block);
    free(block);
    use(*cursor + cursor[opaque(-700)]);
    free(moved);
}

// case offsets_of_either_sign
void offsets_of_either_sign(int bad) {
    int *block = aligned_alloc(1 << 20, 1 << 20), *middle = block + 500;
    for (int i = 0; i < 1000; i++)
        block[i] = i;
    for (int round = 0; round < 2; round++)
        for (int i = -400; i < 400; i += 7) {
            int *p = middle + i;
            use(middle[i] + middle[-i] + *(middle - i) + *p + block[i + 400]);
        }
    free(block);
}

// case biased_pointers
struct window { const char *base; };
static long byte_at(const struct window *w, unsigned index) {
    const char *match = w->base + index;
    return w->base[index] + match[1];
}
void biased_pointers(int bad) {
    char *other = calloc(4000, 1), *source = calloc(4000, 1);
    /* Not C by the letter, but compressors and arrays that count from 1 do it. The base lies in the other block. */
    unsigned start = (unsigned)((uintptr_t)source - (uintptr_t)other) % 65536 - 100;
    const char *base = source - start, *match = base + start + 5;
    struct window w = {source - start};
    use(match[-1] + byte_at(&w, start));
    free(other), free(source);
}

// case member_to_container
struct named { int id; char name[4]; long tail; };
static long tail_of(char *name) { return ((struct named *)(name - offsetof(struct named, name)))->tail; }
static long tail_by_void(void *name) {
    struct named *whole = (void *)((char *)name - offsetof(struct named, name));
    return whole->tail;
}
void member_to_container(int bad) {
    struct named n = {1, "ab", 9};
    use(tail_of(n.name) + tail_by_void(n.name));
}

// case longjmp_leaves_nothing_behind
static jmp_buf recover;
static void fall(int depth) {
    char frame[3000], *extra = alloca(100);
    frame[0] = *extra = 1;
    keep(frame);
    if (!depth)
        longjmp(recover, 1);
    fall(depth - 1);
}
static long resident_pages(void) {
    long pages = 0;
    FILE *f = fopen("/proc/self/statm", "r");
    if (fscanf(f, "%*d %ld", &pages) != 1)
        abort();
    fclose(f);
    return pages;
}
void longjmp_leaves_nothing_behind(int bad) {
    int survivor = 5;
    long before = resident_pages();
    keep(&survivor);
    for (volatile int i = 0; i < 20000; i++)
        if (!setjmp(recover))
            fall(i % 5);
    use(survivor + (resident_pages() - before < 5000));
}

// case deep_recursion
static long descend(int depth, const int *above) {
    int here = depth;
    return depth ? descend(depth - 1, &here) + *above - here : 0;
}
void deep_recursion(int bad) { use(descend(20000, &(int){20001})); }

// case coroutines_interleave
#ifdef __GLIBC__ /* musl has no swapcontext */
static ucontext_t scheduler, tasks[2];
static void task(int id) {
    for (int round = 0; round < 3000; round++) {
        int mine[3] = {id, round};
        keep(mine);
        swapcontext(&tasks[id], &scheduler);
        use(mine[0] * mine[1]);
    }
}
void coroutines_interleave(int bad) {
    char on_stack[65536], *stacks[2] = {on_stack, malloc(65536)};
    for (int id = 0; id < 2; id++) {
        getcontext(&tasks[id]);
        tasks[id].uc_stack = (stack_t){.ss_sp = stacks[id], .ss_size = 65536};
        tasks[id].uc_link = &scheduler;
        makecontext(&tasks[id], (void (*)(void))task, 1, id);
    }
    for (int round = 0; round < 2 * 3001; round++)
        swapcontext(&scheduler, &tasks[round % 2]);
    free(stacks[1]);
}
#else
void coroutines_interleave(int bad) {}
#endif

// case signals_interrupt_anything
static volatile sig_atomic_t ticks;
static void tick(int number) {
    char text[8];
    int local = number;
    keep(&local);
    strcpy(text, "tick");
    ticks += text[0] == 't' && local == number;
}
void signals_interrupt_anything(int bad) {
    signal(SIGALRM, tick);
    ualarm(50, 50);
    while (ticks < 500) {
        char text[32];
        int local = 1;
        keep(&local);
        if (snprintf(text, sizeof text, "%d %s", local, "x") != 3)
            abort();
    }
    ualarm(0, 0);
}

// case threads_hand_blocks_over
static void *consume(void *block) {
    long total = 0;
    for (int i = 0; i < 200; i++) {
        long *own = malloc(48), local[2] = {i, *(long *)block};
        keep(local);
        total += *own = local[0] + local[1];
        free(own);
    }
    free(block);
    return (void *)total;
}
void threads_hand_blocks_over(int bad) {
    long before = resident_pages();
    for (int round = 0; round < 400; round++) {
        pthread_t threads[3];
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, consume, memcpy(malloc(20000), &(long){i}, sizeof(long)));
        for (int i = 0; i < 3; i++) {
            void *total;
            pthread_join(threads[i], &total);
            use((long)total);
        }
    }
    use(resident_pages() - before < 2500);
}

// case forked_child
void forked_child(int bad) {
    int *shared = calloc(1, sizeof *shared), status;
    if (!fork())
        _exit(++*shared + (malloc(10) != NULL));
    wait(&status);
    use(WEXITSTATUS(status) + *shared);
    free(shared);
}

// case the_allocator_keeps_its_promises
void the_allocator_keeps_its_promises(int bad) {
    for (size_t alignment = 32; alignment <= 1 << 20; alignment *= 8) {
        char *p = aligned_alloc(alignment, alignment);
        use((uintptr_t)p % alignment + (p[alignment - 1] = 1));
        free(p);
    }
    char *text = NULL;
    for (size_t size = 1; size < 5000000; size += size / 3 + 1) {
        text = realloc(text, size);
        text[size - 1] = (char)size;
        use(text[0]);
    }
    use((text = realloc(text, 1))[0]);
    free(text);
    errno = 0;
    use((malloc(SIZE_MAX / (size_t)opaque(1) - 8) == NULL) + (calloc(SIZE_MAX / 2, (size_t)opaque(4)) == NULL));
    _Alignas(64) char aligned[3];
    use((uintptr_t)aligned % 64);
}

// case callbacks_keep_the_call
static void count_up(int i) { use(opaque(i)); }
void callbacks_keep_the_call(int bad) { unchecked_call(count_up, 1000); }

// case reachable_at_exit
void reachable_at_exit(int bad) {
    static char *inside;
    static __thread void *own;
    inside = (char *)malloc(100) + 50;
    own = malloc(1);
    keep(&inside), keep(&own);
}

// case variable_record_by_its_tag
void variable_record_by_its_tag(int bad) {
#ifndef __clang__
    struct sized { int items[opaque(2)], last; };
    struct sized pair[2];
    pair[opaque(1)].last = 3;
    use(pair[1].last);
#endif
}

// case loans_keep_their_values
static int add_to(long *total, long n) { return (int)(*total += n); }
static void both(int *a, int *b) { *a += 1, *b *= 2; }
static void set_marker(unsigned *word, unsigned char *byte) { *word = 0xFBFBFBFB, *byte = 0xFB; }
static void point(const char **p, _Bool *truth) { *p = "text", *truth = 1; }
static char *step_over(char *p) { return p + 1; }
static void read_only(const double *p) { use((long)*p); }
static long by_parameter(long n) { return add_to(&n, 1), n; }
void loans_keep_their_values(int bad) {
    long total = 1, other = 2;
    int twice = 3;
    unsigned word;
    unsigned char byte;
    const char *text;
    _Bool truth;
    char letter = 'a', *past = step_over(&letter);
    const double fixed = 2.5;
    float real = 1;
    unsigned bits;
    add_to(&total, 2);
    other = add_to(&other, 5) + 1;
    both(&twice, &twice);
    set_marker(&word, &byte);
    point(&text, &truth);
    read_only(&fixed);
    past[-1]++;
    memcpy(&bits, &real, sizeof bits);
    if (total != 3 || other != 8 || twice != 8 || word != 0xFBFBFBFB || byte != 0xFB || text[1] != 'e' || !truth || letter != 'b' ||
        by_parameter(4) != 5 || bits != 0x3F800000 || *(unsigned char *)&byte != 0xFB)
        abort();
}

// case loan_survives_longjmp
static jmp_buf way_out;
static int successor_of(const volatile int *in) { return *in + 1; }
static void set_and_leave(int *out) { *out = 7, longjmp(way_out, 1); }
void loan_survives_longjmp(int bad) {
    int x = 0;
    keep(&way_out);
    if (!setjmp(way_out))
        set_and_leave(&x);
    else if (successor_of(&x) != 8)
        abort();
}

// case bounds_follow_the_latest_value
struct two_names { char first[4], second[12]; };
static char *chosen;
static char *choose(struct two_names *names, int whole) {
    if (whole)
        return (char *)names;
    return names->first;
}
static int move_on(struct two_names *names) { return chosen = names->first, 9; }
void bounds_follow_the_latest_value(int bad) {
    struct two_names names = {"", ""};
    choose(&names, 0)[3] = 1;
    choose(&names, 1)[opaque(10)] = 1;
    chosen = names.first;
    chosen = (char *)&names;
    chosen[opaque(10)] = 2;
    chosen = names.second;
    char *before = chosen;
    before[move_on(&names)] = 3;
}

// case checked_and_unchecked_callees_share_a_pointer
static void fill_checked(void *p, int value, size_t size) { memset(p, value, size); }
void checked_and_unchecked_callees_share_a_pointer(int bad) {
    for (int i = 0; i < 4; i++) {
        void (*fill)(void *, int, size_t) = opaque(i % 2) ? unchecked_fill : fill_checked;
        unsigned char *p = malloc(16);
        fill(p, 0xFB, 16);
        use(p[3] + 1);
        free(p);
    }
}

// case sums_start_at_any_array
static struct { unsigned char before[300], out[600]; int n; } source = {.n = 500};
static unsigned char rows[3][600];
static void sum_into_arrays(int n) {
    unsigned char copy[8], *member = &source.out[n], *row = &rows[1][n];
    const char *text = &"literal"[n % 7];
    memcpy(copy, &source.out[source.n - n], sizeof copy);
    memcpy(copy, &rows[2][n], sizeof copy);
    use(*member + *row + *text + copy[0]);
}
static void litter_the_stack(void *block) {
    void *volatile words[64];
    for (int i = 0; i < 64; i++)
        words[i] = block;
}
void sums_start_at_any_array(int bad) {
    void *block = malloc(8);
    litter_the_stack(block);
    sum_into_arrays(opaque(400));
    free(block);
}

// case result_of_a_copy_outlasts_the_call
static int value_at(const int *p) { return *p; }
void result_of_a_copy_outlasts_the_call(int bad) {
    int from = opaque(5), read, passed, written;
    use(*(int *)memcpy(&read, &from, sizeof from));
    use(value_at(memmove(&passed, &from, sizeof from)));
    *(int *)memset(&written, 0, sizeof written) = 7;
    use(written);
}

// case cleanup_runs_between_result_and_caller
static struct two_names tidied;
static void tidy(int *unused) { choose(&tidied, 0)[0] = 0; }
static char *choose_and_tidy(int whole) {
    int scope __attribute__((cleanup(tidy))) = 0;
    if (whole)
        return (char *)&tidied;
    return tidied.first;
}
void cleanup_runs_between_result_and_caller(int bad) { choose_and_tidy(opaque(1))[opaque(10)] = 1; }

// case members_lie_gigabytes_apart
struct vast { char before[sizeof(void *) == 8 ? 3000000000u : 1]; int n, a[4]; };
void fill_vast(struct vast *v, int i) { v->n = 1, v->a[i] = v->n + v->a[i + 1]; }
void members_lie_gigabytes_apart(int bad) {
    if (opaque(0))
        fill_vast(malloc(sizeof(struct vast)), opaque(1));
}

// case lent_number_is_taken_apart
void lent_number_is_taken_apart(int bad) {
    unsigned char bytes[8] = {0xFB, 0xFB, 0xFB, 0xFB, 1, 2, 3, 4};
    unsigned long long whole;
    unsigned half;
    unsigned short quarters[2];
    memcpy(&whole, bytes, sizeof whole);
    memcpy(&half, &whole, sizeof half);
    use(half % 7);
    memcpy(&half, bytes + 2, sizeof half);
    memcpy(quarters, &half, sizeof half);
    use(quarters[0] + 1);
}

// case address_is_kept_past_a_label
static int *kept_address;
static void keep_past_label(int *p) { kept_address = ({ goto last; last: p; }); }
void address_is_kept_past_a_label(int bad) {
    int x = 1;
    keep_past_label(&x);
    *kept_address = 2;
    use(x);
}

// case pointer_kept_by_a_length
static int *kept_by_length;
static int keep_and_count(int *p) { return kept_by_length = p, 1; }
static void takes_rows(int *p, int (*rows)[keep_and_count(p)]) { keep(rows); }
void pointer_kept_by_a_length(int bad) {
    int x = 1;
    takes_rows(&x, NULL);
    use(*kept_by_length);
}

// case long_sum_biases_a_pointer
void long_sum_biases_a_pointer(int bad) {
    char *other = calloc(4000, 1), *source = calloc(4000, 1);
    unsigned start = (unsigned)((uintptr_t)source - (uintptr_t)other) % 65536 - 100;
    struct window w = {source + opaque(40) - start - 39 - 1};
    use(byte_at(&w, start));
    free(other), free(source);
}

// case overwritten_stores_hold_markers
struct mixer { uint32_t a, b; union { uint32_t word; uint16_t halves[2]; } c; };
static __attribute__((pure, noinline)) uint32_t mixed(const struct mixer *m) { return m->a % 7; }
static uint32_t mix(struct mixer *m, const struct mixer *same, uint32_t value, int way) {
    uint32_t seen = 0;
    switch (way) {
    case 0: m->a = value; m->b = m->a ^ 1; m->a ^= m->b; m->a = value; break;
    case 1: m->a = value; seen = same->a % 7; m->a = 0; break;
    case 2: m->a = value; seen = mixed(m); m->a = 0; break;
    case 3: m->a = value - 1; m->a++; break;
    case 4: m->a = 0; m->c.word = value; seen = m->c.halves[1] % 7; m->c.word = 0; break;
    }
    return seen;
}
void overwritten_stores_hold_markers(int bad) {
    for (int way = 0; way < 5; way++) {
        struct mixer *m = malloc(sizeof *m);
        use(mix(m, m, (uint32_t)opaque((int)0xFBFBFBFB), opaque(way)));
        use(m->a % 11);
        free(m);
    }
}

// case variables_on_a_stack_in_the_heap
static void add_to_word(uint64_t *word) { *word += opaque(0); }
static void copy_markers_out(void) {
    uint64_t value = (uint32_t)opaque((int)0xFBFBFBFB) * 0x100000001ULL, *copy = malloc(sizeof *copy);
    double real;
    add_to_word(&value);
    memcpy(copy, &value, sizeof value);
    memcpy(&real, &value, sizeof real);
    use(*copy % 7 + (real < 0));
    free(copy);
}
void variables_on_a_stack_in_the_heap(int bad) {
#ifdef __x86_64__
    char *stack = malloc(1 << 16), *top = stack + (1 << 16);
    void (*body)(void) = copy_markers_out;
    __asm__ volatile("xchg %%rsp,%%rbx; call *%%rax; xchg %%rsp,%%rbx" : "+b"(top), "+a"(body) :
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
    free(stack);
#else
    copy_markers_out();
#endif
}

// case result_parameters_hold_markers
static void set_word(uint32_t *to, uint32_t value) { *to = value; }
static void set_constant(uint64_t *to) { *to = 0xFBFBFBFBFBFBFBFBu; }
static void set_if(uint32_t *to, int wanted) { if (wanted) *to = 1; }
static void raise_count(uint32_t *counter) { ++*counter; }
static __attribute__((noinline)) void result_markers_at(int depth, int way) {
    uint32_t marker = (uint32_t)opaque((int)0xFBFBFBFB), word, kept = marker, counter = marker - 1;
    uint64_t wide;
    if (depth) { /* each way has addresses of its own */
        result_markers_at(depth - 1, way);
        keep(NULL);
        return;
    }
    switch (way) {
    case 0: set_word(&word, marker), use(word % 7); break;
    case 1: set_constant(&wide), use((long)(wide % 7)); break;
    case 2: set_if(&kept, opaque(0)), use(kept % 7); break;
    case 3: raise_count(&counter), use(counter % 7); break;
    }
}
void result_parameters_hold_markers(int bad) {
    for (int way = 0; way < 4; way++)
        result_markers_at(way, way);
}

// case fetched_half_of_a_wide_value
void fetched_half_of_a_wide_value(int bad) {
    for (int shift = 0; shift <= 32; shift += 32) {
        uint64_t *p = malloc(2 * sizeof *p);
        uint32_t first, second;
        *p = (uint64_t)(uint32_t)opaque((int)0xFBFBFBFB) << shift;
        memcpy(&first, p, sizeof first), memcpy(&second, (char *)p + 4, sizeof second);
        use((first ^ second) % 7);
        free(p);
    }
}

// case small_number_is_read_by_bytes
void small_number_is_read_by_bytes(int bad) {
    for (int way = 0; way < 2; way++) {
        unsigned *p = malloc(4 * sizeof *p);
        if (way)
            *p = 0xFB;
        else
            *p = (unsigned char)opaque(0xFB);
        for (size_t i = 0; i < sizeof *p; i++)
            use(((unsigned char *)p)[i] % 7);
        free(p);
    }
}
