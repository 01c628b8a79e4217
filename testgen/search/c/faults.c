/* Judging a run that went wrong: shrinking it, and telling the code's faults from the harness's. */

#define USUAL_FUEL 30000L
#define AMPLE_FUEL 20000000L
#define ENDLESS_FUEL 400000000L
#define MOST_TRIES 24
#define SETTLED 1000
#define AMPLE_PADDING 65536

static enum ending sought_ending;
static uint64_t sought_key;
static bool sought_sure;

static bool fails_alike(struct input *input) {
    return run(input) == sought_ending && (ending != FAULTED || fault.key == sought_key) && !(sought_sure && is_doubtful(input, ending == FAULTED && fault.on_null));
}

static uint64_t *tries_of(uint64_t key) {
    static uint64_t full;
    for (unsigned i = 0; i < KNOWN_FAULTS; i++) {
        __auto_type known = &exchange->faults[(key + i) % KNOWN_FAULTS];
        if (!known->key || known->key == key)
            return known->key = key, &known->tries;
    }
    return full = SETTLED, &full;
}

/* Work, depth or memory that merely follows a large argument is what the caller asked for. */
static bool has_large_number(const struct input *input) {
    for (const struct node *node = input->nodes; node < input->nodes + input->count; node++) {
        const struct bist_shape *shape = shape_of(node);
        if ((shape->kind == BIST_INT && node->value + 1000 > 2000) || (shape->kind == BIST_REAL && !(fabs(real_of(node->value)) < 1000)))
            return true;
        for (unsigned i = 0, digits = 0; shape->kind == BIST_BYTES && i < node->size; i++)
            if ((digits = input->bytes[node->at + i] - (unsigned)'0' < 10 ? digits + 1 : 0) > 3)
                return true;
    }
    return false;
}

/* An index may be so far out of a buffer of unknown size that no padding helps, or that it overflows. */
static bool may_index_wildly(const struct input *input) {
    for (const struct node *node = input->nodes; node < input->nodes + input->count; node++)
        if (shape_of(node)->flags & BIST_GUESSED && shape_of(node)->most > 1)
            return has_large_number(input) && (!strncmp(fault.text, "crash", 5) || !strncmp(fault.text, "out-of-bounds", 13) ||
                                               (shape_of(node)->flags & BIST_STRIDED && !strncmp(fault.text, "signed-overflow", 15)));
    return false;
}

/* Whether a hang, an overflow or a bad index goes away with another value of a code. */
static bool needs_made_up_code(const struct input *input) {
    static struct input copy;
    if (sought_ending == FAULTED ? !strstr(fault.text, "\nindex ") && strncmp(fault.text, "signed-overflow", 15) : sought_ending != EXHAUSTED)
        return false;
    for (unsigned i = 0; i < input->count; i++)
        for (uint64_t code = 0; shape_of(&input->nodes[i])->flags & BIST_CODED && code < 2; code++) {
            copy_input(&copy, input);
            copy.nodes[i].value = code;
            if (run(&copy) == PASSED)
                return true;
        }
    return false;
}

static bool survives_scrutiny(struct input *input) {
    static struct input copy;
    enum ending how = sought_ending;
    if (is_doubtful(input, how == FAULTED && fault.on_null) || ((how == OVERFLOWED || how == OVERGROWN) && has_large_number(input)))
        return false;
    if ((how == FAULTED && may_index_wildly(input)) || needs_made_up_code(input))
        return false;
    copy_input(&copy, input);
    padding = AMPLE_PADDING;
    fuel_limit = how == EXHAUSTED ? ENDLESS_FUEL : AMPLE_FUEL;
    run(&copy);
    padding = 0;
    if (how == EXHAUSTED && (ending == OVERGROWN || ending == OVERFLOWED))
        sought_ending = how = ending;
    return ending == how && (how != FAULTED || fault.key == sought_key);
}

static void judge(const struct input *failed) {
    static struct input input;
    if (!failed->count)
        return;
    const struct bist_op *op = op_of(&failed->nodes[call_around(failed, failed->count - 1)]);
    if (ending == EXHAUSTED && op->flags & BIST_POLLS)
        return;
    sought_key = ending == FAULTED ? fault.key : 1 + (uint64_t)(op - bist_table.ops) * 8 + ending;
    uint64_t *tries = tries_of(sought_key);
    sought_sure = !is_doubtful(failed, ending == FAULTED && fault.on_null);
    if (*tries >= (ending != FAULTED ? 2 : sought_sure ? MOST_TRIES : 3) || (ending != FAULTED && !sought_sure))
        return;
    exchange->doubted += !(*tries)++;
    long usual = fuel_limit;
    bool was_tracing = tracing;
    trace(false);
    sought_ending = ending;
    if (ending != EXHAUSTED)
        fuel_limit = MAX(fuel_limit, 2 * fuel_burnt);
    copy_input(&input, failed);
    shrink(&input, fails_alike, true, ending == FAULTED ? 20000000 : 3000000);
    if (fails_alike(&input) && survives_scrutiny(&input)) {
        static const char *const texts[] = {[EXHAUSTED] = "hang\n\n0\nit does not return", [OVERFLOWED] = "stack-overflow\n\n0\nthe stack overflows",
                                            [OVERGROWN] = "runaway-memory\n\n0\nit allocates without end"};
        const char *text = sought_ending == FAULTED ? fault.text : texts[sought_ending];
        put_record(FAULT, &input, text, strlen(text));
        *tries = SETTLED;
        exchange->doubted--;
    }
    fuel_limit = usual;
    trace(was_tracing);
}

static bool took_missed_slot(void) {
    for (unsigned slot = 0; slot < SLOTS; slot++)
        if (bist_counts[slot] && is_missed(slot) && slot_hits[slot]++ < 2)
            return true;
    return false;
}

/* Runs an input, and makes of it what can be made. What was observed is void unless it returns true. */
static bool evaluate(struct input *input) {
    static struct input whole;
    copy_input(&exchange->current, input);
    if (run(input) == EXHAUSTED && fuel_limit < AMPLE_FUEL && took_missed_slot()) {
        long usual = fuel_limit;
        fuel_limit = AMPLE_FUEL;
        copy_input(input, &exchange->current);
        run(input);
        fuel_limit = usual;
        if (ending == EXHAUSTED) {
            judge(input);
            return false;
        }
    }
    if (!input->count)
        return false;
    if (consider(input) && ending == PASSED && journaling) {
        copy_input(&whole, input);
        harvesting = true;
        run(&whole);
        harvesting = false;
    }
    if (ending == PASSED || ending == REJECTED)
        return true;
    uint64_t runs = exchange->runs;
    if (ending != EXHAUSTED || one_in(200))
        judge(input);
    return runs == exchange->runs;
}
