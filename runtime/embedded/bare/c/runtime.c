/* The runtime on a device. All that it knows leaves through bist_write, a whole line at a time:
 *
 *     @bist1 F UNIT SITE FIRST SECOND SUM     a finding, with its operands
 *     @bist1 C UNIT OFFSET BYTES SUM          some of a unit's coverage flags; those that are left out are 0
 *     @bist1 E LINES SUM                      the end of the coverage, and how many lines it had
 *
 * Numbers are hexadecimal. SUM is the FNV-1a hash of all before it. runtime/rundata/device.go reads the lines. */
typedef __UINTPTR_TYPE__ word;

void bist_write(const char *bytes, unsigned size);

/* What the probes' head declares for each unit. */
struct unit {
    const volatile unsigned char *flags;
    __SIZE_TYPE__ size;
    const char *id, *data_dir;
    void (*start)(void); /* makes the linker take the runtime from its archive */
};
extern const struct unit __start_bist_units[] __attribute__((weak)), __stop_bist_units[] __attribute__((weak));

enum { FLAGS_PER_LINE = 16, LINE_BYTES = 96, REMEMBERED = 8 };

struct line {
    unsigned length;
    char bytes[LINE_BYTES];
};

static void add_text(struct line *line, const char *text) {
    while (*text)
        line->bytes[line->length++] = *text++;
}

static void add_digits(struct line *line, word value, unsigned count) {
    while (count--)
        line->bytes[line->length++] = "0123456789abcdef"[value >> 4 * count & 15];
}

static void add_number(struct line *line, word value) {
    add_digits(line, value, 8);
    add_text(line, " ");
}

static void begin(struct line *line, const char *kind, const struct unit *unit) {
    line->length = 0;
    add_text(line, "@bist1 ");
    add_text(line, kind);
    if (unit) {
        add_text(line, unit->id);
        add_text(line, " ");
    }
}

static void send(struct line *line) {
    __UINT32_TYPE__ sum = 2166136261u;
    for (unsigned i = 0; i < line->length; i++)
        sum = (sum ^ (unsigned char)line->bytes[i]) * 16777619u;
    add_digits(line, sum, 8);
    add_text(line, "\n");
    bist_write(line->bytes, line->length);
}

void bist_flush(void) {
    struct line line;
    word lines = 0;
    for (const struct unit *unit = __start_bist_units; unit < __stop_bist_units; unit++)
        for (word offset = 0; offset < unit->size; offset += FLAGS_PER_LINE) {
            unsigned set = offset == 0; /* the first line tells that the unit was in the program */
            begin(&line, "C ", unit);
            add_number(&line, offset);
            for (word i = offset; i < offset + FLAGS_PER_LINE && i < unit->size; i++) {
                set |= unit->flags[i];
                add_digits(&line, unit->flags[i], 2);
            }
            add_text(&line, " ");
            if (set) {
                send(&line);
                lines++;
            }
        }
    begin(&line, "E ", 0);
    add_number(&line, lines);
    send(&line);
}

/* The last few findings are remembered, so that one in a loop, or in bist_write itself, is sent once. */
static int is_new(const volatile void *flags, word site) {
    static struct { const volatile void *flags; word site; } recent[REMEMBERED];
    static unsigned count;
    for (unsigned i = 0; i < REMEMBERED; i++)
        if (recent[i].flags == flags && recent[i].site == site)
            return 0;
    unsigned at = count++ % REMEMBERED;
    recent[at].flags = flags;
    recent[at].site = site;
    return 1;
}

static int send_finding(const volatile void *flags, word site, word first, word second) {
    struct line line;
    const struct unit *unit = __start_bist_units;
    while (unit < __stop_bist_units && unit->flags != flags)
        unit++;
    if (unit == __stop_bist_units || !is_new(flags, site))
        return 0;
    begin(&line, "F ", unit);
    add_number(&line, site);
    add_number(&line, first);
    add_number(&line, second);
    send(&line);
    return 1;
}

void bist_found(const volatile void *flags, word site, word first, word second) { send_finding(flags, site, first, second); }

void bist_found_fatal(const volatile void *flags, word site, word first, word second) {
    if (send_finding(flags, site, first, second))
        bist_flush();
    __builtin_trap();
}

void bist_coverage_start(void) {}

/* A checkpoint needs a file. An expectation is checked in place, unless the build is for coverage alone. */
void bist_checkpoint(const char *text, ...) { (void)text; }
void bist_expect(const char *text, int holds) { (void)text, (void)holds; }
