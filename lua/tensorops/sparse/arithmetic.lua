-- Operators on sparse tensors, and scaling their rows and columns.
local args = require("tensorops.args")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")

local C, sparse, tensor = native.C, classes.sparse, classes.tensor
local handle, operators = sparse.handle, sparse.operators

---What the stored values of a sparse tensor can be multiplied or divided by.
---@alias tensorops.Factor tensorops.TensorLike|tensorops.Scalar

---@class tensorops.Sparse
---@operator add(tensorops.Sparse): tensorops.Sparse
---@operator sub(tensorops.Sparse): tensorops.Sparse
---@operator mul(tensorops.Sparse|tensorops.Factor): tensorops.Sparse
---@operator div(tensorops.Factor): tensorops.Sparse
---@operator unm: tensorops.Sparse
local Sparse = sparse.methods

local c_operand = native.ctype("tops_operand")

---@param value any
---@param name string
---@param s tensorops.Sparse
---@return any operand
local function factor(value, name, s)
  if not (tensor.is(value) or type(value) == "table" or scalar.sort_of(value)) then
    entry.fail("%s must be a Tensor, a table or a number, got %s", name, class.phrase(value))
  end
  local operand = c_operand()
  operands.fill(operand, value, name, s)
  return operand
end

---@param op integer
---@param a any
---@param b any
---@return tensorops.Sparse
local function combine(op, a, b)
  if not (sparse.is(a) and sparse.is(b)) then
    entry.fail(
      "needs two sparse tensors, got %s and %s; use :to_dense() for a dense result",
      class.phrase(a),
      class.phrase(b)
    )
  end
  local first, second = handle(a, "the first operand"), handle(b, "the second operand")
  return sparse.make(C.tops_sparse_combine, op, first, second)
end

---@param op integer
---@param s tensorops.Sparse
---@param value any
---@return tensorops.Sparse
local function map(op, s, value)
  local operand = factor(value, "the other operand", s)
  return sparse.make(C.tops_sparse_map, op, handle(s), operand)
end

function operators.__add(a, b)
  return combine(C.TOPS_ADD, a, b)
end

function operators.__sub(a, b)
  return combine(C.TOPS_SUBTRACT, a, b)
end

function operators.__mul(a, b)
  if not sparse.is(a) then
    return map(C.TOPS_MULTIPLY, b, a)
  end
  return (sparse.is(b) and combine or map)(C.TOPS_MULTIPLY, a, b)
end

function operators.__div(a, b)
  if sparse.is(b) then
    entry.fail("cannot divide by a Sparse, whose other cells are 0; divide by its values instead")
  end
  return map(C.TOPS_DIVIDE, a, b)
end

function operators.__unm(s)
  return s:with_values(-s.values)
end

---@class tensorops.ScaleOptions
---@field rows? tensorops.TensorLike A factor for each row; in a batch, for all or for each matrix.
---@field cols? tensorops.TensorLike The same for the columns.

---Multiplies each stored value by the factors of its row and its column.
---```lua
---T.sparse.eye(2):scale({ rows = { 3, 4 } }):to_dense() --> { { 3, 0 }, { 0, 4 } }
---```
---@param factors tensorops.ScaleOptions
---@return tensorops.Sparse
function Sparse:scale(factors)
  factors = args.options(factors, { "rows", "cols" })
  local rows = factors.rows ~= nil and factor(factors.rows, "rows", self) or nil
  local cols = factors.cols ~= nil and factor(factors.cols, "cols", self) or nil
  return sparse.make(C.tops_sparse_scale, handle(self), rows, cols)
end
