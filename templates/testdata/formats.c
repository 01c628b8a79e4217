/* Prints random conversions into buffers that are just long enough, or with argument "1" a byte too short. The result
 * shows which: a call that is not contained returns the full length. */
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define PICK(array) array[rand() % (sizeof array / sizeof *array)]

static int shortfall, wrong;
static char format[64];

#define TRY(value)                                                              \
    do {                                                                        \
        char expected[6000];                                                    \
        int (*volatile unchecked)(char *, const char *, ...) = sprintf;         \
        int length = unchecked(expected, format, width, precision, value);      \
        if (length > 0 && (int)strlen(expected) == length) {                    \
            char *buffer = malloc(length + 1 - shortfall);                      \
            expected[length -= shortfall] = '\0';                               \
            if (sprintf(buffer, format, width, precision, value) != length || strcmp(buffer, expected)) \
                wrong++, printf("%s with %d, %d: %s\n", format, width, precision, expected); \
            free(buffer);                                                       \
        }                                                                       \
    } while (0)

int main(int argc, char **argv) {
    static const char *flags[] = {"", "", "+", "#", "-", "0", " ", "'", "+#", "#0"}, *strings[] = {"", "a", "100%", "some more words"};
    static const int amounts[] = {0, 0, -1, 1, 3, 17, -30, 400};
    static const long long integers[] = {0, -1, 7, 255, -2147483647 - 1, 2147483647, 9223372036854775807, -9223372036854775807 - 1};
    static const double reals[] = {0, -0.1, 999999999999999.9, -1e15, -DBL_MAX, DBL_MIN / 8, -HUGE_VAL, -1.234567890123456e-5};
    static const wchar_t *wide[] = {L"", L"ab", L"\x20ac\x20ac\x20ac"};
    shortfall = argc > 1 && *argv[1] == '1';
    setlocale(LC_ALL, "C.UTF-8");
    for (int i = 0; i < 20000; i++) {
        int width = PICK(amounts), precision = PICK(amounts), kind = rand() % 8;
        long long integer = PICK(integers);
        double real = PICK(reals);
        const char *string = PICK(strings), *lengths[] = {"", "ll", "", "L", "", "l", "", "l"};
        const char *conversions[] = {"diouxXc", "diouxX", "aefgAEFG", "aefg", "s", "s", "p", "c"};
        const wchar_t *wide_string = PICK(wide);
        snprintf(format, sizeof format, "%s%%%s*.*%s%c", i % 2 ? "" : "%%x", PICK(flags), lengths[kind], conversions[kind][rand() % strlen(conversions[kind])]);
        switch (kind) {
        case 0: TRY((int)integer); break;
        case 1: TRY(integer); break;
        case 2: TRY(real); break;
        case 3: TRY((long double)real * real); break;
        case 4: TRY(string); break;
        case 5: TRY(wide_string); break;
        case 6: TRY((void *)(size_t)integer); break;
        case 7: TRY((wint_t)0x20ac); break;
        }
    }
    printf("%d wrong\n", wrong);
}
