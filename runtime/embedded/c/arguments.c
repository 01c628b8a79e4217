/* The checks that template functions make of their pointer arguments; see library.h. */
#include <stdio.h>

#include "objects.h"

/* What is known of where a pointer argument leads. */
struct extent {
    size_t room;
    bool known, certain; /* certain: the pointer came from the object */
    struct bist_object object;
    const struct bist_bounds *member; /* set where it is the member that limits the room */
};

/* A pointer that was moved on its way into the call may have landed in another object. */
static struct extent within_origin(struct extent extent, const char *p, const char *origin) {
    struct bist_object object;
    if ((!extent.known || !bist_room_in(&extent.object, origin)) && bist_find(origin, &object) && bist_room_in(&object, origin) &&
        !bist_is_in_biased(p))
        return (struct extent){.room = bist_room_in(&object, p), .known = true, .certain = true, .object = object};
    return extent;
}

static __attribute__((noinline)) struct extent extent_of(int argument, const void *p) {
    struct extent extent = {.room = BIST_UNBOUNDED};
    if (BIST_UNLIKELY((uintptr_t)p < BIST_NULL_PAGE))
        extent.room = 0;
    else if ((extent.known = bist_find(p, &extent.object)))
        extent.room = bist_room_in(&extent.object, p);
    const struct bist_bounds *passed = &bist_calls.bounds[(unsigned)argument % BIST_PASSED];
    if (passed->pointer == (uintptr_t)p && argument >= 0 && passed->site == bist_current_call()) {
        if (!passed->size)
            return within_origin(extent, p, (const char *)passed->start);
        size_t offset = (uintptr_t)p - passed->start, room = offset < passed->size ? passed->size - offset : 0;
        if (room < extent.room && passed->start) {
            extent.room = room;
            extent.member = passed;
        }
    }
    return extent;
}

/* The room alone, for the calls in which nothing is wrong. */
BIST_INLINE size_t room_of(int argument, const void *p) {
    struct bist_object object = {0};
    const struct bist_bounds *passed = &bist_calls.bounds[(unsigned)argument % BIST_PASSED];
    if (BIST_UNLIKELY((uintptr_t)p < BIST_NULL_PAGE))
        return 0;
    bool known = bist_find(p, &object);
    size_t room = known ? bist_room_in(&object, p) : BIST_UNBOUNDED;
    if (passed->pointer != (uintptr_t)p || !passed->start || argument < 0 || passed->site != bist_current_call())
        return room;
    size_t offset = (uintptr_t)p - passed->start;
    if (passed->size ? offset < passed->size : known && bist_room_in(&object, (const char *)passed->start))
        return passed->size && passed->size - offset < room ? passed->size - offset : room;
    return extent_of(argument, p).room;
}

static const char *callee_name(void) {
    struct bist_place place;
    return bist_describe(bist_current_call(), &place) ? place.text : "the call";
}

/* Reports a range that does not fit, and returns how much of it may be touched. A size of 0 is a string's. */
static __attribute__((cold, noinline)) size_t refuse(int argument, const void *p, size_t size, const char *verb) {
    char action[256], message[512];
    int saved = errno;
    struct extent extent = extent_of(argument, p);
    bist_site site = bist_current_call();
    const char *text = bist_argument_text(argument);
    bool enforced = site && !bist_rule_is_off(site, BIST_RULE_OUT_OF_BOUNDS);
    if ((uintptr_t)p < BIST_NULL_PAGE) {
        bist_report(BIST_RULE_NULL_DEREFERENCE, site, NULL, "%s %s through '%s', which is null", callee_name(), verb, text);
        bist_stop();
    }
    if (size)
        snprintf(action, sizeof action, "%s %s %zu byte%s through '%s'", callee_name(), verb, size, size == 1 ? "" : "s", text);
    else
        snprintf(action, sizeof action, "%s reads the string '%s'", callee_name(), text);
    if (extent.member) {
        snprintf(message, sizeof message, size ? "%s, where %zu of the array's %zu bytes are left" : "%s, which does not end within the %zu bytes left of the array's %zu",
                 action, extent.room, (size_t)extent.member->size);
        struct bist_note notes[3];
        bist_emit(BIST_RULE_OUT_OF_BOUNDS, site, bist_depth_of_call(), notes, extent.known ? bist_history(&extent.object, notes) : 0, message);
    } else {
        bool inside = extent.room || !bist_is_live(&extent.object) || p == extent.object.start + extent.object.size;
        snprintf(message, sizeof message, "%s%s", action, !size && extent.room ? ", which has no end, from" : inside ? " at" : ",");
        enforced = bist_report_access(site, bist_depth_of_call(), message, p, size ? size : extent.room + 1, extent.object, extent.certain || extent.room > 0);
    }
    errno = saved;
    return enforced ? extent.room : size ? size : BIST_UNBOUNDED;
}

bist_size bist_room(int argument, const void *p) { return room_of(argument, p); }

bist_size bist_reading(int argument, const void *p, bist_size size) {
    return BIST_UNLIKELY(size > room_of(argument, p)) ? refuse(argument, p, size, "reads") : size;
}

static __attribute__((cold, noinline)) void report_unset_argument(int argument, const char *p, const struct bist_object *object) {
    int saved = errno;
    bist_report_unset(bist_current_call(), bist_depth_of_call(), bist_argument_text(argument), p, object);
    errno = saved;
}

/* A struct may have padding, or be partly set, so only the whole range counts unless the object is a plain array. */
static __attribute__((noinline)) void check_values(int argument, const char *p, size_t size) {
    struct bist_object found, *object = &found;
    if (!bist_find_slot(p, object))
        return;
    bool plain = object->slot->born && object->slot->born[1] == BIST_TRAIT_PLAIN && bist_argument(argument).target_kind != 'r';
    for (const char *at = p, *end = p + size; at < end && (at = memchr(at, BIST_UNSET_BYTE, (size_t)(end - at))); at++) {
        const char *start = at;
        while (at < end && (unsigned char)*at == BIST_UNSET_BYTE)
            at++;
        if ((plain || (size_t)(at - start) == size) && bist_looks_unset(object, start, 1, NULL)) {
            if (!bist_take_offer((void *)start))
                report_unset_argument(argument, start, object);
            return;
        }
    }
}

bist_size bist_using(int argument, const void *p, bist_size size) {
    struct bist_object object;
    if (BIST_UNLIKELY(size > room_of(argument, p)))
        return refuse(argument, p, size, "reads");
    if (size && bist_find_slot(p, &object) && !(object.slot->flags & BIST_ANY_NOISE) && memchr(p, BIST_UNSET_BYTE, size))
        check_values(argument, p, size);
    return size;
}

static __attribute__((cold, noinline)) size_t contain_literal_write(int argument, void *p, size_t size) {
    char name[200] = "read-only memory";
    struct bist_object object;
    struct bist_note notes[3];
    bool known = bist_find(p, &object);
    if (known) {
        bist_name_object(&object, name, sizeof name);
        bist_history(&object, notes);
    }
    bist_report(BIST_RULE_LITERAL_WRITE, bist_current_call(), known ? notes : NULL, "%s writes through '%s' to %s", callee_name(),
                bist_argument_text(argument), name);
    return known && bist_protect(p, size, true) ? size : 0;
}

bist_size bist_writing(int argument, void *p, bist_size size) {
    if (BIST_UNLIKELY(size > room_of(argument, p)))
        size = refuse(argument, p, size, "writes");
    if (BIST_UNLIKELY((uintptr_t)p - bist_read_only_start < bist_read_only_size) && size)
        return contain_literal_write(argument, p, size);
    return size;
}

BIST_INLINE size_t length_within(const char *p, size_t width, size_t most) {
    if (width == 1)
        return most == BIST_UNBOUNDED ? strlen(p) : strnlen(p, most);
    size_t length = 0;
    while (length < most && (width == 2 ? ((const uint16_t *)p)[length] : ((const uint32_t *)p)[length]))
        length++;
    return length;
}

/* A string that ends in markers has run into bytes that nobody set. */
static __attribute__((cold, noinline)) int check_string_tail(int argument, const char *p, size_t bytes) {
    struct bist_object found, *object = &found;
    if (!bist_find_slot(p, object))
        return 0;
    const char *start = p + bytes;
    while (start > p && (unsigned char)start[-1] == BIST_UNSET_BYTE)
        start--;
    if (object->slot->flags & BIST_ANY_NOISE || (p + bytes - start < 4 && !bist_looks_unset(object, start, 1, NULL)))
        return 0;
    if (bist_take_offer((void *)start))
        return -1;
    report_unset_argument(argument, start, object);
    return 1;
}

bist_size bist_string(int argument, const void *string, bist_size width, bist_size most, int *whole) {
    const char *p = string;
    size_t room = room_of(argument, p), fits = width == 1 || room == BIST_UNBOUNDED ? room : room / width;
    size_t length = fits ? length_within(p, width, most < fits ? most : fits) : 0;
    int unset = 0;
    if (length && BIST_UNLIKELY((unsigned char)p[length * width - 1] == BIST_UNSET_BYTE) &&
        (unset = check_string_tail(argument, p, length * width)) < 0)
        return bist_string(argument, p, width, most, whole);
    if (BIST_UNLIKELY(length == fits && length < most)) {
        if (!unset && refuse(argument, p, 0, "reads") == BIST_UNBOUNDED)
            return length_within(p, width, most);
        if (whole)
            *whole = 0;
    }
    return length;
}
