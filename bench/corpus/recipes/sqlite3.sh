# The amalgamation and its shell, on our workload.
instrument() { bist instrument --cc "$CC" .; }
build() {
    printf 'sqlite3: sqlite3.o shell.o\n' | make -f - CC="$CC" CFLAGS="$CFLAGS" LDLIBS="-lm -ldl -lpthread"
}
check() {
    ./sqlite3 test.db <"$WORKLOADS/mixed.sql"
    ./sqlite3 test.db .dump | cksum
    ./sqlite3 test.db '.mode box' 'PRAGMA journal_mode=wal' 'SELECT * FROM customer LIMIT 3' '.sha3sum' '.schema'
}
