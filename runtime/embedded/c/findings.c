/* Writing findings: as text for the user, and as a line of JSON for bist report. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "objects.h"

#define MOST_CALLERS 16
#define FINDING_BYTES ((size_t)64 << 10)

static const struct {
    const char *name;
    bool is_error;
} rules[] = {BIST_RULE_TABLE};

void (*bist_finding_hook)(const char *rule, bool is_error, const struct bist_place *place, const char *message);

struct text {
    char *bytes;
    size_t length;
};

static __attribute__((format(printf, 2, 3))) void append(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t room = FINDING_BYTES - text->length, length = (size_t)vsnprintf(text->bytes + text->length, room, format, arguments);
    va_end(arguments);
    text->length += length < room ? length : room - 1;
}

static void append_json(struct text *json, const char *key, const char *value) {
    append(json, "\"%s\":\"", key);
    for (const unsigned char *c = (const unsigned char *)value; *c; c++)
        append(json, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    append(json, "\",");
}

static void append_place(struct text *json, const struct bist_place *place, const char *message) {
    append(json, "{");
    append_json(json, "file", place->path);
    append_json(json, "message", message);
    append(json, "\"line\":%u,\"column\":%u", place->line, place->column);
}

static void append_note(struct text *plain, struct text *json, const struct bist_place *place, const char *message) {
    append(plain, "%s:%u:%u: note: %s\n", place->file, place->line, place->column, message);
    if (json->bytes[json->length - 1] != '[')
        append(json, ",");
    append_place(json, place, message);
    append(json, "}");
}

static void append_callers(struct text *plain, struct text *json, bist_site site, const char *callee, uintptr_t depth) {
    struct bist_place place;
    for (int shown = 0; depth != BIST_NO_CALLERS && shown < MOST_CALLERS; shown++, callee = place.function) {
        bool is_from_helper = bist_is_in_helper(site);
        site = bist_caller(site, &depth);
        /* A deeper recursion has overwritten the ring where a call does not lead to the function above it. */
        if (!bist_describe(site, &place) || (site[1] == BIST_TRAIT_DIRECT && strcmp(place.text, callee)))
            return;
        char message[160];
        snprintf(message, sizeof message, "called from %s", place.function);
        append_note(plain, json, &place, message);
        /* Code that a helper has left for may have called it again, and so replaced the record of the first call. */
        if (!is_from_helper && bist_is_in_helper(site))
            return;
    }
}

static bool is_first_report(bist_site site, enum bist_rule rule) {
    uintptr_t key = (uintptr_t)site * 32 + rule;
    for (size_t i = 0, at = (key * 2654435761u) >> 8; i < BIST_REPORTED; i++) {
        uintptr_t found = 0;
        if (__atomic_compare_exchange_n(&bist_world->reported[(at + i) % BIST_REPORTED], &found, key, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
        if (found == key)
            break;
    }
    return false;
}

/* One write each, so that the findings of parallel threads and processes do not mix. */
static void write_finding(const struct text *plain, const struct text *json, const char *data_dir) {
    const char *log = bist_option("log");
    int file = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file < 0 || write(file, plain->bytes, plain->length) < 0)
        (void)!write(2, plain->bytes, plain->length);
    if (file >= 0)
        close(file);
    if ((file = bist_open_data(data_dir, "findings.jsonl", O_WRONLY | O_CREAT | O_APPEND)) < 0)
        return;
    if (write(file, json->bytes, json->length) < 0)
        bist_data_failed(data_dir, errno);
    close(file);
}

static void count_error(void) {
    if (!__atomic_exchange_n(&bist_world->failed, true, __ATOMIC_RELAXED) && !bist_world->has_executable)
        bist_keep_loaded();
}

void bist_emit(enum bist_rule rule, bist_site site, uintptr_t depth, const struct bist_note *notes, size_t count, const char *message) {
    struct bist_place place, noted;
    bist_join_world();
    if (!bist_describe(site, &place) || bist_rule_is_off(site, rule))
        return;
    if (bist_finding_hook) {
        bist_finding_hook(rules[rule].name, rules[rule].is_error, &place, message);
        return;
    }
    int saved = errno;
    if (rules[rule].is_error)
        count_error();
    /* The stack may be a coroutine's, or nearly full. */
    char *buffer = is_first_report(site, rule) ? bist_map_aligned(2 * FINDING_BYTES, BIST_GRANULE) : NULL;
    if (buffer) {
        const char *severity = rules[rule].is_error ? "error" : "warning", *halt = bist_option("halt");
        struct text plain = {buffer, 0}, json = {buffer + FINDING_BYTES, 0};
        append(&plain, "%s:%u:%u: %s: %s [%s]\n", place.file, place.line, place.column, severity, message, rules[rule].name);
        append_place(&json, &place, message);
        append(&json, ",\"version\":1,\"unit\":\"%s\",\"severity\":\"%s\",\"rule\":\"%s\",\"notes\":[", place.unit, severity, rules[rule].name);
        for (size_t i = 0; i < count; i++)
            if (bist_describe(notes[i].site, &noted))
                append_note(&plain, &json, &noted, notes[i].message);
        append_callers(&plain, &json, site, place.function, depth);
        append(&json, "]}\n");
        write_finding(&plain, &json, place.data_dir);
        munmap(buffer, 2 * FINDING_BYTES);
        if (rules[rule].is_error && halt && strcmp(halt, "0"))
            bist_halt();
    }
    errno = saved;
}

void bist_report(enum bist_rule rule, bist_site site, const struct bist_note *note, const char *format, ...) {
    char message[512];
    int saved = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bist_emit(rule, site, site == bist_current_call() ? bist_depth_of_call() : BIST_NO_CALLERS, note, note != NULL, message);
    errno = saved;
}
