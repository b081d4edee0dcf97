-- Phylogenetic trees, with names and branch lengths.
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local fields = require("tensorops.files.fields")
local native = require("tensorops.native")
local operands = require("tensorops.operands")

local C, forest, tensor, strings = native.C, classes.forest, classes.tensor, classes.strings

---@type tensorops.Format
return {
  extensions = { "newick", "nwk", "tre", "tree", "nhx", "treefile" },

  load = function(path, common)
    local trees, names, lengths = forest.slots(1), strings.slots(1), tensor.slots(1)
    call.checked(C.tops_load_newick, path, common, trees, names, lengths)
    return {
      forest = forest.adopt(trees[0]),
      name = strings.adopt(names[0]),
      length = tensor.adopt(lengths[0]),
    }
  end,

  save = function(path, value)
    local trees, columns = fields.trees(value, "newick", { "name", "length" })
    local lengths = columns.length ~= nil
        and operands.handle(columns.length, "length", operands.home({}))
      or nil
    call.checked(C.tops_save_newick, path, trees, fields.texts(columns, "name"), lengths)
  end,
}
