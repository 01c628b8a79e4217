/* What bist generates for each search: the shapes of the inputs, the operations, and the sites that steer.
 * It includes no header, as stubs that stand beside the tables may have any name. */
#ifndef BIST_TABLE_H
#define BIST_TABLE_H

typedef unsigned long long bist_u64;

enum bist_shape_kind {
    BIST_INT,      /* value, from low to high */
    BIST_REAL,     /* value holds a double */
    BIST_BYTES,    /* numbers of shape `element`, kept as bytes */
    BIST_LIST,     /* each child is an element */
    BIST_RECORD,   /* each child is a member */
    BIST_LENGTH,   /* the least count among the siblings in the mask `low`; a value of 1 makes it -1 */
    BIST_HANDLE,   /* what the call whose id is `value` made, of type `low` */
    BIST_VARIABLE, /* the address of a variable with such a handle, or null, in it; the call makes what it leaves there */
    BIST_CHOICE,   /* bist_choices[first + value]: a callback or a file's name */
    BIST_CALL,     /* operation `element`, with the arguments as children; value is its id */
};

enum bist_shape_flags {
    BIST_SIGNED = 1 << 0,
    BIST_NULLABLE = 1 << 1,
    BIST_NULL_TESTED = 1 << 2, /* the function itself tests it, so a fault on null is the function's */
    BIST_INLINE_ARRAY = 1 << 3,
    BIST_TERMINATED = 1 << 4,
    BIST_WRITABLE = 1 << 5,
    BIST_GUESSED = 1 << 6, /* nothing says how large it must be */
    BIST_OWNED = 1 << 7,   /* state that the code keeps itself: any value but zero may be one that it never has */
    BIST_LISTED = 1 << 8,  /* it takes only the listed values, of which the last is none of its enumerators */
    BIST_STREAM = 1 << 9,  /* passed as a FILE * */
    BIST_INDIRECT = 1 << 10, /* a length that is passed by address */
    BIST_ROOM = 1 << 11,   /* a buffer for results */
    BIST_CHARACTERS = 1 << 12,
    BIST_ARGUMENTS = 1 << 13, /* argv: a name goes first and null last */
    BIST_SCANNED = 1 << 14,   /* scanf reads it */
    BIST_COUNTING = 1 << 15,  /* its name says that it is not negative */
    BIST_STATUS = 1 << 16,    /* it leads to where the function leaves an error code */
    BIST_CODED = 1 << 17,     /* a code or token that nothing tests, so callers must pass one that the code gave them */
    BIST_END = 1 << 18,       /* a length that is passed as a pointer past the buffer just before it; and that buffer */
    BIST_STRIDED = 1 << 19,   /* other parameters go into its index */
};

struct bist_shape {
    unsigned kind, flags, size, element;
    unsigned least, most;  /* elements */
    unsigned first, count; /* members, values or choices */
    bist_u64 low, high;
    unsigned view; /* of the value; for a variable, of what is in it; for a call, of its result */
};

struct bist_member {
    unsigned shape, offset, bits, shift;
};

/* What a test can check of a value. */
enum bist_view_kind {
    BIST_UNSEEN,
    BIST_NUMBER,
    BIST_ADDRESS, /* whether it is null, or which of the structs in view it leads to */
    BIST_STRING,
    BIST_CHARS,   /* an array that holds a string */
    BIST_STRUCT,
    BIST_LINK,    /* a pointer to a `target` */
    BIST_ROW,     /* the first elements of an array of `target`, or of those that a pointer leads to */
};

struct bist_view {
    unsigned kind, size, is_pointer, target, first, count;
};

struct bist_viewed_member {
    unsigned view, offset, bits, shift, count_offset, count_size;
};

struct bist_viewed_global {
    void *const *place;
    unsigned view;
};

/* A struct behind a type of handle, in which a test may check single numbers. */
struct bist_state {
    unsigned handle;
    int offset; /* of the member that leads to it, or -1 if the handle does */
    unsigned size, first, count; /* its stretches of numbers */
};

struct bist_stretch {
    unsigned start, size;
};

enum bist_op_kind { BIST_FUNCTION, BIST_DECLARE, BIST_ASSIGN, BIST_FEED, BIST_SUPPLY, BIST_STDIN, BIST_FILE };

enum bist_op_flags {
    BIST_TARGET = 1 << 0,
    BIST_INTERNAL = 1 << 1,     /* its callers may keep to rules that the harness does not know */
    BIST_DESTROYS = 1 << 2,     /* its first handle */
    BIST_INITIALIZES = 1 << 3,  /* its first handle */
    BIST_NEEDS_INIT = 1 << 4,   /* a declaration that means nothing until it is initialized */
    BIST_ALONE = 1 << 5,        /* main, or a fuzz target: nothing else is called */
    BIST_RETURNS_MADE = 1 << 6, /* the result is the handle that it makes */
    BIST_ZERO_IS_GOOD = 1 << 7, /* an initializer's result */
    BIST_ZERO_IS_BAD = 1 << 8,
    BIST_MAY_FAIL = 1 << 9,     /* it reaches a call that can be made to fail */
    BIST_RETURNS_INT = 1 << 10, /* which tells of an error if it is negative */
    BIST_RETURNS_POINTER = 1 << 11,
    BIST_POLLS = 1 << 12, /* it reaches a register, for which it may wait for ever, as no device changes it */
};

struct bist_op {
    const char *name;
    unsigned kind, flags, shape;
    unsigned makes;                  /* a type of handle, or 0 */
    unsigned first_setup, setups;    /* the operations that give it inputs, in bist_setups */
    unsigned entry, last_precondition; /* its site; the line of its last leading assert */
    int (*call)(void **arguments, void *result); /* 0 if a precondition fails */
    void *const *place;              /* leads to the global or the queue */
    unsigned offsets[2];             /* of the pointer and the length that are fed */
    unsigned group;                  /* where a struct has several uses, each with its own initializer: which, or 0 */
    unsigned precedes;               /* the operations that it must not follow, in bist_setups after its own */
};

enum bist_site_kind { BIST_PLAIN, BIST_SIGNED_PAIR, BIST_UNSIGNED_PAIR, BIST_REAL_PAIR, BIST_TEXT_PAIR };
enum bist_relation { BIST_EQ, BIST_NE, BIST_LT, BIST_LE, BIST_GT, BIST_GE };

/* A site has four slots: false, true, and each of them by the narrowest margin. */
struct bist_site {
    unsigned char kind, relation, size;
    unsigned short arms; /* of the switch whose first arm this is */
    bist_u64 label;      /* an arm's value; for a comparison, whether it is of an input as it stands with a constant */
};

struct bist_word {
    const char *bytes;
    unsigned size;
};

enum bist_needs { BIST_USES_STDIN = 1, BIST_USES_FILES = 2, BIST_USES_RAND = 4, BIST_USES_GETOPT = 8 };

extern const struct bist_table {
    const struct bist_shape *shapes;
    const struct bist_member *members;
    const bist_u64 *values, *integers, *reals;
    const void *const *const *choices;
    const struct bist_op *ops;
    const unsigned *setups;
    const struct bist_site *sites;
    const struct bist_word *words, *formats;
    const struct bist_view *views;
    const struct bist_viewed_member *viewed_members;
    const struct bist_viewed_global *globals;
    const struct bist_state *states;
    const struct bist_stretch *stretches;
    const unsigned long *pages; /* of 4096 bytes, where the target has a device's registers; then 0 */
    unsigned op_count, site_count, nudge_count, integer_count, real_count, word_count, format_count, needs;
    unsigned long *countdown;
    int (*initialize)(int *, char ***);
} bist_table;

extern unsigned char bist_counts[] /* the slots, and then the nudges */, bist_changes[] /* likewise */, bist_watched[];
extern struct bist_supply {
    const char *next;
    __SIZE_TYPE__ left;
} bist_supplies[];
extern const unsigned bist_supply_count;
void bist_take(struct bist_supply *supply, volatile void *to, __SIZE_TYPE__ size);
/* A stub's arguments. A negative size stands for a string's. */
void bist_saw(double number), bist_saw_bytes(const volatile void *bytes, long size);

#endif
