-- Strings: an immutable list of UTF-8 texts, on the CPU.
local args = require("tensorops.args")
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local convert = require("tensorops.text.convert")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local results = require("tensorops.results")

local C, strings, tensor = native.C, classes.strings, classes.tensor
local handle = strings.handle

local HOME = { device = "cpu" }

---@class tensorops
local T = require("tensorops.namespace")

---An immutable list of UTF-8 texts, on the CPU. `s[i]` is a Lua string, counting from 0.
---```lua
---local s = T.strings({ "to", "be" })
---#s, s[1] --> 2, "be"
---```
---@class tensorops.Strings: tensorops.Value
---@field [integer] string
---@operator len: integer
local Strings = strings.methods

---Copies a list of Lua strings, which must be UTF-8.
---```lua
---T.strings({ "to", "be" })[0] --> "to"
---```
---@param list tensorops.StringsLike
---@return tensorops.Strings
function T.strings(list)
  return strings.share(convert.handle(list, "list"))
end

function strings.length(s)
  return tonumber(C.tops_strings_count(handle(s))) --[[@as integer]]
end

function strings.at(s, position)
  return convert.string_at(handle(s), position)
end

function strings.describe(s)
  return ("Strings utf8 [%d] on cpu\n%s"):format(#s, convert.preview(handle(s)))
end

---Copies the strings to a Lua list.
---```lua
---T.strings({ "to", "be" }):to_table() --> { "to", "be" }
---```
---@return string[]
function Strings:to_table()
  local source, list = handle(self), {}
  for i = 1, #self do
    list[i] = convert.string_at(source, i - 1)
  end
  return list
end

---Iterates over each position, from 0, and its string.
---```lua
---local next_string = T.strings({ "to", "be" }):each()
---next_string() --> 0, "to"
---```
---@return fun(): integer?, string
function Strings:each()
  return results.each(self)
end

local UNITS = { characters = C.TOPS_UNIT_CHARACTERS, bytes = C.TOPS_UNIT_BYTES }

---@class tensorops.LengthOptions
---@field unit? "characters"|"bytes" By default characters, which are code points.

---Gives each string's length, as int64.
---```lua
---T.strings({ "naïve", "" }):lengths() --> { 5, 0 }
---```
---@param options? tensorops.LengthOptions
---@return tensorops.Tensor
function Strings:lengths(options)
  local unit = args.choice(args.options(options, { "unit" }).unit, "unit", UNITS, UNITS.characters)
  return tensor.make(C.tops_strings_lengths, handle(self), unit)
end

---@class tensorops.FillOptions
---@field fill? string What the id -1 gives. Without it, -1 is an error.

---Gives the strings that a vector of ids names.
---```lua
---T.strings({ "to", "be" }):take({ 1, -1 }, { fill = "?" }) --> { "be", "?" }
---```
---@param ids tensorops.TensorLike
---@param options? tensorops.FillOptions
---@return tensorops.Strings
function Strings:take(ids, options)
  local fill = convert.optional_text(args.options(options, { "fill" }).fill, "fill")
  return strings.make(C.tops_strings_take, handle(self), operands.ids(ids, "ids", HOME), fill)
end

---Keeps the strings where the mask is not zero.
---```lua
---T.strings({ "to", "be" }):compress({ false, true }) --> { "be" }
---```
---@param mask tensorops.TensorLike
---@return tensorops.Strings
function Strings:compress(mask)
  local flags = operands.handle(mask, "mask", HOME)
  return strings.make(C.tops_strings_compress, handle(self), flags)
end

---Cuts each string at a separator, which is plain text and no pattern.
---```lua
---T.strings({ "to be", "or" }):split() --> { "to", "be", "or" }, { 2, 1 }
---```
---@param separator? string By default any run of ASCII white space; "" gives the characters.
---@return tensorops.Strings pieces Those of all the strings, in order.
---@return tensorops.Tensor counts How many each string gave, as int64.
function Strings:split(separator)
  local text = convert.optional_text(separator, "the separator")
  local pieces, counts = strings.slots(1), tensor.slots(1)
  call.checked(C.tops_strings_split, handle(self), text, pieces, counts)
  return strings.adopt(pieces[0]), tensor.adopt(counts[0])
end

---Finds the distinct strings.
---```lua
---T.strings({ "to", "be", "to" }):unique() --> { "be", "to" }, { 1, 0, 1 }, { 1, 2 }
---```
---@return tensorops.Strings values In the order of their bytes, which is that of their code points.
---@return tensorops.Tensor inverse The place of each string among the values.
---@return tensorops.Tensor counts How often each value occurs.
function Strings:unique()
  local values, ids = strings.slots(1), tensor.slots(2)
  call.checked(C.tops_strings_unique, handle(self), values, ids, ids + 1)
  return strings.adopt(values[0]), tensor.adopt(ids[0]), tensor.adopt(ids[1])
end
