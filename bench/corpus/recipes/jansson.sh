# autoconf and libtool, through ccache.
# needs: autoconf automake libtool ccache
configure() { autoreconf -i && ./configure --disable-static CC="$(echo "$CC" | sed 's/[^ ]*$/ccache &/')"; }
build() { make; }
# One test, of the library's exports, fails with today's nm in a plain build too. The list that it prints must match.
check() { make check >&2 || :; grep -Ev '^(make|---|\+\+\+)' test/run-suites.log; }
