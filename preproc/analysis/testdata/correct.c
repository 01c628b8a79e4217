/* Correct code that needs path sense. Nothing here may be reported. */
#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

int input(void);
void use(long), fatal(const char *), keep(void *);
struct point { int x, y; };
struct options { int verbose; unsigned on : 1, level : 3; const char *name; };
struct node { struct node *next; int value; };
void update(struct options *);
int is_ready(const struct options *);

int member_twice(struct options *o) {
    int x;
    if (o->verbose)
        x = 1;
    update(o);
    return o->verbose ? x : 0;
}

int bit_field_twice(struct options *o) {
    int x;
    if (o->on)
        x = 1;
    o->level = 2;
    return o->on ? x : 0;
}

int call_twice(struct options *o) {
    int x;
    if (is_ready(o))
        x = 1;
    return is_ready(o) ? x : 0;
}

int string_twice(const char *s) {
    int x;
    if (strcmp(s, "a") == 0)
        x = 1;
    if (!strcmp(s, "a"))
        return x;
    return 0;
}

int float_twice(double d) {
    int x;
    if (d > 0.5)
        x = 1;
    return d > 0.7 ? x : 0;
}

int narrower_mask(int flags) {
    int x;
    if (flags & 3)
        x = 1;
    return flags & 1 ? x : 0;
}

int two_variables(int a, int b) {
    int x;
    if (a < b)
        x = 1;
    return b > a + 1 ? x : 0;
}

int stored_condition(int a, int b) {
    int x, both = a > 0 && b > 0;
    _Bool other = !(a || b);
    if (both || other)
        x = 1;
    return (a > 0 && b > 0) || (!a && !b) ? x : 0;
}

int all_ranges(int n) {
    int x;
    if (n > 0)
        x = 1;
    else if (n < 0)
        x = 2;
    else if (n == 0)
        x = 3;
    return x;
}

int all_orders(int a, int b) {
    int x;
    if (a < b)
        x = 1;
    if (a == b)
        x = 2;
    if (a > b)
        x = 3;
    return x;
}

int all_remainders(unsigned n) {
    int x;
    switch (n % 3) {
    case 0: x = 1; break;
    case 1: x = 2; break;
    case 2: x = 3; break;
    }
    return x;
}

int validated_choice(int c) {
    int x;
    if (c != '+' && c != '-' && c != '*')
        return 0;
    switch (c) {
    case '+': x = 1; break;
    case '-': x = 2; break;
    case '*': x = 3; break;
    }
    return x;
}

enum colour { RED, GREEN, BLUE };
int whole_enum(enum colour c) {
    int x;
    switch (c) {
    case RED: x = 1; break;
    case GREEN: x = 2; break;
    case BLUE: x = 3; break;
    }
    return x;
}

int whole_enum_by_ifs(enum colour c) {
    int x;
    if (c == RED)
        x = 1;
    else if (c == GREEN)
        x = 2;
    else if (c == BLUE)
        x = 3;
    return x;
}

int two_switches(int op) {
    int x;
    switch (op) {
    case 1: case 5: case 9: x = 1; break;
    default: break;
    }
    switch (op) {
    case 5: case 9: return x;
    }
    return 0;
}

int loop_must_run(int n) {
    int last;
    if (n < 1)
        return 0;
    for (int i = 0; i < n; i++)
        last = input();
    return last;
}

int unsigned_loop_must_run(size_t n) {
    int last;
    assert(n != 0);
    for (size_t i = 0; i < n; i++)
        last = input();
    return last;
}

int set_in_a_late_lap(void) {
    int x;
    for (int i = 0; i < 1000; i++)
        if (i == 900)
            x = input();
    return x;
}

int first_lap_sets(const int *a, int n) {
    int previous, rises = 0;
    for (int i = 0; i < n; i++) {
        if (i > 0 && a[i] > previous)
            rises++;
        previous = a[i];
    }
    return rises;
}

int until_done(void) {
    int x, done = 0;
    while (!done)
        if (input()) {
            x = 1;
            done = 1;
        }
    return x;
}

int count_guards(int n) {
    int x, count = 0;
    while (n--)
        if (input()) {
            x = n;
            count++;
        }
    return count ? x / count : 0;
}

int index_guards(const int *a, int n) {
    int x, i;
    for (i = 0; i < n; i++)
        if (a[i]) {
            x = a[i];
            break;
        }
    return i < n ? x : i == n ? 0 : 1;
}

int state_machine(void) {
    int state = 0, x;
    for (;;)
        switch (state) {
        case 0: state = input() ? 1 : 0; break;
        case 1: x = 4; state = 2; break;
        case 2: state = input() ? 3 : 2; break;
        default: return x;
        }
}

int filled_arrays(int n) {
    int a[300], m[40][40], b[64], *p = b, c[n + 1];
    for (int i = 299; i >= 0; i--)
        a[i] = i;
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 40; j++)
            m[i][j] = i;
    while (p < b + 64)
        *p++ = 0;
    c[0] = 1;
    for (int i = 1; i <= n; i++)
        c[i] = c[i - 1] * 2;
    return a[0] + a[299] + m[39][39] + m[20][5] + b[63] + c[n];
}

long fibonacci(void) {
    long f[90];
    f[0] = 0, f[1] = 1;
    for (int i = 2; i < 90; i++)
        f[i] = f[i - 1] + f[i - 2];
    return f[89];
}

int read_numbers(void) {
    int n, a[100], best;
    if (scanf("%d", &n) != 1 || n > 100)
        return 0;
    for (int i = 0; i < n; i++)
        scanf("%d", &a[i]);
    best = a[0];
    for (int i = 1; i < n; i++)
        best = a[i] > best ? a[i] : best;
    return best;
}

int stack_of_values(const char *s) {
    int stack[32], top = 0;
    for (; *s; s++)
        if (*s != '+' && top < 32)
            stack[top++] = *s;
        else if (top > 1)
            top--, stack[top - 1] += stack[top];
    return top ? stack[top - 1] : 0;
}

int copies_are_no_use(void) {
    struct point a, b;
    unsigned word;
    int x, y;
    y = x;
    (void)y;
    a.x = 1;
    b = a;
    word &= ~0xffu;
    word |= 5;
    return b.x + (word & 0xff);
}

int filled_by_others(int fd) {
    struct stat st;
    char buffer[16], other[4];
    struct iovec v = {other, sizeof other};
    int x, *p = (int *)((uintptr_t)&x & ~(uintptr_t)1);
    *p = 1;
    if (fstat(fd, &st) || read(fd, buffer, 16) < 1 || readv(fd, &v, 1) < 1)
        return 0;
    return st.st_mode + buffer[0] + other[0] + x;
}

static int *target;
static void set_target(void) { *target = 1; }
int through_a_global(void) {
    int x;
    target = &x;
    set_target();
    target = NULL;
    return x;
}

int either_target(int c) {
    int a, b, *p = c ? &a : &b;
    *p = 1;
    return c ? a : b;
}

static void fill(int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--)
        *va_arg(list, int *) = 0;
    va_end(list);
}
int through_varargs(void) {
    int a, b;
    fill(2, &a, &b);
    return a + b;
}

static jmp_buf recover;
int after_longjmp(void) {
    int x;
    if (setjmp(recover))
        return x;
    x = 1;
    return input();
}

int unseen_exit(FILE *f) {
    if (!f)
        fatal("no file");
    return fgetc(f);
}

static int only_with_flag(int flag) {
    int x;
    if (flag)
        x = 1;
    return x;
}
int callers_rule_it_out(void) { return only_with_flag(1); }

static int sum(const int *a, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += a[i];
    return total;
}
int null_with_no_length(int n) { return sum(NULL, 0) + sum(n ? &n : NULL, n != 0); }

struct node *build_list(int n) {
    struct node *head = NULL, *tail = NULL;
    while (n--) {
        struct node *item = calloc(1, sizeof *item);
        if (!item)
            exit(1);
        if (!head)
            head = item;
        else
            tail->next = item;
        tail = item;
    }
    return head;
}

void free_list(struct node *n) {
    for (struct node *next; n; n = next) {
        next = n->next;
        free(n);
    }
}

void build_and_free(void) {
    struct node *head = NULL;
    for (int i = 0; i < 3; i++) {
        struct node *item = malloc(sizeof *item);
        item->next = head;
        head = item;
    }
    free_list(head);
    free_list(build_list(input()));
}

void remove_value(struct node **head, int value) {
    struct node *previous = NULL, *n = *head;
    if (n && n->value == value) {
        *head = n->next;
        free(n);
        return;
    }
    while (n && n->value != value)
        previous = n, n = n->next;
    if (!n)
        return;
    previous->next = n->next;
    free(n);
}

void rows(int n) {
    int **m = malloc(n * sizeof *m);
    for (int i = 0; i < n; i++)
        m[i] = calloc(4, sizeof **m);
    for (int i = 0; i < n; i++)
        free(m[i]);
    free(m);
}

void stack_or_heap(size_t n) {
    char small[32], *p = n > sizeof small ? malloc(n) : small;
    if (!p)
        return;
    memset(p, 0, n);
    if (p != small)
        free(p);
}

int file_or_stdin(const char *path) {
    FILE *f = path ? fopen(path, "r") : stdin;
    if (!f)
        return -1;
    int c = fgetc(f);
    if (f != stdin)
        fclose(f);
    return c;
}

int cleanup(void) {
    char *a = NULL, *b = NULL;
    FILE *f = NULL;
    int rc = -1;
    if (!(a = malloc(4)) || !(b = malloc(4)) || !(f = fopen("x", "r")))
        goto out;
    rc = 0;
out:
    if (f)
        fclose(f);
    free(b);
    free(a);
    return rc;
}

char *growing(void) {
    size_t size = 0, used = 0;
    char *text = NULL;
    for (int c; (c = input()); text[used++] = c)
        if (used == size) {
            char *larger = realloc(text, size = size * 2 + 8);
            if (!larger) {
                free(text);
                return NULL;
            }
            text = larger;
        }
    return text;
}

struct counted { int references; };
static void release(struct counted *c) {
    if (--c->references == 0)
        free(c);
}
int shared(struct counted *c) {
    release(c);
    return c->references;
}

static void free_it(char **p) { free(*p); }
void cleanup_attribute(void) {
    __attribute__((cleanup(free_it))) char *p = malloc(4);
    use(p != NULL);
}

void *with_header(size_t n) {
    size_t *block = malloc(sizeof *block + n);
    return block ? (*block = n, block + 1) : NULL;
}
void free_with_header(void) {
    size_t *p = with_header(4);
    if (p)
        free(p - 1);
}

struct packet { int length; char bytes[1]; };
int trailing_array(void) {
    struct packet *p = malloc(sizeof *p + 8);
    strcpy(p->bytes, "12345678");
    int c = p->bytes[5];
    free(p);
    return c;
}

int bounded_by_terminator(void) {
    char s[4] = "ab";
    int a[4] = {0}, *end = &a[4], n = 0;
    for (int i = 0; i < 100 && s[i]; i++)
        n++;
    for (int i = 0; i < 100; i++)
        if (i < 4)
            n += a[i];
    return n + end[-1];
}

char *copies_that_fit(const char *s, int n) {
    char small[16], large[32], *copy = malloc(strlen(s) + 1);
    strcpy(copy, s);
    sprintf(small, "%d", n);
    strcpy(large, small);
    strcat(large, ".bak");
    if (strlen(s) < sizeof small)
        strcpy(small, s);
    sprintf(large, "%.10s-%02x", s, n & 0xff);
    return copy;
}

int guarded_division(int a, int b) {
    int d = 0;
    if (a > b)
        d = a - b;
    return (b ? a / b : 0) + (d ? a / d : 0) + (int)(1.0 / 0);
}

int declared_before_the_cases(int c) {
    switch (c) {
        int n, *p;
    case 1:
        p = &n;
        *p = 1;
        return n;
    }
    return 0;
}

static const char *describe(char *text, double d) {
    if (__builtin_isnan(d))
        return "none";
    text[0] = 0;
    return text;
}
void same_test_in_callee(double d) {
    char text[4];
    if (__builtin_isnan(d))
        return;
    describe(text, d);
    puts(text);
}

struct sort { const char *name; } sorts[] = {{"name"}, {"size"}, {NULL}};
void table_with_sentinel(void) {
    for (int k = 0; sorts[k].name; k++)
        printf("%s%c", sorts[k].name, sorts[k + 1].name ? ',' : '\n');
}

unsigned bit_fields_fill_a_word(unsigned n) {
    union { struct { unsigned low : 30, high : 2; } parts; unsigned word; } u;
    u.parts.low = n;
    u.parts.high = 0;
    return u.word + 1;
}

struct list { struct node *head; };
int append_through_link(struct list *l, struct node *n, int count) {
    struct node **link = &l->head;
    l->head = NULL;
    do {
        *link = n;
        link = &n->next;
    } while (count--);
    return l->head->value;
}

void wait_for_worker(void);
static int *result;
void worker(int *p) { result = p; }
int set_by_a_callback(void) {
    result = NULL;
    wait_for_worker();
    return *result;
}

int popping_an_empty_stack(int n) {
    int stack[8] = {0}, size = 0;
    for (; n; n--) {
        if (size && stack[size - 1])
            break;
        if (size)
            size--;
    }
    return size;
}
