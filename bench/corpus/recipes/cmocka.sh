# CMake. A test framework: longjmp, signal handlers, --wrap and an allocator of its own.
# needs: cmake
# It runs the words of CC together, so there can be no more than two.
configure() { CC=${CC% gcc} cmake -S . -B build -DUNIT_TESTING=ON; }
build() { cmake --build build; }
check() { cd build && ctest | sed -n 's/ *[0-9.]* sec$//p'; }
