/* The search engine. It is linked with the code under test, and runs inputs in its own process.
 *
 * An input is a sequence of calls. Each call is a tree of nodes, kept flat in preorder, whose meaning comes from the
 * shapes of table.h. All files form one translation unit, so that no name can clash with the tested code's. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "guard.h"
#include "inputs.h"
#include "runtime.h"
#include "table.h"

#define MOST_NODES 600
#define MOST_BYTES 32768
#define MOST_CALLS 40
#define MOST_ARGUMENTS 32
#define SLOTS (4 * bist_table.site_count)
#define CHANGES (SLOTS + bist_table.nudge_count)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum node_flags {
    IS_NULL = 1,
    /* A run leaves these. */
    WAS_FREED = 2, /* the code freed this block of the harness */
    WAS_SKIPPED = 4,
    MADE_HANDLE = 8,
    DID_EXIT = 16,
    TOLD_OF_ERROR = 32,
    WAS_WRITTEN = 64,
    GAVE_NULL = 128,
    FREED_ALL = 256, /* on the first call: the code allocated blocks, and freed them all */
    WRITTEN_LATER = 512, /* a buffer that the code wrote, other than as an argument of the call */
};

struct node {
    uint16_t shape, children;
    uint32_t flags;
    uint32_t at, size; /* its bytes; for a call, the room behind its result, and which allocation or I/O call fails */
    uint64_t value;    /* for bytes, how many zero elements follow them */
};

struct input {
    uint32_t count, used;
    struct node nodes[MOST_NODES];
    unsigned char bytes[MOST_BYTES];
};

enum ending { PASSED, REJECTED, FAULTED, EXHAUSTED, OVERFLOWED, OVERGROWN };

struct fault {
    uint64_t key;
    bool on_null;
    char text[1024]; /* rule, path, line and message, a line each */
};

/* What is known of a slot, in all rounds. */
struct slot_state {
    uint8_t weight;  /* bist sets it: how much lies behind the slot; 0 if it is no goal */
    uint8_t wanted;  /* bist sets it: whether the suite needs a test for it */
    uint8_t covered, approached;
    uint32_t attempts;
    uint64_t left, right; /* the operands that came nearest */
};

enum mode { START, SEARCH, FINISH, SHARPEN };
enum record_kind { KEPT, FAULT, SEED, TEST, DROPPED, PEEK };

#define RECORD_AREA ((size_t)64 << 20)
#define KNOWN_FAULTS 1024

/* The file that bist and one engine share. Records are a kind, two lengths, an input, and text or slots. */
struct exchange {
    uint64_t mode, seed, most_runs, most_milliseconds, stop;
    uint64_t runs, given_size, kept_size, doubted, finished;
    uint64_t change; /* the last that was made, which is to blame if the engine dies */
    uint64_t step;   /* counts the inputs that it has begun to replay, and then the tests that it has begun to shrink */
    struct { uint64_t key, tries; } faults[KNOWN_FAULTS];
    struct input current;
    unsigned char given[RECORD_AREA], kept[RECORD_AREA];
    struct slot_state slots[];
};
static struct exchange *exchange;

static const struct bist_shape *shape_of(const struct node *node) { return &bist_table.shapes[node->shape]; }
static const struct bist_op *op_of(const struct node *call) { return &bist_table.ops[shape_of(call)->element]; }
static unsigned element_size(const struct bist_shape *shape) { return bist_table.shapes[shape->element].size; }

static uint64_t random_state;

/* SplitMix64. */
static uint64_t random_bits(void) {
    uint64_t z = random_state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

static unsigned below(unsigned n) { return (unsigned)((random_bits() >> 32) * n >> 32); }
static bool one_in(unsigned n) { return !below(n); }
/* Small numbers are the more likely. */
static unsigned skewed(unsigned n) { return below(below(below(n) + 1) + 1); }

static double real_of(uint64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static uint64_t bits_of(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static uint64_t mask_of(unsigned size) { return size >= 8 ? ~(uint64_t)0 : ((uint64_t)1 << 8 * size) - 1; }
static int64_t sign_extended(uint64_t value, unsigned size) { return (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size); }

static void *zeroed(size_t size) { return mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); }
