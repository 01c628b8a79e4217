/* A hash of what a test of the run at hand would check. The limits are those of show.h and of package render. */

#define MOST_IN_VIEW 32
#define DEEPEST_VIEW 12
#define LONGEST_ROW 16
#define LONGEST_OUTPUT 1800

static bool digesting, is_changed;
static uint64_t digest;
static uint64_t handle_digests[MOST_CALLS]; /* only the last state of each is checked */
static const void *in_view[MOST_IN_VIEW], *addresses[4 * MOST_IN_VIEW];
static unsigned in_view_count, address_count;

static void mix(uint64_t value) { digest = (digest ^ digest >> 29 ^ value) * 0x9E3779B97F4A7C15u + 1; }

static void mix_bytes(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        mix(((const unsigned char *)bytes)[i]);
}

static uint64_t hash_of(const void *bytes, size_t size) {
    uint64_t hash = size, eight;
    size_t at = 0;
    for (; at + 8 <= size; at += 8)
        hash = (hash ^ hash >> 29 ^ *(uint64_t *)memcpy(&eight, (const char *)bytes + at, 8)) * 0x9E3779B97F4A7C15u;
    for (; at < size; at++)
        hash = (hash ^ hash >> 29 ^ ((const unsigned char *)bytes)[at]) * 0x9E3779B97F4A7C15u;
    return hash;
}

static size_t known_room(const void *pointer) {
    size_t room = bist_room(-1, pointer);
    return room >> 30 ? 0 : room;
}

static void mix_string(const char *text, size_t most) {
    mix(!text);
    if (text)
        mix_bytes(text, strnlen(text, MIN(most, bist_room(-1, text))));
}

void bist_saw(double number) {
    if (digesting)
        mix(bits_of(number));
}

void bist_saw_bytes(const volatile void *bytes, long size) {
    if (digesting && size < 0)
        mix_string((const char *)bytes, 64);
    else if (digesting && bytes)
        mix_bytes((const void *)bytes, MIN(MIN((size_t)size, 64), bist_room(-1, (const void *)bytes)));
}

/* Standard output and standard error. */
static struct output {
    uint64_t hash, size;
} outputs[2];

static ssize_t take_output(void *cookie, const char *bytes, size_t size) {
    struct output *output = cookie;
    for (size_t i = 0; i < size; i++)
        output->hash = (output->hash ^ (unsigned char)bytes[i]) * 0x100000001B3u + 1;
    output->size += size;
    return (ssize_t)size;
}

static FILE *open_output(struct output *output) {
    FILE *stream = fopencookie(output, "w", (cookie_io_functions_t){.write = take_output});
    setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

static void mix_outputs(void) {
    for (unsigned i = 0; i < COUNT_OF(outputs); i++)
        mix(outputs[i].size > LONGEST_OUTPUT ? 0 : outputs[i].hash);
}

static unsigned place_in_view(const void *address) {
    unsigned place = in_view_count;
    while (place && in_view[place - 1] != address)
        place--;
    return place;
}

static void mix_value(const struct bist_view *view, const char *at, uint64_t count, unsigned depth);

static void mix_members(const struct bist_view *view, const char *at, unsigned depth) {
    for (const struct bist_viewed_member *member = &bist_table.viewed_members[view->first], *end = member + view->count; member < end; member++) {
        uint64_t count = member->count_size ? 0 : LONGEST_ROW, bits = 0;
        memcpy(&count, at + member->count_offset, MIN(member->count_size, sizeof count));
        memcpy(&bits, at + member->offset, MIN((member->shift + member->bits + 7) / 8, sizeof bits));
        if (member->bits)
            mix(bits >> member->shift << (64 - MIN(member->bits, 64)));
        else
            mix_value(&bist_table.views[member->view], at + member->offset, count, depth + 1);
    }
}

static void mix_value(const struct bist_view *view, const char *at, uint64_t count, unsigned depth) {
    const struct bist_view *target = &bist_table.views[view->target];
    size_t room = view->size;
    if (view->is_pointer) {
        memcpy(&at, at, sizeof at);
        mix(!at);
        room = !at || view->kind == BIST_ADDRESS ? 0 : view->kind == BIST_ROW && !depth ? known_room(at) : bist_room(-1, at);
    }
    if (!at || depth > DEEPEST_VIEW)
        return;
    if (view->kind == BIST_NUMBER) {
        mix_bytes(at, MIN(room, 8));
    } else if (view->kind == BIST_STRING || view->kind == BIST_CHARS) {
        mix_string(at, MIN(room, depth ? 60 : 2000));
    } else if (view->kind == BIST_STRUCT) {
        mix_members(view, at, depth);
    } else if (view->kind == BIST_ROW) {
        for (unsigned i = 0; i < MIN(MIN(count, LONGEST_ROW), room / target->size); i++)
            mix_value(target, at + i * target->size, LONGEST_ROW, depth);
    } else if (view->kind == BIST_LINK && room >= target->size && in_view_count < MOST_IN_VIEW && !place_in_view(at)) {
        in_view[in_view_count++] = at;
        mix_members(target, at, depth);
    } else if (view->kind != BIST_UNSEEN && address_count < COUNT_OF(addresses)) {
        addresses[address_count++] = at;
    }
}

static void mix_view(unsigned view, const void *at) {
    in_view_count = address_count = 0;
    mix_value(&bist_table.views[view], at, LONGEST_ROW, 0);
    for (unsigned i = 0; i < address_count; i++)
        mix(place_in_view(addresses[i]));
}

static void digest_handle(uint64_t id, unsigned view, const void *at) {
    uint64_t others = digest;
    digest = 0;
    mix_view(view, at);
    handle_digests[id % MOST_CALLS] = digest;
    digest = others;
}

static void digest_buffer(const struct input *input, const struct node *node, const char *pointer) {
    const struct bist_shape *shape = shape_of(node), *element = &bist_table.shapes[shape->element];
    if (shape->flags & BIST_TERMINATED)
        mix_string(pointer, 2000);
    else if (shape->kind == BIST_BYTES && element->kind == BIST_INT)
        mix(hash_of(pointer, length_of(input, node) * element->size));
    else
        for (unsigned i = 0; i < MIN(length_of(input, node), LONGEST_ROW); i++)
            mix_view(element->view, pointer + i * element->size);
}

static void digest_argument(const struct input *input, const struct node *node, const struct node *call, void *argument) {
    const struct bist_shape *shape = shape_of(node), *element = &bist_table.shapes[shape->element];
    if (node->flags & (IS_NULL | WAS_FREED) || !(shape->flags & BIST_WRITABLE) || op_of(call)->flags & (BIST_ALONE | BIST_DESTROYS))
        return;
    const char *pointer = *(const char **)argument;
    if (shape->kind == BIST_HANDLE)
        digest_handle(node->value, shape->view, argument);
    else if (shape->kind == BIST_VARIABLE)
        mix_view(shape->view, pointer);
    else if (shape->kind == BIST_LENGTH)
        mix_view(element->view, pointer);
    else if (shape->kind == BIST_BYTES || shape->kind == BIST_LIST)
        digest_buffer(input, node, pointer);
}

static void digest_call(const struct input *input, unsigned index, void **arguments, const char *result) {
    const struct node *call = &input->nodes[index];
    if (op_of(call)->kind != BIST_FUNCTION)
        return;
    if (op_of(call)->flags & BIST_RETURNS_MADE)
        digest_handle(call->value, shape_of(call)->view, result);
    else
        mix_view(shape_of(call)->view, result);
    EACH_CHILD(child, input, index) digest_argument(input, &input->nodes[child], call, *arguments++);
}

static void start_digest(void) {
    digest = 0;
    memset(outputs, 0, sizeof outputs);
    memset(handle_digests, 0, sizeof handle_digests);
    memset(bist_counts + SLOTS, 0, bist_table.nudge_count);
}

static void end_digest(void) {
    for (const struct bist_viewed_global *global = bist_table.globals; global->place; global++)
        mix_view(global->view, *global->place);
    for (unsigned i = 0; i < MOST_CALLS; i++)
        mix(handle_digests[i]);
}
