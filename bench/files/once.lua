-- Runs one route once, and prints: wall seconds, CPU seconds, peak bytes, result bytes, the check.
local T = require("tensorops")
local ffi = require("ffi")

ffi.cdef("int clock_gettime(int clock, long time[2]);")
local MONOTONIC = 1

---@return number
local function now()
  local time = ffi.new("long[2]")
  ffi.C.clock_gettime(MONOTONIC, time)
  return tonumber(time[0]) + tonumber(time[1]) * 1e-9
end

---@param field string
---@return number bytes
local function resident(field)
  local status = assert(io.open("/proc/self/status"))
  local kibibytes = status:read("*a"):match(field .. ":%s*(%d+)")
  status:close()
  return kibibytes * 1024
end

local path, out, setup, call, check = ...
local source =
  "local T, path, out = ...\n%s\nreturn function() return %s end, function(result) return %s end"
local timed, checked = assert(load(source:format(setup, call, check)))(T, path, out)

local clear_refs = assert(io.open("/proc/self/clear_refs", "w"))
clear_refs:write("5") -- restarts the peak
clear_refs:close()
local before, used = resident("VmRSS"), T.memory("cpu").used
local wall, cpu = now(), os.clock()
local result = timed()
wall, cpu = now() - wall, os.clock() - cpu
local peak = resident("VmHWM") - before
collectgarbage()
print(wall, cpu, peak, T.memory("cpu").used - used, ("%.17g"):format(checked(result) or 0))
