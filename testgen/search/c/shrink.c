/* Making an input as small and as plain as it can be, while it still does what it is kept for. */

static struct input trial;
static bool (*still_holds)(struct input *);
static struct input *shrinking;
static uint64_t shrink_deadline;

static struct node *begin_trial(unsigned index) {
    copy_input(&trial, shrinking);
    return &trial.nodes[index];
}

static bool trial_holds(void) {
    if (work_done > shrink_deadline || !still_holds(&trial))
        return false;
    copy_input(shrinking, &trial);
    return true;
}

static bool try_value(unsigned index, uint64_t value) {
    if (value == shrinking->nodes[index].value)
        return true;
    begin_trial(index)->value = value;
    return trial_holds();
}

static void shrink_calls(void) {
    for (unsigned n = call_count(shrinking); n--;) {
        if (n >= call_count(shrinking))
            continue;
        unsigned call = call_at(shrinking, n);
        begin_trial(0);
        remove_nodes(&trial, call, after(&trial, call));
        if (trial_holds())
            continue;
        /* What used its handle may do with the one that it was given. */
        struct node *node = &shrinking->nodes[call];
        if (node->children && is_handle(node + 1) && shape_of(node + 1)->low == op_of(node)->makes) {
            begin_trial(0);
            for (unsigned i = call; i < trial.count; i++)
                if (is_handle(&trial.nodes[i]) && trial.nodes[i].value == node->value)
                    trial.nodes[i].value = node[1].value;
            remove_nodes(&trial, call, after(&trial, call));
            if (trial_holds())
                continue;
        }
        if (node->size) {
            begin_trial(call)->size = 0;
            trial_holds();
        }
    }
}

/* A value that says more than zero does, and differs from its neighbours'. */
static uint64_t telling_value(const struct bist_shape *shape, unsigned index) {
    static const unsigned primes[] = {2, 3, 5, 7, 11, 13};
    if (shape->flags & BIST_LISTED)
        return listed_value(shape, 0);
    unsigned prime = primes[index % COUNT_OF(primes)];
    return legal_value(shape, shape->kind == BIST_REAL ? bits_of(prime + 0.5) : prime);
}

static void shrink_number(unsigned index, bool to_zero) {
    const struct bist_shape *shape = shape_of(&shrinking->nodes[index]);
    if (((to_zero || shape->flags & BIST_OWNED) && try_value(index, legal_value(shape, 0))) ||
        (!to_zero && try_value(index, telling_value(shape, index))) || shape->flags & BIST_LISTED)
        return;
    if (shape->kind == BIST_REAL) {
        char text[40];
        if (!to_zero && try_value(index, legal_value(shape, bits_of(-real_of(telling_value(shape, index))))))
            return;
        for (int digits = 0; digits < 17; digits++) {
            snprintf(text, sizeof text, "%.*e", digits, real_of(shrinking->nodes[index].value));
            if (try_value(index, legal_value(shape, bits_of(strtod(text, NULL)))))
                return;
        }
        return;
    }
    uint64_t value = shrinking->nodes[index].value;
    if (!to_zero && value - 1 < 100)
        return;
    bool negative = shape->flags & BIST_SIGNED && (int64_t)value < 0;
    for (uint64_t low = to_zero ? 0 : 1, high = negative ? -value : value; low < high && (to_zero || high > 20);) {
        uint64_t middle = low + (high - low) / 2, tried = negative ? -middle : middle;
        if (legal_value(shape, tried) == tried && try_value(index, tried))
            high = middle;
        else
            low = middle + 1;
    }
}

static void shrink_bytes(unsigned index) {
    const struct node *node = &shrinking->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    unsigned unit = element_size(shape);
    if (shape->flags & BIST_TERMINATED && length_of(shrinking, node) < node->size) {
        begin_trial(index)->size = length_of(shrinking, node);
        trial_holds();
    }
    for (unsigned chunk = node->size / unit; chunk; chunk = chunk > 4 ? chunk / 2 : chunk - 1)
        for (unsigned size = chunk * unit, at = 0; at + size <= node->size && work_done <= shrink_deadline;) {
            splice_bytes(&trial, begin_trial(index), at, size, "", 0);
            if (trial_holds())
                continue;
            if ((shape->flags & BIST_ROOM || node->size > 64) && !(shape->flags & (BIST_TERMINATED | BIST_INLINE_ARRAY)) && at + size == node->size) {
                begin_trial(index)->size -= size;
                trial.nodes[index].value += chunk;
                trial_holds();
            }
            at += chunk > 4 ? size : unit;
        }
    while (node->value && !(shape->flags & BIST_GUESSED) && !try_value(index, 0) && node->value > 1 && try_value(index, node->value / 2)) {
    }
    for (unsigned at = 0; at < MIN(node->size, 200 * unit); at += unit) {
        unsigned char *old = bytes_of(shrinking, node) + at, plain[16] = {0};
        const struct bist_shape *element = &bist_table.shapes[shape->element];
        if (unit == 1 && (shape->flags & BIST_CHARACTERS ? *old >= ' ' && *old <= '~' : *old < 14))
            continue;
        store_number(element, plain, shape->flags & BIST_CHARACTERS ? 'a' + at % 26 : telling_value(element, at / unit));
        memcpy(bytes_of(&trial, begin_trial(index)) + at, plain, unit);
        trial_holds();
    }
}

static void shrink_list(unsigned index) {
    for (unsigned n = shrinking->nodes[index].children; n-- && shrinking->nodes[index].children > shape_of(&shrinking->nodes[index])->least;) {
        unsigned child = child_at(shrinking, index, n);
        begin_trial(index)->children--;
        remove_nodes(&trial, child, after(&trial, child));
        trial_holds();
    }
}

static void shrink_node(unsigned index, bool to_zero) {
    const struct node *node = &shrinking->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    if (node->flags & IS_NULL)
        return;
    /* A null argument would hide what the test is for; a null member is only less to read. */
    if (shape->flags & BIST_NULLABLE && (shape->flags & BIST_OWNED || shape->kind == BIST_LIST) && !is_handle(node)) {
        unsigned end = after(shrinking, index);
        *begin_trial(index) = (struct node){.shape = node->shape, .flags = IS_NULL};
        remove_nodes(&trial, index + 1, end);
        if (trial_holds())
            return;
    }
    if (shape->kind == BIST_INT || shape->kind == BIST_REAL)
        shrink_number(index, to_zero);
    else if (shape->kind == BIST_BYTES)
        shrink_bytes(index);
    else if (shape->kind == BIST_LIST)
        shrink_list(index);
    else if (shape->kind == BIST_LENGTH)
        try_value(index, 0);
}

static unsigned calls_wanted;
static bool (*wanted_of_values)(struct input *);

/* While values shrink, each node must keep its index. */
static bool holds_with_all_calls(struct input *input) { return wanted_of_values(input) && call_count(input) == calls_wanted; }

static void shrink(struct input *input, bool (*holds)(struct input *), bool to_zero, uint64_t effort) {
    shrinking = input;
    shrink_deadline = work_done + effort;
    wanted_of_values = holds;
    for (unsigned pass = 0, bulk = 0; pass < 3 && bulk != bulk_of(input); pass++) {
        bulk = bulk_of(input);
        still_holds = holds;
        shrink_calls();
        calls_wanted = call_count(input);
        still_holds = holds_with_all_calls;
        for (unsigned index = 0; index < input->count; index++)
            shrink_node(index, to_zero);
    }
}
