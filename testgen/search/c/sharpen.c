/* Adding tests for the small changes to the code that the suite would not notice.
 *
 * A change is a slot, whose condition then gives the other outcome, or a nudge. An input notices it if, with it, the run
 * fails or has another digest. */

#define SURE_LEADS 24
#define LEADS 32
#define TRIES_PER_TURN 12
#define TURNS_FOR_SURE_INPUTS 4
#define MOST_TURNS 400
#define MOST_CHANGES_PER_TEST 6

unsigned char *bist_change;
static struct slot_state *changes; /* each is wanted or not, and covered once it is noticed */

/* Where to start from for a change: a fair sample of the kept inputs that reach it, and one whose path it alters. */
static struct leads {
    unsigned sure, doubtful;
    uint16_t entries[LEADS];
    unsigned char *altered;
} *leads;

static struct test {
    unsigned char *packed, *counts;
    long fuel;
    bool is_sure, is_dropped;
} tests[MOST_TESTS], **noticers;
static unsigned test_count;

/* The last run without a change. */
static struct {
    uint64_t digest, path;
    unsigned *reached, reached_count; /* the changes that are still open */
} original;

static bool is_open(unsigned change) { return changes[change].wanted && !changes[change].covered; }

static uint64_t hash_of_path(void) {
    uint64_t hash = 0, eight;
    for (unsigned at = 0; at < SLOTS; at += 8)
        hash = (hash ^ *(uint64_t *)memcpy(&eight, bist_counts + at, sizeof eight)) * 0x9E3779B97F4A7C15u + (hash >> 32);
    return hash;
}

static bool run_unchanged(struct input *input) {
    if (run(input) != PASSED || !input->count)
        return false;
    original.digest = digest, original.path = hash_of_path();
    return true;
}

static void list_reached(void) {
    original.reached_count = 0;
    for (unsigned change = 0; change < CHANGES; change++)
        if (bist_counts[change] && is_open(change))
            original.reached[original.reached_count++] = change;
}

/* The input must be the last that ran unchanged. */
static bool notices(const struct input *input, unsigned change) {
    static struct input copy;
    copy_input(&copy, input);
    bist_change = &bist_counts[exchange->change = change];
    run(&copy);
    bist_change = NULL;
    return ending == PASSED ? digest != original.digest || input->nodes[0].flags & ~copy.nodes[0].flags & FREED_ALL : ending != REJECTED;
}

/* Lists the changes that an input reaches, unless its results vary by themselves. */
static bool prepare_to_notice(struct input *input) {
    uint64_t first = run_unchanged(input) ? digest : 0;
    if (!run_unchanged(input) || digest != first)
        return false;
    list_reached();
    return true;
}

/* Takes a test into the suite, and credits it with the open changes that it notices. */
static void enrol(struct input *input) {
    struct test *test = &tests[test_count++];
    fuel_limit = AMPLE_FUEL;
    bool is_steady = prepare_to_notice(input);
    compact(input);
    *test = (struct test){__real_malloc(packed_size(input)), memcpy(__real_malloc(CHANGES), bist_counts, CHANGES), fuel_burnt, !is_doubtful(input, false), false};
    pack(test->packed, input);
    fuel_limit = USUAL_FUEL + 8 * fuel_burnt;
    for (unsigned i = 0; is_steady && i < original.reached_count && !is_out_of_budget(); i++)
        if ((changes[original.reached[i]].covered = notices(input, original.reached[i])))
            noticers[original.reached[i]] = test;
}

static bool notices_duty(struct input *input) {
    if (!run_unchanged(input) || (duty_is_sure && is_doubtful(input, false)))
        return false;
    for (unsigned i = 0; i < duty_count; i++)
        if (!bist_counts[duty[i]])
            return false;
    for (unsigned i = 0; i < duty_count; i++)
        if (!notices(input, duty[i]))
            return false;
    return true;
}

static void add_test(struct input *input, unsigned change) {
    if (test_count == MOST_TESTS || !prepare_to_notice(input))
        return;
    duty_is_sure = !is_doubtful(input, false);
    duty[0] = change, duty_count = 1;
    /* A doubtful test must not take a change that a sure one may yet notice. */
    for (unsigned i = 0; duty_is_sure && i < original.reached_count && duty_count < MOST_CHANGES_PER_TEST; i++)
        if (original.reached[i] != change && notices(input, original.reached[i]))
            duty[duty_count++] = original.reached[i];
    shrink(input, notices_duty, false, 1000000);
    add_cleanup(input);
    put_test(input);
    enrol(input);
    for (unsigned i = 0; i < duty_count; i++)
        changes[duty[i]].covered = true;
}

static void find_leads(void) {
    fuel_limit = AMPLE_FUEL;
    for (unsigned entry = 1; entry < entry_count; entry++) {
        if (!load_entry(&parent, entry) || !run_unchanged(&parent))
            continue;
        list_reached();
        for (unsigned i = 0; i < original.reached_count; i++) {
            struct leads *own = &leads[original.reached[i]];
            bool is_sure = entries[entry].cost < DOUBT_COST;
            unsigned room = is_sure ? SURE_LEADS : LEADS - SURE_LEADS, seen = is_sure ? own->sure++ : own->doubtful++;
            if ((seen = seen < room ? seen : below(seen + 1)) < room)
                own->entries[(is_sure ? 0 : SURE_LEADS) + seen] = (uint16_t)entry;
        }
    }
}

static unsigned pick_lead(const struct leads *own, unsigned nth, bool must_be_sure) {
    unsigned sure = MIN(own->sure, SURE_LEADS), all = sure + (must_be_sure ? 0 : MIN(own->doubtful, LEADS - SURE_LEADS));
    nth %= all;
    return own->entries[nth < sure ? nth : SURE_LEADS + nth - sure];
}

/* Returns whether the change is settled. */
static bool try_to_notice(struct input *input, unsigned change, bool must_be_sure) {
    if (!input->count || !run_unchanged(input) || !bist_counts[change] || (must_be_sure ? is_doubtful(input, false) : leads[change].sure && is_wild(input)))
        return false;
    if (!(input->nodes[0].flags & FREED_ALL) && append_cleanup(input) && !run_unchanged(input))
        return false;
    bool is_noticed = notices(input, change);
    if (ending == EXHAUSTED) { /* a test would not notice that it is merely slower */
        long usual = fuel_limit;
        fuel_limit = 50 * usual;
        is_noticed = notices(input, change);
        fuel_limit = usual;
        changes[change].wanted = is_noticed;
    }
    if (is_noticed) {
        add_test(input, change);
    } else if (hash_of_path() != original.path) {
        compact(input);
        pack(leads[change].altered = __real_realloc(leads[change].altered, packed_size(input)), input);
    }
    return !is_open(change);
}

/* The first turns try the leads as they are, and the later ones vary them. */
static void take_turn(unsigned change, unsigned turn) {
    const struct leads *own = &leads[change];
    changes[change].attempts = turn + 1;
    bool must_be_sure = own->sure && turn < TURNS_FOR_SURE_INPUTS, varies = turn >= 2 && (turn != TURNS_FOR_SURE_INPUTS || !own->doubtful);
    for (unsigned i = 0; i < TRIES_PER_TURN; i++) {
        if (!varies || !i) {
            unsigned entry = pick_lead(own, varies ? below(LEADS) : turn < 2 ? turn * TRIES_PER_TURN + i : MIN(own->sure, SURE_LEADS) + i, must_be_sure);
            fuel_limit = USUAL_FUEL + 8 * (long)entries[entry].fuel;
            load_entry(&parent, entry);
            if (varies && own->altered && one_in(2))
                unpack(&parent, own->altered);
            if (varies)
                take_hints(&parent);
        }
        copy_input(&child, &parent);
        if (varies && child.count)
            mutate(&child);
        if (try_to_notice(&child, change, must_be_sure))
            return;
    }
}

static bool can_stand_in(const struct test *other, const struct test *test, unsigned index) {
    return other != test && !other->is_dropped && other->counts[index] && (other->is_sure || !test->is_sure);
}

/* Looks among the latest tests that reach it. */
static bool pass_on(const struct test *test, unsigned change) {
    for (unsigned n = test_count, tries = 0; n-- && tries < 8;)
        if (can_stand_in(&tests[n], test, change)) {
            tries++;
            fuel_limit = USUAL_FUEL + 8 * tests[n].fuel;
            unpack(&parent, tests[n].packed);
            if (run_unchanged(&parent) && notices(&parent, change))
                return (noticers[change] = &tests[n]), true;
        }
    return false;
}

/* Whether other tests take all of a test's branches, and notice all that it does. */
static bool is_superfluous(const struct test *test) {
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        unsigned n = 0;
        while (test->counts[slot] && slot % 4 < 2 && n < test_count && !can_stand_in(&tests[n], test, slot))
            n++;
        if (n == test_count)
            return false;
    }
    for (unsigned change = 0; change < CHANGES; change++)
        if (noticers[change] == test && !pass_on(test, change))
            return false;
    return true;
}

static void sharpen(void) {
    changes = exchange->slots + SLOTS;
    leads = zeroed(CHANGES * sizeof *leads);
    original.reached = zeroed(CHANGES * sizeof *original.reached);
    setvbuf(stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = mix_output}), NULL, _IONBF, 0);
    noticers = zeroed(CHANGES * sizeof *noticers);
    digesting = true;
    EACH_GIVEN(record) {
        if (record.kind == TEST && test_count < MOST_TESTS) {
            unpack(&parent, record.input);
            enrol(&parent);
        }
    }
    bool all_credited = !is_out_of_budget();
    find_leads();
    for (unsigned turn = 0; turn < MOST_TURNS; turn++)
        for (unsigned change = 0; change < CHANGES && !is_out_of_budget(); change++)
            if (is_open(change) && changes[change].attempts <= turn && leads[change].sure + leads[change].doubtful)
                for (unsigned turns = leads[change].altered && turn > TURNS_FOR_SURE_INPUTS ? 4 : 1; turns-- && is_open(change);)
                    take_turn(change, turn);
    for (uint32_t n = 0; all_credited && n < test_count && !exchange->stop; n++)
        if ((tests[n].is_dropped = is_superfluous(&tests[n]))) {
            child.count = child.used = 0;
            put_record(DROPPED, &child, &n, sizeof n);
        }
}
