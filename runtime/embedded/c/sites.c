/* Reading sites. Each unit has one text, which needs no relocation and stays on disk until something is reported:
 *
 *     unit:  identity \0 data folder \0
 *     file:  name \0 path \0
 *     site:  check, trait, '0' + arguments, four bytes for each argument,
 *            "self line column file function related rules-off flag height" \0 expression \0 detail \0
 *            and for each argument: text \0 type \0
 *
 * The numbers are hexadecimal. Self, file, function and related are offsets in the text. Flag counts from 1, and is
 * the coverage flag that a fault at the site must set. Height is 0 unless the function is a helper, whose calls are
 * not in the ring. */
#include "objects.h"

enum site_number { SITE_SELF, SITE_LINE, SITE_COLUMN, SITE_FILE, SITE_FUNCTION, SITE_RELATED, SITE_RULES_OFF, SITE_FLAG, SITE_HEIGHT };

BIST_LEAN static int argument_count_at(bist_site site) { return site ? (unsigned char)site[2] - '0' : 0; }

BIST_LEAN static const char *numbers_of(bist_site site) { return site + 3 + 4 * argument_count_at(site); }

BIST_LEAN static unsigned long site_number(bist_site site, enum site_number which) {
    unsigned long value = 0;
    unsigned field = 0;
    for (const char *c = numbers_of(site); *c && field <= which; c++)
        if (*c == ' ')
            field++;
        else if (field == which)
            value = value * 16 + (unsigned long)(*c <= '9' ? *c - '0' : *c - 'a' + 10);
    return value;
}

static const char *skip_strings(const char *text, int count) {
    while (count--)
        text += strlen(text) + 1;
    return text;
}

bool bist_describe(bist_site site, struct bist_place *place) {
    if (!site || !bist_is_loaded(site))
        return false;
    const char *unit = site - site_number(site, SITE_SELF), *file = unit + site_number(site, SITE_FILE);
    *place = (struct bist_place){
        .file = file, .path = skip_strings(file, 1), .function = unit + site_number(site, SITE_FUNCTION),
        .text = skip_strings(numbers_of(site), 1), .unit = unit, .data_dir = skip_strings(unit, 1),
        .line = (unsigned)site_number(site, SITE_LINE), .column = (unsigned)site_number(site, SITE_COLUMN),
    };
    return true;
}

bool bist_rule_is_off(bist_site site, enum bist_rule rule) { return site_number(site, SITE_RULES_OFF) >> rule & 1; }

BIST_LEAN void bist_note_reached(bist_site site) {
    if (site_number(site, SITE_FLAG))
        bist_set_flag(site - site_number(site, SITE_SELF), site_number(site, SITE_FLAG) - 1);
}

bist_site bist_related(bist_site site) {
    unsigned long related = site_number(site, SITE_RELATED);
    return related ? site - site_number(site, SITE_SELF) + related : NULL;
}

const char *bist_detail(bist_site site) { return skip_strings(numbers_of(site), 2); }

uintptr_t bist_depth_of_call(void) { return bist_calls.depth ? bist_calls.depth - 1 : 0; }

/* The depth is not put back after every call, so the ring may end in calls that the site's own function has made and
 * that have returned. They start at the last one that stands in that function. */
uintptr_t bist_depth_at(bist_site site, uintptr_t depth) {
    struct bist_place here, call;
    if (!bist_describe(site, &here))
        return 0;
    for (uintptr_t at = depth; at && depth - at < BIST_CALL_RING && bist_describe(BIST_CALL_TO(at), &call); at--) {
        bool within = call.function == here.function, leads_here = !strcmp(call.text, here.function);
        /* A function that calls itself is most likely on its way in if the site comes before that call. */
        if (at == depth && leads_here && (!within || here.line < call.line))
            break;
        if (within)
            return at - 1;
    }
    return depth;
}

bool bist_is_in_helper(bist_site site) { return site_number(site, SITE_HEIGHT) != 0; }

bist_site bist_caller(bist_site site, uintptr_t *depth) {
    unsigned long height = site_number(site, SITE_HEIGHT);
    if (!height)
        return *depth ? BIST_CALL_TO((*depth)--) : NULL;
    *depth = bist_depth_at(bist_calls.helpers[height - 1], *depth);
    return bist_calls.helpers[height - 1];
}

/* Nothing says whether a helper was called after the last call in the ring, but its place makes that likely. */
bist_site bist_likeliest_last_call(uintptr_t *depth) {
    bist_site last = bist_current_call();
    *depth = bist_depth_of_call();
    for (int height = BIST_HEIGHTS; height--;) {
        struct bist_place known, call;
        if (bist_describe(bist_calls.helpers[height], &call) &&
            (!bist_describe(last, &known) || !strcmp(known.text, call.function) || (known.function == call.function && known.line <= call.line))) {
            last = bist_calls.helpers[height];
            *depth = bist_depth_at(last, bist_calls.depth);
        }
    }
    return last;
}

bist_site bist_current_call(void) { return bist_calls.depth ? BIST_CALL_TO(bist_calls.depth) : NULL; }

int bist_argument_count(void) { return argument_count_at(bist_current_call()); }

struct bist_argument bist_argument(int argument) {
    bist_site site = bist_current_call();
    if (argument < 0 || argument >= argument_count_at(site))
        return (struct bist_argument){'?', '?', 0, 0};
    const char *code = site + 3 + 4 * argument;
    return (struct bist_argument){code[0], code[1], (unsigned char)code[2], (unsigned char)code[3]};
}

static const char *argument_string(int argument, int which) {
    bist_site site = bist_current_call();
    return argument < 0 || argument >= argument_count_at(site) ? "?" : skip_strings(numbers_of(site), 3 + 2 * argument + which);
}

const char *bist_argument_text(int argument) { return argument_string(argument, 0); }

const char *bist_argument_type(int argument) { return argument_string(argument, 1); }

bool bist_result_discarded(void) {
    bist_site site = bist_current_call();
    return site && site[1] == BIST_TRAIT_DISCARDED;
}
