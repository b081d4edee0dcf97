-- The tables that formats save: a few fields with fixed names.
local class = require("tensorops.class")
local convert = require("tensorops.text.convert")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local forest = require("tensorops.classes").forest
local words = require("tensorops.words")

local fields = {}

---Refuses a field that the format would drop.
---@param value any
---@param format string
---@param known string[]
---@param alternative string The type that may stand for the table.
function fields.check(value, format, known, alternative)
  local holds = ("%s holds a %s or a table {%s}"):format(
    format,
    alternative,
    table.concat(known, ", ")
  )
  if type(value) ~= "table" then
    entry.fail("%s, got %s", holds, class.phrase(value))
  end
  local is_known = {}
  for _, name in ipairs(known) do
    is_known[name] = true
  end
  for key in each_key(value) do
    if not is_known[key] then
      local hint = words.hint(key, known)
      entry.fail("%s, but this one has the field %s%s", holds, class.phrase(key), hint)
    end
  end
end

---Checks a forest, which is alone or in a table with any of the format's columns.
---@param value any
---@param format string
---@param columns string[]
---@return any forest Its handle.
---@return table<string, any> columns
function fields.trees(value, format, columns)
  value = forest.is(value) and { forest = value } or value
  fields.check(value, format, { "forest", unpack(columns) }, "Forest")
  return forest.handle(value.forest, "forest"), value
end

---The handle of a column of text, or NULL if it is left out.
---@param columns table<string, any>
---@param name string
---@return any
function fields.texts(columns, name)
  return columns[name] ~= nil and convert.handle(columns[name], name) or nil
end

return fields
