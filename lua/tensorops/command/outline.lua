-- Any loaded value as text for a terminal, on which nothing in it can act.
local class = require("tensorops.class")
local items = require("tensorops.files.items")
local words = require("tensorops.words")

-- A table with more entries gives each one line; and past the second number, it is cut.
local MOST_IN_FULL, MOST_LISTED = 12, 1000

---@param value any
---@return string
local function describe(value)
  if class.name_of(value) then
    return tostring(value)
  end
  return type(value) == "table" and "{}" or class.phrase(value)
end

---@param value any
---@param name string
---@param in_full boolean
---@param lines string[]
---@param order? any[] The keys of `value`, where their order matters.
local function add_lines(value, name, in_full, lines, order)
  if type(value) ~= "table" or next(value) == nil then
    local text = describe(value)
    if name ~= "" then
      text = in_full and text:gsub("\n([^\n])", "\n  %1") or text:match("[^\n]*")
      text = name:gsub("^%.", "") .. ": " .. text
    end
    lines[#lines + 1] = text
    return
  end
  local keys = order or items.keys(value)
  for i = 1, math.min(#keys, MOST_LISTED) do
    local key = keys[i]
    add_lines(value[key], name .. items.subscript(key), in_full and #keys <= MOST_IN_FULL, lines)
  end
  if #keys > MOST_LISTED then
    lines[#lines + 1] = "... and " .. words.number(#keys - MOST_LISTED) .. " more"
  end
end

---@param value any
---@param order? string[] The order of a table's columns.
---@return string
local function outline(value, order)
  local lines = {}
  add_lines(value, "", true, lines, order)
  return table.concat(lines, "\n") .. "\n"
end

return outline
