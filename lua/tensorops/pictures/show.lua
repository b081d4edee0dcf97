-- T.show. The rest of this folder is loaded when a picture is first asked for.

---@class tensorops
local T = require("tensorops.namespace")

---@class tensorops.PictureOptions
---@field title? string A heading.
---@field level? integer Of a ragged: whose lengths are counted; 0 by default.
---@field tree? integer Of a forest: which tree is drawn; 0 by default.
---@field labels? any Names for the nodes, or for both axes; or `{rows, columns}`, a list for each.

---Draws a value in the terminal: a tensor as a heat map, the lengths of a ragged or of strings as
---a histogram, a sparse matrix as its pattern, and one tree of a forest. `T.save("name.svg", value,
---options)` draws the same to a file.
---```lua
---T.show(T.ragged({ { 7, 8, 9 }, {}, { 5 } }))
---```
---@param value any
---@param options? tensorops.PictureOptions
function T.show(value, options)
  print(require("tensorops.pictures.terminal")(value, options))
end
