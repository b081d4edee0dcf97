-- Text with a string a line.
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local convert = require("tensorops.text.convert")

local C = require("tensorops.native").C

---@type tensorops.Format
return {
  extensions = { "lines" },

  load = function(path, common)
    return classes.strings.make(C.tops_load_lines, path, common)
  end,

  save = function(path, value)
    local strings = classes.vocab.is(value) and value.words or value
    call.checked(C.tops_save_lines, path, convert.handle(strings, "the value"))
  end,
}
