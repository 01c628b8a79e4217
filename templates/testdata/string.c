#include "cases.h"

#include <locale.h>
#include <strings.h>

CASE(strlen, "out-of-bounds", "4") { OPEN(s); num(strlen(s)); }
CASE(strlen_freed, "use-after-free", "0") { char *s = strdup("ab"); if (bad) free(s); num(strlen(hide(s))); if (!bad) free(s); }
CASE(strlen_unset, "uninitialized", "12") { char s[12]; memcpy(s, "ab", bad ? 2 : 3); num(strlen(s)); }
CASE(strlen_null, "null-dereference", "STOP") { num(strlen(bad ? hide(0) : "a")); }
CASE(strlen_member, "out-of-bounds", "2") { struct { char a[2], b[2]; } s = {{'a', bad}, "b"}; num(strlen(s.a)); }
CASE(strlen_of_markers, "", "") { char s[40]; memset(s, 0xFB, 20); memset(s + 20, 0xFA, 19); s[39] = 0; num(strlen(s)); s[20] = 0; num(strlen(s)); num(strcmp(s, s)); }
CASE(strnlen, "out-of-bounds", "4") { char s[4] = "abcd"; num(strnlen(s, 4 + bad)); }
CASE(strcpy, "out-of-bounds", "abc") { char s[4]; str(strcpy(s, bad ? "abcd" : "abc")); }
CASE(strcpy_overlap, "overlap", "aabc") { char s[16] = "abc"; strcpy(s + (bad ? 1 : 4), hide(s)); str(s); }
CASE(strcpy_literal, "literal-write", "ab") { char s[4], *p = bad ? "xyz" : s; strcpy(p, "ab"); str(hide(p)); }
CASE(strcpy_scope, "use-after-scope", "") { char kept[4], *p = kept; if (bad) { char inner[4] = ""; p = hide(inner); } strcpy(p, "a"); }
CASE(strcpy_leaves_the_rest_unset, "uninitialized", "1") { char s[32]; strcpy(s, "ab"); num(s[opaque(bad ? 9 : 1)] != 0); }
CASE(stpcpy, "out-of-bounds", "abc") { char s[4]; stpcpy(s, bad ? "abcd" : "abc"); str(s); }
CASE(strncpy, "out-of-bounds", "97") { char s[4]; num(*strncpy(s, "a", 4 + bad)); }
CASE(strncpy_of_an_array, "", "") { char from[2] = "ab", s[4] = ""; str(strncpy(s, from, 2)); }
CASE(stpncpy, "out-of-bounds", "1") { char s[4]; num(stpncpy(s, "a", 4 + bad) - s); }
CASE(strcat, "out-of-bounds", "abc") { char s[4] = "ab"; str(strcat(s, bad ? "cd" : "c")); }
CASE(strcat_to_unset, "uninitialized", "c") { char s[16]; if (!bad) *s = 0; str(strcat(s, "c")); }
CASE(strcat_itself, "overlap", "abab") { char s[16] = "ab"; str(strcat(s, bad ? hide(s) : "ab")); }
CASE(strncat, "out-of-bounds", "abc") { char s[4] = "ab"; str(strncat(s, bad ? "cd" : "c", opaque(100))); }
CASE(strcmp, "out-of-bounds", "0") { OPEN(s); num(strcmp(s, hide("abcde")) > 0); }
CASE(strcmp_stops_early, "", "") { char s[2] = "ab"; num(strcmp(s, hide("x")) < 0); num(strncmp(s, hide("ax"), opaque(9)) < 0); }
CASE(strcmp_unset, "uninitialized", "1") { char s[16]; if (!bad) *s = 0; num(strcmp(s, hide("x")) != 0); }
CASE(strcmp_null, "null-dereference", "STOP") { num(strcmp("a", bad ? hide(0) : "a")); }
CASE(strncmp, "out-of-bounds", "0") { char s[4] = "abcd"; num(strncmp(s, "abcde", 4 + bad)); }
CASE(strcasecmp, "out-of-bounds", "0") { OPEN(s); num(strcasecmp(s, "ABCDE") > 0); }
CASE(strncasecmp, "out-of-bounds", "0") { char s[4] = "abcd"; num(strncasecmp(s, "ABCDE", 4 + bad)); }
CASE(strcoll, "out-of-bounds", "0") { OPEN(s); num(strcoll(s, "abcd") != 0); }
CASE(strverscmp, "out-of-bounds", "0") { OPEN(s); num(strverscmp(s, "abcd") != 0); }
CASE(strxfrm, "out-of-bounds", "4") { char s[4]; num(strxfrm(s, bad ? "abcd" : "abc", opaque(9))); strxfrm(NULL, "a", 0); }
CASE(strchr, "out-of-bounds", "") { char s[4] = "abcd"; hide(strchr(s, bad ? 'x' : 'd')); }
CASE(strchr_null, "null-dereference", "STOP") { str(strchr(bad ? hide(0) : "ab", 'b')); }
CASE(index, "out-of-bounds", "") { OPEN(s); hide(index(s, 'x')); }
CASE(strchrnul, "out-of-bounds", "") { OPEN(s); hide(strchrnul(s, 'x')); }
CASE(strrchr, "out-of-bounds", "1") { OPEN(s); num(strrchr(s, 'b') - s); }
CASE(rindex, "out-of-bounds", "1") { OPEN(s); num(rindex(s, 'b') - s); }
CASE(strpbrk, "out-of-bounds", "c") { OPEN(set); str(strpbrk("xc", set)); }
CASE(strspn, "out-of-bounds", "4") { OPEN(s); num(strspn(s, "abcd")); }
CASE(strcspn, "out-of-bounds", "") { OPEN(s); opaque(strcspn(s, "xy")); }
CASE(strstr, "out-of-bounds", "") { char s[4] = "abcd"; hide(strstr(s, bad ? "xy" : "bc")); }
CASE(strcasestr, "out-of-bounds", "") { OPEN(s); hide(strcasestr(s, "xy")); }
CASE(strdup, "out-of-bounds", "abcd") { OPEN(s); char *copy = strdup(s); str(copy); free(copy); }
CASE(strdup_lost, "leak", "") { for (int i = 0; i < 3; i++) { char *copy = hide(strdup("a")); if (!bad) free(copy); } }
CASE(strndup, "out-of-bounds", "abcd") { char s[4] = "abcd", *copy = strndup(s, 4 + bad); str(copy); free(copy); }
CASE(strtok, "literal-write", "a b") { char s[] = "a,b"; str(strtok(bad ? hide("a,b") : s, ",")); str(strtok(NULL, ",")); }
CASE(strtok_freed, "use-after-free", "a") { char *s = strdup("a,b"); str(strtok(s, ",")); if (bad) free(s); hide(strtok(NULL, ",")); if (!bad) free(s); }
CASE(strtok_r, "out-of-bounds", "STOP") { OPEN(s); char *rest; str(strtok_r(s, ",", &rest)); str(strtok_r(NULL, ",", &rest)); }
CASE(strsep, "out-of-bounds", "STOP") { OPEN(s); char *rest = s; str(strsep(&rest, ",")); str(strsep(&rest, ",")); }
CASE(strftime, "out-of-bounds", "4") { char s[4]; struct tm t = {0}; num(strftime(s, opaque(9), bad ? "%Y" : "%y", &t)); }
CASE(strerror_r, "out-of-bounds", "Unk") { char s[4]; str(strerror_r(bad ? 9999 : EIO, s, opaque(99))); }
#define IN_C_LOCALE static locale_t c; c = newlocale(LC_ALL_MASK, "C", 0)
CASE(strcoll_l, "out-of-bounds", "0") { OPEN(s); IN_C_LOCALE; num(strcoll_l(s, "abcd", c) != 0); }
CASE(strcasecmp_l, "out-of-bounds", "0") { OPEN(s); IN_C_LOCALE; num(strcasecmp_l(s, "ABCD", c) != 0); }
CASE(strncasecmp_l, "out-of-bounds", "0") { OPEN(s); IN_C_LOCALE; num(strncasecmp_l(s, "ABCD", 9, c) != 0); }
CASE(strxfrm_l, "out-of-bounds", "4") { char s[4]; IN_C_LOCALE; num(strxfrm_l(s, bad ? "abcd" : "abc", opaque(9), c)); }
CASE(strfry, "out-of-bounds", "3") { OPEN(s); num(strlen(strfry(s))); }

#define DIGITS(s) char s[2] = {'1', bad ? '2' : ' '}
CASE(atoi, "out-of-bounds", "12") { DIGITS(s); num(atoi(s)); }
CASE(atoi_unset, "uninitialized", "0") { char s[16]; if (!bad) *s = 0; num(atoi(s)); }
CASE(atoi_null, "null-dereference", "STOP") { num(atoi(bad ? hide(0) : "1")); }
CASE(atol, "out-of-bounds", "12") { DIGITS(s); num(atol(s)); }
CASE(atoll, "out-of-bounds", "12") { DIGITS(s); num(atoll(s)); }
CASE(atof, "out-of-bounds", "12") { DIGITS(s); num(atof(s)); }
CASE(strtol, "out-of-bounds", "12 2") { DIGITS(s); char *end; num(strtol(s, &end, 10)); num(end - s); }
CASE(strtol_errno, "", "") { num(strtol("99999999999999999999", NULL, 0) == LONG_MAX); num(errno); }
CASE(strtoul, "out-of-bounds", "18") { DIGITS(s); num(strtoul(s, NULL, 16)); }
CASE(strtoll, "out-of-bounds", "12") { DIGITS(s); num(strtoll(s, NULL, 0)); }
CASE(strtoull, "out-of-bounds", "12") { DIGITS(s); num(strtoull(s, NULL, 0)); }
CASE(strtoimax, "out-of-bounds", "12") { DIGITS(s); num(strtoimax(s, NULL, 0)); }
CASE(strtoumax, "out-of-bounds", "12") { DIGITS(s); num(strtoumax(s, NULL, 0)); }
CASE(strtod, "out-of-bounds", "12") { DIGITS(s); num(strtod(s, NULL)); }
CASE(strtof, "out-of-bounds", "12") { DIGITS(s); num(strtof(s, NULL)); }
CASE(strtold, "out-of-bounds", "12") { DIGITS(s); num(strtold(s, NULL)); }

/* The driver has these where the C library does not. */
size_t strlcpy(char *, const char *, size_t), strlcat(char *, const char *, size_t);
CASE(strlcpy, "out-of-bounds", "4 abc") { char s[4]; num(strlcpy(s, bad ? "abcd" : "abc", opaque(9))); str(s); }
CASE(strlcat, "out-of-bounds", "4 abc") { char s[4] = "a"; num(strlcat(s, "bcd", 4 + bad)); str(s); }

CASE(wcslen, "out-of-bounds", "4") { WIDE_OPEN(s); num(wcslen(s)); }
CASE(wcsnlen, "out-of-bounds", "4") { wchar_t s[4] = L"abcd"; num(wcsnlen(s, 4 + bad)); }
CASE(wcscpy, "out-of-bounds", "abc") { wchar_t s[4]; wide(wcscpy(s, bad ? L"abcd" : L"abc")); }
CASE(wcpcpy, "out-of-bounds", "abc") { wchar_t s[4]; wcpcpy(s, bad ? L"abcd" : L"abc"); wide(s); }
CASE(wcsncpy, "out-of-bounds", "a") { wchar_t s[4]; wide(wcsncpy(s, L"a", bad ? sizeof s : 4)); }
CASE(wcpncpy, "out-of-bounds", "1") { wchar_t s[4]; num(wcpncpy(s, L"a", 4 + bad) - s); }
CASE(wcscat, "out-of-bounds", "abc") { wchar_t s[4] = L"ab"; wide(wcscat(s, bad ? L"cd" : L"c")); }
CASE(wcsncat, "out-of-bounds", "abc") { wchar_t s[4] = L"ab"; wide(wcsncat(s, L"cde", 1 + bad)); }
CASE(wcscmp, "out-of-bounds", "0") { WIDE_OPEN(s); num(wcscmp(s, L"abcde") > 0); }
CASE(wcsncmp, "out-of-bounds", "0") { wchar_t s[4] = L"abcd"; num(wcsncmp(s, L"abcde", 4 + bad)); }
CASE(wcscasecmp, "out-of-bounds", "0") { WIDE_OPEN(s); num(wcscasecmp(s, L"ABCDE") > 0); }
CASE(wcsncasecmp, "out-of-bounds", "0") { wchar_t s[4] = L"abcd"; num(wcsncasecmp(s, L"ABCDE", 4 + bad)); }
CASE(wcscoll, "out-of-bounds", "0") { WIDE_OPEN(s); num(wcscoll(s, L"abcd") != 0); }
CASE(wcsxfrm, "out-of-bounds", "4") { wchar_t s[4]; num(wcsxfrm(s, bad ? L"abcd" : L"abc", opaque(9))); }
CASE(wcschr, "out-of-bounds", "") { wchar_t s[4] = L"abcd"; hide(wcschr(s, bad ? 'x' : 'd')); }
CASE(wcschrnul, "out-of-bounds", "") { WIDE_OPEN(s); hide(wcschrnul(s, 'x')); }
CASE(wcsrchr, "out-of-bounds", "1") { WIDE_OPEN(s); num(wcsrchr(s, 'b') - s); }
CASE(wcspbrk, "out-of-bounds", "c") { WIDE_OPEN(set); wide(wcspbrk(L"xc", set)); }
CASE(wcsspn, "out-of-bounds", "4") { WIDE_OPEN(s); num(wcsspn(s, L"abcd")); }
CASE(wcscspn, "out-of-bounds", "") { WIDE_OPEN(s); opaque(wcscspn(s, L"xy")); }
CASE(wcsstr, "out-of-bounds", "") { WIDE_OPEN(s); hide(wcsstr(s, L"xy")); }
CASE(wcsdup, "out-of-bounds", "abcd") { WIDE_OPEN(s); wchar_t *copy = wcsdup(s); wide(copy); free(copy); }
CASE(wcstok, "out-of-bounds", "STOP") { WIDE_OPEN(s); wchar_t *rest; wide(wcstok(s, L",", &rest)); wide(wcstok(NULL, L",", &rest)); wide(wcstok(NULL, L",", &rest)); }
#define WIDE_DIGITS(s) wchar_t s[2] = {'1', bad ? '2' : ' '}
CASE(wcstol, "out-of-bounds", "12") { WIDE_DIGITS(s); num(wcstol(s, NULL, 10)); }
CASE(wcstoul, "out-of-bounds", "12") { WIDE_DIGITS(s); num(wcstoul(s, NULL, 10)); }
CASE(wcstoll, "out-of-bounds", "12") { WIDE_DIGITS(s); num(wcstoll(s, NULL, 10)); }
CASE(wcstoull, "out-of-bounds", "12") { WIDE_DIGITS(s); num(wcstoull(s, NULL, 10)); }
CASE(wcstod, "out-of-bounds", "12") { WIDE_DIGITS(s); num(wcstod(s, NULL)); }
CASE(wmemcpy, "out-of-bounds", "97") { wchar_t s[2]; num(*wmemcpy(s, L"abc", 2 + bad)); }
CASE(wmemmove, "out-of-bounds", "98") { wchar_t s[4] = L"abc"; num(*wmemmove(s, s + 1, 3 + bad)); }
CASE(wmemset, "out-of-bounds", "120") { wchar_t s[2]; num(*wmemset(s, 'x', bad ? sizeof s : 2)); }
CASE(wmemcmp, "out-of-bounds", "0") { wchar_t s[2] = L"ab"; num(wmemcmp(s, L"abc", 2 + bad)); }
CASE(wmemchr, "out-of-bounds", "") { wchar_t s[2] = L"ab"; hide(wmemchr(s, bad ? 'x' : 'b', opaque(3))); }
CASE(mbstowcs, "out-of-bounds", "2") { wchar_t s[2]; num(mbstowcs(s, bad ? "ab" : "a", opaque(9))); mbstowcs(NULL, "abc", 0); }
CASE(wcstombs, "out-of-bounds", "2") { char s[2]; num(wcstombs(s, bad ? L"ab" : L"a", opaque(9))); wcstombs(NULL, L"abc", 0); }
