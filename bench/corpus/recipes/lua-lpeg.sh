# Make. A plugin, which an unchecked Lua loads with dlopen and leaves by longjmp.
# needs: lua5.4 liblua5.4-dev
build() { make linux CC="$CC" COPT="$CFLAGS" LUADIR=/usr/include/lua5.4; }
check() { LUA_CPATH='./?.so' LUA_PATH='./?.lua' lua5.4 test.lua; }
