/* Functions that bist.toml describes. */
#include "cases.h"

struct point { long x, y, z; };
typedef char *text_t;

static void my_copy(char *to, const char *from, int n) { while (n-- > 0) *to++ = *from++; }
/* These two are in the driver, so that only the call can be blamed. */
int my_fill(short *to, size_t room, int wanted);
void my_name(text_t to, int id);
static void *my_new(size_t size) { size_t *block = malloc(size + 16); return *block = size, block + 2; }
static void my_delete(void *block) { free((size_t *)block - 2); }

struct arena { char memory[256]; size_t used; };
static void *arena_take(struct arena *arena, size_t size) { return arena->used += size, &arena->memory[arena->used - size]; }
static void *arena_grow(struct arena *arena, void *block, size_t old, size_t size) { return memcpy(arena_take(arena, size), block, old); }
static void arena_clear(struct arena *arena) { arena->used = 0; }

static union cell { struct point point; union cell *next; } cells[600], *spare;
static int cells_used;
static struct point *point_new(void) { union cell *cell = spare; return cell ? (spare = cell->next, &cell->point) : &cells[cells_used++].point; }
static void point_delete(struct point *point) { ((union cell *)point)->next = spare; spare = (union cell *)point; }

CASE(own_copy, "out-of-bounds", "100") { char s[4]; my_copy(s, "abcde", 4 + bad); num(s[3]); }
CASE(own_overlap, "overlap", "aabc") { char s[8] = "abc"; my_copy(s + (bad ? 1 : 3), s, 3); str(s); }
CASE(own_capacity, "out-of-bounds", "2") { short a[2]; num(my_fill(a, opaque(9), 2 + bad)); }
CASE(own_unbounded, "out-of-bounds", "49") { char s[4]; my_name(s, bad ? 123 : 12); num(s[1]); }
static void my_log(int level, const char *format, ...) { va_list list; va_start(list, format); vprintf(format, list); va_end(list); }
CASE(own_format, "out-of-bounds", "abcd") { OPEN(s); my_log(1, "%s", s); }
CASE(own_header, "", "") { int *p = my_new(4); *p = 1; num(*p); my_delete(p); }
CASE(pool_string, "out-of-bounds", "abc x") { struct arena a = {0}; char *s = arena_take(&a, 4), *t = strcpy(arena_take(&a, 4), "x"); str(strcpy(s, bad ? "abcd" : "abc")); str(t); }
CASE(pool_index, "out-of-bounds", "STOP") { static struct arena a; int *p = arena_take(&a, 16); arena_take(&a, 16); p[opaque(3 + bad)] = 1; }
CASE(pool_index_later, "out-of-bounds", "STOP") { static struct arena a; arena_take(&a, 16); int *p = hide(arena_take(&a, 16)); p[opaque(3 + bad)] = 1; }
CASE(pool_unset, "uninitialized", "1") { static struct arena a; int *p = arena_take(&a, 16); p[0] = 1; num(p[opaque(bad)] != 0); }
CASE(pool_grow, "uninitialized", "7 1") { static struct arena a; int *p = arena_take(&a, 4); *p = 7; p = arena_grow(&a, p, 4, 8); num(*p); num(p[opaque(bad)] != 0); }
CASE(pool_reset, "use-after-free", "STOP") { struct arena *a = calloc(1, sizeof *a); int *p = arena_take(a, 4); *p = 1; arena_clear(a); if (bad) num(*p); free(a); }
CASE(pool_freed, "use-after-free", "STOP") { struct point *p = point_new(); p->y = 1; point_delete(p); if (bad) num(p->y); }
CASE(pool_freed_twice, "double-free", "1") { struct point *p = point_new(); point_delete(p); if (bad) point_delete(p); num(point_new() != point_new()); }
CASE(pool_freed_inside, "invalid-free", "") { struct point *p = point_new(); point_delete((struct point *)(&p->x + bad)); }
CASE(pool_neighbours, "", "") {
    struct arena *a = calloc(1, sizeof *a);
    char *first = memset(arena_take(a, 8), 1, 8), *end = hide(first + 8);
    arena_take(a, 8);
    num(end[opaque(-1)]), num(((struct arena *)hide(a))->used);
    free(a);
}
CASE(pool_host_reused, "", "") {
    for (int i = 0; i < 3000; i++) {
        struct arena *a = memset(malloc(sizeof *a), 0, sizeof *a);
        *(char *)arena_take(a, 1 + i % 7) = 1;
        free(a);
    }
}
CASE(pool_churn, "", "") {
    struct point *live[500] = {0};
    long sum = 0;
    for (unsigned i = 0, seed = 1; i < 20000; i++) {
        struct point **p = &live[(seed = seed * 1103515245 + 12345) / 65536 % 500];
        if (*p)
            sum += (*p)->z, point_delete(*p), *p = NULL;
        else
            (*p = point_new())->z = i;
    }
    num(sum);
}
