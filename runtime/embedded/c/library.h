/* What the runtime offers to template functions. It is part of every instrumented file, so it needs no header.
 *
 * Each function acts for the call that checked code is making: findings stand at that call, and `argument` counts
 * that call's arguments from 0. None of them changes errno. */
#pragma GCC visibility push(hidden)

typedef __SIZE_TYPE__ bist_size;
#define BIST_UNBOUNDED ((bist_size)-1)

/* The bytes from p to the end of its object, or of the member array that it came from; BIST_UNBOUNDED where that is
 * not known, and 0 for null or a dead object. It reports nothing. */
bist_size bist_room(int argument, const void *p);

/* These check a range of `size` bytes, report what is wrong, and return how many of the bytes are safe to touch.
 * A null pointer with a size stops the program. */
bist_size bist_reading(int argument, const void *p, bist_size size); /* the bytes are only copied */
bist_size bist_using(int argument, const void *p, bist_size size);   /* their values matter, so they must be set */
bist_size bist_writing(int argument, void *p, bist_size size);       /* a literal is unprotected until bist_wrote */

/* Checks a string of elements that are `width` bytes wide, of which no more than `most` are read. Returns its length
 * in elements, at most `most`. Where it runs off its object, that is reported, the length is what fits, and
 * *whole becomes 0; otherwise *whole stays. `whole` may be null. */
bist_size bist_string(int argument, const void *p, bist_size width, bist_size most, int *whole);

/* One of these follows each write by the library, so that data that looks unset is never taken for it. */
void bist_wrote(const void *p, bist_size size);
void bist_copied(const void *to, const void *from, bist_size size); /* unset bytes stay unset */
void bist_expose(const volatile void *p);                           /* anything may be written, now or later */

/* Whether the `size` bytes at p are known to be unset. */
int bist_is_unset(const void *p, bist_size size);

/* Follows a call that returned a heap block (or null), of which the first `set` bytes have values. For calloc and
 * realloc, `set` is 0. */
void bist_allocated(void *block, bist_size set);
/* Precedes a call that frees or reallocates a block. Returns 0, having reported why, if the call must be skipped. */
int bist_may_free(int argument, const void *block);

#pragma GCC visibility pop
