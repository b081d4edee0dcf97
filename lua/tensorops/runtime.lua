-- What concerns the whole library: types, devices, memory and threads.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local native = require("tensorops.native")
local results = require("tensorops.results")

local C = native.C

---@class tensorops
local T = require("tensorops.namespace")

---Names a value's type, such as "Tensor" or "Ragged", or gives nil for anything else.
---```lua
---T.type(T.ones(2)), T.type({}) --> "Tensor", nil
---```
---@param value any
---@param ... any Ignored, so that `T.type(f())` looks at the first of several results.
---@return string?
function T.type(value, ...) -- luacheck: no unused args
  return class.name_of(value)
end

local int_slot, c_memory = native.ctype("int[1]"), native.ctype("tops_memory")

---Lists the devices that can be used: "cpu", and then any CUDA devices.
---```lua
---T.devices()[1] --> "cpu"
---```
---@return tensorops.Device[]
function T.devices()
  local names, count = { "cpu" }, int_slot()
  if not call.attempt(C.tops_cuda_device_count, count) then
    for device = 0, count[0] - 1 do
      names[#names + 1] = results.device(device)
    end
  end
  return names
end

---Waits until every device has finished the work that it was given.
---```lua
---T.synchronize() -- before reading a clock
---```
function T.synchronize()
  call.checked(C.tops_synchronize)
end

---@class tensorops.Memory
---@field used integer In use now.
---@field peak integer The most that has been in use.
---@field cached integer Kept for reuse.

---Counts a device's bytes.
---```lua
---local x = T.zeros(1000)
---T.memory().used >= 8 * #x --> true
---```
---@param device? tensorops.Device "cpu" by default.
---@return tensorops.Memory
function T.memory(device)
  local memory = c_memory()
  call.checked(C.tops_device_memory, args.device(device, C.TOPS_CPU), memory)
  return {
    used = tonumber(memory.used),
    peak = tonumber(memory.peak),
    cached = tonumber(memory.cached),
  }
end

---Sets how many threads an op on the CPU may use. Results do not depend on it.
---```lua
---T.set_threads(2)
---```
---@param count integer
function T.set_threads(count)
  call.checked(C.tops_set_threads, args.int(count, "count"))
end
