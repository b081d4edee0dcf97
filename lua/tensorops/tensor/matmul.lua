-- The product of matrices.
local operands = require("tensorops.operands")
local tensor = require("tensorops.classes").tensor

local C = require("tensorops.native").C

---@class tensorops.Tensor
local Tensor = tensor.methods

---Multiplies the matrices in the last two axes; the other axes broadcast. A vector stands for a row
---on the left and for a column on the right, and its axis is left out of the result.
---@param other tensorops.TensorLike A table takes this tensor's dtype if that is floating.
---@return tensorops.Tensor
function Tensor:matmul(other)
  local handle = tensor.handle(self)
  local dtype = C.tops_tensor_dtype(handle)
  other = operands.handle(other, "the second factor", self, dtype >= C.TOPS_FLOAT16 and dtype or nil)
  return tensor.make(C.tops_tensor_matmul, handle, other)
end
