# Make.
instrument() { bist instrument --cc "$CC" -D_FILE_OFFSET_BITS=64 .; }
build() { make bzip2 bzip2recover CC="$CC" CFLAGS="$CFLAGS -Wall -Winline -D_FILE_OFFSET_BITS=64"; }
check() {
    make -s test
    ./bzip2 -1 <manual.ps >manual.bz2
    ./bzip2recover manual.bz2
    ./bzip2 -dcs rec*manual.bz2 | cmp - manual.ps
    head -c 9000 manual.bz2 | ./bzip2 -t || echo "a cut file gives $?"
}
