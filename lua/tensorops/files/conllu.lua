-- Dependency trees, as in Universal Dependencies.
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local fields = require("tensorops.files.fields")
local native = require("tensorops.native")

local C, forest, strings = native.C, classes.forest, classes.strings

---In the order of tops_conllu_text.
local COLUMNS = { "form", "lemma", "upos", "deprel" }

local borrowed_strings = native.ctype("const tops_strings *[?]")

---@type tensorops.Format
return {
  extensions = { "conllu", "conllup" },

  load = function(path, common)
    local trees, texts = forest.slots(1), strings.slots(#COLUMNS)
    call.checked(C.tops_load_conllu, path, common, trees, texts)
    local result = { forest = forest.adopt(trees[0]) }
    for i, name in ipairs(COLUMNS) do
      result[name] = strings.adopt(texts[i - 1])
    end
    return result
  end,

  save = function(path, value)
    local trees, columns = fields.trees(value, "conllu", COLUMNS)
    local texts = borrowed_strings(#COLUMNS)
    for i, name in ipairs(COLUMNS) do
      texts[i - 1] = fields.texts(columns, name)
    end
    call.checked(C.tops_save_conllu, path, trees, texts)
  end,
}
