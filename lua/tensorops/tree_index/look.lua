-- A retrieval index's fields and its text.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local printing = require("tensorops.tensor.print")
local results = require("tensorops.results")
local words = require("tensorops.words")

local C = require("tensorops.native").C
local tensor, tree_index = classes.tensor, classes.tree_index
local handle = tree_index.handle

---A tree whose leaves are items, with a vector for each node. `#index` counts the items.
---```lua
---local index = T.tdm.build({ { 0, 2 }, { 4, 0 } })
---#index, index.device            --> 2, "cpu"
---index.info[1], index.vectors[1] --> { 0, 0, 0, 2, 3 }, { 2, 1 }
---```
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
---```lua
---T.tdm.build({ { 0 }, { 1 } }):to("cpu").device --> "cpu"
---```
---@param device tensorops.Device
---@return tensorops.TreeIndex
function TreeIndex:to(device)
  return tree_index.move(C.tops_tree_index_to, self, args.device(device))
end

function tree_index.describe(index)
  local lines = {}
  for i, name in ipairs({ "info", "vectors" }) do
    local part = index[name]
    local text = ("%s %s\n%s"):format(part.dtype, words.shape(part.shape), printing.glimpse(part))
    lines[i] = printing.part(name, text)
  end
  local shape = words.shape({ words.count(#index, "item") })
  local header = ("TreeIndex %s %s on %s"):format(index.vectors.dtype, shape, index.device)
  return header .. "\n" .. table.concat(lines, "\n")
end
