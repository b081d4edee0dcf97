-- Retrieval trees and beam search, in plain Lua. Row v + 1 of a table is node v.
local beam = {}

local ITEM, PARENT, FIRST_CHILD = 1, 3, 4

-- A table with shuffled ids, whose items have gaps. `shape` has `nodes`, `tops` and `branching`,
-- and with `full` every node takes all the children that it can, in turn.
function beam.random_info(random, shape)
  local ids, info, open = random:permutation(shape.nodes), {}, {}
  for row = 1, shape.nodes + 1 do
    info[row] = { 0, 0, 0 }
    for slot = 0, shape.branching - 1 do
      info[row][FIRST_CHILD + slot] = 0
    end
  end
  for i, id in ipairs(ids) do
    if i > shape.tops then
      local at = shape.full and 1 or random:integer(1, #open)
      local parent = open[at]
      info[parent.node + 1][FIRST_CHILD + parent.children] = id + 1
      info[id + 2][PARENT] = parent.node
      parent.children = parent.children + 1
      if parent.children == shape.branching then
        table.remove(open, at)
      end
    end
    open[#open + 1] = { node = id + 1, children = 0 }
  end
  for node, item in ipairs(random:permutation(shape.nodes)) do
    if info[node + 1][FIRST_CHILD] == 0 and random:fraction() < 0.9 then
      info[node + 1][ITEM] = 2 * item + 1
    end
  end
  return info
end

local function dot(a, b)
  local sum = 0
  for i = 1, #a do
    sum = sum + a[i] * b[i]
  end
  return sum
end

local function sort_best_first(list)
  table.sort(list, function(a, b)
    return a.score > b.score or a.score == b.score and a.id < b.id
  end)
end

local function first_of(found, k)
  local items, scores = {}, {}
  sort_best_first(found)
  for i = 1, k do
    items[i], scores[i] = found[i] and found[i].id or -1, found[i] and found[i].score or -math.huge
  end
  return items, scores
end

local function children_of(info, parents)
  local nodes = {}
  for _, parent in ipairs(parents) do
    local row = info[parent.id + 1]
    for column = FIRST_CHILD, #row do
      nodes[#nodes + 1] = row[column] ~= 0 and row[column] or nil
    end
  end
  return nodes
end

-- One query's items and scores. `options` has `k`, `beam` and perhaps the set `excluded`.
function beam.search(info, vectors, query, options)
  local layer, found, items = {}, {}, 0
  for node = 1, #info - 1 do
    local row = info[node + 1]
    layer[#layer + 1] = row[PARENT] == 0 and node or nil
    items = items + (row[ITEM] ~= 0 and row[FIRST_CHILD] == 0 and 1 or 0)
  end
  -- A beam as wide as the items prunes nothing, though branches without items may outnumber them.
  local width = options.beam < items and options.beam or #info
  while #layer > 0 do
    local inner = {}
    for _, node in ipairs(layer) do
      local row, score = info[node + 1], dot(query, vectors[node + 1])
      if row[FIRST_CHILD] ~= 0 then
        inner[#inner + 1] = { id = node, score = score }
      elseif row[ITEM] ~= 0 and not (options.excluded or {})[row[ITEM] - 1] then
        found[#found + 1] = { id = row[ITEM] - 1, score = score }
      end
    end
    sort_best_first(inner)
    for i = #inner, width + 1, -1 do
      inner[i] = nil
    end
    layer = children_of(info, inner)
  end
  return first_of(found, options.k)
end

-- The same from all the items.
function beam.brute_force(info, vectors, query, k)
  local found = {}
  for v, row in ipairs(info) do
    if row[ITEM] ~= 0 then
      found[#found + 1] = { id = row[ITEM] - 1, score = dot(query, vectors[v]) }
    end
  end
  return first_of(found, k)
end

return beam
