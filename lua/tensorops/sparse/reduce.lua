-- Sums and diagonals of a sparse tensor, and ops among the entries of each row.
local args = require("tensorops.args")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local scalar = require("tensorops.scalar")

local C, sparse, tensor = require("tensorops.native").C, classes.sparse, classes.tensor
local handle = sparse.handle

---@class tensorops.Sparse
local Sparse = sparse.methods

---Adds up along an axis, into a dense tensor. Integers and booleans give int64.
---```lua
---local s = T.sparse.diag({ 5, 6 })
---s:sum(), s:sum(1) --> 11, { 5, 6 }
---```
---@param axis tensorops.ReduceAxis Without one, all the elements add up to a Lua value.
---@param options? tensorops.ReduceOptions
---@return tensorops.Tensor
---@overload fun(self): number
function Sparse:sum(axis, options)
  axis, options = args.positional("axis", axis, options, { "axis", "keepdims" })
  local keepdims = args.boolean(options.keepdims, "keepdims")
  local sums = tensor.make(C.tops_sparse_sum, handle(self), args.axis_pointer(axis), keepdims)
  return (axis or keepdims) and sums or sums:item()
end

---Copies a diagonal into a dense vector, or into one for each matrix of a batch.
---```lua
---T.tensor({ { 1, 2 }, { 0, 4 } }):to_csr():diagonal() --> { 1, 4 }
---```
---@param offset? integer|{ offset: integer } How far above the main diagonal; 0 by default.
---@return tensorops.Tensor
function Sparse:diagonal(offset)
  offset = args.integer(args.positional("offset", offset, nil, { "offset" }), "offset", 0)
  return tensor.make(C.tops_sparse_diagonal, handle(self), offset)
end

---Gives the softmax of the stored values of each row. The other cells count as minus infinity.
---```lua
---T.tensor({ { 3, 0, 3 } }):to_csr():softmax():to_dense() --> { { 0.5, 0, 0.5 } }
---```
---@param axis? tensorops.Axis The last sparse axis by default.
---@return tensorops.Sparse
function Sparse:softmax(axis)
  return sparse.make(C.tops_sparse_softmax, handle(self), args.axis_pointer(axis))
end

---Keeps the `k` largest stored values of each row, in their cells. Ties go to the lower column.
---```lua
---T.tensor({ { 4, 1, 9 } }):to_csr():topk(2):to_dense() --> { { 4, 0, 9 } }
---```
---@param k integer
---@param axis? tensorops.Axis The last by default.
---@return tensorops.Sparse
function Sparse:topk(k, axis)
  return sparse.make(C.tops_sparse_topk, handle(self), args.count(k, "k"), args.axis_pointer(axis))
end

---Drops the entries whose magnitude is at most the threshold. NaN stays.
---```lua
---T.sparse.diag({ 0.1, -5, 2 }):prune(1).values --> { -5, 2 }
---```
---@param threshold? number|{ threshold: number } 0 by default, which drops the stored zeros.
---@return tensorops.Sparse
function Sparse:prune(threshold)
  threshold = args.positional("threshold", threshold, nil, { "threshold" })
  if threshold ~= nil and type(threshold) ~= "number" and not scalar.is_whole(threshold) then
    entry.fail("threshold must be a real number, got %s", class.phrase(threshold))
  end
  return sparse.make(C.tops_sparse_prune, handle(self), threshold == nil and 0 or threshold)
end
