-- The product of a sparse matrix and another matrix.
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")

local C, sparse, tensor = require("tensorops.native").C, classes.sparse, classes.tensor

---@class tensorops.Sparse
local Sparse = sparse.methods

---Multiplies this matrix, or batch of them, by another, with the shapes and dtypes of
---`Tensor:matmul`. Only the stored entries take part. A sparse `other` gives a sparse result.
---```lua
---T.sparse.diag({ 2, 3 }):matmul({ 1, 10 }) --> { 2, 30 }
---```
---@param other tensorops.TensorLike A table's numbers adopt this matrix's dtype.
---@return tensorops.Tensor
---@overload fun(self: tensorops.Sparse, other: tensorops.Sparse): tensorops.Sparse
function Sparse:matmul(other)
  if sparse.is(other) then
    local first, second = sparse.handle(self), sparse.handle(other, "the second factor")
    return sparse.make(C.tops_sparse_matmul_sparse, first, second)
  end
  local first, second = sparse.handle(self), operands.factor(other, "the second factor", self)
  return tensor.make(C.tops_sparse_matmul_dense, first, second)
end
