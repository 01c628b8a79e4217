/* What the code under test tells of its comparisons. It counts outcomes itself, and calls here only at watched sites:
 * those with a missed outcome, or all of them while a run is traced. */

#define MOST_PAIRS 512
#define MOST_TEXT_PAIRS 64
#define TEXT_BYTES 64

struct pair {
    unsigned site;
    uint64_t left, right;
};

struct text_pair {
    unsigned site, size[2];
    bool terminated;
    unsigned char bytes[2][TEXT_BYTES];
};

/* How near this run came to each slot, for the sites in `approached`. */
static struct approach {
    float distance;
    uint64_t left, right;
} *approaches;
static unsigned *approached, approached_count;
static uint8_t *visits; /* by site: how often this run has called here, up to 255 */

static bool tracing;
static struct pair pairs[MOST_PAIRS];
static struct text_pair text_pairs[MOST_TEXT_PAIRS], nearest_text;
static unsigned pair_count, text_pair_count, solving_site;

static long double number_of(const struct bist_site *site, uint64_t bits) {
    return site->kind == BIST_REAL_PAIR ? real_of(bits) : site->kind == BIST_SIGNED_PAIR ? (long double)(int64_t)bits : (long double)bits;
}

/* The difference of the operands that is the nearest to give an outcome. */
static int margin_of(const struct bist_site *site, bool truth) {
    static const signed char margins[][2] = {[BIST_EQ] = {1, 0}, [BIST_NE] = {0, 1},  [BIST_LT] = {0, -1},
                                             [BIST_LE] = {1, 0}, [BIST_GT] = {0, 1}, [BIST_GE] = {-1, 0}};
    return site->kind == BIST_REAL_PAIR ? 0 : margins[site->relation][truth];
}

static void visit(unsigned site) {
    if (!visits[site]) {
        approached[approached_count++] = site;
        approaches[2 * site].distance = approaches[2 * site + 1].distance = INFINITY;
    }
    visits[site] += visits[site] != 255;
}

static void approach(unsigned site, bool truth, float distance, uint64_t left, uint64_t right) {
    if (distance < approaches[2 * site + truth].distance)
        approaches[2 * site + truth] = (struct approach){distance, left, right};
}

static void observe_pair(unsigned index, uint64_t left, uint64_t right) {
    const struct bist_site *site = &bist_table.sites[index];
    visit(index);
    if (site->kind == BIST_REAL_PAIR) {
        double gap = fabs(real_of(left) - real_of(right));
        float distance = gap < 3e38 ? (float)gap : 3e38f;
        approach(index, false, distance, left, right);
        approach(index, true, distance, left, right);
    } else {
        bool is_less = site->kind == BIST_SIGNED_PAIR ? (int64_t)left < (int64_t)right : left < right;
        float gap = is_less ? -(float)(right - left) : (float)(left - right);
        approach(index, false, fabsf(gap - (float)margin_of(site, false)), left, right);
        approach(index, true, fabsf(gap - (float)margin_of(site, true)), left, right);
    }
    if (!tracing)
        return;
    if (left != right && (visits[index] <= 3 || one_in(visits[index])))
        pairs[pair_count < MOST_PAIRS ? pair_count++ : below(MOST_PAIRS)] = (struct pair){index, left, right};
}

void bist_compared(const unsigned char *counts, uint64_t left, uint64_t right) { observe_pair((unsigned)(counts - bist_counts) / 4, left, right); }

void bist_compared_reals(const unsigned char *counts, double left, double right) { bist_compared(counts, bits_of(left), bits_of(right)); }

void bist_switched(const unsigned char *counts, uint64_t value) {
    unsigned first = (unsigned)(counts - bist_counts) / 4, arms = bist_table.sites[first].arms;
    for (unsigned arm = first; arm < first + arms; arm++)
        if (bist_table.sites[arm].kind != BIST_PLAIN && (bist_watched[arm] & 1 || (tracing && one_in(arms / 2 + 1))))
            observe_pair(arm, value, bist_table.sites[arm].label);
}

/* It follows the call, which has checked the pointers; a null one has ended the run. */
void bist_compared_texts(unsigned char *counts, const void *left, const void *right, size_t most, int terminated) {
    struct text_pair pair = {.site = (unsigned)(counts - bist_counts) / 4, .terminated = terminated};
    const unsigned char *sides[2] = {left, right};
    for (int i = 0; i < 2; i++) {
        size_t size = MIN(MIN(most, TEXT_BYTES), bist_room(-1, sides[i]));
        pair.size[i] = (unsigned)(terminated ? strnlen((const char *)sides[i], size) : size);
        memcpy(pair.bytes[i], sides[i], pair.size[i]);
    }
    unsigned same = 0, longer = MAX(pair.size[0], pair.size[1]);
    while (same < MIN(pair.size[0], pair.size[1]) && pair.bytes[0][same] == pair.bytes[1][same])
        same++;
    visit(pair.site);
    float distance = same == longer ? 0 : 1 + 64.0f / (float)(same + 1);
    if (pair.site == solving_site && distance < approaches[2 * pair.site + 1].distance)
        nearest_text = pair;
    approach(pair.site, true, distance, same, longer);
    if (tracing && same != longer)
        text_pairs[text_pair_count < MOST_TEXT_PAIRS ? text_pair_count++ : below(MOST_TEXT_PAIRS)] = pair;
}

static void forget_observations(void) {
    while (approached_count)
        visits[approached[--approached_count]] = 0;
    if (tracing)
        pair_count = text_pair_count = 0;
    memset(bist_counts, 0, SLOTS);
}

/* Bit 0 of bist_watched is for a missed outcome, bit 1 for a switch with one, and bit 2 for tracing. */
static void trace(bool on) {
    for (unsigned site = 0; on != tracing && site < bist_table.site_count; site++)
        bist_watched[site] ^= 4;
    tracing = on;
}

static bool is_missed(unsigned slot) { return exchange->slots[slot].weight && !exchange->slots[slot].covered; }

static void watch_missed(void) {
    for (unsigned site = bist_table.site_count; site--;) {
        bool missed = is_missed(4 * site) || is_missed(4 * site + 1) || is_missed(4 * site + 2) || is_missed(4 * site + 3);
        bist_watched[site] = (unsigned char)(missed | tracing << 2);
        for (unsigned arm = 1; arm < bist_table.sites[site].arms; arm++)
            bist_watched[site] |= (bist_watched[site + arm] & 1) << 1;
    }
}

static void start_observing(void) {
    size_t sites = bist_table.site_count;
    approaches = zeroed(2 * sites * sizeof *approaches);
    approached = zeroed(sites * sizeof *approached);
    visits = zeroed(sites);
}
