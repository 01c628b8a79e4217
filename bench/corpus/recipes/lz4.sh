# Make, recursive, with several sources in one command.
build() { make -C programs lz4; make -C tests fuzzer frametest datagen; }
check() {
    tests/fuzzer -s1 -i30 >&2
    tests/frametest -s1 -i60 >&2
    for level in 1 9; do tests/datagen -g4MB | programs/lz4 -$level -BD | programs/lz4 -d | cksum; done
}
