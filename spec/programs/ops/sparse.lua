-- Making sparse tensors, converting them, choosing from them and joining them.
local algebra = require("spec.support.reference.sparse_algebra")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local sparse = require("spec.support.reference.sparse")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local CSR_RANKS = { 2, 2, 3 }

local function csr(rank)
  return { format = "csr", sparse_dim = rank }
end

for maker, ranks in pairs({ coo = { 1, 2, 3, 4 }, csr = CSR_RANKS, from_edges = { 2 } }) do
  ops["T.sparse." .. maker] = function(g)
    operands.new_sparse(g, { ranks = ranks }, maker)
  end
end

local function diagonal_of(x)
  local entries = tensors.map(x.data, function(value, i)
    return { i - 1, i - 1, value = value }
  end)
  return values.sparse(csr(2), x.dtype, { #entries, #entries }, entries)
end

ops["T.sparse.diag"] = function(g)
  local x = g:tensor({ ranks = { 1 } })
  g:emit(diagonal_of(x), "T.sparse.diag($)", x)
end

ops["T.sparse.eye"] = function(g)
  local size, dtype = g:count(4), g:pick(numbers.ALL)
  local eye = diagonal_of(tensors.new(dtype, { size }, array.repeated(size, 1)))
  g:emit(eye, "T.sparse.eye($, $)", size, g:structure_options({ dtype = dtype }))
end

local function from_dense(x, like)
  local entries, width = {}, array.product(x.shape, like.sparse_dim + 1)
  for first = 0, #x.data - 1, width do
    local is_kept = false
    for i = first + 1, first + width do
      is_kept = is_kept or numbers.is_true(x.data[i])
    end
    for i = first + 1, is_kept and first + width or 0 do
      entries[#entries + 1] = operands.cell(i - 1, x.shape)
      entries[#entries].value = x.data[i]
    end
  end
  return values.sparse(like, x.dtype, x.shape, entries)
end

ops["Tensor:to_coo"] = function(g)
  local x = g:tensor({ ranks = { 1, 2, 3, 4 } })
  local sparse_dim = #x.data > 0 and g:integer(1, #x.shape) or #x.shape
  local s = from_dense(x, { format = "coo", sparse_dim = sparse_dim })
  g:emit(s, "$:to_coo($, $)", x, sparse_dim, { index_dtype = g:maybe(array.INDEX_DTYPES) })
end

ops["Tensor:to_csr"] = function(g)
  local x, options = g:tensor({ ranks = CSR_RANKS }), { index_dtype = g:maybe(array.INDEX_DTYPES) }
  g:emit(from_dense(x, csr(#x.shape)), "$:to_csr($)", x, options)
end

for format, wants in pairs({ coo = {}, csr = { ranks = CSR_RANKS, plain = true } }) do
  ops["Sparse:to_" .. format] = function(g)
    local s, options = operands.sparse(g, wants), { index_dtype = g:maybe(array.INDEX_DTYPES) }
    local like = { format = format, sparse_dim = s.sparse_dim }
    g:emit(values.sparse(like, s.dtype, s.shape, s.entries), "$:to_" .. format .. "($)", s, options)
  end
end

ops["Sparse:to"] = function(g)
  local s = operands.sparse(g)
  g:emit(values.sparse(s, s.dtype, s.shape, s.entries), '$:to("cpu"):to(device)', s)
end

ops["Sparse:to_dense"] = function(g)
  local s = operands.sparse(g)
  if g:affords(s.shape) then
    g:emit(values.dense(s.dtype, s.shape, s.entries), "$:to_dense()", s)
  end
end

ops["Sparse:to_ragged"] = function(g)
  local s = operands.sparse(g, { ranks = { 2 }, plain = true })
  local lengths = array.repeated(s.shape[1], 0)
  for _, entry in ipairs(s.entries) do
    lengths[entry[1] + 1] = lengths[entry[1] + 1] + 1
  end
  local cols = values.ragged(tensors.ids(sparse.column(s.entries, 2)), { lengths })
  g:emit(cols, '$:to_ragged():astype("int64")', s)
  g:emit(values.ragged(s.values, { lengths }), "({ $:to_ragged() })[2]", s)
end

ops["Sparse:with_values"] = function(g)
  local s = operands.sparse(g)
  local x = g:tensor({ shape = s.values.shape })
  g:emit(values.with_values(s, x), "$:with_values($)", s, x)
end

ops["Sparse:astype"] = function(g)
  local s, dtype = operands.sparse(g), g:pick(numbers.ALL)
  g:emit(values.with_values(s, tensors.astype(s.values, dtype)), "$:astype($)", s, dtype)
end

ops["Sparse:transpose"] = function(g)
  local s = operands.sparse(g)
  local axes = g.random:permutation(s.sparse_dim)
  for _, axis in ipairs(g.random:permutation(#s.shape - s.sparse_dim)) do
    axes[#axes + 1] = s.sparse_dim + axis
  end
  local shape, sources = {}, {}
  for i, axis in ipairs(axes) do
    shape[i], sources[i] = s.shape[axis + 1], axis + 1
  end
  local result = values.sparse(s, s.dtype, shape, algebra.transpose(s.entries, sources))
  g:emit(result, "$:transpose($)", s, axes)
end

ops["Sparse:rows"] = function(g)
  local s = operands.sparse(g)
  local start, stop = g:span(s.shape[1])
  local shape = dense.replace_axis(s.shape, 0, { stop - start })
  local result = values.sparse(s, s.dtype, shape, algebra.rows(s.entries, start, stop))
  g:emit(result, "$:rows($, $)", s, start, stop)
end

ops["Sparse:take"] = function(g)
  local s = operands.sparse(g)
  local axis = g:integer(0, s.sparse_dim - 1)
  local ids, given = g:positions(g:size(7), s.shape[axis + 1])
  local shape = dense.replace_axis(s.shape, axis, { #ids })
  local result = values.sparse(s, s.dtype, shape, algebra.take(s.entries, ids, axis + 1))
  g:emit(result, "$:take($, $)", s, given, axis)
end

-- s and some more like it, whose sizes may differ on the axes, which count from 1.
local function parts_like(g, s, axes)
  local parts = { s }
  for i = 2, g:integer(1, 3) do
    local shape = { unpack(s.shape) }
    for _, axis in ipairs(axes) do
      shape[axis] = g:size(shape[axis])
    end
    parts[i] =
      operands.sparse(g, { dtypes = { s.dtype }, shape = shape, sparse_dim = s.sparse_dim })
  end
  return parts
end

local function joined(parts, axes)
  local entries, shape = algebra.join(parts, axes)
  return values.sparse(parts[1], parts[1].dtype, shape, entries)
end

ops["Sparse:concat"] = function(g)
  local s = operands.sparse(g)
  local axis = g:integer(1, s.sparse_dim)
  local parts = parts_like(g, s, { axis })
  g:emit(joined(parts, { axis }), "T.concat($, $)", parts, axis - 1)
end

ops["T.sparse.block_diag"] = function(g)
  local parts = parts_like(g, operands.sparse(g, { ranks = { 2 }, plain = true }), { 1, 2 })
  g:emit(joined(parts, { 1, 2 }), "T.sparse.block_diag($)", parts)
end

ops["Sparse:stack"] = function(g)
  local s = operands.sparse(g, { ranks = { 1, 2, 2, 3 } })
  local parts, axis, shape =
    parts_like(g, s, {}), g:integer(0, s.sparse_dim - 1), { unpack(s.shape) }
  table.insert(shape, axis + 1, #parts)
  local like = { format = #shape < 4 and s.format or "coo", sparse_dim = s.sparse_dim + 1 }
  local entries = algebra.stack(sparse.column(parts, "entries"), axis + 1)
  g:emit(values.sparse(like, s.dtype, shape, entries), "T.stack($, $)", parts, axis)
end

return ops
