-- The product of two dense matrices, at the entries of a sparse one.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")

local C, sparse, tensor = require("tensorops.native").C, classes.sparse, classes.tensor

---@class tensorops.Sparse
local Sparse = sparse.methods

---The handle of a factor. A table's numbers adopt the dtype of `like`, and promote it as + does.
---@param value any
---@param name string
---@param s tensorops.Sparse
---@param like tensorops.Tensor|tensorops.Sparse
---@return any
local function factor(value, name, s, like)
  if type(value) == "table" then
    value = operands.tensor(0, "zero", s, args.dtype(like.dtype)) + value
  end
  return operands.handle(value, name, s)
end

---Gives `a:matmul(b)` at this matrix's entries, and works out no other element. This matrix's own
---values play no part.
---@param a tensorops.TensorLike `[rows, k]`, or `[B, rows, k]` for a batch.
---@param b tensorops.TensorLike `[k, columns]`, or `[B, k, columns]`.
---@return tensorops.Sparse
function Sparse:sampled_matmul(a, b)
  local s = sparse.handle(self)
  local like = tensor.is(a) and a or tensor.is(b) and b or self
  local first, second = factor(a, "a", self, like), factor(b, "b", self, like)
  return sparse.make(C.tops_sparse_sampled_matmul, s, first, second)
end
