/* The checks on a device. They share no state, so interrupts and task switches cannot disturb them. */
#pragma GCC visibility push(hidden)
void bist_flush(void);
void bist_found(const volatile void *flags, bist_word site, bist_word first, bist_word second) __attribute__((cold));
void bist_found_fatal(const volatile void *flags, bist_word site, bist_word first, bist_word second) __attribute__((cold, noreturn));
#pragma GCC visibility pop

#undef BIST_TRAP
#undef BIST_STOP
#undef BIST_ASK
#undef BIST_POINTER_SET
#define BIST_TRAP(site, first, second) bist_found(BIST_FLAGS, site, (bist_word)(first), (bist_word)(second))
#define BIST_STOP(site, first, second) bist_found_fatal(BIST_FLAGS, site, (bist_word)(first), (bist_word)(second))
#define BIST_ASK(answer, site, origin, second) answer = origin == BIST_OWN_FILL
#define BIST_POINTER_SET(p, site) BIST_STOP_IF((bist_word)p == BIST_UNSET_POINTER, site, 0, 0)

#undef BIST_MAIN
#define BIST_MAIN char bist_frame __attribute__((cleanup(bist_main_ends)))
extern __inline__ __attribute__((gnu_inline, always_inline, artificial)) void bist_main_ends(char *bist_unused) { bist_flush(); }

/* Neither bounds nor origins pass from one function to another. */
#undef BIST_TAKE_BOUNDS
#define BIST_TAKE_BOUNDS(argument, p, from, bytes, call)
#undef BIST_PASSED
#define BIST_PASSED 1
#define bist_calls ((struct { bist_word origins[BIST_PASSED + 1]; }){{0}})
