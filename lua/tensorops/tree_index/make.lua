-- An index from the items' vectors alone, or from a tree that was trained elsewhere.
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

---@class tensorops.IndexOptions
---@field device? tensorops.Device By default that of any tensor given, or else "cpu".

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

---Makes an index from a table whose top nodes are those, other than 0, with the parent 0.
---```lua
---local info = { { 0, 0, 0, 0 }, { 1, 0, 0, 0 }, { 2, 0, 0, 0 } } -- two leaves at the top
---local index = T.tdm.from_info(info, { { 0 }, { 3 }, { 5 } })
---index:search({ { 1 } }, { k = 1 }) --> { { 1 } }, { { 5 } }
---```
---@param info tensorops.TensorLike Row `v` is `[item + 1, layer, parent, child ids...]`.
---@param vectors tensorops.TensorLike A row for each row of `info`.
---@param options? tensorops.IndexOptions
---@return tensorops.TreeIndex
function tdm.from_info(info, vectors, options)
  options = args.options(options, { "device" })
  local home = operands.home({ info, vectors }, options.device)
  info, vectors = operands.ids(info, "info", home), operands.handle(vectors, "vectors", home)
  local made = tree_index.make(C.tops_tdm_from_info, info, vectors)
  return operands.placed(made, options.device)
end
