-- Matrix products with a sparse factor, or at the entries of a sparse matrix.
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

---Gives `a:matmul(b)` at this matrix's entries, and works out no other element. This matrix's own
---values play no part.
---```lua
---T.sparse.eye(2):sampled_matmul({ { 1 }, { 2 } }, { { 3, 4 } }).values --> { 3, 8 }
---```
---@param a tensorops.TensorLike `[rows, k]`, or `[B, rows, k]` for a batch.
---@param b tensorops.TensorLike `[k, columns]`, or `[B, k, columns]`.
---@return tensorops.Sparse
function Sparse:sampled_matmul(a, b)
  local s = sparse.handle(self)
  local first = tensor.is(b) and operands.factor(a, "a", b) or operands.handle(a, "a", self)
  local second = tensor.is(a) and operands.factor(b, "b", a) or operands.handle(b, "b", self)
  return sparse.make(C.tops_sparse_sampled_matmul, s, first, second)
end
