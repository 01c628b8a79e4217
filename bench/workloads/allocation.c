/* Short-lived trees, blocks of mixed sizes and lifetimes, and growing arrays. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *left, *right;
};

static unsigned next_random(void) {
    static unsigned state = 1;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

static struct node *grow(int depth) {
    struct node *node = malloc(sizeof *node);
    if (!node)
        exit(2);
    node->left = depth ? grow(depth - 1) : NULL;
    node->right = depth ? grow(depth - 1) : NULL;
    return node;
}

static unsigned long fell(struct node *node) {
    unsigned long count = node->left ? 1 + fell(node->left) + fell(node->right) : 1;
    free(node);
    return count;
}

int main(void) {
    enum { SLOTS = 20000 };
    static unsigned char *slots[SLOTS];
    unsigned long sum = 0;
    for (int round = 0; round < 300; round++)
        sum += fell(grow(14));
    for (int i = 0; i < 8000000; i++) {
        unsigned slot = next_random() % SLOTS, size = 1 + next_random() % (i % 64 ? 120 : 8000);
        if (slots[slot])
            sum += slots[slot][0];
        free(slots[slot]);
        if (!(slots[slot] = i % 4 ? malloc(size) : calloc(size, 1)))
            return 2;
        slots[slot][0] = slots[slot][size - 1] = (unsigned char)i;
    }
    for (int round = 0; round < 20000; round++) {
        int *array = NULL;
        for (int length = 1; length < 3000; length += length / 2 + 1) {
            if (!(array = realloc(array, (size_t)length * sizeof *array)))
                return 2;
            array[0] = array[length - 1] = length;
        }
        sum += (unsigned)array[0];
        free(array);
    }
    for (int slot = 0; slot < SLOTS; slot++)
        free(slots[slot]);
    printf("%lu\n", sum);
    return 0;
}
