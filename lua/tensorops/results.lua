-- Gives what C reports in the form that users see.
local dtypes = require("tensorops.dtypes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local scalar = require("tensorops.scalar")

local results = {}

local shape_metatable = {
  __index = function(_, key)
    if type(key) == "number" and key < 1 then
      local message = "shape[%s]: a shape is a Lua table, and those count from 1, so axis 0 is "
        .. "shape[1]; a tensor's size(axis) counts from 0"
      entry.fail(message, key)
    end
  end,
}

---A `tops_shape` as a Lua list.
---@param shape any
---@return integer[]
function results.shape(shape)
  local sizes = {}
  for axis = 1, shape.ndim do
    sizes[axis] = scalar.from_int64(shape.sizes[axis - 1])
  end
  return setmetatable(sizes, shape_metatable)
end

---The name of a tensor's dtype.
---@param handle any
---@return tensorops.Dtype
function results.dtype(handle)
  return dtypes.names[tonumber(native.C.tops_tensor_dtype(handle))]
end

---The name of a `tops_device`.
---@param device integer
---@return tensorops.Device
function results.device(device)
  return device == native.C.TOPS_CPU and "cpu" or device == 0 and "cuda" or "cuda:" .. device
end

---An iterator over the positions of a value, from 0, and what it holds at each.
---@param value any
---@return fun(): integer?, any
function results.each(value)
  local position, length = -1, #value
  return entry.iterator("each", function()
    position = position + 1
    if position < length then
      return position, value[position]
    end
  end)
end

return results
