
/* ---- Checks ---- */

extern int bist_vsnprintf(char *, size_t, const char *, __builtin_va_list) __asm__("vsnprintf");
extern int bist_fflush(void *) __asm__("fflush");
extern void *bist_malloc(size_t) __asm__("malloc");
extern double bist_strtod(const char *, char **) __asm__("strtod");
extern int bist_on_exit(void (*)(int, void *), void *) __asm__("on_exit");
extern int bist_setjmp(void *) __asm__("_setjmp") __attribute__((returns_twice));
extern void bist_longjmp(void *, int) __asm__("_longjmp") __attribute__((noreturn));

struct bist_text {
    size_t length;
    char bytes[1 << 18];
};

/* What a test's process tells the runner. */
static struct bist_outcome {
    int finished, unguarded, timed_out, checking_line;
    struct bist_text failures;
} *bist_outcome;

static struct bist_text bist_events, bist_shown;
static unsigned long bist_countdown;

BIST_HELPER void bist_print(struct bist_text *text, const char *format, ...) {
    __builtin_va_list arguments;
    size_t room = sizeof text->bytes - text->length, length;
    __builtin_va_start(arguments, format);
    length = (size_t)bist_vsnprintf(text->bytes + text->length, room, format, arguments);
    __builtin_va_end(arguments);
    text->length += length < room ? length : room - 1;
}

/* These print values as C spells them, so that they can be pasted in as what is expected. */
BIST_HELPER void bist_print_bytes(struct bist_text *text, const void *bytes, size_t size) {
    const unsigned char *p = (const unsigned char *)bytes;
    size_t i;
    bist_print(text, p ? "\"" : "NULL");
    for (i = 0; p && i < size; i++) {
        int digit_follows = i + 1 < size && p[i + 1] >= '0' && p[i + 1] <= '7';
        if (p[i] == '"' || p[i] == '\\' || (p[i] == '?' && i && p[i - 1] == '?'))
            bist_print(text, "\\%c", p[i]);
        else if (p[i] == '\n' || p[i] == '\t')
            bist_print(text, p[i] == '\n' ? "\\n" : "\\t");
        else
            bist_print(text, p[i] >= ' ' && p[i] <= '~' ? "%c" : digit_follows ? "\\%03o" : "\\%o", p[i]);
    }
    bist_print(text, p ? "\"" : "");
}

BIST_HELPER void bist_print_real(struct bist_text *text, double value) {
    size_t start = text->length;
    int digits = 15;
    if (value != value || value - value != 0) {
        bist_print(text, value != value ? "BIST_NAN" : value > 0 ? "BIST_INFINITY" : "-BIST_INFINITY");
        return;
    }
    do {
        text->length = start;
        bist_print(text, "%.*g", digits, value);
    } while (digits++ < 17 && bist_strtod(text->bytes + start, NULL) != value);
}

BIST_HELPER void bist_print_int(struct bist_text *text, long long value) {
    bist_print(text, value < -9223372036854775807LL ? "-9223372036854775807 - 1" : "%lld", value);
}

BIST_HELPER void bist_print_uint(struct bist_text *text, unsigned long long value) { bist_print(text, value >> 63 ? "%lluu" : "%llu", value); }

#define BIST_FAILURE(print_expected, print_actual)                                   \
    do {                                                                             \
        struct bist_text *text = &bist_outcome->failures;                            \
        bist_print(text, "# check at line %d: %s\n#   expected: ", line, what);      \
        print_expected;                                                              \
        bist_print(text, "\n#   actual:   ");                                        \
        print_actual;                                                                \
        bist_print(text, "\n");                                                      \
    } while (0)

BIST_HELPER void bist_check_int(int line, const char *what, long long actual, long long expected) {
    if (actual != expected)
        BIST_FAILURE(bist_print_int(text, expected), bist_print_int(text, actual));
}

BIST_HELPER void bist_check_uint(int line, const char *what, unsigned long long actual, unsigned long long expected) {
    if (actual != expected)
        BIST_FAILURE(bist_print_uint(text, expected), bist_print_uint(text, actual));
}

/* The last digits may differ between compilers and maths libraries. */
BIST_HELPER void bist_check_real(int line, const char *what, double actual, double expected) {
    int near = expected - expected == 0 && __builtin_fabs(actual - expected) <= 1e-12 * __builtin_fabs(expected);
    if (!near && actual != expected && (actual == actual || expected == expected))
        BIST_FAILURE(bist_print_real(text, expected), bist_print_real(text, actual));
}

BIST_HELPER void bist_check_bytes(int line, const char *what, const void *actual, size_t size, const void *expected, size_t expected_size) {
    if (!actual || !expected ? actual != expected : size != expected_size || __builtin_memcmp(actual, expected, size))
        BIST_FAILURE(bist_print_bytes(text, expected, expected_size), bist_print_bytes(text, actual, size));
}

BIST_HELPER void bist_check_string(int line, const char *what, const char *actual, const char *expected) {
    bist_check_bytes(line, what, actual, actual ? __builtin_strlen(actual) : 0, expected, expected ? __builtin_strlen(expected) : 0);
}

/* FNV-1a. */
BIST_HELPER unsigned bist_hash(const volatile void *bytes, size_t size) {
    const unsigned char *p = (const unsigned char *)bytes;
    unsigned hash = 2166136261u;
    while (size--)
        hash = (hash ^ *p++) * 16777619u;
    return hash;
}

BIST_HELPER void bist_read_file(struct bist_text *text, long file) {
    long length = bist_syscall(__NR_pread64, file, text->bytes, sizeof text->bytes - 1, 0L);
    text->length = length > 0 ? (size_t)length : 0;
    text->bytes[text->length] = '\0';
}

BIST_HELPER void bist_check_output(int line, long file, const char *expected, size_t size) {
    bist_fflush(NULL);
    bist_read_file(&bist_shown, file);
    bist_check_bytes(line, file == 1 ? "the output" : "the error output", bist_shown.bytes, bist_shown.length, expected, size);
}

static long bist_last_stream = -1;

/* The code may close the stream, so a second descriptor stays open. */
BIST_HELPER void *bist_stream(const void *bytes, size_t size) {
    return bist_fdopen((int)bist_syscall(__NR_dup, bist_last_stream = bist_memory_file(bytes, size)), "r+");
}

BIST_HELPER const char *bist_stream_text(void) {
    bist_fflush(NULL);
    bist_read_file(&bist_shown, bist_last_stream);
    return bist_shown.bytes;
}

BIST_HELPER const char *bist_file_text(const char *name) {
    long file = bist_syscall(__NR_openat, (long)BIST_AT_FDCWD, name, 0L);
    bist_fflush(NULL);
    bist_read_file(&bist_shown, file);
    bist_syscall(__NR_close, file);
    return file < 0 ? NULL : bist_shown.bytes;
}

/* While bist gen records, it has the checks that crash passed over, which saves it a build. */
BIST_HELPER int bist_begin_check(int line) {
    const char *lines = bist_getenv("BIST_TEST_WITHOUT_LINES");
    char *end;
    for (; lines && *lines; lines = end + !!*end)
        if ((int)bist_strtod(lines, &end) == line)
            return 0;
    return bist_outcome->checking_line = line;
}

#define BIST_CHECKING(check) (bist_begin_check(__LINE__) ? check, (void)(bist_outcome->checking_line = 0) : (void)0)
#define BIST_CHECK_INT(actual, expected) BIST_CHECKING(bist_check_int(__LINE__, #actual, (long long)(actual), expected))
#define BIST_CHECK_UINT(actual, expected) BIST_CHECKING(bist_check_uint(__LINE__, #actual, (unsigned long long)(actual), expected))
#define BIST_CHECK_REAL(actual, expected) BIST_CHECKING(bist_check_real(__LINE__, #actual, (double)(actual), expected))
#define BIST_CHECK_STRING(actual, expected) BIST_CHECKING(bist_check_string(__LINE__, #actual, (const char *)(actual), expected))
#define BIST_CHECK_BYTES(actual, size, expected) \
    BIST_CHECKING(bist_check_bytes(__LINE__, #actual, (const void *)(actual), size, expected, sizeof(expected) - 1))
#define BIST_CHECK_OUTPUT(expected) bist_check_output(__LINE__, 1, expected, sizeof(expected) - 1)
#define BIST_CHECK_ERRORS(expected) bist_check_output(__LINE__, 2, expected, sizeof(expected) - 1)
#define BIST_CHECK_EVENTS(expected) bist_check_string(__LINE__, "the events", bist_events.bytes, expected)
#define BIST_NAN __builtin_nan("")
#define BIST_INFINITY __builtin_inf()

#define BIST_PRINT_NUMBER(text, x) \
    (__builtin_classify_type(x) == 8 ? bist_print(text, "%.12g", (double)(x)) : bist_print(text, "%lld", (long long)(x)))

/* Only the first events are kept, so that the expected text stays short. */
BIST_HELPER int bist_event(const char *name) {
    if (bist_events.length < 400)
        bist_print(&bist_events, bist_events.length ? "; %s" : "%s", name);
    return bist_events.length < 400;
}

/* Adds some bytes to the last event. A negative size stands for a string's. */
BIST_HELPER void bist_event_bytes(const volatile void *bytes, long size) {
    const unsigned char *p = (const unsigned char *)bytes;
    long i;
    if (!p || bist_events.length >= 400)
        return;
    bist_print(&bist_events, size < 0 ? " '%.64s'" : " <", p);
    for (i = 0; i < size && i < 64; i++)
        bist_print(&bist_events, "%02x", p[i]);
    bist_print(&bist_events, size < 0 ? "" : ">");
}

#define BIST_NUMBER_OF(x) __builtin_choose_expr(__builtin_classify_type(x) == 5, (x) != 0, x)
#define BIST_EVENT_VALUE(n, x) (n < bist_count ? bist_print(&bist_events, " "), BIST_PRINT_NUMBER(&bist_events, BIST_NUMBER_OF(x)) : (void)0)
#define BIST_NINTH(a, b, c, d, e, f, g, h, i, ...) i
#define BIST_EVENT_VALUES(name, a, b, c, d, e, f, ...)                                                                     \
    if (bist_event(name))                                                                                                  \
    BIST_EVENT_VALUE(0, a), BIST_EVENT_VALUE(1, b), BIST_EVENT_VALUE(2, c), BIST_EVENT_VALUE(3, d), BIST_EVENT_VALUE(4, e), \
        BIST_EVENT_VALUE(5, f)
#define BIST_EVENT(...)                                                                           \
    __extension__({                                                                               \
        int bist_count = (int)(size_t)BIST_NINTH(__VA_ARGS__, 7, 6, 5, 4, 3, 2, 1, 0, 0);         \
        BIST_EVENT_VALUES(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0);                                      \
    })

#define BIST_SUPPLY(queue, type, ...) \
    (queue.left = sizeof((type[]){__VA_ARGS__}), queue.next = (const char *)bist_heap((type[]){__VA_ARGS__}, queue.left))

BIST_HELPER void *bist_heap(const void *bytes, size_t size) { return __builtin_memcpy(bist_malloc(size), bytes, size); }

BIST_HELPER void bist_fail(unsigned long n) { bist_countdown = n; }

static void *bist_blocks[4096];
static size_t bist_block_count;

/* The test file's stand-ins for malloc, realloc and free call this. */
BIST_HELPER void *bist_replace_block(const void *old, void *new_block) {
    size_t i = bist_block_count;
    while (old && i && bist_blocks[i - 1] != old)
        i--;
    if (old && i)
        bist_blocks[i - 1] = bist_blocks[--bist_block_count];
    if (new_block && bist_block_count < sizeof bist_blocks / sizeof *bist_blocks)
        bist_blocks[bist_block_count++] = new_block;
    return new_block;
}

BIST_HELPER int bist_unfreed_blocks(void) { return (int)bist_block_count; }

static long long bist_exit_point[128] __attribute__((aligned(16)));
static int bist_exit_code;

BIST_HELPER void bist_catch_exit(int status, void *unused) {
    (void)unused;
    bist_exit_code = status & 0xFF;
    bist_longjmp(bist_exit_point, 1);
}

#define BIST_EXIT_STATUS(...)                       \
    __extension__({                                 \
        bist_exit_code = -1;                        \
        if (!bist_setjmp(bist_exit_point)) {        \
            bist_on_exit(bist_catch_exit, NULL);    \
            __VA_ARGS__;                            \
        }                                           \
        bist_exit_code;                             \
    })
