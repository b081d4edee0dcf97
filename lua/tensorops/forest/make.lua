-- Forests from parents, from edges and from nested tables.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local operands = require("tensorops.operands")
local preorder = require("tensorops.forest.preorder")
local words = require("tensorops.words")

local C, forest, tensor = require("tensorops.native").C, classes.forest, classes.tensor

---@class tensorops
local T = require("tensorops.namespace")

---The constructors of forests.
---```lua
---#T.tree.from_parents({ -1, 0, -1 }) --> 2
---```
---@class tensorops.tree
T.tree = {}

---@class tensorops.ForestOptions
---@field device? tensorops.Device By default that of any tensor given, or else "cpu".
---@field index_dtype? tensorops.IndexDtype

---@class tensorops.TreeEdgeOptions: tensorops.ForestOptions
---@field nodes? integer|tensorops.TensorLike The node count, or for a batch each sample's.
---@field base? 0|1 What the ids count from; 0 by default. With 1, a row that holds a 0 is padding.

local OPTIONS = { "device", "index_dtype" }

---Makes a forest from each node's parent, -1 for a root. Children are in the order of their ids.
---```lua
---T.tree.from_parents({ -1, 0, 0 }):children() --> { { 1, 2 }, {}, {} }
---```
---@param parents tensorops.TensorLike
---@param options? tensorops.ForestOptions
---@return tensorops.Forest
function T.tree.from_parents(parents, options)
  options = args.options(options, OPTIONS)
  parents = operands.ids(parents, "parents", operands.home({ parents }, options.device))
  local made =
    forest.make(C.tops_forest_from_parents, parents, args.index_dtype(options.index_dtype))
  return operands.placed(made, options.device)
end

---The handle of the edges. A table without any cannot show its last axis, so it is given one.
---@param edges any
---@param home tensorops.Home
---@return any
local function edge_ids(edges, home)
  local ids = tensor.share(operands.ids(edges, "edges", home))
  if type(edges) == "table" and ids:size() == 0 then
    local shape = ids.shape
    shape[#shape + 1] = 2
    ids = ids:reshape(shape)
  end
  return tensor.handle(ids)
end

---Makes a forest from (parent, child) pairs. Children are in the order of their edges.
---```lua
---T.tree.from_edges({ { 0, 2 }, { 2, 1 } }):parents() --> { -1, 2, 0 }
---```
---@param edges tensorops.TensorLike `[E, 2]`, or `[B, E, 2]` for a padded batch, numbered on.
---@param options? tensorops.TreeEdgeOptions
---@return tensorops.Forest
function T.tree.from_edges(edges, options)
  options = args.options(options, { "nodes", "base", "device", "index_dtype" })
  local home = operands.home({ edges, options.nodes }, options.device)
  local nodes = options.nodes ~= nil and operands.ids(options.nodes, "nodes", home) or nil
  local base, index_dtype = args.int(options.base, "base", 0), args.index_dtype(options.index_dtype)
  local made =
    forest.make(C.tops_forest_from_edges, edge_ids(edges, home), nodes, base, index_dtype)
  return operands.placed(made, options.device)
end

---Makes a forest, numbered in preorder, from a list of trees such as `{"S", {"NP"}, {"VP"}}`.
---```lua
---local f, labels = T.tree.from_tables({ { "S", { "NP" }, { "VP" } } })
---f:parents(), labels --> { -1, 0, 0 }, { "S", "NP", "VP" }
---```
---@param trees table[] A node is its label and then its children.
---@param options? tensorops.ForestOptions
---@return tensorops.Forest forest
---@return tensorops.Strings|tensorops.Tensor labels A tensor if they are all numbers.
function T.tree.from_tables(trees, options)
  options = args.options(options, OPTIONS)
  local parents, labels, has_text = preorder(trees)
  local made = T.tree.from_parents(parents, options)
  if not has_text and #labels > 0 then
    return made, T.tensor(labels, { device = options.device })
  end
  for node, label in ipairs(labels) do
    labels[node] = type(label) == "string" and label or words.number(label)
  end
  return made, T.strings(labels)
end

function forest.concat(parts, axis)
  if axis ~= 0 then
    entry.fail("forests join only along axis 0, got %d", axis)
  end
  return forest.make(C.tops_forest_concat, forest.handles(parts, "parts"), #parts)
end
