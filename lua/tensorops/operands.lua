-- The tensors that ops take, for which Lua tables may stand in.
local args = require("tensorops.args")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local nested = require("tensorops.tensor.nested")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor

local C = native.C

local operands = {}

---A tensor, or nested Lua tables to make one of.
---@alias tensorops.TensorLike tensorops.Tensor|table

---The device of the first tensor in a list of operands, which may have gaps; else the one named.
---@param candidates any[]
---@param named? tensorops.Device "cpu" by default.
---@return integer
function operands.device(candidates, named)
  for i = 1, table.maxn(candidates) do
    if tensor.is(candidates[i]) then
      return C.tops_tensor_device(tensor.handle(candidates[i], "an input"))
    end
  end
  return args.device(named, C.TOPS_CPU)
end

---A tensor as it is, or a new one on `device` from a table or a number.
---@param value any
---@param name string
---@param device integer
---@param dtype? integer For a new one.
---@return tensorops.Tensor
function operands.tensor(value, name, device, dtype)
  if tensor.is(value) then
    return value
  elseif type(value) ~= "table" and not scalar.sort_of(value) then
    entry.fail("%s must be a Tensor or a table, got %s", name, class.phrase(value))
  end
  return nested.to_tensor(value, name, device, dtype)
end

---The handle of `operands.tensor`.
---@param value any
---@param name string
---@param device integer
---@param dtype? integer
---@return any
function operands.handle(value, name, device, dtype)
  return tensor.handle(operands.tensor(value, name, device, dtype), name)
end

---The handle of ids, lengths or offsets. A table becomes int64, so that large ones stay exact.
---@param value any
---@param name string
---@param device integer
---@return any
function operands.ids(value, name, device)
  local first = value
  for _ = 1, C.TOPS_MAX_AXES do
    if type(first) == "table" then
      first = first[1]
    end
  end
  if type(first) == "boolean" then
    entry.fail("%s must be whole numbers, got the boolean %s", name, first)
  end
  return operands.handle(value, name, device, C.TOPS_INT64)
end

---The handle of a constructor's values, converted if the user names a dtype.
---@param value any
---@param device integer
---@param dtype_name? tensorops.Dtype
---@return any
function operands.values(value, device, dtype_name)
  local dtype = dtype_name ~= nil and args.dtype(dtype_name) or nil
  local handle = operands.handle(value, "values", device, dtype)
  if dtype and C.tops_tensor_dtype(handle) ~= dtype then
    return tensor.handle(tensor.make(C.tops_tensor_astype_checked, handle, dtype))
  end
  return handle
end

---A constructor's result, moved if the user names a device.
---@generic V
---@param value V
---@param named? tensorops.Device
---@return V
function operands.placed(value, named)
  return named == nil and value or (value --[[@as any]]):to(named)
end

return operands
