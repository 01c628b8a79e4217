/* Conditions that random inputs do not meet. Every branch here can be reached. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t crc32(const uint8_t *data, size_t size) {
    uint32_t crc = ~0u;
    while (size--) {
        crc ^= *data++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xEDB88320u : crc >> 1;
    }
    return ~crc;
}

int packet(const uint8_t *data, size_t size) {
    uint32_t stored;
    if (size < 10)
        return 0;
    memcpy(&stored, data + size - 4, 4);
    if (crc32(data, size - 4) != stored)
        return 1;
    if (data[0] == 0xC3 && (data[1] << 8 | data[2]) == 0xBEEF)
        return 3;
    return 2;
}

int wide(uint64_t key, int64_t offset) {
    if ((key ^ 0x5DEECE66D1234567u) * 0x9E3779B97F4A7C15u == 0xFEEDFACECAFEBEEFu)
        return offset / 1000 == -7000000000123 ? 2 : 1;
    return 0;
}

int scrambled(uint32_t x) {
    x ^= x << 13;
    x ^= x >> 17;
    return x == 0xDEADBEEF ? 1 : 0;
}

int system_of_two(int16_t x, int16_t y) {
    if (3 * x + 2 * y == 7000 && x - y == 1500)
        return 1;
    return 0;
}

int square(uint16_t x, uint16_t y) {
    if ((uint32_t)x * x == 1522756u)
        return (uint64_t)x * y + y == 5335200u ? 2 : 1;
    return 0;
}

int ring(double x, float y) {
    if (x * x + y * y > 99.99 && x * x + y * y < 100.0 && y > 6.5f)
        return 1;
    return 0;
}

int keyword(const char *text) {
    static const char *const words[] = {"while", "return", "continue"};
    for (int i = 0; i < 3; i++)
        if (strncmp(text, words[i], strlen(words[i])) == 0 && text[strlen(words[i])] == ' ')
            return i == 2 && strtol(text + 9, NULL, 10) == 48151 ? 9 : i;
    return -1;
}

struct link { int value; struct link *next; };
int ascending(const struct link *list) {
    int length = 0;
    for (; list && list->next; list = list->next, length++)
        if (list->next->value - 1000L != list->value)
            return -1;
    return length >= 3 ? 1 : 0;
}

static int stage;
int lock(int code) {
    if (stage == 0 && code == 1234)
        stage = 1;
    else if (stage == 1 && code == -987654)
        stage = 2;
    else if (stage == 2 && code == 31337)
        return 1;
    else
        stage = 0;
    return 0;
}
