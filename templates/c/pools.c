/* The blocks of a project's pool allocators.
 *
 * A pool cuts its blocks out of a host: a heap block, a global or a local. Each block gets a span of one slot here, and
 * the object table answers with it in place of the host, except to the pool's own functions. So a block is checked and
 * described like any other, but it has no guards: the pool's layout is never changed. Such a span has no bytes of its own.
 * The blocks are in a treap. */
#include "helpers.h"

#define POOL_BUCKETS 1024
#define REACHES_FORGOTTEN 64

struct pooled {
    struct pooled *children[2];
    struct pooled *next, **previous; /* among the live blocks of a bucket; next also links the spare records */
    uintptr_t pool;
    struct bist_span *span;
};

struct bist_pools {
    bist_lock lock;
    struct pooled *root, *spare, *live[POOL_BUCKETS];
};

void bist_pool_enter(void) { bist_thread()->pool_depth++; }

void bist_pool_leave(void) { bist_thread()->pool_depth--; }

/* While a thread holds the lock, its signal handlers see no pools. */
static struct bist_pools *lock_pools(void) {
    struct bist_pools *none = NULL;
    if (bist_thread()->pool_depth)
        return NULL;
    if (!bist_world->pools)
        __atomic_compare_exchange_n(&bist_world->pools, &none, bist_private_memory(sizeof *none), false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
    if (!bist_world->pools)
        return NULL;
    bist_pool_enter();
    bist_acquire(&bist_world->pools->lock);
    return bist_world->pools;
}

static void unlock_pools(struct bist_pools *pools) {
    bist_release(&pools->lock);
    bist_pool_leave();
}

/* Any block that has a byte in the range. */
BIST_LEAN BIST_INLINE struct pooled **pooled_link(struct bist_pools *pools, const volatile char *start, size_t size) {
    struct pooled **link = &pools->root;
    while (*link && ((*link)->span->first >= start + size || (*link)->span->first + (*link)->span->stride <= start))
        link = &(*link)->children[(*link)->span->first < start];
    return link;
}

/* The records in a host that has died since, and been reused, mean nothing. */
BIST_LEAN BIST_INLINE bool hosts_blocks(const struct bist_object *host) {
    return !host->slot || (host->slot->state == BIST_LIVE && host->slot->flags & BIST_POOLED);
}

BIST_LEAN struct bist_span *bist_pooled_at(const volatile void *p) {
    struct bist_pools *pools = bist_world->pools;
    struct bist_thread *thread = bist_calls.thread;
    struct bist_object host;
    if (!thread || thread->pool_depth || !bist_find_host(p, &host) || !hosts_blocks(&host))
        return NULL;
    thread->pool_depth++;
    while (__atomic_test_and_set(&pools->lock.held, __ATOMIC_ACQUIRE)) {
    }
    struct pooled *block = *pooled_link(pools, p, 1);
    __atomic_clear(&pools->lock.held, __ATOMIC_RELEASE);
    thread->pool_depth--;
    return block ? block->span : NULL;
}

static uint32_t pooled_priority(const struct pooled *block) { return (uint32_t)((uint64_t)(uintptr_t)block->span->first * 0x9E3779B97F4A7C15 >> 32); }

static void insert_pooled(struct pooled **link, struct pooled *block) {
    while (*link && pooled_priority(*link) > pooled_priority(block))
        link = &(*link)->children[(*link)->span->first < block->span->first];
    struct pooled *rest = *link, **sides[] = {&block->children[0], &block->children[1]};
    for (*link = block; rest;) {
        bool after = rest->span->first > block->span->first;
        *sides[after] = rest;
        sides[after] = &rest->children[!after];
        rest = *sides[after];
    }
    *sides[0] = *sides[1] = NULL;
}

static void unlist_pooled(struct pooled *block) {
    if (block->span->slots[0].state == BIST_LIVE && (*block->previous = block->next))
        block->next->previous = block->previous;
    block->span->slots[0].state = BIST_DEAD;
}

static void forget_pooled(struct bist_pools *pools, const char *start, size_t size) {
    for (struct pooled **link, *block; (block = *(link = pooled_link(pools, start, size)));) {
        struct pooled *sides[] = {block->children[0], block->children[1]};
        while (sides[0] && sides[1]) {
            bool right = pooled_priority(sides[1]) > pooled_priority(sides[0]);
            *link = sides[right];
            link = &sides[right]->children[!right];
            sides[right] = *link;
        }
        *link = sides[0] ? sides[0] : sides[1];
        unlist_pooled(block);
        block->next = pools->spare;
        pools->spare = block;
    }
}

static struct pooled **pool_bucket(struct bist_pools *pools, uintptr_t pool) { return &pools->live[(pool * 0x9E3779B1u >> 16) % POOL_BUCKETS]; }

static void add_pooled(struct bist_pools *pools, uintptr_t pool, char *host, char *start, size_t size, unsigned flags) {
    struct pooled *block = pools->spare, **bucket = pool_bucket(pools, pool);
    if (block)
        pools->spare = block->next;
    else if (!(block = bist_private_memory(sizeof *block + sizeof *block->span + sizeof *block->span->slots)))
        return;
    *block = (struct pooled){.next = *bucket, .previous = bucket, .pool = pool, .span = (struct bist_span *)(block + 1)};
    *block->span = (struct bist_span){.first = start, .stride = size, .count = 1, .kind = BIST_HEAP, .base = (uintptr_t)start == pool ? start : host};
    block->span->slots[0] = (struct bist_slot){.born = bist_current_call(), .state = BIST_LIVE, .flags = (uint8_t)flags};
    if (block->next)
        block->next->previous = &block->next;
    *bucket = block;
    insert_pooled(&pools->root, block);
}

static void forget_reaches(const char *start, size_t size) {
    for (size_t offset = 0; offset < bist_min(size, REACHES_FORGOTTEN * 16); offset += 16)
        bist_forget_reach(start + offset);
}

void bist_pool_allocated(bist_word pool, void *block, bist_size size, bist_size set) {
    struct bist_object host;
    struct bist_pools *pools = size && bist_find_host(block, &host) && bist_room_in(&host, block) >= size ? lock_pools() : NULL;
    if (!pools)
        return;
    if (!hosts_blocks(&host)) {
        forget_pooled(pools, host.start, host.size);
        bist_flag(host.slot, BIST_POOLED);
    }
    forget_pooled(pools, block, size);
    add_pooled(pools, pool, host.start, block, size, set && memchr(block, BIST_UNSET_BYTE, bist_min(set, size)) ? BIST_NOISY : 0);
    unlock_pools(pools);
    forget_reaches(block, size);
    if (set < size)
        bist_freshen((char *)block + set, size - set);
}

/* Two addresses, or two names, tell pools apart. One of each may well be the same pool. */
static struct pooled *block_of_pool(struct bist_pools *pools, uintptr_t pool, const char *p) {
    struct bist_object host;
    struct pooled *block = bist_find_host(p, &host) && hosts_blocks(&host) ? *pooled_link(pools, p, 1) : NULL;
    return block && (block->pool == pool || (block->pool ^ pool) & 1) ? block : NULL;
}

bist_size bist_pool_may_free(bist_word pool, void *p) {
    struct bist_pools *pools = p ? lock_pools() : NULL;
    if (!pools)
        return 0;
    const struct pooled *block = block_of_pool(pools, pool, p);
    struct bist_object object = block ? bist_slot_object(block->span, 0) : (struct bist_object){.start = p};
    unlock_pools(pools);
    if (object.start == p && bist_is_live(&object))
        return object.size;
    bist_report_bad_free(p, &object);
    return BIST_UNBOUNDED;
}

static void kill_pooled(struct pooled *block, bool fills) {
    unlist_pooled(block);
    block->span->slots[0].died = bist_current_call();
    forget_reaches(block->span->first, block->span->stride);
    if (fills)
        memset(block->span->first, BIST_GUARD_BYTE, bist_min(block->span->stride, BIST_LARGE));
}

void bist_pool_freed(bist_word pool, void *p, int fills) {
    struct bist_pools *pools = p ? lock_pools() : NULL;
    if (!pools)
        return;
    struct pooled *block = block_of_pool(pools, pool, p);
    if (block)
        kill_pooled(block, fills);
    unlock_pools(pools);
}

void bist_pool_reset(bist_word pool) {
    struct bist_pools *pools = lock_pools();
    if (!pools)
        return;
    for (struct pooled *block = *pool_bucket(pools, pool), *next; block; block = next) {
        struct bist_object host;
        next = block->next;
        if (block->pool == pool)
            kill_pooled(block, bist_find_host(block->span->first, &host) && hosts_blocks(&host) && bist_room_in(&host, block->span->first) >= block->span->stride);
    }
    unlock_pools(pools);
}

int bist_may_free_own(int argument, const void *block) {
    struct bist_object object;
    bool is_heap_block = bist_find_host(block, &object) && object.span && object.span->kind == BIST_HEAP && object.start == block;
    return !is_heap_block || bist_is_live(&object) || bist_may_free(argument, block);
}
