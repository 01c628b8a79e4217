/* The probes, the records of calls and the checks, for x86-64; checks_portable.h says in C what each one does.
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
#if defined __x86_64__ && defined __LP64__ && (__GNUC__ >= 9 || __clang_major__ >= 10) && !defined BIST_INTEL_SYNTAX

#define BIST_ASM __asm__ __volatile__ __inline__
#define BIST_STUB_TO(entry, first, second, site) \
    "lea -128(%%rsp),%%rsp;push " second ";push %%rax;" first ",%%rax;call " entry ";nopl " BIST_SITES_NAME "+" #site "(%%rip);"
#define BIST_STUB(first, site) BIST_STUB_TO("bist_trap", first, "%q[b]", site)
#define BIST_COLD(jump, stub) jump " .Lbist%=;.Lback%=:.subsection 1;.Lbist%=:" stub "jmp .Lback%=;.subsection 0"
#define BIST_OPERANDS(first, second) [a] "re"((bist_word)(first)), [b] "re"((bist_word)(second))

#define BIST_TRAP(site, first, second) BIST_ASM(BIST_STUB("mov %q[a]", site) : : BIST_OPERANDS(first, second))
#define BIST_STOP(site, first, second) ({ BIST_TRAP(site, first, second); __builtin_unreachable(); })
#define BIST_ASK(answer, site, first, second) \
    BIST_ASM(BIST_STUB("mov %q[a]", site) "setc %b[c]" : [c] "=r"(answer) : BIST_OPERANDS(first, second))

/* The compiler spends much less time on a store that it does not see. */
#define BIST_RAISE(flags, n) ({ BIST_ASM("movb $1," #flags "+" #n "(%%rip)" :); })
#define BIST_RAISE_ONCE(flags, n) ({ BIST_ASM("cmpb $0," #flags "+" #n "(%%rip);" BIST_COLD("je", "movb $1," #flags "+" #n "(%%rip);") :); })

#define BIST_RECORD(start, segment, base, site, operands...)                                                           \
    ({ BIST_ASM(start "mov %[d]," segment "%c[o](" base ");movzbl %b[d],%%eax;lea " BIST_SITES_NAME "+" #site "(%%rip),%%r10;" \
                "mov %%r10," segment "(" base ",%%rax,8)"                                                               \
                : : [d] "r"(bist_depth), [o] "i"(__builtin_offsetof(struct bist_calls, depth)) operands, "rax"); })
#if defined __PIC__ && !defined __PIE__
#define BIST_CALL(site) BIST_RECORD("", "", "%[t]", site, , [t] "r"(&bist_calls) : "r10")
#else
#define BIST_CALL(site) BIST_RECORD("mov bist_calls@gottpoff(%%rip),%%r11;", "%%fs:", "%%r11", site, : "r10", "r11")
#endif

#define BIST_EXPOSE(function, p, site)                                           \
    BIST_ASM("test %[k],%[k];" BIST_COLD("jz", BIST_STUB("mov %[a]", site)) \
             : : [k] "r"(&bist_checks_##function), [a] "r"(p), [b] "re"((bist_word)sizeof *p) : "memory")

/* A pointer that is about to be followed, from a variable or from memory. Markers are negative, so one test does all. */
#define BIST_FOLLOW(p, site, null_site) BIST_FOLLOWING(p, FOLLOW(p, site, null_site), null_site)
#define BIST_FOLLOW_LOADED(p, lv, site, null_site) BIST_FOLLOWING(p, FOLLOW_LOADED(p, lv, site, null_site), null_site)
#define BIST_FOLLOWING(p, vetting, null_site)                                                                                \
    if (BIST_RARELY((long)p <= 0)) {                                                                                         \
        BIST_ASM(BIST_VET_##vetting BIST_STUB("mov %[a]", null_site) : : [a] "r"(p), [b] "i"(0) BIST_FOR_##vetting); \
        __builtin_unreachable();                                                                                             \
    }
#define BIST_VET_MARKER(first, site) \
    "cmp bist_marker_range(%%rip),%[a];jb 1f;cmp bist_marker_range+8(%%rip),%[a];jae 1f;" BIST_STUB_TO("bist_trap", first, "$8", site) "1:"
#define BIST_VET_FOLLOW(p, site, null_site) BIST_VET_MARKER("mov $1", site)
#define BIST_VET_FOLLOW_LOADED(p, lv, site, null_site) BIST_VET_MARKER("lea %[m]", site)
#define BIST_VET_NULL(p, site)
#define BIST_VET_SOUND()
#define BIST_FOR_FOLLOW(p, site, null_site)
#define BIST_FOR_FOLLOW_LOADED(p, lv, site, null_site) , BIST_PLACE_AT(lv)
#define BIST_FOR_NULL(p, site)
#define BIST_FOR_SOUND()
#define BIST_POINTER_SET(p, site)                                                                                                  \
    BIST_ASM("test %[v],%[v];" BIST_COLD("js", "cmp bist_marker_range+16(%%rip),%[v];jne .Lback%=;" BIST_STUB("mov $1", site)) \
             : : [v] "r"(p), [b] "i"(0))

/* Null and the markers have no reach, so a pointer is vetted only where its reach falls short. A scalar that starts
 * within reach ends within the guard, so the index or offset that its access needs anyway will do. */
#define BIST_REACHING(vetting, p, count, scale, tail, site)                                                                              \
    BIST_ASM("cmp %c[row](%[r]),%k[b];" BIST_COLD("jae", BIST_VET_##vetting BIST_STUB_TO("bist_trap_reach", "shlq %[z],8(%%rsp);addq %[t],8(%%rsp);mov %[a]", "%[b]", site)) \
             : : [a] "r"(p), [b] "r"(count), [z] "i"(scale), [t] "i"(tail),                                                       \
                 [r] "r"(&bist_ahead[0][BIST_REACH_OF(p)]), [row] "i"((scale) * sizeof *bist_ahead) BIST_FOR_##vetting)
#define BIST_TAIL(lv) (sizeof lv > 8 ? 0 : sizeof lv - 1)
#define BIST_AHEAD(vetting, p, lv, site) BIST_REACHING(vetting, p, BIST_LAST_OFFSET(p, lv) - BIST_TAIL(lv), 0, BIST_TAIL(lv), site)
#define BIST_AHEAD_IN(vetting, p, i, site) BIST_REACHING(vetting, p, (bist_word)i, sizeof *p / 2 - sizeof *p / 8, sizeof *p - 1, site)
#define BIST_BEHIND(p, lv, site)                                                             \
    BIST_ASM("cmpl %k[n],%[r];" BIST_COLD("jb", BIST_STUB_TO("bist_trap_reach", "mov %[a]", "%q[b]", site)) \
             : : [a] "r"(p), [b] "re"(BIST_LAST_OFFSET(p, lv)), [n] "re"(-BIST_LAST_OFFSET(p, lv)), [r] "m"(bist_behind[BIST_REACH_OF(p)]))
/* The stub first tries the other way, which the jumps of an interpreter take half the time. */
#define BIST_LEAP(p, from, stray, way, site)                                                                                     \
    BIST_ASM("cmp %c[row](%[t],%[x],4),%k[n];"                                                                                   \
             BIST_COLD("ja", "not %[n];cmp %c[other](%[t],%[x],4),%k[n];not %[n];jb .Lback%=;"                                   \
                       BIST_STUB_TO("bist_trap_reach", "mov %[a]", "%q[b]", site) "jnc .Lback%=;cmpq $0,%[s];jne .Lback%=;mov %[a],%[s];") \
             : [s] "+&rm"(stray)                                                                                                 \
             : [a] "r"(from), [b] "r"((bist_word)p - from), [n] "r"(BIST_LENGTH_##way(p, from)), [t] "r"(bist_ahead),            \
               [x] "r"(BIST_REACH_OF(from)), [row] "i"(BIST_ROW_##way * sizeof *bist_ahead),                                     \
               [other] "i"((BIST_SCALES - BIST_ROW_##way) * sizeof *bist_ahead))

/* A place is named by its parts, since an address that the compiler had to share with a check would take instructions
 * and a register of its own. The slow path reads it, so it is a memory operand too; clang takes that for granted. */
#ifdef __clang__
#define BIST_ELEMENTS(array)
#else
#define BIST_ELEMENTS(array) , "m"(array)
#endif
#define BIST_OFFSET(p, m) [d] "i"(__builtin_offsetof(__typeof__(*p), m))
#define BIST_PLACE_AT(lv) [m] "m"(lv)
#define BIST_PLACE_OF(p, member) [m] "m"(p->member)
#define BIST_PLACE_IN(p, i) [a] "r"(p + 0), [x] "r"((bist_word)i), [z] "i"(sizeof *p) BIST_ELEMENTS(*(const char (*)[])p)
#define BIST_PLACE_OF_IN(p, m, i) [a] "r"(p), [x] "r"((bist_word)i), [z] "i"(sizeof *p->m), BIST_OFFSET(p, m) BIST_ELEMENTS(p->m)
#define BIST_FIRST_AT(lv) "%[m]"
#define BIST_FIRST_OF(p, m) "%[m]"
#define BIST_FIRST_IN(p, i) "(%[a],%[x],%c[z])"
#define BIST_FIRST_OF_IN(p, m, i) "%c[d](%[a],%[x],%c[z])"
#define BIST_FINAL_AT(lv) "%[l]"
#define BIST_FINAL_OF(p, m) "%c[d]+%c[b]-1(%[a])"
#define BIST_FINAL_IN(p, i) "%c[z]-1(%[a],%[x],%c[z])"
#define BIST_FINAL_OF_IN(p, m, i) "%c[d]+%c[z]-1(%[a],%[x],%c[z])"
#define BIST_ENDS_AT(lv) [l] "m"(BIST_LAST(lv)), BIST_PLACE_AT(lv)
#define BIST_ENDS_OF(p, m) [a] "r"(p), BIST_OFFSET(p, m), BIST_PLACE_OF(p, m)
#define BIST_ENDS_IN BIST_PLACE_IN
#define BIST_ENDS_OF_IN BIST_PLACE_OF_IN
#define BIST_SIZE(at) [b] "i"(sizeof BIST_LV_##at)
#define BIST_STUB_AT(at, site) BIST_STUB("lea " BIST_FIRST_##at, site)

#define BIST_GUARDED_AFTER(test, at, site, operands...) \
    BIST_ASM(test "cmpb $0xFA," BIST_FINAL_##at ";" BIST_COLD("je", BIST_STUB_AT(at, site)) : : BIST_ENDS_##at, BIST_SIZE(at) operands)
#define BIST_GUARDED(at, site) BIST_GUARDED_AFTER("", at, site)
#define BIST_GUARDED_WHOLE(lv, site) BIST_GUARDED_AFTER("cmpb $0xFA,%[m];je .Lbist%=;", AT(lv), site)
#if defined __PIC__ && !defined __PIE__
#define BIST_WRITABLE(at, site) \
    BIST_GUARDED_AFTER("cmp bist_read_only_size(%%rip),%[w];jb .Lbist%=;", at, site, , [w] "r"((bist_word)&BIST_LV_##at - bist_read_only_start))
#else
#define BIST_START_AT(lv) &lv
#define BIST_START_OF(p, m) p
#define BIST_START_IN(p, i) p + 0
#define BIST_START_OF_IN(p, m, i) p
#define BIST_WRITABLE(at, site) BIST_GUARDED_AFTER("cmp bist_read_only_limit(%%rip),%[w];jb .Lbist%=;", at, site, , [w] "r"(BIST_START_##at))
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
#define BIST_TEST_64 "mov %[v],%%r11;shr $57,%%r11;cmp $0x7D,%%r11d;je"
#define BIST_TEST_MEMORY "movzbl %[v],%%r11d;or $1,%%r11d;cmp $0xFB,%%r11d;je"
/* A store need only look for the one marker. */
#define BIST_TEST_STORED_8 "cmp $0xFB,%b[v];je"
#define BIST_TEST_STORED_16 "lea 0x500(%q[v]),%%r11d;test $0xFF00,%%r11d;je"
#define BIST_TEST_STORED_32 "lea 0x5000000(%q[v]),%%r11d;test $0xFF000000,%%r11d;je"
#define BIST_TEST_STORED_64 "mov %[v],%%r11;shr $56,%%r11;cmp $0xFB,%%r11d;je"
#define BIST_TEST_STORED_MEMORY "cmpb $0xFB,%[v];je"
#define BIST_SIFT_STORED_MEMORY
#define BIST_SIFT_STORED_8
#define BIST_SIFT_STORED_16
#define BIST_SIFT_STORED_32
#define BIST_SIFT_STORED_64
#define BIST_SIFT_16
#define BIST_SIFT_32
#define BIST_SIFT_64
#define BIST_SIFT_MEMORY
/* A narrow value that was loaded is about to be widened anyway, and `widen` is then a plus sign. */
#define BIST_NEEDS_BYTE(widen, lv) [v] "r"(widen lv)
#define BIST_NEEDS_U32(widen, lv) [v] "r"(lv)
#define BIST_NEEDS_I32 BIST_NEEDS_U32
#define BIST_NEEDS_U64 BIST_NEEDS_U32
#define BIST_NEEDS_I64 BIST_NEEDS_U32
#define BIST_NEEDS_POINTER BIST_NEEDS_U32
#define BIST_NEEDS_16(widen, lv) [v] "r"(widen lv) : "r11"
#define BIST_NEEDS_STORED_8 BIST_NEEDS_U32
#define BIST_NEEDS_STORED_16 BIST_NEEDS_16
#define BIST_NEEDS_32 BIST_NEEDS_16
#define BIST_NEEDS_64 BIST_NEEDS_16
#define BIST_NEEDS_STORED_32 BIST_NEEDS_16
#define BIST_NEEDS_STORED_64 BIST_NEEDS_16
#define BIST_NEEDS_MEMORY(widen, lv) [v] "m"(BIST_LAST(lv)) : "r11"
#define BIST_NEEDS_STORED_MEMORY(widen, lv) [v] "m"(BIST_LAST(lv))
#define BIST_LOOK(form, at, site, more) BIST_COLD(BIST_TEST_##form, BIST_SIFT_##form BIST_STUB_AT(at, site) more)

#define BIST_USE(form, at, site) BIST_ASM(BIST_LOOK(form, at, site, "") : : BIST_PLACE_##at, BIST_SIZE(at), BIST_NEEDS_##form(+, BIST_LV_##at))
#define BIST_READ(form, at, site)                                                                                  \
    BIST_ASM(BIST_COLD(BIST_TEST_##form, "cmpb $0xFA," BIST_FINAL_##at ";jne .Lback%=;" BIST_STUB_AT(at, site)) \
             : : BIST_ENDS_##at, BIST_SIZE(at), BIST_NEEDS_##form(+, BIST_LV_##at))
/* Where weak protection may supply the value. */
#define BIST_USE_OFFERED(form, at, site) \
    BIST_ASM(BIST_LOOK(form, AT(), site, "") : [m] "+m"(*(char (*)[8])&BIST_LV_##at) : BIST_SIZE(at), BIST_NEEDS_##form(+, BIST_LV_##at))
#define BIST_COPY(form, at, unset, site) \
    BIST_ASM(BIST_LOOK(form, at, site, "setc %b[c];") : [c] "+r"(unset) : BIST_PLACE_##at, BIST_SIZE(at), BIST_NEEDS_##form(, BIST_LV_##at))
#define BIST_STORED(form, at, unset, site) BIST_ASM(BIST_LOOK(form, at, site, "") : : BIST_PLACE_##at, [b] "re"(unset), BIST_NEEDS_##form(, BIST_LV_##at))
#define BIST_COPIED(lv, has_marker, origin, site) \
    if (BIST_RARELY(has_marker)) BIST_ASM(BIST_STUB("lea %[m]", site) : : [m] "m"(lv), [b] "re"((bist_word)origin))

#endif
