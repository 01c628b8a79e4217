#include "cases.h"

#include <locale.h>
#include <printf.h>

#define FORMAT(good, wrong) ((const char *)hide(bad ? wrong : good))
#define WIDE_FORMAT(good, wrong) ((const wchar_t *)hide(bad ? wrong : good))
/* Defines call(format, ...), which hands its arguments on as `list`. */
#define LISTED(call, type, expression) \
    static int call(const type *format, ...) { va_list list; va_start(list, format); int result = expression; va_end(list); return result; }

CASE(printf, "format", "1 %d") { printf(FORMAT("%d", "%d %d"), 1); }
CASE(printf_string_for_number, "format", "%d 2") { printf(FORMAT("%s %d", "%d %d"), "a", 2); }
CASE(printf_number_for_string, "format", "%s 2") { printf(FORMAT("%d %d", "%s %d"), 1, 2); }
CASE(printf_real_for_integer, "format", "%d 2") { printf(FORMAT("%g %d", "%d %d"), 1.5, 2); }
CASE(printf_too_short, "format", "-1") { printf(FORMAT("%d", "%lld"), -1); }
CASE(printf_wide_for_narrow, "format", "%s") { printf(FORMAT("%ls", "%s"), L"ab"); }
CASE(printf_ignored, "", "") { printf("%lx", hide(0)); } // bist:ignore format
CASE(printf_unknown, "format", "%y") { printf(FORMAT("%%", "%y")); }
CASE(printf_null, "null-dereference", "(null)") { printf("%s\n", bad ? (char *)hide(0) : "a"); }
CASE(printf_open, "out-of-bounds", "[ abcd]100%") { OPEN(s); printf("[%5s]%d%%", s, 100); }
CASE(printf_precision, "out-of-bounds", "abcd") { char s[4] = "abcd"; printf("%.*s", 4 + bad, s); }
CASE(printf_freed, "use-after-free", "[]") { char *s = strdup("a"); if (bad) free(s); printf("[%s]", s); if (!bad) free(s); }
CASE(printf_count, "format", "ab0") { long n = 0; printf(FORMAT("ab%ln", "ab%n"), &n); num(n); }
CASE(printf_count_is_set, "", "") { int n; signed char c; printf("%251d%n%hhn", 1, &n, &c); num(n), num(c); }
CASE(printf_positions, "format", "2.5 %1$d a") { printf(FORMAT("%2$g %1$s %1$*3$s", "%2$g %1$d %1$s"), "a", 2.5, 4); }
CASE(printf_everything, "", "") {
    errno = ENOENT;
    struct { unsigned bits : 3; long wider : 40; } s = {5, 6};
    num(printf("%m %'d %#o %hhd %hu %zu %td %ju %Lg %a %c %lc %p %5% %qd %-*d %.0s %u %x %b", 1000, 8, (char)1, (short)2, sizeof s, (ptrdiff_t)3, (uintmax_t)4,
               1.5L, 1.0f, 'c', (wint_t)'w', NULL, 7LL, -4, 1, (char *)hide(0), -1, s.bits, 5u, "unused"));
    printf("%ld %s %s", (long)s.wider, (unsigned char *)"u", (void *)"v");
    num(errno);
}
static int print_pair(FILE *stream, const struct printf_info *info, const void *const *arguments) { return fputs(*(char *const *)*arguments, stream); }
static int describe_pair(const struct printf_info *info, size_t n, int *types, int *sizes) { if (n) *types = PA_POINTER; return 1; }
CASE(printf_registered, "", "") { char s[8]; register_printf_specifier('Y', print_pair, describe_pair); printf(hide("%Y %d"), "a", 1); sprintf(s, hide("%Y"), "b"); str(s); }
CASE(fprintf, "file-misuse", "-1") { STREAM(f); num(fprintf(f, "%d", 1)); }
CASE(dprintf, "format", "%s") { dprintf(1, FORMAT("%d", "%s"), 1); }
CASE(sprintf, "out-of-bounds", "3 123") { char s[4]; num(sprintf(s, "%d", bad ? 1234 : 123)); str(s); }
CASE(sprintf_real, "out-of-bounds", "100000000000000000000000000") { char s[28]; sprintf(s, "%.0f", bad ? 1e22 * 1e5 : 1e22); s[27] = 0; memset(s + 1, '0', 26); str(s); }
CASE(sprintf_overlap, "overlap", "abab") { char s[16] = "ab"; sprintf(s + 2, bad ? "%s" : "%.2s", s); str(s); }
CASE(sprintf_onto_itself, "overlap", "<ab>") { char s[16] = "ab"; sprintf(s, "<%s>", bad ? hide(s) : "ab"); str(s); }
CASE(sprintf_freed, "use-after-free", "") { char *s = malloc(8); if (bad) free(s); sprintf(s, "%d", 1); if (!bad) free(s); }
CASE(sprintf_literal, "literal-write", "1") { char s[4], *p = bad ? "abc" : s; sprintf(p, "%d", 1); str(hide(p)); }
CASE(sprintf_markers, "", "") { char s[32]; sprintf(s, "%c%c%c%c%c%c%c%c%c", 0, 251, 251, 251, 251, 251, 251, 251, 251); num(s[opaque(1)]); }
CASE(snprintf, "out-of-bounds", "abc") { char s[4]; snprintf(s, opaque(99), "%s", bad ? "abcd" : "abc"); str(s); }
CASE(snprintf_cuts, "", "") { char s[4]; num(snprintf(s, sizeof s, "%s", "abcdef")); str(s); num(snprintf(NULL, 0, "%d", 123)); num(snprintf(s + 4, 0, "a")); }
CASE(asprintf, "leak", "") { for (int i = 0; i < 3; i++) { char *s; asprintf(&s, "%d", i); if (!bad) free(s); } }
LISTED(listed_printf, char, vprintf(format, list))
CASE(vprintf, "out-of-bounds", "abcd 1.5") { OPEN(s); listed_printf("%2$s %1$g", 1.5, s); }
LISTED(listed_fprintf, char, vfprintf(stdout, format, list))
CASE(vfprintf, "out-of-bounds", "1.5 abcd") { OPEN(s); listed_fprintf("%Lg %s", 1.5L, s); }
LISTED(listed_dprintf, char, vdprintf(1, format, list))
CASE(vdprintf, "out-of-bounds", "abcd") { OPEN(s); listed_dprintf("%s", s); }
static char text[4], *allocated;
LISTED(listed_sprintf, char, vsprintf(text, format, list))
CASE(vsprintf, "out-of-bounds", "123") { listed_sprintf("%d", bad ? 1234 : 123); str(text); }
LISTED(listed_snprintf, char, vsnprintf(text, opaque(9), format, list))
CASE(vsnprintf, "out-of-bounds", "123") { listed_snprintf("%d", bad ? 1234 : 123); str(text); }
LISTED(listed_asprintf, char, vasprintf(&allocated, format, list))
CASE(vasprintf, "out-of-bounds", "abcd") { OPEN(s); listed_asprintf("%s", s); str(allocated); }

CASE(wprintf, "format", "a %d") { wprintf(WIDE_FORMAT(L"%s", L"%s %d"), "a"); }
CASE(fwprintf, "out-of-bounds", "abcd") { WIDE_OPEN(s); fwprintf(stdout, L"%ls", s); }
CASE(swprintf, "out-of-bounds", "123") { wchar_t s[4]; swprintf(s, sizeof s, L"%d", bad ? 1234 : 123); wide(s); }
CASE(swprintf_cuts, "", "") { wchar_t s[4]; num(swprintf(s, 4, L"%d", 12345)); }
CASE(printf_multibyte, "", "") { wchar_t s[2] = {0x20AC, 0x20AC}; char out[7]; if (setlocale(LC_ALL, "C.UTF-8")) num(sprintf(out, "%.6ls", s)); }
LISTED(listed_wprintf, wchar_t, vwprintf(format, list))
CASE(vwprintf, "out-of-bounds", "abcd") { OPEN(s); listed_wprintf(L"%s", s); }
LISTED(listed_fwprintf, wchar_t, vfwprintf(stdout, format, list))
CASE(vfwprintf, "out-of-bounds", "abcd") { OPEN(s); listed_fwprintf(L"%s", s); }
static wchar_t wide_text[4];
LISTED(listed_swprintf, wchar_t, vswprintf(wide_text, opaque(9), format, list))
CASE(vswprintf, "out-of-bounds", "123") { listed_swprintf(L"%d", bad ? 1234 : 123); wide(wide_text); }

CASE(scanf, "out-of-bounds", "2 abc 7 33") { char s[4]; int n; feed_stdin(bad ? " abcdef 7!" : " abc 7!"); num(scanf("%s%d", s, &n)); str(s), num(n), num(getchar()); }
CASE(scanf_member, "out-of-bounds", "abc 7") { struct { char a[4]; int b; } s = {"", 7}; sscanf(bad ? "abcdefg" : "abc", "%s", s.a); str(s.a), num(s.b); }
CASE(scanf_width, "out-of-bounds", "abc") { char s[4]; sscanf("abcdef", FORMAT("%3s", "%4s"), s); str(s); }
CASE(scanf_set, "out-of-bounds", "a]c") { char s[4]; sscanf(bad ? "a]cd,e" : "a]c,e", "%[]a-z]", s); str(s); }
CASE(scanf_characters, "out-of-bounds", "98") { char s[2]; sscanf("abc", FORMAT("%2c", "%3c"), s); num(s[1]); }
CASE(scanf_too_small, "format", "1 0") { int n = 0; num(sscanf("5", FORMAT("%d", "%lld"), &n)); num(n); }
CASE(scanf_float_for_double, "format", "") { double x = 0; sscanf("5", FORMAT("%lf", "%f"), &x); }
CASE(scanf_missing, "format", "2 1") { int n; num(sscanf("1 2", FORMAT("%d %*d", "%d %d"), &n)); num(n); }
CASE(scanf_null, "null-dereference", "STOP") { int n; sscanf("1", "%d", bad ? (int *)hide(0) : &n); }
CASE(scanf_unknown, "format", "0") { int n; num(sscanf("1", FORMAT("%d", "%y"), &n)); }
CASE(scanf_past_the_end, "out-of-bounds", "") { int a[2]; sscanf("1", "%d", a + 1 + bad); }
CASE(scanf_everything, "", "") {
    int a, b, n, m = -1; char c, *p; long double x; void *q; unsigned char h; size_t z; wchar_t w[4]; short unreached;
    num(sscanf("1 2", "%2$d %1$d", &a, &b)), num(a), num(b);
    num(sscanf("x% word 1.5 0x10 251 9 ab", "%c%% %ms%n %Lf %p %hhu %zu %ls %hd%n", &c, &p, &n, &x, &q, &h, &z, w, &unreached, &m));
    num(c), str(p), num(n), num(x * 2), num((long)q), num(h), num(z), wide(w), num(m), num(errno);
    num(sscanf("", "%d", &a)), num(sscanf("-67372037", "%d", &b)), num(b);
    free(p);
}
CASE(scanf_zero_in_a_word, "", "") { char s[8]; FILE *f = fmemopen("a\0b c", 5, "r"); num(fscanf(f, "%s", s)); num(s[2]), num(s[3]), num(ftell(f)); fclose(f); }
CASE(scanf_many_words, "", "") { char s[6][4]; feed_stdin("a b c d e f"); num(scanf("%s%s%s%s%s%s", s[0], s[1], s[2], s[3], s[4], s[5])); str(s[0]), str(s[5]); }
CASE(scanf_many_numbers, "", "") { int a[10]; num(sscanf("0 1 2 3 4 5 6 7 8 9", "%d%d%d%d%d%d%d%d%d%d", a, a + 1, a + 2, a + 3, a + 4, a + 5, a + 6, a + 7, a + 8, a + 9)); num(a[9]); }
CASE(fscanf, "file-misuse", "-1") { char s[8]; STREAM(f); num(fscanf(f, "%s", s)); }
CASE(sscanf, "out-of-bounds", "abcd") { OPEN(s); char word[9]; sscanf(s, "%s", word); str(word); }
CASE(wscanf, "out-of-bounds", "abc") { wchar_t s[4]; feed_stdin(bad ? "abcd" : "abc"); wscanf(L"%ls", s); wide(s); }
CASE(fwscanf, "out-of-bounds", "abc") { char s[4]; fwscanf(reading(bad ? "abcd" : "abc"), L"%s", s); str(s); }
CASE(swscanf, "out-of-bounds", "abc") { wchar_t s[4]; swscanf(bad ? L"abcd" : L"abc", L"%ls", s); wide(s); }
LISTED(listed_scanf, char, vscanf(format, list))
CASE(vscanf, "out-of-bounds", "abc") { char s[4]; feed_stdin(bad ? "abcd" : "abc"); listed_scanf("%s", s); str(s); }
LISTED(listed_fscanf, char, vfscanf(reading("abcd"), format, list))
CASE(vfscanf, "out-of-bounds", "abc") { char s[4]; listed_fscanf(bad ? "%s" : "%3s", s); str(s); }
LISTED(listed_sscanf, char, vsscanf("abcd", format, list))
CASE(vsscanf, "out-of-bounds", "abc") { char s[4]; listed_sscanf(bad ? "%s" : "%3s", s); str(s); }
LISTED(listed_wscanf, wchar_t, vwscanf(format, list))
CASE(vwscanf, "out-of-bounds", "abc") { char s[4]; feed_stdin(bad ? "abcd" : "abc"); listed_wscanf(L"%s", s); str(s); }
LISTED(listed_fwscanf, wchar_t, vfwscanf(reading("abcd"), format, list))
CASE(vfwscanf, "out-of-bounds", "abc") { char s[4]; listed_fwscanf(bad ? L"%s" : L"%3s", s); str(s); }
LISTED(listed_swscanf, wchar_t, vswscanf(L"abcd", format, list))
CASE(vswscanf, "out-of-bounds", "abc") { char s[4]; listed_swscanf(bad ? L"%s" : L"%3s", s); str(s); }

CASE(repair, "input-mismatch", "10 20 33") { int x, y; feed_stdin(bad ? "10 20!" : "10,20!"); scanf("%d,%d", &x, &y); num(x), num(y), num(getchar()); }
CASE(repair_out_of_order, "input-mismatch", "3 2") { int x, y, z; sscanf(bad ? "1-2-3" : "1/2/3", "%d/%d/%d", &x, &y, &z); num(z), num(y); }
CASE(repair_kinds, "input-mismatch", "5 bob") { int n; double x; char s[16]; sscanf(bad ? "1, 2.5; bob" : "1 2.5 bob", "%d %lf %s", &n, &x, s); num(x * 2); puts(s); }
CASE(repair_waits, "", "") { int x, y; feed_stdin("10 20"); scanf("%d,%d", &x, &y); y = 1; num(y), num(getchar()); }
CASE(repair_keeps_defaults, "", "") { int x, y = 7; feed_stdin("10 20"); scanf("%d,%d", &x, &y); num(y), num(getchar()); }
CASE(repair_not_if_checked, "uninitialized", "1") { int x, y; opaque(sscanf(bad ? "1 2" : "1,2", "%d,%d", &x, &y)); num(y != 2); }
CASE(repair_not_after_a_read, "uninitialized", "1") { int x, y; feed_stdin(bad ? "1  2" : "1,2"); scanf("%d,%d", &x, &y); getchar(); num(y != 2); }
CASE(repair_not_after_closing, "uninitialized", "1") { int x, y; FILE *f = reading(bad ? "1 2" : "1,2"); fscanf(f, "%d,%d", &x, &y); fclose(f); num(y != 2); }
CASE(repair_needs_a_value, "uninitialized", "1") { int x, y; sscanf(bad ? "1 a" : "1,2", "%d,%d", &x, &y); num(y != 2); }

char *gets(char *);
CASE(gets, "out-of-bounds", "abc 120") { char s[4]; feed_stdin(bad ? "abcdef\nx" : "abc\nx"); str(gets(s)); num(getchar()); }
CASE(fgets, "out-of-bounds", "abc") { char s[4]; str(fgets(s, opaque(99), reading(bad ? "abcd" : "abc"))); }
CASE(fgets_at_the_end, "uninitialized", "1") { char s[16]; fgets(s, sizeof s, reading(bad ? "" : "a")); num(s[opaque(0)] != 0); }
CASE(fgets_with_zeros, "", "") {
    char s[16], t[16];
    FILE *f = fmemopen("a\0\373\373\373\373\373\373\373\373\nb\0c\n", 15, "r");
    fgets(s, sizeof s, f), fgets(t, opaque(99), f), num(s[opaque(2)]), num(t[2]), num(t[4]), fclose(f);
}
CASE(fgets_unlocked, "out-of-bounds", "abc") { char s[4]; str(fgets_unlocked(s, 4 + bad, reading("abcd"))); }
CASE(fgetws, "out-of-bounds", "abc") { wchar_t s[4]; wide(fgetws(s, bad ? sizeof s : 4, reading("abcd"))); }
CASE(getline, "uninitialized", "2 ab") { char *line; size_t size = 0; if (!bad) line = NULL; num(getline(&line, &size, reading("ab"))); str(line); free(line); }
CASE(getline_lost, "leak", "") { for (int i = 0; i < 3; i++) { char *line = NULL; size_t size; getline(&line, &size, reading("ab")); if (!bad) free(line); } }
CASE(getdelim, "out-of-bounds", "abcdef,") { size_t size = bad ? 99 : 2; char *line = malloc(2); getdelim(&line, &size, ',', reading("abcdef,g")); str(line); free(line); }
CASE(fread, "out-of-bounds", "2") { short a[2]; num(fread(a, 2, opaque(9), reading(bad ? "abcdef" : "abcd"))); }
CASE(fread_short, "uninitialized", "1") { int a[8]; fread(a, 1, sizeof a, reading("abcd")); num(a[opaque(4 * bad)] != 0); }
CASE(fread_markers, "", "") { int a[4]; num(fread(a, 8, 2, reading("\373\373\373\373\373\373\373\373\373\373\373\373"))); num(a[opaque(1)]); }
CASE(fread_unlocked, "out-of-bounds", "4") { char s[4]; num(fread_unlocked(s, 1, 4 + bad, reading("abcdef"))); }
CASE(fwrite, "out-of-bounds", "") { char s[4] = "abcd"; fwrite(s, 1, 4 + bad, reading("")); }
CASE(fwrite_unset, "uninitialized", "") { char s[64]; memset(s, 'a', bad ? 4 : 64); fwrite(s, 1, sizeof s, reading("")); }
CASE(fwrite_record, "", "") { struct { char name[40]; long n; } r; strcpy(r.name, "a"), r.n = 1; num(fwrite(&r, sizeof r, 1, reading(""))); num(fwrite((char *)&r, sizeof r, 1, reading(""))); }
CASE(fwrite_unlocked, "out-of-bounds", "") { char s[4] = "abcd"; fwrite_unlocked(s, 1, 4 + bad, reading("")); }
CASE(puts, "out-of-bounds", "abcd") { OPEN(s); puts(s); }
CASE(fputs, "out-of-bounds", "abcd") { OPEN(s); fputs(s, stdout); }
CASE(fputs_unlocked, "out-of-bounds", "abcd") { OPEN(s); fputs_unlocked(s, stdout); }
CASE(fputws, "out-of-bounds", "abcd") { WIDE_OPEN(s); fputws(s, stdout); }
CASE(perror, "out-of-bounds", "abcd: Success") { OPEN(s); perror(s); }
