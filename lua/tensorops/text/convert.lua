-- Carries text between Lua and C.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local printing = require("tensorops.tensor.print")
local strings = require("tensorops.classes").strings

local C = native.C

local convert = {}

---Strings, or a list to make them of.
---@alias tensorops.StringsLike tensorops.Strings|string[]

local c_text, c_texts = native.ctype("tops_text"), native.ctype("tops_text[?]")

---A string as a `tops_text` that is valid until the op returns, or NULL for nil.
---@param value any
---@param name string
---@return any
function convert.optional_text(value, name)
  if value == nil then
    return nil
  end
  return entry.keep(c_text(entry.keep(args.string(value, name)), #value))
end

---Strings as they are, or new ones from a list.
---@param value any
---@param name string
---@return tensorops.Strings
function convert.strings(value, name)
  if strings.is(value) then
    return value
  elseif type(value) ~= "table" then
    entry.fail("%s must be Strings or a list of strings, got %s", name, class.phrase(value))
  end
  local count = #entry.keep(args.list(value, name))
  local texts = c_texts(count)
  for i = 1, count do
    local item = rawget(value, i)
    if type(item) ~= "string" then
      args.string(item, ("%s[%d]"):format(name, i))
    end
    texts[i - 1].bytes, texts[i - 1].size = item, #item
  end
  return strings.make(C.tops_strings_from_texts, texts, count)
end

---The handle of `convert.strings`.
---@param value any
---@param name string
---@return any
function convert.handle(value, name)
  return strings.handle(convert.strings(value, name), name)
end

local found = c_text()

---The string at a position.
---@param handle any
---@param position integer
---@return string
function convert.string_at(handle, position)
  call.checked(C.tops_strings_get, handle, position, found)
  return native.string(found.bytes, found.size)
end

local QUOTED_BYTES, MOST_SHOWN_WHOLE = 48, 10
local quoted = native.ctype("char[?]")(QUOTED_BYTES)

---@param handle any
---@param position integer
---@return string
local function quote_at(handle, position)
  call.checked(C.tops_strings_get, handle, position, found)
  C.tops_text_quote(found, quoted, QUOTED_BYTES)
  return native.string(quoted)
end

---'["a", "b"]', elided when long, with nothing left in it to act on a terminal.
---@param handle any
---@return string
function convert.preview(handle)
  local count = tonumber(C.tops_strings_count(handle)) --[[@as integer]]
  local shown = {}
  for i, position in ipairs(printing.positions(count, count > MOST_SHOWN_WHOLE)) do
    shown[i] = position and quote_at(handle, position) or "..."
  end
  return "[" .. table.concat(shown, ", ") .. "]"
end

return convert
