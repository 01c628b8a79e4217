/* bist_slow_path for the stubs of checks_x86_64.h, which save nothing. */
#include "objects.h"

#if defined __x86_64__ && defined __LP64__
#include <cpuid.h>

/* The 64-bit values that end in a marker run from the first of these to below the second. The third is unset. */
__attribute__((used, visibility("hidden"))) const uint64_t bist_marker_range[] = {
    (uint64_t)BIST_GUARD_BYTE << 56, (uint64_t)(BIST_UNSET_BYTE + 1) << 56, UINT64_MAX / 255 * BIST_UNSET_BYTE};

__attribute__((used, visibility("hidden"))) bool bist_has_xsave;

BIST_AT_START static void detect_xsave(void) {
    unsigned a, b, c, d;
    bist_has_xsave = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
}

/* A stub has no unwind information. While a fault is told, a debugger is shown the place that the stub jumps back to. */
__attribute__((used, visibility("hidden"))) int bist_fault_in_stub(bist_site site, uintptr_t first, uintptr_t second,
                                                                  const unsigned char *volatile *return_address) {
    enum { NOPL_BYTES = 7, SHORT_JUMP = 0xEB, NEAR_JUMP = 0xE9 };
    const unsigned char *stub = *return_address, *next = stub + NOPL_BYTES;
    int32_t distance;
    if (*next == SHORT_JUMP)
        *return_address = next + 2 + (signed char)next[1];
    else if (*next == NEAR_JUMP)
        *return_address = next + 5 + *(int32_t *)memcpy(&distance, next + 1, sizeof distance);
    int verdict = bist_fault(site, first, second);
    *return_address = stub;
    return verdict;
}

_Static_assert(sizeof bist_ahead - sizeof bist_behind == 4 * 65536 * 4, "bist_trap_reach finds bist_behind by its offset");

/* The way in for a pointer and an offset. It settles two common cases at once: an offset of the other sign, and a pointer
 * that shares an entry of bist_ahead with null or a marker, and has the spare one instead. */
__asm__(".pushsection .text\n.globl bist_trap_reach\n.hidden bist_trap_reach\n.type bist_trap_reach,@function\n"
        "bist_trap_reach:\ntest %rax,%rax\njle bist_trap\npush %rcx\npush %rdx\nmov %rax,%rcx\nshr $4,%rcx\nmovzwl %cx,%ecx\n"
        "cmpq $0,32(%rsp)\njs 1f\nlea bist_spare_reach(%rip),%rdx\njrcxz 3f\ncmp $0xAFAF,%ecx\nje 3f\ncmp $0xBFBF,%ecx\nje 3f\n"
        "lea bist_ahead(%rip),%rdx\nlea (%rdx,%rcx,4),%rdx\n"
        "3: mov (%rdx),%ecx\ncmp %rcx,32(%rsp)\njmp 2f\n"
        "1: lea bist_ahead+4*65536*4(%rip),%rdx\nmov (%rdx,%rcx,4),%ecx\nadd 32(%rsp),%rcx\n"
        "2: pop %rdx\npop %rcx\njnc bist_trap\nmov 8(%rsp),%rax\nclc\nret $144\n.size bist_trap_reach,.-bist_trap_reach\n.popsection");

/* The first operand is in %rax, and the result is the carry flag.
 *
 *     8(%rbp)  the return address, at a nopl whose operand is the site
 *    16(%rbp)  the caller's %rax, then the second operand, then its red zone */
__asm__(".pushsection .text\n.globl bist_trap\n.hidden bist_trap\n.type bist_trap,@function\n"
        "bist_trap:\n.cfi_startproc\n.cfi_def_cfa_offset 152\n.cfi_offset %rip,-152\n"
        "push %rbp\n.cfi_def_cfa_offset 160\n.cfi_offset %rbp,-160\nmov %rsp,%rbp\n.cfi_def_cfa_register %rbp\n"
        "push %rcx\npush %rdx\npush %rsi\npush %rdi\npush %r8\npush %r9\npush %r10\npush %r11\n"
        "mov %rax,%rsi\nmov 8(%rbp),%rax\nmovslq 3(%rax),%rdi\nlea 7(%rax,%rdi),%rdi\npush %rdi\npush %rsi\n"
        "mov 24(%rbp),%rdx\nand $-16,%rsp\ncall bist_triage\ncmp $2,%eax\njae 2f\n"
        "1: lea -64(%rbp),%rsp\nshr $1,%eax\nmov 16(%rbp),%rax\n"
        "pop %r11\npop %r10\npop %r9\npop %r8\npop %rdi\npop %rsi\npop %rdx\npop %rcx\n"
        ".cfi_remember_state\npop %rbp\n.cfi_def_cfa %rsp,152\nret $144\n.cfi_restore_state\n"
        /* 2752 bytes hold the x87, SSE, AVX and AVX-512 state; xrstor wants the header at 512 clear. */
        "2: sub $2752,%rsp\nand $-64,%rsp\nlea 512(%rsp),%rdi\nmov $8,%ecx\nxor %eax,%eax\nrep stosq\n"
        "fxsave (%rsp)\ncmpb $0,bist_has_xsave(%rip)\nje 3f\nmov $0xe7,%eax\nxor %edx,%edx\nxsave (%rsp)\n"
        "3: emms\nmov -72(%rbp),%rdi\nmov -80(%rbp),%rsi\nmov 24(%rbp),%rdx\nlea 8(%rbp),%rcx\ncall bist_fault_in_stub\nmov %eax,%ecx\n"
        "fxrstor (%rsp)\ncmpb $0,bist_has_xsave(%rip)\nje 4f\nmov $0xe7,%eax\nxor %edx,%edx\nxrstor (%rsp)\n"
        "4: mov %ecx,%eax\njmp 1b\n.cfi_endproc\n.size bist_trap,.-bist_trap\n.popsection");
#endif
