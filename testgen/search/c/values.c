/* Picking numbers and text. */

static uint64_t listed_value(const struct bist_shape *shape, unsigned n) { return bist_table.values[shape->first + n % shape->count]; }

static uint64_t pick_real(const struct bist_shape *shape, uint64_t old) {
    double real = real_of(old);
    switch (below(10)) {
    case 0:
    case 1:
        return listed_value(shape, below(shape->count));
    case 2:
        return bist_table.real_count ? bist_table.reals[below(bist_table.real_count)] : 0;
    case 3:
        return bits_of((double)((int)below(2001) - 1000) / (one_in(2) ? 1 : 8));
    case 4:
        return bits_of(real + (double)((int)below(21) - 10) / (one_in(2) ? 1 : 100));
    case 5:
        return bits_of(real * (one_in(3) ? -1 : one_in(2) ? 2 : 0.5));
    case 6:
        return bits_of(ldexp((double)((int)below(2001) - 1000), (int)below(90) - 45));
    case 7:
        return bits_of(one_in(2) ? NAN : one_in(2) ? INFINITY : -INFINITY);
    case 8:
        return one_in(2) ? random_bits() : old + below(5) - 2;
    }
    return bits_of((double)below(100) / 10);
}

static uint64_t pick_integer(const struct bist_shape *shape, uint64_t old) {
    switch (below(12)) {
    case 0:
    case 1:
    case 2:
        return listed_value(shape, below(shape->count));
    case 3:
    case 4:
        return bist_table.integer_count ? bist_table.integers[below(bist_table.integer_count)] + (one_in(3) ? (uint64_t)below(3) - 1 : 0) : 0;
    case 5:
        return old + below(9) - 4;
    case 6:
        return old ^ (uint64_t)1 << below(8 * shape->size);
    case 7:
        return random_bits() >> below(64);
    case 8:
        return one_in(2) ? -old : one_in(2) ? old * 2 : old / 2;
    case 9:
        return below(256);
    }
    return below(10);
}

static uint64_t pick_number(const struct bist_shape *shape, uint64_t old) {
    return legal_value(shape, shape->kind == BIST_REAL ? pick_real(shape, old) : pick_integer(shape, old));
}

static unsigned char pick_character(void) {
    static const char common[] = "0123456789abcxyzABCXYZ  \n\t-+.,:;=/\\\"'%_eE";
    if (one_in(3) && bist_table.integer_count)
        return (unsigned char)bist_table.integers[below(bist_table.integer_count)];
    return one_in(5) ? (unsigned char)below(256) : one_in(2) ? (unsigned char)(' ' + below(95)) : (unsigned char)common[below(sizeof common - 1)];
}

#define LONGEST_PIECE 512

static unsigned pick_numeral(char *to, bool real) {
    static const char *const extremes[] = {"2147483647", "-2147483648", "4294967296", "9223372036854775807", "65536", "-1", "0", "1e308", "1e999", "0.1e-7"};
    if (one_in(6))
        return (unsigned)sprintf(to, "%s", extremes[below(real ? 10 : 7)]);
    if (real && one_in(2))
        return (unsigned)sprintf(to, "%g", bist_table.real_count && one_in(2) ? real_of(bist_table.reals[below(bist_table.real_count)]) : (double)below(2000) / 8 - 50);
    if (one_in(3) && bist_table.integer_count)
        return (unsigned)sprintf(to, "%lld", (long long)(bist_table.integers[below(bist_table.integer_count)] + below(3) - 1));
    return (unsigned)sprintf(to, "%d", one_in(2) ? (int)below(10) : (int)below(220) - 20);
}

static unsigned pick_word(char *to) {
    if (bist_table.word_count && one_in(2)) {
        const struct bist_word *word = &bist_table.words[below(bist_table.word_count)];
        memcpy(to, word->bytes, word->size);
        return word->size;
    }
    unsigned size = 1 + (one_in(16) ? skewed(300) : below(5));
    for (unsigned i = 0; i < size; i++)
        to[i] = (char)('a' + below(size > 8 ? 26 : 3));
    return size;
}

/* A line that one of the program's scanf formats accepts. bist has cut each conversion down to %d, %f, %s or %c. */
static unsigned pick_scanned(char *to, unsigned format_index) {
    const struct bist_word *format = &bist_table.formats[format_index % bist_table.format_count];
    unsigned size = 0;
    for (const char *c = format->bytes; *c && size < LONGEST_PIECE - 330; c++) {
        if (*c != '%' || *++c == '%')
            to[size++] = *c;
        else if (*c == 'c')
            to[size++] = (char)pick_character();
        else
            size += *c == 's' ? pick_word(to + size) : pick_numeral(to + size, *c == 'f');
    }
    to[size++] = '\n';
    return size;
}

/* A few elements for a buffer. Returns their size in bytes. */
static unsigned pick_piece(const struct bist_shape *shape, char *to) {
    const struct bist_shape *element = &bist_table.shapes[shape->element];
    unsigned count = 1 + skewed(8);
    if (element->size > 1 || !(shape->flags & BIST_CHARACTERS || one_in(2))) {
        for (unsigned i = 0; i < count; i++)
            store_number(element, to + i * element->size, pick_number(element, 0));
        return count * element->size;
    }
    if (bist_table.format_count && one_in(shape->flags & BIST_SCANNED ? 2 : 6))
        return pick_scanned(to, below(bist_table.format_count));
    if (one_in(2))
        return one_in(4) ? pick_numeral(to, one_in(2)) : pick_word(to);
    for (unsigned i = 0; i < count; i++)
        to[i] = (char)pick_character();
    return count;
}
