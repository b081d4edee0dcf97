-- JSON Lines: an object a row.
local call = require("tensorops.call")
local native = require("tensorops.native")
local tables = require("tensorops.files.tables")

local C = native.C

---@param path string
---@param common any
---@param options table
---@param rows integer
---@return any
local function open(path, common, options, rows)
  return tables.open(C.tops_open_jsonl, path, common, options, rows)
end

---@type tensorops.Format
return {
  extensions = { "jsonl", "ndjson" },
  load_options = { "columns", "dtypes" },
  save_options = { "columns" },
  open = open,

  load = function(path, common, options)
    return tables.load(open(path, common, options, 0))
  end,

  save = function(path, value, options)
    call.checked(C.tops_save_jsonl, path, tables.columns(value, options.columns))
  end,
}
