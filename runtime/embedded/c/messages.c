/* Putting objects and addresses into words. */
#include <stdio.h>

#include "objects.h"

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

/* "an 8-byte", "an 11-byte", "an 18-byte", "a 110-byte" */
static const char *article(size_t number) {
    while (number >= 1000)
        number /= 1000;
    return number == 8 || number == 11 || number == 18 || number / 10 == 8 || number / 100 == 8 ? "an" : "a";
}

static bist_site birth_of(const struct bist_object *object) { return object->slot ? object->slot->born : object->global->site; }

static bool is_block(const struct bist_object *object) {
    return object->span && (object->span->kind == BIST_HEAP || object->slot->flags & BIST_CLAIMED);
}

void bist_name_object(const struct bist_object *object, char *text, size_t size) {
    struct bist_place place;
    if (is_block(object) || !bist_describe(birth_of(object), &place))
        snprintf(text, size, "%s %zu-byte block", article(object->size), object->size);
    else if (object->global && object->global->flags & BIST_LITERAL)
        snprintf(text, size, "the %zu-byte literal %s", object->size, place.text);
    else
        snprintf(text, size, "the %zu-byte object '%s'", object->size, place.text);
}

/* Writes up to three notes, and returns how many. */
size_t bist_history(const struct bist_object *object, struct bist_note *notes) {
    size_t count = 0;
    bool on_heap = object->span && object->span->kind == BIST_HEAP;
    if (on_heap && !bist_is_live(object))
        notes[count++] = (struct bist_note){object->slot->died, "freed here"};
    bool literal = object->global && object->global->flags & BIST_LITERAL;
    notes[count++] = (struct bist_note){birth_of(object), is_block(object) ? "allocated here" : literal ? "the literal is here" : "declared here"};
    if (on_heap && bist_is_live(object))
        notes[count++] = (struct bist_note){object->slot->caller, "allocated within this call"};
    return count;
}

/* Ranks the objects to which a stray address may belong: one that holds it, then the live ones by distance. */
static size_t distance_to(const struct bist_object *object, const char *p) {
    if (object->slot->state == BIST_UNUSED)
        return SIZE_MAX;
    if (p >= object->start && p < object->start + object->size)
        return 0;
    size_t distance = p < object->start ? (size_t)(object->start - p) : (size_t)(p - object->start) - object->size;
    return distance + 1 + (bist_is_live(object) ? 0 : 64);
}

static struct bist_object likeliest_object(struct bist_object found, const char *p) {
    struct bist_span *span = found.span;
    if (!span)
        return found;
    size_t index = (size_t)(found.slot - span->slots), before = index;
    while (before && span->slots[--before].state == BIST_UNUSED) {
    }
    size_t candidates[] = {before, index + 1 < span->count ? index + 1 : index};
    for (size_t i = 0; i < 2; i++) {
        struct bist_object other = bist_slot_object(span, candidates[i]);
        if (distance_to(&other, p) < distance_to(&found, p))
            found = other;
    }
    return found;
}

/* Unless it is certain that the pointer came from the object, a neighbour may be the better guess. */
bool bist_report_access(bist_site site, uintptr_t depth, const char *action, const char *p, size_t size, struct bist_object object, bool certain) {
    char message[640], name[200];
    struct bist_note notes[3];
    if (!certain)
        object = likeliest_object(object, p);
    bist_name_object(&object, name, sizeof name);
    size_t offset = (size_t)(p - object.start), before = -offset, past = offset - object.size;
    enum bist_rule rule = BIST_RULE_OUT_OF_BOUNDS;
    if (!bist_is_live(&object) && object.slot->state == BIST_DEAD) {
        bool freed = object.span->kind == BIST_HEAP;
        rule = freed ? BIST_RULE_USE_AFTER_FREE : BIST_RULE_USE_AFTER_SCOPE;
        snprintf(message, sizeof message, "%s offset %td of %s %s", action, (ptrdiff_t)offset, name, freed ? "that was freed" : "after its scope ended");
    } else if (p < object.start) {
        snprintf(message, sizeof message, "%s %zu byte%s before %s", action, before, plural(before), name);
    } else if (offset < object.size) {
        past += size;
        snprintf(message, sizeof message, "%s offset %zu, running %zu byte%s past %s", action, offset, past, plural(past), name);
    } else if (past) {
        snprintf(message, sizeof message, "%s %zu byte%s past %s", action, past, plural(past), name);
    } else {
        snprintf(message, sizeof message, "%s the end of %s", action, name);
    }
    bist_emit(rule, site, depth, notes, bist_history(&object, notes), message);
    return site && !bist_rule_is_off(site, rule);
}

void bist_report_unset(bist_site site, uintptr_t depth, const char *what, const char *p, const struct bist_object *object) {
    char message[640], name[200];
    struct bist_note notes[3];
    struct bist_place place;
    bist_name_object(object, name, sizeof name);
    if (!is_block(object) && bist_describe(birth_of(object), &place) && !strcmp(place.text, what))
        snprintf(message, sizeof message, BIST_SAYS_UNSET, what);
    else
        snprintf(message, sizeof message, BIST_SAYS_UNSET ": nothing was stored at offset %td of %s", what, p - object->start, name);
    bist_emit(BIST_RULE_UNINITIALIZED, site, depth, notes, bist_history(object, notes), message);
}
