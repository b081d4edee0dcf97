-- A picture of a value, which can be saved but not loaded.
local lines = require("tensorops.files.lines")

---@type tensorops.Format
return {
  extensions = { "svg" },
  save_options = { "title", "level", "tree", "labels" },

  save = function(path, value, options)
    local own = { title = options.title, level = options.level }
    own.tree, own.labels = options.tree, options.labels
    lines.save(path, require("tensorops.pictures.svg")(value, own), {})
  end,
}
