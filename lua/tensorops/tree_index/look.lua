-- A retrieval index's fields and its text.
local args = require("tensorops.args")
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
local TreeIndex = tree_index.methods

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

---Copies the index to a device, or gives the index itself if it is there.
---@param device tensorops.Device
---@return tensorops.TreeIndex
function TreeIndex:to(device)
  return tree_index.move(C.tops_tree_index_to, self, args.device(device))
end

---@param x tensorops.Tensor
---@return string
local function dtype_and_shape(x)
  return x.dtype .. " " .. words.shape(x.shape)
end

function tree_index.describe(index)
  local header = ("TreeIndex of %s on %s"):format(words.count(#index, "item"), index.device)
  local info, vectors = dtype_and_shape(index.info), dtype_and_shape(index.vectors)
  return ("%s\ninfo    %s\nvectors %s"):format(header, info, vectors)
end
