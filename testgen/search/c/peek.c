/* Looking into the state behind a handle, for a change to the code that shows in no result.
 *
 * The state is seen after the last call that takes such a handle. A run without a change keeps a copy; a run with one
 * looks for the first number that differs from it, which a test can then check. */

struct peek {
    uint32_t call, state, offset; /* the call's id, or 0 for no peek */
};

static struct copy {
    unsigned char *bytes, *is_number;
    bool is_taken;
} *copies; /* by state */
static unsigned state_count;
static enum { NOT_PEEKING, COPYING, COMPARING, UNMASKING } peeking;
static const struct node *peeked_handle;
static struct peek difference;

static void start_peeking(void) {
    while (bist_table.states[state_count].handle)
        state_count++;
    copies = zeroed(state_count * sizeof *copies);
    for (unsigned i = 0; i < state_count; i++) {
        const struct bist_state *state = &bist_table.states[i];
        copies[i] = (struct copy){zeroed(state->size), zeroed(state->size), false};
        for (const struct bist_stretch *stretch = &bist_table.stretches[state->first], *end = stretch + state->count; stretch < end; stretch++)
            memset(copies[i].is_number + stretch->start, true, stretch->size);
    }
}

static bool has_state(const struct node *argument) {
    for (unsigned i = 0; i < state_count && shape_of(argument)->kind == BIST_HANDLE && !(argument->flags & IS_NULL); i++)
        if (bist_table.states[i].handle == shape_of(argument)->low && shape_of(argument)->flags & BIST_WRITABLE)
            return true;
    return false;
}

static void choose_peeked_handle(const struct input *input) {
    peeked_handle = NULL;
    difference.call = 0;
    for (unsigned i = 0; peeking == COPYING && i < state_count; i++)
        copies[i].is_taken = false;
    EACH_CALL(call, input) {
        const struct node *node = &input->nodes[call];
        if (peeking && node->children && op_of(node)->kind == BIST_FUNCTION && !(op_of(node)->flags & BIST_DESTROYS) && has_state(node + 1))
            peeked_handle = node + 1;
    }
}

static void compare_state(unsigned index, const unsigned char *bytes) {
    struct copy *copy = &copies[index];
    for (unsigned size = bist_table.states[index].size, start = 0; start < size; start += 256) {
        unsigned end = MIN(start + 256, size);
        if (!memcmp(bytes + start, copy->bytes + start, end - start))
            continue;
        for (unsigned at = start; at < end; at++) {
            if (bytes[at] == copy->bytes[at] || !copy->is_number[at] || copy->bytes[at] == BIST_UNSET_BYTE)
                continue;
            if (peeking == COMPARING) {
                difference = (struct peek){(uint32_t)peeked_handle[-1].value, index, at};
                return;
            }
            copy->is_number[at] = false; /* it varies by itself, as an address would */
        }
    }
}

/* Of the types that a pointer is cast to, the size of its block tells which it has. */
static void peek_into(const char *handle) {
    for (unsigned i = 0; i < state_count && !difference.call; i++) {
        const struct bist_state *state = &bist_table.states[i];
        const void *bytes = handle;
        if (state->handle != shape_of(peeked_handle)->low || known_room(handle) < (state->offset < 0 ? 1 : (size_t)state->offset + sizeof bytes))
            continue;
        if (state->offset >= 0)
            memcpy(&bytes, handle + state->offset, sizeof bytes);
        if (!bytes || known_room(bytes) != state->size)
            continue;
        if (peeking == COPYING)
            copies[i].is_taken = memcpy(copies[i].bytes, bytes, state->size);
        else if (copies[i].is_taken)
            compare_state(i, bytes);
    }
}
