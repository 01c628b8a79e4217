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

static void end_life(const struct bist_object *object) {
    if (BIST_UNLIKELY(!object->span->size_class)) {
        bist_retire_large(object->span);
        return;
    }
    bist_fill(object->start, BIST_GUARD_BYTE, object->size);
    __atomic_store_n(&object->slot->state, BIST_DEAD, __ATOMIC_RELEASE);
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
    if (object->slot->flags & BIST_CHAINED)
        return !bist_find_host_slot(*handle, &other) || other.slot->handle != handle || !bist_is_live(&other);
    return *handle != object->start;
}

static size_t collect_abandoned(struct bist_ring *ring) {
    size_t collected = 0;
    uintptr_t mapped_page = 0;
    for (struct bist_span *span = ring->head; span; span = span->next_in_list)
        for (size_t i = 0; i < span->count; i++) {
            struct bist_object object = bist_slot_object(span, i);
            if (bist_is_live(&object) && object.slot->handle && is_abandoned(&object, &mapped_page)) {
                end_life(&object);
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

static __attribute__((noinline)) void next_span(struct bist_ring *ring, unsigned size_class) {
    struct bist_span *next = ring->span ? ring->span->next_in_list : NULL;
    if (!next) {
        if (ring->taken * 2 <= ring->capacity) {
            int saved = errno;
            if (collect_abandoned(ring) * 4 <= ring->capacity)
                grow_ring(ring, size_class);
            errno = saved;
        }
        ring->taken = 0;
        next = ring->head;
    }
    ring->next = 0;
    ring->span = next;
}

static __attribute__((noinline)) char *enter_large(char **handle, size_t size, size_t alignment, bist_site site, unsigned flags) {
    struct bist_span *span = bist_new_large(BIST_STACK, size, 0, alignment);
    if (!span) {
        bist_report(BIST_RULE_OUT_OF_BOUNDS, site, NULL, "%zu bytes do not fit on the stack", size);
        bist_stop();
    }
    span->slots[0].born = site;
    span->slots[0].next = flags ? *handle : NULL;
    span->slots[0].handle = handle;
    span->slots[0].flags = (uint8_t)flags;
    bist_freshen(span->first, size);
    return *handle = span->first;
}

BIST_INLINE char *enter(char **handle, size_t size, size_t alignment, bist_site site, unsigned flags) {
    struct bist_thread *thread = bist_thread();
    size_t padding = alignment > 16 ? alignment : 0;
    if (BIST_UNLIKELY(size > BIST_LARGE || padding > BIST_LARGE - size))
        return enter_large(handle, size, alignment, site, flags);
    unsigned size_class = bist_class_of(size + padding);
    struct bist_ring *ring = &thread->rings[size_class];
    for (;;) {
        /* A signal handler may move the ring on at any point, but has left its own slots by the time it returns. */
        struct bist_span *span = *(struct bist_span *volatile *)&ring->span;
        uint32_t index = *(volatile uint32_t *)&ring->next;
        if (BIST_UNLIKELY(!span || index >= span->count)) {
            next_span(ring, size_class);
            continue;
        }
        ring->next = index + 1;
        struct bist_slot *slot = &span->slots[index];
        uint8_t state = __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE);
        if (BIST_UNLIKELY(state != BIST_DEAD)) {
            if (state == BIST_LIVE)
                continue;
            bist_guard_slot(span, index);
        }
        slot->handle = NULL;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        slot->state = BIST_LIVE;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        ring->taken++;
        char *object = bist_occupy(span, index, size, padding ? padding : 1, flags);
        slot->born = site;
        slot->next = flags ? *handle : NULL;
        *handle = object;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        slot->handle = handle;
        bist_fill(object, BIST_UNSET_BYTE, size);
        return object;
    }
}

void *bist_enter(void *handle, size_t size, size_t alignment, const char *site) { return enter(handle, size, alignment, site, 0); }

void *bist_alloca(void **chain, size_t size, const char *site) { return enter((char **)chain, size, 1, site, BIST_CHAINED); }

void bist_leave(const volatile void *handle) {
    for (char *start = *(char **)handle; start;) {
        struct bist_span *span = bist_span_at(start);
        struct bist_object object = bist_slot_object(span, bist_slot_index(span, start));
        start = object.slot->next;
        end_life(&object);
    }
}
