-- What the benchmarks' Lua processes measure with.
local T = require("tensorops")
local ffi = require("ffi")

ffi.cdef("int clock_gettime(int clock, long time[2]);")
local MONOTONIC, clock = 1, ffi.new("long[2]")

local probe = {}

---@return number seconds
function probe.now()
  ffi.C.clock_gettime(MONOTONIC, clock)
  return tonumber(clock[0]) + tonumber(clock[1]) * 1e-9
end

---@param call fun(): ...
---@return number seconds with the wait for the device
---@return any[] results
function probe.time(call)
  T.synchronize()
  local start = probe.now()
  local results = { call() }
  T.synchronize()
  return probe.now() - start, results
end

---@param value any a value of tensorops, or a list of them at any depth
function probe.release(value)
  if T.type(value) then
    value:free()
    return
  end
  for _, item in ipairs(value) do
    probe.release(item)
  end
end

---@param field string
---@return number bytes
local function resident(field)
  local status = assert(io.open("/proc/self/status"))
  local kibibytes = status:read("*a"):match(field .. ":%s*(%d+)")
  status:close()
  return kibibytes * 1024
end

---@return fun(): number growth the most that resident memory has grown since this call, in bytes
function probe.watch_resident()
  local clear_refs = assert(io.open("/proc/self/clear_refs", "w"))
  clear_refs:write("5") -- restarts the peak
  clear_refs:close()
  local before = resident("VmRSS")
  return function()
    return resident("VmHWM") - before
  end
end

return probe
