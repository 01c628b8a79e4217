# Meson, with tables that the build generates.
# needs: meson
configure() { meson setup build --buildtype=plain -Ddocs=false; }
build() { ninja -j "$JOBS" -C build; }
check() { meson test -C build -t 20 --num-processes "$JOBS" | sed -n 's/^ *[0-9]*\/[0-9]* //; s/ *[0-9.]*s\( .*\)*$//p' | sort; }
