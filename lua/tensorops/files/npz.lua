-- NumPy's zip file of arrays by name, and the sparse matrix that SciPy keeps in one.
local args = require("tensorops.args")
local call = require("tensorops.call")
local items = require("tensorops.files.items")

local C = require("tensorops.native").C

---@type tensorops.Format
return {
  extensions = { "npz" },
  load_options = { "raw" },
  save_options = { "compress" },

  load = function(path, common, options)
    return items.load(C.tops_load_npz, path, common, args.boolean(options.raw, "raw"))
  end,

  save = function(path, value, options)
    local compress = args.boolean(options.compress, "compress")
    call.checked(C.tops_save_npz, path, items.to_c(value), compress)
  end,
}
