/* Adding tests for the small changes to the code that the suite would not notice. Results come first: only after some
 * turns may a test peek into the state behind a handle. */

#define SURE_LEADS 24
#define LEADS 32
#define TRIES_PER_TURN 5
#define TURNS_FOR_SURE_INPUTS 4
#define MOST_TURNS 800
#define MOST_CHANGES_PER_TEST 6
#define MOST_PEEKS_PER_TEST 8
#define TURNS_WITHOUT_PEEKING 24
#define LEAST_PATIENCE 50000 /* runs */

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
    unsigned peek_count;
    struct peek peeks[MOST_PEEKS_PER_TEST];
} tests[MOST_TESTS];
static unsigned test_count;
static uint64_t runs_at_last_gain;

static void put_note(enum record_kind kind, const struct test *test, struct peek peek) {
    static struct input nothing;
    uint32_t note[] = {(uint32_t)(test - tests), peek.call, peek.state, peek.offset};
    put_record(kind, &nothing, note, sizeof note);
}

/* Makes a test answer for a change, unless that needs one peek too many. */
static bool credit(struct test *test, struct notice notice) {
    unsigned known = 0;
    while (known < test->peek_count && memcmp(&test->peeks[known], &notice.peek, sizeof notice.peek))
        known++;
    if (notice.peek.call && known == test->peek_count) {
        if (known == MOST_PEEKS_PER_TEST)
            return false;
        put_note(PEEK, test, test->peeks[test->peek_count++] = notice.peek);
    }
    runs_at_last_gain = exchange->runs;
    changes[notice.change].covered = true;
    changes[notice.change].noticer = (uint64_t)(test - tests) + 1;
    return true;
}

/* Credits a test with the open changes that it notices, those of the duty first. */
static void examine(struct test *test) {
    static struct input input;
    unpack(&input, test->packed);
    fuel_limit = AMPLE_FUEL;
    bool is_steady = prepare_to_notice(&input);
    test->counts = memcpy(__real_realloc(test->counts, CHANGES), bist_counts, CHANGES);
    test->fuel = fuel_burnt, test->is_sure = !is_doubtful(&input, false);
    fuel_limit = USUAL_FUEL + 8 * fuel_burnt;
    if (!is_steady)
        return;
    for (unsigned i = 0; i < duty_count; i++)
        if (notices(&input, duty[i]))
            credit(test, (struct notice){duty[i], difference});
    sift(&input, CHANGES);
    for (unsigned i = 0; i < noticed_count; i++)
        if (is_open(noticed[i].change))
            credit(test, noticed[i]);
}

static void enrol(struct input *input) {
    struct test *test = &tests[test_count++];
    compact(input);
    pack(test->packed = __real_malloc(packed_size(input)), input);
    examine(test);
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
    if (duty_is_sure)
        sift(input, MOST_CHANGES_PER_TEST);
    for (unsigned i = 0; duty_is_sure && i < noticed_count && duty_count < MOST_CHANGES_PER_TEST; i++)
        if (noticed[i].change != change)
            duty[duty_count++] = noticed[i].change;
    shrink(input, notices_duty, false, 1000000);
    add_cleanup(input);
    put_test(input);
    enrol(input);
    for (unsigned i = 0; i < duty_count; i++)
        changes[duty[i]].covered = true;
    duty_count = 0;
}

static void find_leads(void) {
    fuel_limit = AMPLE_FUEL;
    for (unsigned entry = 1; entry < entry_count; entry++) {
        if (!load_entry(&parent, entry) || !run_unchanged(&parent))
            continue;
        for (unsigned change = 0; change < CHANGES; change++) {
            if (!bist_counts[change] || !is_open(change))
                continue;
            struct leads *own = &leads[change];
            least_fuel[change] = MIN(least_fuel[change] - 1, (unsigned)fuel_burnt) + 1;
            bool is_sure = entries[entry].cost < DOUBT_COST;
            unsigned room = is_sure ? SURE_LEADS : LEADS - SURE_LEADS, seen = is_sure ? own->sure++ : own->doubtful++;
            if ((seen = seen < room ? seen : below(seen + 1)) < room)
                own->entries[(is_sure ? 0 : SURE_LEADS) + seen] = (uint16_t)entry;
        }
    }
}

/* Quick ones are the more likely. */
static unsigned pick_lead(unsigned change, bool must_be_sure) {
    const struct leads *own = &leads[change];
    unsigned sure = MIN(own->sure, SURE_LEADS), all = sure + (must_be_sure ? 0 : MIN(own->doubtful, LEADS - SURE_LEADS)), entry = 0;
    for (unsigned tries = 0; tries < 8 && (!entry || below(entries[entry].fuel) > USUAL_FUEL + least_fuel[change]); tries++) {
        unsigned nth = below(all);
        entry = own->entries[nth < sure ? nth : SURE_LEADS + nth - sure];
    }
    return entry;
}

static bool needs_sure_input(unsigned change) { return leads[change].sure && changes[change].turns <= TURNS_FOR_SURE_INPUTS; }

/* A test would not notice that a change is merely slower. */
static bool truly_notices(const struct input *input, unsigned change) {
    bool is_noticed = notices(input, change);
    if (ending == EXHAUSTED) {
        long usual = fuel_limit;
        fuel_limit = MIN(50 * usual, usual + AMPLE_FUEL);
        changes[change].wanted = is_noticed = notices(input, change);
        fuel_limit = usual;
    }
    return is_noticed;
}

/* An input that was made for one change may well notice another. */
static void try_others(struct input *input) {
    bool is_sure = !is_doubtful(input, false), is_tame = !is_wild(input);
    unsigned count = 0;
    for (unsigned i = 0; i < original.reached_count; i++)
        if (is_sure || (!needs_sure_input(original.reached[i]) && (is_tame || !leads[original.reached[i]].sure)))
            original.reached[count++] = original.reached[i];
    original.reached_count = count;
    sift(input, 1);
    if (noticed_count && truly_notices(input, noticed->change))
        add_test(input, noticed->change);
}

/* Returns whether the change is settled. */
static bool try_to_notice(struct input *input, unsigned change) {
    if (!input->count || !run_unchanged(input))
        return false;
    if (!(input->nodes[0].flags & FREED_ALL) && append_cleanup(input) && !run_unchanged(input))
        return false;
    list_reached();
    if (bist_counts[change] && !(needs_sure_input(change) ? is_doubtful(input, false) : leads[change].sure && is_wild(input))) {
        if (truly_notices(input, change)) {
            add_test(input, change);
            return !is_open(change);
        }
        if (hash_of_path() != original.path) {
            compact(input);
            pack(leads[change].altered = __real_realloc(leads[change].altered, packed_size(input)), input);
        }
    }
    try_others(input);
    return !is_open(change);
}

/* Tries one lead as it is, and varies another. */
static void take_turn(unsigned change) {
    const struct leads *own = &leads[change];
    changes[change].turns++;
    bool must_be_sure = needs_sure_input(change);
    for (unsigned i = 0; i < TRIES_PER_TURN; i++) {
        if (i < 2) {
            unsigned entry = pick_lead(change, must_be_sure);
            fuel_limit = USUAL_FUEL + 8 * (long)entries[entry].fuel;
            load_entry(&parent, entry);
            if (i && own->altered && one_in(2))
                unpack(&parent, own->altered);
            if (i)
                take_hints(&parent);
        }
        copy_input(&child, &parent);
        if (i && child.count)
            mutate(&child);
        long limit = fuel_limit;
        if (try_to_notice(&child, change) || is_out_of_budget())
            return;
        fuel_limit = limit;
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
                return credit(&tests[n], (struct notice){.change = change});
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
        if (changes[change].noticer == (uint64_t)(test - tests) + 1 && !pass_on(test, change))
            return false;
    return true;
}

/* Whether it has found nothing for longer than it took to find all the rest. */
static bool is_in_vain(void) { return exchange->runs > 2 * runs_at_last_gain + LEAST_PATIENCE; }

static void allow_peeking(void) {
    may_peek = true;
    runs_at_last_gain = exchange->runs;
    for (unsigned change = 0; change < CHANGES; change++)
        changes[change].misses = MIN(changes[change].misses, 3);
    for (unsigned n = 0; n < test_count; n++)
        examine(&tests[n]);
}

/* A change that only slow inputs reach gets fewer turns, and one that alters a path more. */
static void give_turns(unsigned turn) {
    for (unsigned change = 0; change < CHANGES; change++) {
        if (!is_open(change) || !least_fuel[change] || changes[change].turns > 4 * turn || (turn + change) % (1 + least_fuel[change] / USUAL_FUEL))
            continue;
        for (unsigned turns = leads[change].altered && turn > TURNS_FOR_SURE_INPUTS ? 4 : 1; turns-- && is_open(change) && !is_out_of_budget();)
            take_turn(change);
        if (state_count && !may_peek && (turn >= TURNS_WITHOUT_PEEKING || spent_share() > 0.5 || is_in_vain()))
            allow_peeking();
    }
}

static void sharpen(void) {
    changes = (struct change *)(exchange->slots + SLOTS);
    leads = zeroed(CHANGES * sizeof *leads);
    original.reached = zeroed(CHANGES * sizeof *original.reached);
    noticed = zeroed(CHANGES * sizeof *noticed);
    stdout = open_output(&outputs[0]), stderr = open_output(&outputs[1]);
    start_peeking();
    digesting = true;
    least_fuel = zeroed(CHANGES * sizeof *least_fuel);
    find_leads();
    EACH_GIVEN(record) {
        if (record.kind == TEST && test_count < MOST_TESTS) {
            unpack(&parent, record.input);
            enrol(&parent);
        }
    }
    bool all_credited = !is_out_of_budget();
    for (unsigned turn = 0; turn < MOST_TURNS && !is_in_vain() && !is_out_of_budget(); turn++)
        give_turns(turn);
    /* No test gives way to a peek. */
    may_peek = false;
    for (uint32_t n = 0; all_credited && n < test_count && !exchange->stop; n++)
        if ((tests[n].is_dropped = is_superfluous(&tests[n])))
            put_note(DROPPED, &tests[n], (struct peek){0});
}
