/* Which of the small changes to the code an input notices.
 *
 * A change is a slot, whose condition then gives the other outcome, or a nudge. An input notices it if, with it, the run
 * fails or has another digest. Most of the changes that have gone unnoticed a few times will do so again, so they are
 * made many at once, and a group is split only if the input notices it. */

#define LARGEST_GROUP 64

static bool may_peek;
static unsigned *least_fuel; /* by change: of the kept inputs that reach it */

/* Each is wanted or not, and covered once it is noticed. They outlast a process that a change has ruined. */
static struct change {
    uint8_t unused, wanted, covered;
    uint32_t turns;
    uint64_t misses, noticer; /* the test's number, from 1 */
} *changes;
_Static_assert(sizeof(struct change) == sizeof(struct slot_state), "changes follow the slots");

/* The last run without a change. */
static struct {
    uint64_t digest, path;
    unsigned *reached, reached_count; /* the changes that are still open */
} original;

static struct notice {
    unsigned change;
    struct peek peek; /* if only that shows it */
} *noticed;
static unsigned noticed_count;

static bool is_open(unsigned change) { return changes[change].wanted && !changes[change].covered; }

static uint64_t hash_of_path(void) { return hash_of(bist_counts, SLOTS); }

static bool run_unchanged(struct input *input) {
    peeking = may_peek ? COPYING : NOT_PEEKING;
    run(input);
    peeking = NOT_PEEKING;
    if (ending != PASSED || !input->count)
        return false;
    original.digest = digest, original.path = hash_of_path();
    return true;
}

/* A slow input seldom tries a change that quick ones reach. */
static bool is_worth_trying(unsigned change) { return !least_fuel[change] || below((unsigned)fuel_burnt) < USUAL_FUEL + 4 * least_fuel[change]; }

/* The order is random, as neighbours in one group could undo each other. */
static void list_reached(void) {
    original.reached_count = 0;
    for (unsigned change = 0; change < CHANGES; change++)
        if (bist_counts[change] && is_open(change) && is_worth_trying(change)) {
            unsigned place = below(original.reached_count + 1);
            original.reached[original.reached_count++] = original.reached[place];
            original.reached[place] = change;
        }
}

/* The input must be the last that ran unchanged. It leaves a difference only where nothing else shows the changes. */
static bool notices_any(const struct input *input, const unsigned *group, unsigned count) {
    static struct input copy;
    copy_input(&copy, input);
    exchange->change = *group;
    for (unsigned i = 0; i < count; i++)
        bist_changes[group[i]] = true;
    is_changed = true, peeking = may_peek ? COMPARING : NOT_PEEKING;
    run(&copy);
    is_changed = false, peeking = NOT_PEEKING;
    for (unsigned i = 0; i < count; i++)
        bist_changes[group[i]] = false;
    bool shows = ending == PASSED ? digest != original.digest || input->nodes[0].flags & ~copy.nodes[0].flags & FREED_ALL : ending != REJECTED;
    if (shows || ending == REJECTED)
        difference.call = 0;
    return shows || difference.call;
}

static bool notices(const struct input *input, unsigned change) { return notices_any(input, &change, 1); }

static void sift_group(const struct input *input, const unsigned *group, unsigned count) {
    if (!notices_any(input, group, count)) {
        for (unsigned i = 0; i < count; i++)
            changes[group[i]].misses++;
    } else if (count == 1) {
        noticed[noticed_count++] = (struct notice){*group, difference};
    } else {
        sift_group(input, group, count / 2);
        sift_group(input, group + count / 2, count - count / 2);
    }
}

/* Lists those of the reached changes that an input notices, until there are enough. */
static void sift(const struct input *input, unsigned enough) {
    noticed_count = 0;
    for (unsigned first = 0, end = 0; first < original.reached_count && noticed_count < enough && !is_out_of_budget(); first = end) {
        double chance = 0;
        do
            chance += 1.0 / (double)MIN(changes[original.reached[end]].misses + 1, LARGEST_GROUP);
        while (++end < original.reached_count && chance < 1 && changes[original.reached[end]].misses);
        sift_group(input, original.reached + first, end - first);
    }
}

/* Lists the changes that an input reaches, unless its results vary by themselves. */
static bool prepare_to_notice(struct input *input) {
    if (!run_unchanged(input))
        return false;
    peeking = may_peek ? UNMASKING : NOT_PEEKING;
    run(input);
    peeking = NOT_PEEKING;
    list_reached();
    return ending == PASSED && digest == original.digest;
}
