-- An index from a tree and vectors that were trained elsewhere.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local tree_index = require("tensorops.classes").tree_index

local C = require("tensorops.native").C

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.tdm
local tdm = T.tdm

---@class tensorops.IndexOptions
---@field device? tensorops.Device By default that of any tensor given, or else "cpu".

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
