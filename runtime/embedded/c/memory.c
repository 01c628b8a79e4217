/* Memory from the system. Nothing here takes a lock or calls malloc, so a signal handler may get here at any time. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "objects.h"

#define ARENA ((size_t)4 << 20)

static struct bist_span private_span = {.kind = BIST_PRIVATE};

void *bist_map_aligned(size_t size, size_t alignment) {
    int saved = errno;
    if (size + alignment < size)
        return NULL;
    char *mapped = mmap(NULL, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    if (mapped == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)mapped & (alignment - 1);
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + size, alignment - lead);
    return mapped + lead;
}

/* Moves the whole pages of a range, and returns how many bytes that was. The old addresses stay reserved. */
size_t bist_move_pages(char *to, char *from, size_t size) {
    enum { MAY_MOVE = 1, FIXED = 2, DONT_UNMAP = 4 };
    int saved = errno;
    size &= -(size_t)getpagesize();
    long result = syscall(SYS_mremap, from, size, size, MAY_MOVE | FIXED | DONT_UNMAP, to);
    /* A failed call may have unmapped the target, and qemu unmaps the source whatever the flags say. */
    if (mmap(result == -1 ? to : from, size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        __builtin_trap();
    errno = saved;
    return result == -1 ? 0 : size;
}

void bist_prefer_huge_pages(char *base, size_t size) {
    int saved = errno;
    madvise(base, size, MADV_HUGEPAGE);
    errno = saved;
}

static struct bist_span **leaf_for(uint64_t address) {
    struct bist_span ***entry = &bist_world->map[address >> 32], **leaf = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
    if (leaf)
        return leaf;
    size_t size = sizeof *leaf << 16;
    struct bist_span **fresh = bist_map_aligned(size, BIST_GRANULE);
    if (!fresh || __atomic_compare_exchange_n(entry, &leaf, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    munmap(fresh, size);
    return leaf;
}

/* Enters whole granules in the map. */
bool bist_chart(char *base, size_t size, struct bist_span *span) {
    for (size_t offset = 0; offset < size; offset += BIST_GRANULE) {
        uint64_t address = (uintptr_t)base + offset;
        struct bist_span **leaf = leaf_for(address);
        if (!leaf)
            return false;
        __atomic_store_n(&leaf[(address >> 16) & 0xFFFF], span, __ATOMIC_RELEASE);
    }
    return true;
}

static char *map_private(size_t size, size_t alignment) {
    /* The marker outlives this module, which may be unloaded. */
    struct bist_span *marker = bist_span_at(bist_world);
    char *base = bist_map_aligned(size, alignment);
    return base && bist_chart(base, size, marker) ? base : NULL;
}

/* An arena is aligned to its size, so a cursor alone says how much is left. */
static void *take(uintptr_t *cursor, size_t size) {
    uintptr_t at = __atomic_load_n(cursor, __ATOMIC_RELAXED);
    while ((-at & (ARENA - 1)) >= size)
        if (__atomic_compare_exchange_n(cursor, &at, at + size, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return (void *)at;
    char *arena = map_private(ARENA, ARENA);
    if (arena)
        __atomic_store_n(cursor, (uintptr_t)arena + size, __ATOMIC_RELAXED);
    return arena;
}

void *bist_span_memory(size_t size) { return take(&bist_world->span_cursor, size); }

void *bist_private_memory(size_t size) {
    bist_join_world();
    if (size > ARENA / 4)
        return map_private((size + BIST_GRANULE - 1) & -BIST_GRANULE, BIST_GRANULE);
    return take(&bist_world->private_cursor, (size + 63) & ~(size_t)63);
}

struct bist_world *bist_new_world(void) {
    size_t size = (sizeof *bist_world + sizeof private_span + BIST_GRANULE - 1) & -BIST_GRANULE;
    struct bist_world *world = bist_map_aligned(size, BIST_GRANULE), *first = NULL;
    if (!world)
        __builtin_trap();
    if (!__atomic_compare_exchange_n(&bist_world, &first, world, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        munmap(world, size);
        return first;
    }
    bist_chart((char *)world, size, memcpy(world + 1, &private_span, sizeof private_span));
    return world;
}

void bist_acquire(bist_lock *lock) {
    while (__atomic_test_and_set(&lock->held, __ATOMIC_ACQUIRE))
        sched_yield();
}

void bist_release(bist_lock *lock) { __atomic_clear(&lock->held, __ATOMIC_RELEASE); }
