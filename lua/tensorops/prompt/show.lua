-- Lua values as the prompt prints them: bounded in size, and with nothing that acts on a terminal.
local class = require("tensorops.class")
local op_of = require("tensorops.entry").op_of
local tokens = require("tensorops.prompt.tokens")
local words = require("tensorops.words")

local WIDTH, INDENT = 80, "  "
local DEEPEST, MOST_IN_TABLE, MOST_IN_ALL = 6, 100, 1000
local LONGEST_STRING, LONGEST_INNER_STRING = 4000, 200

-- Past so many values in one table, each shows only its first line.
local MOST_IN_FULL = 12

---@param text string
---@param longest integer
---@return string
local function quote(text, longest)
  local shown = words.quote_within(text, longest)
  return shown:sub(-1) == "." and ("%s (%s)"):format(shown, words.count(#text, "byte")) or shown
end

---@param a any
---@param b any
---@return boolean
local function key_precedes(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  end
  return (type(a) == "number" or type(a) == "string") and a < b
end

---The first keys of a table: those of its list, and then the others in order.
---@param value table
---@param most integer For each of the two.
---@return any[] keys
---@return integer listed How many of them are the list's.
---@return integer total
local function first_keys(value, most)
  local length, others, total = 0, {}, 0
  while type(rawget(value, length + 1)) ~= "nil" do
    length = length + 1
  end
  for key in next, value do
    total = total + 1
    local in_list = type(key) == "number" and key % 1 == 0 and key >= 1 and key <= length
    -- Only the least are kept, since sorting millions would take seconds.
    if not in_list and (#others < most or most > 0 and key_precedes(key, others[most])) then
      local at = #others + 1
      while at > 1 and key_precedes(key, others[at - 1]) do
        at = at - 1
      end
      table.insert(others, at, key)
      others[most + 1] = nil
    end
  end
  local keys, listed = {}, math.min(length, most)
  for i = 1, listed do
    keys[i] = i
  end
  return table.move(others, 1, #others, listed + 1, keys), listed, total
end
jit.off(first_keys) -- see each_key.lua

---Puts a table's items on one line if they fit, or else fills lines with those of its list.
---@param items string[]
---@param listed integer
---@param depth integer
---@return string
local function enclose(items, listed, depth)
  local room, line = WIDTH - depth * #INDENT, table.concat(items, ", ")
  if #line + 4 <= room and not line:find("\n") then
    return #items == 0 and "{}" or "{ " .. line .. " }"
  end
  local lines, is_open = {}, false
  for i, item in ipairs(items) do
    local fills = i <= listed and not item:find("[\n{]")
    if is_open and fills and #INDENT + #lines[#lines] + #item + 3 <= room then
      lines[#lines] = lines[#lines] .. ", " .. item
    else
      lines[#lines + 1] = item
    end
    is_open = fills
  end
  return "{" .. ("\n" .. table.concat(lines, ",\n")):gsub("\n", "\n" .. INDENT) .. ",\n}"
end

---What showing one value has come to.
---@class tensorops.Showing
---@field left integer How many more items may be shown.
---@field open table<table, true> The tables that are being shown.

local show_table

---@param value any
---@param depth integer
---@param showing tensorops.Showing
---@return string
local function show_at(value, depth, showing)
  if type(value) == "string" then
    return quote(value, depth == 0 and LONGEST_STRING or LONGEST_INNER_STRING)
  elseif type(value) == "number" then
    return words.number(value)
  elseif type(value) == "table" and not rawget(debug.getmetatable(value) or {}, "__tostring") then
    return show_table(value, depth, showing)
  end
  local entry = op_of(value) and require("tensorops.reference").find(value)
  return entry and "function " .. entry.signatures[1] or tostring(value)
end

---@param value table
---@param depth integer
---@param showing tensorops.Showing
---@return string
function show_table(value, depth, showing)
  if showing.open[value] then
    return "<cycle>"
  elseif (depth == DEEPEST or showing.left <= 0) and type(next(value)) ~= "nil" then
    return "{...}"
  end
  showing.open[value] = true
  local keys, listed, total = first_keys(value, MOST_IN_TABLE)
  local items = {}
  for i, key in ipairs(keys) do
    if showing.left <= 0 then
      break
    end
    showing.left = showing.left - 1
    local item = rawget(value, key)
    local text = show_at(item, depth + 1, showing)
    if class.name_of(item) then
      text = total > MOST_IN_FULL and text:match("[^\n]*") or text:gsub("\n([^\n])", "\n  %1")
    end
    if i > listed then
      local name = tokens.is_name(key) and quote(key, LONGEST_INNER_STRING) == '"' .. key .. '"'
      text = (name and key or "[" .. show_at(key, depth + 1, showing) .. "]") .. " = " .. text
    end
    items[i] = text
  end
  if total > #items then
    items[#items + 1] = ("... %s more"):format(words.number(total - #items))
  end
  showing.open[value] = nil
  return enclose(items, listed, depth)
end

---The values of an expression: on one line if each is, and otherwise one under another.
---@param ... any
---@return string
local function show(...)
  local texts = { ... }
  for i = 1, select("#", ...) do
    texts[i] = show_at(texts[i], 0, { left = MOST_IN_ALL, open = {} })
  end
  return table.concat(texts, table.concat(texts):find("\n") and "\n" or "\t")
end

return show
