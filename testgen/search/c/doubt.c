/* Whether a careful caller could have made an input. A doubtful one may still serve as a test, if it passes; but its
 * faults are taken for the harness's.
 *
 * Handles that have met in one call form a family, in which one may own or point into another. Nothing tells how, so a
 * sure input goes on with only one member of a family, and never destroys or hands over one that it merely got from
 * another. */

struct kin {
    uint64_t id;
    unsigned family, in_use; /* in_use is the family's: the member that has been used since they met, plus 1 */
    unsigned group;
    bool borrowed, destroyed, uninitialized, failed;
};
static struct kin kin[MOST_CALLS];
static unsigned kin_count;

static struct kin *kin_of(uint64_t id) {
    for (unsigned i = kin_count; i--;)
        if (kin[i].id == id)
            return &kin[i];
    return NULL;
}

static struct kin *head_of(struct kin *member) {
    while (member != &kin[member->family])
        member = &kin[member->family];
    return member;
}

static bool is_blank(const struct input *input, unsigned index) {
    for (unsigned end = after(input, index); index < end; index++) {
        const struct node *node = &input->nodes[index];
        const struct bist_shape *shape = shape_of(node);
        bool is_pointer = shape->kind == BIST_CHOICE || ((shape->kind == BIST_BYTES || shape->kind == BIST_LIST) && !(shape->flags & BIST_INLINE_ARRAY));
        if (!(node->flags & IS_NULL) && (is_pointer || node->value || node->size))
            return false;
    }
    return true;
}

static bool has_unreal_element(const struct input *input, const struct node *node) {
    const struct bist_shape *element = &bist_table.shapes[shape_of(node)->element];
    union { float narrow; double wide; } real;
    for (unsigned at = 0; element->kind == BIST_REAL && at < node->size; at += element->size) {
        memcpy(&real, input->bytes + node->at + at, element->size);
        if (element->size == 4 ? !isfinite(real.narrow) : !isfinite(real.wide))
            return true;
    }
    return false;
}

static bool has_doubtful_value(const struct input *input, bool null_matters) {
    for (unsigned i = 0; i < input->count; i++) {
        const struct node *node = &input->nodes[i];
        const struct bist_shape *shape = shape_of(node);
        if (node->flags & IS_NULL) {
            if (null_matters && !(shape->flags & BIST_NULL_TESTED))
                return true;
        } else if ((shape->flags & BIST_OWNED && !is_blank(input, i)) || (shape->kind == BIST_LENGTH && node->value) ||
                   (shape->flags & BIST_COUNTING && (int64_t)node->value < 0) ||
                   (shape->kind == BIST_REAL && !isfinite(real_of(node->value))) ||
                   (shape->flags & BIST_LISTED && node->value == bist_table.values[shape->first + shape->count - 1])) {
            return true;
        } else if (shape->kind == BIST_BYTES && has_unreal_element(input, node)) {
            return true;
        } else if (shape->flags & BIST_INLINE_ARRAY && shape->flags & BIST_CHARACTERS && node->size == shape->most &&
                   !memchr(input->bytes + node->at, 0, node->size)) {
            return true;
        }
    }
    return false;
}

static bool uses_handles_doubtfully(const struct input *input, unsigned call) {
    const struct node *node = &input->nodes[call];
    const struct bist_op *op = op_of(node);
    struct kin *first = NULL;
    unsigned handles = 0;
    bool moved = false, writes = false;
    EACH_CHILD(child, input, call) {
        const struct node *argument = &input->nodes[child];
        struct kin *member = is_handle(argument) && !(argument->flags & IS_NULL) ? kin_of(argument->value) : NULL;
        if (!member)
            continue;
        struct kin *head = head_of(member);
        unsigned number = (unsigned)(member - kin) + 1;
        if (!first && op->flags & BIST_INITIALIZES)
            member->destroyed = member->failed = false, member->uninitialized = node->flags & TOLD_OF_ERROR, member->group = op->group;
        else if (member->destroyed || (member->uninitialized && op->kind == BIST_FUNCTION) || (member->failed && !(op->flags & BIST_DESTROYS)) ||
                 (!first && op->group && member->group && op->group != member->group))
            return true;
        member->failed |= node->flags & TOLD_OF_ERROR && shape_of(argument)->flags & BIST_WRITABLE && !node->size;
        if (head->in_use && head->in_use != number)
            return true;
        head->in_use = number;
        writes |= !!(shape_of(argument)->flags & BIST_WRITABLE);
        moved |= shape_of(argument)->kind == BIST_VARIABLE;
        if (!handles++) {
            first = member;
            if (op->flags & BIST_DESTROYS && (member->destroyed = true) && member->borrowed)
                return true;
        } else if (writes || op->makes) {
            if (handles > 2 || member->borrowed || head == head_of(first))
                return true;
            member->borrowed = true;
            head->family = head_of(first)->family;
            head_of(first)->in_use = 0;
        }
    }
    if (op->makes && kin_count < MOST_CALLS) {
        kin[kin_count] = (struct kin){.id = node->value, .family = first ? head_of(first)->family : kin_count,
                                      .borrowed = first && (!moved || first->borrowed), .uninitialized = op->flags & BIST_NEEDS_INIT};
        if (first)
            head_of(first)->in_use = 0;
        kin_count++;
    }
    return false;
}

/* A doubtful input of the worst kind: it forges a global or tangles its handles. */
static bool is_wild(const struct input *input) {
    kin_count = 0;
    EACH_CALL(call, input) {
        const struct bist_op *op = op_of(&input->nodes[call]);
        if ((op->kind == BIST_ASSIGN && op->flags & BIST_INTERNAL) || uses_handles_doubtfully(input, call))
            return true;
    }
    return false;
}

static bool is_too_late(const struct input *input, unsigned call) {
    const struct bist_op *op = op_of(&input->nodes[call]);
    for (unsigned i = 0; i < op->precedes; i++)
        for (unsigned earlier = 0; earlier < call; earlier = after(input, earlier))
            if (shape_of(&input->nodes[earlier])->element == bist_table.setups[op->first_setup + op->setups + i])
                return true;
    return false;
}

static bool is_doubtful(const struct input *input, bool null_matters) {
    EACH_CALL(call, input) {
        if (op_of(&input->nodes[call])->flags & BIST_INTERNAL || is_too_late(input, call))
            return true;
    }
    return is_wild(input) || has_doubtful_value(input, null_matters);
}

/* A call that ends in an error shows little of what it did on the way, so its test would notice few changes. */
static bool is_mute(const struct input *input) {
    for (const struct node *node = input->nodes; node < input->nodes + input->count; node++)
        if (node->flags & (GAVE_NULL | TOLD_OF_ERROR))
            return true;
    return false;
}

/* Whether it calls a function that has nothing to do with the others. */
static bool is_mixed(const struct input *input) {
    const struct bist_op *first = NULL;
    bool differ = false, stands_alone = false;
    EACH_CALL(call, input) {
        const struct bist_op *op = op_of(&input->nodes[call]);
        bool is_tied = op->makes || op->setups;
        if (op->kind != BIST_FUNCTION)
            continue;
        EACH_CHILD(child, input, call) is_tied |= is_handle(&input->nodes[child]);
        differ |= first && op != first;
        first = op, stands_alone |= !is_tied;
    }
    return differ && stands_alone;
}

#define MUTE_COST (1u << 18)
#define DOUBT_COST (1u << 21)

static unsigned cost_of(const struct input *input) {
    return bulk_of(input) + (is_mute(input) || is_mixed(input) ? MUTE_COST : 0) + (is_doubtful(input, false) ? DOUBT_COST : 0);
}
