/* The checks that lead to the slow path, for x86-64; checks_portable.h says in C what each one does.
 *
 * In C, each check would split a basic block, and its call would make the compiler save registers and reload memory.
 * Here each is one asm statement: a compare, and a jump to a stub that lies after the function and saves what it needs.
 *
 *         cmpb $0xFA, 3(%rdi)        cold:  lea -128(%rsp), %rsp        skip the red zone
 *         je cold                           push $4; push %rax          the second operand
 *     back:                                 lea (%rdi), %rax            the first
 *                                           call bist_trap
 *                                           nopl site(%rip); jmp back
 */
#if defined __x86_64__ && defined __LP64__ && (__GNUC__ >= 9 || __clang_major__ >= 10)

#define BIST_ASM __asm__ __volatile__ __inline__
#define BIST_STUB_TO(entry, first, site) \
    "lea -128(%%rsp),%%rsp;push %q[b];push %%rax;" first ",%%rax;call " entry ";nopl " BIST_SITES_NAME "+" #site "(%%rip);"
#define BIST_STUB(first, site) BIST_STUB_TO("bist_trap", first, site)
#define BIST_COLD(jump, stub) jump " .Lbist%=;.Lback%=:.subsection 1;.Lbist%=:" stub "jmp .Lback%=;.subsection 0"
#define BIST_COLD_AT(jump, site, more) BIST_COLD(jump, BIST_STUB("lea %[m]", site) more)
#define BIST_OPERANDS(first, second) [a] "re"((bist_word)(first)), [b] "re"((bist_word)(second))

#define BIST_TRAP(site, first, second) BIST_ASM(BIST_STUB("mov %q[a]", site) : : BIST_OPERANDS(first, second))
#define BIST_STOP(site, first, second) ({ BIST_TRAP(site, first, second); __builtin_unreachable(); })
#define BIST_ASK(answer, site, first, second) \
    BIST_ASM(BIST_STUB("mov %q[a]", site) "setc %b[c]" : [c] "=r"(answer) : BIST_OPERANDS(first, second))

/* Null has no reach, so the next check serves for it too. */
#define BIST_NULL_AHEAD(p, site)
/* A scalar that starts within reach ends within the guard, so the offset that its access needs anyway will do. */
#define BIST_TAIL(lv) (sizeof lv > 8 ? 0 : sizeof lv - 1)
#define BIST_AHEAD(p, lv, site)                                                                          \
    BIST_ASM("cmp %[r],%k[b];" BIST_COLD("jae", BIST_STUB_TO("bist_trap_reach", "addq %[t],8(%%rsp);mov %[a]", site)) \
             : : [a] "r"(p), [b] "r"(BIST_LAST_OFFSET(p, lv) - BIST_TAIL(lv)), [t] "i"(BIST_TAIL(lv)), [r] "m"(bist_ahead[BIST_REACH_OF(p)]))
#define BIST_BEHIND(p, lv, site)                                                             \
    BIST_ASM("cmpl %k[n],%[r];" BIST_COLD("jb", BIST_STUB_TO("bist_trap_reach", "mov %[a]", site)) \
             : : [a] "r"(p), [b] "re"(BIST_LAST_OFFSET(p, lv)), [n] "re"(-BIST_LAST_OFFSET(p, lv)), [r] "m"(bist_behind[BIST_REACH_OF(p)]))
#define BIST_LEAP(p, from, stray, sign, reaches, site)                                                                               \
    BIST_ASM("cmp %[r],%k[n];" BIST_COLD("ja", BIST_STUB_TO("bist_trap_reach", "mov %[a]", site) "jnc .Lback%=;test %[s],%[s];cmovz %[a],%[s];")           \
             : [s] "+&r"(stray) : [a] "r"(from), [b] "r"((bist_word)p - from), [n] "r"(sign((bist_word)p - from)), [r] "m"(reaches[BIST_REACH_OF(from)]))

/* A pointer that is about to be followed, from a variable or from memory. Markers are negative, so one test does all. */
#define BIST_FOLLOW(p, site, null_site) BIST_FOLLOWING(p, "mov $1", site, null_site, [b] "i"(0))
#define BIST_FOLLOW_LOADED(p, lv, site, null_site) BIST_FOLLOWING(p, "lea %[m]", site, null_site, BIST_PLACE(lv))
#define BIST_FOLLOWING(p, first, site, null_site, operands...)                                                                        \
    if (BIST_RARELY((long)p <= 0)) {                                                                                          \
        BIST_ASM("cmp bist_marker_range(%%rip),%[v];jb 1f;cmp bist_marker_range+8(%%rip),%[v];jae 1f;" BIST_STUB(first, site) "1:" BIST_STUB("mov %[v]", null_site)      \
                 : : [v] "r"(p), operands);                                                                                \
        __builtin_unreachable();                                                                                              \
    }
#define BIST_POINTER_SET(p, site)                                                                                                  \
    BIST_ASM("test %[v],%[v];" BIST_COLD("js", "cmp bist_marker_range+16(%%rip),%[v];jne .Lback%=;" BIST_STUB("mov $1", site)) \
             : : [v] "r"(p), [b] "i"(0))

/* The slow path reads the access and the run that follows it, so those stores must have been made. */
#define BIST_PLACE(lv) [m] "m"(*(const char (*)[8])&lv), [b] "i"(sizeof lv)

#define BIST_GUARDED(lv, site) BIST_ASM("cmpb $0xFA,%[l];" BIST_COLD_AT("je", site, "") : : [l] "m"(BIST_LAST(lv)), BIST_PLACE(lv))
#define BIST_GUARDED_WHOLE(lv, site) \
    BIST_ASM("cmpb $0xFA,%[m];je .Lbist%=;cmpb $0xFA,%[l];" BIST_COLD_AT("je", site, "") : : [l] "m"(BIST_LAST(lv)), BIST_PLACE(lv))
#if defined __PIC__ && !defined __PIE__
#define BIST_WRITABLE(lv, site)                                                                                        \
    BIST_ASM("cmp bist_read_only_size(%%rip),%[p];jb .Lbist%=;cmpb $0xFA,%[l];" BIST_COLD_AT("je", site, "")           \
             : : [p] "r"((bist_word)&lv - bist_read_only_start), [l] "m"(BIST_LAST(lv)), BIST_PLACE(lv))
#else
#define BIST_WRITABLE(lv, site)                                                                                        \
    BIST_ASM("cmp bist_read_only_limit(%%rip),%[p];jb .Lbist%=;cmpb $0xFA,%[l];" BIST_COLD_AT("je", site, "")          \
             : : [p] "r"(&lv), [l] "m"(BIST_LAST(lv)), BIST_PLACE(lv))
#endif

/* The forms of the test for both markers. Where the values beyond the markers are rare, one compare will do, and the
 * stub sorts those out. The others need a register to work in. */
#define BIST_TEST_BYTE "cmp $0xFA,%b[v];jae"
#define BIST_SIFT_BYTE "cmp $0xFC,%b[v];jae .Lback%=;"
#define BIST_TEST_U32 "cmp $0xFA000000,%k[v];jae"
#define BIST_SIFT_U32 "cmp $0xFC000000,%k[v];jae .Lback%=;"
#define BIST_TEST_I32 "cmp $0xFC000000,%k[v];jl"
#define BIST_SIFT_I32 "cmp $0xFA000000,%k[v];jl .Lback%=;"
#define BIST_TEST_U64 "cmp bist_marker_range(%%rip),%[v];jae"
#define BIST_SIFT_U64 "cmp bist_marker_range+8(%%rip),%[v];jae .Lback%=;"
#define BIST_TEST_I64 "cmp bist_marker_range+8(%%rip),%[v];jl"
#define BIST_SIFT_I64 "cmp bist_marker_range(%%rip),%[v];jl .Lback%=;"
#define BIST_TEST_POINTER "test %[v],%[v];js"
#define BIST_SIFT_POINTER BIST_SIFT_U64
#define BIST_TEST_16 "lea 0x600(%q[v]),%%r11d;test $0xFE00,%%r11d;je"
#define BIST_TEST_32 "lea 0x6000000(%q[v]),%%r11d;test $0xFE000000,%%r11d;je"
#define BIST_TEST_MEMORY "movzbl %[v],%%r11d;or $1,%%r11d;cmp $0xFB,%%r11d;je"
#define BIST_SIFT_16
#define BIST_SIFT_32
#define BIST_SIFT_MEMORY
#define BIST_NEEDS_BYTE(lv) [v] "r"(lv)
#define BIST_NEEDS_U32 BIST_NEEDS_BYTE
#define BIST_NEEDS_I32 BIST_NEEDS_BYTE
#define BIST_NEEDS_U64 BIST_NEEDS_BYTE
#define BIST_NEEDS_I64 BIST_NEEDS_BYTE
#define BIST_NEEDS_POINTER BIST_NEEDS_BYTE
#define BIST_NEEDS_16(lv) [v] "r"(lv) : "r11"
#define BIST_NEEDS_32 BIST_NEEDS_16
#define BIST_NEEDS_MEMORY(lv) [v] "m"(BIST_LAST(lv)) : "r11"
#define BIST_LOOK(form, site, more) BIST_COLD(BIST_TEST_##form, BIST_SIFT_##form BIST_STUB("lea %[m]", site) more)

#define BIST_USE(form, lv, site) BIST_ASM(BIST_LOOK(form, site, "") : : BIST_PLACE(lv), BIST_NEEDS_##form(lv))
#define BIST_READ(form, lv, site) \
    BIST_ASM(BIST_COLD(BIST_TEST_##form, "cmpb $0xFA,%[l];jne .Lback%=;" BIST_STUB("lea %[m]", site)) : : [l] "m"(BIST_LAST(lv)), BIST_PLACE(lv), BIST_NEEDS_##form(lv))
/* Where weak protection may supply the value. */
#define BIST_USE_OFFERED(form, lv, site) \
    BIST_ASM(BIST_LOOK(form, site, "") : [m] "+m"(*(char (*)[8])&lv) : [b] "i"(sizeof lv), BIST_NEEDS_##form(lv))
#define BIST_COPY(form, lv, unset, site) BIST_ASM(BIST_LOOK(form, site, "setc %b[c];") : [c] "+r"(unset) : BIST_PLACE(lv), BIST_NEEDS_##form(lv))
#define BIST_STORED(form, lv, unset, site) \
    BIST_ASM(BIST_LOOK(form, site, "") : : [m] "m"(*(const char (*)[sizeof lv])&lv), [b] "re"(unset), BIST_NEEDS_##form(lv))
#define BIST_COPIED(lv, has_marker, origin, site) \
    if (BIST_RARELY(has_marker)) BIST_ASM(BIST_STUB("lea %[m]", site) : : [m] "m"(lv), [b] "re"((bist_word)origin))

#endif
