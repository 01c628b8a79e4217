/* The side stack, where locals live once their address is taken.
 *
 * It is a ring of slots for each size class and thread. A local takes the next slot that is not live, so reuse is
 * delayed, and nothing depends on the order in which frames end: coroutines and signal handlers need no care. Frames
 * that longjmp skipped are collected when a ring fills up. */
#include <sys/mman.h>
#include <unistd.h>

#include "objects.h"

#define FIRST_LAP_BYTES 4096 /* a short ring stays in the cache */
#define FIRST_LAP_SLOTS 4

/* Most of a long array goes unused, call after call. It keeps the unset marker from one life to the next, and only the
 * used part at its start, and its end, are filled each time. */
#define LONG_LOCAL 8192
#define UNUSED_RUN 1024

static __attribute__((noinline)) void fill_used_part(char *start, int marker, size_t size) {
    size_t used = UNUSED_RUN;
    while (used + UNUSED_RUN < size && ((unsigned char)start[used] != BIST_UNSET_BYTE || memcmp(start + used, start + used + 1, UNUSED_RUN - 1)))
        used += UNUSED_RUN;
    memset(start, marker, used);
    memset(start + size - UNUSED_RUN, marker, UNUSED_RUN);
}

/* Fills a new object, in a slot whose last one was at `old` and of `old_size`. */
static void freshen_slot(char *object, size_t size, char *old, size_t old_size) {
    size_t shared = old == object && size > LONG_LOCAL && old_size > LONG_LOCAL ? size < old_size ? size : old_size : 0;
    if (old_size > LONG_LOCAL)
        memset(old + shared, BIST_GUARD_BYTE, old_size - shared);
    if (shared)
        fill_used_part(object, BIST_UNSET_BYTE, shared);
    bist_fill(object + shared, BIST_UNSET_BYTE, size - shared);
}

BIST_INLINE void end_life(struct bist_slot *slot, char *start, size_t size) {
    if (size > LONG_LOCAL)
        fill_used_part(start, BIST_GUARD_BYTE, size);
    else
        bist_fill(start, BIST_GUARD_BYTE, size);
    __atomic_store_n(&slot->state, BIST_DEAD, __ATOMIC_RELEASE);
}

/* A live frame's handle holds its object. Once the frame is gone, something else soon takes that place. */
static bool is_abandoned(const struct bist_object *object, uintptr_t *mapped_page) {
    char **handle = object->slot->handle;
    uintptr_t page = (uintptr_t)handle & -(uintptr_t)getpagesize();
    unsigned char resident;
    if (page != *mapped_page && mincore((void *)page, 1, &resident))
        return errno == ENOMEM;
    *mapped_page = page;
    struct bist_object other;
    if (bist_find_host_slot(handle, &other) && !bist_is_live(&other))
        return true;
    return *handle != object->start;
}

static size_t collect_abandoned(struct bist_ring *ring) {
    size_t collected = 0;
    uintptr_t mapped_page = 0;
    for (struct bist_span *span = ring->head; span; span = span->next_in_list)
        for (size_t i = 0; i < span->count; i++) {
            struct bist_object object = bist_slot_object(span, i);
            if (bist_is_live(&object) && object.slot->handle && is_abandoned(&object, &mapped_page)) {
                end_life(object.slot, object.start, object.size);
                collected++;
            }
        }
    return collected;
}

/* Doubles a ring. */
static void grow_ring(struct bist_ring *ring, unsigned size_class) {
    for (size_t wanted = 2 * ring->capacity + 1; ring->capacity < wanted;) {
        struct bist_span *span = bist_new_span(BIST_STACK, size_class);
        if (!span)
            __builtin_trap();
        size_t first_lap = FIRST_LAP_BYTES / span->stride + FIRST_LAP_SLOTS;
        if (!ring->head && first_lap < span->count)
            span->count = (uint32_t)first_lap;
        span->next_in_list = ring->head;
        ring->head = span;
        ring->capacity += span->count;
    }
}

static struct bist_span *next_span(struct bist_ring *ring, unsigned size_class) {
    struct bist_span *next = ring->span ? ring->span->next_in_list : NULL;
    if (!next) {
        if (ring->skipped * 2 >= ring->capacity) {
            int saved = errno;
            if (collect_abandoned(ring) * 4 <= ring->capacity)
                grow_ring(ring, size_class);
            errno = saved;
        }
        ring->skipped = 0;
        next = ring->head;
    }
    return ring->span = next;
}

/* Finds a free slot when the next one is live, new, or past the end of its span. A signal handler may move the ring
 * on at any point, but has left its own slots by the time it returns. */
static __attribute__((noinline)) struct bist_slot *search_ring(unsigned size_class) {
    struct bist_ring *ring = &bist_thread()->rings[size_class];
    struct bist_span *span = ring->span;
    size_t index = span ? ((uintptr_t)bist_calls.cursors[size_class] - (uintptr_t)span->slots) / sizeof *span->slots : 0;
    for (;; index++, ring->skipped++) {
        if (!span || index >= span->count) {
            span = next_span(ring, size_class);
            index = 0;
        }
        struct bist_slot *slot = &span->slots[index];
        if (slot->state == BIST_UNUSED) {
            bist_guard_slot(span, index);
            slot->next = span->first + index * span->stride;
        }
        if (slot->state != BIST_LIVE)
            return slot;
    }
}

BIST_INLINE char *hold(char **handle, struct bist_slot *slot, char *object, bist_site site) {
    slot->born = site;
    handle[0] = object;
    handle[1] = (char *)&slot->state;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    slot->handle = handle;
    return object;
}

/* Returns the next slot of a ring if that is ready, or else null. */
BIST_INLINE struct bist_slot *ready_slot(struct bist_calls *calls, unsigned size_class) {
    struct bist_slot *slot = calls->cursors[size_class];
    return slot && __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE) == BIST_DEAD ? slot : NULL;
}

BIST_INLINE char *take_slot(struct bist_calls *calls, struct bist_slot *slot, unsigned size_class, size_t lead, size_t size) {
    calls->cursors[size_class] = slot + 1;
    slot->handle = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    slot->slack = (uint32_t)(bist_stride_of(size_class) - lead - size);
    slot->lead = (uint16_t)(lead / 16);
    slot->state = BIST_LIVE;
    slot->flags = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return slot->next + lead;
}

static char *enter_large(char **handle, size_t size, size_t alignment, bist_site site) {
    bist_join_world();
    struct bist_span *span = bist_new_large(BIST_STACK, size, 0, alignment);
    if (!span) {
        bist_report(BIST_RULE_OUT_OF_BOUNDS, site, NULL, "%zu bytes do not fit on the stack", size);
        bist_stop();
    }
    bist_freshen(span->first, size);
    handle[2] = NULL;
    return hold(handle, span->slots, span->first, site);
}

/* What bist_enter does in any case but the usual one. */
static __attribute__((noinline)) char *enter_anyhow(struct bist_calls *calls, char **handle, size_t size, bist_site site, size_t alignment) {
    size_t padding = alignment > 16 ? alignment : 0;
    if (size > BIST_LARGE || padding > BIST_LARGE - size)
        return enter_large(handle, size, alignment, site);
    unsigned size_class = bist_class_of(size + padding);
    struct bist_slot *slot = ready_slot(calls, size_class) ?: search_ring(size_class);
    size_t old_lead = (size_t)slot->lead * 16, old_size = slot->state == BIST_DEAD ? bist_stride_of(size_class) - old_lead - slot->slack : 0;
    char *object = take_slot(calls, slot, size_class, -(uintptr_t)slot->next & (alignment - 1), size);
    freshen_slot(object, size, slot->next + old_lead, old_size);
    handle[2] = object + size;
    return hold(handle, slot, object, site);
}

void *bist_enter(struct bist_calls *calls, void *handle, size_t size, const char *site, size_t alignment) {
    struct bist_slot *slot = size <= BIST_FILLED_IN_LINE && alignment <= 16 ? ready_slot(calls, bist_class_of(size)) : NULL;
    if (BIST_UNLIKELY(!slot))
        return enter_anyhow(calls, handle, size, site, alignment);
    char *object = take_slot(calls, slot, bist_class_of(size), 0, size);
    bist_fill(object, BIST_UNSET_BYTE, size);
    ((char **)handle)[2] = object + size;
    return hold(handle, slot, object, site);
}

BIST_INLINE char *occupy_small(struct bist_calls *calls, char **handle, size_t size, bist_site site, struct bist_slot *slot) {
    static const unsigned char fresh_then_guard[2 * BIST_SMALL_LOCAL] = {
        [0 ... BIST_SMALL_LOCAL - 1] = BIST_UNSET_BYTE, [BIST_SMALL_LOCAL ... 2 * BIST_SMALL_LOCAL - 1] = BIST_GUARD_BYTE};
    char *object = take_slot(calls, slot, bist_class_of(BIST_SMALL_LOCAL), 0, size);
    __builtin_memcpy(object, fresh_then_guard + BIST_SMALL_LOCAL - size, BIST_SMALL_LOCAL);
    return hold(handle, slot, object, site);
}

static __attribute__((noinline)) char *search_and_occupy_small(struct bist_calls *calls, char **handle, size_t size, bist_site site) {
    return occupy_small(calls, handle, size, site, search_ring(bist_class_of(BIST_SMALL_LOCAL)));
}

/* Most locals that move are scalars. */
void *bist_enter_small(struct bist_calls *calls, void *handle, size_t size, const char *site) {
    struct bist_slot *slot = ready_slot(calls, bist_class_of(BIST_SMALL_LOCAL));
    return BIST_UNLIKELY(!slot) ? search_and_occupy_small(calls, handle, size, site) : occupy_small(calls, handle, size, site, slot);
}

static struct bist_slot *slot_in(char *const *handle) { return (struct bist_slot *)(handle[1] - offsetof(struct bist_slot, state)); }

/* The handle of a large object has no end. */
void bist_leave(const volatile void *held) {
    char *const *handle = (char *const *)held;
    if (handle[2])
        end_life(slot_in(handle), handle[0], (size_t)(handle[2] - handle[0]));
    else
        bist_retire_large(bist_span_at(handle[0]));
}

void bist_leave_row(const volatile void *row) {
    char *const(*handles)[3] = (char *const(*)[3])row;
    for (uintptr_t i = (uintptr_t)handles[0][0]; i; i--)
        if (handles[i][0])
            bist_leave(handles[i]);
}

/* A function's blocks from alloca hang on a chain of links, which are locals themselves. */
struct link {
    char *block[3], *older[3];
};

static void hand_over(char **to, char *const *from, bist_site site) {
    to[2] = from[2];
    hold(to, slot_in(from), from[0], site);
}

void *bist_alloca(void *chain, size_t size, const char *site) {
    char **newest = chain, *handle[3];
    bist_enter(&bist_calls, handle, sizeof(struct link), site, 1);
    struct link *link = (struct link *)handle[0];
    if ((link->older[0] = newest[0]))
        hand_over(link->older, newest, site);
    hand_over(newest, handle, site);
    char *block = bist_enter(&bist_calls, link->block, size, site, 1);
    slot_in(link->block)->flags = BIST_CLAIMED;
    return block;
}

void bist_leave_chain(void *chain) {
    for (char **newest = chain; newest[0];) {
        struct link link = *(struct link *)newest[0];
        bist_leave(link.block);
        bist_leave(newest);
        memcpy(newest, link.older, sizeof link.older);
    }
}
