/* What is checked on bare metal, and correct code of the kinds that firmware is made of. */
#include "prelude.h"

// case global_index out-of-bounds
// says index 8 is
// says declared here
static int table[8];
void global_index(int bad) {
    table[opaque(7 + bad)] = 1; // <-
}

// case negative_index out-of-bounds
// says index -1 is
void negative_index(int bad) {
    char text[4] = "abc";
    keep(text);
    use(text[opaque(-bad)]); // <-
}

// case member_index out-of-bounds
struct frame { uint8_t payload[6], length; };
void member_index(int bad) {
    struct frame frame = {{0}, 0}, *p = &frame;
    p->payload[opaque(5 + bad)] = 1; // <-
}

// case member_by_pointer out-of-bounds
void member_by_pointer(int bad) {
    static struct frame frame;
    uint8_t *p = frame.payload;
    for (int i = 0; i < 6 + bad; i++)
        *p++ = 1; // <-
}

// case array_by_pointer out-of-bounds
void array_by_pointer(int bad) {
    int *p = table + 2;
    use(p[opaque(5 + bad)]); // <-
}

// case vla_index out-of-bounds
void vla_index(int bad) {
    int a[opaque(3)];
    a[2 + bad] = 1; // <-
}

// case null_member null-dereference
void null_member(int bad) {
    struct frame frame = {{0}, 3}, *p = opaque(bad) ? NULL : &frame;
    use(p->length); // <-
}

// case null_handler null-dereference
void null_handler(int bad) {
    void (*handler)(long) = opaque(bad) ? NULL : use;
    handler(1); // <-
}

// case unset_scalar uninitialized
void unset_scalar(int bad) {
    int level;
    if (!opaque(bad))
        level = 2;
    use(level + 1); // <-
}

// case unset_pointer uninitialized
void unset_pointer(int bad) {
    int *p;
    if (!opaque(bad))
        p = table;
    use(*p); // <-
}

// case unset_element uninitialized
void unset_element(int bad) {
    int a[4], copy;
    for (int i = 0; i < opaque(4 - bad); i++)
        a[i] = i;
    copy = a[3];
    use(copy + 1); // <-
}

// case sum_overflows signed-overflow
void sum_overflows(int bad) {
    use(opaque(INT_MAX - 1 + bad) + 1); // <-
}

// case wide_product signed-overflow
void wide_product(int bad) {
    use(opaque(1 + bad) * (1LL << 62) > 0); // <-
}

// case zero_divisor divide-by-zero
void zero_divisor(int bad) {
    use(10 / opaque(1 - bad)); // <-
}

// case wide_shift shift
// says shifts by 32
void wide_shift(int bad) {
    use(1u << opaque(31 + bad)); // <-
}

// case shift_into_sign shift
void shift_into_sign(int bad) {
    use(opaque(2) << opaque(29 + 2 * bad)); // <-
}

// case huge_to_short float-conversion
// says is 40000,
void huge_to_short(int bad) {
    use((short)(opaque(1 + bad) * 20000.0f)); // <-
}

// case fault_in_an_interrupt signed-overflow
static volatile int ticks, step;
void tick(void) {
    use(0 * (step + 1)); // <-
    if (++ticks == 20)
        *(volatile uint32_t *)0xE000E010 = 0;
}
void fault_in_an_interrupt(int bad) {
    volatile uint32_t *systick = (volatile uint32_t *)0xE000E010;
    step = INT_MAX - 1 + bad;
    systick[1] = 20000;
    systick[0] = 7;
    while (ticks < 20) {
    }
}

// case marker_values
struct pair { unsigned a, b; };
static struct pair swapped(struct pair p) { return (struct pair){p.b, p.a}; }
void marker_values(int bad) {
    for (unsigned byte = 0; byte < 256; byte++) {
        struct pair p, q, stored[1];
        uint8_t bytes[3];
        p.a = p.b = byte * 0x01010101u;
        q = swapped(p);
        memcpy(stored, &q, sizeof q);
        p = stored[0];
        bytes[1] = byte;
        use(p.a ^ q.b ^ bytes[1]);
    }
}

// case literals_outlive_their_checks
static int total(const int *p, int n) { return n ? p[0] + total(p + 1, n - 1) : 0; }
struct word { char text[4]; };
static struct word word_of(int c) { return (struct word){{c, c, 0}}; }
void literals_outlive_their_checks(int bad) {
    const int *list = (int[]){opaque(1) + 1, 2, 3};
    struct pair *p = &(struct pair){opaque(4) + 1, 6};
    char *scratch = alloca(opaque(7) + 1);
    strcpy(scratch, word_of('x').text);
    use(total(list, 3) + p->a + p->b + scratch[1] + "abc"[opaque(2)]);
}

// case rows_and_containers
struct item { int key, links[2]; };
void rows_and_containers(int bad) {
    static int grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
    for (int *p = grid[0]; p < grid[0] + 6; p++)
        use(*p);
    struct item item = {42, {0}};
    use(((struct item *)((char *)item.links - offsetof(struct item, links)))->key);
    static uint32_t arena[8];
    struct item *placed = (struct item *)arena;
    placed[1].links[1] = 7;
    use(arena[5]);
}

// case hooks_for_the_heap null-dereference
static struct { void *(*allocate)(size_t); void (*release)(void *); } hooks = {malloc, free};
void hooks_for_the_heap(int bad) {
    void *block = hooks.allocate(4);
    if (bad)
        hooks.release = 0;
    hooks.release(block); // <-
}
