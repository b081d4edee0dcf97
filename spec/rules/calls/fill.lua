-- Usage: luajit fill.lua DEVICE tensors|driver, in an empty folder.
-- Makes every valid call on a GPU that is really full, then with more and more room, and then with
-- all of it. Prints the faults, and then a count. Filling through the driver is what another
-- library in the process would do.
local T = require("tensorops")
local calls = require("spec.rules.calls.valid")
local ffi = require("ffi")
local outcome = require("spec.rules.calls.outcome")
local plain = require("spec.support.plain")
local same = require("luassert.util").deepcompare
local values = require("spec.rules.calls.values")

local device, filler, refused = arg[1], arg[2], 0

-- The first is too little for the pool to give back to the device.
local ROOMS = { 2 ^ 19, 2 ^ 26 }

ffi.cdef("int cuMemAlloc_v2(uint64_t *address, size_t bytes); int cuMemFree_v2(void *address);")
local driver = ffi.load("libcuda.so.1")

local function take(bytes)
  local is_taken, block = pcall(T.zeros, bytes, { dtype = "uint8", device = device })
  assert(is_taken or block:find("out of memory"), block)
  return is_taken and block
end

local function take_from_driver(bytes)
  local address = ffi.new("uint64_t[1]")
  return driver.cuMemAlloc_v2(address, bytes) == 0
    and ffi.gc(ffi.cast("void *", address[0]), driver.cuMemFree_v2)
end

local function take_everything()
  local blocks, largest = {}, 0
  for power = 40, filler == "driver" and 12 or 4, -1 do
    repeat
      local block = (filler == "driver" and take_from_driver or take)(2 ^ power)
      blocks[#blocks + 1] = block or nil
      largest = block and math.max(largest, 2 ^ power) or largest
    until not block
  end
  return blocks, largest
end

-- Gives what the call made, or nil if it failed.
local function result_of(trial, stage)
  T.seed(1)
  local results, message = outcome.of(trial.key, trial.op, trial.arguments)
  if results then
    return results
  elseif stage and message:find("out of memory") and not outcome.fault_in(message, trial.key) then
    refused = refused + 1
  else
    io.write(("%s %s: %s\n"):format(trial.text, stage or "afterwards", message))
  end
end

-- Keeps the results in the trials, and gives the size of the largest block that it held.
local function run_while_full(trials)
  local function run_all(stage)
    for _, trial in ipairs(trials) do
      trial.results[stage] = result_of(trial, stage)
    end
  end
  local rooms = {}
  for i, bytes in ipairs(ROOMS) do
    rooms[i] = assert(take(bytes), "the device was full from the start")
  end
  outcome.bytes_held()
  local ballast, largest = take_everything()
  run_all("when full")
  for i, room in ipairs(rooms) do
    room:free()
    run_all(("with %d bytes more"):format(ROOMS[i]))
  end
  return #ballast > 0 and largest
end

local function fill_and_recover(chosen)
  local trials = {}
  for i, call in ipairs(chosen) do
    local op, arguments = call.prepare(values(device, 6))
    trials[i] = { text = call.text, key = call.key, op = op, arguments = arguments, results = {} }
  end
  -- The ballast is only dropped, so the next large request has to collect it.
  assert(take(run_while_full(trials)), "the memory did not come back"):free()
  for _, trial in ipairs(trials) do
    local expected = result_of(trial)
    for stage, results in pairs(expected and trial.results or {}) do
      if not same(plain(expected), plain(results)) then
        io.write(("%s %s: the result is wrong\n"):format(trial.text, stage))
      end
    end
  end
end

-- Making the other calls' values would start CUB, which has to survive a first use without room.
local FIRST_SORT = {
  text = "the first sort",
  key = "sort",
  prepare = function()
    local x = T.rand({ 5000 }, { dtype = "float32", seed = 1, device = device })
    return x.sort, { x }
  end,
}

_G.print = function() end
io.stdout:setvbuf("line")
jit.off() -- compiled code would keep values alive
local before = outcome.bytes_held()
fill_and_recover({ FIRST_SORT })
fill_and_recover(outcome.repeatable(calls))
if outcome.bytes_held() ~= before then
  io.write("something leaks\n")
end
io.write(("%d calls ran out\n"):format(refused))
