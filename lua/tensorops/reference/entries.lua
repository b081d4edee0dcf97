-- Turns the annotations into an entry for each public name.
local types = require("tensorops.reference.types")

---@class tensorops.Entry
---@field kind "namespace"|"type"|"function"|"method"|"field"
---@field name string In full: "T.sparse", "Ragged", "T.concat", "Ragged:pad" or "Ragged.values".
---@field key string The last word of the name.
---@field signatures string[]
---@field text string
---@field parameters tensorops.Item[] Less `options`, unless its comment says something.
---@field option_items tensorops.Item[]
---@field options string[] Their names.
---@field results tensorops.Item[] Those that have names.
---@field returns? string The type of the first result, or of a field, if that is one of ours.
---@field example string[]
---@field members tensorops.Entry[] Those of a namespace or a type, in alphabetical order.
---@field operators string[] Those of a type, as they are written.
---@field place? string Where a function is defined, as "@path:line".

local ROOT, VALUE = "tensorops", "tensorops.Value"

-- stylua: ignore
local OPERATORS = {
  add = "a + b", sub = "a - b", mul = "a * b", div = "a / b", mod = "a % b", pow = "a ^ b",
  unm = "-a", len = "#a",
}

---@type tensorops.Declarations
local declared = require("tensorops.reference.annotations")()

---@param class? tensorops.Declaration
---@return boolean
local function is_value_type(class)
  for _, parent in ipairs(class and class.parents or {}) do
    if parent == VALUE then
      return true
    end
  end
  return false
end

---The aliases that the entries mention, by name.
---@type table<string, tensorops.Item>
local terms = {}

---A type as the user reads it. Any alias in it is added to the terms.
---@param type string
---@return string
local function shown(type)
  for name, short in type:gmatch("(tensorops%.(%w+))") do
    local alias = declared[name]
    if alias and alias.type then
      terms[short] = { name = short, type = shown(alias.type), text = alias.text }
    end
  end
  return (type:gsub("tensorops%.%w+Options", "table"):gsub("tensorops%.", ""))
end

---@param item tensorops.Item
---@return tensorops.Item
local function shown_item(item)
  local type = shown(item.type)
  local about_type = terms[type] and terms[type].text
  return { name = item.name, type = type, text = item.text, about_type = about_type }
end

---Adds to the entry the options that a parameter of this type can hold.
---@param entry tensorops.Entry
---@param union string
local function add_options(entry, union)
  local function add(item)
    for _, name in ipairs(entry.options) do
      if name == item.name then
        return
      end
    end
    local option = shown_item(item)
    for _, parameter in ipairs(entry.parameters) do
      option.text = parameter.name == item.name and "The parameter, given by name." or option.text
    end
    table.insert(entry.options, item.name)
    table.insert(entry.option_items, option)
  end
  for _, type in ipairs(types.alternatives(union)) do
    local named = declared[type]
    if named and named.type then
      add_options(entry, named.type)
    elseif named and type:find("Options$") then
      for _, field in ipairs(named.fields) do
        add(field)
      end
      add_options(entry, table.concat(named.parents, "|"))
    elseif type:find("^{") then
      for _, field in ipairs(types.items(type:sub(2, -2))) do
        add(field)
      end
    end
  end
end

---Adds a named result to the entry, or the fields of one that is a plain table.
---@param entry tensorops.Entry
---@param result tensorops.Item
local function add_result(entry, result)
  local class, item = declared[result.type], shown_item(result)
  if class and not class.type and not is_value_type(class) then
    for _, field in ipairs(class.fields) do
      table.insert(entry.results, shown_item(field))
      entry.results[#entry.results].name = "." .. field.name
    end
  elseif item.name ~= "" then
    table.insert(entry.results, item)
  end
end

---@param name string
---@param parameters tensorops.Item[]
---@param results string
---@return string
local function signature(name, parameters, results)
  local names = {}
  for i, parameter in ipairs(parameters) do
    names[i] = parameter.name .. (parameter.optional and "?" or "")
  end
  local call = ("%s(%s)"):format(name, table.concat(names, ", "))
  return results == "" and call or call .. " -> " .. shown(results)
end

---@param kind string
---@param name string
---@param source { text: string, example: string[] }
---@return tensorops.Entry
local function new_entry(kind, name, source)
  -- stylua: ignore
  return {
    kind = kind, name = name, key = name:match("[%w_]+$"), text = source.text,
    example = source.example, signatures = {}, parameters = {}, option_items = {}, options = {},
    results = {}, members = {}, operators = {},
  }
end

---Adds to the entry how it is called.
---@param entry tensorops.Entry
---@param parameters tensorops.Item[]
---@param results tensorops.Item[]
---@param owner string The class that the type `Self` stands for.
local function add_call(entry, parameters, results, owner)
  for _, parameter in ipairs(parameters) do
    if parameter.name ~= "options" or parameter.text ~= "" then
      table.insert(entry.parameters, shown_item(parameter))
    end
    add_options(entry, parameter.type)
  end
  local result_types = {}
  for i, result in ipairs(results) do
    result_types[i] = result.type == "Self" and owner or result.type
    add_result(entry, { name = result.name, type = result_types[i], text = result.text })
  end
  entry.returns = is_value_type(declared[result_types[1]]) and shown(result_types[1]) or nil
  entry.signatures[1] = signature(entry.name, parameters, table.concat(result_types, ", "))
end

---@param overload string Such as `fun(stop: number): tensorops.Tensor`.
---@return tensorops.Item[] parameters
---@return string results
local function parse_overload(overload)
  local parameters, results = overload:match("^fun(%b()):? ?(.*)$")
  return types.items(parameters:sub(2, -2)), results
end

---@param owner tensorops.Entry
---@param class tensorops.Declaration
---@param source tensorops.Declaration
---@return tensorops.Entry
local function function_entry(owner, class, source)
  local is_method = owner.kind == "type"
  local name = owner.name .. (is_method and ":" or ".") .. source.name
  local entry = new_entry(is_method and "method" or "function", name, source)
  entry.place = source.place
  add_call(entry, source.parameters, source.results, class.name)
  for _, overload in ipairs(source.overloads) do
    table.insert(entry.signatures, signature(name, parse_overload(overload)))
  end
  return entry
end

---A field's example is that of its class, less the results that are not about it.
---@param owner tensorops.Entry
---@param field tensorops.Item
---@return tensorops.Entry
local function field_entry(owner, field)
  local example, is_shown = {}, false
  for _, line in ipairs(owner.example) do
    local is_about = line:find("%." .. field.name .. "%f[^%w_].*%-%->") ~= nil
    is_shown = is_shown or is_about
    example[#example + 1] = (is_about or not line:find("%-%->")) and line or nil
  end
  local item = shown_item(field)
  local source = {
    text = item.text ~= "" and item.text or item.about_type or "",
    example = is_shown and example or {},
  }
  local entry = new_entry("field", owner.name .. "." .. field.name, source)
  entry.signatures[1] = entry.name .. ": " .. item.type
  entry.returns = is_value_type(declared[field.type]) and item.type or nil
  return entry
end

---@param kind "namespace"|"type"
---@param name string
---@param class tensorops.Declaration
---@return tensorops.Entry
local function owner_entry(kind, name, class)
  local owner = new_entry(kind, name, class)
  for _, field in ipairs(class.fields) do
    if field.name == "[integer]" then
      table.insert(owner.operators, "a[i]")
    else
      table.insert(owner.members, field_entry(owner, field))
    end
  end
  for _, event in ipairs(class.operators) do
    table.insert(owner.operators, OPERATORS[event])
  end
  for _, source in ipairs(class.functions) do
    table.insert(owner.members, function_entry(owner, class, source))
  end
  for _, parent in ipairs(class.parents) do
    for _, source in ipairs(declared[parent].functions) do
      table.insert(owner.members, function_entry(owner, class, source))
    end
  end
  if class.overloads[1] then
    local parameters, result = parse_overload(class.overloads[1])
    add_call(owner, parameters, { { name = "", type = result, text = "" } }, class.name)
  end
  table.sort(owner.members, function(a, b)
    return a.key < b.key
  end)
  return owner
end

---`T`, the namespaces in it and the types, with their members, in the order of the source.
---@type tensorops.Entry[]
local owners = { owner_entry("namespace", "T", declared[ROOT]) }
for _, class in ipairs(declared) do
  local namespace = class.name:match("^tensorops(%.%l[%w_]*)$")
  if namespace then
    table.insert(owners, owner_entry("namespace", "T" .. namespace, class))
  elseif is_value_type(class) then
    table.insert(owners, owner_entry("type", shown(class.name), class))
  end
end

return { owners = owners, terms = terms }
