-- Sparse tensors from their entries.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")

local C, sparse, tensor = native.C, classes.sparse, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

---The constructors of sparse tensors.
---```lua
---T.sparse.from_edges({ 0, 1 }, { 1, 0 }).nnz --> 2
---```
---@class tensorops.sparse
T.sparse = {}

---@class tensorops.SparseOptions: tensorops.StructureOptions
---@field shape? integer[] By default the least that holds the entries; `csr` has no default.
---@field duplicates? "sum"|"min"|"max"|"last"|"error" For entries in one cell; "sum" by default.
---@field base? 0|1 What the ids count from; 0 by default.

---@class tensorops.EdgeOptions: tensorops.SparseOptions
---@field values? tensorops.TensorLike One for each edge; 1 by default.

local OPTIONS = { "shape", "duplicates", "base", "index_dtype", "dtype", "device" }
local EDGE_OPTIONS = { "values", unpack(OPTIONS) }
local DIAGONAL_OPTIONS = { "index_dtype", "dtype", "device" }

local DUPLICATES = {
  sum = C.TOPS_DUPLICATES_SUM,
  min = C.TOPS_DUPLICATES_MIN,
  max = C.TOPS_DUPLICATES_MAX,
  last = C.TOPS_DUPLICATES_LAST,
  error = C.TOPS_DUPLICATES_ERROR,
}

local c_options = native.ctype("tops_sparse_options")

---The arguments with which these constructors end.
---@param shape any
---@param options table<string, any>
---@return any shape
---@return any options
local function layout(shape, options)
  local duplicates = args.choice(options.duplicates, "duplicates", DUPLICATES, DUPLICATES.sum)
  local base, index_dtype = args.int(options.base, "base", 0), args.index_dtype(options.index_dtype)
  return shape ~= nil and args.shape(shape) or nil, c_options(duplicates, base, index_dtype)
end

---Makes a COO tensor from entries in any order.
---```lua
---T.sparse.coo({ { 0, 1 }, { 1, 0 } }, { 5, 6 }):to_dense() --> { { 0, 5 }, { 6, 0 } }
---```
---@param indices tensorops.TensorLike `[sparse_dim, nnz]`.
---@param values tensorops.TensorLike `[nnz, dense axes...]`.
---@param shape? integer[]|tensorops.SparseOptions By default the least that holds the entries.
---@param options? tensorops.SparseOptions|tensorops.Dtype
---@return tensorops.Sparse
function T.sparse.coo(indices, values, shape, options)
  shape, options = args.positional("shape", shape, options, OPTIONS)
  local home = operands.home({ indices, values }, options.device)
  indices, values =
    operands.ids(indices, "indices", home), operands.values(values, home, options.dtype)
  local made = sparse.make(C.tops_sparse_coo, indices, values, layout(shape, options))
  return operands.placed(made, options.device)
end

---Makes a CSR matrix, or a batch of them. Within a row, the entries may come in any order.
---```lua
---T.sparse.csr({ 0, 0, 1 }, { 1 }, { 5 }, { 2, 2 }):to_dense() --> { { 0, 0 }, { 0, 5 } }
---```
---@param crows tensorops.TensorLike The offsets of the rows: `[rows + 1]` or `[B, rows + 1]`.
---@param cols tensorops.TensorLike Each entry's column.
---@param values tensorops.TensorLike Each entry's value.
---@param shape integer[]|tensorops.SparseOptions `{rows, columns}` or `{B, rows, columns}`.
---@param options? tensorops.SparseOptions|tensorops.Dtype
---@return tensorops.Sparse
function T.sparse.csr(crows, cols, values, shape, options)
  shape, options = args.positional("shape", shape, options, OPTIONS)
  if shape == nil then
    entry.fail("the shape is needed, as {rows, columns} or {batches, rows, columns}")
  end
  local home = operands.home({ crows, cols, values }, options.device)
  crows, cols = operands.ids(crows, "crows", home), operands.ids(cols, "cols", home)
  values = operands.values(values, home, options.dtype)
  local made = sparse.make(C.tops_sparse_csr, crows, cols, values, layout(shape, options))
  return operands.placed(made, options.device)
end

---Makes a CSR matrix from edges in any order.
---```lua
---T.sparse.from_edges({ 1, 0, 1 }, { 0, 1, 0 }):to_dense() --> { { 0, 1 }, { 2, 0 } }
---```
---@param rows tensorops.TensorLike Where each edge starts.
---@param cols tensorops.TensorLike Where it ends.
---@param options? tensorops.EdgeOptions|tensorops.Dtype
---@return tensorops.Sparse
function T.sparse.from_edges(rows, cols, options)
  options = args.options(options, EDGE_OPTIONS)
  local home = operands.home({ rows, cols, options.values }, options.device)
  rows, cols = operands.ids(rows, "rows", home), operands.ids(cols, "cols", home)
  local values = options.values
  if values == nil and options.dtype ~= nil then
    values = T.ones(tensor.share(rows).shape, { dtype = options.dtype, device = home.device })
  end
  values = values ~= nil and operands.values(values, home, options.dtype) or nil
  local made =
    sparse.make(C.tops_sparse_from_edges, rows, cols, values, layout(options.shape, options))
  return operands.placed(made, options.device)
end

---Makes a square CSR matrix with a vector on its diagonal.
---```lua
---T.sparse.diag({ 5, 6 }):to_dense() --> { { 5, 0 }, { 0, 6 } }
---```
---@param values tensorops.TensorLike
---@param options? tensorops.StructureOptions|tensorops.Dtype
---@return tensorops.Sparse
function T.sparse.diag(values, options)
  options = args.options(options, DIAGONAL_OPTIONS)
  values = operands.values(values, operands.home({ values }, options.device), options.dtype)
  local made = sparse.make(C.tops_sparse_diag, values, args.index_dtype(options.index_dtype))
  return operands.placed(made, options.device)
end

---Makes the identity matrix as CSR, float64 by default.
---```lua
---T.sparse.eye(2):to_dense() --> { { 1, 0 }, { 0, 1 } }
---```
---@param size integer
---@param options? tensorops.StructureOptions|tensorops.Dtype
---@return tensorops.Sparse
function T.sparse.eye(size, options)
  options = args.options(options, DIAGONAL_OPTIONS)
  local ones = T.ones(args.count(size, "size"), { dtype = options.dtype, device = options.device })
  return T.sparse.diag(ones, options)
end
