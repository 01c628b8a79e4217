/* Running an input: building each call's arguments in blocks of their own, which the checks guard, and calling. */

#define LARGEST_VALUE 65536
#define ARGUMENT_ALIGNMENT 16u
#define MOST_OUTPUTS 64
#define LARGEST_OUTPUT 4096
#define FUEL_PER_RUN 20000 /* in sharpening, which repeats each input many times, a slow run counts as several */

static struct input *subject;
static unsigned padding;  /* elements to add on both sides of each buffer whose size is a guess */
static long fuel_limit, fuel_burnt;
static uint64_t work_done; /* a clock that is the same on every machine */
static bool harvesting, made_files;

static struct made {
    uint64_t id, type;
    void *handle;
} made[MOST_CALLS];
static unsigned made_count;
static void **variable; /* of the call at hand */

/* What calls have written, which other calls may well be able to read; and the user's own samples. */
static struct sample {
    unsigned size;
    unsigned char bytes[LARGEST_OUTPUT];
} samples[MOST_OUTPUTS];
static unsigned sample_count;

static void add_sample(const void *bytes, size_t size) {
    struct sample *sample = &samples[sample_count < MOST_OUTPUTS ? sample_count++ : below(MOST_OUTPUTS)];
    memcpy(sample->bytes, bytes, sample->size = (unsigned)MIN(size, LARGEST_OUTPUT));
}

static void *new_block(struct node *node, size_t size) {
    void *start = track(__real_calloc(1, size), size, node);
    blocks[block_count - 1].is_given = true;
    return start;
}

/* The id of a call that was removed may have gone to one that makes another type. */
static struct made *find_made(uint64_t id, uint64_t type) {
    for (unsigned i = made_count; i--;)
        if (made[i].id == id && made[i].type == type)
            return &made[i];
    return NULL;
}

static void store_pointer(void *to, const void *pointer) { memcpy(to, &pointer, sizeof pointer); }

static void store_number(const struct bist_shape *shape, void *to, uint64_t value) {
    if (shape->kind != BIST_REAL || shape->size == 8)
        memcpy(to, &value, MIN(shape->size, 8));
    else if (shape->size == 4)
        memcpy(to, &(float){(float)real_of(value)}, 4);
    else
        memcpy(to, &(long double){real_of(value)}, sizeof(long double));
}

static uint64_t paired_length(unsigned parent, const struct node *length) {
    uint64_t least = UINT32_MAX, mask = shape_of(length)->low;
    if (length->value)
        return (uint64_t)-1;
    EACH_CHILD(child, subject, parent) {
        if (mask & 1)
            least = MIN(least, length_of(subject, &subject->nodes[child]));
        mask >>= 1;
    }
    return least;
}

static bool build(unsigned index, unsigned parent, char *to);

static void build_bytes(struct node *node, char *to) {
    const struct bist_shape *shape = shape_of(node);
    size_t unit = element_size(shape), length = length_of(subject, node), given = MIN(node->size, length * unit);
    if (shape->flags & BIST_INLINE_ARRAY) {
        memcpy(to, bytes_of(subject, node), node->size);
    } else if (shape->flags & BIST_STREAM) {
        store_pointer(to, track_stream(bist_fdopen((int)bist_memory_file(bytes_of(subject, node), node->size), "r+")));
    } else {
        size_t margin = shape->flags & BIST_GUESSED ? padding : 0;
        length += (shape->flags & BIST_TERMINATED ? 1 + node->value : 0) + 2 * margin;
        store_pointer(to, memcpy((char *)new_block(node, length * unit) + margin * unit, bytes_of(subject, node), given));
    }
}

static bool build_list(unsigned index, char *to) {
    struct node *node = &subject->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    size_t unit = element_size(shape), extra = shape->flags & BIST_ARGUMENTS ? 2 : shape->flags & BIST_GUESSED ? MIN(padding, 256) : 0;
    size_t lead = shape->flags & BIST_GUESSED && shape->most > 1 ? extra : 0;
    char *element = to;
    if (!(shape->flags & BIST_INLINE_ARRAY))
        store_pointer(to, element = (char *)new_block(node, (lead + node->children + extra) * unit) + lead * unit);
    if (shape->flags & BIST_ARGUMENTS) {
        store_pointer(element, strcpy(new_block(NULL, sizeof "program"), "program"));
        element += unit;
    }
    EACH_CHILD(child, subject, index) {
        if (!build(child, index, element))
            return false;
        element += unit;
    }
    return true;
}

static bool build_record(unsigned index, char *to) {
    const struct bist_member *member = &bist_table.members[shape_of(&subject->nodes[index])->first];
    EACH_CHILD(child, subject, index) {
        for (unsigned bit = 0, at = member->shift; bit < member->bits; bit++, at++)
            to[member->offset + at / 8] |= (char)((subject->nodes[child].value >> bit & 1) << at % 8);
        if (!member->bits && !build(child, index, to + member->offset))
            return false;
        member++;
    }
    return true;
}

/* Returns false if the node names a handle that was not made, or is gone. */
static bool build(unsigned index, unsigned parent, char *to) {
    struct node *node = &subject->nodes[index];
    const struct bist_shape *shape = shape_of(node);
    if (node->flags & IS_NULL)
        return true;
    switch (shape->kind) {
    case BIST_BYTES:
        build_bytes(node, to);
        return true;
    case BIST_LIST:
        return build_list(index, to);
    case BIST_RECORD:
        return build_record(index, to);
    case BIST_CHOICE:
        store_pointer(to, *bist_table.choices[shape->first + node->value]);
        return true;
    case BIST_LENGTH: {
        uint64_t length = paired_length(parent, node);
        unsigned size = element_size(shape);
        if (!node->value && length > shape->high)
            return false;
        if (shape->flags & BIST_END) {
            store_pointer(to, *(char **)(to - ARGUMENT_ALIGNMENT) + length * size);
            return true;
        }
        if (shape->flags & BIST_INDIRECT) {
            char *block = new_block(NULL, size);
            store_pointer(to, block);
            to = block;
        }
        memcpy(to, &length, size);
        return true;
    }
    case BIST_HANDLE:
    case BIST_VARIABLE: {
        struct made *source = find_made(node->value, shape->low);
        void *handle = source ? source->handle : NULL;
        if (node->value && !(handle && bist_room(-1, handle)))
            return false;
        if (shape->kind == BIST_VARIABLE) {
            *(variable = new_block(NULL, sizeof *variable)) = handle;
            handle = variable;
            if (source)
                source->handle = NULL;
        }
        store_pointer(to, handle);
        return handle;
    }
    default:
        store_number(shape, to, node->value);
        return true;
    }
}

/* Notes which buffers the call has changed, and keeps what is in them as samples. */
static void harvest(void) {
    for (struct block *block = blocks; block < blocks + block_count; block++) {
        struct node *node = block->node;
        if (!node || !block->start || shape_of(node)->kind != BIST_BYTES)
            continue;
        const unsigned char *bytes = block->start;
        size_t size = block->size, given = MIN(node->size, length_of(subject, node) * element_size(shape_of(node)));
        while (size && !bytes[size - 1])
            size--;
        if (size > given || memcmp(bytes, bytes_of(subject, node), given)) {
            node->flags |= WAS_WRITTEN;
            if (size > 3)
                add_sample(bytes, MIN(size + below(4), block->size));
        }
    }
}

static bool is_writable_buffer(const struct block *block) { return block->start && block->node && shape_of(block->node)->flags & BIST_WRITABLE; }

static bool is_argument(const struct block *block, unsigned call, void **arguments) {
    EACH_CHILD(child, subject, call) {
        if (*(void **)*arguments++ == block->start)
            return true;
    }
    return false;
}

/* A call's own arguments are checked after it. What else the code writes, as to a buffer that it has kept, is checked last. */
static void stamp_buffers(unsigned first_block, unsigned call, void **arguments) {
    for (struct block *block = blocks + first_block; (digesting || harvesting) && !is_changed && block < blocks + block_count; block++)
        if (is_writable_buffer(block) && (!arguments || is_argument(block, call, arguments)))
            block->stamp = hash_of(block->start, block->size);
}

/* A run with a change goes by the flags of the run without. */
static void see_later_writes(void) {
    for (struct block *block = blocks; block < blocks + block_count; block++) {
        if (!is_writable_buffer(block))
            continue;
        if (!is_changed && block->stamp != hash_of(block->start, block->size))
            block->node->flags |= WRITTEN_LATER;
        if (block->node->flags & WRITTEN_LATER)
            digest_buffer(subject, block->node, block->start);
    }
}

static void perform(unsigned index, void **arguments, char *result) {
    struct node *call = &subject->nodes[index], *first = call + 1;
    const struct bist_op *op = op_of(call);
    char *pointer = call->children ? *(char **)arguments[0] : NULL;
    switch (op->kind) {
    case BIST_FUNCTION:
        *bist_table.countdown = call->size;
        if (!op->call(arguments, result))
            end_run(REJECTED);
        if (*bist_table.countdown)
            call->size = 0; /* it made too few calls for any to fail */
        *bist_table.countdown = 0;
        break;
    case BIST_DECLARE:
        store_pointer(result, pointer);
        break;
    case BIST_ASSIGN:
        memcpy(*op->place, arguments[0], shape_of(first)->size);
        break;
    case BIST_FEED:
        memcpy(pointer + op->offsets[0], arguments[1], sizeof(void *));
        memcpy(pointer + op->offsets[1], arguments[2], shape_of(first + 2)->size);
        break;
    case BIST_SUPPLY:
        *(struct bist_supply *)*op->place = (struct bist_supply){pointer, length_of(subject, first) * element_size(shape_of(first))};
        break;
    case BIST_STDIN:
        set_stdin(bytes_of(subject, first), first->size);
        bist_fuel -= 500;
        break;
    case BIST_FILE:
        bist_file(op->name, bytes_of(subject, first), first->size);
        made_files = true;
        bist_fuel -= 2000;
        break;
    }
}

static void run_call(unsigned index) {
    static _Alignas(64) char storage[2 * LARGEST_VALUE], result[LARGEST_VALUE];
    struct node *call = current_call = &subject->nodes[index];
    const struct bist_op *op = op_of(call);
    void *arguments[MOST_ARGUMENTS];
    unsigned count = 0, used = 0, first_block = block_count;
    variable = NULL;
    EACH_CHILD(child, subject, index) {
        unsigned size = (shape_of(&subject->nodes[child])->size + ARGUMENT_ALIGNMENT - 1) & -ARGUMENT_ALIGNMENT;
        if (!build(child, index, arguments[count++] = memset(storage + used, 0, size)))
            return;
        used += size;
    }
    call->flags &= ~(unsigned)WAS_SKIPPED;
    memset(result, 0, 8);
    bist_calls.depth = 0;
    errno = 0;
    made_files |= op->kind == BIST_FUNCTION && bist_table.needs & BIST_USES_FILES;
    stamp_buffers(first_block, index, NULL);
    perform(index, arguments, result);
    stamp_buffers(0, index, arguments);
    if (digesting && peeked_handle == call + 1)
        peek_into(*(char **)arguments[0]);
    void *handle = op->flags & BIST_RETURNS_MADE ? *(void **)result : variable ? *variable : NULL;
    if (op->makes && handle && made_count < MOST_CALLS) {
        made[made_count++] = (struct made){call->value, op->makes, handle};
        call->flags |= MADE_HANDLE;
    }
    bool failed = op->flags & (*(uint64_t *)result ? BIST_ZERO_IS_GOOD : BIST_ZERO_IS_BAD) || (op->flags & BIST_RETURNS_INT && *(int *)result < 0);
    count = 0;
    EACH_CHILD(child, subject, index) {
        const int *status = *(int **)arguments[count++];
        if (shape_of(&subject->nodes[child])->flags & BIST_STATUS)
            failed |= !status || *status;
    }
    if (op->flags & BIST_RETURNS_POINTER && !*(void **)result)
        call->flags |= GAVE_NULL;
    if (harvesting && op->flags & BIST_RETURNS_POINTER && *(void **)result)
        call->at = (uint32_t)known_room(*(void **)result);
    if (failed)
        call->flags |= TOLD_OF_ERROR;
    if (harvesting)
        harvest();
    if (digesting)
        digest_call(subject, index, arguments, result);
}

/* Runs an input, and takes out of it the calls that were not made. */
static enum ending run(struct input *input) {
    subject = input;
    for (struct node *node = input->nodes; node < input->nodes + input->count; node++)
        node->flags = (node->flags & (IS_NULL | (is_changed ? WRITTEN_LATER : 0))) | (shape_of(node)->kind == BIST_CALL ? WAS_SKIPPED : 0);
    forget_observations();
    made_count = ticks_in_run = 0;
    most_seconds = 0.3 + (double)fuel_limit / 2e8;
    bist_fuel = fuel_limit;
    ending = PASSED;
    exchange->runs++;
    if (digesting)
        start_digest(), choose_peeked_handle(input);
    if (!_setjmp(run_start)) {
        running = true;
        EACH_CALL(call, input) run_call(call);
        if (digesting || harvesting)
            see_later_writes();
        if (digesting)
            end_digest();
        running = false;
    }
    fuel_burnt = ending == EXHAUSTED ? fuel_limit : fuel_limit - bist_fuel;
    work_done += (uint64_t)fuel_burnt + 300;
    if (digesting)
        mix_outputs(), exchange->runs += (uint64_t)fuel_burnt / FUEL_PER_RUN;
    bool freed_all = (digesting || harvesting) && has_freed_all();
    undo_run();
    if (made_files)
        remove_files();
    made_files = false;
    for (unsigned call = 0; call < subject->count;)
        if (subject->nodes[call].flags & WAS_SKIPPED)
            remove_nodes(subject, call, after(subject, call));
        else
            call = after(subject, call);
    subject->nodes[0].flags |= freed_all ? FREED_ALL : 0;
    return ending;
}
