-- What the annotations say of each public name, for the prompt's help and for docs/reference.
local T = require("tensorops")
local class = require("tensorops.class")
local op_of = require("tensorops.entry").op_of
local text = require("tensorops.reference.text")

local reference = {}

---The namespaces and the types, `T` first. The source is read at the first call.
---@return tensorops.Entry[]
function reference.owners()
  return require("tensorops.reference.entries").owners
end

---Every entry: the namespaces and the types, and then their members.
---@return tensorops.Entry[]
function reference.all()
  local entries = { unpack(reference.owners()) }
  for _, owner in ipairs(reference.owners()) do
    table.move(owner.members, 1, #owner.members, #entries + 1, entries)
  end
  return entries
end

---The entries that pass a test.
---@param test fun(entry: tensorops.Entry): boolean
---@return tensorops.Entry[]
function reference.select(test)
  local found = {}
  for _, entry in ipairs(reference.all()) do
    found[#found + 1] = test(entry) and entry or nil
  end
  return found
end

---@param field "name"|"key"|"place"
---@param value string
---@return tensorops.Entry[]
local function having(field, value)
  return reference.select(function(entry)
    return entry[field] == value
  end)
end

---@param name string
---@return tensorops.Entry?
local function find_by_name(name)
  return having("name", name)[1]
    or having("name", "T." .. name)[1]
    or having("name", (name:gsub("%.", ":")))[1]
    or having("key", name)[1]
end

---Finds the entry for a public function, a value, a namespace, or a name such as "T.concat",
---"Ragged:pad", "Ragged" or "pad".
---@param what any
---@return tensorops.Entry?
function reference.find(what)
  local name, op = type(what) == "string" and what or class.name_of(what), op_of(what)
  if name then
    return find_by_name(name)
  elseif op then
    local defined = debug.getinfo(op, "S")
    return having("place", defined.source .. ":" .. defined.linedefined)[1]
  end
  return reference.select(function(entry)
    return entry.kind == "namespace" and rawequal(what, rawget(T, entry.key) or T)
  end)[1]
end

---An entry as plain text, wrapped at 80 columns but for its signatures and its example.
---@param entry tensorops.Entry
---@return string
function reference.text(entry)
  local related, names = entry.name == "T" and reference.owners() or having("key", entry.key), {}
  for _, other in ipairs(related) do
    names[#names + 1] = other ~= entry and other.name or nil
  end
  return text.of_entry(entry, names)
end

---What there is to ask about.
---@return string
function reference.overview()
  return text.overview(reference.owners())
end

return reference
