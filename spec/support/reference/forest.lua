-- Forests as Lua lists. Node v is item v + 1 of a list, and features are flat and row-major.
local array = require("spec.support.array")

local forest = {}

-- Each node's children, in id order or in that of the list `order`.
function forest.children(parents, order)
  local children = array.list(#parents, function()
    return {}
  end)
  for i = 1, #parents do
    local node = order and order[i] or i - 1
    if parents[node + 1] >= 0 then
      table.insert(children[parents[node + 1] + 1], node)
    end
  end
  return children
end

-- Gives the lists `roots`, `sizes`, `depths` and `tree_ids`.
function forest.survey(parents)
  local children = forest.children(parents)
  local roots, sizes = {}, {}
  local depths, tree_ids = array.repeated(#parents, 0), array.repeated(#parents, 0)
  for root = 0, #parents - 1 do
    if parents[root + 1] == -1 then
      local queue = { root }
      for _, node in ipairs(queue) do
        tree_ids[node + 1] = #roots
        for _, child in ipairs(children[node + 1]) do
          depths[child + 1] = depths[node + 1] + 1
          queue[#queue + 1] = child
        end
      end
      roots[#roots + 1], sizes[#sizes + 1] = root, #queue
    end
  end
  return { roots = roots, sizes = sizes, depths = depths, tree_ids = tree_ids }
end

-- The nodes above one, the nearest first.
function forest.ancestors(parents, node)
  local ancestors = {}
  while parents[node + 1] >= 0 do
    node = parents[node + 1]
    ancestors[#ancestors + 1] = node
  end
  return ancestors
end

-- The nodes that have each key from 0 up, where none is left out.
function forest.grouped(keys)
  local groups = {}
  for i, key in ipairs(keys) do
    groups[key + 1] = groups[key + 1] or {}
    table.insert(groups[key + 1], i - 1)
  end
  return groups
end

-- Gives the subtree sums and the path sums, a level at a time.
function forest.sums(parents, x, width)
  local levels = forest.grouped(forest.survey(parents).depths)
  local subtrees, paths = array.joined({}, x), array.joined({}, x)
  local function add(sums, to, from)
    for i = 1, width do
      sums[to * width + i] = sums[to * width + i] + sums[from * width + i]
    end
  end
  for depth = 2, #levels do
    for _, node in ipairs(levels[depth]) do
      add(paths, node, parents[node + 1])
    end
    for _, node in ipairs(levels[#levels + 2 - depth]) do
      add(subtrees, parents[node + 1], node)
    end
  end
  return subtrees, paths
end

local WEIGHTS = {
  paddle = function(distance, depth, place)
    local top = (depth - distance) / depth
    local left = (1 - top) * place
    return left, (1 - top) * (1 - left), top
  end,
  tbcnn = function(distance, depth, place)
    local top = (depth - 1 - distance) / (depth - 1)
    local right = (1 - top) * place
    return (1 - top) * (1 - right), right, top
  end,
}

-- Calls visit(head, member, left, right, top) for every member of every patch.
local function each_member(children, options, visit)
  local function descend(head, node, distance)
    local siblings = distance < options.depth and children[node + 1] or {}
    for i, child in ipairs(siblings) do
      local place = #siblings == 1 and 0.5 or (i - 1) / (#siblings - 1)
      visit(head, child, WEIGHTS[options.weights](distance, options.depth, place))
      descend(head, child, distance + 1)
    end
  end
  for head = 0, #children - 1 do
    visit(head, head, 0, 0, 1)
    descend(head, head, 1)
  end
end

function forest.tree2col(children, x, width, options)
  local cols = array.repeated(#x * 3, 0)
  each_member(children, options, function(head, member, left, right, top)
    local to, from = head, member
    if options.transpose then
      to, from = member, head
    end
    for feature = 0, width - 1 do
      local at, value = (to * width + feature) * 3, x[from * width + feature + 1]
      cols[at + 1] = cols[at + 1] + left * value
      cols[at + 2] = cols[at + 2] + right * value
      cols[at + 3] = cols[at + 3] + top * value
    end
  end)
  return cols
end

function forest.col2tree(children, cols, width, options)
  local x = array.repeated(#cols / 3, 0)
  each_member(children, options, function(head, member, left, right, top)
    for feature = 0, width - 1 do
      local at, from = member * width + feature + 1, (head * width + feature) * 3
      x[at] = x[at] + left * cols[from + 1] + right * cols[from + 2] + top * cols[from + 3]
    end
  end)
  return x
end

return forest
