-- Arithmetic on sparse tensors.
local algebra = require("spec.support.reference.sparse_algebra")
local dense = require("spec.support.reference.dense")
local folds = require("spec.support.reference.folds")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local REAL, SIGNED = numbers.REAL, numbers.SIGNED

-- stylua: ignore
local OPERATORS = {
  ["+"] = function(a, b) return algebra.add(a, b, 1) end,
  ["-"] = function(a, b) return algebra.add(a, b, -1) end,
  ["*"] = algebra.multiply,
}

for operator, meaning in pairs(OPERATORS) do
  ops["Sparse:" .. operator] = function(g)
    local dtypes = operator == "-" and SIGNED or nil
    local s = operands.sparse(g, { dtypes = dtypes, tame = true })
    local wants = { dtypes = dtypes, tame = true, shape = s.shape, sparse_dim = s.sparse_dim }
    local t = g:chance(0.2) and s or operands.new_sparse(g, wants)
    local dtype = numbers.promote(s.dtype, t.dtype)
    local result = values.sparse(s, dtype, s.shape, meaning(s.entries, t.entries))
    g:emit(result, "$ " .. operator .. " $", s, t)
  end
end

ops["Sparse:* dense"] = function(g)
  local s = operands.sparse(g, { tame = true })
  local x = g:tensor({ tame = true, shape = { s.shape[#s.shape] } })
  local entries = algebra.times(s.entries, function(entry)
    return x.data[entry[#entry] + 1]
  end)
  g:emit(values.sparse(s, numbers.promote(s.dtype, x.dtype), s.shape, entries), "$ * $", s, x)
end

ops["Sparse:scale"] = function(g)
  local s = operands.sparse(g, { tame = true, ranks = { 2, 3 }, plain = true })
  local rank = #s.shape
  local rows = g:tensor({ tame = true, shape = { s.shape[rank - 1] }, dtypes = { s.dtype } })
  local cols = g:tensor({ tame = true, shape = { s.shape[rank] }, dtypes = { s.dtype } })
  local entries = algebra.times(s.entries, function(entry)
    return rows.data[entry[rank - 1] + 1] * cols.data[entry[rank] + 1]
  end)
  local result = values.sparse(s, s.dtype, s.shape, entries)
  -- 16 bits may round between the two factors.
  result.scale = s.dtype:find("float16") and tensors.inexact(result.values).scale or nil
  g:emit(result, "$:scale($)", s, { rows = rows, cols = cols })
end

ops["Sparse:sum"] = function(g)
  local s = operands.sparse(g, { tame = true })
  local dtype, axis, written = numbers.sum_dtype(s.dtype), g:axis(#s.shape)
  local shape = dense.replace_axis(s.shape, axis, {})
  if g:chance(0.2) or not g:affords(shape) then
    return g:emit(
      values.element(tensors.new(dtype, {}, { folds.sum(s.values.data) })),
      "$:sum()",
      s
    )
  end
  g:emit(values.dense(dtype, shape, algebra.sum(s.entries, axis + 1)), "$:sum($)", s, written)
end

ops["Sparse:diagonal"] = function(g)
  local s, offset = operands.sparse(g, { ranks = { 2, 3 }, plain = true }), g:integer(-2, 2)
  local shape = { unpack(s.shape) }
  local columns, rank = table.remove(shape), #shape
  shape[rank] =
    math.max(0, math.min(shape[rank] + math.min(offset, 0), columns - math.max(offset, 0)))
  local result = values.dense(s.dtype, shape, algebra.diagonal(s.entries, rank, offset))
  g:emit(result, "$:diagonal($)", s, offset)
end

-- The reference compares each entry of a line with all the others.
local function has_short_lines(s, axis)
  return #s.entries * math.min(#s.entries, s.shape[axis + 1]) <= 1e7
end

ops["Sparse:softmax"] = function(g)
  local s = operands.sparse(g, { dtypes = REAL, tame = true })
  local axis = g:integer(0, s.sparse_dim - 1)
  if has_short_lines(s, axis) then
    local dtype = numbers.fraction_dtype(s.dtype)
    local result = values.sparse(s, dtype, s.shape, algebra.softmax(s.entries, axis + 1))
    result.scale = tensors.inexact(result.values, 1e-4).scale
    g:emit(result, "$:softmax($)", s, axis)
  end
end

ops["Sparse:topk"] = function(g)
  local s, k = operands.sparse(g, { dtypes = REAL, tame = true, plain = true }), g:size(5)
  local axis = g:integer(0, s.sparse_dim - 1)
  if has_short_lines(s, axis) then
    local result = values.sparse(s, s.dtype, s.shape, algebra.topk(s.entries, k, axis + 1))
    g:emit(result, "$:topk($, $)", s, k, axis)
  end
end

ops["Sparse:prune"] = function(g)
  local s, threshold = operands.sparse(g, { dtypes = REAL, tame = true }), g:pick({ 0, 1, 2.5 })
  local entries = algebra.prune(s.entries, threshold, s.sparse_dim)
  g:emit(values.sparse(s, s.dtype, s.shape, entries), "$:prune($)", s, threshold)
end

return ops
