-- The text of LuaLS types, such as `integer|{ axis: integer }`.
local types = {}

local DEPTH_CHANGE =
  { ["("] = 1, ["{"] = 1, ["["] = 1, ["<"] = 1, [")"] = -1, ["}"] = -1, ["]"] = -1, [">"] = -1 }

---Cuts text at each `separator` that is outside all brackets and quotes.
---@param text string
---@param separator string One character.
---@return string[]
function types.split(text, separator)
  local pieces, start, depth, is_quoted = {}, 1, 0, false
  for at, character in text:gmatch("()([%p ])") do
    if character == '"' then
      is_quoted = not is_quoted
    elseif character == separator and depth == 0 and not is_quoted then
      pieces[#pieces + 1], start = text:sub(start, at - 1), at + 1
    elseif not is_quoted then
      depth = depth + (DEPTH_CHANGE[character] or 0)
    end
  end
  pieces[#pieces + 1] = text:sub(start)
  return pieces
end

---Parts the type with which an annotation goes on from the words after it.
---@param text string
---@return string type
---@return string rest
function types.take(text)
  local pieces, last = types.split(text, " "), 1
  -- The results of a function type follow a colon or a comma, and a space.
  while pieces[last + 1] and pieces[last]:find("[:,]$") do
    last = last + 1
  end
  return table.concat(pieces, " ", 1, last), table.concat(pieces, " ", last + 1)
end

---The alternatives of a union, or the type alone.
---@param union string
---@return string[]
function types.alternatives(union)
  return union:find("^fun%(") and { union } or types.split(union, "|")
end

---The items of a list such as `a: integer, b?: string`.
---@param list string
---@return tensorops.Item[]
function types.items(list)
  local items = {}
  for _, piece in ipairs(types.split(list, ",")) do
    local name, mark, type = piece:match("^%s*([%w_]+)(%??): (.-)%s*$")
    if name and name ~= "self" then
      items[#items + 1] = { name = name, optional = mark == "?", type = type, text = "" }
    end
  end
  return items
end

return types
