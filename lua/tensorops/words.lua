-- The wording that messages share.
local each_key = require("tensorops.each_key")
local native = require("tensorops.native")

local words = {}

local LONGEST_QUOTE = 64

local c_text, characters = native.ctype("tops_text"), native.ctype("char[?]")

---Quotes a text, with no control character left to act on a terminal. "..." follows if it is cut.
---@param text string
---@param most_bytes integer
---@return string
function words.quote_within(text, most_bytes)
  -- A byte takes at most four to spell, and the marks at the ends take six.
  local size = math.min(4 * #text + 6, most_bytes)
  local quoted = characters(size)
  native.C.tops_text_quote(c_text(text, #text), quoted, size)
  return native.string(quoted)
end

---The same, as short as a message needs it.
---@param text string
---@return string
function words.quote(text)
  return words.quote_within(text, LONGEST_QUOTE)
end

---The same without the quotation marks, and with "…" if it is cut.
---@param text string
---@param most_bytes integer
---@return string
function words.harmless(text, most_bytes)
  local inside, dots = words.quote_within(text, most_bytes):match('^"(.*)"(%.*)$')
  return inside:gsub("\\(.)", { ['"'] = '"', ["\\"] = "\\" }) .. (dots == "" and "" or "…")
end

---A number, or an int64 cdata, with all the digits that tell it from its neighbours.
---@param number any
---@return string
function words.number(number)
  if type(number) ~= "number" then
    return (tostring(number):gsub("U?LL$", ""))
  elseif number % 1 == 0 and math.abs(number) <= 2 ^ 64 then
    return ("%.0f"):format(number)
  end
  local short = tostring(number)
  return tonumber(short) == number and short or ("%.17g"):format(number)
end

---"1 tree", "2 trees".
---@param count integer
---@param noun string
---@return string
function words.count(count, noun)
  return ("%s %s%s"):format(words.number(count), noun, count == 1 and "" or "s")
end

---"[2, 3]".
---@param sizes (integer|string)[]
---@return string
function words.shape(sizes)
  local texts = {}
  for axis, size in ipairs(sizes) do
    texts[axis] = words.number(size)
  end
  return "[" .. table.concat(texts, ", ") .. "]"
end

---The keys of a table, in order.
---@param set table<string, any>
---@return string[]
function words.keys(set)
  local keys = {}
  for key in each_key(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end
-- LuaJIT 2.1.0-beta3 may end a compiled `pairs` early, and saves list their columns with this.
jit.off(words.keys)

---'"a", "b" or "c"'.
---@param names string[]
---@return string
function words.alternatives(names)
  local last = '"' .. names[#names] .. '"'
  return #names == 1 and last
    or '"' .. table.concat(names, '", "', 1, #names - 1) .. '" or ' .. last
end

---The edits that turn one word into another, a swap of neighbours counting as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    for j = 1, #b do
      if i == 0 then
        row[j] = j
      else
        local change = a:byte(i) == b:byte(j) and 0 or 1
        row[j] = math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + change)
        if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
          row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
        end
      end
    end
    rows[i] = row
  end
  return rows[#a][#b]
end

---The nearest of the known names, and whether the name could be a slip for it.
---@param name string
---@param known string[]
---@return string nearest
---@return boolean is_near
local function nearest_to(name, known)
  name = name:sub(1, LONGEST_QUOTE):lower()
  local nearest, least = known[1], math.huge
  for _, candidate in ipairs(known) do
    local edits = distance(name, candidate:lower())
    -- A shortened or lengthened name is nearer than its count of edits says.
    local is_within = candidate:find(name, 1, true) or name:find(candidate, 1, true)
    if is_within and math.min(#name, #candidate) > 2 then
      edits = 1 + edits / LONGEST_QUOTE
    end
    if edits < least then
      nearest, least = candidate, edits
    end
  end
  return nearest, least < 2 and #name > 1 or least <= #name / 3
end

---'; did you mean "shape"?', or nothing if no known name is near.
---@param name any
---@param known string[]
---@return string
function words.hint(name, known)
  if type(name) ~= "string" then
    return ""
  end
  local nearest, is_near = nearest_to(name, known)
  return is_near and ('; did you mean "%s"?'):format(nearest) or ""
end

local MOST_LISTED = 12

---'did you mean "shape"?'. If no known name is near, it lists a few, or names the nearest of many.
---@param name string
---@param known string[]
---@return string
function words.suggestion(name, known)
  local nearest, is_near = nearest_to(name, known)
  if is_near then
    return ('did you mean "%s"?'):format(nearest)
  elseif #known <= MOST_LISTED then
    return "it must be " .. words.alternatives(known)
  end
  return ('nothing has a name like it (the nearest is "%s")'):format(nearest)
end

return words
