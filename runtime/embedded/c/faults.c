/* The checks of the program's own expressions that turned out to be faults: what to say, and whether to go on. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "objects.h"

struct fault {
    bist_site site;
    uintptr_t first, second, depth;
    const char *text, *detail;
};

enum outcome { GOES_ON, STOPS };

static __attribute__((format(printf, 4, 5))) void tell(const struct fault *fault, enum bist_rule rule, enum outcome outcome, const char *format, ...) {
    char message[640];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct bist_note note = {bist_related(fault->site), "declared here"};
    bist_emit(rule, fault->site, fault->depth, &note, 1, message);
    if (outcome == STOPS && !bist_rule_is_off(fault->site, rule))
        bist_stop();
}

static void stop_at_access(const struct fault *fault, const char *verb, const char *p, size_t size, struct bist_object object, bool certain) {
    char action[256];
    snprintf(action, sizeof action, "'%s' %s %zu byte%s%s", fault->text, verb, size, size == 1 ? "" : "s",
             bist_is_live(&object) && (size_t)(p - object.start) > object.size ? "," : " at");
    if (bist_report_access(fault->site, fault->depth, action, p, size, object, certain))
        bist_stop();
}

static void literal_fault(const struct fault *fault, const struct bist_object *object) {
    char message[512], name[200] = "read-only memory";
    struct bist_note notes[3];
    if (object)
        bist_name_object(object, name, sizeof name);
    snprintf(message, sizeof message, "'%s' writes to %s", fault->text, name);
    bist_emit(BIST_RULE_LITERAL_WRITE, fault->site, fault->depth, notes, object ? bist_history(object, notes) : 0, message);
    if (!bist_rule_is_off(fault->site, BIST_RULE_LITERAL_WRITE))
        bist_stop();
}

static void access_fault(const struct fault *fault) {
    char *p = (char *)fault->first;
    struct bist_object object;
    struct bist_place use;
    bool known = bist_find(p, &object), writes = *fault->site == BIST_CHECK_WRITE;
    if (known && bist_room_in(&object, p) < fault->second) {
        stop_at_access(fault, writes ? "writes" : "reads", p, fault->second, object, false);
    } else if (writes) {
        literal_fault(fault, known ? &object : NULL);
    } else if (known && !bist_take_offer(p)) {
        bist_site site = bist_related(fault->site) ? bist_related(fault->site) : fault->site;
        bist_describe(site, &use);
        bist_report_unset(site, fault->depth, use.text, p, &object);
        if (fault->site[1] == BIST_READS_POINTER && !bist_rule_is_off(site, BIST_RULE_UNINITIALIZED))
            bist_stop();
    }
}

/* The trait is 'w' for a write, and the detail is the size of the access. */
static void reach_fault(const struct fault *fault) {
    struct bist_object object;
    size_t size = 0;
    for (const char *digit = fault->detail; *digit; digit++)
        size = size * 10 + (size_t)(*digit - '0');
    if (!fault->first)
        tell(fault, BIST_RULE_NULL_DEREFERENCE, STOPS, "'%s' indexes a null pointer", fault->text);
    else if (!bist_may_follow(fault->first + fault->second))
        tell(fault, BIST_RULE_OUT_OF_BOUNDS, STOPS, "'%s' indexes the wild pointer 0x%zx", fault->text, (size_t)fault->first);
    else if (bist_find((const char *)fault->first, &object))
        stop_at_access(fault, fault->site[1] == 'w' ? "writes" : "reads", (const char *)fault->first + fault->second + 1 - size, size, object, true);
}

/* The call was not recorded, since it is made in line. Returns whether it is a fault: a pointer that strayed may be back. */
static bool fetch_fault(const struct fault *fault) {
    uintptr_t depth = bist_calls.depth;
    bist_site displaced = BIST_CALL_TO(fault->depth + 1);
    bist_calls.depth = fault->depth + 1;
    BIST_CALL_TO(fault->depth + 1) = fault->site;
    bool falls_short = bist_reading(1, (const char *)fault->first, (size_t)fault->site[1]) < (size_t)fault->site[1];
    BIST_CALL_TO(fault->depth + 1) = displaced;
    bist_calls.depth = depth;
    return falls_short;
}

static void variable_fault(const struct fault *fault) {
    tell(fault, BIST_RULE_UNINITIALIZED, fault->site[1] == BIST_READS_POINTER ? STOPS : GOES_ON, BIST_SAYS_UNSET, fault->text);
}

static void overflow_fault(const struct fault *fault, bool is_signed) {
    char operation = fault->site[1];
    uintptr_t first = operation == '+' ? fault->first - fault->second : operation == '-' ? fault->first + fault->second : fault->first;
    /* The detail is the width in bits, and then the type. */
    unsigned bits = (unsigned char)fault->detail[0], spare = bits < 8 * sizeof first ? 8 * (unsigned)sizeof first - bits : 0;
    const char *type = fault->detail + 1;
    if (bits > 8 * sizeof first)
        tell(fault, is_signed ? BIST_RULE_SIGNED_OVERFLOW : BIST_RULE_UNSIGNED_WRAP, GOES_ON, BIST_SAYS_TOO_LARGE, fault->text, type);
    else if (!is_signed)
        tell(fault, BIST_RULE_UNSIGNED_WRAP, GOES_ON, "'%s' wraps: %" PRIuPTR " %c %" PRIuPTR " does not fit in %s", fault->text,
             first << spare >> spare, operation, fault->second << spare >> spare, type);
    else
        tell(fault, BIST_RULE_SIGNED_OVERFLOW, GOES_ON, "'%s' overflows: %" PRIdPTR " %c %" PRIdPTR " does not fit in %s", fault->text,
             (intptr_t)(first << spare) >> spare, operation, (intptr_t)fault->second, type);
}

static void conversion_fault(const struct fault *fault) {
    union {
        uint64_t bits;
        double value;
    } number = {(uint64_t)fault->first << 32 | (uint32_t)fault->second};
    tell(fault, BIST_RULE_FLOAT_CONVERSION, GOES_ON, BIST_SAYS_CONVERSION, fault->text, number.value, fault->detail);
}

/* A number whose signedness is the site's trait. */
static const char *spell_number(char *text, size_t size, const struct fault *fault) {
    snprintf(text, size, fault->site[1] == 'u' ? "%" PRIuPTR : "%" PRIdPTR, fault->first);
    return text;
}

__attribute__((used)) int bist_fault(bist_site site, uintptr_t first, uintptr_t second) {
    struct bist_place place;
    char number[24];
    bool is_fault = true;
    int saved = errno;
    if (!bist_describe(site, &place))
        return 0;
    bist_note_reached(site);
    const struct fault *fault = &(struct fault){site, first, second, bist_depth_at(site, bist_calls.depth), place.text, bist_detail(site)};
    switch (*site) {
    case BIST_CHECK_REACH:
        reach_fault(fault);
        break;
    case BIST_CHECK_NULL:
        if (first)
            tell(fault, BIST_RULE_OUT_OF_BOUNDS, STOPS, "'%s' is the wild pointer 0x%zx in '%s'", fault->detail, (size_t)first, fault->text);
        else
            tell(fault, BIST_RULE_NULL_DEREFERENCE, STOPS, BIST_SAYS_NULL, fault->detail, fault->text);
        bist_stop();
        break;
    case BIST_CHECK_INDEX:
        tell(fault, BIST_RULE_OUT_OF_BOUNDS, STOPS, BIST_SAYS_INDEX,
             spell_number(number, sizeof number, fault), fault->text, fault->detail, (size_t)second, second == 1 ? "" : "s");
        break;
    case BIST_CHECK_LENGTH:
        tell(fault, BIST_RULE_OUT_OF_BOUNDS, STOPS, "'%s' is %td, which is no length for the array '%s'", fault->text, (ptrdiff_t)first, fault->detail);
        break;
    case BIST_CHECK_BOUNDS:
        tell(fault, BIST_RULE_OUT_OF_BOUNDS, STOPS, BIST_SAYS_BOUNDS, fault->text,
             (ptrdiff_t)first, (size_t)second, fault->detail);
        break;
    case BIST_CHECK_VARIABLE:
        variable_fault(fault);
        break;
    case BIST_CHECK_OVERFLOW:
    case BIST_CHECK_WRAP:
        overflow_fault(fault, *site == BIST_CHECK_OVERFLOW);
        break;
    case BIST_CHECK_DIVISOR:
        tell(fault, BIST_RULE_DIVIDE_BY_ZERO, STOPS, BIST_SAYS_ZERO_DIVISOR, fault->text);
        break;
    case BIST_CHECK_FLOAT_DIVISOR:
        tell(fault, BIST_RULE_FLOAT_DIVIDE, GOES_ON, BIST_SAYS_ZERO_DIVISOR, fault->text);
        break;
    case BIST_CHECK_SHIFT:
        tell(fault, BIST_RULE_SHIFT, GOES_ON, BIST_SAYS_SHIFT, fault->text, spell_number(number, sizeof number, fault),
             fault->detail, (size_t)second);
        break;
    case BIST_CHECK_SHIFTED:
        tell(fault, BIST_RULE_SHIFT, GOES_ON, (intptr_t)first < 0 ? "'%s' shifts the negative value %td left by %zu, in %s" : "'%s' overflows: %td << %zu does not fit in %s",
             fault->text, (ptrdiff_t)first, (size_t)second, fault->detail);
        break;
    case BIST_CHECK_CONVERSION:
        conversion_fault(fault);
        break;
    case BIST_CHECK_NARROWING:
        tell(fault, BIST_RULE_NARROWING, GOES_ON, "'%s' is %s, which does not fit in %s", fault->text, spell_number(number, sizeof number, fault), fault->detail);
        break;
    case BIST_CHECK_FETCH:
        is_fault = fetch_fault(fault);
        break;
    default:
        access_fault(fault);
    }
    if (is_fault)
        bist_note_told(site, first, second);
    errno = saved;
    return 0;
}
