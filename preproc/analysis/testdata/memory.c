/* Faults with pointers, blocks, streams, bounds and divisors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

int input(void);
void use(long);
struct node { struct node *next; int value; };
struct account { char name[8]; int admin; };

int null_on_one_path(int c) {
    int x = 1, *p = NULL;
    if (c)
        p = &x;
    return *p; // want warning null-dereference
}

int wrong_operator(struct node *n) { return n != NULL || n->value; } // want error null-dereference

int tested_but_used(struct node *n) {
    if (!n)
        puts("none");
    return n->value; // want warning null-dereference
}

void failed_allocation(void) {
    int *p = malloc(sizeof *p);
    if (p == NULL)
        *p = 1; // want error null-dereference
    free(p);
}

static int value_of(struct node *n) { return n->value; } // want error null-dereference
int null_argument(void) { return value_of(NULL); }

static struct node *maybe(struct node *n) { return input() ? NULL : n; }
int null_result(struct node *n) { return maybe(n)->value; } // want warning null-dereference

void null_function(void) {
    void (*call)(void) = NULL;
    call(); // want error null-dereference
}

void one_too_far(void) {
    int a[10];
    for (int i = 0; i <= 10; i++)
        a[i] = 0; // want error out-of-bounds
}

void one_too_far_after_many_laps(void) {
    int b[5000];
    for (int i = 0; i <= 5000; i++)
        b[i] = 0; // want error out-of-bounds
}

void one_too_far_down(void) {
    int a[500];
    for (int i = 499; i >= -1; i--)
        a[i] = 0; // want error out-of-bounds
}

void one_too_far_on_the_heap(size_t n) {
    int *p = malloc(n * sizeof *p);
    for (size_t i = 0; i <= n; i++)
        p[i] = 0; // want out-of-bounds
    free(p);
}

int loose_test(int i) {
    static int table[10];
    if (i < 0 || i > 10)
        return 0;
    return table[i]; // want warning out-of-bounds
}

void member_array(struct account *a) {
    a->name[8] = 0;               // want error out-of-bounds
    strcpy(a->name, "ninechars"); // want error out-of-bounds
}

void size_of_the_pointer(void) {
    struct node *n = malloc(sizeof n);
    n->value = 1; // want error out-of-bounds
    free(n);
}

char *no_room_for_terminator(const char *s) {
    char *copy = malloc(strlen(s));
    return strcpy(copy, s); // want error out-of-bounds
}

static void fill(short *p, int n) {
    while (n--)
        *p++ = 7; // want out-of-bounds
}
void count_too_large(void) {
    short a[5];
    fill(a, 6);
}

void library_bounds(void) {
    char small[4], word[4];
    memset(small, 0, 5);     // want error out-of-bounds
    fgets(small, 80, stdin); // want warning out-of-bounds
    sprintf(small, "%d", 12345); // want error out-of-bounds
    strncpy(word, "four", sizeof word);
    use(strlen(word)); // want error out-of-bounds
}

void write_to_literal(void) {
    char *s = "text";
    s[0] = 'T'; // want error literal-write
}

void free_then_step(struct node *n) {
    for (; n; n = n->next) // want use-after-free
        free(n);
}

void stale_after_realloc(void) {
    int *old = calloc(1, sizeof *old), *grown = realloc(old, 64);
    if (!grown)
        exit(1);
    *old = 1; // want error use-after-free
    free(grown);
}

static void destroy(struct node *n) { free(n); }
int freed_by_callee(struct node *n) {
    destroy(n);
    return n->value; // want error use-after-free
}

void freed_in_each_lap(char *p, int n) {
    while (n--)
        free(p); // want double-free
}

void freed_on_error_too(char *p) {
    if (input())
        free(p);
    free(p); // want warning double-free
}

void not_from_the_heap(void) {
    int x;
    char *p = malloc(8);
    free(&x);    // want error invalid-free
    free(p + 1); // want error invalid-free
}

char *local_array(void) {
    char text[8] = "a";
    return text; // want error use-after-scope
}

int out_of_its_block(void) {
    int *p;
    {
        int inner = 1;
        p = &inner;
    }
    return *p; // want error use-after-scope
}

int leak_on_early_return(void) {
    char *p = malloc(8); // want warning leak
    if (input())
        return -1;
    free(p);
    return 0;
}

void overwritten(void) {
    char *p = malloc(8); // want warning leak
    p = malloc(9);
    free(p);
}

void leak_in_each_lap(int n) {
    while (n--)
        use(strdup("a") != NULL); // want warning leak
}

static struct node *make(void) { return calloc(1, sizeof(struct node)); }
void member_is_lost(void) {
    struct node *n = make();
    n->next = make(); // want warning leak
    free(n);
}

int stream_faults(void) {
    FILE *in = fopen("a", "r"); // want warning file-leak
    FILE *out = fopen("b", "w");
    if (!in || !out)
        exit(1);
    fclose(out);
    fclose(out); // want error file-misuse
    return 0;
}

int zero_by_test(int a, int b) { return b == 0 ? a / b : 0; } // want error divide-by-zero

static int ratio(int a, int b) { return a % b; } // want error divide-by-zero
int zero_argument(int a) { return ratio(a, 0); }

static int none(void) { return 0; }
int zero_result(int a) { return a / none(); } // want error divide-by-zero

int realloc_loses_the_old_block(void) {
    char *p = malloc(4); // want warning leak
    if (!(p = realloc(p, 8)))
        return -1;
    free(p);
    return 0;
}

static int *slot(int i) {
    static int slots[4];
    return i < 0 ? NULL : &slots[i & 3];
}
int null_for_some_arguments(int i) { return *slot(i); } // want warning null-dereference

int eager_and(void) {
    struct node *n = NULL;
    return (n != NULL) & (n->value == 5); // want error null-dereference
}

static char *reversed(const char *s) {
    if (s == NULL)
        return NULL;
    size_t n = strlen(s);
    char *r = malloc(n + 1);
    if (!r)
        exit(1);
    for (size_t i = 0; i < n; i++)
        r[i] = s[n - i - 1];
    r[n] = 0;
    free(r);
    return r;
}
void freed_result(void) { puts(reversed("text")); } // want use-after-free

void free_after_a_search(void) {
    char *p = strdup("Fixed String");
    for (; *p; p++)
        if (*p == 'S')
            break;
    free(p); // want invalid-free
}

static void keep_address(int **out) {
    int n = 1;
    *out = &n;
}
int address_through_a_parameter(void) {
    int *p;
    keep_address(&p);
    return *p; // want use-after-scope
}

void copies_into_less_room(void) {
    char from[100], a[50], b[50] = "", c[50], *before = from - 8;
    memset(from, 'C', 99);
    from[99] = 0;
    strncpy(a, from, 99);         // want out-of-bounds
    strncat(b, from, 100);        // want out-of-bounds
    snprintf(c, 100, "%s", from); // want out-of-bounds
    memmove(before, from, 4);     // want out-of-bounds
}

void wide_copy(void) {
    wchar_t to[10];
    wcscpy(to, L"AAAAAAAAAA"); // want error out-of-bounds
}

void loop_to_a_length(void) {
    char from[100], to[50];
    memset(from, 'A', 99);
    from[99] = 0;
    for (size_t i = 0, n = strlen(from); i < n; i++)
        to[i] = from[i]; // want out-of-bounds
}

int pointer_loop(void) {
    int a[8], *p;
    for (p = a; p <= a + 8; p++)
        *p = 0; // want out-of-bounds
    return a[0];
}

static int *global_pointer;
void point_somewhere(int *p) { global_pointer = p; }
static void forget(void) { global_pointer = NULL; }
int null_from_a_callee(void) {
    forget();
    return *global_pointer; // want null-dereference
}

struct buffer { char *text; };
static void drop(struct buffer *b) { free(b->text); } // want double-free
void member_freed_twice(struct buffer *b) {
    drop(b);
    drop(b);
}

static int make_text(char **out) { return (*out = malloc(4)) ? 0 : -1; }
void leak_through_a_parameter(void) {
    char *text;
    if (make_text(&text) == 0) // want leak
        text[0] = 0;
}
