/* Telling unset memory from real data that happens to equal the marker.
 *
 * Checked code tells of every computed value whose last byte is the marker, and the templates of all that the library
 * writes; such an object is noisy, and is never accused again. What is left is a marker inside a wider value that is
 * read in parts. So a byte counts as unset only in a run of markers, and a lone word only at a site that has never
 * seen a near miss, as it soon does where data is random. */
#include "objects.h"

#define SURE_RUN 8
#define NOISY_SITES 32768
#define MOST_FOLLOWED ((size_t)64 << 10)
#define OFFERS 16

static unsigned char noisy_sites[NOISY_SITES / 8];

BIST_LEAN BIST_INLINE bool in_sure_run(const struct bist_object *object, const char *p) {
    size_t room = bist_room_in(object, p);
    if (room >= SURE_RUN)
        return bist_markers_from(p, SURE_RUN) == SURE_RUN;
    if (bist_markers_from(p, room) < room)
        return false;
    /* A short run at the end may be a struct's padding. */
    size_t tail = object->size < SURE_RUN ? object->size : SURE_RUN;
    return object->size % 2 || (object->slot->born && object->slot->born[1] == BIST_TRAIT_PLAIN) ||
           bist_markers_from(p + room - tail, tail) == tail;
}

BIST_LEAN BIST_INLINE bool is_noisy(bist_site site) {
    size_t hash = (uintptr_t)site / 4 % NOISY_SITES;
    return site && noisy_sites[hash / 8] >> hash % 8 & 1;
}

BIST_LEAN void bist_note_near_miss(bist_site site) {
    size_t hash = (uintptr_t)site / 4 % NOISY_SITES;
    if (site && !is_noisy(site))
        noisy_sites[hash / 8] |= (unsigned char)(1 << hash % 8);
}

/* A block may be a coroutine's stack, whose variables tell nobody of their stores. */
BIST_LEAN BIST_INLINE bool is_running_stack(const struct bist_object *object) {
    char here;
    return (uintptr_t)&here - (uintptr_t)object->start < object->size;
}

BIST_LEAN bool bist_looks_unset(const struct bist_object *object, const char *p, size_t size, bist_site site) {
    int trait = site ? site[1] : BIST_READS_PUNNED;
    if (bist_markers_from(p, size) < size) {
        bist_note_near_miss(site);
        return false;
    }
    if (!object->slot || object->slot->flags & BIST_NOISY || is_running_stack(object))
        return false;
    unsigned flags = object->slot->flags;
    bool alone = !is_noisy(site) && !((uintptr_t)p & (size < 4 ? size - 1 : 3));
    if (trait == BIST_READS_BOOL)
        return true;
    if (size <= 2)
        return !(flags & BIST_ANY_NOISE) && (in_sure_run(object, p) || (size == 2 && alone && trait != BIST_READS_PUNNED));
    if (flags & BIST_EXPOSED)
        return alone && (trait == BIST_READS_NUMBER || trait == BIST_READS_POINTER);
    return alone || (!is_noisy(site) && in_sure_run(object, p));
}

/* Real data was written. At its edges, a marker may join those beside it. */
BIST_LEAN void bist_note_noise(const struct bist_object *object, const char *p, size_t size) {
    if (!object->slot || !size || object->slot->flags & BIST_NOISY)
        return;
    unsigned flags = bist_markers_from(p + size - 1, 1) ? BIST_NOISY_BYTES : 0;
    bool whole_word = (size == 4 || size == 8) && !((uintptr_t)p & 3);
    if (!whole_word && (flags || bist_markers_from(p, 1)))
        flags = BIST_NOISY;
    for (size_t i = 0, run = 0; i < size && flags != BIST_NOISY; i++)
        if ((run = (unsigned char)p[i] == BIST_UNSET_BYTE ? run + 1 : 0) >= 2)
            flags = run >= 4 ? BIST_NOISY : BIST_NOISY_BYTES;
    bist_flag(object->slot, flags);
}

void bist_wrote(const void *p, bist_size size) {
    struct bist_object object;
    if (BIST_UNLIKELY((uintptr_t)p - bist_read_only_start < bist_read_only_size))
        bist_protect(p, size, false);
    else if (size && memchr(p, BIST_UNSET_BYTE, size) && bist_find_slot(p, &object))
        bist_note_noise(&object, p, size);
}

/* Markers that come from a quiet object stay believable; all others are noise. */
BIST_LEAN void bist_note_copy(const char *to, size_t size, uintptr_t origin) {
    struct bist_object source, target;
    if (origin == BIST_OWN_FILL || !bist_find_slot(to, &target) || target.slot->flags & BIST_NOISY)
        return;
    if (!bist_find_slot((const char *)origin, &source) || source.slot->flags & BIST_ANY_NOISE)
        bist_note_noise(&target, to, size);
}

void bist_stored(const volatile void *to, size_t size, bist_word origin) {
    if (memchr((const void *)to, BIST_UNSET_BYTE, size))
        bist_note_copy((const char *)to, size, origin);
}

/* A copy that ends in a marker may have cut it from a real value. */
BIST_LEAN BIST_INLINE bool may_cut_value(const struct bist_object *source, const char *last) {
    size_t sure = bist_room_in(source, last) < SURE_RUN ? bist_room_in(source, last) : SURE_RUN;
    return bist_markers_from(last, sure) < sure;
}

BIST_LEAN BIST_INLINE bool is_quiet(const struct bist_object *source) {
    return source->slot && !(source->slot->flags & BIST_ANY_NOISE) && !is_running_stack(source);
}

/* No wider value goes on past a multiple of 8, so a store would have told of a real word that ends there. */
BIST_LEAN bool bist_copies_unset(const struct bist_object *source, const char *p, size_t size) {
    bool ends_value = size >= 4 && (uintptr_t)(p + size) % 8 == 0;
    return is_quiet(source) && bist_markers_from(p, size) == size && (ends_value || !may_cut_value(source, p + size - 1));
}

void bist_copied(const void *to, const void *from, bist_size size) {
    struct bist_object source, target;
    if (!size)
        return;
    if (!bist_find_slot(from, &source) || !is_quiet(&source)) {
        if (size <= 256 || !bist_find_slot(to, &target) || !(target.slot->flags & BIST_NOISY))
            bist_wrote(to, size);
        return;
    }
    if (BIST_UNLIKELY(bist_markers_from((const char *)to + size - 1, 1)) && may_cut_value(&source, (const char *)from + size - 1) && bist_find_slot(to, &target))
        bist_flag(target.slot, size < 4 ? BIST_NOISY : BIST_NOISY_BYTES);
}

int bist_is_unset(const void *p, bist_size size) {
    struct bist_object object;
    return size && bist_find_slot(p, &object) && bist_room_in(&object, p) >= size && bist_looks_unset(&object, p, size, NULL);
}

BIST_LEAN BIST_INLINE void flag_target(const volatile void *p, unsigned flags) {
    struct bist_object object;
    if (bist_find_slot(p, &object))
        bist_flag(object.slot, flags);
}

BIST_LEAN void bist_expose(const volatile void *p) { flag_target(p, BIST_EXPOSED); }

volatile bist_word bist_signatures[BIST_SIGNATURES];

void bist_expose_bytes(const volatile void *p) { flag_target(p, BIST_NOISY_BYTES); }

BIST_LEAN static void expose_within(const char *p, size_t size, int levels) {
    for (size_t at = -(uintptr_t)p % sizeof(void *); at + sizeof(void *) <= size; at += sizeof(void *)) {
        const char *target = *(const char *const *)(p + at);
        struct bist_object object;
        if (!bist_find_slot(target, &object) || !bist_is_live(&object))
            continue;
        bool followed = object.slot->flags & BIST_FOLLOWED;
        bist_flag(object.slot, BIST_EXPOSED | BIST_FOLLOWED);
        if (levels && !followed && object.size <= 4096)
            expose_within(object.start, object.size, levels - 1);
    }
}

BIST_LEAN void bist_expose_targets(const volatile void *p, size_t size) {
    struct bist_object object;
    /* Only an object in the table is sure to be readable. */
    if (!bist_find(p, &object))
        return;
    size_t room = bist_room_in(&object, p);
    /* It may be an array, which is worth reading whole once. */
    size_t most = object.slot && !(object.slot->flags & BIST_FOLLOWED) ? MOST_FOLLOWED : size > 256 ? size : 256;
    if (object.slot)
        bist_flag(object.slot, BIST_FOLLOWED);
    expose_within((const char *)p, room < most ? room : most, 1);
}

static __thread struct offer {
    char *start;
    size_t size;
    bool (*supply)(void *);
} offers[OFFERS];
static __thread unsigned next_offer;

void bist_offer(void *p, size_t size, bool (*supply)(void *p)) { offers[next_offer++ % OFFERS] = (struct offer){p, size, supply}; }

bool bist_take_offer(void *p) {
    for (unsigned age = 1; age <= OFFERS; age++) {
        struct offer *offer = &offers[(next_offer - age) % OFFERS];
        if ((size_t)((char *)p - offer->start) < offer->size) {
            offer->size = 0;
            return offer->supply(offer->start);
        }
    }
    return false;
}
