-- Seeded inputs of the kinds that strain a kernel's division of work.
local array = require("spec.support.array")
local sparse = require("spec.support.reference.sparse")

local samples = {}

-- Each gives the lengths of `count` sequences.
samples.lengths = {}

function samples.lengths.even(random, count)
  return random:integers(count, 0, 24)
end

function samples.lengths.skewed(random, count)
  local lengths = random:integers(count, 0, 2)
  lengths[random:integer(1, count)] = 100 * count
  return lengths
end

-- A few sequences with steps, between runs of empty ones.
function samples.lengths.gappy(random, count)
  local lengths = array.repeated(count, 0)
  for _, place in ipairs({ 0.3, 0.301, 0.302, 0.7 }) do
    lengths[math.ceil(place * count)] = random:integer(1, 9)
  end
  return lengths
end

-- Each gives the parents of a forest of `count` nodes.
samples.parents = {}

function samples.parents.bushy(random, count)
  return array.list(count, function(node)
    local is_root = node == 0 or random:fraction() < 0.03
    return is_root and -1 or random:integer(math.max(0, node - 12), node - 1)
  end)
end

function samples.parents.star(_, count)
  return array.list(count, function(node)
    return node == 0 and -1 or 0
  end)
end

function samples.parents.chain(_, count)
  return array.list(count, function(node)
    return node - 1
  end)
end

-- One tree whose first nodes have most of the children.
function samples.parents.hubs(random, count)
  return array.list(count, function(node)
    return node == 0 and -1 or math.floor(random:fraction() ^ 8 * node)
  end)
end

-- The same forest with its nodes numbered at random, so parents need not come before children.
function samples.renumbered(random, parents)
  local new_ids, renumbered = random:permutation(#parents), array.repeated(#parents, -1)
  for i, parent in ipairs(parents) do
    renumbered[new_ids[i] + 1] = parent == -1 and -1 or new_ids[parent + 1]
  end
  return renumbered
end

-- An array whose element at each position has random bits with the chance density(position).
-- The others are zero, and for a floating dtype some of them -0.0.
function samples.mostly_zero(random, dtype, shape, density)
  local width, float_bytes = array.ELEMENT_BYTES[dtype], sparse.FLOAT_BYTES[dtype]
  local zeros = { ("\0"):rep(width) }
  if float_bytes then
    zeros[2] = (("\0"):rep(float_bytes - 1) .. "\128"):rep(width / float_bytes)
  end
  local elements = array.list(array.product(shape), function(position)
    if random:fraction() >= density(position) then
      return random:pick(zeros)
    end
    return dtype == "bool" and "\1" or random:bytes(width)
  end)
  return array.new(dtype, shape, table.concat(elements))
end

return samples
