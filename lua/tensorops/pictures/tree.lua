-- The picture of a forest: one tree, from the top down for as long as there is room.
local args = require("tensorops.args")
local entry = require("tensorops.entry")
local label = require("tensorops.pictures.label")
local label_list = require("tensorops.pictures.label_list")
local numbers = require("tensorops.pictures.numbers")
local pieces = require("tensorops.pieces")
local words = require("tensorops.words")

local LONGEST_LABEL = 40
-- In a tree that must be cut, so that one wide node does not take all the room.
local MOST_CHILDREN = 12

---@class tensorops.DrawnNode
---@field text string
---@field depth integer
---@field children tensorops.DrawnNode[]
---@field id? integer None for the node that stands for children who are left out.

---@class tensorops.TreePicture: tensorops.Picture
---@field nodes tensorops.DrawnNode[] By depth, the root first.

---@param columns tensorops.LabelList[]
---@param id integer
---@return string
local function label_of(columns, id)
  local texts = {}
  for _, column in ipairs(columns) do
    local text = label_list.text(column, id)
    texts[#texts + 1] = text ~= "" and text or nil
  end
  return #columns == 0 and words.number(id) or label.cut(table.concat(texts, " "), LONGEST_LABEL)
end

---@param forest tensorops.Forest
---@param tree integer
---@return integer
local function size_of(forest, tree)
  local size = 0
  pieces.of_rows(forest:tree_ids(), function(ids, scratch)
    size = size + scratch(ids:eq(tree)):sum()
  end)
  return size
end

---Goes down a tree a level at a time, fetching only the children that are drawn.
---@param forest tensorops.Forest
---@param root integer
---@param columns tensorops.LabelList[]
---@param room tensorops.Room
---@param most_children integer
---@return tensorops.DrawnNode[] nodes
---@return integer drawn How many of them are the tree's own.
local function walk(forest, root, columns, room, most_children)
  local nodes = { { id = root, text = label_of(columns, root), depth = 0, children = {} } }
  local children_of, drawn = forest:children(), 1
  local function add(parent, id, text)
    nodes[#nodes + 1] = { id = id, text = text, depth = parent.depth + 1, children = {} }
    table.insert(parent.children, nodes[#nodes])
  end
  -- The loop also meets the nodes that it adds.
  for _, node in ipairs(nodes) do
    if node.id then
      local children = children_of[node.id]
      local space = node.depth < room.depth and room.nodes - drawn or 0
      local shown = math.min(#children, most_children, space)
      for _, id in ipairs(children:rows(0, shown):to_table()) do
        add(node, id, label_of(columns, id))
      end
      drawn = drawn + shown
      if shown < #children then
        local left_out = #children - shown
        local count = shown > 0 and numbers.grouped(left_out) .. " more"
          or numbers.counted(left_out, "child", "children")
        add(node, nil, "… " .. count)
      end
    end
  end
  return nodes, drawn
end

---@param forest tensorops.Forest
---@param room tensorops.Room
---@param options { tree?: integer, labels: tensorops.LabelList[] }
---@return tensorops.Picture
local function describe(forest, room, options)
  for _, column in ipairs(options.labels) do
    label_list.check(column, forest.nodes, "the forest's " .. words.count(forest.nodes, "node"))
  end
  if #forest == 0 and options.tree == nil then
    return { kind = "blank", notes = { "It has no trees." } }
  end
  local tree = args.count(options.tree, "tree", 0)
  if tree >= #forest then
    local message = "tree %s is out of range for a forest of %s; trees count from 0"
    entry.fail(message, words.number(tree), words.count(#forest, "tree"))
  end
  local size = size_of(forest, tree)
  local most_children = size > room.nodes and MOST_CHILDREN or size
  local nodes, drawn = walk(forest, forest:roots()[tree], options.labels, room, most_children)
  local cut = drawn < size and (", cut to the top %d"):format(drawn) or ""
  local note = ("Tree %d has %s%s."):format(tree, numbers.counted(size, "node"), cut)
  return { kind = "tree", notes = { note }, nodes = nodes }
end

return describe
