# autoconf and libtool, through ccache.
# needs: autoconf automake libtool ccache
configure() { autoreconf -i && ./configure --disable-static CC="$(echo "$CC" | sed 's/[^ ]*$/ccache &/')"; }
build() { make; }
check() { make check >&2; grep -v '^make' test/run-suites.log; }
