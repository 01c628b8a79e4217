/* The executable and the shared libraries: finding each other's runtime, and listing their globals. */
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "objects.h"

__attribute__((used)) struct bist_world *bist_world;
uintptr_t bist_read_only_start, bist_read_only_size;
__attribute__((used)) uintptr_t bist_read_only_limit;

/* A note leads to each module's pointer to the world, whatever symbols the module exports. Its type is the version
 * of the world's layout. */
#define WORLD_NOTE_TYPE 1
#define SPELLED(number) #number
#define SPELL(number) SPELLED(number)
__asm__(".pushsection .note.bist,\"a\",%note\n.balign 4\n.long 5, 4, " SPELL(WORLD_NOTE_TYPE) "\n.asciz \"bist\"\n.balign 4\n"
        ".long bist_world - .\n.popsection");

extern struct bist_global __start_bist_globals[] __attribute__((weak, visibility("hidden")));
extern struct bist_global __stop_bist_globals[] __attribute__((weak, visibility("hidden")));
#pragma weak dlsym

static struct bist_module *this_module;
static const char *this_module_name;
static bool this_module_is_first;

static struct bist_world **world_pointer_in(const char *notes, size_t size, size_t alignment) {
    for (const char *at = notes; at + sizeof(ElfW(Nhdr)) <= notes + size;) {
        const ElfW(Nhdr) *note = (const void *)at;
        const char *value = at + ((sizeof *note + note->n_namesz + alignment - 1) & -alignment);
        if (note->n_type == WORLD_NOTE_TYPE && note->n_namesz == 5 && !__builtin_memcmp(note + 1, "bist", 4))
            return (struct bist_world **)(value + *(const int32_t *)value);
        at = value + ((note->n_descsz + alignment - 1) & -alignment);
    }
    return NULL;
}

/* Takes another module's world if this one has none, and gives its own to any that has none. */
static int share_world(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        struct bist_world **theirs = segment->p_type != PT_NOTE ? NULL :
            world_pointer_in((const char *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz, segment->p_align > 4 ? 8 : 4);
        if (theirs && !bist_world)
            bist_world = *theirs;
        else if (theirs && !*theirs)
            *theirs = bist_world;
    }
    return 0;
}

void bist_join_world(void) {
    if (!bist_world)
        dl_iterate_phdr(share_world, NULL);
    if (!bist_world) {
        bist_new_world();
        dl_iterate_phdr(share_world, NULL);
    }
}

struct segment_search {
    uintptr_t address;
    int modules_seen;
    struct dl_phdr_info module;
    const ElfW(Phdr) *segment;
};

static int find_segment(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    struct segment_search *search = data;
    search->modules_seen++;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            search->module = (struct dl_phdr_info){
                .dlpi_addr = info->dlpi_addr, .dlpi_name = info->dlpi_name, .dlpi_phdr = info->dlpi_phdr, .dlpi_phnum = info->dlpi_phnum};
            search->segment = segment;
            return 1;
        }
    return 0;
}

static void measure_module(struct bist_module *module) {
    struct segment_search search = {.address = (uintptr_t)&this_module};
    if (!dl_iterate_phdr(find_segment, &search))
        return;
    this_module_is_first = search.modules_seen == 1;
    this_module_name = search.module.dlpi_name;
    bool read_only = true;
    for (const ElfW(Phdr) *segment = search.module.dlpi_phdr; segment < search.module.dlpi_phdr + search.module.dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        uintptr_t start = search.module.dlpi_addr + segment->p_vaddr;
        if (!module->low)
            module->low = bist_read_only_start = start;
        module->high = start + segment->p_memsz;
        if ((read_only = read_only && !(segment->p_flags & PF_W)))
            bist_read_only_size = module->high - module->low;
    }
    if (this_module_is_first && module->high < (uintptr_t)bist_world)
        bist_read_only_limit = module->low + bist_read_only_size;
}

/* Not qsort, which may call a malloc that the program has yet to set up. */
static void sort_globals(struct bist_global *globals, size_t count) {
    for (size_t gap = count / 3 + 1;; gap = gap / 3 + 1) {
        for (size_t i = gap, j; i < count; i++) {
            struct bist_global moving = globals[i];
            for (j = i; j >= gap && globals[j - gap].start > moving.start; j -= gap)
                globals[j] = globals[j - gap];
            globals[j] = moving;
        }
        if (gap == 1)
            return;
    }
}

/* Fills the guards, and drops the pads, each of which becomes the leading guard of what follows it. */
static size_t guard_globals(struct bist_global *globals, size_t count) {
    size_t kept = 0;
    const volatile char *pad_end = NULL;
    for (size_t i = 0; i < count; i++) {
        struct bist_global global = globals[i];
        if (global.start == pad_end)
            global.flags |= BIST_LEADING_GUARD;
        if (global.flags & BIST_PAD) {
            pad_end = (const volatile char *)global.start + BIST_BOX_GUARD;
            continue;
        }
        globals[kept++] = global;
        if (global.flags & BIST_READ_ONLY)
            continue;
        memset((char *)global.start + global.size, BIST_GUARD_BYTE, BIST_BOX_GUARD);
        if (global.flags & BIST_LEADING_GUARD)
            memset((char *)global.start - BIST_BOX_GUARD, BIST_GUARD_BYTE, BIST_BOX_GUARD);
    }
    return kept;
}

BIST_AT_START void bist_register_module(void) {
    if (this_module)
        return;
    struct bist_module *module = this_module = bist_private_memory(sizeof *module);
    measure_module(module);
    module->globals = __start_bist_globals;
    module->count = (size_t)(__stop_bist_globals - __start_bist_globals);
    sort_globals(__start_bist_globals, module->count);
    module->count = guard_globals(__start_bist_globals, module->count);
    bist_world->has_executable |= this_module_is_first;
    BIST_PUSH(&bist_world->modules, module, next);
}

/* The sites of a library go with it. */
__attribute__((destructor(101))) static void forget_module(void) {
    struct bist_module *module = this_module;
    if (!module || this_module_is_first || bist_world->exiting)
        return;
    uintptr_t low = module->low, size = module->high - low;
    module->low = module->high = 0;
    for (struct bist_span *span = bist_world->spans; span; span = span->next_in_world)
        for (struct bist_slot *slot = span->slots; slot < span->slots + span->count; slot++) {
            if ((uintptr_t)slot->born - low < size)
                slot->born = NULL;
            if (span->kind == BIST_HEAP && (uintptr_t)slot->caller - low < size)
                slot->caller = NULL;
        }
}

BIST_LEAN BIST_INLINE const struct bist_module *module_at(uintptr_t address) {
    const struct bist_module *module = bist_world ? bist_world->modules : NULL;
    while (module && (address < module->low || address >= module->high))
        module = module->next;
    return module;
}

bool bist_is_loaded(const void *p) { return !this_module || module_at((uintptr_t)p); }

bool bist_is_executable(void) { return this_module_is_first; }

BIST_LEAN const struct bist_global *bist_find_global(const volatile void *p) {
    uintptr_t address = (uintptr_t)p;
    const struct bist_module *module = module_at(address);
    if (!module || !module->count)
        return NULL;
    const struct bist_global *global = module->globals;
    for (size_t count = module->count; count > 1; count -= count / 2)
        if ((uintptr_t)global[count / 2].start <= address)
            global += count / 2;
    if (address - (uintptr_t)global->start < global->size + BIST_BOX_GUARD)
        return global;
    if ((uintptr_t)global->start <= address && ++global == module->globals + module->count)
        return NULL;
    return global->flags & BIST_LEADING_GUARD && (uintptr_t)global->start - address <= BIST_BOX_GUARD ? global : NULL;
}

/* Makes read-only data writable, or as it was loaded. */
bool bist_protect(const void *p, size_t size, bool writable) {
    struct segment_search search = {.address = (uintptr_t)p};
    if (!dl_iterate_phdr(find_segment, &search))
        return false;
    int saved = errno;
    uintptr_t page = search.address & -(uintptr_t)getpagesize();
    int failed = mprotect((void *)page, search.address + size - page,
                          PROT_READ | (search.segment->p_flags & PF_X ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0));
    errno = saved;
    return !failed;
}

/* A library that has to change the exit status of an unchecked program must still be there at the end. */
void bist_keep_loaded(void) {
    /* A reference to dlopen itself would draw a warning from static links. */
    void *(*open_library)(const char *, int) = dlsym ? (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen") : NULL;
    if (open_library && this_module_name)
        open_library(this_module_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
