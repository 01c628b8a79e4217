-- Calls, tables, strings, sorting, closures, coroutines, errors and the collector, each with a checksum.
local seed = 1
local function random(n) seed = (seed * 1103515245 + 12345) % 2147483648; return seed % n + 1 end

local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
print("calls", fib(31))

local function tree(depth) if depth == 0 then return {} end return {tree(depth - 1), tree(depth - 1)} end
local function nodes(t) return t[1] and 1 + nodes(t[1]) + nodes(t[2]) or 1 end
local total = 0
for _ = 1, 24 do total = total + nodes(tree(14)) end
print("trees", total)

local sieve, primes = {}, 0
for i = 2, 1500000 do
  if not sieve[i] then
    primes = primes + 1
    for j = i * i, 1500000, i do sieve[j] = true end
  end
end
print("primes", primes)
sieve = nil

local words = {}
for i = 1, 60000 do words[i] = string.format("%s%x", string.rep(string.char(96 + random(26)), random(5)), random(4000)) end
local text, counts, distinct = table.concat(words, " "), {}, 0
for word in text:gmatch("%w+") do
  if not counts[word] then distinct = distinct + 1 end
  counts[word] = (counts[word] or 0) + 1
end
local swapped, swaps = text:gsub("(%a+)(%d+)", "%2%1")
table.sort(words)
print("strings", distinct, swaps, #swapped:upper():reverse(), words[1], words[#words])

local numbers = {}
for i = 1, 100000 do numbers[i] = random(1000000) / 7 end
table.sort(numbers, function(a, b) return a > b end)
local sum = 0
for _ = 1, 20 do for i, x in ipairs(numbers) do sum = sum + math.sqrt(x) / i end end
print("floats", string.format("%.4f", sum))

local counter = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i) end end)
local caught = 0
for _ = 1, 200000 do
  local n = counter()
  if not pcall(function() if n % 3 == 0 then error({n}) end end) then caught = caught + 1 end
end
print("errors", caught)

local point = {}
point.__index = point
point.__add = function(a, b) return setmetatable({x = a.x + b.x, y = a.y ~ b.y}, point) end
local p = setmetatable({x = 0, y = 0}, point)
for i = 1, 400000 do p = p + {x = i, y = i << 3} end
print("objects", p.x, p.y, load(string.dump(load("return 6 * 7")))(), string.unpack("<i4", string.pack("<i4", -5)), utf8.len("héllo"))
