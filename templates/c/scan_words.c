/* Scratch memory for the words that scanf reads. A few pieces are kept, since a loop of scanf("%s") is common. */
#include "helpers.h"

#define WORD_GAP 64 /* a word read from a stream may hold zeros, but hardly so many in a row */
#define CACHED_WORDS 4

static struct {
    bool busy;
    char *memory;
} cached_words[CACHED_WORDS];

char *bist_take_word(void) {
    for (int i = 0; i < CACHED_WORDS; i++)
        if (!__atomic_test_and_set(&cached_words[i].busy, __ATOMIC_ACQUIRE)) {
            if (cached_words[i].memory || (cached_words[i].memory = bist_private_memory(BIST_WORD_BYTES)))
                return cached_words[i].memory;
            __atomic_clear(&cached_words[i].busy, __ATOMIC_RELEASE);
            break;
        }
    return bist_map_scratch(BIST_WORD_BYTES);
}

size_t bist_word_extent(const char *scratch) {
    static const char gap[WORD_GAP];
    size_t end = strlen(scratch);
    while (end + WORD_GAP < BIST_WORD_BYTES && memcmp(scratch + end, gap, WORD_GAP))
        end++;
    return end;
}

void bist_return_word(char *scratch) {
    for (int i = 0; i < CACHED_WORDS; i++)
        if (cached_words[i].memory == scratch) {
            memset(scratch, 0, bist_word_extent(scratch));
            __atomic_clear(&cached_words[i].busy, __ATOMIC_RELEASE);
            return;
        }
    bist_unmap_scratch(scratch, BIST_WORD_BYTES);
}
