-- Runs one route once, and prints: wall seconds, CPU seconds, peak bytes, result bytes, the check.
local T = require("tensorops")
local probe = require("bench.probe")

local path, out, setup, call, check = ...
local source =
  "local T, path, out = ...\n%s\nreturn function() return %s end, function(result) return %s end"
local timed, checked = assert(load(source:format(setup, call, check)))(T, path, out)

local growth, used = probe.watch_resident(), T.memory("cpu").used
local wall, cpu = probe.now(), os.clock()
local result = timed()
wall, cpu = probe.now() - wall, os.clock() - cpu
local peak = growth()
collectgarbage()
print(wall, cpu, peak, T.memory("cpu").used - used, ("%.17g"):format(checked(result) or 0))
