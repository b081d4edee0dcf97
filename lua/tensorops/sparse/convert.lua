-- Between dense, COO, CSR and ragged.
local args = require("tensorops.args")
local classes = require("tensorops.classes")

local C = require("tensorops.native").C
local ragged, sparse, tensor = classes.ragged, classes.sparse, classes.tensor

---@class tensorops.Tensor
local Tensor = tensor.methods

---@class tensorops.Sparse
local Sparse = sparse.methods

---@class tensorops.ConvertOptions
---@field index_dtype? tensorops.IndexDtype

---@class tensorops.CooOptions: tensorops.ConvertOptions
---@field sparse_dim? integer How many leading axes are sparse; all by default.

---@param options any
---@return integer
local function index_dtype(options)
  return args.index_dtype(args.options(options, { "index_dtype" }).index_dtype)
end

---Stores as COO the elements that are not zero, or the slices that hold one.
---```lua
---T.tensor({ { 0, 5 }, { 6, 0 } }):to_coo().indices --> { { 0, 1 }, { 1, 0 } }
---```
---@param sparse_dim? integer|tensorops.CooOptions How many leading axes are sparse; all by default.
---@param options? tensorops.CooOptions
---@return tensorops.Sparse
function Tensor:to_coo(sparse_dim, options)
  sparse_dim, options =
    args.positional("sparse_dim", sparse_dim, options, { "sparse_dim", "index_dtype" })
  sparse_dim = args.int(sparse_dim, "sparse_dim", self.ndim)
  local ids = args.index_dtype(options.index_dtype)
  return sparse.make(C.tops_tensor_to_coo, tensor.handle(self), sparse_dim, ids)
end

---Stores as CSR the elements that are not zero of a matrix, or of a batch of them.
---```lua
---local s = T.tensor({ { 0, 5 }, { 6, 0 } }):to_csr()
---s.crows, s.cols, s.values --> { 0, 1, 2 }, { 1, 0 }, { 5, 6 }
---```
---@param options? tensorops.ConvertOptions
---@return tensorops.Sparse
function Tensor:to_csr(options)
  return sparse.make(C.tops_tensor_to_csr, tensor.handle(self), index_dtype(options))
end

---Gives the same entries as COO, sharing the values.
---```lua
---T.sparse.eye(2):to_coo().indices --> { { 0, 1 }, { 0, 1 } }
---```
---@param options? tensorops.ConvertOptions
---@return tensorops.Sparse
function Sparse:to_coo(options)
  return sparse.make(C.tops_sparse_to_coo, sparse.handle(self), index_dtype(options))
end

---Gives the same entries as CSR, sharing the values.
---```lua
---T.sparse.coo({ { 1, 1 }, { 0, 2 } }, { 5, 6 }):to_csr().crows --> { 0, 0, 2 }
---```
---@param options? tensorops.ConvertOptions
---@return tensorops.Sparse
function Sparse:to_csr(options)
  return sparse.make(C.tops_sparse_to_csr, sparse.handle(self), index_dtype(options))
end

---Writes the entries into a tensor of zeros.
---```lua
---T.sparse.eye(2):to_dense() --> { { 1, 0 }, { 0, 1 } }
---```
---@return tensorops.Tensor
function Sparse:to_dense()
  return tensor.make(C.tops_sparse_to_dense, sparse.handle(self))
end

---Gives each row's column ids and its values as sequences, with two levels for a batch.
---```lua
---T.sparse.diag({ 5, 6 }):to_ragged() --> { { 0 }, { 1 } }, { { 5 }, { 6 } }
---```
---@return tensorops.Ragged cols
---@return tensorops.Ragged values
function Sparse:to_ragged()
  return ragged.make_pair(C.tops_sparse_to_ragged, sparse.handle(self))
end
