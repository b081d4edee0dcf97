-- Sorting and searching. -0.0 equals 0.0, NaN comes last in either direction, and equal numbers
-- keep their order.
local args = require("tensorops.args")
local call = require("tensorops.call")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor

local C, handle = require("tensorops.native").C, tensor.handle

---@class tensorops.Tensor
local Tensor = tensor.methods

---@class tensorops.SortOptions
---@field axis? integer The last by default.
---@field descending? boolean Puts the largest first.

---@param axis any
---@param options any
---@return integer axis
---@return boolean descending
local function direction(axis, options)
  axis, options = args.positional("axis", axis, options, { "axis", "descending" })
  return args.int(axis, "axis", -1), args.boolean(options.descending, "descending")
end

---Sorts along an axis. NaN comes last in either direction.
---```lua
---T.tensor({ 2, 9, 4 }):sort({ descending = true }) --> { 9, 4, 2 }
---```
---@param axis? integer|tensorops.SortOptions The last by default.
---@param options? tensorops.SortOptions
---@return tensorops.Tensor
function Tensor:sort(axis, options)
  return tensor.make(C.tops_tensor_sort, handle(self), direction(axis, options))
end

---Gives the ids that sort along an axis, as int64. Equal numbers keep their order.
---```lua
---T.tensor({ 2, 9, 4 }):argsort() --> { 0, 2, 1 }
---```
---@param axis? integer|tensorops.SortOptions The last by default.
---@param options? tensorops.SortOptions
---@return tensorops.Tensor
function Tensor:argsort(axis, options)
  return tensor.make(C.tops_tensor_argsort, handle(self), direction(axis, options))
end

---Gives the `k` largest along an axis, largest first; ties go to the lower id.
---```lua
---T.tensor({ 2, 9, 4 }):topk(2) --> { 9, 4 }, { 1, 2 }
---```
---@param k integer
---@param axis? tensorops.Axis The last by default.
---@return tensorops.Tensor values
---@return tensorops.Tensor ids
function Tensor:topk(k, axis)
  axis = args.optional_axis(axis) or -1
  return tensor.make_pair(C.tops_tensor_topk, handle(self), args.count(k, "k"), axis)
end

---Finds the distinct elements. All NaNs count as one.
---```lua
---T.tensor({ 9, 4, 9 }):unique() --> { 4, 9 }, { 1, 0, 1 }, { 1, 2 }
---```
---@return tensorops.Tensor values A sorted vector.
---@return tensorops.Tensor inverse The place of each element among the values, in this shape.
---@return tensorops.Tensor counts How often each value occurs.
function Tensor:unique()
  local made = tensor.slots(3)
  call.checked(C.tops_tensor_unique, handle(self), made, made + 1, made + 2)
  return tensor.adopt(made[0]), tensor.adopt(made[1]), tensor.adopt(made[2])
end

---@param values any
---@param x tensorops.Tensor
---@return any
local function comparable(values, x)
  return handle(operands.comparable(values, "values", x), "values")
end

local SIDES = { left = C.TOPS_SIDE_LEFT, right = C.TOPS_SIDE_RIGHT }

---@class tensorops.SearchsortedOptions
---@field side? "left"|"right" On which side of its equals a value goes; "left" by default.

---Gives where each value would go in this ascending vector.
---```lua
---T.tensor({ 10, 20, 30 }):searchsorted({ 20, 25 }) --> { 1, 2 }
---```
---@param values tensorops.TensorLike
---@param options? tensorops.SearchsortedOptions
---@return tensorops.Tensor
---@overload fun(self, value: tensorops.Scalar, options?: tensorops.SearchsortedOptions): integer
function Tensor:searchsorted(values, options)
  local side = args.choice(args.options(options, { "side" }).side, "side", SIDES, SIDES.left)
  local places =
    tensor.make(C.tops_tensor_searchsorted, handle(self), comparable(values, self), side)
  return scalar.sort_of(values) and places:item() --[[@as any]] or places
end

---Gives whether each element equals any of the values, which NaN never does.
---```lua
---T.tensor({ 1, 2, 3 }):isin({ 3, 1 }) --> { true, false, true }
---```
---@param values tensorops.TensorLike|tensorops.Scalar
---@return tensorops.Tensor
function Tensor:isin(values)
  return tensor.make(C.tops_tensor_isin, handle(self), comparable(values, self))
end
