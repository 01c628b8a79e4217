# Make, recursive. Errors and coroutines use longjmp. The package has no tests, so the workload is ours.
instrument() { bist instrument --cc "$CC" -std=gnu99 -DLUA_COMPAT_5_3 -DLUA_USE_LINUX .; }
build() { make linux CC="$CC -std=gnu99" MYCFLAGS="$CFLAGS"; }
check() {
    src/lua "$WORKLOADS/mixed.lua"
    src/luac -s -o mixed.out "$WORKLOADS/mixed.lua"
    src/luac -l -p mixed.out | sed 's/0x[0-9a-f]*//g' | cksum
}
