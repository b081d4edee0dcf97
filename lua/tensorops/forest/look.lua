-- A forest's fields, its structure, and its text.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local printing = require("tensorops.tensor.print")
local results = require("tensorops.results")
local words = require("tensorops.words")

local C = require("tensorops.native").C
local forest, ragged, tensor = classes.forest, classes.ragged, classes.tensor
local handle = forest.handle

---Ordered trees over one numbering of nodes. `#f` counts the trees, which go by their roots' ids.
---```lua
---local f = T.tree.from_parents({ -1, 0, 0, -1 })
---#f, f.nodes, f.device --> 2, 4, "cpu"
---```
---@class tensorops.Forest: tensorops.Value
---@field nodes integer The number of nodes.
---@field device tensorops.Device
---@operator len: integer
local Forest = forest.methods

function forest.fields.nodes(f)
  return tonumber(C.tops_forest_node_count(handle(f)))
end

function forest.fields.device(f)
  return results.device(C.tops_tensor_device(C.tops_forest_parents(handle(f))))
end

function forest.length(f)
  return tonumber(C.tops_forest_tree_count(handle(f))) --[[@as integer]]
end

---Gives each node's parent, -1 for a root; read-only.
---```lua
---T.tree.from_edges({ { 0, 1 }, { 0, 2 } }):parents() --> { -1, 0, 0 }
---```
---@return tensorops.Tensor
function Forest:parents()
  return tensor.share(C.tops_forest_parents(handle(self)))
end

---Gives each tree's root; read-only.
---```lua
---T.tree.from_parents({ -1, 0, -1 }):roots() --> { 0, 2 }
---```
---@return tensorops.Tensor
function Forest:roots()
  return tensor.share(C.tops_forest_roots(handle(self)))
end

---Gives each node's distance from its root; read-only.
---```lua
---T.tree.from_parents({ -1, 0, 1, -1 }):depths() --> { 0, 1, 2, 0 }
---```
---@return tensorops.Tensor
function Forest:depths()
  return tensor.share(C.tops_forest_depths(handle(self)))
end

---Gives the tree that each node is in; read-only.
---```lua
---T.tree.from_parents({ -1, 0, -1 }):tree_ids() --> { 0, 0, 1 }
---```
---@return tensorops.Tensor
function Forest:tree_ids()
  return tensor.share(C.tops_forest_tree_ids(handle(self)))
end

---Gives each node's children, in order, as a sequence of ids; read-only.
---```lua
---T.tree.from_parents({ -1, 0, 0 }):children() --> { { 1, 2 }, {}, {} }
---```
---@return tensorops.Ragged
function Forest:children()
  return ragged.share(C.tops_forest_children(handle(self)))
end

---Marks with true the nodes that have no children.
---```lua
---T.tree.from_parents({ -1, 0, 0 }):is_leaf() --> { false, true, true }
---```
---@return tensorops.Tensor
function Forest:is_leaf()
  return tensor.make(C.tops_forest_is_leaf, handle(self))
end

---Counts each tree's nodes.
---```lua
---T.tree.from_parents({ -1, 0, -1 }):sizes() --> { 2, 1 }
---```
---@return tensorops.Tensor
function Forest:sizes()
  return tensor.make(C.tops_forest_sizes, handle(self))
end

---Copies the forest to a device, or gives the forest itself if it is there.
---```lua
---T.tree.from_parents({ -1, 0 }):to("cpu").device --> "cpu"
---```
---@param device tensorops.Device
---@return tensorops.Forest
function Forest:to(device)
  return forest.move(C.tops_forest_to, self, args.device(device))
end

function forest.describe(f)
  local parents = f:parents()
  local shape = words.shape({ words.count(#f, "tree"), words.count(f.nodes, "node") })
  local depth = f.nodes > 0 and ", depth " .. words.number(f:depths():max()) or ""
  local header = ("Forest %s %s on %s%s"):format(parents.dtype, shape, f.device, depth)
  return header .. "\n" .. printing.part("parents", printing.glimpse(parents))
end
