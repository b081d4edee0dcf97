-- Operands that are structures: an earlier result, or a new one from one of the constructors.
local array = require("spec.support.array")
local numbers = require("spec.programs.model.numbers")
local ragged = require("spec.support.reference.ragged")
local samples = require("spec.support.samples")
local sparse = require("spec.support.reference.sparse")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local operands = {}

-- Lengths that add up to `total`: even, or with long runs of empty sequences and a few long ones.
function operands.lengths(g, total, count)
  count = count or math.max(g:count(g:pick({ 2, 6, 50 })), math.min(total, 1))
  local lengths, skew, turn = array.repeated(count, 0), g:pick({ 1, 1, 3, 40 }), g:integer(0, count)
  for _ = 1, total do
    local at = (math.floor(g.random:fraction() ^ skew * count) + turn) % count + 1
    lengths[at] = lengths[at] + 1
  end
  return lengths
end

-- It `wants` what a tensor can, of its values, and perhaps a number of `levels`.
function operands.new_ragged(g, wants, maker)
  local ranks = wants.flat and { 1 } or { 1, 1, 2, 2, 3 }
  local steps = g:tensor({ dtypes = wants.dtypes, tame = wants.tame, ranks = ranks })
  local levels, given, total = {}, {}, steps.shape[1]
  maker = maker or g:pick({ "from_lengths", "from_offsets" })
  for _ = 1, wants.levels or g:pick({ 1, 1, 1, 2, 2, 3 }) do
    table.insert(levels, 1, operands.lengths(g, total))
    table.insert(
      given,
      1,
      g:ids(maker == "from_lengths" and levels[1] or ragged.offsets(levels[1]))
    )
    total = #levels[1]
  end
  local r = values.ragged(steps, levels)
  return g:emit(r, "T.ragged." .. maker .. "($, $, $)", steps, given, g:structure_options())
end

function operands.ragged(g, wants)
  wants = wants or {}
  function wants.test(r)
    return #r.levels == (wants.levels or #r.levels) and (not wants.flat or #r.values.shape == 1)
  end
  return g:reuse("Ragged", wants) or operands.new_ragged(g, wants)
end

-- r's lengths over other steps.
function operands.with_values(g, r, steps)
  return g:emit(values.ragged(steps, r.levels), "$:with_values($)", r, steps)
end

-- A level of r, or as often nil for the op's own; and the level that is meant.
function operands.level(g, r, default)
  local level = g:maybe(tensors.range(#r.levels))
  return level, level or default
end

-- The coordinates of a flat position, after any `leading` ones.
function operands.cell(position, shape, leading)
  local cell = { unpack(leading or {}) }
  local first = #cell
  for axis = 1, #shape do
    cell[first + axis] = math.floor(position / array.product(shape, axis + 1)) % shape[axis]
  end
  return cell
end

-- stylua: ignore
local MERGES = {
  sum = function(a, b) return a + b end,
  last = function(_, b) return b end,
  min = math.min,
  max = math.max,
}

local function draw_cells(g, shape, sparse_dim)
  local room, skew = array.product(shape, 1, sparse_dim), g:pick({ 1, 1, 4 })
  local count = math.min(g:count(4 * array.product(shape, sparse_dim + 1)), 2 * room)
  return array.list(count, function()
    return array.list(sparse_dim, function(axis)
      return math.floor(g.random:fraction() ^ skew * shape[axis + 1])
    end)
  end)
end

local function call_maker(g, maker, s, cells, stored, options)
  local base = maker ~= "csr" and g:maybe({ 1 }) or nil
  local function ids(axis)
    return tensors.map(cells, function(cell)
      return cell[axis] + (base or 0)
    end)
  end
  options.base = base
  if maker == "from_edges" then
    options.values, options.shape = stored, s.shape
    return g:emit(s, "T.sparse.from_edges($, $, $)", g:ids(ids(1)), g:ids(ids(2)), options)
  elseif maker == "csr" then
    local crows, cols = g:ids(values.crows(cells, s.shape)), g:ids(ids(#s.shape))
    return g:emit(s, "T.sparse.csr($, $, $, $, $)", crows, cols, stored, s.shape, options)
  end
  local indices = {}
  for axis = 1, s.sparse_dim do
    table.move(ids(axis), 1, #cells, #indices + 1, indices)
  end
  indices = g:ids(indices, { s.sparse_dim, #cells })
  return g:emit(s, "T.sparse.coo($, $, $, $)", indices, stored, s.shape, options)
end

-- Entries in any order, with repeats. It `wants` what a tensor can, and perhaps a `sparse_dim`.
function operands.new_sparse(g, wants, maker)
  local shape = wants.shape or g:shape(g:pick(wants.ranks or { 1, 2, 2, 2, 3, 3, 4 }))
  local may_be_hybrid = not (wants.plain or maker and maker ~= "coo") and g:chance(0.3)
  local sparse_dim = wants.sparse_dim or may_be_hybrid and g:integer(1, #shape) or #shape
  sparse_dim = array.product(shape, sparse_dim + 1) == 0 and #shape or sparse_dim
  local makers = sparse_dim == #shape
    and { [2] = { "coo", "csr", "from_edges" }, [3] = { "coo", "csr" } }
  maker = maker or g:pick(makers and makers[#shape] or { "coo" })

  local cells, slice = draw_cells(g, shape, sparse_dim), { unpack(shape, sparse_dim + 1) }
  if maker == "csr" then
    table.sort(cells, function(a, b)
      return a[1] < b[1] or a[1] == b[1] and #a == 3 and a[2] < b[2]
    end)
  end
  local stored =
    g:tensor({ dtypes = wants.dtypes, tame = true, shape = array.joined({ #cells }, slice) })
  local merge = g:pick({ "last", wants.tame and "last" or "sum", "min", "max" })
  merge = numbers.PARTS[stored.dtype] and merge ~= "sum" and "last" or merge
  local entries, width = {}, array.product(slice)
  for i, value in ipairs(stored.data) do
    entries[i] = operands.cell((i - 1) % width, slice, cells[math.ceil(i / width)])
    entries[i].value = value
  end
  local like = { format = maker == "coo" and "coo" or "csr", sparse_dim = sparse_dim }
  local s = values.sparse(like, stored.dtype, shape, sparse.canonical(entries, MERGES[merge]))
  return call_maker(g, maker, s, cells, stored, g:structure_options({ duplicates = merge }))
end

-- `plain` asks for one without dense axes.
function operands.sparse(g, wants)
  wants = wants or {}
  function wants.test(s)
    return s.sparse_dim == (wants.sparse_dim or wants.plain and #s.shape or s.sparse_dim)
  end
  return g:reuse("Sparse", wants) or operands.new_sparse(g, wants)
end

function operands.parents(g)
  local shape = g:pick({ "bushy", "bushy", "hubs", "star", "chain" })
  local parents = samples.parents[shape](g.random, g:count(4))
  for _ = 1, g:chance(0.5) and g:size(#parents) or 0 do
    parents[g:integer(1, #parents)] = #parents > 0 and -1 or nil
  end
  return g:chance(0.5) and samples.renumbered(g.random, parents) or parents
end

function operands.new_forest(g)
  local parents = operands.parents(g)
  local f = values.forest(parents)
  return g:emit(f, "T.tree.from_parents($, $)", g:ids(parents), g:structure_options())
end

function operands.forest(g)
  return g:reuse("Forest") or operands.new_forest(g)
end

-- The shape of so many rows, each of which may have axes.
function operands.rows(g, count)
  local most = math.floor(math.min(2 * g.budget / math.max(count, 1), 300))
  return g:pick({
    { count },
    { count, g:size(most) },
    { count, g:size(most / 2 - most / 2 % 1), 2 },
  })
end

return operands
