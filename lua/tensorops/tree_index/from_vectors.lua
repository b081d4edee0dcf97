-- An index from the items' vectors alone.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local random = require("tensorops.random")
local tree_index = require("tensorops.classes").tree_index

local C = require("tensorops.native").C

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.tdm
local tdm = T.tdm

---@class tensorops.BuildOptions
---@field branching? integer The most children of a node; 2 by default.
---@field seed? integer
---@field device? tensorops.Device That of the vectors by default.

---Makes an index by balanced recursive k-means. An inner node's vector is the mean of its items.
---@param item_vectors tensorops.TensorLike `[items, features]`.
---@param options? tensorops.BuildOptions
---@return tensorops.TreeIndex
function tdm.build(item_vectors, options)
  options = args.options(options, { "branching", "seed", "device" })
  local branching = args.integer(options.branching, "branching", 2)
  local home = operands.home({ item_vectors }, options.device)
  local vectors = operands.tensor(item_vectors, "item_vectors", home)
  vectors = operands.handle(operands.placed(vectors, options.device), "item_vectors", home)
  return tree_index.make(C.tops_tdm_build, vectors, branching, random.source(options.seed))
end
