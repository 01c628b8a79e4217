#include <stdio.h>

int LLVMFuzzerTestOneInput(const unsigned char *, size_t);

int main(int count, char **paths) {
    static unsigned char data[1 << 20];
    while (--count) {
        FILE *file = fopen(paths[count], "rb");
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
}
