/* One fault a case, with what its report must say. See internal/faultcases for the form. */
#include "prelude.h"

struct pair { long first, second; };
struct account { char name[8]; int admin; };

// case index_names_its_bound out-of-bounds
// says index 8 is out of bounds in 'a[7 + bad]': 'a' has 8 elements
// says note: declared here
void index_names_its_bound(int bad) {
    int a[8] = {0};
    a[7 + bad] = 1; // <-
    use(a[7]);
}

// case heap_distance out-of-bounds
// says 'p[9 + 6 * bad]' reads 1 byte, 5 bytes past a 10-byte block
// says note: allocated here
void heap_distance(int bad) {
    char *p = calloc(10, 1);
    use(p[9 + 6 * bad]); // <-
    free(p);
}

// case straddles_the_end out-of-bounds
// says running 2 bytes past
void straddles_the_end(int bad) {
    int *p = calloc(bad ? 10 : 12, 1);
    use(p[2]); // <-
    free(p);
}

// case callers_are_listed out-of-bounds
// says note: called from middle
// says note: called from callers_are_listed
static void inner(short *p, int n) {
    while (n--)
        *p++ = 7; // <-
}
static void middle(short *p, int n) { use(0), inner(p, n); }
void callers_are_listed(int bad) {
    short a[5];
    middle(a, 5 + bad);
}

// case row_into_next out-of-bounds
void row_into_next(int bad) {
    int grid[3][4] = {{0}};
    use(grid[1][opaque(3 + bad)]); // <-
}

// case member_through_parameter out-of-bounds
static void rename_to(char *name, const char *text) {
    strcpy(name, text); // <-
}
void member_through_parameter(int bad) {
    struct account a = {"", 0};
    rename_to(a.name, bad ? "ninechars" : "seven..");
    use(a.admin);
}

// case lands_in_another_block out-of-bounds
void lands_in_another_block(int bad) {
    char *a = calloc(300, 1), *b = calloc(300, 1);
    char *p = a + opaque(bad ? (int)((uintptr_t)b - (uintptr_t)a) : 1);
    *p = 1; // <-
    free(a), free(b);
}

// case before_exported out-of-bounds
int exported[4] = {1, 2, 3, 4};
void before_exported(int bad) {
    int *volatile start = exported, *p = start + 1 - bad;
    use(*--p); // <-
}

// case past_a_literal out-of-bounds
// says the 4-byte literal "abc"
void past_a_literal(int bad) {
    const char *volatile text = "abc";
    use(text[3 + bad]); // <-
}

// case past_a_compound_literal out-of-bounds
void past_a_compound_literal(int bad) {
    int *p = (int[]){1, 2, 3};
    use(p[opaque(2 + bad)]); // <-
}

// case past_a_large_block out-of-bounds
void past_a_large_block(int bad) {
    char *p = realloc(calloc(300000, 1), 3000001);
    p[3000000 + bad] = 1; // <-
    use(p[299999]);
    free(p);
}

// case freed_long_ago use-after-free
// says note: freed here
void freed_long_ago(int bad) {
    struct pair *p = calloc(1, sizeof *p), *others[1000];
    if (bad)
        free(p);
    for (int i = 0; i < 1000; i++)
        others[i] = calloc(1, sizeof *p);
    use(p->second); // <-
    for (int i = 0; i < 1000; i++)
        free(others[i]);
    free(p);
}

// case freed_large use-after-free
void freed_large(int bad) {
    int *p = calloc(1 << 20, sizeof *p);
    use(p[opaque(500000)]);
    if (bad)
        free(p);
    use(p[opaque(500000)]); // <-
    free(p);
}

// case freed_by_the_value use-after-free
static long release(void *p) { return free(p), 1; }
void freed_by_the_value(int bad) {
    struct pair *p = malloc(sizeof *p);
    p->first = release(bad ? p : NULL); // <-
    free(p);
}

// case returned_local use-after-scope
// says the 4-byte object 'local' after its scope ended
static int *address_of_local(int *other) {
    int local = 1, *volatile p = other ? other : &local;
    return p;
}
void returned_local(int bad) {
    int own = 1;
    use(*address_of_local(bad ? NULL : &own)); // <-
}

// case returned_alloca use-after-scope
static char *from_alloca(char *other) {
    char *first = alloca(8), *second = alloca(8);
    *first = *second = 1;
    return other ? other : first;
}
void returned_alloca(int bad) {
    char own = 1;
    use(*from_alloca(bad ? NULL : &own)); // <-
}

// case null_function null-dereference
// says 'call' is null
void null_function(int bad) {
    void (*call)(long) = opaque(bad) ? NULL : use;
    call(1); // <-
}

// case crash_in_unchecked_code null-dereference
// says fatal signal SIGSEGV
// says note: called from main
void crash_in_unchecked_code(int bad) {
    int one = 1;
    use(unchecked_read(bad ? NULL : &one)); // <-
}

// case unset_after_copies uninitialized
// says 'second' is used uninitialized
void unset_after_copies(int bad) {
    int *p = malloc(2 * sizeof *p), first, second;
    if (!bad)
        p[0] = 1;
    first = p[0];
    keep(p);
    p[1] = first;
    second = p[1];
    keep(p);
    use(second); // <-
    free(p);
}

// case unset_after_widening uninitialized
void unset_after_widening(int bad) {
    struct { int given, optional; } *in = malloc(sizeof *in);
    struct { long long given, optional; } *out = malloc(sizeof *out);
    in->given = -5;
    out->given = in->given;
    out->optional = in->optional;
    keep(out);
    use(bad ? out->optional > 0 : out->given); // <-
    free(in), free(out);
}

// case unset_pointer uninitialized
void unset_pointer(int bad) {
    int one = 1, *p;
    if (opaque(!bad))
        p = &one;
    use(*p); // <-
}

// case unset_in_each_round uninitialized
void unset_in_each_round(int bad) {
    for (int i = 0; i < 2; i++) {
        double x;
        if (i == 0 || !bad)
            x = 1;
        use(x > 0); // <-
    }
}

// case unset_past_a_jump uninitialized
void unset_past_a_jump(int bad) {
    if (opaque(bad))
        goto out;
    int status = 1;
out:
    use(status); // <-
}

// case unset_member_by_value uninitialized
static struct pair make_pair(int whole) {
    struct pair p;
    p.first = 1;
    if (whole)
        p.second = 2;
    return p;
}
static long add_pair(struct pair p) {
    return p.first + p.second; // <-
}
void unset_member_by_value(int bad) { use(add_pair(make_pair(opaque(!bad)))); }

// case unset_element_of_plain_array uninitialized
void unset_element_of_plain_array(int bad) {
    char marks[4];
    for (int i = 0; i < 4; i++)
        if (i != 1 || !bad)
            marks[i] = 1;
    use(marks[opaque(1)]); // <-
}

// case unset_flag uninitialized
void unset_flag(int bad) {
    struct { char before; _Bool on; char after; } *s = malloc(sizeof *s);
    s->before = s->after = 1;
    if (!bad)
        s->on = 1;
    if (s->on) // <-
        use(1);
    free(s);
}

// case unset_where_a_library_stopped uninitialized
void unset_where_a_library_stopped(int bad) {
    int numbers[10];
    unchecked_fill(numbers, 1, (bad ? 5 : 10) * sizeof *numbers);
    use(numbers[7]); // <-
}

// case overflow_shows_operands signed-overflow
// says 2147483647 + 1 does not fit in int
void overflow_shows_operands(int bad) {
    int n = opaque(INT_MAX - 1 + bad);
    n++; // <-
    use(n);
}

// case overflow_in_product signed-overflow
void overflow_in_product(int bad) {
    long long n = 1LL << (31 + opaque(bad));
    use(n * n > 0); // <-
}

// case overflow_in_negation signed-overflow
void overflow_in_negation(int bad) {
    use(-opaque(INT_MIN + !bad)); // <-
}

// case overflow_in_quotient signed-overflow
void overflow_in_quotient(int bad) {
    use(opaque(INT_MIN + !bad) / opaque(-1)); // <-
}

// case negative_count shift
// says shifts by -1, but unsigned int has 32 bits
void negative_count(int bad) {
    unsigned bits = 8;
    bits >>= opaque(-bad); // <-
    use(bits);
}

// case bits_shifted_out shift
void bits_shifted_out(int bad) {
    use(opaque(3) << opaque(29 + bad)); // <-
}

// case implicit_conversion float-conversion
// says is 256, which does not fit in unsigned char
void implicit_conversion(int bad) {
    unsigned char level = 255;
    level += opaque(bad) ? 1.0 : 0.9; // <-
    use(level);
}

// case not_a_number float-conversion
void not_a_number(int bad) {
    double d = opaque(bad) ? NAN : -2147483648.9;
    int n = d; // <-
    use(n);
}

// case lost_list leak
// says 32 bytes in 2 blocks
void lost_list(int bad) {
    static void **head;
    for (int i = 0; i < 2; i++) {
        void **node = malloc(16); // <-
        *node = head;
        head = node;
    }
    keep(&head);
    if (bad)
        head = NULL;
}

// case allocated_through_a_hook uninitialized
// says note: allocated here
static struct { void *(*allocate)(size_t); void (*release)(void *); } hooks = {malloc, free};
void allocated_through_a_hook(int bad) {
    unsigned *p = hooks.allocate(8);
    p[bad] = 1;
    use(p[0] + (hooks.allocate == malloc)); // <-
    hooks.release(p);
}

// case fault_in_a_thread out-of-bounds
static void *work(void *bad) {
    int a[2] = {0}, *volatile p = a;
    use(p[1 + (bad != NULL)]); // <-
    return NULL;
}
void fault_in_a_thread(int bad) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, bad ? &thread : NULL);
    pthread_join(thread, NULL);
}

// case member_through_result out-of-bounds
static char *name_of(struct account *a) { return a->name; }
void member_through_result(int bad) {
    struct account a = {"", 0};
    name_of(&a)[opaque(7 + bad)] = 1; // <-
}

// case member_through_static_pointer out-of-bounds
static char *cursor;
static void put(char c) {
    *cursor++ = c; // <-
}
void member_through_static_pointer(int bad) {
    struct account a = {"", 0};
    cursor = a.name;
    for (int i = 0; i < 8 + bad; i++)
        put('x');
}

// case small_steps_meet_the_guard out-of-bounds
void small_steps_meet_the_guard(int bad) {
    long *p = calloc(6, sizeof *p), sum = 0;
    for (int i = 0; i < 6 + bad; i += 2)
        sum += p[i]; // <-
    use(sum);
    free(p);
}

// case unsigned_index_wraps out-of-bounds
void unsigned_index_wraps(int bad) {
    int *p = calloc(4, sizeof *p);
    unsigned i = opaque(!bad);
    use(p[i] + 1), p[i] = 1;
    p[i] = 2;
    i--;
    use(p[i]); // <-
    free(p);
}

// case unset_pointer_is_indexed uninitialized
// says 'holder->items'
void unset_pointer_is_indexed(int bad) {
    int items[40] = {0};
    struct { int *items; } *holder = malloc(sizeof *holder);
    if (!bad)
        holder->items = items;
    use(holder->items[opaque(30)]); // <-
    free(holder);
}

// case loan_is_left_unset uninitialized
// says 'x' is used uninitialized
static void set_unless(int *out, int skip) {
    if (!skip)
        *out = 1;
}
void loan_is_left_unset(int bad) {
    int x;
    set_unless(&x, bad);
    use(x); // <-
}

// case loan_is_read_unset uninitialized
static int successor(const short *in) {
    return *in + 1; // <-
}
void loan_is_read_unset(int bad) {
    short x;
    if (!bad)
        x = 1;
    use(successor(&x));
}

// case loan_is_overrun out-of-bounds
// says 'x'
static void set_at(int *out, int i) {
    out[i] = 1; // <-
}
void loan_is_overrun(int bad) {
    int x = 0;
    set_at(&x, bad);
    use(x);
}

// case pointer_kept_by_a_callee use-after-scope
static int *remembered;
static void remember(int *p) { remembered = p + 0; }
static void pass_on(void *p) { remember(p); }
void pointer_kept_by_a_callee(int bad) {
    int outer = 1;
    pass_on(&outer);
    if (bad) {
        int inner = 2;
        pass_on(&inner);
    }
    use(*remembered); // <-
}

// case sum_leaps_into_a_library_call out-of-bounds
void fill_far(char *p, long offset) {
    memset(p + offset, 0, 1); // <-
}
void sum_leaps_into_a_library_call(int bad) {
    char *blocks[40];
    for (int i = 0; i < 40; i++)
        blocks[i] = malloc(16);
    fill_far(blocks[0], opaque(bad ? 32 * 20 : 15));
    for (int i = 0; i < 40; i++)
        free(blocks[i]);
}

// case long_local_is_fresh_each_time uninitialized
static void use_long_local(int size, int written, int read) {
    int a[size];
    for (int i = 0; i < written; i++)
        a[i] = i;
    keep(a);
    use(a[read]); // <-
}
void long_local_is_fresh_each_time(int bad) {
    for (int i = 0; i < 40; i++)
        use_long_local(9000 + i % 3 * 100, 9000, 8999);
    use_long_local(9100, 5000, 4999 + bad);
}

// case long_local_keeps_its_guard out-of-bounds
static void walk_long_local(int size, int steps) {
    char a[size], *p = a;
    while (steps--)
        *p++ = 1; // <-
    keep(a);
}
void long_local_keeps_its_guard(int bad) {
    for (int i = 0; i < 40; i++)
        walk_long_local(20000, 10);
    walk_long_local(19000, 19000 + bad);
}

// case negative_length out-of-bounds
// says 'n - bad' is -1, which is no length for the array 'a'
void negative_length(int bad) {
    int n = opaque(0);
    char a[n - bad]; // <-
    keep(a);
}

// case straddles_the_start_of_a_member out-of-bounds
void straddles_the_start_of_a_member(int bad) {
    struct { char first[8], second[8]; } s = {"", ""};
    char *p = s.second;
    use(*(int *)(p - 2 * bad)); // <-
}

// case sum_leaps_off_a_literal out-of-bounds
void sum_leaps_off_a_literal(int bad) {
    const char *p = &"short"[opaque(bad ? 200 : 2)];
    use(*p); // <-
}

// case fetch_past_the_end out-of-bounds
// says memcpy reads 8 bytes through 'p' at offset 3, running 1 byte past a 10-byte block
// says note: called from fetch_past_the_end
static uint64_t fetch_word(const void *p) {
    uint64_t word;
    memcpy(&word, p, sizeof word); // <-
    return word;
}
void fetch_past_the_end(int bad) {
    char *p = calloc(10, 1);
    use(fetch_word(p + 2 + bad) != 0);
    free(p);
}

// case fetch_before_the_start out-of-bounds
// says 1 byte before
void fetch_before_the_start(int bad) {
    char *p = calloc(10, 1);
    float real;
    memmove(&real, p - bad, sizeof real); // <-
    use(real > 1);
    free(p);
}

// case fetch_past_a_member out-of-bounds
// says where 3 of the array's 8 bytes are left
void fetch_past_a_member(int bad) {
    struct account a = {"", 0};
    int number;
    memcpy(&number, a.name + 4 + bad, sizeof number); // <-
    use(number);
}

// case fetch_from_another_block out-of-bounds
void fetch_from_another_block(int bad) {
    char *blocks[40], *pointer;
    for (int i = 0; i < 40; i++)
        blocks[i] = calloc(112, 1);
    char *first = blocks[0];
    memcpy(&pointer, first + opaque(bad ? 1024 : 8), sizeof pointer); // <-
    keep(pointer);
    for (int i = 0; i < 40; i++)
        free(blocks[i]);
}

// case fetch_through_null null-dereference
void fetch_through_null(int bad) {
    short value;
    const char *p = opaque(bad) ? NULL : "abc";
    memcpy(&value, p + 2, sizeof value); // <-
    use(value);
}

// case fetched_value_is_unset uninitialized
void fetched_value_is_unset(int bad) {
    char *p = malloc(32);
    int number;
    memset(p, 0, bad ? 4 : 8);
    memcpy(&number, p + 4, sizeof number);
    use(number); // <-
    free(p);
}

// case second_fault_of_a_site use-after-free
static int first_of(const int *p) {
    return *p > 0; /* bist:ignore uninitialized */ // <-
}
void second_fault_of_a_site(int bad) {
    int *fresh = malloc(sizeof *fresh), *old = calloc(1, sizeof *old);
    for (int i = 0; i < 3 * bad; i++)
        use(first_of(fresh));
    if (bad)
        free(old);
    use(first_of(old));
    free(fresh), free(old);
}

// case helpers_are_listed out-of-bounds
// says note: called from second_of
// says note: called from sum_of_two
// says note: called from walk_pairs
// says note: called from helpers_are_listed
static int element_at(const int *p, int i) {
    return p[i]; // <-
}
static int second_of(const int *p) { return element_at(p, 1); }
static int sum_of_two(const int *p) { return element_at(p, 0) + second_of(p); }
static void walk_pairs(const int *p, int n) {
    for (int i = 0; i < n; i++)
        use(sum_of_two(p + i));
}
void helpers_are_listed(int bad) {
    int a[4] = {0};
    use(second_of(a));
    walk_pairs(a, 3 + bad);
}

// case helper_calls_the_library out-of-bounds
// says where 8 of the array's 8 bytes are left
// says note: called from clear_twice
// says note: called from helper_calls_the_library
static void clear_text(char *text, size_t n) {
    if (n > 100)
        abort();
    memset(text, 0, n); // <-
}
static void clear_twice(char *text, size_t n) { clear_text(text, 1), clear_text(text, n); }
void helper_calls_the_library(int bad) {
    struct account a = {"", 0};
    for (int i = 0; i < 1000; i++)
        clear_twice(a.name, i == 999 ? 8 + bad : 2);
    use(a.admin);
}

// case crash_in_a_helper out-of-bounds
// says in or after this call of peek_at
// says note: called from main
static int peek_at(const volatile int *p) { return *p; }
void crash_in_a_helper(int bad) {
    int one = opaque(1);
    use(peek_at(bad ? (int *)0x7000 : &one)); // <-
}

// case leap_goes_either_way out-of-bounds
void leap_goes_either_way(int bad) {
    int *blocks[40];
    for (int i = 0; i < 40; i++)
        blocks[i] = calloc(28, sizeof(int));
    int *p = blocks[20];
    for (int i = 0; i < 10; i++) {
        p += opaque(i % 2 ? -20 - 32 * (bad && i == 9) : 20);
        use(*p); // <-
    }
    for (int i = 0; i < 40; i++)
        free(blocks[i]);
}

// case fetch_fails_after_a_round_trip out-of-bounds
static int fetch_after_trip(const char *start, int out, int back) {
    const char *p = start + out;
    int number;
    p -= back;
    if (!out)
        return *p;
    memcpy(&number, p, sizeof number); // <-
    return number;
}
void fetch_fails_after_a_round_trip(int bad) {
    char *p = calloc(100, 1);
    use(fetch_after_trip(p, opaque(4000), opaque(4000)));
    use(fetch_after_trip(p, opaque(96 + 2 * bad), opaque(0)));
    free(p);
}

// case result_parameter_is_left_unset uninitialized
static int halve(int n, long *half) {
    if (n % 2 || !half)
        return 0;
    *half = n / 2;
    return 1;
}
static int halve_again(int n, long *half) { return halve(n, half); }
void result_parameter_is_left_unset(int bad) {
    for (int i = 0; i < 3; i++) {
        long half;
        halve_again(opaque(4 + (bad && i == 2)), &half);
        use(half); // <-
    }
}

// case result_parameter_takes_an_unset_value uninitialized
static void take_first(const float *from, float *to) { *to = *from; }
void result_parameter_takes_an_unset_value(int bad) {
    float *p = bad ? malloc(sizeof *p) : calloc(1, sizeof *p), first = 1;
    take_first(p, &first);
    use(first > 0); // <-
    free(p);
}

// case parameter_adds_to_an_unset_value uninitialized
static void add_to(int *sum, int n) {
    *sum += n; // <-
}
void parameter_adds_to_an_unset_value(int bad) {
    int sum;
    if (!bad)
        sum = 0;
    add_to(&sum, 1);
    keep(NULL);
}

// case parameter_is_wider_than_its_variable out-of-bounds
static void set_wide(long long *p) {
    *p = 1; // <-
}
void parameter_is_wider_than_its_variable(int bad) {
    long long wide;
    int narrow;
    if (bad)
        set_wide((long long *)&narrow);
    set_wide(&wide);
    use(wide);
}

// case one_of_many_locals_has_ended use-after-scope
// says 'q3'
#define FOUR_LOCALS(x) int x##0[2] = {0}, x##1[40]; const short x##2[1] = {1}, x##3[3] = {2}; keep(x##0), keep(x##2), keep(x##3); if (opaque(0)) keep(x##1);
void one_of_many_locals_has_ended(int bad) {
    const short *last = NULL;
    for (int i = 0; i < 3; i++) {
        FOUR_LOCALS(m) FOUR_LOCALS(n) FOUR_LOCALS(o)
        if (i == 1)
            continue;
        FOUR_LOCALS(p) FOUR_LOCALS(q)
        last = q3;
        use(*last);
    }
    if (bad)
        use(*last); // <-
}

// case fetched_word_is_unset_among_set_ones uninitialized
void fetched_word_is_unset_among_set_ones(int bad) {
    int *p = malloc(4 * sizeof *p), number;
    p[0] = p[2] = p[3] = 1;
    if (!bad)
        p[1] = 1;
    memcpy(&number, p + 1, sizeof number);
    use(number); // <-
    free(p);
}
