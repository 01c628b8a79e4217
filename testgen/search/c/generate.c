/* Making new values and calls. */

#define DEEPEST 5

/* Where a plain value is wanted instead of a random one: the n-th of each shape's boundary values. */
static int boundary_step = -1;
static unsigned *targets, target_count;

static bool borrow_value(struct input *to, unsigned shape);
static bool borrow_call(struct input *to, unsigned op);

static struct node *append_node(struct input *input, unsigned shape) {
    static struct node overflow;
    struct node *node = input->count < MOST_NODES ? &input->nodes[input->count] : &overflow;
    input->count++;
    *node = (struct node){.shape = (uint16_t)shape};
    return node;
}

static void generate_bytes(struct input *input, struct node *node) {
    const struct bist_shape *shape = shape_of(node);
    char piece[LONGEST_PIECE];
    if (shape->flags & BIST_ROOM && !(boundary_step < 0 && one_in(4))) {
        node->value = shape->flags & BIST_GUESSED || boundary_step == 0 || one_in(2) ? MIN(shape->most, 256) : skewed(MIN(shape->most, 2048) + 1);
    } else if (shape->flags & BIST_SCANNED && bist_table.format_count && !one_in(8)) {
        for (unsigned i = 0, lines = bist_table.format_count + skewed(24), in_order = one_in(2); i < lines; i++)
            splice_bytes(input, node, node->size, 0, piece, pick_scanned(piece, in_order && i < bist_table.format_count ? i : below(bist_table.format_count)));
    } else if (boundary_step >= 0) {
        static const unsigned lengths[] = {3, 0, 1, 2, 8, 64, 300};
        const struct bist_shape *element = &bist_table.shapes[shape->element];
        for (unsigned i = 0; i < lengths[(unsigned)boundary_step % COUNT_OF(lengths)]; i++) {
            store_number(element, piece, shape->flags & BIST_CHARACTERS ? 'a' + i % 26 : element->kind == BIST_REAL ? bits_of(i + 1.5) : i + 1);
            splice_bytes(input, node, node->size, 0, piece, element->size);
        }
    } else if (sample_count && one_in(8)) {
        const struct sample *sample = &samples[below(sample_count)];
        splice_bytes(input, node, 0, 0, sample->bytes, sample->size);
    } else {
        for (unsigned pieces = one_in(10) ? 0 : 1 + skewed(12); pieces--;)
            splice_bytes(input, node, node->size, 0, piece, pick_piece(shape, piece));
    }
}

/* Appends a value. Handles are left for `connect`. The input may end up with more than MOST_NODES, and is then void. */
static void generate_value(struct input *input, unsigned index, unsigned depth, bool blank) {
    const struct bist_shape *shape = &bist_table.shapes[index];
    if (input->count >= MOST_NODES) {
        input->count++;
        return;
    }
    if (shape->flags & BIST_OWNED && (boundary_step >= 0 || one_in(2)))
        blank = true;
    if (!blank && depth == 1 && boundary_step < 0 && shape->kind == BIST_BYTES && one_in(2) && borrow_value(input, index))
        return;
    struct node *node = append_node(input, index);
    bool rarely = boundary_step < 0 && one_in(depth > 1 ? 3 : 24);
    if (shape->flags & BIST_NULLABLE && (blank || depth > DEEPEST || (shape->kind == BIST_CHOICE && !shape->count) || rarely)) {
        node->flags = IS_NULL;
        return;
    }
    switch (shape->kind) {
    case BIST_INT:
    case BIST_REAL:
        node->value = blank ? legal_value(shape, 0) : boundary_step >= 0 ? listed_value(shape, (unsigned)boundary_step) : pick_number(shape, 0);
        break;
    case BIST_CHOICE:
        node->value = boundary_step >= 0 ? (unsigned)boundary_step % shape->count : below(shape->count);
        break;
    case BIST_BYTES:
        if (!blank)
            generate_bytes(input, node);
        break;
    case BIST_LIST:
        node->children = (uint16_t)(shape->least + (blank || depth > DEEPEST ? 0 : below(MIN(shape->most - shape->least, 4) + 1)));
        for (unsigned i = 0, count = node->children; i < count; i++)
            generate_value(input, shape->element, depth + 1, blank);
        break;
    case BIST_RECORD:
    case BIST_CALL:
        node->children = (uint16_t)shape->count;
        for (unsigned i = 0; i < shape->count; i++)
            generate_value(input, bist_table.members[shape->first + i].shape, depth + (shape->kind == BIST_CALL), blank);
        break;
    }
}

static struct input fresh;

static bool generate_fresh(unsigned shape, unsigned depth, bool blank) {
    fresh.count = fresh.used = 0;
    generate_value(&fresh, shape, depth, blank);
    return fresh.count <= MOST_NODES;
}

/* A call before `end` that makes a type of handle. Later ones are the more likely. */
static uint64_t pick_handle(const struct input *input, unsigned end, uint64_t type) {
    uint64_t id = 0;
    for (unsigned call = 0; call < end; call = after(input, call))
        if (op_of(&input->nodes[call])->makes == type && (!id || one_in(2)))
            id = input->nodes[call].value;
    return id;
}

static bool takes_handle(const struct bist_op *op) {
    const struct bist_shape *shape = &bist_table.shapes[op->shape];
    for (unsigned i = 0; i < shape->count; i++)
        if (bist_table.shapes[bist_table.members[shape->first + i].shape].kind == BIST_HANDLE)
            return true;
    return false;
}

/* The type of an operation's first handle, or 0. */
static uint64_t subject_type(const struct bist_op *op) {
    const struct bist_shape *shape = &bist_table.shapes[op->shape];
    for (unsigned i = 0; i < shape->count; i++) {
        const struct bist_shape *argument = &bist_table.shapes[bist_table.members[shape->first + i].shape];
        if (argument->kind == BIST_HANDLE || argument->kind == BIST_VARIABLE)
            return argument->low;
    }
    return 0;
}

enum role { MAKER, INITIALIZER, DESTROYER, USER, FEEDER };

static unsigned wanted_group; /* of the call whose handles are being made */

static bool plays(const struct bist_op *op, enum role role, uint64_t type, unsigned depth) {
    if (role == MAKER)
        return op->makes == type && (depth < 2 || !takes_handle(op));
    return subject_type(op) == type && (role != INITIALIZER || !wanted_group || op->group == wanted_group) &&
           (role == INITIALIZER ? op->flags & BIST_INITIALIZES : role == DESTROYER ? op->flags & BIST_DESTROYS : role == USER || op->kind == BIST_FEED);
}

/* Returns an operation's index, or -1. Those that a user would call are the more likely. */
static int pick_op(enum role role, uint64_t type, unsigned depth) {
    int chosen = -1;
    for (unsigned i = 0, total = 0; i < bist_table.op_count; i++) {
        const struct bist_op *op = &bist_table.ops[i];
        unsigned weight = op->flags & BIST_INTERNAL ? 1 : role == MAKER && takes_handle(op) ? 2 : 6;
        if (plays(op, role, type, depth) && below(total += weight) < weight)
            chosen = (int)i;
    }
    return chosen;
}

static uint64_t unused_id(const struct input *input) {
    uint64_t id = 0;
    EACH_CALL(call, input) id = MAX(id, input->nodes[call].value);
    return id + 1;
}

static uint64_t insert_call(struct input *input, unsigned *at, unsigned op, uint64_t first_handle, unsigned depth);

static void insert_feeds(struct input *input, unsigned *at, uint64_t type, uint64_t handle, unsigned depth) {
    for (unsigned op = 0; op < bist_table.op_count; op++)
        if (bist_table.ops[op].kind == BIST_FEED && subject_type(&bist_table.ops[op]) == type && !(bist_table.ops[op].flags & BIST_INTERNAL) && !one_in(8))
            insert_call(input, at, op, handle, depth + 1);
}

/* Inserts the calls that make a handle, and set it up. Returns its id, or 0. */
static uint64_t insert_maker(struct input *input, unsigned *at, uint64_t type, unsigned depth, bool initialized) {
    int op = depth > 4 ? -1 : pick_op(MAKER, type, depth);
    uint64_t id = op < 0 ? 0 : insert_call(input, at, (unsigned)op, 0, depth + 1);
    if (id && initialized && bist_table.ops[op].flags & BIST_NEEDS_INIT && !one_in(8) && (op = pick_op(INITIALIZER, type, 0)) >= 0)
        insert_call(input, at, (unsigned)op, id, depth + 1);
    if (id && initialized)
        insert_feeds(input, at, type, id, depth);
    return id;
}

/* Gives a handle to each of a call's parameters that takes one. New calls go before it, and *at follows it. */
static bool connect(struct input *input, unsigned *at, uint64_t first_handle, unsigned depth) {
    bool first = true;
    for (unsigned n = 0; n < input->nodes[*at].children; n++) {
        struct node *node = &input->nodes[child_at(input, *at, n)];
        const struct bist_shape *shape = shape_of(node);
        if (!is_handle(node) || node->flags & IS_NULL)
            continue;
        uint64_t id = first && first_handle ? first_handle : one_in(first ? 8 : 2) ? 0 : pick_handle(input, *at, shape->low);
        bool initializes = first && op_of(&input->nodes[*at])->flags & BIST_INITIALIZES;
        wanted_group = op_of(&input->nodes[*at])->group;
        if (!id && shape->kind == BIST_HANDLE && !(id = insert_maker(input, at, shape->low, depth, !initializes))) {
            if (!(shape->flags & BIST_NULLABLE))
                return false;
            input->nodes[child_at(input, *at, n)].flags |= IS_NULL;
        }
        input->nodes[child_at(input, *at, n)].value = id;
        first = false;
    }
    return true;
}

/* Inserts a call, with what it needs, and moves *at past it. Returns its id, or 0. */
static uint64_t insert_call(struct input *input, unsigned *at, unsigned index, uint64_t first_handle, unsigned depth) {
    const struct bist_op *op = &bist_table.ops[index];
    for (unsigned i = 0; i < op->setups && !depth; i++) {
        unsigned setup = bist_table.setups[op->first_setup + i];
        if (bist_table.ops[setup].kind == BIST_STDIN ? *at == 0 : below(op->setups + 2) < (bist_table.ops[setup].kind == BIST_ASSIGN ? 1u : 3u))
            insert_call(input, at, setup, 0, 1);
    }
    fresh.count = fresh.used = 0;
    bool borrowed = boundary_step < 0 && !one_in(3) && borrow_call(&fresh, index);
    if (call_count(input) >= MOST_CALLS || !(borrowed || generate_fresh(op->shape, 0, op->kind == BIST_DECLARE && op->flags & BIST_NEEDS_INIT && !one_in(4))))
        return 0;
    uint64_t id = fresh.nodes[0].value = unused_id(input);
    fresh.nodes[0].size = 0;
    if (!graft(input, *at, *at, &fresh, 0, fresh.count))
        return 0;
    if (!connect(input, at, first_handle, depth)) {
        remove_nodes(input, *at, after(input, *at));
        return 0;
    }
    *at = after(input, *at);
    return id;
}

static void generate_input(struct input *input, unsigned op) {
    unsigned at = 0;
    input->count = input->used = 0;
    insert_call(input, &at, op, 0, 0);
}

/* Ends an input as a careful caller would: by destroying each handle that is its own. */
static bool append_cleanup(struct input *input) {
    unsigned before = input->count, at = input->count;
    if (!before || input->nodes[call_around(input, before - 1)].flags & DID_EXIT || is_doubtful(input, false))
        return false;
    for (unsigned call = 0; call < before; call = after(input, call)) {
        const struct node *node = &input->nodes[call];
        struct kin *member = node->flags & MADE_HANDLE ? kin_of(node->value) : NULL;
        if (!member || member->borrowed || member->destroyed || member->uninitialized || op_of(node)->kind == BIST_DECLARE)
            continue;
        int op = pick_op(DESTROYER, op_of(node)->makes, 0);
        if (op >= 0 && !(bist_table.ops[op].flags & BIST_INTERNAL))
            insert_call(input, &at, (unsigned)op, node->value, 1);
    }
    return input->count > before;
}
