/* The data that checked code and the runtime share. It is part of every instrumented file, so it needs no header. */
#define BIST_GUARD_BYTE 0xFA /* fills guard zones, and freed or dead memory */
#define BIST_UNSET_BYTE 0xFB /* fills fresh memory */
#define BIST_BOX_GUARD 32    /* the guard on each side of a global or a literal */
#define BIST_NULL_PAGE 4096  /* an address below this comes from a null pointer */

typedef __UINTPTR_TYPE__ bist_word;

/* The calls that checked code is making on one thread: a ring, indexed by the depth of the callee. */
#define BIST_CALL_RING 256 /* on x86-64, the index is a byte */
#define BIST_HEIGHTS 4
#define BIST_PASSED 4
#define BIST_CLASSES 61 /* of sizes */
struct bist_calls {
    const char *volatile sites[BIST_CALL_RING];
    volatile bist_word depth;
    const char *volatile helpers[BIST_HEIGHTS]; /* the last call of a small static function of each height */
    /* Where a struct that is passed or returned was copied from: see BIST_OWN_FILL. The last is the result's. */
    bist_word origins[BIST_PASSED + 1];
    /* The bounds of the member array that an argument points into. They count only for that site and pointer.
     * A size of 0 stands for the whole object that start points into. The last is the result's. */
    struct bist_bounds {
        const char *site;
        bist_word pointer, start, size;
    } bounds[BIST_PASSED + 1];
    /* The rest is the runtime's. It is here because checked code can find it faster than the runtime can. */
    struct bist_thread *thread;
    struct bist_slot *cursors[BIST_CLASSES]; /* the next slot of each ring of the side stack */
};
/* Not initial-exec: that would put all of a module's thread storage where dlopen has no room for it. */
extern __thread struct bist_calls bist_calls __attribute__((visibility("default")));

#define BIST_CALL_TO(depth) bist_calls.sites[(depth) % BIST_CALL_RING]

/* An aggregate in a plain variable has an origin: 0 if it was computed, this if it was declared without a value, and
 * otherwise the address that it was copied from, whose object knows whether its markers are to be believed. */
#define BIST_OWN_FILL 1

/* A global, a static local or a literal. Each unit puts its own in the section bist_globals. */
enum bist_global_flags { BIST_LEADING_GUARD = 1, BIST_READ_ONLY = 2, BIST_LITERAL = 4, BIST_PAD = 8, BIST_BIASED_GLOBAL = 16 };
struct bist_global {
    const volatile void *start;
    bist_word size;
    const char *site;
    bist_word flags;
};

#pragma GCC visibility push(hidden)

/* How far an index may reach, ahead of and behind the 16 bytes that a pointer is in, without asking the object
 * table. It is a cache without keys: a collision can only let a far index pass, never accuse a good one. Row k of
 * bist_ahead counts elements of 2^k bytes, so that an index is compared as it is. */
#define BIST_REACHES 65536
#define BIST_SCALES 4
#define BIST_REACH_OF(pointer) (((bist_word)(pointer) >> 4) & (BIST_REACHES - 1))
struct bist_reach { unsigned count; };
extern struct bist_reach bist_ahead[BIST_SCALES + 1][BIST_REACHES];
#define bist_behind bist_ahead[BIST_SCALES]

/* The slow path of every check. A site's first byte says which check it is, and so what the operands are. */
int bist_slow_path(const char *site, bist_word first, bist_word second) __attribute__((cold));

/* A local whose address is taken lives on the side stack, for as long as its handle holds it. A handle is pointers
 * to the object, to the byte that has its state, and but for a small one to its end. */
#define BIST_SMALL_LOCAL 16
#define BIST_STATE_DEAD 2
void *bist_enter(struct bist_calls *calls, void *handle, __SIZE_TYPE__ size, const char *site, __SIZE_TYPE__ alignment) __attribute__((malloc, returns_nonnull));
void *bist_enter_small(struct bist_calls *calls, void *handle, __SIZE_TYPE__ size, const char *site) __attribute__((malloc, returns_nonnull));
void bist_leave(const volatile void *handle);
void bist_leave_row(const volatile void *row); /* of handles, the first of which only counts the rest */
void *bist_alloca(void *chain, __SIZE_TYPE__ size, const char *site) __attribute__((malloc, returns_nonnull));
void bist_leave_chain(void *chain);

/* Follows the store of an aggregate that has the given origin. */
void bist_stored(const volatile void *to, __SIZE_TYPE__ size, bist_word origin);
/* Precedes a call of unchecked code, which may write where the pointers in `size` bytes at p lead. */
void bist_expose_targets(const volatile void *p, __SIZE_TYPE__ size);
/* The same for a call through a pointer, whose callee is more likely to be checked than not. */
void bist_expose_bytes(const volatile void *p);
#define BIST_SIGNATURES 1024
extern volatile bist_word bist_signatures[BIST_SIGNATURES];
void bist_main_returns(void **frame);

#pragma GCC visibility pop
