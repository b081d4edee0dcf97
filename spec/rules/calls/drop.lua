-- Usage: luajit drop.lua DEVICE
-- Makes a million calls beside a large Lua heap, and frees nothing. Prints, in MiB: that heap; the
-- most that the process had after a third of the calls, and after all; the most that the device
-- had in use; and what the device holds at the end, with its cache.
local T = require("tensorops")

local device = arg[1]

local function most_resident()
  local status = assert(io.open("/proc/self/status"))
  return status:read("*a"):match("VmHWM:%s*(%d+) kB") / 1024, status:close()
end

local heap = {}
for i = 1, 1e6 do
  heap[i] = { i }
end
collectgarbage()
local heap_size, marks = collectgarbage("count") / 1024, {}

local x = T.ones({ 64, 2 }, { device = device })
local r = T.ragged.from_lengths(x, { 58, 0, 6 })
for third = 1, 3 do
  for _ = 1, 83334 do
    x:exp()
    x:rows(1)
    r:pad()
    r:lengths()
  end
  marks[third] = most_resident()
end
assert(#heap == 1e6)
local memory = T.memory(device)
print(heap_size, marks[1], marks[3], memory.peak / 2 ^ 20, (memory.used + memory.cached) / 2 ^ 20)
