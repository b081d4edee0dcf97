-- A tensor's views, and its copies in another shape or dtype.
local args = require("tensorops.args")
local native = require("tensorops.native")
local tensor = require("tensorops.classes").tensor

local C, handle = native.C, tensor.handle

local int_array = native.ctype("int[?]")

---@class tensorops.Tensor
local Tensor = tensor.methods

---Views the elements in another shape, of which one size may be -1, for the rest.
---@param shape tensorops.Shape
---@return tensorops.Tensor
function Tensor:reshape(shape)
  return tensor.make(C.tops_tensor_reshape, handle(self), args.shape(shape))
end

---Views the tensor without an axis of size 1, or with no axis without all of them.
---@param axis? tensorops.Axis
---@return tensorops.Tensor
function Tensor:squeeze(axis)
  local given = args.optional_axis(axis)
  return tensor.make(C.tops_tensor_squeeze, handle(self), given and int_array(1, given))
end

---Views the tensor with a new axis of size 1.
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
---@param start integer
---@param stop? integer The end by default.
---@return tensorops.Tensor
function Tensor:rows(start, stop)
  return tensor.make(C.tops_tensor_rows, handle(self), args.range(start, stop, #self))
end

---Copies the range from `start` up to `stop`, which is left out, along an axis.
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
---@param axes? integer[] The axis that comes first, second and so on; by default the reverse order.
---@return tensorops.Tensor
function Tensor:transpose(axes)
  return tensor.make(C.tops_tensor_transpose, handle(self), args.axes(axes))
end

---Copies the tensor into another dtype. Into an integer dtype, integers wrap, and floats are cut
---toward zero and clamped.
---@param dtype tensorops.Dtype
---@return tensorops.Tensor
function Tensor:astype(dtype)
  return tensor.make(C.tops_tensor_astype, handle(self), args.dtype(dtype))
end

---Copies the tensor. The copy can be written to, even if the tensor cannot.
---@return tensorops.Tensor
function Tensor:clone()
  return tensor.make(C.tops_tensor_clone, handle(self))
end
