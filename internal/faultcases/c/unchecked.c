/* A library that was not built with bist. */
#include "prelude.h"

void unchecked_fill(void *p, int value, size_t size) { memset(p, value, size); }

void unchecked_pour(struct unchecked_buffer *buffer, int value, size_t size) {
    memset(buffer->next, value, size);
    buffer->next += size;
    buffer->left -= size;
}

void unchecked_random(void *p, size_t size) {
    static uint64_t state = 1;
    for (unsigned char *byte = p; size--; byte++)
        *byte = (unsigned char)((state = state * 6364136223846793005u + 1442695040888963407u) >> 56);
}

void unchecked_call(void (*callback)(int), int times) {
    for (int i = 0; i < times; i++)
        callback(i);
}

int unchecked_read(const int *p) { return *p; }
