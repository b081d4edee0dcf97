-- Reductions of the nodes' rows: over trees, subtrees and the paths from the roots.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")

local C, forest, tensor = require("tensorops.native").C, classes.forest, classes.tensor

---@class tensorops.Forest
local Forest = forest.methods

local POOLS = { sum = C.TOPS_SUM, mean = C.TOPS_MEAN, min = C.TOPS_MIN, max = C.TOPS_MAX }

---Reduces the rows of each tree's nodes, column by column.
---```lua
---T.tree.from_parents({ -1, 0, -1 }):pool({ 1, 5, 2 }, "max") --> { 5, 2 }
---```
---@param x tensorops.TensorLike A row a node.
---@param reduce "sum"|"mean"|"min"|"max"
---@return tensorops.Tensor pooled A row a tree.
function Forest:pool(x, reduce)
  x, reduce = operands.handle(x, "x", self), args.choice(reduce, "the reduction", POOLS)
  return tensor.make(C.tops_forest_pool, forest.handle(self), x, reduce)
end

---Adds to each node's row those of all its descendants.
---```lua
---T.tree.from_parents({ -1, 0, 1 }):subtree_sum({ 1, 10, 100 }) --> { 111, 110, 100 }
---```
---@param x tensorops.TensorLike A row a node.
---@return tensorops.Tensor
function Forest:subtree_sum(x)
  return tensor.make(C.tops_forest_subtree_sum, forest.handle(self), operands.handle(x, "x", self))
end

---Adds to each node's row those of all its ancestors.
---```lua
---T.tree.from_parents({ -1, 0, 1 }):path_sum({ 1, 10, 100 }) --> { 1, 11, 111 }
---```
---@param x tensorops.TensorLike A row a node.
---@return tensorops.Tensor
function Forest:path_sum(x)
  return tensor.make(C.tops_forest_path_sum, forest.handle(self), operands.handle(x, "x", self))
end
