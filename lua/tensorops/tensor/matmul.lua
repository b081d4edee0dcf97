-- The product of matrices.
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")

local C, sparse, tensor = require("tensorops.native").C, classes.sparse, classes.tensor

---@class tensorops.Tensor
local Tensor = tensor.methods

---Multiplies the matrices in the last two axes; the other axes broadcast. A vector stands for a row
---on the left and for a column on the right, and its axis is left out of the result.
---```lua
---T.tensor({ { 1, 2 }, { 3, 4 } }):matmul({ 1, 10 }) --> { 21, 43 }
---```
---@param other tensorops.TensorLike|tensorops.Sparse A table's numbers adopt this tensor's dtype.
---@return tensorops.Tensor
function Tensor:matmul(other)
  if sparse.is(other) then
    local first, second = tensor.handle(self), sparse.handle(other, "the second factor")
    return tensor.make(C.tops_tensor_matmul_sparse, first, second)
  end
  local first, second = tensor.handle(self), operands.factor(other, "the second factor", self)
  return tensor.make(C.tops_tensor_matmul, first, second)
end
