-- An index from the items' vectors alone.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local progress = require("tensorops.progress")
local random = require("tensorops.random")
local tree_index = require("tensorops.classes").tree_index

local C = require("tensorops.native").C

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.tdm
local tdm = T.tdm

---@class tensorops.BuildOptions: tensorops.IndexOptions
---@field branching? integer The most children of a node; 2 by default.
---@field seed? integer Without one, the op draws on the stream that `T.seed` restarts.

---Makes an index by balanced recursive k-means. An inner node's vector is the mean of its items.
---```lua
---T.tdm.build({ { 0, 2 }, { 4, 0 } }, { seed = 1 }).vectors[1] --> { 2, 1 }
---```
---@param item_vectors tensorops.TensorLike `[items, features]`.
---@param options? tensorops.BuildOptions
---@return tensorops.TreeIndex
function tdm.build(item_vectors, options)
  options = args.options(options, { "branching", "seed", "device" })
  local branching = args.integer(options.branching, "branching", 2)
  local home = operands.home({ item_vectors }, options.device)
  local vectors = operands.tensor(item_vectors, "item_vectors", home)
  vectors = operands.handle(operands.placed(vectors, options.device), "item_vectors", home)
  local source = random.source(options.seed)
  return progress.during("building", tree_index.make, C.tops_tdm_build, vectors, branching, source)
end
