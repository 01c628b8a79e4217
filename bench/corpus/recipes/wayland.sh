# Meson. Threads, fork, signals, a generator that the build runs, and calls through libffi.
# needs: meson pkg-config libffi-dev libexpat1-dev g++
configure() { meson setup build --buildtype=plain -Ddocumentation=false -Ddtd_validation=false; }
build() { ninja -j "$JOBS" -C build; }
check() { meson test -C build -t 10 --num-processes "$JOBS" | sed -n 's/^ *[0-9]*\/[0-9]* //; s/ *[0-9.]*s\( .*\)*$//p' | sort; }
