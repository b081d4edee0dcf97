-- Usage: luajit starve.lua DEVICE SIZE HELPER [MOST], in an empty folder.
-- Fails each allocation of each valid call in turn, or MOST of them, evenly spread. Prints the
-- faults, and then a count. HELPER is failing.c, compiled.
local ffi = require("ffi")

local device, size, helper = arg[1], tonumber(arg[2]), ffi.load(arg[3])
local most = tonumber(arg[4]) or math.huge
ffi.cdef([[
  void failing_refuse(int64_t first, int64_t last);
  int64_t failing_stop(void);
  int failing_blocks(void);
  void failing_take_device(const void *x);
  int failing_take_heap(const char *path);
  bool failing_take_json(void);
  int dup(int descriptor);
  int close(int descriptor);
]])
assert(helper.failing_take_json())

local T = require("tensorops")
local calls = require("spec.rules.calls.valid")
local entry = require("tensorops.entry")
local exchanges = require("spec.rules.calls.exchanges")
local outcome = require("spec.rules.calls.outcome")
local plain = require("spec.support.plain")
local values = require("spec.rules.calls.values")
local same = require("luassert.util").deepcompare

local take_over = entry.publish("take_over", function()
  local tensor = require("tensorops.classes").tensor
  helper.failing_take_device(tensor.handle(T.zeros(1)))
  if device ~= "cpu" then
    helper.failing_take_device(tensor.handle(T.zeros(1, { device = device })))
  end
  assert(helper.failing_take_heap(package.searchpath("libtensorops", package.cpath)) >= 3)
end)

local function resources()
  local bytes, descriptor = outcome.bytes_held(), ffi.C.dup(0)
  ffi.C.close(descriptor)
  local files = device == "cpu" and descriptor or 0 -- a GPU's driver opens its own at any time
  return ("%d bytes, %d blocks, %d files"):format(bytes, helper.failing_blocks(), files)
end

local function contents(path)
  local file = assert(io.open(path, "rb"))
  return file:read("*a"), file:close()
end

-- Makes the call with the requests from `first` to `last` refused. Gives what it made or saved, or
-- nil; any error; and how many requests there were.
local function attempt(call, op, arguments, first, last)
  T.seed(1)
  helper.failing_refuse(first, last)
  local results, message = outcome.of(call.key, op, arguments)
  local requests = tonumber(helper.failing_stop())
  if results and call.key == "save" then
    results = { (contents(arguments[1])) }
  end
  return results and plain(results), message, requests
end

local function fault_in_failure(call, message, arguments, inputs)
  local fault = outcome.fault_in(message, call.key)
  if fault or not message:find("out of memory") then
    return ("the error %s: %q"):format(fault or "does not name the cause", message)
  elseif not same(inputs, plain(arguments)) then
    return "the inputs changed"
  end
end

-- The values are made afresh, since some keep what an op has worked out for them.
local function fault_in_trial(call, first, last, expected, inputs)
  local op, arguments = call.prepare(values(device, size))
  local results, message = attempt(call, op, arguments, first, last)
  if message then
    local fault = fault_in_failure(call, message, arguments, inputs)
    if fault then
      return fault
    elseif call.key == "save" and contents(arguments[1]) ~= expected[1] then
      return "the old file changed"
    end
    results, message = attempt(call, op, arguments, 0, 0)
  end
  if message then
    return "the next call failed: " .. message
  end
  return not same(expected, results) and "the result is wrong" or nil
end

local function undisturbed(call)
  local op, arguments = call.prepare(values(device, size))
  local inputs = plain(arguments)
  local expected, message, requests = attempt(call, op, arguments, 0, 0)
  return assert(expected, message), inputs, requests
end

local tried = 0

-- One refusal alone is met by the binding's second try. Refusals from there on must be an error.
local function starve(call)
  local expected, inputs, requests = undisturbed(call)
  local before = resources()
  for first = 1, requests, math.max(1, math.ceil(requests / most)) do
    tried = tried + 1
    for _, last in ipairs({ first, 2 ^ 53 }) do
      local fault = fault_in_trial(call, first, last, expected, inputs)
      if fault then
        local which = last == first and "request " .. first or "requests from " .. first
        io.write(("%s without %s of %d: %s\n"):format(call.text, which, requests, fault))
      end
    end
  end
  local after = resources()
  if after ~= before then
    io.write(("%s: leaks: %s, then %s\n"):format(call.text, before, after))
  end
end

_G.print = function() end
io.stdout:setvbuf("line")
jit.off() -- compiled code would keep values alive, and here the compiler only costs time
take_over()
for _, list in ipairs({ outcome.repeatable(calls), exchanges }) do
  for _, call in ipairs(list) do
    starve(call)
  end
end
io.write(("%d allocations failed\n"):format(tried))
