/* The heap.
 *
 * Each thread sweeps one span of each size class at a time, and takes the slots that are new or have been dead for
 * long enough. Blocks that are allocated together so lie together, which the cache rewards. Freeing only marks a slot,
 * from any thread; a span with enough dead slots joins its class's queue, to be swept again once it has aged. */
#include <stdio.h>
#include <unistd.h>

#include "objects.h"

#define QUARANTINE_KILOBYTES 192 /* of a class, between freeing a block and using it again */
#define MOST_RECENT (1u << 24)   /* the clock wraps, so a time further ahead than this is long past */
#define GROWS_IN_PLACE 1024      /* smaller blocks always move, which shows up stale pointers */
#define MOST_SPARE ((size_t)1 << 30)

BIST_INLINE bool is_worth_sweeping(const struct bist_span *span, uint32_t freed) { return freed * 3 >= span->count; }

static __attribute__((noinline)) void enqueue_span(struct bist_span *span) {
    if (__atomic_exchange_n(&span->taken, true, __ATOMIC_ACQ_REL))
        return;
    struct bist_queue *queue = &bist_world->queues[span->size_class];
    bist_acquire(&bist_world->lock);
    span->queued_at = queue->clock;
    span->next_in_list = NULL;
    *(queue->first ? &queue->last->next_in_list : &queue->first) = span;
    queue->last = span;
    bist_release(&bist_world->lock);
}

/* Threads that free at once may lose counts, so a span is counted afresh when its sweep ends. */
static void end_sweep(struct bist_span *span) {
    uint32_t freed = 0;
    for (uint32_t i = 0; i < span->count; i++)
        freed += span->slots[i].state == BIST_DEAD;
    __atomic_store_n(&span->freed, freed, __ATOMIC_RELAXED);
    __atomic_store_n(&span->taken, false, __ATOMIC_RELEASE);
    if (is_worth_sweeping(span, freed))
        enqueue_span(span);
}

static __attribute__((noinline)) bool next_sweep(struct bist_bin *bin, unsigned size_class) {
    struct bist_queue *queue = &bist_world->queues[size_class];
    if (bin->span)
        end_sweep(bin->span);
    bist_acquire(&bist_world->lock);
    __atomic_store_n(&queue->clock, queue->clock + (uint32_t)(bin->allocated * bist_stride_of(size_class) / 1024), __ATOMIC_RELAXED);
    uint32_t newest = queue->clock - QUARANTINE_KILOBYTES;
    struct bist_span *span = queue->first && (int32_t)(newest - queue->first->queued_at) >= 0 ? queue->first : NULL;
    if (span)
        queue->first = span->next_in_list;
    bist_release(&bist_world->lock);
    if (!span && (span = bist_new_span(BIST_HEAP, size_class)))
        span->taken = bist_world->heap_used = true;
    *bin = (struct bist_bin){.span = span, .count = span ? span->count : 0, .newest = newest};
    return span;
}

BIST_INLINE char *remember(struct bist_thread *thread, struct bist_span *span, struct bist_slot *slot, char *block) {
    thread->last_span = span;
    thread->last_slot = slot;
    thread->freeing = NULL;
    return thread->last_block = block;
}

static __attribute__((noinline)) char *take_large(size_t size, size_t spare, size_t alignment) {
    struct bist_thread *thread = bist_thread();
    struct bist_span *span = bist_new_large(BIST_HEAP, size, spare, alignment);
    if (!span) {
        errno = ENOMEM;
        return NULL;
    }
    span->slots[0].born = span->slots[0].caller = NULL;
    span->slots[0].flags = BIST_EXPOSED;
    bist_world->heap_used = true;
    return remember(thread, span, span->slots, span->first);
}

/* Returns a block, not yet filled. It counts as exposed until checked code claims it. */
BIST_INLINE char *take_block(size_t size, size_t alignment) {
    size_t padding = alignment > 16 ? alignment : 0;
    if (BIST_UNLIKELY(size > BIST_LARGE || padding > BIST_LARGE - size))
        return take_large(size, 0, alignment);
    struct bist_thread *thread = bist_thread();
    unsigned size_class = bist_class_of(size + padding);
    struct bist_bin *bin = &thread->bins[size_class];
    struct bist_slot *slot;
    size_t index;
    for (;;) {
        if (BIST_UNLIKELY(bin->next == bin->count) && !next_sweep(bin, size_class)) {
            errno = ENOMEM;
            return NULL;
        }
        slot = &bin->span->slots[index = bin->next++];
        uint8_t state = __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE);
        if (state == BIST_DEAD && slot->freed_at - bin->newest - 1 > MOST_RECENT)
            break;
        if (state == BIST_UNUSED) {
            bist_guard_slot(bin->span, index);
            break;
        }
    }
    struct bist_span *span = bin->span;
    bin->allocated++;
    slot->born = slot->caller = NULL;
    return remember(thread, span, slot, bist_occupy(span, index, size, padding ? padding : 1, BIST_EXPOSED));
}

void *bist_heap_allocate(size_t size, size_t alignment) {
    char *block = take_block(size, alignment);
    if (block && size > BIST_FILLED_IN_LINE)
        bist_freshen(block, size);
    else if (block)
        bist_fill(block, BIST_UNSET_BYTE, size);
    return block;
}

void *bist_heap_allocate_zeroed(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size))
        size = SIZE_MAX;
    char *block = take_block(size, 1);
    if (block && size <= BIST_LARGE)
        bist_fill(block, 0, size);
    return block;
}

void bist_report_bad_free(const char *block, const struct bist_object *object) {
    struct bist_note notes[3];
    char message[320], name[160];
    enum bist_rule rule = BIST_RULE_INVALID_FREE;
    if (!object) {
        snprintf(message, sizeof message, "freeing %p, which is not a block of the heap", (const void *)block);
    } else {
        bist_name_object(object, name, sizeof name);
        if (!object->span || object->span->kind != BIST_HEAP) {
            snprintf(message, sizeof message, "freeing %s, which is not a block of the heap", name);
        } else if (block == object->start) {
            rule = BIST_RULE_DOUBLE_FREE;
            snprintf(message, sizeof message, "freeing %s that was already freed", name);
        } else {
            snprintf(message, sizeof message, "freeing a pointer to offset %td of %s", block - object->start, name);
        }
    }
    bist_emit(rule, bist_current_call(), bist_depth_of_call(), notes, object ? bist_history(object, notes) : 0, message);
}

/* Makes a live block the thread's last one, or reports why it is none. */
BIST_INLINE bool select_block(struct bist_thread *thread, const void *block) {
    struct bist_object object;
    if (BIST_UNLIKELY(!bist_find_host(block, &object))) {
        bist_report_bad_free(block, NULL);
        return false;
    }
    if (BIST_UNLIKELY(!object.span || object.span->kind != BIST_HEAP || object.start != block || !bist_is_live(&object))) {
        bist_report_bad_free(block, &object);
        return false;
    }
    remember(thread, object.span, object.slot, object.start);
    return true;
}

BIST_INLINE size_t size_of_last(const struct bist_thread *thread) {
    return thread->last_span->stride - (size_t)thread->last_slot->lead * 16 - thread->last_slot->slack;
}

BIST_INLINE void release_block(struct bist_span *span, struct bist_slot *slot, char *block, size_t size, bist_site site) {
    slot->died = site;
    if (BIST_UNLIKELY(!span->size_class)) {
        bist_retire_large(span);
        return;
    }
    bist_fill(block, BIST_GUARD_BYTE, size);
    slot->freed_at = __atomic_load_n(&bist_world->queues[span->size_class].clock, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->state, BIST_DEAD, __ATOMIC_RELEASE);
    if (__atomic_load_n(&span->taken, __ATOMIC_RELAXED))
        return;
    uint32_t freed = __atomic_load_n(&span->freed, __ATOMIC_RELAXED) + 1;
    __atomic_store_n(&span->freed, freed, __ATOMIC_RELAXED);
    if (BIST_UNLIKELY(is_worth_sweeping(span, freed)))
        enqueue_span(span);
}

/* Whether the block is live, and the thread's last. */
BIST_INLINE bool prepare_release(struct bist_thread *thread, void *block) {
    if (block == thread->last_block && thread->freeing)
        return true;
    /* The dynamic linker allocates a few blocks before malloc is ours. */
    return bist_span_at(block) && select_block(thread, block);
}

void bist_heap_free(void *block) {
    if (!block)
        return;
    struct bist_thread *thread = bist_thread();
    if (!prepare_release(thread, block))
        return;
    thread->last_block = NULL;
    release_block(thread->last_span, thread->last_slot, block, size_of_last(thread), thread->freeing);
}

static bool resize_in_place(struct bist_thread *thread, size_t old_size, size_t size) {
    struct bist_span *span = thread->last_span;
    size_t capacity = old_size + thread->last_slot->slack;
    if (size < GROWS_IN_PLACE || size > capacity - 32 || size < capacity / 2 || capacity - size > UINT32_MAX)
        return false;
    thread->last_slot->slack = (uint32_t)(capacity - size);
    if (size > old_size)
        bist_freshen(thread->last_block + old_size, size - old_size);
    if (size < old_size || !span->size_class)
        bist_guard_end(&(struct bist_object){thread->last_block, size, thread->last_slot, span, NULL});
    thread->freeing = NULL;
    return true;
}

void *bist_heap_reallocate(void *old, size_t size) {
    if (!old)
        return bist_heap_allocate(size, 1);
    if (!size) {
        bist_heap_free(old);
        return NULL;
    }
    struct bist_thread *thread = bist_thread();
    if (!prepare_release(thread, old))
        return bist_heap_allocate(size, 1);
    struct bist_span *span = thread->last_span;
    struct bist_slot *slot = thread->last_slot;
    bist_site site = thread->freeing;
    size_t old_size = size_of_last(thread);
    /* Claiming the result clears BIST_EXPOSED, so what unchecked code wrote is kept in mind as noise. */
    unsigned flags = BIST_EXPOSED | (slot->flags & (BIST_NOISY | BIST_NOISY_BYTES)) | (slot->flags & BIST_EXPOSED ? BIST_NOISY : 0);
    char *block = old;
    if (!resize_in_place(thread, old_size, size)) {
        if (!(block = size > BIST_LARGE ? take_large(size, size / 4 < MOST_SPARE ? size / 4 : MOST_SPARE, 1) : take_block(size, 1)))
            return NULL;
        size_t kept = size < old_size ? size : old_size;
        size_t moved = size > BIST_LARGE && !span->size_class && !((uintptr_t)block % (uintptr_t)getpagesize()) ? bist_move_pages(block, old, kept) : 0;
        memcpy(block + moved, (char *)old + moved, kept - moved);
        if (size > old_size)
            bist_freshen(block + old_size, size - old_size);
        release_block(span, slot, old, old_size, site);
    }
    thread->last_slot->flags = (uint8_t)flags;
    return block;
}

size_t bist_heap_size(void *block) {
    struct bist_object object;
    return bist_find_host_slot(block, &object) ? bist_room_in(&object, block) : 0;
}

void bist_allocated(void *block, bist_size set) {
    struct bist_thread *thread = bist_thread();
    struct bist_slot *slot = thread->last_slot;
    struct bist_object object;
    if (BIST_UNLIKELY(block != thread->last_block || !block)) {
        if (!bist_find_host_slot(block, &object) || object.start != block || object.span->kind != BIST_HEAP || !bist_is_live(&object))
            return;
        slot = object.slot;
    }
    uintptr_t depth = bist_calls.depth;
    slot->born = BIST_CALL_TO(depth);
    slot->caller = depth > 1 ? BIST_CALL_TO(depth - 1) : NULL;
    slot->flags = (uint8_t)((slot->flags & ~BIST_EXPOSED) | BIST_CLAIMED);
    if (set)
        bist_wrote(block, set);
}

int bist_may_free(int argument, const void *block) {
    (void)argument;
    struct bist_thread *thread = bist_thread();
    if (!block)
        return 1;
    /* What is in no span may be a block of another allocator, which the program has put in place of ours. */
    if (BIST_UNLIKELY(!bist_span_at(block)) && !bist_world->heap_used && !bist_find_global(block))
        return 1;
    if (!select_block(thread, block))
        return 0;
    thread->freeing = BIST_CALL_TO(bist_calls.depth);
    return 1;
}
