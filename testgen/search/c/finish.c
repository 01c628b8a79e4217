/* Choosing the suite: few inputs that together take every wanted slot, each shrunk to what its own slots need.
 * Inputs that a careful caller could make are chosen first, and of those the ones that end in no error. */

#define MOST_TESTS 4096

struct candidate {
    unsigned entry, slot_count, *slots;
};

static unsigned *duty, duty_count; /* the slots that the input being shrunk is for */
static bool duty_is_sure, duty_is_telling;

static bool does_duty(struct input *input) {
    if (run(input) != PASSED || (duty_is_sure && is_doubtful(input, false)) || (duty_is_telling && is_mute(input)))
        return false;
    for (unsigned i = 0; i < duty_count; i++)
        if (!bist_counts[duty[i]])
            return false;
    return true;
}

/* The wanted slots that the last run took. */
static void list_slots(struct candidate *candidate) {
    candidate->slot_count = 0;
    for (unsigned slot = 0; slot < SLOTS; slot++)
        if (bist_counts[slot] && exchange->slots[slot].wanted)
            duty[candidate->slot_count++] = slot;
    candidate->slots = memcpy(__real_malloc(candidate->slot_count * sizeof *duty + 1), duty, candidate->slot_count * sizeof *duty);
}

static unsigned list_duty(const struct candidate *candidate, const uint16_t *takers, unsigned at_most) {
    duty_count = 0;
    for (unsigned i = 0; i < candidate->slot_count; i++)
        if (takers[candidate->slots[i]] <= at_most)
            duty[duty_count++] = candidate->slots[i];
    return duty_count;
}

static void count_takers(const struct candidate *test, uint16_t *takers, int step) {
    for (unsigned i = 0; i < test->slot_count; i++)
        takers[test->slots[i]] = (uint16_t)(takers[test->slots[i]] + step);
}

static struct candidate *best_candidate(struct candidate *candidates, unsigned count, const uint16_t *takers) {
    struct candidate *best = NULL;
    double best_score = 0;
    for (struct candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        unsigned cost = entries[candidate->entry].cost, gain = list_duty(candidate, takers, 0);
        double score = gain / (cost % MUTE_COST + 100.0) * (cost >= DOUBT_COST ? 1e-16 : 1) * (cost & MUTE_COST ? 1e-8 : 1);
        if (score > best_score)
            best = candidate, best_score = score;
        if (!gain)
            candidate->slot_count = 0;
    }
    return best;
}

static void add_cleanup(struct input *input) {
    static struct input longer;
    copy_input(&longer, input);
    if (run(&longer) == PASSED && append_cleanup(&longer) && run(&longer) == PASSED)
        copy_input(input, &longer);
}

/* A test's record lists its duty, and then every function that it enters. */
static void put_test(struct input *input) {
    harvesting = true;
    run(input);
    harvesting = false;
    unsigned count = duty_count;
    duty[count++] = UINT32_MAX;
    for (unsigned slot = 1; slot < SLOTS; slot += 4)
        if (bist_counts[slot] && bist_table.sites[slot / 4].kind == BIST_PLAIN)
            duty[count++] = slot;
    put_record(TEST, input, duty, count * sizeof *duty);
}

static void finish(void) {
    static struct candidate candidates[MOST_ENTRIES], tests[MOST_TESTS];
    static unsigned char *packed[MOST_TESTS];
    uint16_t *takers = zeroed(SLOTS * sizeof *takers);
    unsigned count = 0, test_count = 0, begun = 0;
    fuel_limit = AMPLE_FUEL;
    for (unsigned entry = 1; entry < entry_count; entry++)
        if (load_entry(&parent, entry) && run(&parent) == PASSED) {
            candidates[count].entry = entry;
            list_slots(&candidates[count++]);
        }
    for (struct candidate *best; test_count < MOST_TESTS && (best = best_candidate(candidates, count, takers));) {
        load_entry(&parent, best->entry);
        list_duty(best, takers, 0);
        best->slot_count = 0;
        duty_is_sure = entries[best->entry].cost < DOUBT_COST;
        duty_is_telling = !(entries[best->entry].cost & MUTE_COST);
        fuel_limit = USUAL_FUEL + 3 * (long)entries[best->entry].fuel;
        copy_input(&exchange->current, &parent);
        exchange->step++;
        if (begun++ < exchange->most_runs)
            shrink(&parent, does_duty, false, 6000000);
        if (run(&parent) != PASSED)
            continue;
        tests[test_count].entry = best->entry;
        list_slots(&tests[test_count]);
        count_takers(&tests[test_count], takers, 1);
        compact(&parent);
        pack(packed[test_count++] = __real_malloc(packed_size(&parent)), &parent);
    }
    /* Later tests may have taken all of an earlier one's slots. None gives way to tests of a worse kind. */
    uint16_t *told = zeroed(SLOTS * sizeof *told);
    for (unsigned first = 0, end = 0; first < test_count; first = end) {
        for (; end < test_count && entries[tests[end].entry].cost / MUTE_COST == entries[tests[first].entry].cost / MUTE_COST; end++)
            count_takers(&tests[end], told, 1);
        for (unsigned i = first; i < end; i++)
            if (!list_duty(&tests[i], told, 1)) {
                count_takers(&tests[i], told, -1);
                tests[i].slot_count = 0;
            }
    }
    memset(told, 0, SLOTS * sizeof *told);
    fuel_limit = AMPLE_FUEL;
    for (unsigned i = 0; i < test_count; i++)
        if (list_duty(&tests[i], told, 0)) {
            count_takers(&tests[i], told, 1);
            unpack(&parent, packed[i]);
            add_cleanup(&parent);
            put_test(&parent);
        }
}
