/* Uses of unset values. */
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int input(void);
void use(long);
struct point { int x, y; };
struct bits { unsigned a : 1, b : 3; int whole; };

int sum_in_loop(const int *a, int n) {
    int sum;
    for (int i = 0; i < n; i++)
        sum += a[i]; // want error uninitialized
    return 0;
}

int loop_may_not_run(int n) {
    int last;
    for (int i = 0; i < n; i++)
        last = input();
    return last; // want warning uninitialized
}

int search_may_fail(const int *a) {
    int where;
    for (int i = 0; i < 500; i++)
        if (a[i] == 7)
            where = i;
    return where; // want warning uninitialized
}

int maximum(const int *a, int n) {
    int best;
    for (int i = 0; i < n; i++)
        if (a[i] > best) // want uninitialized
            best = a[i];
    return 0;
}

int through_a_copy(void) {
    int x, y;
    y = x;
    return y * 2; // want error uninitialized
}

double converted(void) {
    int x;
    double d = x; // want error uninitialized
    return d;
}

int skipped_by_goto(int c) {
    if (c)
        goto late;
    int x = 1;
late:
    return x; // want warning uninitialized
}

int fresh_each_lap(void) {
    for (int i = 0; i < 2; i++) {
        int x;
        if (i == 0)
            x = 1;
        use(x); // want uninitialized
    }
    return 0;
}

int no_default(int c) {
    int x;
    switch (c) {
    case 1: x = 1; break;
    case 2: x = 2; break;
    }
    return x; // want warning uninitialized
}

int chain_without_else(int score) {
    char grade;
    if (score >= 90)
        grade = 'A';
    else if (score >= 60)
        grade = 'B';
    return grade; // want warning uninitialized
}

int gap_between_tests(int n) {
    int sign;
    if (n > 0)
        sign = 1;
    if (n < 0)
        sign = -1;
    return sign; // want warning uninitialized
}

int wrong_guard(int a, int b) {
    int x;
    if (a)
        x = 1;
    if (b)
        return x; // want warning uninitialized
    return 0;
}

int weaker_guard(int n) {
    int x;
    if (n > 10)
        x = 1;
    if (n > 5)
        return x; // want warning uninitialized
    return 0;
}

int either_guard(int a, int b) {
    int x;
    if (a && b)
        x = 1;
    if (a || b)
        return x; // want warning uninitialized
    return 0;
}

int flags_never_cleared(int c) {
    int flags;
    if (c)
        flags |= 4;
    return flags + 1; // want uninitialized
}

int wild_pointer(void) {
    int *p;
    *p = 1; // want error uninitialized
    return 0;
}

int struct_copy(void) {
    struct point a, b;
    a.x = 1;
    b = a;
    return b.x + b.y; // want error uninitialized
}

int two_members(void) {
    struct point p;
    use(p.x); // want error uninitialized
    use(p.y); // want error uninitialized
    return 0;
}

static struct point half_made(void) {
    struct point p;
    p.x = 1;
    return p;
}
int returned_struct(void) { return half_made().y; } // want error uninitialized

int bit_field(void) {
    struct bits b;
    b.whole = 1;
    return b.b; // want error uninitialized
}

int narrow_union_member(void) {
    union { char c; int i; } u;
    u.c = 1;
    return u.i + 1; // want error uninitialized
}

int any_element(int i) {
    int a[8];
    return a[i]; // want error uninitialized
}

int counts(const unsigned char *text) {
    int seen[256];
    for (; *text; text++)
        seen[*text]++; // want uninitialized
    return 0;
}

int second_half(void) {
    int a[1000];
    for (int i = 0; i < 500; i++)
        a[i] = i;
    return a[700]; // want uninitialized
}

int first_element(void) {
    int a[1000];
    for (int i = 1; i < 1000; i++)
        a[i] = i;
    return a[0]; // want uninitialized
}

int matrix(void) {
    int m[3][3];
    for (int i = 0; i < 3; i++)
        m[i][i] = 1;
    return m[0][1]; // want uninitialized
}

int variable_array(int n) {
    int a[n];
    return a[0]; // want error uninitialized
}

int grown_block(void) {
    int *p = calloc(2, sizeof *p), *q;
    if (!p || !(q = realloc(p, 4 * sizeof *p)))
        exit(1);
    use(q[1]);
    use(q[3]); // want uninitialized
    free(q);
    return 0;
}

void strings(void) {
    char a[8], b[8];
    strcat(a, "x"); // want error uninitialized
    strncpy(b, "abc", 3);
    puts(b); // want error uninitialized
}

static void bump(int *counter) { ++*counter; } // want error uninitialized
void read_by_callee(void) {
    int n;
    bump(&n);
}

static void set_if(int ok, int *out) {
    if (ok)
        *out = 1;
}
int set_on_request(int ok) {
    int x;
    set_if(ok, &x);
    return x; // want warning uninitialized
}

static void look(const int *p) { use(p != 0); }
int callee_only_looks(void) {
    int x;
    look(&x);
    return x; // want error uninitialized
}

struct node { struct node *next; int value; };
static struct node *new_node(int value) {
    struct node *n = malloc(sizeof *n);
    if (!n)
        exit(1);
    n->value = value;
    return n;
}
void constructor_forgets(void) {
    struct node *n = new_node(1);
    if (n->next) // want error uninitialized
        use(1);
    free(n);
}

void published(struct point *out) {
    int x;
    out->x = x; // want warning uninitialized
}

static void fill_both(char *a, char *b) { *a = *b = 0; }
void two_arguments_on_one_path(int c) {
    char a[4], b[4];
    if (c)
        fill_both(a, b);
    printf("%s%s", a, b); // want warning uninitialized
}

int set_by_one_letter(const char *mode) {
    int exclusive, reading = 0;
    for (; *mode; mode++)
        if (*mode == 'r')
            reading = 1;
        else if (*mode == 'x')
            exclusive = 1;
    return reading ? exclusive + 1 : 0; // want warning uninitialized
}

void next_is_never_set(struct node *n) {
    while (n) { // want uninitialized
        struct node *next;
        free(n);
        n = next;
    }
}

void unset_mask(struct point *p) {
    int saved;
    p->x |= saved; // want error uninitialized
}

int unrelated_branches(struct node *list, int c, int level) {
    int x;
    if (level == -1)
        level = 6;
    if (c)
        x = 1;
    for (; list; list = list->next)
        use(list->value);
    if (level < 0)
        return 0;
    return x; // want warning uninitialized
}
