-- Transposing sparse tensors, choosing from them and joining them.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local sparse = require("tensorops.classes").sparse

local C, handle = require("tensorops.native").C, sparse.handle

---@class tensorops.sparse
local constructors = require("tensorops.namespace").sparse

---@class tensorops.Sparse
local Sparse = sparse.methods

---Swaps the rows and the columns, which are the last two sparse axes.
---```lua
---T.tensor({ { 0, 5 } }):to_csr():transpose():to_dense() --> { { 0 }, { 5 } }
---```
---@param axes? integer[] Any other order: the axis that comes first, second and so on.
---@return tensorops.Sparse
function Sparse:transpose(axes)
  return sparse.make(C.tops_sparse_transpose, handle(self), args.axes(axes))
end

---Copies the slices along an axis that the ids name.
---```lua
---T.sparse.eye(3):take({ 2, 0 }):to_dense() --> { { 0, 0, 1 }, { 1, 0, 0 } }
---```
---@param ids tensorops.TensorLike A vector, in which ids may repeat.
---@param axis? tensorops.Axis 0 by default.
---@return tensorops.Sparse
function Sparse:take(ids, axis)
  ids = operands.ids(ids, "ids", self)
  return sparse.make(C.tops_sparse_take, handle(self), ids, (args.axis(axis)))
end

---Gives the first axis from `start` up to `stop`, which is left out. It shares the values.
---```lua
---T.sparse.eye(3):rows(1, 2):to_dense() --> { { 0, 1, 0 } }
---```
---@param start integer
---@param stop? integer The end by default.
---@return tensorops.Sparse
function Sparse:rows(start, stop)
  return sparse.make(C.tops_sparse_rows, handle(self), args.range(start, stop, self.shape[1]))
end

function sparse.concat(parts, axis)
  return sparse.make(C.tops_sparse_concat, sparse.handles(parts, "parts"), #parts, axis)
end

function sparse.stack(parts, axis)
  return sparse.make(C.tops_sparse_stack, sparse.handles(parts, "parts"), #parts, axis)
end

---Lays matrices of one dtype along the diagonal of a larger one, as when graphs are batched.
---```lua
---local s = T.tensor({ { 1, 2 } }):to_csr()
---T.sparse.block_diag({ s, s }):to_dense() --> { { 1, 2, 0, 0 }, { 0, 0, 1, 2 } }
---```
---@param parts tensorops.Sparse[]
---@return tensorops.Sparse
function constructors.block_diag(parts)
  local handles = sparse.handles(args.list(parts, "parts"), "parts")
  return sparse.make(C.tops_sparse_block_diag, handles, #parts)
end
