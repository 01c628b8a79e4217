/* The checks, as instrumented text spells them. An `lv` is an lvalue without side effects. A `site` is the offset of a
 * place's description in the unit's text of sites, whose name is BIST_SITES. An `at` is AT(lv), IN(p, i) for p[i],
 * OF(p, m) for p->m, or OF_IN(p, m, i) for p->m[i]. A `vetting` is a check of a pointer, without its BIST_. */

#define BIST_LET register __auto_type
#define BIST_SITE(site) (BIST_SITES + site)

#if __GNUC__ >= 9 || __clang_major__ >= 11
#define BIST_RARELY(condition) __builtin_expect_with_probability(condition, 0, 0.9999)
#else
#define BIST_RARELY(condition) __builtin_expect(condition, 0)
#endif

/* Probes, the records of calls, and the checks that lead to the slow path are in checks_x86_64.h and checks_portable.h. */
#define BIST_IF(condition, site, first, second) if (BIST_RARELY(condition)) BIST_TRAP(site, first, second)
#define BIST_STOP_IF(condition, site, first, second) if (BIST_RARELY(condition)) BIST_STOP(site, first, second)

#define BIST_PLAINLY_RAISE(flags, n) (flags[n] = 1)
#define BIST_PLAINLY_RAISE_ONCE(flags, n) (__builtin_expect(flags[n], 1) || (flags[n] = 1))

/* ---- calls ---- */

/* Before version 13, gcc inlines nothing into a function that is built for another processor. */
#ifdef BIST_MIXED_PROCESSORS
#define BIST_HELPER static __inline__ __attribute__((unused, no_instrument_function))
#else
#define BIST_HELPER extern __inline__ __attribute__((gnu_inline, always_inline, artificial, no_instrument_function))
#endif

/* This is the depth of the function's callees. */
#define BIST_FUNCTION const bist_word bist_depth = bist_calls.depth + 1
/* A function that unchecked code may call, or that calls itself, puts the depth back. */
#define BIST_CALLBACK const bist_word bist_depth __attribute__((cleanup(bist_return))) = bist_calls.depth + 1
BIST_HELPER void bist_return(const bist_word *bist_callees_depth) {
    bist_calls.depth = *bist_callees_depth - 1;
}
#define BIST_LAST_CALL BIST_CALL_TO(bist_calls.depth)
/* A function whose calls do not return need not know its depth until then. */
#define BIST_CALL_FINALLY(site) ({ BIST_FUNCTION; BIST_CALL(site); })
#define BIST_CALL_AT(height) bist_calls.helpers[height - 1]
#define BIST_CALL_HELPER(height, site) (BIST_CALL_AT(height) = BIST_SITE(site))
#define BIST_MAIN void *bist_frame __attribute__((cleanup(bist_main_returns))) = __builtin_frame_address(0)

/* Each checked function leaves a mark for the linker, by which its callers in other units know it. */
#define BIST_MARK(function) bist_checks_##function __attribute__((weak, visibility("hidden")))
#define BIST_UNCHECKED(function) BIST_RARELY(!&bist_checks_##function)
/* One that is called through a pointer signs a list once it runs, so that the pointer tells the same. */
#define BIST_SIGNATURE(function) bist_signatures[(bist_word)function / 16 % BIST_SIGNATURES]
#define BIST_UNSIGNED(function) BIST_RARELY(BIST_SIGNATURE(function) != (bist_word)function)
#define BIST_SIGN(function) if (BIST_UNSIGNED(function)) BIST_SIGNATURE(function) = (bist_word)function

#define BIST_PASS_BOUNDS(argument, p, start, size, site) \
    bist_calls.bounds[argument % BIST_PASSED] = (struct bist_bounds){BIST_SITE(site), (bist_word)p, start, size}
#define BIST_TAKE_BOUNDS(argument, p, from, bytes, call)                                                                      \
    if (bist_calls.bounds[argument % BIST_PASSED].pointer == (bist_word)p && bist_calls.bounds[argument % BIST_PASSED].site == call) \
    from = bist_calls.bounds[argument % BIST_PASSED].start, bytes = bist_calls.bounds[argument % BIST_PASSED].size
#define BIST_RESULT_BOUNDS bist_calls.bounds[BIST_PASSED]
#define BIST_PASS_RESULT_BOUNDS(p, from, bytes) \
    BIST_RESULT_BOUNDS.pointer = (bist_word)p, BIST_RESULT_BOUNDS.start = from, BIST_RESULT_BOUNDS.size = bytes
#define BIST_TAKE_RESULT_BOUNDS(p, from, bytes) \
    from = 0, bytes = -1; if (BIST_RESULT_BOUNDS.pointer == (bist_word)p) from = BIST_RESULT_BOUNDS.start, bytes = BIST_RESULT_BOUNDS.size
/* Threads that race for the pointer may leave it with the bounds of another. */
#define BIST_TAKE_STATIC_BOUNDS(p, its_start, its_size, from, bytes) \
    from = its_start, bytes = its_size; if ((bist_word)p - from > bytes) from = 0, bytes = -1

/* ---- addresses ---- */

#define BIST_LV_AT(lv) lv
#define BIST_LV_IN(p, i) p[i]
#define BIST_LV_OF(p, m) p->m
#define BIST_LV_OF_IN(p, m, i) p->m[i]
#define BIST_SOUND() (void)0
#define BIST_NULL(p, site) BIST_STOP_IF(!p, site, 0, 0)
#define BIST_INDEX(array, i, site) \
    BIST_STOP_IF((bist_word)i >= sizeof array / sizeof *array, site, i, sizeof array / sizeof *array)
#define BIST_LAST_OFFSET(p, lv) ((bist_word)&lv - (bist_word)p + (sizeof lv - 1))
#define BIST_STRAYED(lv, stray, site) BIST_IF(stray != 0, site, stray, BIST_LAST_OFFSET(stray, lv))
/* The way in which a leap most likely goes: its length that way, and the row of bist_ahead for it. */
#define BIST_LENGTH_AHEAD(p, from) ((bist_word)p - from)
#define BIST_LENGTH_BEHIND(p, from) (from - (bist_word)p)
enum { BIST_ROW_AHEAD, BIST_ROW_BEHIND = BIST_SCALES };
#define BIST_BACK_BY(from, to) (__PTRDIFF_TYPE__)((bist_word)from - (bist_word)to)
#define BIST_BIAS(from, to, site) \
    BIST_IF(BIST_BACK_BY(from, to) > (__PTRDIFF_TYPE__)bist_behind[BIST_REACH_OF(from)].count, site, from, (bist_word)to - (bist_word)from)
#define BIST_WITHIN(lv, start, size, site) \
    BIST_STOP_IF((bist_word)&lv - start >= (size > sizeof lv - 1 ? size - (sizeof lv - 1) : 0), site, (bist_word)&lv - start, size)

/* ---- markers ----
 *
 * Each check looks at the last byte of an access, which is the first to leave an object. */

#define BIST_BYTE(address, offset) ((const unsigned char *)(address))[offset]
typedef unsigned long long __attribute__((may_alias, aligned(1))) bist_eight_bytes;
#define BIST_EIGHT_BYTES(lv) (*(const bist_eight_bytes *)&lv)
#define BIST_LAST(lv) ((const unsigned char *)&lv)[sizeof lv - 1]
#define BIST_UNSET_AT(lv, offset) (BIST_BYTE(&lv, offset) == BIST_UNSET_BYTE)

extern const bist_word bist_read_only_start __attribute__((visibility("hidden")));
extern const bist_word bist_read_only_size __attribute__((visibility("hidden")));
/* The end of the read-only data, if nothing that can be written lies below it; otherwise 0. */
extern const bist_word bist_read_only_limit __attribute__((visibility("hidden")));

/* ---- variables that stay where they are ---- */

#define BIST_UNSET_VALUE(x) \
    ((union { unsigned long long bist_bits[2]; __typeof__(x) bist_as; }){{0xFBFBFBFBFBFBFBFBULL, 0xFBFBFBFBFBFBFBFBULL}}).bist_as
#define BIST_WIDENED(value, unset) (unset ? 0xFBFBFBFBFBFBFBFBULL : value)
#define BIST_FILL(x) __builtin_memset((void *)&x, BIST_UNSET_BYTE, sizeof x)
/* No pointer equals the marker, so one needs no flag. */
#define BIST_UNSET_POINTER ((bist_word)0xFBFBFBFBFBFBFBFBULL)
#define BIST_SET(unset, site) BIST_IF(unset, site, BIST_OWN_FILL, 0)
/* `whole` is the part itself, or the union that holds it. A lone byte of a copy may be a piece of anything. */
#define BIST_PART_UNSET(lv, whole, origin)                                                                          \
    BIST_RARELY((sizeof whole > 1 ? origin != 0 : origin == BIST_OWN_FILL) && BIST_LAST(lv) == BIST_UNSET_BYTE && \
                !__builtin_memcmp((const void *)&whole, "\373\373\373\373\373\373\373\373\373\373\373\373\373\373\373\373", sizeof whole))

/* The checks of memcpy(&x, p, sizeof x). It may be misaligned, so either end may be the one that leaves an object. */
#define BIST_FETCH(p, size, unset, site)    \
    BIST_GUARDED(AT(BIST_BYTE(p, 0)), site); \
    unset = 0;                               \
    BIST_COPY(MEMORY, AT((*(const char (*)[size])p)), unset, site)
/* An offset may have been added to a null pointer. */
#define BIST_FETCH_NULL(p, site) BIST_STOP_IF((bist_word)p < BIST_NULL_PAGE, site, p, 0)
#define BIST_FETCH_FAILS_IF(condition, p, start, size, site) \
    if (BIST_RARELY(condition)) { BIST_PASS_BOUNDS(1, p, start, size, site); __asm__ __volatile__("" : : : "memory"); BIST_TRAP(site, p, 0); }
#define BIST_FETCH_WITHIN(p, n, start, size, site) BIST_FETCH_FAILS_IF(size < n || (bist_word)p - start > size - n, p, start, size, site)
#define BIST_FETCH_STRAYED(p, stray, site) BIST_FETCH_FAILS_IF(stray, p, stray, 0, site)

/* ---- variables that move ---- */

/* A handle has the cleanup of its size: LOCAL, or SMALL for one of 1 to BIST_SMALL_LOCAL bytes. */
#define BIST_HANDLE(size, handle) handle[BIST_WORDS_##size] __attribute__((cleanup(bist_leave_##size)))
#define BIST_HANDLES(count, row) row[count + 1][BIST_WORDS_LOCAL] __attribute__((cleanup(bist_leave_row))) = {{(void *)count}}
#define BIST_WORDS_SMALL 2
#define BIST_WORDS_LOCAL 3
#define BIST_WORDS_CHAIN 3
#define BIST_ENTER(size, x, handle, site) BIST_ENTER_##size(x, (void *)handle, BIST_SITE(site))
#define BIST_ENTER_LOCAL(x, handle, site) bist_enter(&bist_calls, handle, sizeof x, site, __alignof__(x))
#define BIST_ENTER_SMALL(x, handle, site) \
    ((void)sizeof(char[sizeof x <= BIST_SMALL_LOCAL ? 1 : -1]), bist_enter_small(&bist_calls, handle, sizeof x, site))
#define bist_leave_CHAIN bist_leave_chain
typedef char *__attribute__((may_alias)) bist_pointer;
BIST_HELPER void bist_leave_LOCAL(const volatile void *bist_handle) {
    if (*(bist_pointer *)bist_handle)
        bist_leave(bist_handle);
}
BIST_HELPER void bist_leave_SMALL(const volatile void *bist_handle) {
    bist_pointer bist_object = ((bist_pointer *)bist_handle)[0], bist_state = ((bist_pointer *)bist_handle)[1];
    if (bist_object) {
        __builtin_memset(bist_object, BIST_GUARD_BYTE, BIST_SMALL_LOCAL);
        __atomic_store_n(bist_state, BIST_STATE_DEAD, __ATOMIC_RELEASE);
    }
}
#define BIST_AT(x, place) (*(__typeof__(x) *)place)
/* Enters on first use. The compiler takes bist_enter's result for the only pointer to the object, so it is not used
 * beside the handle. */
#define BIST_ENTERED(size, x, handle, site) (handle[0] || BIST_ENTER(size, x, handle, site), handle[0])
/* A stub moves the stack pointer, so no check may find the variable by that. */
#define BIST_OWN_HOME(x, place) void *place = &x; __asm__("" : "+r"(place))
#define BIST_MOVE(x, place) __builtin_memcpy((void *)place, (const void *)&x, sizeof x)
#define BIST_MOVE_BACK(x, place) __builtin_memcpy((void *)&x, place, sizeof x)

/* ---- globals and literals ---- */

#define BIST_GUARD "\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372\372"
#define BIST_BOX(x) struct __attribute__((aligned(32))) { char bist_before[BIST_BOX_GUARD]; __typeof__(x) bist_value; char bist_after[BIST_BOX_GUARD]; }
/* An exported name is an alias, which can stand only for the start of its box. */
#define BIST_EXPORTED_BOX(x) struct __attribute__((aligned(32))) { __typeof__(x) bist_value; char bist_after[BIST_BOX_GUARD]; }
#define BIST_LIST(box, site, flags)                                                                                          \
    static struct bist_global box##_entry __attribute__((used, section("bist_globals"), aligned(sizeof(void *)))) = { \
        &box.bist_value, sizeof box.bist_value, BIST_SITE(site), flags}
/* So it stands between two pads, one of which the compiler is all but sure to put right before it. */
#define BIST_PADDING(pad, qualifier, value, flags)                                                                    \
    static qualifier struct __attribute__((aligned(32))) { char bist_value[0], bist_after[BIST_BOX_GUARD]; } pad value; \
    BIST_LIST(pad, 0, BIST_PAD | flags)
#define BIST_BOXED_LITERAL(box, text, site)                           \
    static const BIST_BOX(text) box = {BIST_GUARD, text, BIST_GUARD}; \
    BIST_LIST(box, site, BIST_LEADING_GUARD | BIST_READ_ONLY | BIST_LITERAL)

/* ---- arithmetic ---- */

#define BIST_ADD(result, x, y, site) BIST_IF(__builtin_add_overflow(x, y, &result), site, result, y)
#define BIST_SUBTRACT(result, x, y, site) BIST_IF(__builtin_sub_overflow(x, y, &result), site, result, y)
#define BIST_MULTIPLY(result, x, y, site) BIST_IF(__builtin_mul_overflow(x, y, &result), site, x, y)
#define BIST_BITS(x) (8 * sizeof(x))
#define BIST_LOWEST(x) (-((__typeof__(x))1 << (BIST_BITS(x) - 2)) * 2)
/* The processor would trap, so the quotient is made to wrap. */
#define BIST_QUOTIENT(x, y, site) if (BIST_RARELY(y == -1 && x == BIST_LOWEST(x))) { BIST_TRAP(site, x, y); y = 1; }
#define BIST_COUNT(x, count, site) \
    if (BIST_RARELY((unsigned long long)count >= BIST_BITS(x))) { BIST_TRAP(site, count, BIST_BITS(x)); count &= BIST_BITS(x) - 1; }
#define BIST_SHIFTED(x, count, site) BIST_IF(x >> (BIST_BITS(x) - 1 - count) != 0, site, x, count)
#define BIST_CONVERTS(x, fits, site)                                                                     \
    if (BIST_RARELY(!(fits))) {                                                                           \
        union { double bist_real; unsigned long long bist_bits; } bist_number = {x};                      \
        BIST_TRAP(site, bist_number.bist_bits >> 32, bist_number.bist_bits);                              \
    }
