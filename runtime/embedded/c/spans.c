/* Making spans, for the heap and the side stacks alike. */
#include <sys/mman.h>

#include "objects.h"

#define FRESH_HEAD ((size_t)64 << 10) /* of a large object, only the edges are filled */
#define HUGE_PAGE ((size_t)2 << 20)
#define LARGE_GUARD 4096
#define MOST_RETIRED_BYTES ((size_t)1 << (sizeof(void *) > 4 ? 28 : 24))

static size_t in_granules(size_t size) { return (size + BIST_GRANULE - 1) & -BIST_GRANULE; }

struct bist_span *bist_new_span(enum bist_kind kind, unsigned size_class) {
    size_t stride = bist_stride_of(size_class);
    size_t bytes = in_granules(BIST_SPAN_LEAD + 3 * stride), count = (bytes - BIST_SPAN_LEAD) / stride;
    /* A ring stops at the unused slot after the last. */
    struct bist_span *span = bist_private_memory(sizeof *span + (count + 1) * sizeof *span->slots);
    char *base = span ? bist_span_memory(bytes) : NULL;
    if (!base)
        return NULL;
    *span = (struct bist_span){
        .first = base + BIST_SPAN_LEAD, .stride = stride, .reciprocal = ((uint64_t)1 << 40) / stride + 1,
        .count = (uint32_t)count, .kind = (uint8_t)kind, .size_class = (uint8_t)size_class, .base = base, .bytes = bytes,
    };
    bist_chart(base, bytes, span);
    BIST_PUSH(&bist_world->spans, span, next_in_world);
    return span;
}

/* Guards a slot before its first use, which comes in order, and the rest of its page, which is resident anyway. */
void bist_guard_slot(struct bist_span *span, size_t index) {
    size_t start = BIST_SPAN_LEAD + index * span->stride;
    size_t from = index ? (start + 4095) & ~(size_t)4095 : 0, to = (start + span->stride + 4095) & ~(size_t)4095;
    if (from < to)
        memset(span->base + from, BIST_GUARD_BYTE, to - from);
}

static void fill_edges(char *p, int marker, size_t size) {
    if (size > BIST_LARGE) {
        memset(p + size - LARGE_GUARD, marker, LARGE_GUARD);
        size = FRESH_HEAD;
    }
    memset(p, marker, size);
}

void bist_freshen(char *p, size_t size) { fill_edges(p, BIST_UNSET_BYTE, size); }

void bist_guard_end(const struct bist_object *object) {
    size_t slack = object->slot->slack;
    memset(object->start + object->size, BIST_GUARD_BYTE, object->span->size_class || slack < LARGE_GUARD ? slack : LARGE_GUARD);
}

static struct bist_span *large_record(void) {
    bist_acquire(&bist_world->lock);
    struct bist_span *span = bist_world->spare_spans;
    if (span)
        bist_world->spare_spans = span->next_in_list;
    bist_release(&bist_world->lock);
    if (!span && (span = bist_private_memory(sizeof *span + sizeof *span->slots)))
        BIST_PUSH(&bist_world->spans, span, next_in_world);
    return span;
}

/* Returns a span of one live object, zeroed, that can grow by `spare` bytes. */
struct bist_span *bist_new_large(enum bist_kind kind, size_t size, size_t spare, size_t alignment) {
    if (size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 4)
        return NULL;
    size_t lead = alignment > LARGE_GUARD ? alignment : LARGE_GUARD, bytes = in_granules(lead + size + spare + LARGE_GUARD);
    /* A block of a few huge pages is most likely used in full; a vast one may be sparse, and a growing one will move. */
    bool huge = !spare && size >= HUGE_PAGE && size <= 32 * HUGE_PAGE;
    size_t boundary = huge ? HUGE_PAGE : BIST_GRANULE;
    if (huge && bytes % HUGE_PAGE > HUGE_PAGE / 2)
        bytes += HUGE_PAGE - bytes % HUGE_PAGE;
    char *base = bist_map_aligned(bytes, alignment > boundary ? alignment : boundary);
    if (base && huge)
        bist_prefer_huge_pages(base, bytes);
    struct bist_span *span = base ? large_record() : NULL;
    if (!span)
        return NULL;
    span->first = base + lead;
    span->stride = bytes - lead;
    span->count = 1;
    span->kind = (uint8_t)kind;
    span->base = base;
    span->bytes = bytes;
    memset(bist_occupy(span, 0, size, 1, 0) - LARGE_GUARD, BIST_GUARD_BYTE, LARGE_GUARD);
    struct bist_object object = bist_slot_object(span, 0);
    bist_guard_end(&object);
    return bist_chart(base, bytes, span) ? span : NULL;
}

static void unmap_large(struct bist_span *span) {
    bist_chart(span->base, span->bytes, NULL);
    munmap(span->base, span->bytes);
    span->count = 0;
    bist_acquire(&bist_world->lock);
    span->next_in_list = bist_world->spare_spans;
    bist_world->spare_spans = span;
    bist_release(&bist_world->lock);
}

/* A dead large object keeps its addresses for a while. Its start is guarded, and the rest faults. */
void bist_retire_large(struct bist_span *span) {
    int saved = errno;
    char *kept = (char *)in_granules((uintptr_t)span->first + 1);
    span->slots[0].state = BIST_DEAD;
    bist_forget_reach(span->first);
    if (span->bytes <= MOST_RETIRED_BYTES) {
        memset(span->first, BIST_GUARD_BYTE, (size_t)(kept - span->first));
        if (kept < span->base + span->bytes)
            mmap(kept, (size_t)(span->base + span->bytes - kept), PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        span = __atomic_exchange_n(&bist_world->retired[__atomic_fetch_add(&bist_world->next_retired, 1, __ATOMIC_RELAXED) % BIST_RETIRED],
                                   span, __ATOMIC_ACQ_REL);
    }
    if (span)
        unmap_large(span);
    errno = saved;
}
