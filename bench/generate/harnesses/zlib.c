#include <stdint.h>

#include "zlib.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static unsigned char packed[16384], plain[16384];
    uLongf packed_size = sizeof packed, plain_size = sizeof plain;
    if (size && data[0] < 10)
        compress2(packed, &packed_size, data + 1, size - 1, data[0]);
    else
        uncompress(plain, &plain_size, data, size);
    return 0;
}
