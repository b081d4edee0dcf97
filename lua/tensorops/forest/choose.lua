-- Choosing among a forest's trees and nodes.
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")

local C = require("tensorops.native").C
local forest, ragged, tensor = classes.forest, classes.ragged, classes.tensor

---@class tensorops.Forest
local Forest = forest.methods

---Copies the trees that the ids name, and numbers their nodes one tree after another.
---```lua
---local taken, old_ids = T.tree.from_parents({ -1, -1, 1 }):take({ 1 })
---taken:parents(), old_ids --> { -1, 0 }, { 1, 2 }
---```
---@param ids tensorops.TensorLike A vector, in which ids may repeat.
---@return tensorops.Forest forest
---@return tensorops.Tensor old_ids The id that each of its nodes has in this forest, as int64.
function Forest:take(ids)
  ids = operands.ids(ids, "ids", self)
  local taken, old_ids = forest.slots(1), tensor.slots(1)
  call.checked(C.tops_forest_take, forest.handle(self), ids, taken, old_ids)
  return forest.adopt(taken[0]), tensor.adopt(old_ids[0])
end

---Gives the ancestors of each node named, from its parent up to its root.
---```lua
---T.tree.from_parents({ -1, 0, 1 }):ancestors({ 2, 0 }) --> { { 1, 0 }, {} }
---```
---@param ids tensorops.TensorLike A vector, in which ids may repeat.
---@return tensorops.Ragged
function Forest:ancestors(ids)
  return ragged.make(C.tops_forest_ancestors, forest.handle(self), operands.ids(ids, "ids", self))
end

---Gives the nodes at each depth, in id order.
---```lua
---T.tree.from_parents({ -1, 0, 0, 1 }):levels() --> { { 0 }, { 1, 2 }, { 3 } }
---```
---@return tensorops.Ragged
function Forest:levels()
  return ragged.make(C.tops_forest_levels, forest.handle(self))
end
