-- A little of each part of Lua, since it runs once for each deleted initialiser.
local t = {}
for i = 1, 200 do t[i] = (i * 7919) % 101; t["k" .. i] = i / 3 end
table.sort(t, function(a, b) return a > b end)
table.insert(t, 3, 9); table.remove(t, 1); table.move(t, 1, 5, 2)
print(#t, table.concat(t, ",", 1, 5), table.unpack(t, 1, 2), select("#", 1, 2), table.pack(1, 2).n)
for k, v in pairs(t) do if type(k) == "string" then t[k] = nil end end
local text = ("the quick (brown) fox"):rep(3, " ")
print(text:gsub("(%w+) ", "%1_"), text:find("b[r-z]+"), text:match("%b()"), text:upper():reverse(), text:byte(1, 3))
for word in text:gmatch("%f[%a]%a+") do t[word] = #word end
print(("%5d %s %.3f %q %x"):format(4, "a", 1 / 3, "b\n", 255), string.unpack("i2s1d", string.pack("i2s1d", 1, "x", 2.5)))
print(utf8.char(228, 8364), utf8.len("aä"), utf8.codepoint("€"), utf8.offset("aäb", 3), tonumber("0x1p4"), tonumber("z", 36))
local co = coroutine.wrap(function(...) local a = coroutine.yield(...); return pcall(error, {a}) end)
print(co(1, 2)); print((co(3)))
local object = setmetatable({}, {__index = function(_, k) return k end, __add = function() return 1 end, __len = function() return 2 end,
  __concat = function() return "c" end, __call = print, __close = function() end, __gc = function() end, __lt = rawequal})
do local held <close> = object; print(held.x, held + 1, #held, held .. 1, held < held) end
local function counter() local n = 0; return function() n = n + 1; if n % 2 == 0 then goto even end; do return n end; ::even:: return -n end end
print(load(string.dump(counter))()(), 7 // 2, 7.5 % 2, 1 << 4, 2 ^ 3, math.max(1, 2.5), math.floor(3.7), math.tointeger(3.0))
print(pcall(function() local a; return a.b end)); print(load("x = = 1")); print(xpcall(error, debug.traceback, "e"))
local i = 0; repeat i = i + 1 until i > 3; while i > 0 do i = i - 1; if i == 1 then break end end
local file = io.tmpfile(); file:write("12 line\n", 3); file:seek("set"); print(file:read("n", "l", "a")); file:close()
print(debug.getinfo(1, "Slnf").currentline, os.date("!%Y", 0), pcall(require, "absent"))
setmetatable(t, {__mode = "k"}); collectgarbage(); collectgarbage("generational"); for n = 1, 2000 do t[{}] = n end
