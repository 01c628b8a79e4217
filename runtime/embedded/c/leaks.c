/* Leaks: blocks of checked code that no pointer leads to when the program ends.
 *
 * The roots are all writable memory of the process but the runtime's own, and the live locals.
 * Where the search cannot be sure, as while other threads run, it reports nothing. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "objects.h"

#define PAGES_AT_ONCE 512
#define WAITS_FOR_THREADS 20
#define LEAK_GROUPS 4096

static char *pending_blocks;
static uintptr_t main_frame;

void bist_main_returns(void **frame) {
    /* main may call itself. */
    if ((uintptr_t)*frame > main_frame)
        main_frame = (uintptr_t)*frame;
}

/* A live heap block has no other use for its link. */
static void reach_block(const struct bist_object *object) {
    object->slot->flags |= BIST_REACHED;
    object->slot->next = pending_blocks;
    pending_blocks = object->start;
}

static void scan_for_pointers(uintptr_t start, uintptr_t end) {
    for (uintptr_t at = (start + sizeof at - 1) & -sizeof at; at + sizeof at <= end; at += sizeof at) {
        /* Tags in the high bits are common. */
        const char *p = (const char *)(uintptr_t)(*(const uintptr_t *)at & 0xFFFFFFFFFFFF);
        struct bist_object object;
        if (bist_find_host_slot(p, &object) && object.span->kind == BIST_HEAP && bist_is_live(&object) &&
            !(object.slot->flags & BIST_REACHED) && (size_t)(p - object.start) <= object.size)
            reach_block(&object);
    }
}

/* Pages that were never touched hold nothing, and touching them would be slow, or a fault. */
static void scan_resident(uintptr_t start, uintptr_t end, bool skip_spans) {
    uintptr_t page = (uintptr_t)getpagesize();
    unsigned char resident[PAGES_AT_ONCE];
    for (uintptr_t at = start & -page, pages; at < end; at += pages * page) { /* a longer step could wrap past the stack */
        pages = (end - at + page - 1) / page < PAGES_AT_ONCE ? (end - at + page - 1) / page : PAGES_AT_ONCE;
        if (mincore((void *)at, pages * page, resident))
            memset(resident, 1, pages);
        for (uintptr_t i = 0, from = at; i < pages; i++, from += page)
            if (resident[i] & 1 && !(skip_spans && bist_span_at((const void *)from)))
                scan_for_pointers(from > start ? from : start, from + page < end ? from + page : end);
    }
}

static void scan_object(const struct bist_object *object) {
    if (object->size > BIST_LARGE)
        scan_resident((uintptr_t)object->start, (uintptr_t)object->start + object->size, false);
    else
        scan_for_pointers((uintptr_t)object->start, (uintptr_t)object->start + object->size);
}

/* Reads a file of /proc into memory of the runtime's own. */
static char *read_proc(const char *path) {
    size_t size = (size_t)16 << 20, length = 0;
    static char *text;
    int file = text || (text = bist_private_memory(size)) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    for (ssize_t got; (got = read(file, text + length, size - 1 - length)) > 0;)
        length += (size_t)got;
    close(file);
    text[length] = '\0';
    return length && length < size - 1 ? text : NULL;
}

/* A thread that has been joined may linger for a moment. */
static bool is_only_thread(void) {
    /* Under an emulator, /proc counts the emulator's threads too. */
    extern char __libc_single_threaded __attribute__((weak, visibility("default")));
    if (&__libc_single_threaded && __libc_single_threaded)
        return true;
    for (int i = 0; i < WAITS_FOR_THREADS; i++) {
        const char *status = read_proc("/proc/self/status");
        if (!status || strstr(status, "\nThreads:\t1\n"))
            return status;
        nanosleep(&(struct timespec){0, 100000}, NULL);
    }
    return false;
}

static bool scan_mappings(uintptr_t stack_pointer) {
    char *line = read_proc("/proc/self/maps");
    if (!line)
        return false;
    for (; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        uintptr_t start = strtoul(line, &line, 16), end = strtoul(line + 1, &line, 16);
        if (start <= stack_pointer && stack_pointer < end && !bist_span_at((const void *)stack_pointer))
            start = main_frame > stack_pointer && main_frame < end ? main_frame : stack_pointer;
        if (line[1] == 'r' && line[2] == 'w')
            scan_resident(start, end, true);
    }
    return true;
}

#define FOR_EACH_LIVE(object)                                                                \
    for (struct bist_span *span = bist_world->spans; span; span = span->next_in_world)       \
        for (size_t index = 0; index < span->count; index++)                                 \
            if (span->slots[index].state == BIST_LIVE && (object = bist_slot_object(span, index), true))

/* The C library chains all open streams, which would keep a lost one reachable. Doing this twice restores the chain. */
static void toggle_stream_chain(bool hidden) {
#ifdef __GLIBC__
    extern FILE *_IO_list_all;
    for (FILE **link = &_IO_list_all; link;) {
        FILE *stream = hidden ? (FILE *)~(uintptr_t)*link : *link;
        *link = (FILE *)~(uintptr_t)*link;
        /* Newer versions link back as well. */
        for (uintptr_t *word = (uintptr_t *)stream; stream && word < (uintptr_t *)(stream + 1); word++)
            if (word != (uintptr_t *)&stream->_chain && *word == (hidden ? ~(uintptr_t)link : (uintptr_t)link))
                *word = ~*word;
        link = stream ? &stream->_chain : NULL;
    }
#else
    /* musl keeps the chain's head to itself, so two new streams go in front. They also show that the links are where we think. */
    enum { PREVIOUS = 13, NEXT };
    static uintptr_t *head, *second;
    if (!hidden)
        second = (uintptr_t *)fmemopen(NULL, 1, "w+"), head = (uintptr_t *)fmemopen(NULL, 1, "w+");
    uintptr_t mask = hidden ? ~(uintptr_t)0 : 0;
    if (!head || !second || (head[NEXT] ^ mask) != (uintptr_t)second || (second[PREVIOUS] ^ mask) != (uintptr_t)head)
        return;
    for (uintptr_t *stream = head; stream; stream = (uintptr_t *)(stream[NEXT] ^ ~mask))
        stream[PREVIOUS] = ~stream[PREVIOUS], stream[NEXT] = ~stream[NEXT];
#endif
}

static __attribute__((noinline)) void find_reachable(void) {
    struct bist_object object;
    volatile char below_registers = 0;
    __builtin_unwind_init(); /* saves the registers, which may hold a block's only pointer */
    memset(bist_calls.bounds, 0, sizeof bist_calls.bounds);
    memset(bist_calls.origins, 0, sizeof bist_calls.origins);
    if (!scan_mappings((uintptr_t)&below_registers))
        return;
    FOR_EACH_LIVE(object) {
        if (span->kind == BIST_STACK)
            scan_object(&object);
    }
    while (pending_blocks && bist_find_host_slot(pending_blocks, &object)) {
        pending_blocks = object.slot->next;
        scan_object(&object);
    }
    bist_world->search_complete = true;
}

bool bist_is_reachable(const void *block) {
    struct bist_object object;
    if (!bist_is_executable() || !bist_find_host_slot(block, &object))
        return true;
    if (!bist_world->searched) {
        int saved = errno;
        bist_world->searched = true;
        if (is_only_thread()) {
            toggle_stream_chain(false);
            find_reachable();
            toggle_stream_chain(true);
        }
        errno = saved;
    }
    return !bist_world->search_complete || object.slot->flags & BIST_REACHED;
}

void bist_search_for_leaks(void) {
    struct leak_group {
        bist_site site, caller;
        size_t blocks, bytes;
    } *groups = NULL;
    struct bist_object object;
    const char *wanted = bist_option("leaks");
    if (wanted && !strcmp(wanted, "0"))
        return;
    size_t count = 0, at = 0;
    FOR_EACH_LIVE(object) {
        if (span->kind != BIST_HEAP || !(object.slot->flags & BIST_CLAIMED) || !object.slot->born || bist_is_reachable(object.start))
            continue;
        if (!groups && !(groups = bist_private_memory(LEAK_GROUPS * sizeof *groups)))
            return;
        if (groups[at].site != object.slot->born)
            for (at = 0; at < count && groups[at].site != object.slot->born; at++) {
            }
        if (at == count && count < LEAK_GROUPS - 1)
            groups[count++] = (struct leak_group){object.slot->born, object.slot->caller, 0, 0};
        groups[at].blocks++;
        groups[at].bytes += object.size;
    }
    for (struct leak_group *group = groups; group && group < groups + count; group++) {
        char message[160];
        snprintf(message, sizeof message, "%zu bytes in %zu block%s allocated here %s never freed, and no pointer to %s is left", group->bytes,
                 group->blocks, group->blocks == 1 ? "" : "s", group->bytes == 1 ? "was" : "were", group->blocks == 1 ? "it" : "them");
        bist_emit(BIST_RULE_LEAK, group->site, BIST_NO_CALLERS, &(struct bist_note){group->caller, "allocated within this call"}, 1, message);
    }
}
