-- Text in a picture: made harmless, and measured in a terminal's columns.
local screen = require("tensorops.screen")
local words = require("tensorops.words")

local label = {}

local MOST_BYTES = 512
local CHARACTER = "[^\128-\191][\128-\191]*"

---A user's text as one line of UTF-8, with controls and stray bytes spelt out as in Lua.
---@param text string
---@return string
function label.safe(text)
  -- XML has no way to hold these two.
  local SPELT = { ["\190"] = "\\u{FFFE}", ["\191"] = "\\u{FFFF}" }
  return (words.harmless(text, MOST_BYTES):gsub("\239\191([\190\191])", SPELT))
end

label.width = screen.width

---The characters of a text, each with the marks that combine with it.
---@param text string
---@return string[]
function label.characters(text)
  local characters = {}
  for character in text:gmatch(CHARACTER) do
    local at = #characters > 0 and label.width(character) == 0 and #characters or #characters + 1
    characters[at] = (characters[at] or "") .. character
  end
  return characters
end

---Shortens a text to a width, with "…" for what is left out.
---@param text string
---@param width integer
---@return string
function label.cut(text, width)
  if label.width(text) <= width then
    return text
  end
  local kept = ""
  for _, character in ipairs(label.characters(text)) do
    if label.width(kept .. character) >= width then
      break
    end
    kept = kept .. character
  end
  return kept .. "…"
end

---Breaks a text at spaces, into lines of at most that width.
---@param text string
---@param width integer
---@return string[]
function label.wrap(text, width)
  local lines = {}
  for word in text:gmatch("[^ ]+") do
    local longer = lines[#lines] and lines[#lines] .. " " .. word
    if longer and label.width(longer) <= width then
      lines[#lines] = longer
    else
      lines[#lines + 1] = label.cut(word, width)
    end
  end
  return lines
end

return label
