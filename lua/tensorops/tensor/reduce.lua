-- Reductions and scans along an axis, and reducing rows by their ids.
local args = require("tensorops.args")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor

local C, handle = native.C, tensor.handle

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.Tensor
local Tensor = tensor.methods

---@class tensorops.ReduceOptions
---@field axis? integer Without one, all the elements reduce to a Lua value.
---@field keepdims? boolean What is reduced stays as axes of size 1, in a tensor.

---An axis to reduce, by position or as an option. Without one, the result is a Lua value.
---@alias tensorops.ReduceAxis integer|tensorops.ReduceOptions

---@class tensorops.StdOptions: tensorops.ReduceOptions
---@field ddof? integer Taken off the number of elements: 0 by default, 1 for a sample.

local REDUCE_OPTIONS, STD_OPTIONS = { "axis", "keepdims" }, { "axis", "keepdims", "ddof" }

local c_int, c_reduction = native.ctype("int[1]"), native.ctype("tops_reduction[1]")

---@param c_function any
---@param x tensorops.Tensor
---@param parameter integer The argument that follows the tensor.
---@param axis any
---@param options table<string, any>
---@return any
local function reduce_by(c_function, x, parameter, axis, options)
  local keepdims = args.boolean(options.keepdims, "keepdims")
  local along = axis ~= nil and c_int(args.int(axis, "axis")) or nil
  local reduced = tensor.make(c_function, handle(x), parameter, along, keepdims)
  if along or keepdims then
    return reduced
  end
  local value = Tensor.item(reduced)
  reduced:free()
  return value
end

---@param x tensorops.Tensor
---@param op integer
---@param axis any
---@param options any
---@return any
local function reduce(x, op, axis, options)
  axis, options = args.positional("axis", axis, options, REDUCE_OPTIONS)
  return reduce_by(C.tops_tensor_reduce, x, op, axis, options)
end

---Adds up. Integers and booleans give int64.
---```lua
---local x = T.tensor({ { 1, 2 }, { 3, 4 } })
---x:sum(), x:sum(0) --> 10, { 4, 6 }
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:sum(axis, options)
  return reduce(self, C.TOPS_SUM, axis, options)
end

---Averages. Integers and booleans give float64.
---```lua
---T.tensor({ { 1, 2 }, { 3, 4 } }):mean(1, { keepdims = true }) --> { { 1.5 }, { 3.5 } }
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:mean(axis, options)
  return reduce(self, C.TOPS_MEAN, axis, options)
end

---Gives the least, or NaN if there is one.
---```lua
---T.tensor({ 4, 2, 9 }):min() --> 2
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:min(axis, options)
  return reduce(self, C.TOPS_MIN, axis, options)
end

---Gives the greatest, or NaN if there is one.
---```lua
---T.tensor({ { 1, 8 }, { 3, 4 } }):max(0) --> { 3, 8 }
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:max(axis, options)
  return reduce(self, C.TOPS_MAX, axis, options)
end

---Finds the first of the least, or the first NaN. With no axis it counts in row-major order.
---```lua
---T.tensor({ 4, 2, 9 }):argmin() --> 1
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): integer
function Tensor:argmin(axis, options)
  return reduce(self, C.TOPS_ARGMIN, axis, options)
end

---Finds the first of the greatest, or the first NaN. With no axis it counts in row-major order.
---```lua
---T.tensor({ { 1, 8 }, { 4, 3 } }):argmax(1) --> { 1, 0 }
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): integer
function Tensor:argmax(axis, options)
  return reduce(self, C.TOPS_ARGMAX, axis, options)
end

---Whether any element is true, or not zero.
---```lua
---T.tensor({ 0, 3 }):any() --> true
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): boolean
function Tensor:any(axis, options)
  return reduce(self, C.TOPS_ANY, axis, options)
end

---Whether every element is true, or not zero.
---```lua
---T.tensor({ 0, 3 }):all() --> false
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): boolean
function Tensor:all(axis, options)
  return reduce(self, C.TOPS_ALL, axis, options)
end

---Gives the Euclidean norm.
---```lua
---T.tensor({ 3, 4 }):norm() --> 5
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:norm(axis, options)
  return reduce(self, C.TOPS_NORM, axis, options)
end

---Gives the log of the sum of the exps, without overflow.
---```lua
---T.tensor({ 1000, 0 }):logsumexp() --> 1000
---```
---@param axis tensorops.ReduceAxis
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:logsumexp(axis, options)
  return reduce(self, C.TOPS_LOGSUMEXP, axis, options)
end

---Gives the standard deviation.
---```lua
---T.tensor({ 1, 3, 5 }):std({ ddof = 1 }) --> 2
---```
---@param axis integer|tensorops.StdOptions Without one, the result is a Lua number.
---@param options? tensorops.StdOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Tensor:std(axis, options)
  axis, options = args.positional("axis", axis, options, STD_OPTIONS)
  return reduce_by(C.tops_tensor_std, self, args.count(options.ddof, "ddof", 0), axis, options)
end

---Gives the running sums. Integers and booleans give int64.
---```lua
---T.tensor({ 1, 2, 3 }):cumsum() --> { 1, 3, 6 }
---```
---@param axis? tensorops.Axis Without one, a vector over all the elements in row-major order.
---@return tensorops.Tensor
function Tensor:cumsum(axis)
  return tensor.make(C.tops_tensor_scan, handle(self), C.TOPS_CUMSUM, args.axis_pointer(axis))
end

---Gives the exps, scaled to add up to 1 along an axis.
---```lua
---T.tensor({ 3, 3, -math.huge }):softmax() --> { 0.5, 0.5, 0 }
---```
---@param axis? tensorops.Axis The last by default.
---@return tensorops.Tensor
function Tensor:softmax(axis)
  local along = c_int(args.optional_axis(axis) or -1)
  return tensor.make(C.tops_tensor_scan, handle(self), C.TOPS_SOFTMAX, along)
end

---Gives each element less the one before it, or for booleans whether they differ.
---```lua
---T.tensor({ 1, 4, 9 }):diff() --> { 3, 5 }
---```
---@param axis? tensorops.Axis The last by default.
---@return tensorops.Tensor
function Tensor:diff(axis)
  return tensor.make(C.tops_tensor_diff, handle(self), args.optional_axis(axis) or -1)
end

---@class tensorops.ScatterOptions
---@field reduce? "last"|"sum"|"mean"|"min"|"max" What rows with one id give; "last" by default.
---@field fill? tensorops.Scalar For a row that no id names; 0 by default.

local LAST = -1
local MEETINGS =
  { last = LAST, sum = C.TOPS_SUM, mean = C.TOPS_MEAN, min = C.TOPS_MIN, max = C.TOPS_MAX }

---Sends each row of `values` to the row that its id names, in a new tensor of `size` rows.
---```lua
---T.scatter({ 1, 2, 4 }, { 2, 0, 2 }, 3, { reduce = "sum" }) --> { 2, 0, 5 }
---```
---@param values tensorops.TensorLike
---@param ids tensorops.TensorLike A vector with an id a row.
---@param size integer
---@param options? tensorops.ScatterOptions
---@return tensorops.Tensor
function T.scatter(values, ids, size, options)
  size, options = args.count(size, "size"), args.options(options, { "reduce", "fill" })
  local home = operands.home({ values, ids })
  local op = args.choice(options.reduce, "reduce", MEETINGS, LAST)
  return tensor.make(
    C.tops_tensor_scatter,
    operands.handle(values, "values", home),
    operands.ids(ids, "ids", home),
    size,
    op ~= LAST and c_reduction(op) or nil,
    scalar.to_c(options.fill or 0, "fill")
  )
end
