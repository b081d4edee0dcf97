-- The product of matrices.
local operands = require("tensorops.operands")
local tensor = require("tensorops.classes").tensor

local C = require("tensorops.native").C

---@class tensorops.Tensor
local Tensor = tensor.methods

---Multiplies the matrices in the last two axes; the other axes broadcast. A vector stands for a row
---on the left and for a column on the right, and its axis is left out of the result.
---@param other tensorops.TensorLike A table's numbers adopt this tensor's dtype.
---@return tensorops.Tensor
function Tensor:matmul(other)
  return tensor.make(C.tops_tensor_matmul, tensor.handle(self), operands.factor(other, self))
end
