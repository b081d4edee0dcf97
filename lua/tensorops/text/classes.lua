-- The types that hold text, which live on the CPU alone.
local class = require("tensorops.class")

return {
  strings = class.define("Strings", "tops_strings"),
  vocab = class.define("Vocab", "tops_vocab"),
}
