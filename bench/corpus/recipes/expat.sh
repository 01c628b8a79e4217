# autoconf and libtool. Its tests use longjmp and allocators that fail, and are also compiled as C++.
# needs: autoconf automake libtool g++
configure() { cd expat && ./buildconf.sh && ./configure --disable-static --without-docbook --without-examples; }
build() { make; }
check() { make check >&2; grep '^[0-9]*%: Checks' tests/runtests.log tests/runtestspp.log; }
