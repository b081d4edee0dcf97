-- Text in a picture: made harmless, and measured in a terminal's columns.
local native = require("tensorops.native")
local screen = require("tensorops.pictures.screen")

local C = native.C

local label = {}

local MOST_BYTES = 512
local CHARACTER = "[^\128-\191][\128-\191]*"

local c_text, quoted = native.ctype("tops_text"), native.ctype("char[?]")(MOST_BYTES)

---A user's text as one line of UTF-8, with controls and stray bytes spelt out as in Lua.
---@param text string
---@return string
function label.safe(text)
  C.tops_text_quote(c_text(text, #text), quoted, MOST_BYTES)
  local inside, dots = native.string(quoted):match('^"(.*)"(%.*)$')
  inside = inside:gsub("\\(.)", { ['"'] = '"', ["\\"] = "\\" })
  -- XML has no way to hold these two.
  inside = inside:gsub("\239\191([\190\191])", { ["\190"] = "\\u{FFFE}", ["\191"] = "\\u{FFFF}" })
  return inside .. (dots == "" and "" or "…")
end

label.width = screen.width

---Shortens a text to a width, with "…" for what is left out.
---@param text string
---@param width integer
---@return string
function label.cut(text, width)
  if label.width(text) <= width then
    return text
  end
  local kept = ""
  for character in text:gmatch(CHARACTER) do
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
