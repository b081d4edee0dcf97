-- The picture of a forest: one tree, from the top down for as long as there is room.
local args = require("tensorops.args")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local label = require("tensorops.pictures.label")
local numbers = require("tensorops.pictures.numbers")
local pieces = require("tensorops.pieces")
local words = require("tensorops.words")

local LONGEST_LABEL = 40
-- In a tree that must be cut, so that one wide node does not take all the room.
local MOST_CHILDREN = 12

---@class tensorops.LabelColumn
---@field name string What a message calls it.
---@field items any

---@class tensorops.DrawnNode
---@field text string
---@field depth integer
---@field children tensorops.DrawnNode[]
---@field id? integer None for the node that stands for children who are left out.

---@class tensorops.TreePicture: tensorops.Picture
---@field nodes tensorops.DrawnNode[] By depth, the root first.

---@param column tensorops.LabelColumn
---@param nodes integer
local function check_labels(column, nodes)
  local items, kind = column.items, class.name_of(column.items)
  if type(items) == "table" then
    args.list(items, column.name)
  elseif kind == "Tensor" and items.ndim ~= 1 then
    entry.fail("%s must be a vector, got the shape %s", column.name, words.shape(items.shape))
  elseif kind ~= "Tensor" and kind ~= "Strings" then
    entry.fail("%s must be Strings, a list or a tensor, got %s", column.name, class.phrase(items))
  end
  if #items ~= nodes then
    local message = "%s must have an item for each of the forest's %s, got %d"
    entry.fail(message, column.name, words.count(nodes, "node"), #items)
  end
end

---@param column tensorops.LabelColumn
---@param id integer
---@return string
local function label_in(column, id)
  local item = column.items[type(column.items) == "table" and id + 1 or id]
  if type(item) == "string" then
    return label.safe(item)
  elseif type(item) == "number" then
    return item % 1 == 0 and words.number(item) or numbers.rounded(item, 6)
  elseif type(item) ~= "boolean" and (type(item) ~= "cdata" or class.name_of(item)) then
    entry.fail(
      "%s[%d] must be a string or a number, got %s",
      column.name,
      id + 1,
      class.phrase(item)
    )
  end
  return words.number(item)
end

---@param columns tensorops.LabelColumn[]
---@param id integer
---@return string
local function label_of(columns, id)
  local texts = {}
  for _, column in ipairs(columns) do
    local text = label_in(column, id)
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
---@param columns tensorops.LabelColumn[]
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
---@param options { tree?: integer, labels: tensorops.LabelColumn[] }
---@return tensorops.Picture
local function describe(forest, room, options)
  for _, column in ipairs(options.labels) do
    check_labels(column, forest.nodes)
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
