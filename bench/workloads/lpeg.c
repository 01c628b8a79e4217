/* Splits a file of C into tokens with LPeg, in the system's Lua, which is not checked. */
#include <lauxlib.h>
#include <lualib.h>

int luaopen_lpeg(lua_State *lua);

static const char script[] =
    "local P, R, S = lpeg.P, lpeg.R, lpeg.S\n"
    "local letter, digit = R('az', 'AZ') + '_', R'09'\n"
    "local comment = '/*' * (1 - P'*/')^0 * '*/'\n"
    "local text = '\"' * ('\\\\' * P(1) + (1 - S'\"\\n'))^0 * '\"'\n"
    "local keyword = lpeg.C(P'while' + 'return' + 'switch' + 'goto') * -letter\n"
    "local token = comment + text + keyword + letter * (letter + digit)^0 + digit^1\n"
    "local tokens = P{lpeg.Ct((lpeg.V'group' + token + 1)^0), group = '(' * (token + lpeg.V'group' + (1 - S'();'))^0 * ')'}\n"
    "local source = io.open(path):read'a'\n"
    "for round = 1, 6 do print(#tokens:match(source)) end\n";

int main(int argc, char **argv) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    luaL_requiref(lua, "lpeg", luaopen_lpeg, 1);
    lua_pushstring(lua, argv[argc - 1]);
    lua_setglobal(lua, "path");
    int failed = luaL_dostring(lua, script);
    if (failed)
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return failed;
}
