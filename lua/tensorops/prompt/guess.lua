-- Works out what an expression is from tables and the reference, running nothing of the user's.
local class = require("tensorops.class")
local reference = require("tensorops.reference")
local tokens = require("tensorops.prompt.tokens")

local kind_at, opener_before = tokens.kind_at, tokens.opener_before

local guess = {}

-- A chain of `__index` tables may be a loop.
local MOST_ANCESTORS = 16

---What is known of an expression without running it.
---@class tensorops.Guess
---@field value? any
---@field type? string One of ours, such as "Ragged".
---@field entry? tensorops.Entry That of a method or a field.

---A table, and those that it inherits from; for a string, the table of its methods.
---@param value any
---@return table[]
function guess.lineage(value)
  local tables = {}
  for _ = 1, MOST_ANCESTORS do
    tables[#tables + 1] = type(value) == "table" and value or nil
    value = rawget(debug.getmetatable(value) or {}, "__index")
  end
  return tables
end

---@param owner tensorops.Guess
---@param key any
---@return tensorops.Guess
local function member_of(owner, key)
  if owner.type then
    local entry = type(key) == "string" and reference.find(owner.type .. "." .. key) or nil
    return { entry = entry, type = entry and entry.kind == "field" and entry.returns or nil }
  end
  for _, holder in ipairs(guess.lineage(owner.value)) do
    local value = rawget(holder, key)
    if type(value) ~= "nil" then
      return { value = value, type = class.name_of(value) }
    end
  end
  return {}
end

---@param callee tensorops.Guess
---@return tensorops.Entry?
function guess.entry_of(callee)
  local is_callable = type(callee.value) == "function" or type(callee.value) == "table"
  return callee.entry or is_callable and reference.find(callee.value) or nil
end

---Follows the expression that ends with a token, such as `data.trees[1]:take(ids)`.
---@param list tensorops.Token[]
---@param last integer
---@param variables table<string, any>
---@return tensorops.Guess
function guess.expression(list, last, variables)
  local kind, before = kind_at(list, last), kind_at(list, last - 1)
  if kind == "<name>" then
    local is_member = before == "." or before == ":"
    local owner = is_member and guess.expression(list, last - 2, variables) or { value = variables }
    return member_of(owner, list[last].text)
  elseif kind == "]" and kind_at(list, last - 2) == "[" then
    local text = list[last - 1].text
    local key = before == "<string>" and text:sub(2, -2) or tonumber(text)
    return key and member_of(guess.expression(list, last - 3, variables), key) or {}
  elseif kind == ")" or kind == "}" or kind == "<string>" then
    local first = kind == "<string>" and last or opener_before(list, last)
    local entry = guess.entry_of(guess.expression(list, first - 1, variables))
    return { type = entry and entry.returns }
  end
  return {}
end

return guess
