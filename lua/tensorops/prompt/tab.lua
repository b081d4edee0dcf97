-- What Tab does with the names that could follow: inserts what they share, or else lists them.
local complete = require("tensorops.prompt.complete")
local screen = require("tensorops.screen")
local words = require("tensorops.words")

local MOST_LISTED, LONGEST_NAME = 200, 64

---@param names string[]
---@param width integer
---@return string
local function in_columns(names, width)
  local shown, widest = {}, 0
  for i = 1, math.min(#names, MOST_LISTED) do
    shown[i] = words.harmless(names[i]:gsub(" = $", ""), LONGEST_NAME)
    widest = math.max(widest, screen.width(shown[i]) + 2)
  end
  local height, rows = math.ceil(#shown / math.max(1, math.floor(width / widest))), {}
  for i, name in ipairs(shown) do
    local row, column = (i - 1) % height + 1, math.floor((i - 1) / height)
    local before = rows[row] or ""
    rows[row] = before .. (" "):rep(column * widest - screen.width(before)) .. name
  end
  rows[#rows + 1] = #names > #shown and ("... %d more"):format(#names - #shown) or nil
  return table.concat(rows, "\n")
end

---What two texts both start with, in whole characters.
---@param a string
---@param b string
---@return string
local function shared_start(a, b)
  local length = 0
  for character in a:gmatch(".[\128-\191]*") do
    if b:sub(length + 1, length + #character) ~= character then
      break
    end
    length = length + #character
  end
  return a:sub(1, length)
end

---@param source string All of the statement that is before the cursor.
---@param scope tensorops.Scope
---@param width integer
---@return string? insertion
---@return string? listing
local function answer_tab(source, scope, width)
  local names, word = complete(source, scope:variables())
  if not names then
    return "\t", nil
  elseif #names == 0 then
    return nil, nil
  end
  local insertion = shared_start(names[1], names[#names]):sub(#word + 1)
  return insertion ~= "" and insertion or nil, #names > 1 and in_columns(names, width) or nil
end

return answer_tab
