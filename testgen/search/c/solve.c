/* Steering one comparison to an outcome that no run has had, from the input that came nearest.
 *
 * The comparison's operands are first looked for in the input itself. Then each number in the input is moved by one, to
 * see whether the operands follow; one that does is solved for, as a line, bit by bit, and by descent. A change that
 * breaks a condition on the way there, such as a checksum's, is mended by solving for that with the other numbers. */

#define MOST_UNKNOWNS 96
#define SOLVER_RUNS 2500

enum unknown_kind { WHOLE, ELEMENT, NUMERAL, COUNT };

struct unknown {
    enum unknown_kind kind;
    unsigned node, at, size;
    bool is_real, is_signed;
};

struct reading {
    bool reached, solved;
    uint64_t left, right;
    long double gap; /* how far the operands' difference is from the one that is sought */
};

struct problem {
    unsigned slot;
    struct input best, next;
    struct reading reading; /* of best */
    const struct unknown *frozen;
    bool mends;
    uint64_t last_run;
};

static uint64_t search_deadline_work;

static unsigned numeral_size(const unsigned char *text, unsigned room) {
    unsigned sign = room && *text == '-', size = sign;
    while (size < room && size < 20 && text[size] - (unsigned)'0' < 10)
        size++;
    return size > sign ? size : 0;
}

/* A real's bits are those of a double. */
static uint64_t value_of(struct input *input, const struct unknown *x) {
    const struct node *node = &input->nodes[x->node];
    const unsigned char *bytes = bytes_of(input, node) + x->at;
    char text[24] = "";
    uint64_t value = 0;
    float narrow;
    if (x->kind == WHOLE || x->kind == COUNT)
        return x->kind == WHOLE ? node->value : length_of(input, node);
    if (x->kind == NUMERAL)
        return strtoull(memcpy(text, bytes, numeral_size(bytes, node->size - x->at)), NULL, 10);
    if (x->is_real && x->size == 4)
        return bits_of(*(float *)memcpy(&narrow, bytes, 4));
    memcpy(&value, bytes, x->size);
    return x->is_signed ? (uint64_t)sign_extended(value, x->size) : value;
}

static bool assign(struct input *input, const struct unknown *x, uint64_t value) {
    struct node *node = &input->nodes[x->node];
    char text[24];
    if (x->kind == WHOLE)
        node->value = legal_value(shape_of(node), value);
    else if (x->kind == COUNT)
        return resize(input, x->node, value);
    else if (x->kind == NUMERAL)
        return splice_bytes(input, node, x->at, numeral_size(bytes_of(input, node) + x->at, node->size - x->at), text, (unsigned)sprintf(text, "%lld", (long long)value));
    else
        store_number(&(struct bist_shape){.kind = x->is_real ? BIST_REAL : BIST_INT, .size = x->size}, bytes_of(input, node) + x->at, value);
    return true;
}

static bool still_exists(const struct input *input, const struct unknown *x) {
    if (x->node >= input->count)
        return false;
    const struct node *node = &input->nodes[x->node];
    unsigned kind = shape_of(node)->kind;
    if (x->kind == WHOLE)
        return kind == (x->is_real ? BIST_REAL : BIST_INT);
    return kind == BIST_BYTES && (x->kind == COUNT || x->at + (x->kind == NUMERAL ? 1 : x->size) <= node->size);
}

static unsigned list_unknowns(struct input *input, struct unknown *unknowns) {
    unsigned seen = 0;
#define ADD(...)                                                          \
    do {                                                                  \
        unsigned place = below(++seen);                                   \
        if (seen <= MOST_UNKNOWNS)                                        \
            unknowns[seen - 1] = unknowns[place];                         \
        if (place < MOST_UNKNOWNS)                                        \
            unknowns[place] = (struct unknown){__VA_ARGS__};              \
    } while (0)
    for (unsigned i = 0; i < input->count; i++) {
        const struct node *node = &input->nodes[i];
        const struct bist_shape *shape = shape_of(node), *element = &bist_table.shapes[shape->element];
        if (shape->kind == BIST_INT || shape->kind == BIST_REAL)
            ADD(WHOLE, i, 0, shape->size, shape->kind == BIST_REAL, shape->flags & BIST_SIGNED);
        if (shape->kind != BIST_BYTES || node->flags & IS_NULL)
            continue;
        ADD(COUNT, i, 0, 2, false, false);
        for (unsigned at = 0; at < node->size && element->size <= 8; at += element->size)
            ADD(ELEMENT, i, at, element->size, element->kind == BIST_REAL, element->size > 1 && element->flags & BIST_SIGNED);
        for (unsigned at = 0, size; at < node->size && element->size == 1; at += size + 1)
            if ((size = numeral_size(bytes_of(input, node) + at, node->size - at)))
                ADD(NUMERAL, i, at, 8, false, true);
        for (unsigned at = 0; at + 4 <= MIN(node->size, 64) && element->size == 1 && !(shape->flags & BIST_CHARACTERS); at += 2)
            ADD(ELEMENT, i, at, at % 8 || at + 8 > node->size || one_in(2) ? 4 : 8, false, false);
    }
#undef ADD
    return MIN(seen, MOST_UNKNOWNS);
}

static bool is_spent(const struct problem *problem) {
    return problem->reading.solved || exchange->runs > problem->last_run || work_done > search_deadline_work;
}

static struct reading read_slot(unsigned slot) {
    const struct bist_site *site = &bist_table.sites[slot / 4];
    const struct approach *near = &approaches[2 * (slot / 4) + (slot & 1)];
    struct reading reading = {.solved = bist_counts[slot]};
    if (visits[slot / 4] && near->distance != INFINITY) {
        reading.reached = true, reading.left = near->left, reading.right = near->right;
        reading.gap = site->kind == BIST_TEXT_PAIR ? near->distance : number_of(site, near->left) - number_of(site, near->right) - margin_of(site, slot & 1);
    }
    return reading;
}

/* The slots on the way to the goal: those of the comparisons that had but one outcome, other than "unequal". */
static unsigned way[64], way_length;

static void note_way(unsigned goal) {
    way_length = 0;
    for (unsigned i = approached_count; i-- && way_length < COUNT_OF(way);) {
        unsigned site = approached[i], truth = !!bist_counts[4 * site + 1], relation = bist_table.sites[site].relation;
        bool is_kept = relation > BIST_NE ? visits[site] == 1 : truth == (relation == BIST_EQ);
        if (site != goal / 4 && is_kept && !bist_counts[4 * site + !truth] && bist_table.sites[site].kind != BIST_TEXT_PAIR)
            way[way_length++] = 4 * site + truth;
    }
}

static bool mend(struct input *input, const struct unknown *frozen);

/* Runs problem->next, and takes it as the best if it is nearer. */
static struct reading attempt(struct problem *problem, const struct unknown *changed) {
    struct reading reading = {0};
    for (unsigned mended = 0; !is_spent(problem) && evaluate(&problem->next); mended++) {
        reading = read_slot(problem->slot);
        if (reading.reached || !problem->mends || mended == 3 || !mend(&problem->next, changed))
            break;
    }
    if (reading.solved || (reading.reached && fabsl(reading.gap) < fabsl(problem->reading.gap))) {
        copy_input(&problem->best, &problem->next);
        problem->reading = reading;
    }
    return reading;
}

static struct reading attempt_value(struct problem *problem, const struct unknown *x, uint64_t value) {
    copy_input(&problem->next, &problem->best);
    return still_exists(&problem->next, x) && assign(&problem->next, x, value) ? attempt(problem, x) : (struct reading){0};
}

static long double as_number(const struct unknown *x, uint64_t value) {
    return x->is_real ? real_of(value) : x->is_signed ? (long double)(int64_t)value : (long double)value;
}

static uint64_t as_value(const struct unknown *x, long double number) {
    if (x->is_real)
        return bits_of((double)number);
    return !(fabsl(number) < 0x1p64L) ? 0 : number < 0 ? -(uint64_t)(0.5L - number) : (uint64_t)(number + 0.5L);
}

static void solve_by_secants(struct problem *problem, const struct unknown *x, uint64_t x0, long double gap0, uint64_t x1, long double gap1) {
    for (unsigned step = 0; step < (problem->mends || x->is_real ? 40 : 2) && gap0 != gap1 && !is_spent(problem); step++) {
        uint64_t x2 = as_value(x, as_number(x, x1) - gap1 * (as_number(x, x1) - as_number(x, x0)) / (gap1 - gap0));
        struct reading reading = attempt_value(problem, x, x2);
        if (!reading.reached)
            return;
        x0 = x1, gap0 = gap1, x1 = x2, gap1 = reading.gap;
    }
}

static uint64_t residue_of(const struct problem *problem, struct reading reading) {
    const struct bist_site *site = &bist_table.sites[problem->slot / 4];
    return (reading.left - reading.right - (uint64_t)margin_of(site, problem->slot & 1)) & mask_of(site->size);
}

/* residue + slope * step == 0, modulo a power of two. */
static void solve_modular(struct problem *problem, const struct unknown *x, uint64_t x0, uint64_t residue, uint64_t slope) {
    if (!slope)
        return;
    int twos = __builtin_ctzll(slope);
    uint64_t odd = slope >> twos, inverse = odd;
    for (int i = 0; i < 5; i++)
        inverse *= 2 - odd * inverse;
    attempt_value(problem, x, x0 + ((-residue >> twos) * inverse & mask_of(bist_table.sites[problem->slot / 4].size) >> twos));
}

static unsigned wrong_bits(const struct problem *problem, struct reading reading, bool from_below) {
    uint64_t residue = residue_of(problem, reading);
    return !reading.reached ? 65 : !residue ? 0 : from_below ? 64 - (unsigned)__builtin_ctzll(residue) : (unsigned)__builtin_popcountll(reading.left ^ reading.right);
}

/* In sums, products and masks, low bits do not depend on high ones; in shifts and swaps, each bit stands alone. */
static void solve_by_bits(struct problem *problem, const struct unknown *x, bool from_below) {
    uint64_t value = value_of(&problem->best, x);
    unsigned wrong = wrong_bits(problem, problem->reading, from_below);
    for (unsigned bit = 0; bit < 8 * x->size && !is_spent(problem); bit++) {
        unsigned now = wrong_bits(problem, attempt_value(problem, x, value ^ (uint64_t)1 << bit), from_below);
        if (now < wrong)
            wrong = now, value ^= (uint64_t)1 << bit;
    }
}

/* Shifts and exclusive ors, as in a CRC, are linear in the bits: Gaussian elimination finds which to flip. */
static void solve_by_elimination(struct problem *problem, const struct unknown *x) {
    uint64_t value = value_of(&problem->best, x), start = problem->reading.left ^ problem->reading.right, effects[64] = {0}, flips[64];
    for (unsigned bit = 0; bit < 8 * x->size && !is_spent(problem); bit++) {
        struct reading reading = attempt_value(problem, x, value ^ (uint64_t)1 << bit);
        uint64_t effect = reading.reached ? reading.left ^ reading.right ^ start : 0, flip = (uint64_t)1 << bit;
        for (int top; effect; effect ^= effects[top], flip ^= flips[top])
            if (!effects[top = 63 - __builtin_clzll(effect)])
                effects[top] = effect, flips[top] = flip;
    }
    for (int top; start && effects[top = 63 - __builtin_clzll(start)]; start ^= effects[top])
        value ^= flips[top];
    if (!start)
        attempt_value(problem, x, value);
}

/* Steps that double while they help. A real moves by its bits, which order as it does. */
static void solve_by_descent(struct problem *problem, const struct unknown *x) {
    uint64_t least = x->is_real && x->size == 4 ? (uint64_t)1 << 29 : 1;
    for (unsigned failures = 0, turn = 0; failures < 2 && !is_spent(problem) && still_exists(&problem->best, x); turn++) {
        failures++;
        for (uint64_t step = least; step && !is_spent(problem) && still_exists(&problem->best, x); step *= 2) {
            long double before = fabsl(problem->reading.gap);
            struct reading reading = attempt_value(problem, x, value_of(&problem->best, x) + (turn % 2 ? -step : step));
            if (!reading.reached || fabsl(reading.gap) > before)
                break;
            if (fabsl(reading.gap) < before)
                failures = 0;
        }
    }
}

static void solve_for(struct problem *problem, const struct unknown *x) {
    const struct bist_site *site = &bist_table.sites[problem->slot / 4];
    struct reading start = problem->reading, moved = {0};
    uint64_t x0 = value_of(&problem->best, x), x1 = x0;
    /* A division or a mask may hide a small step. */
    static const int64_t steps[] = {1, -1, 16, 0x1100, 0x11100000};
    for (unsigned i = 0; i < (x->kind == COUNT || x->size == 1 ? 3 : COUNT_OF(steps)) && !(moved.reached && moved.gap != start.gap); i++) {
        x1 = x->is_real ? bits_of(real_of(x0) + (double)steps[i] * (fabs(real_of(x0)) / 64 + 0.125)) : x0 + (uint64_t)steps[i];
        moved = attempt_value(problem, x, x1);
        if (x->size == 1 && moved.reached && i == 0 && !problem->mends)
            break;
    }
    if (!moved.reached || moved.gap == start.gap)
        return;
    bool is_exact = !x->is_real && site->kind != BIST_REAL_PAIR && site->kind != BIST_TEXT_PAIR && (site->relation <= BIST_NE || problem->slot & 2);
    if (is_exact && x1 == x0 + 1)
        solve_modular(problem, x, x0, residue_of(problem, start), residue_of(problem, moved) - residue_of(problem, start));
    solve_by_secants(problem, x, x0, start.gap, x1, moved.gap);
    if (!problem->mends)
        return;
    solve_by_descent(problem, x);
    for (unsigned method = 0; method < 3 && is_exact && x->kind != COUNT && still_exists(&problem->best, x); method++)
        method == 2 ? solve_by_elimination(problem, x) : solve_by_bits(problem, x, method);
}

static void solve_by_replacing(struct problem *problem, unsigned tries) {
    const struct bist_site *site = &bist_table.sites[problem->slot / 4];
    struct text_pair texts = nearest_text;
    uint64_t left = problem->reading.left, right = problem->reading.right, margin = (uint64_t)margin_of(site, problem->slot & 1);
    static struct input starts[2];
    struct input *start = &starts[problem->mends];
    copy_input(start, &problem->best);
    for (unsigned round = 0; round < tries; round++)
        for (unsigned index = 0; index < start->count && !is_spent(problem); index++) {
            unsigned kind = shape_of(&start->nodes[index])->kind;
            if ((round > 1 && kind != BIST_BYTES) || (problem->frozen && problem->frozen->kind == WHOLE && problem->frozen->node == index))
                continue;
            uint64_t nudge = site->kind == BIST_REAL_PAIR && site->relation > BIST_NE ? (uint64_t)below(3) - 1 : 0;
            copy_input(&problem->next, start);
            if (site->kind == BIST_TEXT_PAIR ? replace_text(&problem->next, &problem->next.nodes[index], &texts, round % 2)
                : round % 2                  ? replace_operand(&problem->next, index, site, right, left - margin + nudge)
                                             : replace_operand(&problem->next, index, site, left, right + margin + nudge))
                attempt(problem, kind == BIST_BYTES ? NULL : &(struct unknown){.kind = WHOLE, .node = index});
        }
}

static void solve_by_unknowns(struct problem *problem) {
    struct unknown unknowns[MOST_UNKNOWNS] = {0};
    const struct unknown *frozen = problem->frozen;
    for (unsigned i = 0, count = list_unknowns(&problem->best, unknowns); i < count && !is_spent(problem); i++) {
        const struct unknown *x = &unknowns[i];
        bool overlaps = frozen && frozen->node == x->node && (x->kind == WHOLE || (x->at < frozen->at + frozen->size && frozen->at < x->at + x->size));
        if (!overlaps && still_exists(&problem->best, x))
            solve_for(problem, x);
    }
}

static bool mend(struct input *input, const struct unknown *frozen) {
    static struct problem inner;
    unsigned step = 0;
    while (step < way_length && (bist_counts[way[step]] || !visits[way[step] / 4]))
        step++;
    if (step == way_length)
        return false;
    const struct bist_site *site = &bist_table.sites[way[step] / 4];
    /* In a buffer, what is compared as it stands would only be changed back. */
    if ((site->label || site->relation > BIST_NE) && !(frozen && frozen->kind == WHOLE))
        return false;
    inner.slot = way[step];
    inner.frozen = frozen;
    inner.last_run = exchange->runs + 60;
    inner.reading = read_slot(inner.slot);
    copy_input(&inner.best, input);
    solve_by_replacing(&inner, 4);
    solve_by_unknowns(&inner);
    if (inner.reading.solved)
        copy_input(input, &inner.best);
    return inner.reading.solved;
}

static void solve(unsigned slot, unsigned entry) {
    static struct problem problem;
    if (!load_entry(&problem.best, entry))
        return;
    trace(true);
    solving_site = slot / 4;
    problem.slot = slot, problem.mends = true, problem.last_run = exchange->runs + SOLVER_RUNS;
    search_deadline_work = work_done + 4000000 + 50 * (uint64_t)entries[entry].fuel;
    /* A start that has been tried before leads to the same dead end. */
    for (unsigned tries = exchange->slots[slot].attempts > 1 ? 8 : 0; tries--;) {
        copy_input(&problem.next, &problem.best);
        mutate(&problem.next);
        if (problem.next.count && evaluate(&problem.next) && read_slot(slot).reached)
            copy_input(&problem.best, &problem.next);
    }
    if (evaluate(&problem.best) && (problem.reading = read_slot(slot)).reached) {
        note_way(slot);
        solve_by_replacing(&problem, 12);
        for (long double before = INFINITY; !is_spent(&problem) && fabsl(problem.reading.gap) < before;) {
            before = fabsl(problem.reading.gap);
            solve_by_unknowns(&problem);
        }
    }
    trace(false);
}
