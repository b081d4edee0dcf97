-- One op in a process of its own, since the peak of T.memory cannot be started again. See
-- __main__.py.
--
--   luajit once.lua list
--   luajit once.lua save|measure NAME DEVICE ELEMENTS [FILE]
local T = require("tensorops")
local ops = require("bench.memory.ops")
local probe = require("bench.probe")

local RUNS = 3

local command, name, device, file = arg[1], arg[2], arg[3], arg[5]
local elements = tonumber(arg[4]) --[[@as integer]]

---@return integer
local function settled()
  collectgarbage()
  T.memory(device) -- the last op's operands outlast one round
  collectgarbage()
  return T.memory(device).used
end

---@param op bench.BudgetedOp
---@param given table
---@return fun(): ...
local function bind(op, given)
  given.T = T
  return assert(load("return " .. op.call, op.name, "t", given))
end

---@param call fun(): ...
---@return number
local function median_seconds(call)
  local times = {}
  for run = 0, RUNS do -- the first is a warm-up, outside the list
    local seconds, results = probe.time(call)
    probe.release(results)
    times[run] = seconds
  end
  table.sort(times)
  return times[(RUNS + 1) / 2]
end

---@param call fun(): ...
---@return table<string, number> bytes
local function memory_of(call)
  local inputs = settled()
  -- With this, what is in use is the peak so far, and any new peak is the op's.
  local ballast = T.zeros({ T.memory(device).peak - inputs }, { dtype = "uint8", device = device })
  local before, growth = settled(), device == "cpu" and probe.watch_resident()
  local _, results = probe.time(call)
  local peak, resident = T.memory(device).peak - before, growth and growth() or 0
  local outputs = settled() - before
  probe.release({ results, ballast })
  return { inputs = inputs, outputs = outputs, peak = peak, resident = resident }
end

---Says when the device has started, and then waits for its turn.
---@param op bench.BudgetedOp
local function measure(op)
  T.zeros({ 1 }, { device = device }):free()
  print("ready")
  io.stdout:flush()
  if not io.read() then
    return
  end
  local call = bind(op, file and T.load(file) or op.make(elements, device))
  local bytes = memory_of(call)
  local large = median_seconds(call)
  local small = median_seconds(bind(op, op.make(math.ceil(elements / 10), device)))
  print(bytes.inputs, bytes.outputs, bytes.peak, bytes.resident, small, large)
end

for _, op in ipairs(ops) do
  if command == "list" then
    print(op.name, op.budget)
  elseif op.name == name and command == "save" then
    T.save(file, op.make(elements, device))
  elseif op.name == name then
    measure(op)
  end
end
