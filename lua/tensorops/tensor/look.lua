-- A tensor's fields, and reading and writing its elements.
local args = require("tensorops.args")
local call = require("tensorops.call")
local elements = require("tensorops.tensor.elements")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local results = require("tensorops.results")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

local C, handle, fail = native.C, tensor.handle, entry.fail

---Dense elements of one dtype, contiguous and row-major. `x[i]` is a row, or a vector's element.
---```lua
---local x = T.tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
---#x, x[0] * 2      --> 2, { 2, 4, 6 }
---x.shape, x.ndim   --> { 2, 3 }, 2
---x.dtype, x.device --> "float64", "cpu"
---```
---@class tensorops.Tensor: tensorops.Value
---@field shape integer[] The size of each axis, in a Lua table, which counts from 1.
---@field dtype tensorops.Dtype
---@field ndim integer The number of axes.
---@field device tensorops.Device
---@field [integer] any
---@operator len: integer
local Tensor = tensor.methods

function tensor.fields.shape(x)
  return results.shape(C.tops_tensor_shape(handle(x)))
end

function tensor.fields.dtype(x)
  return results.dtype(handle(x))
end

function tensor.fields.ndim(x)
  return C.tops_tensor_shape(handle(x)).ndim
end

function tensor.fields.device(x)
  return results.device(C.tops_tensor_device(handle(x)))
end

function tensor.length(x)
  local shape = C.tops_tensor_shape(handle(x))
  if shape.ndim == 0 then
    fail("this Tensor has no axes; item() gives its one element")
  end
  return tonumber(shape.sizes[0]) --[[@as integer]]
end

function tensor.at(x, position)
  local source = handle(x)
  if C.tops_tensor_shape(source).ndim == 1 then
    return elements.get(source, position)
  end
  return tensor.make(C.tops_tensor_at, source, position)
end

function tensor.set(x, position, value)
  local target = handle(x)
  if C.tops_tensor_shape(target).ndim == 1 and scalar.sort_of(value) then
    call.checked(C.tops_tensor_set, target, position, scalar.to_c(value, "value"))
  else
    local row = tensor.make(C.tops_tensor_at, target, position)
    row:assign(value)
    row:free()
  end
end

---Gives the size of an axis, or with no axis the number of elements.
---```lua
---local x = T.zeros({ 2, 3 })
---x:size(), x:size(-1) --> 6, 3
---```
---@param axis? tensorops.Axis
---@return integer
function Tensor:size(axis)
  axis = args.optional_axis(axis)
  if axis == nil then
    return scalar.from_int64(C.tops_tensor_count(handle(self)))
  end
  local shape = C.tops_tensor_shape(handle(self))
  if axis < -shape.ndim or axis >= shape.ndim then
    local message = "axis %d is out of range for the shape %s; axes count from 0"
    fail(message, axis, words.shape(self.shape))
  end
  return scalar.from_int64(shape.sizes[axis % shape.ndim])
end

---Copies the elements to nested Lua tables. A tensor without axes gives its element.
---```lua
---T.arange(3):to_table() --> { 0, 1, 2 }
---```
---@return any
function Tensor:to_table()
  return elements.to_table(self)
end

---Gives the element of a tensor that has just one.
---```lua
---T.tensor({ { 7 } }):item() --> 7
---```
---@return any
function Tensor:item()
  if C.tops_tensor_count(handle(self)) ~= 1 then
    local found = words.count(self:size(), "element")
    fail("the tensor must have one element, but %s has %s", words.shape(self.shape), found)
  end
  return elements.get(handle(self), 0)
end

---Overwrites every element in place, broadcasting the value.
---```lua
---T.zeros({ 2, 2 }):assign({ 1, 2 }) --> { { 1, 2 }, { 1, 2 } }
---```
---@param value tensorops.TensorLike|tensorops.Scalar A tensor is converted as by `astype`.
---@return tensorops.Tensor self
function Tensor:assign(value)
  local target = handle(self)
  if scalar.sort_of(value) then
    call.checked(C.tops_tensor_fill, target, scalar.to_c(value, "value"))
  else
    value = operands.handle(value, "value", self, args.dtype(self.dtype))
    call.checked(C.tops_tensor_assign, target, value)
  end
  return self
end

---Iterates over the first axis, giving each position, from 0, and `x[position]`.
---```lua
---local next_row = T.tensor({ { 1, 2 }, { 3, 4 } }):each()
---next_row() --> 0, { 1, 2 }
---```
---@return fun(): integer?, any
function Tensor:each()
  return results.each(self)
end

local ELEMENT_TYPES = {
  bool = "bool",
  int8 = "int8_t",
  uint8 = "uint8_t",
  int16 = "int16_t",
  int32 = "int32_t",
  int64 = "int64_t",
  float16 = "uint16_t",
  bfloat16 = "uint16_t",
  float32 = "float",
  float64 = "double",
  complex64 = "complex float",
  complex128 = "complex double",
}

local pointed_to = setmetatable({}, { __mode = "k" })

---Gives a typed FFI pointer to the elements, on the CPU; float16 and bfloat16 show as their bits.
---It is const if the tensor is read-only, and keeps the tensor alive unless that is freed.
---```lua
---T.tensor({ 7, 8 }):data()[1] --> 8
---```
---@return ffi.cdata*
function Tensor:data()
  local source = handle(self)
  if C.tops_tensor_device(source) ~= C.TOPS_CPU then
    fail('the tensor is on %s, where Lua cannot read it; move it with :to("cpu")', self.device)
  end
  local qualifier = C.tops_tensor_is_read_only(source) and "const " or ""
  local pointer =
    native.cast(qualifier .. ELEMENT_TYPES[self.dtype] .. " *", C.tops_tensor_data(source))
  pointed_to[pointer] = self
  return pointer
end

---Copies the tensor to a device, or gives the tensor itself if it is there.
---```lua
---T.ones(2):to("cpu").device --> "cpu"
---```
---@param device tensorops.Device
---@return tensorops.Tensor
function Tensor:to(device)
  return tensor.move(C.tops_tensor_to, self, args.device(device))
end
