# CMake, with -std=c89 -pedantic -Werror. Its tests include the library's .c file, and their framework uses longjmp.
# needs: cmake
configure() {
    cmake -S . -B build -DENABLE_CJSON_UTILS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_C_FLAGS="$CFLAGS -ffile-prefix-map=$PWD=."
}
instrument() {
    configure
    bist instrument -p build .
    rm -rf bist-out/build
}
build() { configure; cmake --build build; }
check() { cd build && ctest | sed -n 's/ *[0-9.]* sec$//p'; ./cJSON_test; }
