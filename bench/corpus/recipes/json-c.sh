# CMake, with -Werror and thread-local storage. bist is the launcher, so the links do not pass through it.
# needs: cmake
configure() {
    CC=${CC##* } cmake -S . -B build -DBUILD_STATIC_LIBS=OFF -DENABLE_THREADING=ON -DCMAKE_C_COMPILER_LAUNCHER="$(echo "$CC" | sed 's/ *[^ ]*$//; s/ /;/')"
}
build() { cmake --build build; }
check() { cd build && USE_VALGRIND=0 ctest | sed -n 's/ *[0-9.]* sec$//p'; }
