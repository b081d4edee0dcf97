-- The models of the other types, and what a script can see of each.
local array = require("spec.support.array")
local forest = require("spec.support.reference.forest")
local numbers = require("spec.programs.model.numbers")
local order = require("spec.support.reference.order")
local ragged = require("spec.support.reference.ragged")
local sequences = require("spec.support.reference.sequences")
local sparse = require("spec.support.reference.sparse")
local tensors = require("spec.programs.model.tensors")

local values = {}

-- A number, a boolean, a string or nested lists of them.
function values.lua(value)
  return { kind = "Lua", value = value }
end

-- The Lua value of a tensor's only element.
function values.element(x)
  local value = values.lua(x.data[1])
  if x.dtype == "bool" then
    value.value = x.data[1] == 1
  end
  value.dtype, value.scale, value.beyond = x.dtype, x.scale, x.beyond
  return value
end

-- `levels` lists the lengths of each level.
function values.ragged(steps, levels)
  local r = { kind = "Ragged", values = steps, levels = levels, dtype = steps.dtype }
  r.scale, r.beyond = steps.scale, steps.beyond
  return r
end

function values.ragged_of_ids(lists)
  local ids, levels = sequences.flatten(lists, 1)
  return values.ragged(tensors.ids(ids), levels)
end

-- How many steps each of a level's sequences has in all.
function values.runs(r, level)
  local runs = r.levels[#r.levels]
  for outer = #r.levels - 1, level + 1, -1 do
    runs = tensors.map(ragged.group(runs, r.levels[outer]), array.sum)
  end
  return runs
end

-- For each item of some runs, the run that it is in.
function values.owners(runs)
  local owners = {}
  for i, run in ipairs(runs) do
    for _ = 1, run do
      owners[#owners + 1] = i - 1
    end
  end
  return owners
end

-- The entries are as in reference/sparse_algebra.lua. `like` has the format and the sparse_dim.
function values.sparse(like, dtype, shape, entries)
  local stored = tensors.new(dtype, { #entries }, sparse.column(entries, "value"))
  local s = { kind = "Sparse", format = like.format, sparse_dim = like.sparse_dim, shape = shape }
  s.dtype, s.beyond = dtype, stored.beyond
  s.entries = tensors.map(entries, function(entry, i)
    return { value = stored.data[i], unpack(entry) }
  end)
  local slice = { unpack(shape, s.sparse_dim + 1) }
  s.values = tensors.reshape(stored, array.joined({ #entries / array.product(slice) }, slice))
  return s
end

function values.with_values(s, x)
  local entries = tensors.map(s.entries, function(entry, i)
    return { value = x.data[i], unpack(entry) }
  end)
  local result = values.sparse(s, x.dtype, s.shape, entries)
  result.beyond = x.beyond
  return result
end

-- The tensor that has some entries, and zeros elsewhere.
function values.dense(dtype, shape, entries)
  local data = array.repeated(array.product(shape), 0)
  for _, entry in ipairs(entries) do
    data[sparse.flat_position(entry, shape, #shape) + 1] = entry.value
  end
  return tensors.new(dtype, shape, data)
end

-- The offsets of a CSR's rows as a flat list, and their shape.
function values.crows(entries, shape)
  local crows = sparse.crows(entries, shape, "int32")
  return order.numbers(crows), crows.shape
end

function values.forest(parents, edge_order)
  local f = forest.survey(parents)
  f.kind, f.parents, f.children = "Forest", parents, forest.children(parents, edge_order)
  return f
end

function values.strings(list)
  return { kind = "Strings", list = list }
end

-- Ids that a structure stores, in either width.
local function stored_ids(list, shape)
  local ids = tensors.ids(list, shape)
  ids.dtype = nil
  return ids
end
values.stored_ids = stored_ids

-- Each calls see(expression, model) for all that a script can see. @ stands for the value.
local VIEWS = {}

function VIEWS.Lua(value, see)
  see("@", value)
end
VIEWS.Tensor = VIEWS.Lua

function VIEWS.Ragged(r, see)
  see("@.levels", values.lua(#r.levels))
  for level, lengths in ipairs(r.levels) do
    see(("@:offsets(%d)"):format(level - 1), stored_ids(ragged.offsets(lengths)))
  end
  see("@.values", r.values)
end

function VIEWS.Sparse(s, see)
  see("@.format", values.lua(s.format))
  see("{ unpack(@.shape) }", values.lua(s.shape))
  local nnz, width = s.values.shape[1], tensors.width(s.values)
  if s.format == "csr" then
    see("@.crows", stored_ids(values.crows(s.entries, s.shape)))
    see("@.cols", stored_ids(sparse.column(s.entries, #s.shape)))
  else
    local ids = array.list(s.sparse_dim * nnz, function(i)
      return s.entries[i % nnz * width + 1][math.floor(i / nnz) + 1]
    end)
    see("@.indices", stored_ids(ids, { s.sparse_dim, nnz }))
  end
  see("@.values", s.values)
end

function VIEWS.Forest(f, see)
  for _, name in ipairs({ "parents", "roots", "depths", "tree_ids" }) do
    see("@:" .. name .. "()", stored_ids(f[name]))
  end
  local children, lengths = sequences.flatten(f.children, 1)
  see("@:children():offsets()", stored_ids(ragged.offsets(lengths[1])))
  see("@:children().values", stored_ids(children))
end

function VIEWS.TreeIndex(index, see)
  see("@.vectors", tensors.astype(index.vectors, numbers.promote(index.dtype, "float32")))
end

function VIEWS.Strings(s, see)
  see("@:to_table()", values.lua(s.list))
end

function VIEWS.Vocab(v, see)
  see("@.words:to_table()", values.lua(v.list))
end

function values.each_view(value, see)
  VIEWS[value.kind](value, see)
end

return values
