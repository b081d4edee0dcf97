-- Matrix products, dense and sparse.
local array = require("spec.support.array")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local sparse = require("spec.support.reference.sparse")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local MATRICES = { tame = true, ranks = { 2, 2, 3 }, plain = true }

-- A factor's batch (nil for none), rows and columns.
local function sizes_of(x)
  local rank = #x.shape
  return x.shape[rank - 2], x.shape[rank - 1], x.shape[rank]
end

local function shape_of(batch, rows, columns)
  return batch and { batch, rows, columns } or { rows, columns }
end

-- What a factor to go with x wants: often its dtype, and its batch or none.
local function beside(g, x, rows, columns)
  local shape = shape_of(g:flag() and sizes_of(x), rows, columns)
  return { tame = true, plain = true, dtypes = g:maybe({ { x.dtype } }), shape = shape }
end

-- A size for the product's free axis, which the budget allows.
local function free_size(g, x)
  local batch, rows, inner = sizes_of(x)
  return g:size(
    math.min(
      70,
      math.floor(
        3 * g.budget / math.max((batch or 1) * rows, inner, 1) / (batch and math.max(batch, 1) or 1)
      )
    )
  )
end

-- Where the matrix for one of the batch starts among a factor's elements.
local function start_of(x, matrix)
  local batch, rows, columns = sizes_of(x)
  return batch and matrix * rows * columns or 0
end

local function dense_product(a, b)
  local a_batch, rows, inner = sizes_of(a)
  local b_batch, _, columns = sizes_of(b)
  local exact = {}
  for matrix = 0, (a_batch or b_batch or 1) - 1 do
    local sizes = { rows, inner, columns }
    local product = tensors.product(a.data, b.data, sizes, start_of(a, matrix), start_of(b, matrix))
    table.move(product, 1, #product, #exact + 1, exact)
  end
  local dtype = numbers.promote(a.dtype, b.dtype)
  return tensors.new(dtype, shape_of(a_batch or b_batch, rows, columns), exact)
end

local function times_dense(g, a, dense_a)
  local _, _, inner = sizes_of(a)
  if g:chance(0.3) then
    local vector = g:tensor({ tame = true, shape = { inner } })
    local product = dense_product(dense_a, tensors.reshape(vector, { inner, 1 }))
    local shape = { unpack(a.shape, 1, #a.shape - 1) }
    return g:emit(tensors.reshape(product, shape), "$:matmul($)", a, vector)
  end
  local b = g:tensor(beside(g, a, inner, free_size(g, a)))
  g:emit(dense_product(dense_a, b), "$:matmul($)", a, b)
end

ops["Tensor:matmul"] = function(g)
  local a = g:tensor(MATRICES)
  times_dense(g, a, a)
end

ops["Sparse:matmul"] = function(g)
  local s = operands.sparse(g, MATRICES)
  if g:affords(s.shape) then
    times_dense(g, s, values.dense(s.dtype, s.shape, s.entries))
  end
end

ops["Tensor:matmul, by sparse"] = function(g)
  local a = g:tensor(MATRICES)
  local s = operands.sparse(g, beside(g, a, a.shape[#a.shape], free_size(g, a)))
  g:emit(dense_product(a, values.dense(s.dtype, s.shape, s.entries)), "$:matmul($)", a, s)
end

local function plus(a, b)
  return a + b
end

ops["Sparse:matmul, by sparse"] = function(g)
  local s = operands.sparse(g, MATRICES)
  local batch, rows, inner = sizes_of(s)
  local t = operands.sparse(g, beside(g, s, inner, free_size(g, s)))
  local t_rows, terms, rank = {}, {}, #s.shape
  for _, entry in ipairs(t.entries) do
    local row = (#entry == 3 and entry[1] * inner or 0) + entry[#entry - 1]
    t_rows[row] = t_rows[row] or {}
    table.insert(t_rows[row], entry)
  end
  for _, entry in ipairs(s.entries) do
    for _, other in ipairs(t_rows[(#t.shape == 3 and entry[1] * inner or 0) + entry[rank]] or {}) do
      terms[#terms + 1] = { value = entry.value * other.value, unpack(entry) }
      terms[#terms][rank] = other[#other]
    end
  end
  local dtype, shape = numbers.promote(s.dtype, t.dtype), shape_of(batch, rows, t.shape[#t.shape])
  g:emit(values.sparse(s, dtype, shape, sparse.canonical(terms, plus)), "$:matmul($)", s, t)
end

ops["Sparse:sampled_matmul"] = function(g)
  local s = operands.sparse(g, { ranks = MATRICES.ranks, plain = true })
  local batch, rows, columns = sizes_of(s)
  local inner =
    g:size(math.min(70, math.floor(3 * g.budget / ((batch or 0) + 1) / (rows + columns + 1))))
  local a, b = g:tensor(beside(g, s, rows, inner)), g:tensor(beside(g, s, inner, columns))
  local dots = tensors.map(s.entries, function(entry)
    local row, column =
      start_of(a, entry[1]) + entry[#entry - 1] * inner, start_of(b, entry[1]) + entry[#entry]
    return array.sum(array.list(inner, function(k)
      return a.data[row + k + 1] * b.data[column + k * columns + 1]
    end))
  end)
  local sampled = tensors.new(numbers.promote(a.dtype, b.dtype), { #dots }, dots)
  g:emit(values.with_values(s, sampled), "$:sampled_matmul($, $)", s, a, b)
end

return ops
