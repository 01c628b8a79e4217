/* The object table.
 *
 * The heap and the side stacks are made of spans. A span is a row of equal slots, described apart from it:
 *
 *     | guard | object | guard | object ... | guard |      span->first is the first slot
 *             |<-- stride ---->|                           slots[i] has slot i's size, state and sites
 *
 * Whatever is not a live object holds the guard marker. A two-level map leads from any address to its span. Globals
 * and literals are listed by the module that has them. All modules of a process share one world. */
#ifndef BIST_OBJECTS_H
#define BIST_OBJECTS_H

#include <errno.h>
#include <string.h>

#include "runtime.h"
#include "shared.h"

#pragma GCC visibility push(hidden)

/* The quick half of the slow path leaves the vector registers alone, so that its stub need not save them. */
#ifdef __x86_64__
#define BIST_LEAN __attribute__((target("general-regs-only")))
#else
#define BIST_LEAN
#endif
#define BIST_INLINE static inline __attribute__((always_inline, unused))
#define BIST_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Adds a node to a list that only grows, without a lock. */
#define BIST_PUSH(head, node, link)                                                                       \
    do {                                                                                                  \
        (node)->link = __atomic_load_n(head, __ATOMIC_RELAXED);                                           \
    } while (!__atomic_compare_exchange_n(head, &(node)->link, node, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))

#define BIST_SMALLEST_PAGE 4096
#define BIST_GRANULE ((size_t)1 << 16)
#define BIST_SPAN_LEAD 64
#define BIST_LARGE ((size_t)256 << 10) /* anything larger has a span of its own */

enum bist_state { BIST_UNUSED, BIST_LIVE, BIST_DEAD = BIST_STATE_DEAD };
enum bist_kind { BIST_HEAP, BIST_STACK, BIST_GLOBAL, BIST_PRIVATE };

enum bist_slot_flags {
    BIST_NOISY = 1,       /* it holds real data that looks unset */
    BIST_NOISY_BYTES = 2, /* the same, but only to a read of one or two bytes */
    BIST_EXPOSED = 4,     /* unchecked code may write to it */
    BIST_CLAIMED = 8,     /* checked code allocated it; on the side stack, with alloca */
    BIST_REACHED = 16,    /* by the leak search */
    BIST_BIASED = 32,     /* a pointer was moved back off it, to be indexed from afar */
    BIST_FOLLOWED = 64,   /* the pointers in it have been exposed */
    BIST_POOLED = 128,    /* a pool has cut blocks out of it */
};
#define BIST_ANY_NOISE (BIST_NOISY | BIST_NOISY_BYTES | BIST_EXPOSED)

struct bist_slot {
    bist_site born;
    union {
        bist_site caller; /* of the function that allocated a live block */
        bist_site died;   /* of a freed block */
        char **handle;    /* of a local */
    };
    union {
        char *next;        /* on the side stack, the slot's own memory; in the leak search, the next block to read */
        uint32_t freed_at; /* by its class's clock */
    };
    uint32_t slack; /* the guard after the object */
    uint16_t lead;  /* 16-byte units before it, for alignment */
    uint8_t state, flags;
};

struct bist_span {
    char *first;
    size_t stride;
    uint64_t reciprocal; /* 2^40 / stride, rounded up */
    uint32_t count;
    uint8_t kind, size_class; /* class 0 is a large span */
    bool taken;               /* a thread allocates from it, or it waits in its class's queue */
    uint32_t freed;           /* about how many of its slots are dead */
    uint32_t queued_at;
    struct bist_span *next_in_world, *next_in_list;
    char *base;
    size_t bytes;
    struct bist_slot slots[];
};

struct bist_module {
    uintptr_t low, high; /* both 0 once it is unloaded */
    const struct bist_global *globals;
    size_t count;
    struct bist_module *next;
};

/* The spans of a size class that have room, oldest first. Its clock counts the kilobytes that have been allocated. */
struct bist_queue {
    struct bist_span *first, *last;
    uint32_t clock;
};

#define BIST_REPORTED 8192
#define BIST_TOLD 256
#define BIST_RETIRED 16

struct bist_world {
    struct bist_module *modules;
    struct bist_span *spans;
    struct bist_pools *pools; /* null until a project's pool allocator is used */
    struct bist_thread *threads, *next_to_probe;
    uintptr_t span_cursor, private_cursor;
    bist_lock lock; /* guards the queues and the spare spans */
    struct bist_queue queues[BIST_CLASSES];
    struct bist_span *retired[BIST_RETIRED], *spare_spans;
    unsigned next_retired;
    bool failed, forks_watched, data_lost, exiting, has_executable, heap_used, searched, search_complete;
    uintptr_t reported[BIST_REPORTED], told[BIST_TOLD];
    struct bist_span **map[sizeof(void *) > 4 ? 1 << 16 : 1];
};
extern struct bist_world *bist_world;

/* What one thread keeps for itself. */
struct bist_thread {
    char *last_block; /* the block that was last allocated, or cleared for freeing */
    struct bist_span *last_span;
    struct bist_slot *last_slot;
    bist_site freeing;
    struct bist_bin {
        struct bist_span *span;
        uint32_t next, count, allocated, newest; /* only slots that were freed by `newest` may be used again */
    } bins[BIST_CLASSES];
    struct bist_ring {
        struct bist_span *span, *head;
        size_t capacity, skipped;
    } rings[BIST_CLASSES];
    int process, id;
    int pool_depth; /* of calls to pools' functions */
    struct bist_thread *next;
};
struct bist_thread *bist_adopt_thread(void);

BIST_INLINE struct bist_thread *bist_thread(void) {
    struct bist_thread *thread = bist_calls.thread;
    return BIST_UNLIKELY(!thread) ? bist_adopt_thread() : thread;
}

struct bist_object {
    char *start;
    size_t size;
    struct bist_slot *slot; /* null for a global */
    struct bist_span *span;
    const struct bist_global *global;
};

BIST_LEAN BIST_INLINE bool bist_is_marker(unsigned char c) { return (c | 1) == BIST_UNSET_BYTE; }

BIST_LEAN BIST_INLINE size_t bist_markers_from(const char *p, size_t most) {
    size_t count = 0;
    while (count < most && (unsigned char)p[count] == BIST_UNSET_BYTE)
        count++;
    return count;
}

/* Their blocks have no guards. */
BIST_LEAN BIST_INLINE bool bist_pools_in_use(void) { return bist_world && bist_world->pools; }

BIST_LEAN BIST_INLINE bool bist_may_follow(uintptr_t pointer) {
#if defined __x86_64__ && defined __LP64__
    return (intptr_t)pointer > 0;
#else
    return pointer;
#endif
}

BIST_LEAN BIST_INLINE struct bist_span *bist_span_at(const volatile void *p) {
    uint64_t address = (uintptr_t)p;
    struct bist_span **leaf = bist_world && !(address >> 48) ? bist_world->map[address >> 32] : NULL;
    return leaf ? leaf[(address >> 16) & 0xFFFF] : NULL;
}

BIST_LEAN BIST_INLINE size_t bist_slot_index(const struct bist_span *span, const volatile void *p) {
    return (size_t)((uint64_t)((uintptr_t)p - (uintptr_t)span->first) * span->reciprocal >> 40);
}

BIST_LEAN BIST_INLINE struct bist_object bist_slot_object(struct bist_span *span, size_t index) {
    struct bist_slot *slot = &span->slots[index];
    size_t lead = (size_t)slot->lead * 16;
    return (struct bist_object){span->first + index * span->stride + lead, span->stride - lead - slot->slack, slot, span, NULL};
}

/* The slot that holds an address, or its guard. Its state may be any. */
BIST_LEAN BIST_INLINE bool bist_find_host_slot(const volatile void *p, struct bist_object *object) {
    struct bist_span *span = bist_span_at(p);
    if (!span || span->kind == BIST_PRIVATE)
        return false;
    size_t index = (uintptr_t)p < (uintptr_t)span->first ? 0 : bist_slot_index(span, p);
    *object = bist_slot_object(span, index < span->count ? index : span->count - 1);
    return true;
}

BIST_LEAN const struct bist_global *bist_find_global(const volatile void *p);

BIST_LEAN BIST_INLINE bool bist_find_host(const volatile void *p, struct bist_object *object) {
    if (bist_find_host_slot(p, object))
        return true;
    const struct bist_global *global = bist_find_global(p);
    if (global)
        *object = (struct bist_object){(char *)global->start, global->size, NULL, NULL, global};
    return global;
}

/* A block of a pool hides the part of its host that it was cut from: see the templates' pools.c. */
BIST_LEAN struct bist_span *bist_pooled_at(const volatile void *p);

BIST_LEAN BIST_INLINE bool bist_find_pooled(const volatile void *p, struct bist_object *object) {
    struct bist_span *block = BIST_UNLIKELY(bist_pools_in_use()) ? bist_pooled_at(p) : NULL;
    if (block)
        *object = bist_slot_object(block, 0);
    return block;
}

BIST_LEAN BIST_INLINE bool bist_find_slot(const volatile void *p, struct bist_object *object) {
    return bist_find_pooled(p, object) || bist_find_host_slot(p, object);
}

BIST_LEAN BIST_INLINE bool bist_find(const volatile void *p, struct bist_object *object) {
    return bist_find_pooled(p, object) || bist_find_host(p, object);
}

BIST_LEAN BIST_INLINE bool bist_is_live(const struct bist_object *object) {
    return !object->slot || object->slot->state == BIST_LIVE;
}

/* The bytes from p to the end of a live object, or 0 if p is not in one. */
BIST_LEAN BIST_INLINE size_t bist_room_in(const struct bist_object *object, const volatile void *p) {
    size_t offset = (uintptr_t)p - (uintptr_t)object->start;
    return bist_is_live(object) && offset < object->size ? object->size - offset : 0;
}

BIST_LEAN BIST_INLINE void bist_flag(struct bist_slot *slot, unsigned flags) {
    if ((slot->flags & flags) != flags)
        __atomic_fetch_or(&slot->flags, flags, __ATOMIC_RELAXED);
}

#define BIST_FILLED_IN_LINE 128

BIST_INLINE void bist_fill(char *p, int marker, size_t size) {
    if (size > BIST_FILLED_IN_LINE) {
        memset(p, marker, size);
    } else if (size > 64) {
        __builtin_memset(p, marker, 64);
        __builtin_memset(p + size - 64, marker, 64);
    } else if (size > 32) {
        __builtin_memset(p, marker, 32);
        __builtin_memset(p + size - 32, marker, 32);
    } else if (size >= 16) {
        __builtin_memset(p, marker, 16);
        __builtin_memset(p + size - 16, marker, 16);
    } else if (size >= 8) {
        __builtin_memset(p, marker, 8);
        __builtin_memset(p + size - 8, marker, 8);
    } else if (size >= 4) {
        __builtin_memset(p, marker, 4);
        __builtin_memset(p + size - 4, marker, 4);
    } else if (size) {
        p[0] = p[size / 2] = p[size - 1] = (char)marker;
    }
}

/* The class of the slots that hold `size` bytes and a guard: steps of 16 up to 256, then four to each doubling. */
BIST_INLINE unsigned bist_class_of(size_t size) {
    if (size <= 128)
        return (unsigned)(size + 31) / 16;
    unsigned last = (unsigned)size + 31;
    if (last < 256)
        return last / 16 + 1;
    unsigned power = 31 - (unsigned)__builtin_clz(last);
    return 17 + (power - 8) * 4 + ((last >> (power - 2)) & 3);
}

BIST_INLINE size_t bist_stride_of(unsigned size_class) {
    return size_class <= 16 ? size_class * 16 : (size_t)(5 + (size_class - 17) % 4) << (6 + (size_class - 17) / 4);
}

/* Brings an object to life in a slot, and returns where it starts. */
BIST_INLINE char *bist_occupy(struct bist_span *span, size_t index, size_t size, size_t alignment, unsigned flags) {
    struct bist_slot *slot = &span->slots[index];
    char *start = span->first + index * span->stride;
    size_t lead = -(uintptr_t)start & (alignment - 1);
    slot->state = BIST_LIVE;
    slot->flags = (uint8_t)flags;
    slot->lead = (uint16_t)(lead / 16);
    slot->slack = (uint32_t)(span->stride - lead - size);
    return start + lead;
}

/* ---- memory.c, spans.c ---- */
void bist_join_world(void);
struct bist_world *bist_new_world(void);
void *bist_map_aligned(size_t size, size_t alignment);
size_t bist_move_pages(char *to, char *from, size_t size);
void bist_prefer_huge_pages(char *base, size_t size);
void *bist_span_memory(size_t size);
bool bist_chart(char *base, size_t size, struct bist_span *span);
struct bist_span *bist_new_span(enum bist_kind kind, unsigned size_class);
void bist_guard_slot(struct bist_span *span, size_t index);
struct bist_span *bist_new_large(enum bist_kind kind, size_t size, size_t spare, size_t alignment);
void bist_freshen(char *p, size_t size);
void bist_guard_end(const struct bist_object *object);
void bist_retire_large(struct bist_span *span);

/* ---- heap.c ---- */
void *bist_heap_allocate(size_t size, size_t alignment);
void *bist_heap_allocate_zeroed(size_t count, size_t size);
void *bist_heap_reallocate(void *block, size_t size);
void bist_heap_free(void *block);
size_t bist_heap_size(void *block);
void bist_report_bad_free(const char *block, const struct bist_object *object) __attribute__((cold));

/* ---- coverage.c ---- */
BIST_LEAN void bist_set_flag(const char *unit_id, size_t flag);

/* ---- modules.c ---- */
extern uintptr_t bist_read_only_start, bist_read_only_size, bist_read_only_limit;
void bist_register_module(void) BIST_AT_START;
bool bist_is_loaded(const void *p);
bool bist_protect(const void *p, size_t size, bool writable);
void bist_keep_loaded(void);
bool bist_is_executable(void);

/* ---- sites.c ---- */

/* A site starts with three bytes: the check, a trait of it, and the number of arguments that are described. */
enum bist_check {
    BIST_CHECK_READ = 'r',     /* address, size: the last byte is a guard marker */
    BIST_CHECK_WRITE = 'w',    /* the same, or the address is read-only */
    BIST_CHECK_USE = 'u',      /* address, size: the last byte is either marker */
    BIST_CHECK_COPY = 'c',     /* the same; the result says whether the value is unset */
    BIST_CHECK_FETCH = 'm',    /* the same, for a call that copies into a variable; the trait is the size, and a size of 0 a sure fault */
    BIST_CHECK_LENT = 'k',     /* the same as a copy, of a variable that a callee may have set, and that is not in the table */
    BIST_CHECK_STORED = 's',   /* address, whether the value is a copy of an unset one; the trait is its size */
    BIST_CHECK_NOISE = 'S',    /* address: what was stored may hold markers, and cannot be read back */
    BIST_CHECK_COPIED = 'g',   /* address, origin: so does a part of a small aggregate, whose size is the trait */
    BIST_CHECK_EXPOSURE = 'E', /* a pointer for unchecked code, the size of its target; the trait's bits 1 and 2 say which calls to make */
    BIST_CHECK_NULL = 'n',     /* a pointer that cannot be followed */
    BIST_CHECK_REACH = 'x',    /* pointer, offset of the last byte */
    BIST_CHECK_LEAP = 'l',     /* pointer, offset; the result says whether that leaves the pointer's object */
    BIST_CHECK_BIAS = 'B',     /* pointer, negative offset; the difference is kept */
    BIST_CHECK_INDEX = 'i',    /* index, length */
    BIST_CHECK_LENGTH = 'L',   /* the negative length of a variable array */
    BIST_CHECK_BOUNDS = 'b',   /* offset, size of the array that a pointer came from */
    BIST_CHECK_VARIABLE = 'v', /* the origin, or BIST_OWN_FILL, of an unset variable */
    BIST_CHECK_ORIGIN = 'V',   /* the same, for a copy: the result says whether its markers are to be believed */
    BIST_CHECK_OVERFLOW = 'o', /* operands; the trait is the operator, and for + and - the first is the result */
    BIST_CHECK_WRAP = 'W',
    BIST_CHECK_DIVISOR = 'd',
    BIST_CHECK_FLOAT_DIVISOR = 'D',
    BIST_CHECK_SHIFT = 'h',    /* count, width */
    BIST_CHECK_SHIFTED = 'H',  /* value, count */
    BIST_CHECK_CONVERSION = 'f', /* the halves of a double */
    BIST_CHECK_NARROWING = 'N',  /* the value */
};

/* The traits of a read: how far a marker in it can be believed. */
enum bist_read_trait {
    BIST_READS_BOOL = 'b',     /* no marker is a valid value */
    BIST_READS_POINTER = 'p',  /* it is about to be followed */
    BIST_READS_NUMBER = 'n',   /* a member, or a signed or floating number: markers are no likely value */
    BIST_READS_BITS = 'w',     /* may be a hash or a pixel */
    BIST_READS_PUNNED = 'u',   /* through a union or a cast: may be a part of a wider value */
};
/* The traits of an object or a call. */
#define BIST_TRAIT_PLAIN 'a'     /* the object, or the block that the call allocates, has no padding */
#define BIST_TRAIT_DISCARDED 'v' /* the call's result is thrown away */
#define BIST_TRAIT_DIRECT 'd'    /* the callee is a checked function of the same unit */

bool bist_rule_is_off(bist_site site, enum bist_rule rule);
BIST_LEAN void bist_note_reached(bist_site site);
bist_site bist_related(bist_site site); /* a variable's declaration, or the use that a copy is sure to reach */
const char *bist_detail(bist_site site); /* the text that follows the expression: a type or an array's name */

/* ---- findings.c, faults.c, unset.c ---- */
#define BIST_NO_CALLERS UINTPTR_MAX
void bist_emit(enum bist_rule rule, bist_site site, uintptr_t depth, const struct bist_note *notes, size_t count, const char *message);
/* Reports an access that is not within a live object. `action` says who did what. Returns whether its rule is on. */
bool bist_report_access(bist_site site, uintptr_t depth, const char *action, const char *p, size_t size, struct bist_object object, bool certain);
void bist_report_unset(bist_site site, uintptr_t depth, const char *what, const char *p, const struct bist_object *object);
size_t bist_history(const struct bist_object *object, struct bist_note *notes);
void bist_name_object(const struct bist_object *object, char *text, size_t size);
uintptr_t bist_depth_of_call(void);
uintptr_t bist_depth_at(bist_site site, uintptr_t deepest);
bool bist_is_in_helper(bist_site site);
/* The call that led to a site's function, which has the given depth. That becomes the caller's. */
bist_site bist_caller(bist_site site, uintptr_t *depth);
bist_site bist_likeliest_last_call(uintptr_t *depth);
BIST_LEAN bool bist_looks_unset(const struct bist_object *object, const char *p, size_t size, bist_site site);
BIST_LEAN bool bist_copies_unset(const struct bist_object *source, const char *p, size_t size);
BIST_LEAN void bist_note_near_miss(bist_site site);
BIST_LEAN void bist_note_noise(const struct bist_object *object, const char *p, size_t size);
BIST_LEAN void bist_note_copy(const char *to, size_t size, uintptr_t origin);
bool bist_take_offer(void *p);
void bist_forget_reach(const void *p);
BIST_LEAN bool bist_is_in_biased(const char *p);
BIST_LEAN int bist_triage(bist_site site, uintptr_t first, uintptr_t second);
void bist_note_told(bist_site site, uintptr_t first, uintptr_t second);
int bist_fault(bist_site site, uintptr_t first, uintptr_t second);
void bist_halt(void) __attribute__((noreturn));
void bist_search_for_leaks(void);

#pragma GCC visibility pop
#endif
