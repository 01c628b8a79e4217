/* The malloc family, in place of the C library's. All of it is here, because a static link takes all or none, and all
 * of it is weak, so that a program's own allocator wins. */
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects.h"

#define REPLACES __attribute__((weak, visibility("default")))

REPLACES void *malloc(size_t size) { return bist_heap_allocate(size, 1); }

REPLACES void *calloc(size_t count, size_t size) { return bist_heap_allocate_zeroed(count, size); }

REPLACES void *realloc(void *block, size_t size) { return bist_heap_reallocate(block, size); }

REPLACES void free(void *block) { bist_heap_free(block); }

REPLACES size_t malloc_usable_size(void *block) { return bist_heap_size(block); }

REPLACES void *memalign(size_t alignment, size_t size) {
    size_t power = 1;
    while (power && power < alignment)
        power *= 2;
    if (!power) {
        errno = EINVAL;
        return NULL;
    }
    return bist_heap_allocate(size, power);
}

REPLACES void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

REPLACES int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = bist_heap_allocate(size, alignment);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

REPLACES void *valloc(size_t size) { return bist_heap_allocate(size, (size_t)getpagesize()); }

REPLACES void *pvalloc(size_t size) {
    size_t page = (size_t)getpagesize(), rounded = (size + page - 1) & -page;
    return bist_heap_allocate(rounded < size ? size : rounded, page);
}
