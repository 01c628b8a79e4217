# Make. Threads' keys, robust mutexes and a mapped file. The tests draw their data from the clock.
build() { cd libraries/liblmdb && make CC="$CC" OPT="$CFLAGS"; }
check() {
    make -s test >&2
    for test in mtest2 mtest3 mtest4 mtest5; do rm -rf testdb && mkdir testdb && ./$test >&2; done
    mkdir loaded copied
    seq 2000 | ./mdb_load -T loaded
    ./mdb_copy -c loaded copied
    ./mdb_dump -p copied | cksum
}
