-- A retrieval index's fields and its text.
local classes = require("tensorops.classes")
local results = require("tensorops.results")
local words = require("tensorops.words")

local C = require("tensorops.native").C
local tensor, tree_index = classes.tensor, classes.tree_index
local handle = tree_index.handle

---A tree whose leaves are items, with a vector for each node. `#index` counts the items.
---@class tensorops.TreeIndex: tensorops.Value
---@field info tensorops.Tensor Row `v` is `[item + 1, layer, parent, child ids...]`; read-only.
---@field vectors tensorops.Tensor A row a node.
---@field device tensorops.Device
---@operator len: integer

function tree_index.fields.info(index)
  return tensor.share(C.tops_tree_index_info(handle(index)))
end

function tree_index.fields.vectors(index)
  return tensor.share(C.tops_tree_index_vectors(handle(index)))
end

function tree_index.fields.device(index)
  return results.device(C.tops_tensor_device(C.tops_tree_index_info(handle(index))))
end

function tree_index.length(index)
  return tonumber(C.tops_tree_index_item_count(handle(index))) --[[@as integer]]
end

function tree_index.describe(index)
  return ("TreeIndex of %s on %s"):format(words.count(#index, "item"), index.device)
end
