-- Tensors from Lua values and from bytes.
local args = require("tensorops.args")
local class = require("tensorops.class")
local dtypes = require("tensorops.dtypes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local nested = require("tensorops.nested")
local operands = require("tensorops.operands")
local results = require("tensorops.results")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

local C = native.C

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.MakeOptions
---@field dtype? tensorops.Dtype Of the elements. Its name alone will do for the options.
---@field device? tensorops.Device By default that of any tensor given, or else "cpu".

---Makes a tensor from nested tables, a number, or a copy of another tensor.
---Numbers give float64, booleans bool, `int64_t` cdata int64 and `complex` cdata complex128.
---```lua
---T.tensor({ { 1, 2, 3 }, { 4, 5, 6 } }, "int32").shape --> { 2, 3 }
---```
---@param values tensorops.TensorLike|tensorops.Scalar
---@param options? tensorops.MakeOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.tensor(values, options)
  options = args.options(options, { "dtype", "device" })
  if not tensor.is(values) then
    local dtype = args.optional_dtype(options.dtype)
    return nested.to_tensor(values, "values", args.device(options.device, C.TOPS_CPU), dtype)
  end
  local handle = operands.values(values, operands.home({ values }), options.dtype)
  return operands.placed(tensor.make(C.tops_tensor_clone, handle), options.device)
end

local DTYPE_OF_SORT = { boolean = C.TOPS_BOOL, integer = C.TOPS_INT64, complex = C.TOPS_COMPLEX128 }

---Makes a tensor with one value throughout, by default of the dtype that `T.tensor` would choose.
---```lua
---T.full({ 2, 2 }, 7) --> { { 7, 7 }, { 7, 7 } }
---```
---@param shape tensorops.Shape
---@param value tensorops.Scalar
---@param options? tensorops.MakeOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.full(shape, value, options)
  shape = args.shape(shape)
  local dtype, device =
    args.dtype_and_device(options, DTYPE_OF_SORT[scalar.sort_of(value)] or C.TOPS_FLOAT64)
  return tensor.make(C.tops_tensor_full, shape, scalar.to_c(value, "value"), dtype, device)
end

---Makes a tensor of zeros, float64 by default.
---```lua
---T.zeros({ 1, 3 }) --> { { 0, 0, 0 } }
---```
---@param shape tensorops.Shape
---@param options? tensorops.MakeOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.zeros(shape, options)
  return T.full(shape, 0, options)
end

---Makes a tensor of ones, float64 by default.
---```lua
---T.ones(2, "bool") --> { true, true }
---```
---@param shape tensorops.Shape
---@param options? tensorops.MakeOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.ones(shape, options)
  return T.full(shape, 1, options)
end

---Counts from `start` up to `stop`, which is left out: int64 by default, or float64 for fractions.
---```lua
---T.arange(3), T.arange(1, 2, 0.5) --> { 0, 1, 2 }, { 1, 1.5 }
---```
---@param start number 0 if only one number is given.
---@param stop? number
---@param step? number 1 by default.
---@param options? tensorops.MakeOptions|tensorops.Dtype
---@return tensorops.Tensor
---@overload fun(stop: number, options?: tensorops.MakeOptions|tensorops.Dtype): tensorops.Tensor
---@overload fun(start: number, stop: number, options: table|tensorops.Dtype): tensorops.Tensor
function T.arange(start, stop, step, options)
  if options == nil and step == nil and not scalar.sort_of(stop) then
    stop, options = nil, stop --[[@as any]]
  elseif options == nil and not scalar.sort_of(step) then
    step, options = nil, step --[[@as any]]
  end
  if stop == nil then
    start, stop = 0, start
  end
  step = step == nil and 1 or step
  if type(start) == "boolean" or type(stop) == "boolean" or type(step) == "boolean" then
    entry.fail("start, stop and step must be numbers, got a boolean")
  end
  local is_whole = scalar.is_whole(start) and scalar.is_whole(stop) and scalar.is_whole(step)
  local dtype, device = args.dtype_and_device(options, is_whole and C.TOPS_INT64 or C.TOPS_FLOAT64)
  start, stop, step =
    scalar.to_c(start, "start"), scalar.to_c(stop, "stop"), scalar.to_c(step, "step")
  return tensor.make(C.tops_tensor_arange, start, stop, step, dtype, device)
end

---Copies a tensor's elements, row-major and in the machine's byte order, from host memory.
---```lua
---T.from_bytes("AB", { 2 }, "uint8") --> { 65, 66 }
---```
---@param source string|ffi.cdata* A string of exactly those bytes, an FFI array or a pointer.
---@param shape tensorops.Shape
---@param options? tensorops.MakeOptions|tensorops.Dtype
---@return tensorops.Tensor
function T.from_bytes(source, shape, options)
  local c_shape, dtype, device = args.shape(shape), args.dtype_and_device(options, C.TOPS_FLOAT64)
  local available = native.bytes_behind(source)
  if available < 0 then
    entry.fail("source must be a string, an FFI array or a pointer, got %s", class.phrase(source))
  end
  local sizes, needed = results.shape(c_shape), C.tops_dtype_bytes(dtype)
  for _, size in ipairs(sizes) do
    needed = needed * args.count(tonumber(size), "a size")
  end
  if available < needed or (type(source) == "string" and available > needed) then
    local wanted = ("%s %s takes %s"):format(
      dtypes.names[dtype],
      words.shape(sizes),
      words.number(needed)
    )
    entry.fail("source has %s, but %s", words.count(available, "byte"), wanted)
  end
  return tensor.make(C.tops_tensor_from_bytes, source, c_shape, dtype, device)
end
