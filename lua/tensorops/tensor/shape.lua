-- A tensor's views, and its copies in another shape or dtype.
local args = require("tensorops.args")
local native = require("tensorops.native")
local tensor = require("tensorops.classes").tensor

local C, handle = native.C, tensor.handle

---@class tensorops.Tensor
local Tensor = tensor.methods

---Views the elements in another shape, of which one size may be -1, for the rest.
---```lua
---T.arange(4):reshape({ 2, -1 }) --> { { 0, 1 }, { 2, 3 } }
---```
---@param shape tensorops.Shape
---@return tensorops.Tensor
function Tensor:reshape(shape)
  return tensor.make(C.tops_tensor_reshape, handle(self), args.shape(shape))
end

---Views the tensor without an axis of size 1, or with no axis without all of them.
---```lua
---T.zeros({ 1, 3, 1 }):squeeze(0).shape --> { 3, 1 }
---```
---@param axis? tensorops.Axis
---@return tensorops.Tensor
function Tensor:squeeze(axis)
  return tensor.make(C.tops_tensor_squeeze, handle(self), args.axis_pointer(axis))
end

---Views the tensor with a new axis of size 1.
---```lua
---T.tensor({ 1, 2 }):unsqueeze(1) --> { { 1 }, { 2 } }
---```
---@param axis tensorops.Axis Where the new axis is in the result.
---@return tensorops.Tensor
function Tensor:unsqueeze(axis)
  return tensor.make(
    C.tops_tensor_unsqueeze,
    handle(self),
    args.int(args.optional_axis(axis), "axis")
  )
end

---Views the rows from `start` up to `stop`, which is left out.
---```lua
---T.tensor({ 6, 7, 8, 9 }):rows(1, 3) --> { 7, 8 }
---```
---@param start integer
---@param stop? integer The end by default.
---@return tensorops.Tensor
function Tensor:rows(start, stop)
  return tensor.make(C.tops_tensor_rows, handle(self), args.range(start, stop, #self))
end

---Copies the range from `start` up to `stop`, which is left out, along an axis.
---```lua
---T.tensor({ { 1, 2, 3 }, { 4, 5, 6 } }):slice(1, 0, 2) --> { { 1, 2 }, { 4, 5 } }
---```
---@param axis integer
---@param start integer
---@param stop? integer The end by default.
---@return tensorops.Tensor
function Tensor:slice(axis, start, stop)
  axis = args.int(axis, "axis")
  start, stop = args.range(start, stop, self:size(axis))
  return tensor.make(C.tops_tensor_slice, handle(self), axis, start, stop)
end

---Copies the tensor with its axes in another order.
---```lua
---T.tensor({ { 1, 2 }, { 3, 4 } }):transpose() --> { { 1, 3 }, { 2, 4 } }
---```
---@param axes? integer[] The axis that comes first, second and so on; by default the reverse order.
---@return tensorops.Tensor
function Tensor:transpose(axes)
  return tensor.make(C.tops_tensor_transpose, handle(self), args.axes(axes))
end

---Copies the tensor into another dtype. Into an integer dtype, integers wrap, and floats are cut
---toward zero and clamped.
---```lua
---T.tensor({ 1.9, 300 }):astype("uint8") --> { 1, 255 }
---```
---@param dtype tensorops.Dtype
---@return tensorops.Tensor
function Tensor:astype(dtype)
  return tensor.make(C.tops_tensor_astype, handle(self), args.dtype(dtype))
end

---Copies the tensor. The copy can be written to, even if the tensor cannot.
---```lua
---local x = T.ones(2)
---x:clone():assign(5), x --> { 5, 5 }, { 1, 1 }
---```
---@return tensorops.Tensor
function Tensor:clone()
  return tensor.make(C.tops_tensor_clone, handle(self))
end
