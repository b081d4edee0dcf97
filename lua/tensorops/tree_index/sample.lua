-- Training examples for the nodes of an index.
local args = require("tensorops.args")
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local operands = require("tensorops.operands")
local random = require("tensorops.random")

local C = require("tensorops.native").C
local tensor, tree_index = classes.tensor, classes.tree_index

---@class tensorops.TreeIndex
local TreeIndex = tree_index.methods

---@class tensorops.SampleOptions
---@field negatives? integer How many other nodes to draw from each layer; 1 by default.
---@field seed? integer Without one, the op draws on the stream that `T.seed` restarts.

---For each layer under the root, gives the item's ancestor and then distinct other nodes.
---```lua
---local nodes, labels = T.tdm.build({ { 0 }, { 1 }, { 8 }, { 9 } }):sample({ 3 })
---nodes.shape, labels --> { 1, 4 }, { { 1, 0, 1, 0 } }
---```
---@param items tensorops.TensorLike
---@param options? tensorops.SampleOptions
---@return tensorops.Tensor nodes `[items' shape..., layers * (1 + negatives)]`; 0 for none.
---@return tensorops.Tensor labels 1 for an ancestor.
---@return tensorops.Tensor mask 1 where there is a node.
function TreeIndex:sample(items, options)
  options = args.options(options, { "negatives", "seed" })
  local index, ids = tree_index.handle(self), operands.ids(items, "items", self)
  local negatives, made = args.count(options.negatives, "negatives", 1), tensor.slots(3)
  local source = random.source(options.seed)
  call.checked(C.tops_tree_index_sample, index, ids, negatives, source, made, made + 1, made + 2)
  return tensor.adopt(made[0]), tensor.adopt(made[1]), tensor.adopt(made[2])
end
