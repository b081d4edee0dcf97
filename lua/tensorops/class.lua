-- Makes a type of value: a cdata box around a counted handle, with its fields and methods.
local call = require("tensorops.call")
local collector = require("tensorops.collector")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local words = require("tensorops.words")

local C, istype, fail = native.C, native.istype, entry.fail
local HANDLE = collector.HANDLE

local class = {}

---What every value has.
---@class tensorops.Value
local Value = {}

---Releases the value now, without waiting for the collector. Its views live on.
---```lua
---local x = T.ones(3)
---x:free()
---x:sum() --> error: was freed
---```
function Value:free()
  collector.release(self)
end

---The binding's side of a type. Its modules fill in the methods, the fields and the hooks.
---@class tensorops.Class
---@field name string
---@field methods table<string, function>
---@field fields table<string, fun(self: any): any> What `v.name` gives.
---@field operators table<string, fun(a: any, b: any): any> By event, such as `__add`.
---@field length fun(self: any): integer The hook for `#v`.
---@field describe fun(self: any): string The hook for `tostring(v)`.
---@field at? fun(self: any, position: integer): any The hook for `v[i]`, with `i` in range.
---@field set? fun(self: any, position: integer, value: any) The hook for `v[i] = value`.
---@field concat? fun(parts: any[], axis: integer): any The hook for `T.concat`.
---@field stack? fun(parts: any[], axis: integer): any The hook for `T.stack`.
---@field is fun(value: any): boolean
---@field handle fun(value: any, name?: string): any Checks a value; valid until the op returns.
---@field handles fun(list: any[], name: string): any The same for a list, as a C array.
---@field slots fun(count: integer): any A C array for handles to be written to.
---@field adopt fun(handle: any): any Boxes a handle that is ours to release.
---@field share fun(handle: any): any Boxes a borrowed handle.
---@field make fun(c_function: any, ...): any Calls a function whose last result is a handle.
---@field make_pair fun(c_function: any, ...): any, any The same for two handles.
---@field move fun(c_function: any, value: any, device: integer): any Calls a `to` function.

---@type tensorops.Class[]
local defined = {}

---The name of a value's type, or nil if it is not one of ours.
---@param value any
---@return string?
function class.name_of(value)
  for _, kind in ipairs(defined) do
    if kind.is(value) then
      return kind.name
    end
  end
  return nil
end

---Any Lua value, as a message names it.
---@param value any
---@return string
function class.phrase(value)
  local name, lua_type = class.name_of(value), type(value)
  if name or lua_type == "table" or lua_type == "function" then
    return "a " .. (name or lua_type)
  elseif lua_type == "string" then
    return words.quote(value)
  end
  local text = lua_type == "number" and words.number(value) or tostring(value)
  -- An address would tell the reader nothing.
  local is_opaque = lua_type == "userdata" or lua_type == "thread" or text:find("^c%a+<")
  return is_opaque and "a " .. lua_type or text
end

local int64, uint64 = native.ctype("int64_t"), native.ctype("uint64_t")

---@param kind tensorops.Class
---@param self any
---@param key any
---@return integer
local function position_in(kind, self, key)
  local position = (istype(int64, key) or istype(uint64, key)) and tonumber(key) or key
  if type(position) ~= "number" or position % 1 ~= 0 then
    local is_many = type(key) == "table" or class.name_of(key) == "Tensor"
    local hint = is_many and kind.methods.take and "; v:take(ids) gives several" or ""
    fail("a position must be a whole number, got %s%s", class.phrase(key), hint)
  end
  local length = kind.length(self)
  if position < 0 or position >= length then
    local last = length > 0 and ", so the last is " .. words.number(length - 1) or ""
    local message = "position %s is out of range for a %s of length %s; positions count from 0%s"
    fail(message, words.number(position), kind.name, words.number(length), last)
  end
  return position
end

---Gives the method or field of that name as a public function, and whether it is a field.
---@param kind tensorops.Class
---@param key string
---@return function, boolean
local function publish_member(kind, key)
  if kind.fields[key] then
    return entry.publish(key, kind.fields[key]), true
  elseif not kind.methods[key] then
    local known = words.keys(kind.methods)
    for _, field in ipairs(words.keys(kind.fields)) do
      known[#known + 1] = field
    end
    local suggestion = words.suggestion(key, known)
    fail("a %s has no field or method %s; %s", kind.name, words.quote(key), suggestion)
  end
  local function check_self(self)
    if not kind.is(self) then
      local message = "must be called on a %s with a colon, as in v:%s(...); got %s in its place"
      fail(message, kind.name, key, class.phrase(self))
    end
  end
  return entry.publish(key, kind.methods[key], check_self), false
end

---What Lua can try on a value, where the FFI's own refusal would name only a struct's number.
local OPERATORS = {
  __add = "+",
  __sub = "-",
  __mul = "*",
  __div = "/",
  __mod = "%",
  __pow = "^",
  __unm = "-",
  __lt = "< or >",
  __le = "<= or >=",
  __concat = "..",
  __call = "calling",
  __pairs = "pairs",
  __ipairs = "ipairs",
}

---The methods that a user of a refused operator may want. Lua turns `a > b` into `b < a`.
local INSTEAD =
  { __lt = { "lt", "gt" }, __le = { "le", "ge" }, __pairs = { "each" }, __ipairs = { "each" } }

---Metamethods that call the type's `operators`, and refuse those that it lacks.
---@param kind tensorops.Class
---@return table
local function operators_of(kind)
  local metatable = {}
  for event, operator in each_key(OPERATORS) do
    local published
    metatable[event] = function(a, b)
      if not kind.operators[event] then
        local instead = INSTEAD[event] or {}
        local hint = kind.methods[instead[1]]
            and ("; use v:%s()"):format(table.concat(instead, "() or v:"))
          or ""
        fail("%s does not work on a %s%s", operator, kind.name, hint)
      end
      published = published or entry.publish("operator " .. operator, kind.operators[event])
      return (published(a, b))
    end
  end
  return metatable
end

---@param kind tensorops.Class
---@return table
local function metatable_of(kind)
  local methods, fields = {}, {}
  local at = entry.publish("index", function(self, key)
    if not kind.at then
      fail("a %s cannot be indexed by position", kind.name)
    end
    return kind.at(self, position_in(kind, self, key))
  end)
  local metatable = operators_of(kind)

  function metatable.__index(self, key)
    if methods[key] then
      return methods[key]
    elseif fields[key] then
      return (fields[key](self))
    elseif type(key) ~= "string" then
      return (at(self, key))
    end
    local member, is_field = publish_member(kind, key)
    local members = is_field and fields or methods
    members[key] = member
    return self[key]
  end
  metatable.__newindex = entry.publish("index", function(self, key, value)
    if not kind.set or type(key) == "string" then
      fail("cannot assign to %s of a %s, which is read-only", class.phrase(key), kind.name)
    end
    kind.set(self, position_in(kind, self, key), value)
  end)
  metatable.__len = entry.publish("length", function(self)
    return kind.length(self)
  end)
  metatable.__tostring = entry.publish("tostring", function(self)
    return self[HANDLE] == nil and kind.name .. " (freed)" or kind.describe(self)
  end)
  return metatable
end

---Adds the functions that take handles out of boxes.
---@param kind tensorops.Class
---@param box any
---@param c_type string
local function add_unboxing(kind, box, c_type)
  local handle_array = native.ctype("const " .. c_type .. " *[?]")

  local function refuse(value, name)
    if kind.is(value) then
      fail("%s was freed, and cannot be used", name or ("this " .. kind.name))
    end
    fail("%s must be a %s, got %s", name or "the argument", kind.name, class.phrase(value))
  end

  function kind.is(value)
    return istype(box, value)
  end

  function kind.handle(value, name)
    if not istype(box, value) or value[HANDLE] == nil then
      refuse(value, name)
    end
    return entry.keep(value)[HANDLE]
  end

  function kind.handles(list, name)
    local handles = handle_array(#entry.keep(list))
    for i = 1, #list do
      local value = list[i]
      if not istype(box, value) or value[HANDLE] == nil then
        refuse(value, ("%s[%d]"):format(name, i))
      end
      handles[i - 1] = value[HANDLE]
    end
    return handles
  end
end

---Adds the functions that put handles into boxes.
---@param kind tensorops.Class
---@param box any
---@param c_type string
local function add_boxing(kind, box, c_type)
  kind.slots = native.ctype(c_type .. " *[?]")
  local first, second = kind.slots(1), kind.slots(1)

  function kind.adopt(handle)
    return collector.watch(box(handle))
  end

  function kind.share(handle)
    return kind.adopt(C.tops_retain(handle))
  end

  function kind.make(c_function, ...)
    call.checked(c_function, call.append(first, ...))
    return kind.adopt(first[0])
  end

  function kind.make_pair(c_function, ...)
    call.checked(c_function, call.append(second, call.append(first, ...)))
    return kind.adopt(first[0]), kind.adopt(second[0])
  end

  function kind.move(c_function, value, device)
    local moved = kind.make(c_function, kind.handle(value), device)
    if moved[HANDLE] ~= value[HANDLE] then
      return moved
    end
    Value.free(moved)
    return value
  end
end

---Defines a type of value over a C handle type.
---@param name string
---@param c_type string
---@return tensorops.Class
function class.define(name, c_type)
  ---@type any
  local kind = { name = name, methods = { free = Value.free }, fields = {}, operators = {} }
  local layout =
    native.ctype(("struct { %s *%s; int32_t %s; }"):format(c_type, HANDLE, collector.SLOT))
  local box = native.metatype(layout, metatable_of(kind))
  add_unboxing(kind, box, c_type)
  add_boxing(kind, box, c_type)
  defined[#defined + 1] = kind
  return kind
end

return class
