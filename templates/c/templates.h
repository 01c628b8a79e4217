/* What wrappers call, beside library.h. It is part of every instrumented file, so it needs no header and is C89.
 * Sizes are in bytes, a `width` is that of one element, and nothing here changes errno unless it says so. */
#ifndef BIST_TEMPLATES_H
#define BIST_TEMPLATES_H
#pragma GCC visibility push(hidden)

#ifdef BIST_MIXED_PROCESSORS
#define BIST_WRAPPER static __inline__ __attribute__((__unused__, __no_instrument_function__))
#else
#define BIST_WRAPPER static __inline__ __attribute__((__always_inline__, __unused__, __no_instrument_function__))
#endif
#ifdef __has_builtin
#define BIST_HAS_BUILTIN(bist_name) __has_builtin(bist_name)
#else
#define BIST_HAS_BUILTIN(bist_name) 1
#endif

#define bist_min(bist_a, bist_b) ((bist_a) < (bist_b) ? (bist_a) : (bist_b))
/* A negative count asks for nothing. */
#define bist_count(bist_n) ((bist_n) > 0 ? (bist_size)(bist_n) : 0)
BIST_WRAPPER bist_size bist_times(bist_size bist_a, bist_size bist_b) {
    return __builtin_mul_overflow(bist_a, bist_b, &bist_a) ? BIST_UNBOUNDED : bist_a;
}

/* ---- ranges.c: what generated wrappers do to each pointer argument ---- */

/* Where a range is faulty, or may turn out too short, the function is given scratch memory in its place. */
struct bist_range {
    char *bist_given, *bist_scratch;
    bist_size bist_bytes, bist_mapped, bist_length;
    int bist_argument, bist_flags;
};
enum {
    BIST_ONLY_COPIED = 1, /* a read whose values do not matter */
    BIST_IN_PLACE = 2,    /* the range is both read and written */
    BIST_EXACT = 4,       /* the size of a write is what will be written, not the most */
    BIST_DIRECT = 8       /* unless it is sure to be faulty, the pointer is passed as it is, and checked afterwards */
};

/* These return the pointer to pass on. */
void *bist_range_string(struct bist_range *, int, const void *, bist_size bist_width, bist_size bist_most, int bist_flags);
void *bist_range_read(struct bist_range *, int, const void *, bist_size, int bist_flags);
void *bist_range_write(struct bist_range *, int, void *, bist_size, int bist_flags);
void *bist_range_apart(struct bist_range *bist_read, const struct bist_range *bist_write, bist_size bist_offset);
/* Follows the call. Returns how many of the bytes fitted. `terminator` is the width of a string, or else 0. */
bist_size bist_range_written(struct bist_range *, bist_size bist_offset, bist_size, bist_size bist_terminator, const void *bist_from);
/* The same for a string of unknown length, which may hold zeros. */
void bist_range_line_written(struct bist_range *, bist_size bist_width);
/* The same for a range of which any part may have been written. */
void bist_range_some_written(struct bist_range *);
/* Frees the scratch memory, and moves a pointer into it back to the program's object. */
void *bist_range_close(struct bist_range *, const void *);
/* bist_using, for a read that is known only afterwards. */
void bist_was_read(int, const void *, bist_size);
bist_size bist_length_of(const void *, bist_size bist_width, bist_size bist_most);

/* ---- blocks.c ---- */

/* No guard is shorter than this, so a range of this length is sound if both of its ends are. */
#define BIST_SHORT 16

#define BIST_MEMBER(bist_argument) (&bist_calls.bounds[(unsigned)(bist_argument) % BIST_PASSED])
BIST_WRAPPER int bist_within_member(const struct bist_bounds *bist_member, const void *bist_p, bist_size bist_n) {
    return bist_member->pointer != (bist_word)bist_p ||
           (bist_n <= bist_member->size && (bist_word)bist_p - bist_member->start <= bist_member->size - bist_n);
}

BIST_WRAPPER int bist_short_is_writable(void *bist_to, bist_size bist_n) {
    const unsigned char *bist_p = (const unsigned char *)bist_to;
    __asm__("" : "+r"(bist_p) : : "memory"); /* the compiler may know these bytes to be unset */
    return bist_p && (bist_word)bist_p - bist_read_only_start >= bist_read_only_size && bist_p[0] != BIST_GUARD_BYTE &&
           bist_p[bist_n - 1] != BIST_GUARD_BYTE && bist_within_member(BIST_MEMBER(0), bist_to, bist_n);
}

/* The two markers differ in their lowest bit alone. */
#define BIST_BYTES(bist_byte) ((__UINT64_TYPE__)-1 / 255 * (bist_byte))
#define BIST_ZEROS_IN(bist_w) (((bist_w) - BIST_BYTES(1)) & ~(bist_w) & BIST_BYTES(128))
#define BIST_MARKERS_IN(bist_w) BIST_ZEROS_IN(((bist_w) | BIST_BYTES(1)) ^ BIST_BYTES(BIST_UNSET_BYTE))

BIST_WRAPPER int bist_short_has_marker(const void *bist_from, bist_size bist_n) {
    const unsigned char *bist_p = (const unsigned char *)bist_from;
    __UINT64_TYPE__ bist_head = 0, bist_tail = 0;
    if (bist_n >= 8) {
        __builtin_memcpy(&bist_head, bist_p, 8);
        __builtin_memcpy(&bist_tail, bist_p + bist_n - 8, 8);
    } else if (bist_n >= 4) {
        __builtin_memcpy(&bist_head, bist_p, 4);
        __builtin_memcpy(&bist_tail, bist_p + bist_n - 4, 4);
    } else {
        bist_head = (unsigned)(bist_p[0] | bist_p[bist_n / 2] << 8 | bist_p[bist_n - 1] << 16);
    }
    return (BIST_MARKERS_IN(bist_head) | BIST_MARKERS_IN(bist_tail)) != 0;
}

BIST_WRAPPER int bist_short_is_plain(int bist_argument, const void *bist_p, bist_size bist_n) {
    __asm__("" : "+r"(bist_p) : : "memory");
    return bist_p && !bist_short_has_marker(bist_p, bist_n) && bist_within_member(BIST_MEMBER(bist_argument), bist_p, bist_n);
}

BIST_WRAPPER int bist_short_copy_is_plain(void *bist_to, const void *bist_from, bist_size bist_n, int bist_disjoint) {
    return bist_short_is_plain(1, bist_from, bist_n) && bist_short_is_writable(bist_to, bist_n) &&
           (!bist_disjoint || (bist_word)bist_to - (bist_word)bist_from + bist_n - 1 > 2 * (bist_n - 1));
}

/* Small constant sizes are checked in line, so that the compiler can still turn the call into a few moves. */
#define BIST_IS_SHORT(bist_n) (__builtin_constant_p(bist_n) && (bist_n) - 1 < BIST_SHORT)
#define bist_copy_is_plain(bist_to, bist_from, bist_n, bist_disjoint) \
    (BIST_IS_SHORT(bist_n) && bist_short_copy_is_plain(bist_to, bist_from, bist_n, bist_disjoint))
#define bist_set_is_plain(bist_to, bist_c, bist_n) \
    (BIST_IS_SHORT(bist_n) && (unsigned char)(bist_c) != BIST_UNSET_BYTE && bist_short_is_writable(bist_to, bist_n))
#define bist_bytes_are_plain(bist_a, bist_b, bist_n) \
    (BIST_IS_SHORT(bist_n) && bist_short_is_plain(0, bist_a, bist_n) && bist_short_is_plain(1, bist_b, bist_n))

/* These check and do the work, or as much of it as is safe. They are handed the bounds, which a caller finds faster. */
void *bist_copy_within(void *, const void *, bist_size, int bist_disjoint, const struct bist_bounds *);
#define bist_copy(bist_to, bist_from, bist_n, bist_disjoint) bist_copy_within(bist_to, bist_from, bist_n, bist_disjoint, bist_calls.bounds)
void *bist_set(void *, int, bist_size);
/* Returns how many bytes may be compared. */
bist_size bist_compare_bytes_within(const void *, const void *, bist_size, const struct bist_bounds *);
#define bist_check_compare_bytes(bist_a, bist_b, bist_n) bist_compare_bytes_within(bist_a, bist_b, bist_n, bist_calls.bounds)
/* Some of the bytes, as far as they exist, may have been written. */
void bist_wrote_some(const void *, bist_size);

/* ---- strings.c ---- */

bist_size bist_length(int bist_argument, const char *);
/* Whether strcpy, or strcat, needs no more checks. */
int bist_string_copy_is_plain(char *, const char *, int bist_appends);
/* Returns `most`, or how many elements may be compared if that is less. */
bist_size bist_check_compare(const void *, const void *, bist_size bist_most, bist_size bist_width, int bist_folds_case);
int bist_compare_within(const void *, const void *, bist_size bist_most, bist_size bist_width, int bist_folds_case);
#define BIST_REAL (-1) /* in place of a base */
void bist_check_number(const void *, bist_size bist_width, int bist_base);
/* Follows a call of strerror_r that was told of no more room than there is. */
void bist_error_text_written(int bist_error, char *, bist_size bist_claimed);
void bist_check_token(int bist_argument, void *, const void *bist_set, bist_size bist_width, int bist_skips);

/* ---- print.c, scan.c ---- */

/* How a function takes its format. The low byte is the format's place among the arguments, and the highest that of
 * the first argument to convert. */
#define BIST_FIRST_SHIFT 16
enum { BIST_WIDE = 256, BIST_TAKES_LIST = 512, BIST_FROM_STREAM = 1024, BIST_FROM_STRING = 2048 };

/* The buffer of sprintf and its kin, which is argument 0. */
struct bist_print_target {
    void *bist_to;
    bist_size bist_most;
};
/* These return the format to use. After a fault, that is a safe text without conversions. The target may be null. */
void *bist_check_print(int bist_shape, struct bist_print_target *, const void *bist_format, ...);
void *bist_check_print_list(int bist_shape, struct bist_print_target *, const void *bist_format, __builtin_va_list);
void bist_printed(const struct bist_print_target *, int bist_result, bist_size bist_width);

/* Checks and makes a call of the scanf family. */
int bist_scan(int bist_shape, void (*bist_function)(void), const void *bist_source, const void *bist_format, __builtin_va_list);

/* ---- streams.c ---- */

#define BIST_CLOSED_STREAMS 256
#define BIST_CLOSED_SLOT(bist_stream) (((bist_word)(bist_stream) * 0x9E3779B1u >> 16) % BIST_CLOSED_STREAMS)
extern const void *volatile bist_closed_streams[BIST_CLOSED_STREAMS];
/* Reports a null or closed stream, and then sets errno. */
int bist_stream_is_misused(int bist_argument, void *);
#define bist_may_use_stream(bist_argument, bist_stream)                                         \
    (((bist_stream) && bist_closed_streams[BIST_CLOSED_SLOT(bist_stream)] != (bist_stream)) || \
     !bist_stream_is_misused(bist_argument, bist_stream))
void bist_stream_opened(void *);
void bist_stream_closing(void *);
void bist_check_line_buffer(char **, bist_size *);
void bist_line_read(char *, __PTRDIFF_TYPE__);

/* ---- pools.c: a project's own allocators ---- */

/* The pool's own function may touch its blocks, live or not, until it has left. */
void bist_pool_enter(void);
void bist_pool_leave(void);
/* A pool is known by its address, or by an odd number. These are called outside the pool's function. */
void bist_pool_allocated(bist_word bist_pool, void *, bist_size, bist_size bist_set);
/* Returns the block's size if it is known and else 0, or BIST_UNBOUNDED if the call must be skipped. */
bist_size bist_pool_may_free(bist_word bist_pool, void *);
void bist_pool_freed(bist_word bist_pool, void *, int bist_fills);
void bist_pool_reset(bist_word bist_pool);
/* bist_may_free for a function that may also take pointers of its own making. */
int bist_may_free_own(int bist_argument, const void *);

/* ---- the runtime's own ---- */

int bist_argument_count(void);
int bist_exit_status(int);

/* ---- numbers.c ---- */

void bist_outside_domain(int bist_arguments, double, double) __attribute__((__cold__));
void bist_no_opposite(__INTMAX_TYPE__) __attribute__((__cold__));
void bist_no_quotient(__INTMAX_TYPE__, __INTMAX_TYPE__) __attribute__((__cold__));

/* ---- inject.c ---- */

extern char bist_injecting;
/* If the call is to fail, this sets errno, and the stream's error indicator. Either may be 0. */
int bist_inject(int bist_error, void *bist_stream) __attribute__((__cold__));
#define bist_must_fail(bist_error, bist_stream) (bist_injecting && bist_inject(bist_error, bist_stream))
#define BIST_ENOMEM 12
#define BIST_EACCES 13

/* ---- checkpoints.c ---- */

void bist_log_checkpoint(const char *bist_text, __builtin_va_list);
void bist_log_expectation(const char *bist_text, int bist_holds);

#pragma GCC visibility pop
#endif
