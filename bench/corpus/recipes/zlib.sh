# Its own configure, with a static and a shared library. bist instrument gets the flags that configure picks, and
# none of the files for other systems.
configure() { rm -rf contrib examples; ./configure; }
instrument() {
    configure
    bist instrument --cc "$CC" -I. -D_LARGEFILE64_SOURCE=1 -DHAVE_HIDDEN .
}
build() {
    flags="-D_LARGEFILE64_SOURCE=1 -DHAVE_HIDDEN"
    make CC="$CC" CFLAGS="$CFLAGS $flags" SFLAGS="$CFLAGS -fPIC $flags" static shared infcover
}
check() {
    make -s -j1 teststatic testshared
    ./infcover 2>&1
}
