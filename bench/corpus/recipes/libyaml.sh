# autoconf and libtool, out of the tree.
# needs: autoconf automake libtool
configure() { ./bootstrap && mkdir build && cd build && ../configure --disable-static; }
build() { make; }
check() {
    make check | grep -E '^(PASS|FAIL|# )' | sort
    for tool in run-scanner run-parser run-loader run-emitter run-dumper; do tests/$tool ../examples/*.yaml; done
    for file in ../examples/*.yaml; do tests/example-deconstructor <"$file"; done
}
