-- Our side of the benchmark: luajit worker.lua FOLDER DEVICE. It answers each line of standard
-- input with a line of JSON, and ends at the first error. See worker.py.
local T = require("tensorops")
local new_input = require("bench.input")
local probe = require("bench.probe")

local folder, device = arg[1], arg[2]

---The tensors that a result is compared by, as `outputs` in check.py gives them.
---@param value any
---@return tensorops.Tensor[]
local function outputs(value)
  local kind = T.type(value)
  if kind == "Tensor" then
    return { value }
  elseif kind == "Ragged" then
    return { value.values }
  elseif kind == "Sparse" and value.format == "coo" then
    return { value.indices, value.values }
  elseif kind == "Sparse" then
    return { value.crows, value.cols, value.values }
  end
  local flat = {}
  for i, part in ipairs(value) do
    flat[i] = part:reshape({ -1 })
  end
  return { T.concat(flat) }
end

---Every `stride`th element, ending on the last.
---@param x tensorops.Tensor
---@param stride integer
---@return tensorops.Tensor
local function sample(x, stride)
  local flat = x:reshape({ -1 })
  if stride == 1 then
    return flat
  end
  return flat:take(T.arange((#flat - 1) % stride, #flat, stride, { device = x.device }))
end

---@param call fun(): tensorops.Tensor
---@param calls integer
---@return number seconds a call, its release included
local function time_many(call, calls)
  T.synchronize()
  local start = probe.now()
  for _ = 1, calls do
    call():free()
  end
  T.synchronize()
  return (probe.now() - start) / calls
end

---@type (fun(): ...)?
local call
local commands = {}

---Loads job.lua, times its first call, and saves a sample of an output for each stride.
---@param strides integer[]
---@return string
function commands.first(strides)
  call = dofile(folder .. "/job.lua")(T, new_input(folder, device))
  collectgarbage()
  local seconds, results = probe.time(call)
  local shapes = {}
  for _, result in ipairs(results) do
    for _, x in ipairs(outputs(result)) do
      local n = #shapes + 1
      if strides[n] then
        shapes[n] = "[" .. table.concat(x.shape, ",") .. "]"
        T.save(("%s/output-%d.npy"):format(folder, n), sample(x, strides[n]):to("cpu"))
      end
    end
  end
  probe.release(results)
  return ('{"seconds": %.9g, "shapes": [%s]}'):format(seconds, table.concat(shapes, ","))
end

---Times the job.
---@param counts integer[] the least runs, the calls that make a run, and the least milliseconds
---@return string
function commands.time(counts)
  assert(call, "no job is loaded")
  local runs, calls = counts[1], counts[2]
  local times, stop = {}, probe.now() + counts[3] / 1000
  while #times < runs or probe.now() < stop do
    local run = #times + 1
    if calls > 1 then
      times[run] = time_many(call, calls)
    else
      local seconds, results = probe.time(call)
      times[run] = seconds
      probe.release(results)
    end
  end
  return "[" .. table.concat(times, ",") .. "]"
end

---@param counts integer[] the one count
---@return string
function commands.threads(counts)
  T.set_threads(counts[1])
  return "null"
end

---Lets go of the job's inputs.
---@return string
function commands.forget()
  call = nil
  return "null"
end

T.zeros({ 1 }, { device = device }):free() -- starting the device is no part of a first call
for line in io.lines() do
  local numbers = {}
  for digits in line:gmatch("%d+") do
    numbers[#numbers + 1] = tonumber(digits)
  end
  local answer = commands[line:match("%a+")](numbers)
  collectgarbage()
  io.stdout:write(answer, "\n")
  io.stdout:flush()
end
