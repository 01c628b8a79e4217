/* Editing an input. An edit that does not fit returns false and changes nothing. */

static void copy_input(struct input *to, const struct input *from) {
    to->count = from->count;
    to->used = from->used;
    memcpy(to->nodes, from->nodes, from->count * sizeof *from->nodes);
    memcpy(to->bytes, from->bytes, from->used);
}

/* The index that follows a node and all below it. */
static unsigned after(const struct input *input, unsigned index) {
    for (unsigned open = 1; open; index++)
        open += input->nodes[index].children - 1u;
    return index;
}

#define EACH_CALL(call, input) for (unsigned call = 0; call < (input)->count; call = after(input, call))
#define EACH_CHILD(child, input, parent) \
    for (unsigned child = (parent) + 1, child##_left = (input)->nodes[parent].children; child##_left--; child = after(input, child))

static unsigned child_at(const struct input *input, unsigned parent, unsigned n) {
    unsigned child = parent + 1;
    while (n--)
        child = after(input, child);
    return child;
}

static unsigned call_count(const struct input *input) {
    unsigned count = 0;
    EACH_CALL(call, input) count++;
    return count;
}

static unsigned call_at(const struct input *input, unsigned n) { return child_at(input, (unsigned)-1, n); }

static unsigned call_around(const struct input *input, unsigned index) {
    while (shape_of(&input->nodes[index])->kind != BIST_CALL)
        index--;
    return index;
}

/* Drops the bytes that no node has any more. */
static void compact(struct input *input) {
    static unsigned char bytes[MOST_BYTES];
    unsigned used = 0;
    for (struct node *node = input->nodes; node < input->nodes + input->count; node++)
        if (shape_of(node)->kind == BIST_BYTES) {
            memcpy(bytes + used, input->bytes + node->at, node->size);
            node->at = used;
            used += node->size;
        }
    memcpy(input->bytes, bytes, input->used = used);
}

static unsigned char *bytes_of(struct input *input, const struct node *node) { return input->bytes + node->at; }

/* Replaces `removed` of a node's bytes, at an offset. The new bytes may lie in the input. */
static bool splice_bytes(struct input *input, struct node *node, unsigned offset, unsigned removed, const void *added, unsigned size) {
    static unsigned char joined[MOST_BYTES];
    const struct bist_shape *shape = shape_of(node);
    unsigned unit = element_size(shape), tail = node->size - offset - removed;
    if ((size_t)offset + size + tail > MOST_BYTES)
        return false;
    unsigned total = MIN(offset + size + tail, shape->most * unit) / unit * unit;
    if (total == node->size && size == removed) {
        memmove(bytes_of(input, node) + offset, added, size);
        return true;
    }
    memcpy(joined, bytes_of(input, node), offset);
    memcpy(joined + offset, added, size);
    memcpy(joined + offset + size, bytes_of(input, node) + offset + removed, tail);
    if (total > node->size) {
        if (input->used + total > MOST_BYTES)
            compact(input);
        if (input->used + total > MOST_BYTES)
            return false;
        node->at = input->used;
        input->used += total;
    }
    memcpy(bytes_of(input, node), joined, node->size = total);
    node->flags &= ~(unsigned)IS_NULL;
    return true;
}

static void remove_nodes(struct input *input, unsigned from, unsigned to) {
    memmove(input->nodes + from, input->nodes + to, (input->count - to) * sizeof *input->nodes);
    input->count -= to - from;
}

/* Puts a run of another input's nodes in place of a run of this one's. */
static bool graft(struct input *input, unsigned from, unsigned to, const struct input *source, unsigned first, unsigned end) {
    unsigned count = end - first, bytes = 0;
    for (unsigned i = first; i < end; i++)
        bytes += shape_of(&source->nodes[i])->kind == BIST_BYTES ? source->nodes[i].size : 0;
    if (input->used + bytes > MOST_BYTES)
        compact(input);
    if (input->count - (to - from) + count > MOST_NODES || input->used + bytes > MOST_BYTES)
        return false;
    memmove(input->nodes + from + count, input->nodes + to, (input->count - to) * sizeof *input->nodes);
    input->count += count - (to - from);
    for (unsigned i = 0; i < count; i++) {
        struct node *node = &input->nodes[from + i];
        *node = source->nodes[first + i];
        if (shape_of(node)->kind == BIST_BYTES) {
            memcpy(input->bytes + input->used, source->bytes + node->at, node->size);
            node->at = input->used;
            input->used += node->size;
        }
    }
    return true;
}

static bool is_handle(const struct node *node) { return shape_of(node)->kind == BIST_HANDLE || shape_of(node)->kind == BIST_VARIABLE; }

/* The elements of a buffer or a list, without any terminator. */
static unsigned length_of(const struct input *input, const struct node *node) {
    const struct bist_shape *shape = shape_of(node);
    if (node->flags & IS_NULL)
        return 0;
    if (shape->kind == BIST_LIST)
        return node->children + !!(shape->flags & BIST_ARGUMENTS);
    if (shape->flags & BIST_TERMINATED)
        return (unsigned)strnlen((const char *)input->bytes + node->at, node->size);
    return MAX(node->size / element_size(shape) + (unsigned)node->value, shape->least);
}

/* A number's value as its shape allows it. */
static uint64_t legal_value(const struct bist_shape *shape, uint64_t value) {
    if (shape->kind == BIST_REAL) {
        double real = shape->size == 4 ? (double)(float)real_of(value) : real_of(value), low = real_of(shape->low), high = real_of(shape->high);
        return real < low ? shape->low : real > high || (isnan(real) && isfinite(high - low)) ? shape->high : bits_of(real);
    }
    if (shape->flags & BIST_LISTED) {
        for (unsigned i = 0; i < shape->count; i++)
            if (bist_table.values[shape->first + i] == value)
                return value;
        return bist_table.values[shape->first + value % shape->count];
    }
    value = shape->flags & BIST_SIGNED ? (uint64_t)sign_extended(value, shape->size) : value & mask_of(shape->size);
    uint64_t span = shape->high - shape->low;
    return value - shape->low <= span ? value : shape->low + (value - shape->low) % (span + 1);
}

/* How much there is to read in a test of this input. */
static unsigned bulk_of(const struct input *input) {
    unsigned bulk = 0;
    for (const struct node *node = input->nodes; node < input->nodes + input->count; node++) {
        unsigned kind = shape_of(node)->kind;
        bulk += kind == BIST_CALL ? 24 + (node->size ? 12 : 0) : kind == BIST_BYTES ? 2 + node->size : 2;
    }
    return bulk;
}

static size_t packed_size(const struct input *input) { return 8 + input->count * sizeof *input->nodes + input->used; }

static void pack(unsigned char *to, const struct input *input) {
    memcpy(to, input, 8 + input->count * sizeof *input->nodes);
    memcpy(to + 8 + input->count * sizeof *input->nodes, input->bytes, input->used);
}

static void unpack(struct input *input, const unsigned char *from) {
    memcpy(input, from, 8);
    memcpy(input->nodes, from + 8, input->count * sizeof *input->nodes);
    memcpy(input->bytes, from + 8 + input->count * sizeof *input->nodes, input->used);
}

struct record {
    uint32_t kind, input_size, extra_size;
    const unsigned char *input;
};

static bool next_given(struct record *record) {
    const unsigned char *at = record->input ? record->input + record->input_size + record->extra_size : exchange->given;
    if (at >= exchange->given + exchange->given_size || exchange->stop)
        return false;
    memcpy(record, at, 3 * sizeof(uint32_t));
    record->input = at + 3 * sizeof(uint32_t);
    return true;
}

#define EACH_GIVEN(name) for (struct record name = {0}; next_given(&name);)

static void put_record(enum record_kind kind, struct input *input, const void *extra, size_t extra_size) {
    compact(input);
    uint32_t head[3] = {kind, (uint32_t)packed_size(input), (uint32_t)extra_size};
    unsigned char *at = exchange->kept + exchange->kept_size;
    if (exchange->kept_size + sizeof head + head[1] + extra_size > RECORD_AREA)
        return;
    memcpy(at, head, sizeof head);
    pack(at + sizeof head, input);
    memcpy(at + sizeof head + head[1], extra, extra_size);
    exchange->kept_size += sizeof head + head[1] + extra_size;
}
