#include "cases.h"

#include <malloc.h>
#include <strings.h>

CASE(memcpy, "out-of-bounds", "100") { char s[4]; memcpy(s, "abcde", 4 + bad); num(s[3]); }
CASE(memcpy_constant, "out-of-bounds", "100") { char s[4], t[5], *p = hide(bad ? s : t); memcpy(p, "abcde", 5); num(p[3]); }
CASE(memcpy_long, "out-of-bounds", "") { char *from = calloc(100, 1), to[200]; memcpy(to, from, 100 + bad); hide(to); free(from); }
CASE(memcpy_member, "out-of-bounds", "7") { struct { char a[4]; int b; } s = {"", 7}; if (bad) memcpy(s.a, "abcdefgh", 8); num(s.b); }
CASE(memcpy_overlap, "overlap", "aabcd") { char s[16] = "abcd"; memcpy(s + (bad ? 1 : 4), hide(s), 4); str(s); }
CASE(memcpy_negative, "out-of-bounds", "") { char a[4] = "", b[4]; memcpy(b, a, opaque(-bad)); }
CASE(memcpy_null, "null-dereference", "STOP") { char s[4]; memcpy(s, hide(0), bad); memcpy(hide(0), hide(0), opaque(0)); }
CASE(memcpy_keeps_unset, "uninitialized", "1") { int a[2], b[2]; a[0] = 1; memcpy(b, a, sizeof a); num(b[opaque(bad)] != 0); }
CASE(memcpy_of_markers, "", "") { int a[8], b; memcpy(a, "\373\373\373\373\372\372\372\372", 8); memcpy(&b, a, 4); num(b); memcpy(&b, a + 1, 4); num(b); memcpy(a + 1, &b, 4); }
CASE(memmove, "out-of-bounds", "bc") { char s[4] = "abc"; str(memmove(s, s + 1, 3 + bad)); }
CASE(mempcpy, "out-of-bounds", "100") { char s[4]; mempcpy(s, "abcde", 4 + bad); num(s[3]); }
CASE(bcopy, "out-of-bounds", "100") { char s[4]; bcopy("abcde", s, 4 + bad); num(s[3]); }
CASE(memccpy, "out-of-bounds", "100") { char s[4]; hide(memccpy(s, "abcde", 'd' + bad, opaque(99))); num(s[3]); }
CASE(memset, "out-of-bounds", "0") { int *p = malloc(8); memset(p, 0, 8 + bad); num(p[1]); free(p); }
CASE(memset_freed, "use-after-free", "") { int *p = malloc(8); if (bad) free(p); memset(hide(p), 0, 8); if (!bad) free(p); }
CASE(memset_literal, "literal-write", "xb") { char s[] = "ab", *p = bad ? "ab" : s; memset(p, 'x', 1); str(hide(p)); }
CASE(memset_to_marker, "", "") { int a[2], b[9]; memset(a, 0xFB, 8); memset(b, 0xFB, sizeof b); num(a[opaque(1)]); num(b[opaque(2)]); }
void *memset_explicit(void *, int, size_t);
CASE(memset_explicit, "out-of-bounds", "0") { char s[4]; memset_explicit(s, 0, 4 + bad); num(s[3]); }
CASE(memfrob, "out-of-bounds", "42") { char s[4] = ""; memfrob(s, 4 + bad); num(s[3]); }
CASE(bzero, "out-of-bounds", "0") { char s[4]; bzero(s, 4 + bad); num(s[3]); }
CASE(explicit_bzero, "out-of-bounds", "0") { char s[4]; explicit_bzero(s, 4 + bad); num(s[3]); }
CASE(memcmp, "out-of-bounds", "0") { char s[4] = "abcd"; num(memcmp(s, "abcde", 4 + bad)); }
CASE(memcmp_unset, "uninitialized", "1") { char s[32]; memcpy(s, "abcd", bad ? 2 : 4); num(memcmp(s, "abcd", 4) != 0); }
CASE(memcmp_padding, "", "") { struct { char a; long b; } s, t; s.a = 1, s.b = 2; memcpy(&t, &s, sizeof s); num(memcmp(&s, &t, sizeof s)); }
CASE(bcmp, "out-of-bounds", "0") { char s[4] = "abcd"; num(bcmp(s, "abcde", 4 + bad)); }
CASE(memchr, "out-of-bounds", "") { char s[4] = "abcd"; hide(memchr(s, bad ? 'x' : 'd', opaque(5))); hide(memchr(hide(0), 1, opaque(0))); }
CASE(memrchr, "out-of-bounds", "1") { char s[4] = "abcd"; num((char *)memrchr(s, 'b', 4 + bad) - s); }
CASE(rawmemchr, "out-of-bounds", "") { OPEN(s); hide(rawmemchr(s, 0)); }
CASE(memmem, "out-of-bounds", "") { char s[4] = "abcd"; hide(memmem(s, 4 + bad, "xy", 2)); }

static int order(const void *a, const void *b) { return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b); }
static int order_with(const void *a, const void *b, void *calls) { return ++*(int *)calls, order(a, b); }
CASE(qsort, "out-of-bounds", "0") { int a[3] = {3, 1, 2}; qsort(a, 3 + bad, sizeof *a, order); num(a[0]); }
static int no_order(const void *a, const void *b) { return 0; }
CASE(qsort_unset, "uninitialized", "") { int a[9]; for (int i = 0; i < (bad ? 3 : 9); i++) a[i] = i; qsort(a, 9, sizeof *a, no_order); }
CASE(qsort_of_markers, "", "") { int a[3]; a[0] = 1, a[1] = opaque(0xFBFBFBFB), a[2] = 0; qsort(a, 3, sizeof *a, order); num(a[0]); qsort(hide(0), opaque(0), 4, order); }
CASE(qsort_r, "out-of-bounds", "0") { int a[3] = {3, 1, 2}, calls = 0; qsort_r(a, 3 + bad, sizeof *a, order_with, &calls); num(a[0]); }
CASE(bsearch, "out-of-bounds", "1") { int a[3] = {1, 2, 3}, key = 2; num((int *)bsearch(&key, a, 3 + bad, sizeof *a, order) - a); }

CASE(malloc, "uninitialized", "1") { int *p = malloc(8); p[0] = 1; num(p[opaque(bad)] != 0); free(p); }
CASE(malloc_too_much, "", "") { num(!hide(malloc((size_t)opaque(-1)))); num(errno); }
CASE(calloc, "leak", "") { for (int i = 0; i < 3; i++) { int *p = hide(calloc(2, 4)); if (!bad) free(p); } }
CASE(realloc, "double-free", "1") { void *p = malloc(4); if (bad) free(p); p = realloc(p, 8); num(!p); free(p); }
CASE(reallocarray, "uninitialized", "1") { int *p = calloc(1, 4); p = reallocarray(p, 2, 4); num(p[opaque(bad)] != 0); free(p); }
CASE(free, "invalid-free", "") { char s[4]; free(hide(bad ? s : NULL)); }
CASE(free_twice, "double-free", "") { void *p = malloc(4); free(p); free(bad ? p : NULL); }
CASE(aligned_alloc, "uninitialized", "1") { int *p = aligned_alloc(64, 64); p[0] = 1; num(p[opaque(bad)] != 0); free(p); }
CASE(memalign, "uninitialized", "1") { int *p = memalign(64, 8); p[0] = 1; num(p[opaque(bad)] != 0); free(p); }
CASE(valloc, "uninitialized", "1") { int *p = valloc(8); p[0] = 1; num(p[opaque(bad)] != 0); free(p); }
CASE(posix_memalign, "uninitialized", "0 1") { int *p; num(posix_memalign((void **)&p, 64, 8)); p[0] = 1; num(p[opaque(bad)] != 0); free(p); }

#define NUMBER(good, wrong) (opaque(bad) ? wrong : good)
CASE(sqrt, "math-domain math-domain math-domain", "") { double x = NUMBER(0, -1); opaque(sqrt(x) > 0), opaque(sqrtf(x) > 0), opaque(sqrtl(x) > 0); }
CASE(log, "math-domain math-domain math-domain", "") { double x = NUMBER(1, 0); opaque(log(x) > 0), opaque(logf(x) > 0), opaque(logl(x) > 0); }
CASE(log2, "math-domain math-domain math-domain", "") { double x = NUMBER(2, -1); opaque(log2(x) > 0), opaque(log2f(x) > 0), opaque(log2l(x) > 0); }
CASE(log10, "math-domain math-domain math-domain", "") { double x = NUMBER(10, -1); opaque(log10(x) > 0), opaque(log10f(x) > 0), opaque(log10l(x) > 0); }
CASE(log1p, "math-domain math-domain math-domain", "") { double x = NUMBER(0, -1); opaque(log1p(x) > 0), opaque(log1pf(x) > 0), opaque(log1pl(x) > 0); }
CASE(asin, "math-domain math-domain math-domain", "") { double x = NUMBER(1, 2); opaque(asin(x) > 0), opaque(asinf(x) > 0), opaque(asinl(x) > 0); }
CASE(acos, "math-domain math-domain math-domain", "") { double x = NUMBER(-1, -2); opaque(acos(x) > 0), opaque(acosf(x) > 0), opaque(acosl(x) > 0); }
CASE(acosh, "math-domain math-domain math-domain", "") { double x = NUMBER(1, 0); opaque(acosh(x) > 0), opaque(acoshf(x) > 0), opaque(acoshl(x) > 0); }
CASE(atanh, "math-domain math-domain math-domain", "") { double x = NUMBER(0, 1); opaque(atanh(x) > 0), opaque(atanhf(x) > 0), opaque(atanhl(x) > 0); }
CASE(tgamma, "math-domain math-domain math-domain", "") { double x = NUMBER(-0.5, -1); opaque(tgamma(x) > 0), opaque(tgammaf(x) > 0), opaque(tgammal(x) > 0); }
CASE(sin, "math-domain math-domain math-domain", "") { double x = NUMBER(NAN, INFINITY); opaque(sin(x) > 0), opaque(sinf(x) > 0), opaque(sinl(x) > 0); }
CASE(cos, "math-domain math-domain math-domain", "") { double x = NUMBER(1, INFINITY); opaque(cos(x) > 0), opaque(cosf(x) > 0), opaque(cosl(x) > 0); }
CASE(tan, "math-domain math-domain math-domain", "") { double x = NUMBER(1, INFINITY); opaque(tan(x) > 0), opaque(tanf(x) > 0), opaque(tanl(x) > 0); }
CASE(pow, "math-domain math-domain math-domain", "") { double x = NUMBER(3, 0.5); opaque(pow(-2, x) > 0), opaque(powf(-2, x) > 0), opaque(powl(-2, x) > 0); }
CASE(fmod, "math-domain math-domain math-domain", "") { double x = NUMBER(1, 0); opaque(fmod(-2, x) > 0), opaque(fmodf(-2, x) > 0), opaque(fmodl(-2, x) > 0); }
CASE(remainder, "math-domain math-domain math-domain", "") { double x = NUMBER(1, 0); opaque(remainder(-2, x) > 0), opaque(remainderf(-2, x) > 0), opaque(remainderl(-2, x) > 0); }
CASE(sqrt_errno, "math-domain", "33") { opaque(sqrt(NUMBER(4, -4)) > 0); num(errno); }
CASE(abs, "signed-overflow", "") { opaque(abs(INT_MIN + !opaque(bad))); }
CASE(labs, "signed-overflow", "0") { num(0 * labs(LONG_MIN + !opaque(bad))); }
CASE(llabs, "signed-overflow", "0") { num(0 * llabs(LLONG_MIN + !opaque(bad))); }
CASE(div, "divide-by-zero", "STOP") { num(div(7, opaque(!bad)).quot); }
CASE(ldiv, "signed-overflow", "STOP") { num(ldiv(LONG_MIN, opaque(bad ? -1 : 2)).rem); }
