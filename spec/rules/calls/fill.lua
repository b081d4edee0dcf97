-- Usage: luajit fill.lua DEVICE, in an empty folder.
-- Makes every valid call on a GPU that is really full, before any has loaded its kernels; then with
-- a little room; and then with all of it. Prints the faults, and then a count.
local T = require("tensorops")
local calls = require("spec.rules.calls.valid")
local outcome = require("spec.rules.calls.outcome")
local plain = require("spec.support.plain")
local same = require("luassert.util").deepcompare
local values = require("spec.rules.calls.values")

local device, refused = arg[1], 0

local function take(bytes)
  local is_taken, block = pcall(T.zeros, bytes, { dtype = "uint8", device = device })
  assert(is_taken or block:find("out of memory"), block)
  return is_taken and block
end

local function take_everything()
  local blocks = {}
  for power = 40, 4, -1 do
    repeat
      local block = take(2 ^ power)
      blocks[#blocks + 1] = block or nil
    until not block
  end
  return blocks
end

-- Gives what the call made, or nil if it ran out of memory.
local function result_of(trial, may_run_out)
  T.seed(1)
  local results, message = outcome.of(trial.key, trial.op, trial.arguments)
  if results then
    return results
  elseif may_run_out and message:find("out of memory") then
    refused = refused + 1
  else
    io.write(("%s: %s\n"):format(trial.text, message))
  end
end

_G.print = function() end
local trials = {}
for _, call in ipairs(calls) do
  if not outcome.UNREPEATABLE[call.key] then
    local op, arguments = call.prepare(values(device, 6))
    trials[#trials + 1] = { text = call.text, key = call.key, op = op, arguments = arguments }
  end
end

outcome.bytes_held()
local room, ballast = take(2 ^ 26), take_everything()
for _, trial in ipairs(trials) do
  trial.when_full = result_of(trial, true)
end
room:free()
for _, trial in ipairs(trials) do
  trial.with_room = result_of(trial, true)
end

-- The ballast is only dropped, so the next large request has to collect it.
local largest = #ballast[1]
ballast = nil -- luacheck: ignore
assert(take(largest), "the memory did not come back"):free()
for _, trial in ipairs(trials) do
  local expected = plain(result_of(trial, false))
  for _, stage in ipairs({ "when_full", "with_room" }) do
    if trial[stage] and not same(expected, plain(trial[stage])) then
      io.write(("%s: the result is wrong %s\n"):format(trial.text, stage))
    end
  end
end
io.write(("%d calls ran out\n"):format(refused))
