/* The quick half of the slow path. Most checks that fail inline are false alarms: data equal to a marker, or an index
 * that the reach cache has yet to learn. They end here. The others go on to bist_fault. */
#include "objects.h"

/* The last three are faults, of which one site may commit more than one. */
enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_FAULT, VERDICT_DEAD, VERDICT_UNSET };

#define REACH_FILL_AHEAD 32
#define GRANULE_SLOP 15
#define POOL_SLOP 32

struct bist_reach bist_ahead[BIST_SCALES + 1][BIST_REACHES];
__attribute__((used, visibility("hidden"))) struct bist_reach bist_spare_reach;

BIST_LEAN BIST_INLINE void raise_reach(struct bist_reach *reach, uintptr_t count) {
    if (count > reach->count)
        reach->count = count > UINT32_MAX ? UINT32_MAX : (unsigned)count;
}

BIST_LEAN BIST_INLINE void raise_ahead(uintptr_t pointer, uintptr_t bytes) {
    size_t entry = BIST_REACH_OF(pointer);
#ifdef __x86_64__
    /* These entries stay 0, for null and the markers: see bist_trap_reach. */
    if (!entry || entry == BIST_REACH_OF(BIST_GUARD_BYTE * 0x10101) || entry == BIST_REACH_OF(BIST_UNSET_BYTE * 0x10101)) {
        raise_reach(&bist_spare_reach, bytes);
        return;
    }
#endif
    if (bytes > bist_ahead[0][entry].count)
        for (int scale = BIST_SCALES; scale--;)
            raise_reach(&bist_ahead[scale][entry], bytes >> scale);
}

void bist_forget_reach(const void *p) {
    for (int scale = 0; scale < BIST_SCALES; scale++)
        if (bist_ahead[scale][BIST_REACH_OF(p)].count)
            bist_ahead[scale][BIST_REACH_OF(p)].count = 0;
}

BIST_LEAN BIST_INLINE enum verdict outside(const struct bist_object *object) { return bist_is_live(object) ? VERDICT_FAULT : VERDICT_DEAD; }

/* A block of a pool has no guard. Its start may also be the end of its neighbour, or the address of the pool itself. */
BIST_LEAN BIST_INLINE enum verdict triage_pooled_reach(const struct bist_object *block, uintptr_t pointer, intptr_t last) {
    size_t room = (uintptr_t)block->start + block->size - pointer;
    if (bist_room_in(block, (const char *)pointer + last)) {
        if (last >= 0)
            raise_ahead(pointer, room);
        return VERDICT_NO;
    }
    if (pointer == (uintptr_t)block->start && (last < 0 || (block->span->base == block->start && (size_t)last > room + POOL_SLOP)))
        return VERDICT_NO;
    return outside(block);
}

/* Programs count from 1, or from a position in a stream, by moving a pointer back off its object. It may land in any
 * other, so an index that leads into such an object is no leap. */
BIST_LEAN bool bist_is_in_biased(const char *p) {
    struct bist_object object;
    return bist_find(p, &object) && bist_room_in(&object, p) &&
           (object.slot ? object.slot->flags & BIST_BIASED : object.global->flags & BIST_BIASED_GLOBAL);
}

/* A pointer anywhere in a granule gets the reach of its start. What that lets through lands in the guard. */
BIST_LEAN BIST_INLINE enum verdict triage_reach(uintptr_t pointer, intptr_t last) {
    struct bist_object object;
    uintptr_t granule = pointer & ~(uintptr_t)15;
    if (last < 0 && -(uintptr_t)last <= bist_behind[BIST_REACH_OF(pointer)].count)
        return VERDICT_NO;
    bool known = bist_find((const char *)pointer, &object);
    if (!known || pointer - (uintptr_t)object.start > object.size || (object.slot && object.slot->state == BIST_UNUSED) ||
        (!bist_room_in(&object, (const char *)pointer + last) && bist_is_in_biased((const char *)pointer + last))) {
        /* Nothing says where the pointer belongs. One that was moved off its object on purpose ends up here too. */
        if (last < 0)
            raise_reach(&bist_behind[BIST_REACH_OF(pointer)], -(uintptr_t)last * (known ? 1 : 2));
        else
            raise_ahead(pointer, ((uintptr_t)last + 1) * (known ? 1 : 2));
        return VERDICT_NO;
    }
    if (BIST_UNLIKELY(object.span && !object.span->bytes))
        return triage_pooled_reach(&object, pointer, last);
    if (!bist_room_in(&object, (const char *)pointer + last))
        return outside(&object);
    uintptr_t start = (uintptr_t)object.start, end = start + object.size;
    uintptr_t slop = object.slot || object.global->flags & BIST_LEADING_GUARD ? GRANULE_SLOP : 0;
    for (int i = 0; i < (pointer == start ? 1 : REACH_FILL_AHEAD) && granule <= end; i++, granule += 16)
        if (last < 0)
            raise_reach(&bist_behind[BIST_REACH_OF(granule)], granule - start + slop);
        else
            raise_ahead(granule, end - granule);
    return VERDICT_NO;
}

BIST_LEAN BIST_INLINE void note_bias(uintptr_t pointer, intptr_t offset) {
    struct bist_object object;
    if (offset >= 0 || !bist_find((const char *)pointer, &object) || pointer + (uintptr_t)offset - (uintptr_t)object.start <= object.size)
        triage_reach(pointer, offset < 0 ? offset : -1);
    else if (object.slot)
        bist_flag(object.slot, BIST_BIASED);
    else
        ((struct bist_global *)object.global)->flags |= BIST_BIASED_GLOBAL;
}

/* Guards and unset values are runs of markers, so one that stands alone is real data. */
BIST_LEAN BIST_INLINE bool is_lone_marker(const char *p) {
    return (uintptr_t)p % BIST_SMALLEST_PAGE - 1 < BIST_SMALLEST_PAGE - 2 && !bist_is_marker((unsigned char)p[-1]) &&
           !bist_is_marker((unsigned char)p[1]) && !bist_pools_in_use();
}

BIST_LEAN BIST_INLINE enum verdict triage_access(bist_site site, const char *p, size_t size) {
    struct bist_object object;
    if (*site == BIST_CHECK_WRITE && (uintptr_t)p - bist_read_only_start < bist_read_only_size)
        return VERDICT_FAULT;
    if (size <= 8 && site[1] != BIST_READS_BOOL && is_lone_marker(p + size - 1)) {
        if (size > 1)
            bist_note_near_miss(site);
        return VERDICT_NO;
    }
    if (!bist_find(p, &object))
        return VERDICT_NO;
    if (bist_room_in(&object, p) < size)
        return outside(&object);
    if (*site == BIST_CHECK_READ || *site == BIST_CHECK_WRITE || !bist_looks_unset(&object, p, size, site))
        return VERDICT_NO;
    return *site == BIST_CHECK_COPY ? VERDICT_YES : VERDICT_UNSET;
}

BIST_LEAN BIST_INLINE enum verdict triage_fetch(const char *p, size_t size) {
    struct bist_object object;
    if (!bist_find(p, &object))
        return VERDICT_NO;
    return bist_room_in(&object, p) < size ? outside(&object) : bist_copies_unset(&object, p, size) ? VERDICT_YES : VERDICT_NO;
}

/* This stands in for the flag BIST_NOISY where there is no slot, by a hash of the address. */
static bool noisy_places[1024];

BIST_LEAN BIST_INLINE bool *noise_at(const void *p) { return &noisy_places[(uintptr_t)p / 4 % sizeof noisy_places]; }

/* A size of 0 is a few bits. Only those, or a wide value that ends in a single marker, are sure to make no word of them. */
BIST_LEAN BIST_INLINE void note_store(const unsigned char *p, size_t size) {
    struct bist_object object;
    if (p[size ? size - 1 : 0] != BIST_UNSET_BYTE)
        return;
    bool may_make_word = size && (size < 4 || p[size - 2] == BIST_UNSET_BYTE);
    if (bist_find_slot(p, &object))
        bist_flag(object.slot, may_make_word ? BIST_NOISY : BIST_NOISY_BYTES);
    else if (may_make_word && size >= 4)
        *noise_at(p) = true;
}

/* The variable has a slot if a coroutine's stack is a block. */
BIST_LEAN BIST_INLINE bool is_left_unset(const char *p, size_t size) {
    struct bist_object object;
    if (bist_markers_from(p, size) < size)
        return false;
    return bist_find_slot(p, &object) ? !(object.slot->flags & BIST_NOISY) : !*noise_at(p);
}

BIST_LEAN BIST_INLINE enum verdict judge(bist_site site, uintptr_t first, uintptr_t second) {
    struct bist_object object;
    switch (*site) {
    case BIST_CHECK_READ:
    case BIST_CHECK_WRITE:
    case BIST_CHECK_USE:
    case BIST_CHECK_COPY:
        return triage_access(site, (const char *)first, second);
    case BIST_CHECK_FETCH:
        return second ? triage_fetch((const char *)first, (size_t)site[1]) : VERDICT_FAULT;
    case BIST_CHECK_LENT:
        return is_left_unset((const char *)first, second) ? VERDICT_YES : VERDICT_NO;
    case BIST_CHECK_REACH:
        if (!bist_span_at((const char *)first))
            bist_note_reached(site); /* the pointer may be wild */
        return !first || !bist_may_follow(first + second) ? VERDICT_FAULT : triage_reach(first, (intptr_t)second);
    case BIST_CHECK_LEAP:
        /* The end of an object is still in it. */
        return triage_reach(first, (intptr_t)second - ((intptr_t)second > 0)) >= VERDICT_FAULT;
    case BIST_CHECK_BIAS:
        note_bias(first, (intptr_t)second);
        return VERDICT_NO;
    case BIST_CHECK_STORED:
        if (!(unsigned char)second)
            note_store((const unsigned char *)first, (size_t)site[1]);
        return VERDICT_NO;
    case BIST_CHECK_NOISE:
        if (bist_find_slot((const char *)first, &object))
            bist_flag(object.slot, BIST_NOISY);
        else
            *noise_at((const char *)first) = true;
        return VERDICT_NO;
    case BIST_CHECK_COPIED:
        bist_note_copy((const char *)first, (unsigned char)site[1], second);
        return VERDICT_NO;
    case BIST_CHECK_EXPOSURE:
        if (site[1] & 1)
            bist_expose((const char *)first);
        if (site[1] & 2)
            bist_expose_targets((const char *)first, second);
        return VERDICT_NO;
    case BIST_CHECK_VARIABLE:
    case BIST_CHECK_ORIGIN:
        if (first != BIST_OWN_FILL && (!bist_find_slot((const char *)first, &object) || object.slot->flags & BIST_ANY_NOISE))
            return VERDICT_NO;
    }
    return *site == BIST_CHECK_ORIGIN ? VERDICT_YES : VERDICT_FAULT;
}

BIST_LEAN BIST_INLINE uintptr_t *told_entry(bist_site site) { return &bist_world->told[(uintptr_t)site / 16 % BIST_TOLD]; }

/* Sites are many bytes apart, so their sum with a verdict is a key. */
BIST_LEAN __attribute__((used)) int bist_triage(bist_site site, uintptr_t first, uintptr_t second) {
    enum verdict verdict = judge(site, first, second);
    return verdict >= VERDICT_FAULT && bist_world && *told_entry(site) == (uintptr_t)site + verdict ? VERDICT_NO : verdict;
}

/* A fault that the program has survived may be in a hot loop, and there is no more to say of it. */
void bist_note_told(bist_site site, uintptr_t first, uintptr_t second) {
    int verdict = bist_triage(site, first, second);
    if (verdict >= VERDICT_FAULT && bist_world && !bist_finding_hook)
        *told_entry(site) = (uintptr_t)site + (uintptr_t)verdict;
}

int bist_slow_path(const char *site, bist_word first, bist_word second) {
    int verdict = bist_triage(site, first, second);
    return verdict >= VERDICT_FAULT ? bist_fault(site, first, second) : verdict;
}
