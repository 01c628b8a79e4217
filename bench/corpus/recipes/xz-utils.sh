# autoconf and libtool, with threads and symbol versions.
configure() { ./configure --disable-static --disable-nls --disable-doc; }
build() { make; }
check() {
    make check | grep -E '^(PASS|FAIL|SKIP|# )' | sort
    src/xz/xz -1 -T2 --block-size=100KiB <ChangeLog | src/xz/xz -d -T2 | cmp - ChangeLog
}
