-- T.tdm, and looking up children in a table of nodes.
local args = require("tensorops.args")
local operands = require("tensorops.operands")
local tensor = require("tensorops.classes").tensor

local C = require("tensorops.native").C

---@class tensorops
local T = require("tensorops.namespace")

---Tree-based retrieval: making a `TreeIndex`, and reading its table of nodes.
---```lua
---T.type(T.tdm.build({ { 0, 1 }, { 1, 0 } })) --> "TreeIndex"
---```
---@class tensorops.tdm
T.tdm = {}

---@class tensorops.ChildOptions
---@field count? integer How many children to give for each id; all the child columns by default.
---@field dtype? tensorops.IndexDtype Of both results; int32 by default.

---Looks up each node's children in a table where 0 means none, and marks those that have an item.
---```lua
---local info = { { 0, 0, 0, 0, 0 }, { 0, 0, 0, 2, 0 }, { 71, 1, 1, 0, 0 } }
---T.tdm.child({ 1, 2 }, info) --> { { 2, 0 }, { 0, 0 } }, { { 1, 0 }, { 0, 0 } }
---```
---@param ids tensorops.TensorLike
---@param info tensorops.TensorLike Row `v` is `[item, layer, parent, child ids...]`.
---@param options? tensorops.ChildOptions|tensorops.IndexDtype
---@return tensorops.Tensor children `[ids' shape..., count]`.
---@return tensorops.Tensor leaf_mask The same shape.
function T.tdm.child(ids, info, options)
  options = args.options(options, { "count", "dtype" })
  local home = operands.home({ ids, info })
  ids, info = operands.ids(ids, "ids", home), operands.ids(info, "info", home)
  local count, dtype =
    args.optional_count(options.count, "count"), args.dtype(options.dtype, C.TOPS_INT32)
  return tensor.make_pair(C.tops_tdm_child, ids, info, count, dtype)
end
