
/* ---- Inputs other than arguments ---- */

#define BIST_HELPER static __attribute__((unused))

extern int *bist_errno(void) __asm__("__errno_location");
extern void *bist_fdopen(int, const char *) __asm__("fdopen");

struct bist_queue {
    const char *next;
    size_t left;
};

BIST_HELPER void bist_dequeue(struct bist_queue *queue, volatile void *to, size_t size) {
    size_t given = size < queue->left ? size : queue->left;
    if (!to)
        return;
    __builtin_memset((void *)to, 0, size);
    if (given) {
        __builtin_memcpy((void *)to, queue->next, given);
        queue->next += given;
        queue->left -= given;
    }
}

/* Counts a call that can fail, and says whether it is the one that does. */
BIST_HELPER int bist_counts_down(unsigned long *countdown, int error, void *stream) {
    if (!*countdown || --*countdown)
        return 0;
    if (error)
        *bist_errno() = error;
#ifdef __gnu_linux__
    if (stream && (*(unsigned *)stream & 0xFFFF0000u) == 0xFBAD0000u)
        *(unsigned *)stream |= 0x20; /* glibc's error indicator */
#endif
    return 1;
}

BIST_HELPER long bist_memory_file(const void *bytes, size_t size) {
    long file = bist_syscall(__NR_memfd_create, "bist", 0L);
    bist_syscall(__NR_pwrite64, file, bytes, size, 0L);
    return file;
}

BIST_HELPER void bist_stdin(const void *bytes, size_t size) {
    long file = bist_memory_file(bytes, size);
    if (file != 0) {
        bist_syscall(__NR_dup3, file, 0L, 0L);
        bist_syscall(__NR_close, file);
    }
}

/* Puts zeroed memory at a fixed address, in steps of the largest page, as its neighbours may have some already. */
BIST_HELPER void bist_memory_at(unsigned long address, size_t size) {
    unsigned long page;
    for (page = address & ~0xFFFFUL; page < address + size; page += 0x10000)
        bist_syscall(__NR_mmap, page, 0x10000L, 3L, 0x100022L /* private, anonymous, there and replacing nothing */, -1L, 0L);
}

BIST_HELPER void bist_file(const char *name, const void *bytes, size_t size) {
    long file = bist_syscall(__NR_openat, (long)BIST_AT_FDCWD, name, 1L | BIST_O_CREAT | BIST_O_TRUNC, 0666L);
    bist_syscall(__NR_write, file, bytes, size);
    bist_syscall(__NR_close, file);
}
