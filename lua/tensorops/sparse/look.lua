-- A sparse tensor's fields and its text.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")
local printing = require("tensorops.tensor.print")
local results = require("tensorops.results")
local words = require("tensorops.words")

local C, sparse, tensor = require("tensorops.native").C, classes.sparse, classes.tensor
local handle = sparse.handle

---A sparse tensor, with its entries sorted by row and then by column, and none repeated.
---```lua
---local s = T.tensor({ { 0, 5, 0 }, { 6, 0, 0 } }):to_csr()
---s.format, s.nnz           --> "csr", 2
---s.shape, s.ndim           --> { 2, 3 }, 2
---s.dtype, s.device         --> "float64", "cpu"
---s.crows, s.cols, s.values --> { 0, 1, 2 }, { 1, 0 }, { 5, 6 }
---s:to_coo().indices        --> { { 0, 1 }, { 1, 0 } }
---```
---@class tensorops.Sparse: tensorops.Value
---@field format "coo"|"csr" How the entries are stored.
---@field shape integer[] The size of each axis, in a Lua table, which counts from 1.
---@field ndim integer The number of axes.
---@field dtype tensorops.Dtype
---@field device tensorops.Device
---@field nnz integer The number of stored entries.
---@field values tensorops.Tensor Those of the entries, `[nnz, dense axes...]`.
---@field indices tensorops.Tensor COO only: `[sparse_dim, nnz]`, read-only.
---@field crows tensorops.Tensor CSR only: where each row starts and the last ends, read-only.
---@field cols tensorops.Tensor CSR only: each entry's column, read-only.
---@operator len: integer
local Sparse = sparse.methods

function sparse.fields.format(s)
  return C.tops_sparse_get_format(handle(s)) == C.TOPS_COO and "coo" or "csr"
end

function sparse.fields.shape(s)
  return results.shape(C.tops_sparse_shape(handle(s)))
end

function sparse.fields.ndim(s)
  return C.tops_sparse_shape(handle(s)).ndim
end

function sparse.fields.dtype(s)
  return results.dtype(C.tops_sparse_values(handle(s)))
end

function sparse.fields.device(s)
  return results.device(C.tops_tensor_device(C.tops_sparse_values(handle(s))))
end

function sparse.fields.nnz(s)
  return tonumber(C.tops_sparse_nnz(handle(s)))
end

function sparse.fields.values(s)
  return tensor.share(C.tops_sparse_values(handle(s)))
end

function sparse.fields.indices(s)
  return tensor.make(C.tops_sparse_indices, handle(s))
end

function sparse.fields.crows(s)
  return tensor.make(C.tops_sparse_crows, handle(s))
end

function sparse.fields.cols(s)
  return tensor.make(C.tops_sparse_cols, handle(s))
end

function sparse.length(s)
  return s.shape[1]
end

---Makes a sparse tensor with the same entries' places and other values, which it shares.
---```lua
---T.sparse.eye(2):with_values({ 5, 6 }):to_dense() --> { { 5, 0 }, { 0, 6 } }
---```
---@param values tensorops.TensorLike One for each entry, of any dtype.
---@return tensorops.Sparse
function Sparse:with_values(values)
  return sparse.make(
    C.tops_sparse_with_values,
    handle(self),
    operands.handle(values, "values", self)
  )
end

---Copies the values into another dtype, as `Tensor:astype` does, in the same cells.
---```lua
---T.sparse.eye(2):astype("float32").dtype --> "float32"
---```
---@param dtype tensorops.Dtype
---@return tensorops.Sparse
function Sparse:astype(dtype)
  return self:with_values(self.values:astype(dtype))
end

---Copies the sparse tensor to a device, or gives the tensor itself if it is there.
---```lua
---T.sparse.eye(2):to("cpu").device --> "cpu"
---```
---@param device tensorops.Device
---@return tensorops.Sparse
function Sparse:to(device)
  return sparse.move(C.tops_sparse_to, self, args.device(device))
end

local PARTS = { coo = { "indices", "values" }, csr = { "crows", "cols", "values" } }

---@param s tensorops.Sparse
---@param part string
---@return string
local function glimpse(s, part)
  if part ~= "crows" or s.ndim == 2 then
    return printing.glimpse(s[part])
  end
  -- A batch's `crows` is worked out whole when asked for, while these offsets are stored.
  local offsets, rows = s:to_ragged():offsets(1), s.shape[2]
  return printing.list(#s, function(matrix)
    local window = offsets:rows(matrix * rows, (matrix + 1) * rows + 1)
    return printing.vector(window, window[0])
  end)
end

function sparse.describe(s)
  local cells = 1
  for _, size in ipairs(s.shape) do
    cells = cells * tonumber(size)
  end
  local density = cells > 0 and 100 * s.values:size() / cells or 0
  local header = "Sparse %s %s %s on %s, %d stored, density %.3g%%"
  local lines = { header:format(s.format, s.dtype, words.shape(s.shape), s.device, s.nnz, density) }
  for i, part in ipairs(PARTS[s.format]) do
    lines[i + 1] = printing.part(part, glimpse(s, part))
  end
  return table.concat(lines, "\n")
end
