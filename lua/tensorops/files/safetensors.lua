-- The store, which holds any value; and other programs' safetensors files, as tables of tensors.
local args = require("tensorops.args")
local call = require("tensorops.call")
local items = require("tensorops.files.items")

local C = require("tensorops.native").C

---@type tensorops.Format
return {
  extensions = { "safetensors" },
  load_options = { "raw" },

  load = function(path, common, options)
    return items.load(C.tops_load_safetensors, path, common, args.boolean(options.raw, "raw"))
  end,

  save = function(path, value)
    call.checked(C.tops_save_safetensors, path, items.to_c(value))
  end,
}
