-- Choosing and counting by ids.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor

local C, handle = require("tensorops.native").C, tensor.handle

---@class tensorops.Tensor
local Tensor = tensor.methods

---@class tensorops.TakeOptions
---@field axis? integer
---@field fill? tensorops.Scalar What the id -1 gives. Without it, -1 is an error.

---Copies the slices that the ids name. The axes of `ids` take the place of the axis.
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
---@param mask tensorops.TensorLike A vector as long as the axis.
---@param axis? tensorops.Axis 0 by default.
---@return tensorops.Tensor
function Tensor:compress(mask, axis)
  mask = operands.handle(mask, "mask", self)
  return tensor.make(C.tops_tensor_compress, handle(self), mask, (args.axis(axis)))
end

---Counts how often each id occurs, as int64.
---@param size? integer How many ids there are; by default the largest and one.
---@return tensorops.Tensor
function Tensor:bincount(size)
  size = args.positional("size", size, nil, { "size" })
  return tensor.make(C.tops_tensor_bincount, handle(self), args.optional_count(size, "size"))
end
