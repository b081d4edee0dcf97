-- Choosing and counting by ids.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor

local C, handle = require("tensorops.native").C, tensor.handle

---@class tensorops.Tensor
local Tensor = tensor.methods

---@class tensorops.TakeOptions
---@field axis? integer 0 by default.
---@field fill? tensorops.Scalar What the id -1 gives. Without it, -1 is an error.

---Copies the slices that the ids name. The axes of `ids` take the place of the axis.
---```lua
---T.tensor({ 7, 8, 9 }):take({ 2, -1, 0 }, { fill = 0 }) --> { 9, 0, 7 }
---```
---@param ids tensorops.TensorLike|integer
---@param axis? integer|tensorops.TakeOptions 0 by default.
---@param options? tensorops.TakeOptions
---@return tensorops.Tensor
function Tensor:take(ids, axis, options)
  axis, options = args.axis(axis, options, { "axis", "fill" })
  local fill = options.fill ~= nil and scalar.to_c(options.fill, "fill") or nil
  return tensor.make(C.tops_tensor_take, handle(self), operands.ids(ids, "ids", self), axis, fill)
end

---Copies the slices along an axis where the mask is true, or not zero.
---```lua
---T.tensor({ 7, 8, 9 }):compress({ true, false, true }) --> { 7, 9 }
---```
---@param mask tensorops.TensorLike A vector as long as the axis.
---@param axis? tensorops.Axis 0 by default.
---@return tensorops.Tensor
function Tensor:compress(mask, axis)
  mask = operands.handle(mask, "mask", self)
  return tensor.make(C.tops_tensor_compress, handle(self), mask, (args.axis(axis)))
end

---Counts how often each id occurs, as int64.
---```lua
---T.tensor({ 2, 0, 2 }):bincount(4) --> { 1, 0, 2, 0 }
---```
---@param size? integer|{ size: integer } How many ids there are; by default the largest plus 1.
---@return tensorops.Tensor
function Tensor:bincount(size)
  size = args.positional("size", size, nil, { "size" })
  return tensor.make(C.tops_tensor_bincount, handle(self), args.optional_count(size, "size"))
end

---Copies the element that each id names along an axis, as with the ids of `argsort` or `topk`.
---```lua
---T.tensor({ { 1, 2 }, { 3, 4 } }):take_along({ { 1 }, { 0 } }) --> { { 2 }, { 3 } }
---```
---@param ids tensorops.TensorLike With as many axes as this tensor; the other axes broadcast.
---@param axis? tensorops.Axis The last by default.
---@return tensorops.Tensor
function Tensor:take_along(ids, axis)
  axis = args.optional_axis(axis) or -1
  return tensor.make(C.tops_tensor_take_along, handle(self), operands.ids(ids, "ids", self), axis)
end

---Finds the elements that are not zero, in row-major order.
---```lua
---T.tensor({ { 0, 5 }, { 6, 7 } }):nonzero() --> { 0, 1, 1 }, { 1, 0, 1 }
---```
---@return tensorops.Tensor ... For each axis, an int64 vector of their positions on it.
function Tensor:nonzero()
  local coordinates, vectors = tensor.make(C.tops_tensor_nonzero, handle(self)), {}
  for axis = 1, #coordinates do
    vectors[axis] = coordinates[axis - 1]
  end
  coordinates:free()
  return unpack(vectors)
end

---Repeats each slice along an axis, its copies side by side.
---```lua
---T.tensor({ 7, 8, 9 }):repeat_each({ 2, 0, 1 }) --> { 7, 7, 9 }
---```
---@param counts tensorops.TensorLike|integer A count for each slice, or one number for all.
---@param axis? tensorops.Axis 0 by default.
---@return tensorops.Tensor
function Tensor:repeat_each(counts, axis)
  counts = operands.ids(counts, "counts", self)
  return tensor.make(C.tops_tensor_repeat_each, handle(self), counts, (args.axis(axis)))
end
