-- Tables of columns as plain Lua values, which assert.same can compare.
local T = require("tensorops")

local tables = {}

local function without_nans(value)
  if type(value) ~= "table" then
    return value ~= value and "NaN" or type(value) == "cdata" and tostring(value) or value
  end
  local list = {}
  for i, item in ipairs(value) do
    list[i] = without_nans(item)
  end
  return list
end

-- A list of { name, type, values }, in order. NaN is "NaN", and a long integer is as it prints.
function tables.plain(columns, names)
  local list = {}
  for i, name in ipairs(names) do
    local column = columns[name]
    local kind = T.type(column)
    kind = kind == "Tensor" and column.dtype
      or kind == "Ragged" and "Ragged " .. column.values.dtype
      or kind
    list[i] = { name, kind, without_nans(column:to_table()) }
  end
  return list
end

return tables
