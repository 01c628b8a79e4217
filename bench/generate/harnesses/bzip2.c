#include <stddef.h>
#include <stdint.h>

#include "bzlib.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char result[16384];
    unsigned room = sizeof result;
    if (size && data[0] == 1)
        BZ2_bzBuffToBuffCompress(result, &room, (char *)data + 1, (unsigned)size - 1, 1, 0, 0);
    else
        BZ2_bzBuffToBuffDecompress(result, &room, (char *)data, (unsigned)size, size % 2, 0);
    return 0;
}
