-- Carries values of any type, and nested tables of them, between Lua and C's `tops_item`.
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local scalar = require("tensorops.scalar")

local C = native.C

local items = {}

---@type table<integer, tensorops.Class>
local CLASSES = {
  [C.TOPS_ITEM_TENSOR] = classes.tensor,
  [C.TOPS_ITEM_RAGGED] = classes.ragged,
  [C.TOPS_ITEM_SPARSE] = classes.sparse,
  [C.TOPS_ITEM_FOREST] = classes.forest,
  [C.TOPS_ITEM_TREE_INDEX] = classes.tree_index,
  [C.TOPS_ITEM_STRINGS] = classes.strings,
  [C.TOPS_ITEM_VOCAB] = classes.vocab,
}

---@type table<string, integer>
local TYPES = {}
for item_type, kind in each_key(CLASSES) do
  TYPES[kind.name] = item_type
end

-- Past the store's own limit, and short of the end of Lua's stack.
local DEEPEST = 1000

local c_items = native.ctype("tops_item[?]")

---The keys of a table in a fixed order: numbers, and then strings.
---@param value table
---@return any[] keys
---@return any stray A key that is neither a string nor a whole number.
function items.keys(value)
  local numbers, names, in_order = {}, {}, true
  for key in next, value do
    if type(key) == "string" then
      names[#names + 1] = key
    elseif type(key) == "number" and scalar.is_whole(key) then
      in_order = in_order and key == #numbers + 1
      numbers[#numbers + 1] = key
    else
      return {}, key
    end
  end
  if not in_order then
    table.sort(numbers)
  end
  table.sort(names)
  return table.move(names, 1, #names, #numbers + 1, numbers), nil
end
-- Compiled by LuaJIT 2.1.0-beta3, its loop now and then finds no keys, and a save would lose them.
jit.off(items.keys)

---How a key reads after its table's name: `.name`, `[3]` or `["two words"]`.
---@param key string|number
---@return string
function items.subscript(key)
  local is_plain = type(key) == "string" and key:find("^[A-Za-z_][A-Za-z0-9_]*$")
  return is_plain and "." .. key or "[" .. class.phrase(key) .. "]"
end

---The state of one conversion to C.
---@class tensorops.ItemWalk
---@field keys any[] Those that lead to the value in hand.
---@field entries table<table, any> Each table's items, kept alive here; false while it is open.
---@field counts table<table, integer>

---@param walk tensorops.ItemWalk
---@return string
local function place(walk)
  local steps = { "value" }
  for i = 1, math.min(#walk.keys, 10) do
    steps[i + 1] = items.subscript(walk.keys[i])
  end
  return table.concat(steps) .. (#walk.keys > 10 and "..." or "")
end

local fill

---A table that is met again shares its items, so that the work stays linear.
---@param walk tensorops.ItemWalk
---@param value table
local function convert_table(walk, value)
  local keys, stray = items.keys(value)
  if walk.entries[value] == false then
    entry.fail("%s is a table that holds itself", place(walk))
  elseif stray ~= nil then
    local message = "%s has the key %s, but keys must be strings or whole numbers"
    entry.fail(message, place(walk), class.phrase(stray))
  elseif #walk.keys > DEEPEST then
    entry.fail("%s is nested deeper than the limit of 100 tables", place(walk))
  end
  walk.entries[value] = false
  local entries, depth = c_items(#keys), #walk.keys + 1
  for i, key in ipairs(keys) do
    local item = entries[i - 1]
    if type(key) == "string" then
      item.name.bytes, item.name.size = key, #key
    else
      item.index = key
    end
    walk.keys[depth] = key
    fill(walk, item, value[key])
  end
  walk.keys[depth] = nil
  walk.entries[value], walk.counts[value] = entries, #keys
end

---@param walk tensorops.ItemWalk
---@param item any
---@param value any
function fill(walk, item, value)
  if type(value) == "table" then
    if not walk.entries[value] then
      convert_table(walk, value)
    end
    item.type = C.TOPS_ITEM_TABLE
    item.table.entries, item.table.count = walk.entries[value], walk.counts[value]
  elseif type(value) == "boolean" then
    item.type, item.boolean = C.TOPS_ITEM_BOOLEAN, value
  elseif type(value) == "string" then
    item.type, item.string.bytes, item.string.size = C.TOPS_ITEM_STRING, value, #value
  elseif scalar.sort_of(value) then
    item.type, item.number = C.TOPS_ITEM_NUMBER, scalar.to_c(value, "value")
  else
    local item_type = TYPES[class.name_of(value)]
    if not item_type then
      entry.fail("%s is %s, which no file can hold", place(walk), class.phrase(value))
    end
    item.type, item.handle = item_type, CLASSES[item_type].handle(value, place(walk))
  end
end

---A value as a `tops_item` that is valid until the op returns.
---@param value any
---@return any
function items.to_c(value)
  local root = entry.keep(c_items(1))
  fill(entry.keep({ keys = {}, entries = {}, counts = {} }), root[0], entry.keep(value))
  return root
end

---@param item any
---@return any
local function from_c(item)
  local item_type = tonumber(item.type)
  if item_type == C.TOPS_ITEM_TABLE then
    local value = {}
    for i = 0, tonumber(item.table.count) - 1 do
      local inner = item.table.entries[i]
      local name = inner.name.bytes ~= nil and native.string(inner.name.bytes, inner.name.size)
      value[name or tonumber(inner.index)] = from_c(inner)
    end
    return value
  elseif item_type == C.TOPS_ITEM_BOOLEAN then
    return item.boolean
  elseif item_type == C.TOPS_ITEM_STRING then
    return native.string(item.string.bytes, item.string.size)
  elseif item_type ~= C.TOPS_ITEM_NUMBER then
    return CLASSES[item_type].share(item.handle)
  elseif item.number.kind == C.TOPS_SCALAR_INTEGER then
    return item.number.integer
  end
  native.copy(scalar.receiver, item.number, native.sizeof(scalar.receiver))
  return scalar.received()
end

local bundle = native.ctype("tops_bundle *[1]")()

---Calls a function whose last result is a bundle, and gives the bundle's value.
---@param c_function any
---@param ... any
---@return any
function items.load(c_function, ...)
  call.checked(c_function, call.append(bundle, ...))
  local value = from_c(C.tops_bundle_root(bundle[0]))
  C.tops_release(bundle[0])
  return value
end

return items
