-- Bracketed trees, as in the Penn Treebank.
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local fields = require("tensorops.files.fields")
local native = require("tensorops.native")

local C, forest, strings = native.C, classes.forest, classes.strings

---@type tensorops.Format
return {
  extensions = { "ptb", "mrg" },

  load = function(path, common)
    local trees, labels, words = forest.slots(1), strings.slots(1), strings.slots(1)
    call.checked(C.tops_load_ptb, path, common, trees, labels, words)
    return {
      forest = forest.adopt(trees[0]),
      label = strings.adopt(labels[0]),
      word = strings.adopt(words[0]),
    }
  end,

  save = function(path, value)
    local trees, columns = fields.trees(value, "ptb", { "label", "word" })
    local labels, words = fields.texts(columns, "label"), fields.texts(columns, "word")
    call.checked(C.tops_save_ptb, path, trees, labels, words)
  end,
}
