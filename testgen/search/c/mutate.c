/* Random changes to an input, some of them guided by the comparisons of a traced run. */

#define LONGEST_SEQUENCE 14

static uint64_t swapped(uint64_t value, unsigned size) { return __builtin_bswap64(value) >> (64 - 8 * size); }

/* A random one of the places where some bytes occur in a node, or -1. */
static int find_bytes(struct input *input, const struct node *node, const void *sought, unsigned size) {
    const unsigned char *bytes = bytes_of(input, node), *found;
    unsigned start = below(node->size + 1);
    if (!(found = memmem(bytes + start, node->size - start, sought, size)))
        found = memmem(bytes, node->size, sought, size);
    return found ? (int)(found - bytes) : -1;
}

static bool resize(struct input *input, unsigned index, uint64_t length) {
    static unsigned char filler[MOST_BYTES];
    struct node *node = &input->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    if (length > shape->most)
        return false;
    if (shape->kind == BIST_LIST) {
        length -= length && shape->flags & BIST_ARGUMENTS;
        for (; node->children > MAX(length, shape->least); node->children--)
            remove_nodes(input, child_at(input, index, node->children - 1u), after(input, index));
        for (unsigned end; node->children < length; node->children++)
            if (end = after(input, index), !generate_fresh(shape->element, 2, false) || !graft(input, end, end, &fresh, 0, fresh.count))
                return false;
        node->flags &= node->children ? ~(unsigned)IS_NULL : ~0u;
        return true;
    }
    unsigned size = (unsigned)length * element_size(shape);
    node->value = 0;
    if (size <= node->size)
        return node->size = size, true;
    if (shape->flags & BIST_ROOM)
        return node->value = length - node->size / element_size(shape), true;
    memset(filler, shape->flags & BIST_CHARACTERS ? 'a' : 0, size - node->size);
    return splice_bytes(input, node, node->size, 0, filler, size - node->size);
}

static bool replace_hexadecimal(struct input *input, struct node *node, uint64_t from, uint64_t to) {
    char old[20], new[20];
    unsigned old_size = (unsigned)sprintf(old, "%llx", (unsigned long long)from);
    unsigned new_size = (unsigned)sprintf(new, "%0*llX", (int)old_size, (unsigned long long)to);
    for (unsigned i = 0, start = below(node->size); old_size > 1 && i < node->size; i++) {
        unsigned at = (start + i) % node->size;
        if (at + old_size <= node->size && !strncasecmp((char *)bytes_of(input, node) + at, old, old_size))
            return splice_bytes(input, node, at, old_size, new, new_size);
    }
    return false;
}

/* Puts `to` where the node has `from`: as a number, in either byte order, as digits, or as its length. */
static bool replace_operand(struct input *input, unsigned index, const struct bist_site *site, uint64_t from, uint64_t to) {
    struct node *node = &input->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    bool is_real = site->kind == BIST_REAL_PAIR;
    char old[40], new[40];
    int at;
    if (shape->kind == BIST_INT || shape->kind == BIST_REAL) {
        if (is_real && shape->kind == BIST_INT && fabs(real_of(from)) + fabs(real_of(to)) < 1e18)
            from = (uint64_t)(int64_t)real_of(from), to = (uint64_t)(int64_t)real_of(to);
        return !((node->value ^ from) & mask_of(shape->kind == BIST_REAL ? 8 : MIN(shape->size, site->size))) && (node->value = legal_value(shape, to), true);
    }
    if (shape->kind != BIST_BYTES && shape->kind != BIST_LIST)
        return false;
    if (!is_real && length_of(input, node) == from && (shape->kind == BIST_LIST || one_in(2)))
        return resize(input, index, to);
    if (shape->kind == BIST_LIST)
        return false;
    if (shape->flags & BIST_CHARACTERS || one_in(4)) {
        int old_size = is_real ? sprintf(old, "%g", real_of(from)) : sprintf(old, "%lld", (long long)from);
        int new_size = is_real ? sprintf(new, "%.17g", real_of(to)) : sprintf(new, "%lld", (long long)to);
        if ((at = find_bytes(input, node, old, (unsigned)old_size)) >= 0 && (old_size > 2 || from < 32 || one_in(2)))
            return splice_bytes(input, node, (unsigned)at, (unsigned)old_size, new, (unsigned)new_size);
        if (!is_real && shape->flags & BIST_CHARACTERS && (from > 255 || one_in(4)) && replace_hexadecimal(input, node, from, to))
            return true;
    }
    if (is_real && element_size(shape) == 4) {
        float narrow[2] = {(float)real_of(from), (float)real_of(to)};
        return (at = find_bytes(input, node, &narrow[0], 4)) >= 0 && splice_bytes(input, node, (unsigned)at, 4, &narrow[1], 4);
    }
    for (unsigned size = 1; size <= 8; size = size == 4 ? 8 : size + 1) {
        bool fits = (from <= mask_of(size) || (uint64_t)sign_extended(from, size) == from) && (to <= mask_of(size) || (uint64_t)sign_extended(to, size) == to);
        for (unsigned turn = 0, order = below(2); fits && turn < 2; turn++, order ^= 1) {
            uint64_t sought = order ? swapped(from, size) : from, put = order ? swapped(to, size) : to;
            /* A zero may be the terminator, or lie past the end. */
            if (!from && one_in(shape->flags & BIST_TERMINATED ? 1 : 4))
                return splice_bytes(input, node, shape->flags & BIST_TERMINATED ? length_of(input, node) : node->size, 0, &put, size);
            if ((at = find_bytes(input, node, &sought, size)) >= 0)
                return splice_bytes(input, node, (unsigned)at, size, &put, size);
        }
    }
    return false;
}

static bool replace_text(struct input *input, struct node *node, const struct text_pair *pair, unsigned side) {
    const unsigned char *old = pair->bytes[side], *new = pair->bytes[!side];
    if (shape_of(node)->kind != BIST_BYTES)
        return false;
    for (unsigned size = pair->size[side];; size--) {
        /* What was compared may reach past the bytes that are given. */
        bool at_end = size <= node->size && !memcmp(bytes_of(input, node) + node->size - size, old, size);
        int at = size && size == pair->size[side] && !(at_end && one_in(2)) ? find_bytes(input, node, old, size) : at_end ? (int)(node->size - size) : -1;
        if (at >= 0) {
            unsigned removed = one_in(4) ? MIN(pair->size[!side], node->size - (unsigned)at) : size;
            return splice_bytes(input, node, !size && one_in(3) ? 0 : (unsigned)at, !size ? 0 : removed, new, pair->size[!side]);
        }
        if (!size || (pair->terminated && !one_in(8)))
            return false;
    }
}

/* The comparisons of the input that is being changed. */
static struct pair hints[MOST_PAIRS];
static struct text_pair text_hints[MOST_TEXT_PAIRS];
static unsigned hint_count, text_hint_count;

static void take_hints(struct input *input) {
    trace(true);
    run(input);
    memcpy(hints, pairs, (hint_count = pair_count) * sizeof *pairs);
    memcpy(text_hints, text_pairs, (text_hint_count = text_pair_count) * sizeof *text_pairs);
    trace(false);
}

static bool follow_hint(struct input *input, unsigned index) {
    if (text_hint_count && one_in(3))
        return replace_text(input, &input->nodes[index], &text_hints[below(text_hint_count)], below(2));
    for (unsigned tries = 0; hint_count && tries < 4; tries++) {
        const struct pair *hint = &hints[below(hint_count)];
        const struct bist_site *site = &bist_table.sites[hint->site];
        uint64_t nudge = site->relation > BIST_NE ? (uint64_t)below(3) - 1 : 0;
        const struct bist_shape *shape = shape_of(&input->nodes[index]);
        /* The operand may be this number plus another. */
        if (shape->kind == BIST_INT && site->kind != BIST_REAL_PAIR && one_in(3)) {
            uint64_t gap = hint->right - hint->left + nudge;
            input->nodes[index].value = legal_value(shape, input->nodes[index].value + (one_in(2) ? gap : -gap));
            return true;
        }
        if (one_in(4) ? replace_operand(input, index, site, hint->right, hint->left + nudge) : replace_operand(input, index, site, hint->left, hint->right + nudge))
            return true;
    }
    return false;
}

static void repeat_bytes(struct input *input, struct node *node, unsigned at, unsigned size, unsigned times) {
    static unsigned char repeated[MOST_BYTES];
    times = MIN(times, MOST_BYTES / 8 / size);
    for (unsigned i = 0; i < times; i++)
        memcpy(repeated + i * size, bytes_of(input, node) + at, size);
    splice_bytes(input, node, at, 0, repeated, times * size);
}

static void mutate_bytes(struct input *input, unsigned index) {
    struct node *node = &input->nodes[index];
    const struct bist_shape *shape = shape_of(node), *element = &bist_table.shapes[shape->element];
    unsigned unit = element->size, count = node->size / unit, at = below(count) * unit, gap = below(count + 1) * unit;
    unsigned size = count ? (1 + skewed(count - at / unit)) * unit : 0;
    unsigned char *bytes = bytes_of(input, node);
    char piece[LONGEST_PIECE];
    const struct node *other;
    if (shape->flags & BIST_ROOM && !(shape->flags & BIST_GUESSED) && !one_in(3)) {
        unsigned most = shape->most - count, old = (unsigned)node->value;
        unsigned room = one_in(2) ? old + below(9) - 4 : one_in(2) ? below(old + 1) : skewed(MIN(most, 4096) + 1);
        node->value = MIN(room, most);
        return;
    }
    switch (count ? below(18) : 0) {
    case 0:
    case 1:
        splice_bytes(input, node, one_in(3) ? node->size : gap, 0, piece, pick_piece(shape, piece));
        break;
    case 2:
        size = pick_piece(shape, piece);
        splice_bytes(input, node, at, MIN(size, node->size - at), piece, size);
        break;
    case 3:
    case 4:
        splice_bytes(input, node, at, size, "", 0);
        break;
    case 5:
    case 6:
        bytes[below(node->size)] ^= (unsigned char)(1 << below(8));
        break;
    case 7:
    case 8:
        store_number(element, bytes + at, unit == 1 && one_in(2) ? pick_character() : pick_number(element, element->kind == BIST_INT ? bytes[at] : 0));
        break;
    case 9:
        bytes[below(node->size)] = (unsigned char)below(256);
        break;
    case 10:
        bytes[at] = (unsigned char)(bytes[at] + below(17) - 8);
        break;
    case 11:
        splice_bytes(input, node, gap, one_in(2) ? MIN(size, node->size - gap) : 0, bytes + at, size);
        break;
    case 12:
        repeat_bytes(input, node, at, size, one_in(8) ? 1u << below(12) : 1 + below(6));
        break;
    case 13:
        node->size = gap;
        break;
    case 14:
    case 15:
        if ((other = pick_kept_bytes())) {
            unsigned from = one_in(2) ? 0 : below(other->size), length = one_in(2) ? other->size - from : 1 + below(other->size - from);
            splice_bytes(input, node, gap, one_in(3) ? node->size - gap : 0, bytes_of(&lender, other) + from, length);
        }
        break;
    case 16:
        piece[0] = (char)pick_character();
        memset(piece + 1, 0, 15);
        splice_bytes(input, node, gap, 0, piece, unit);
        break;
    default: {
        unsigned width = 2u << below(3);
        uint64_t value = one_in(2) && bist_table.integer_count ? bist_table.integers[below(bist_table.integer_count)] : one_in(2) ? node->size : (uint64_t)below(3) - 1;
        value = one_in(2) ? swapped(value, width) : value;
        splice_bytes(input, node, at, MIN(width, node->size - at), &value, width);
    }
    }
}

static void regenerate(struct input *input, unsigned index) {
    if (generate_fresh(input->nodes[index].shape, 1 + (call_around(input, index) + 1 != index && one_in(2)), false))
        graft(input, index, after(input, index), &fresh, 0, fresh.count);
}

static void mutate_handle(struct input *input, unsigned index) {
    unsigned call = call_around(input, index), offset = index - call;
    const struct bist_shape *shape = shape_of(&input->nodes[index]);
    uint64_t id = one_in(2) ? pick_handle(input, call, shape->low) : insert_maker(input, &call, shape->low, 0, true);
    if (id)
        input->nodes[call + offset] = (struct node){.shape = input->nodes[call + offset].shape, .value = id};
}

/* The value of another number of the input: many conditions relate two. */
static uint64_t sibling_value(const struct input *input, const struct node *node) {
    const struct node *other = &input->nodes[below(input->count)];
    return shape_of(other)->kind == shape_of(node)->kind ? legal_value(shape_of(node), other->value) : pick_number(shape_of(node), node->value);
}

static void mutate_node(struct input *input, unsigned index) {
    struct node *node = &input->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    if (shape->flags & BIST_NULLABLE && !(node->flags & IS_NULL) && one_in(shape->kind == BIST_BYTES ? 60 : 10)) {
        remove_nodes(input, index + 1, after(input, index));
        *node = (struct node){.shape = node->shape, .flags = IS_NULL};
    } else if (is_handle(node)) {
        mutate_handle(input, index);
    } else if (shape->kind == BIST_CALL) {
        if (op_of(node)->flags & BIST_MAY_FAIL)
            node->size = one_in(6) ? 0 : one_in(3) ? node->size + 1 : 1 + skewed(one_in(2) ? 8 : 48);
    } else if (shape->kind == BIST_LENGTH) {
        node->value = shape->flags & BIST_SIGNED && one_in(4);
    } else if (node->flags & IS_NULL || shape->kind == BIST_CHOICE || shape->kind == BIST_RECORD || one_in(24)) {
        regenerate(input, index);
    } else if (one_in(shape->kind == BIST_INT ? 3 : 4) && follow_hint(input, index)) {
    } else if (shape->kind == BIST_BYTES) {
        mutate_bytes(input, index);
    } else if (shape->kind != BIST_LIST) {
        node->value = one_in(6) ? sibling_value(input, node) : pick_number(shape, node->value);
    } else if (node->children > shape->least && one_in(2)) {
        unsigned child = child_at(input, index, below(node->children));
        remove_nodes(input, child, after(input, child));
        node->children--;
    } else if (node->children < shape->most) {
        resize(input, index, length_of(input, node) + 1);
    }
}

/* A call that has to do with another: on the same handle, on its result, or giving it an input. */
static void insert_related(struct input *input, unsigned call) {
    const struct node *node = &input->nodes[call];
    const struct bist_op *op = op_of(node);
    unsigned at = one_in(2) ? call : one_in(2) ? after(input, call) : input->count;
    uint64_t type = 0, handle = 0;
    if (op->setups && one_in(2)) {
        insert_call(input, &call, bist_table.setups[op->first_setup + below(op->setups)], 0, 1);
        return;
    }
    if (op->flags & BIST_ALONE)
        return;
    EACH_CHILD(child, input, call) {
        if (shape_of(&input->nodes[child])->kind == BIST_HANDLE && (!type || one_in(3)))
            type = shape_of(&input->nodes[child])->low, handle = input->nodes[child].value;
    }
    if (op->makes && (!type || one_in(2)))
        type = op->makes, handle = node->value, at = MAX(at, after(input, call));
    int chosen = type ? pick_op(one_in(5) ? FEEDER : USER, type, 0) : -1;
    /* A function that a struct is made for is mostly called again and again. */
    if (op->kind == BIST_FUNCTION && op->group && !(op->flags & BIST_INITIALIZES) && one_in(3))
        chosen = (int)(op - bist_table.ops);
    if (chosen < 0)
        chosen = one_in(2) ? (int)targets[below(target_count)] : (int)below(bist_table.op_count), handle = 0;
    if (handle && one_in(3))
        insert_feeds(input, &at, type, handle, 0);
    if (!(bist_table.ops[chosen].flags & BIST_ALONE))
        insert_call(input, &at, (unsigned)chosen, handle, 0);
}

static void repeat_call(struct input *input, unsigned call, unsigned times) {
    unsigned end = after(input, call);
    fresh.count = fresh.used = 0;
    if (op_of(&input->nodes[call])->flags & BIST_ALONE || !graft(&fresh, 0, 0, input, call, end))
        return;
    for (unsigned calls = call_count(input); times-- && calls++ < MOST_CALLS;) {
        fresh.nodes[0].value = unused_id(input);
        graft(input, end, end, &fresh, 0, fresh.count);
    }
}

/* Makes a call's handle in another way, for all who use it. */
static void replace_maker(struct input *input, unsigned call) {
    uint64_t old = input->nodes[call].value, type = op_of(&input->nodes[call])->makes, id = type ? insert_maker(input, &call, type, 0, true) : 0;
    if (!id)
        return;
    remove_nodes(input, call, after(input, call));
    for (unsigned i = call; i < input->count; i++)
        if (is_handle(&input->nodes[i]) && input->nodes[i].value == old)
            input->nodes[i].value = id;
}

static void mutate_calls(struct input *input) {
    unsigned calls = call_count(input), call = call_at(input, one_in(3) ? calls - 1 : below(calls));
    switch (calls > LONGEST_SEQUENCE && one_in(2) ? 0 : below(10)) {
    case 0:
        if (calls > 1)
            remove_nodes(input, call, after(input, call));
        break;
    case 1:
        repeat_call(input, call, one_in(6) ? below(MOST_CALLS) : 1);
        break;
    case 2:
        replace_maker(input, call);
        break;
    case 3:
        if (one_in(2))
            append_cleanup(input);
        break;
    default:
        insert_related(input, call);
    }
}

static unsigned weight_of(const struct node *node) {
    const struct bist_shape *shape = shape_of(node);
    if (shape->kind == BIST_BYTES)
        return shape->flags & BIST_ROOM ? 4 : 8 + MIN(node->size, 24);
    return shape->kind == BIST_INT || shape->kind == BIST_REAL ? 5 : shape->kind == BIST_CALL ? (op_of(node)->flags & BIST_MAY_FAIL ? 3 : 0)
           : shape->kind == BIST_LENGTH ? !!(shape->flags & BIST_SIGNED) : 2;
}

static void mutate(struct input *input) {
    const struct bist_op *last = op_of(&input->nodes[call_around(input, input->count - 1)]);
    for (unsigned changes = 1 + skewed(8); changes-- && input->count;) {
        unsigned total = 0, index = 0;
        for (unsigned i = 0; i < input->count; i++)
            total += weight_of(&input->nodes[i]);
        if (!total || ((!(last->flags & BIST_ALONE) || last->setups) && one_in(bist_table.op_count > 1 ? 4 : 12))) {
            mutate_calls(input);
            continue;
        }
        for (unsigned left = below(total); left >= weight_of(&input->nodes[index]); index++)
            left -= weight_of(&input->nodes[index]);
        mutate_node(input, index);
    }
}
