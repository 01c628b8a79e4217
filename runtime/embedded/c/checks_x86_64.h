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
#define BIST_STUB(first, site) \
    "lea -128(%%rsp),%%rsp;push %q[b];push %%rax;" first ",%%rax;call bist_trap;nopl " BIST_SITES_NAME "+" #site "(%%rip);"
#define BIST_COLD(jump, stub) jump " .Lbist%=;.Lback%=:.subsection 1;.Lbist%=:" stub "jmp .Lback%=;.subsection 0"
#define BIST_COLD_AT(jump, site, more) BIST_COLD(jump, BIST_STUB("lea %[m]", site) more)
#define BIST_OPERANDS(first, second) [a] "re"((bist_word)(first)), [b] "re"((bist_word)(second))

#define BIST_TRAP(site, first, second) BIST_ASM(BIST_STUB("mov %q[a]", site) : : BIST_OPERANDS(first, second))
#define BIST_STOP(site, first, second) ({ BIST_TRAP(site, first, second); __builtin_unreachable(); })
#define BIST_ASK(answer, site, first, second) \
    BIST_ASM(BIST_STUB("mov %q[a]", site) "setc %b[c]" : [c] "=r"(answer) : BIST_OPERANDS(first, second))

#define BIST_AHEAD(p, lv, site)                                                   \
    BIST_ASM("cmp %[r],%k[b];" BIST_COLD("jae", BIST_STUB("mov %[a]", site))      \
             : : [a] "r"(p), [b] "r"(BIST_LAST_OFFSET(p, lv)), [r] "m"(bist_ahead[BIST_REACH_OF(p)]))
#define BIST_BEHIND(p, lv, site)                                                             \
    BIST_ASM("cmpl %k[n],%[r];" BIST_COLD("jb", BIST_STUB("mov %[a]", site))                 \
             : : [a] "r"(p), [b] "re"(BIST_LAST_OFFSET(p, lv)), [n] "re"(-BIST_LAST_OFFSET(p, lv)), [r] "m"(bist_behind[BIST_REACH_OF(p)]))
#define BIST_LEAP(p, from, stray, sign, reaches, site)                                                                               \
    BIST_ASM("cmp %[r],%k[n];" BIST_COLD("ja", BIST_STUB("mov %[a]", site) "jnc .Lback%=;test %[s],%[s];cmovz %[a],%[s];")           \
             : [s] "+&r"(stray) : [a] "r"(from), [b] "r"((bist_word)p - from), [n] "r"(sign((bist_word)p - from)), [r] "m"(reaches[BIST_REACH_OF(from)]))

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

/* Each form tests a value for both markers, and ends in its jump. All but the last have the value in a register. */
#define BIST_TEST_1 "lea 6(%q[v]),%k[t];test $0xFE,%b[t];je"
#define BIST_TEST_2 "lea 0x600(%q[v]),%k[t];test $0xFE00,%k[t];je"
#define BIST_TEST_4 "lea 0x6000000(%q[v]),%k[t];test $0xFE000000,%k[t];je"
#define BIST_TEST_8 "mov %[v],%[t];shr $57,%[t];cmp $0x7D,%k[t];je"
#define BIST_TEST_POINTER "test %[v],%[v];js"
#define BIST_TEST_MEMORY "movzbl %[v],%k[t];or $1,%k[t];cmp $0xFB,%k[t];je"
#define BIST_VALUE_1(lv) [v] "r"(lv)
#define BIST_VALUE_2 BIST_VALUE_1
#define BIST_VALUE_4 BIST_VALUE_1
#define BIST_VALUE_8 BIST_VALUE_1
#define BIST_VALUE_POINTER BIST_VALUE_1
#define BIST_VALUE_MEMORY(lv) [v] "m"(BIST_LAST(lv))
#define BIST_SCRATCH [t] "=&r"(bist_scratch)

#define BIST_USE(form, lv, site) \
    { bist_word bist_scratch; BIST_ASM(BIST_COLD_AT(BIST_TEST_##form, site, "") : BIST_SCRATCH : BIST_VALUE_##form(lv), BIST_PLACE(lv)); }
#define BIST_USE_POINTER(lv, site) BIST_ASM(BIST_COLD_AT(BIST_TEST_POINTER, site, "") : : [v] "r"(lv), BIST_PLACE(lv))
/* Where weak protection may supply the value. */
#define BIST_USE_OFFERED(form, lv, site)                                                                                              \
    { bist_word bist_scratch;                                                                                                         \
      BIST_ASM(BIST_COLD_AT(BIST_TEST_##form, site, "") : BIST_SCRATCH, [m] "+m"(*(char (*)[8])&lv) : BIST_VALUE_##form(lv), [b] "i"(sizeof lv)); }
#define BIST_COPY(form, lv, unset, site)                                                                                              \
    { bist_word bist_scratch;                                                                                                         \
      BIST_ASM(BIST_COLD_AT(BIST_TEST_##form, site, "setc %b[c];") : BIST_SCRATCH, [c] "+r"(unset) : BIST_VALUE_##form(lv), BIST_PLACE(lv)); }
#define BIST_COPY_POINTER(lv, unset, site) \
    BIST_ASM(BIST_COLD_AT(BIST_TEST_POINTER, site, "setc %b[c];") : [c] "+r"(unset) : [v] "r"(lv), BIST_PLACE(lv))
#define BIST_STORED(lv, unset, site) \
    BIST_ASM("cmpb $0xFB,%[l];" BIST_COLD_AT("je", site, "") : : [l] "m"(BIST_LAST(lv)), [m] "m"(*(const char (*)[sizeof lv])&lv), [b] "re"(unset))
#define BIST_COPIED(lv, has_marker, origin, site) \
    if (BIST_RARELY(has_marker)) BIST_ASM(BIST_STUB("lea %[m]", site) : : [m] "m"(lv), [b] "re"((bist_word)origin))

#endif
