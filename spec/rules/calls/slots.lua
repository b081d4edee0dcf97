-- The places in a call where a wrong value can go, with the types that the reference declares.
local reference = require("tensorops.reference")
local terms = require("tensorops.reference.entries").terms
local types = require("tensorops.reference.types")

-- Adds the plain types in a union to a set. Any kind of table also counts as "table".
local function expand(union, set)
  for _, type in ipairs(types.alternatives(union)) do
    if terms[type] then
      expand(terms[type].type, set)
    else
      set[type:match("^fun%(") and "function" or type] = true
      set.table = set.table or type:find("^table") or type:find("[]}]$")
      set.bare_table = set.bare_table or union == "table"
      set.integer = set.integer or tonumber(type)
    end
  end
  return set
end

local function types_of_items(of_list)
  local set = { ["nil"] = true }
  for type in pairs(of_list) do
    expand(type:match("^(.*)%[%]$") or "nil", set)
  end
  -- The reference does not say what these hold.
  set.any = set.any or set.Part or of_list.any or of_list.bare_table
  return set
end

local function copy(list)
  local copied = {}
  for key, item in pairs(list) do
    copied[key] = item
  end
  return copied
end

-- A slot has a `name`, the set of its `types`, its `valid` value, and `with(value)`, which gives
-- all the arguments.
local function slot_within(outer, key, name, declared)
  local container = type(outer.valid) == "table" and outer.valid or {}
  local function with(value)
    local changed = copy(container)
    changed[key] = value
    return outer.with(changed)
  end
  return { name = name, types = declared, valid = container[key], with = with }
end

local function find(items, name)
  for _, item in ipairs(items) do
    if item.name == name then
      return item
    end
  end
end

-- Gives each argument, each option, and the first and last item of each list among those. Without
-- a name, the arguments are an operator's, of which the second can be anything.
return function(name, arguments)
  local call = { valid = arguments, with = copy }
  if not name then
    return { arguments[2] and slot_within(call, 2, "b", { any = true }) }
  end
  local entry, slots = assert(reference.find(name), name), {}
  local function add(slot)
    slots[#slots + 1] = slot
    local list = type(slot.valid) == "table" and slot.valid or {}
    for i = 1, #list, math.max(#list - 1, 1) do
      add(slot_within(slot, i, ("%s[%d]"):format(slot.name, i), types_of_items(slot.types)))
    end
    return slot
  end

  local position, last = 0, nil
  if entry.kind == "method" then
    position = 1
    add(slot_within(call, 1, "self", { [name:match("^%w+")] = true }))
  end
  for parameter, mark in entry.signatures[1]:match("%b()"):gmatch("([%w_]+)(%??)") do
    local item = parameter ~= "options" and find(entry.parameters, parameter)
    local declared = expand(item and item.type or "table|string", { ["nil"] = mark == "?" })
    position = position + 1
    last = add(slot_within(call, position, parameter, declared))
  end
  for _, option in ipairs(entry.option_items) do
    add(slot_within(last, option.name, option.name, expand(option.type, { ["nil"] = true })))
  end
  return slots
end
