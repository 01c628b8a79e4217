/* The inputs that are worth keeping. A feature is a slot with the rough number of times that a run took it. Each
 * feature belongs to the cheapest input that has it, and each missed outcome to the input that came nearest. */

#define MOST_ENTRIES 32768
#define BUCKETS 16 /* the upper half is for inputs that call a function again, whose counts are sums */

struct entry {
    unsigned char *packed;
    unsigned cost, holds, fuel, picks;
    bool passes;
};
static struct entry entries[MOST_ENTRIES]; /* the first stands for none */
static unsigned entry_count = 1, spare_entries[MOST_ENTRIES], spare_count;
static uint16_t *owners, *champions, *stepping_stones;
static float *best_distances;
static uint32_t *slot_hits, *features, feature_count;
static unsigned missed_count;
static bool watch_is_stale, journaling;
/* A few kept inputs that call each operation, to borrow arguments from. */
static uint16_t (*callers)[8];

static void start_corpus(void) {
    owners = zeroed((size_t)SLOTS * BUCKETS * sizeof *owners);
    features = zeroed((size_t)SLOTS * BUCKETS * sizeof *features);
    champions = zeroed(SLOTS * sizeof *champions);
    stepping_stones = zeroed(SLOTS * sizeof *stepping_stones);
    best_distances = zeroed(SLOTS * sizeof *best_distances);
    slot_hits = zeroed(SLOTS * sizeof *slot_hits);
    callers = zeroed(bist_table.op_count * sizeof *callers);
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        exchange->slots[slot].covered = false;
        missed_count += exchange->slots[slot].wanted == 1;
    }
    watch_missed();
}

static unsigned bucket_of_count(unsigned count) { return count < 4 ? count - 1 : count < 8 ? 3 : count < 16 ? 4 : count < 32 ? 5 : count < 128 ? 6 : 7; }

static unsigned kept_entry; /* of the run at hand, or 0 */

static void hand_over(uint16_t *holder, struct input *input, unsigned cost) {
    if (!kept_entry) {
        if (!spare_count && entry_count == MOST_ENTRIES)
            return;
        compact(input);
        kept_entry = spare_count ? spare_entries[--spare_count] : entry_count++;
        entries[kept_entry] = (struct entry){__real_malloc(packed_size(input)), cost, 0, (unsigned)fuel_burnt, 0, ending == PASSED};
        pack(entries[kept_entry].packed, input);
        EACH_CALL(call, input) callers[shape_of(&input->nodes[call])->element][below(8)] = (uint16_t)kept_entry;
    }
    entries[kept_entry].holds++;
    if (*holder && !--entries[*holder].holds) {
        __real_free(entries[*holder].packed);
        entries[*holder].packed = NULL;
        spare_entries[spare_count++] = *holder;
    }
    *holder = (uint16_t)kept_entry;
}

static bool repeats_a_call(const struct input *input) {
    uint64_t called = 0;
    EACH_CALL(call, input) {
        uint64_t bit = (uint64_t)1 << shape_of(&input->nodes[call])->element % 64;
        if (called & bit)
            return true;
        called |= bit;
    }
    return false;
}

static bool claim_slot(unsigned slot, struct input *input, unsigned cost, bool repeats) {
    struct slot_state *state = &exchange->slots[slot];
    if (ending != PASSED) {
        /* The way to a good input may lead through one that is not. */
        bool is_new = !state->covered && !stepping_stones[slot] && ending != EXHAUSTED;
        if (is_new)
            hand_over(&stepping_stones[slot], input, cost);
        return is_new;
    }
    unsigned feature = slot * BUCKETS + bucket_of_count(bist_counts[slot]) + (repeats && bist_counts[slot] > 1 ? BUCKETS / 2 : 0), owner = owners[feature];
    slot_hits[slot]++;
    if (owner && entries[owner].cost <= cost)
        return false;
    bool is_new = !owner || cost + DOUBT_COST / 2 < entries[owner].cost;
    hand_over(&owners[feature], input, cost);
    if (!owner && owners[feature])
        features[feature_count++] = feature;
    if (!state->covered) {
        state->covered = watch_is_stale = true;
        missed_count -= state->wanted == 1;
    }
    return is_new;
}

static void claim_approaches(struct input *input, unsigned cost) {
    for (unsigned i = 0; i < approached_count; i++)
        for (unsigned site = approached[i], slot = 4 * site; slot < 4 * site + 4; slot++) {
            const struct approach *near = &approaches[2 * site + (slot & 1)];
            if (!is_missed(slot) || near->distance == INFINITY)
                continue;
            unsigned champion = champions[slot];
            /* An outcome that only a failing run takes is still to be found. */
            if (ending != PASSED && (bist_counts[slot] || (champion && entries[champion].passes)))
                continue;
            if (!champion || near->distance < best_distances[slot] || (near->distance == best_distances[slot] && cost < entries[champion].cost) ||
                (ending == PASSED && !entries[champion].passes)) {
                hand_over(&champions[slot], input, cost);
                best_distances[slot] = near->distance;
                struct slot_state *state = &exchange->slots[slot];
                state->approached = true, state->left = near->left, state->right = near->right;
            }
        }
}

/* Keeps the input that has just run, if it is the best for anything. Returns whether it did something new. */
static bool consider(struct input *input) {
    unsigned cost = cost_of(input) + (unsigned)(fuel_burnt >> 9), slots = SLOTS;
    bool is_new = false, repeats = repeats_a_call(input);
    kept_entry = 0;
    for (unsigned start = 0; start < slots; start += 8) {
        uint64_t eight;
        memcpy(&eight, bist_counts + start, sizeof eight);
        while (eight) {
            unsigned byte = (unsigned)__builtin_ctzll(eight) / 8;
            eight &= ~((uint64_t)0xFF << 8 * byte);
            is_new |= claim_slot(start + byte, input, cost, repeats);
        }
    }
    if (ending == PASSED || ending == REJECTED)
        claim_approaches(input, cost);
    if (watch_is_stale)
        watch_missed();
    watch_is_stale = false;
    if (is_new && journaling)
        put_record(KEPT, input, "", 0);
    return is_new;
}

static struct input lender;

static bool load_entry(struct input *input, unsigned entry) {
    if (entries[entry].packed)
        unpack(input, entries[entry].packed);
    return entries[entry].packed;
}

/* Rare features are the more likely. */
static unsigned pick_entry(void) {
    if (!feature_count)
        return below(entry_count);
    unsigned feature = features[below(feature_count)];
    for (unsigned rivals = below(5); rivals--;) {
        unsigned rival = features[one_in(3) ? feature_count - 1 - skewed(feature_count) : below(feature_count)];
        if (slot_hits[rival / BUCKETS] < slot_hits[feature / BUCKETS])
            feature = rival;
    }
    return owners[feature];
}

/* Appends a node of a shape, with all below it, from the lender. */
static bool lend(struct input *to, unsigned shape) {
    unsigned chosen = 0, seen = 0;
    for (unsigned i = 0; i < lender.count; i++)
        if (lender.nodes[i].shape == shape && one_in(++seen))
            chosen = i;
    return seen && graft(to, to->count, to->count, &lender, chosen, after(&lender, chosen));
}

static bool borrow_call(struct input *to, unsigned op) { return load_entry(&lender, callers[op][below(8)]) && lend(to, bist_table.ops[op].shape); }

/* Any kept buffer will do: what one function can parse, another may. */
static const struct node *pick_kept_bytes(void) {
    const struct node *chosen = NULL;
    if (load_entry(&lender, pick_entry()))
        for (unsigned i = 0, total = 0; i < lender.count; i++)
            if (shape_of(&lender.nodes[i])->kind == BIST_BYTES && lender.nodes[i].size && below(total += lender.nodes[i].size) < lender.nodes[i].size)
                chosen = &lender.nodes[i];
    return chosen;
}

static bool borrow_value(struct input *to, unsigned shape) {
    const struct node *source = bist_table.shapes[shape].flags & BIST_ROOM ? NULL : pick_kept_bytes();
    if (source)
        splice_bytes(to, append_node(to, shape), 0, 0, bytes_of(&lender, source), source->size);
    return source;
}
