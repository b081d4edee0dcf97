-- Reads the LuaLS annotations in the library's own source files.
local types = require("tensorops.reference.types")

---A parameter, a result or a field.
---@class tensorops.Item
---@field name string Empty for a result that has none.
---@field type string
---@field text string
---@field optional? boolean
---@field about_type? string What the alias that is its type says.

---What a doc comment says of a function, a class or an alias.
---@class tensorops.Declaration
---@field name string
---@field text string
---@field example string[] The lines between its fences.
---@field parameters tensorops.Item[]
---@field results tensorops.Item[]
---@field overloads string[]
---@field fields tensorops.Item[]
---@field operators string[] By event, such as "add".
---@field parents string[]
---@field functions tensorops.Declaration[] Those of a class.
---@field type? string What an alias stands for.
---@field place? string Where a function is defined, as "@path:line".

---The classes and the aliases, each by name and also listed in the order of the source.
---@alias tensorops.Declarations table<string|integer, tensorops.Declaration>

---@generic V
---@param list V[]
---@param item V?
local function append(list, item)
  list[#list + 1] = item
end

---@return tensorops.Declaration
local function blank()
  -- stylua: ignore
  return {
    name = "", text = "", example = {}, parameters = {}, results = {}, overloads = {}, fields = {},
    operators = {}, parents = {}, functions = {},
  }
end

---@param text string Such as `length? integer The longest by default.`
---@return tensorops.Item
local function named_item(text)
  local name, mark, rest = text:match("^([^%s?]+)(%??) (.*)$")
  local type, words = types.take(rest)
  return { name = name, optional = mark == "?", type = type, text = words }
end

---What each tag adds to the declaration that it is in.
---@type table<string, fun(into: tensorops.Declaration, text: string)>
local TAGS = {
  param = function(into, text)
    append(into.parameters, not text:find("^self ") and named_item(text) or nil)
  end,
  field = function(into, text)
    append(into.fields, named_item(text))
  end,
  ["return"] = function(into, text)
    local type, rest = types.take(text)
    local name, words = rest:match("^([%l_.]*) ?(.*)$")
    append(into.results, { name = name, type = type, text = words })
  end,
  overload = function(into, text)
    append(into.overloads, text)
  end,
  operator = function(into, text)
    append(into.operators, text:match("^%l+"))
  end,
  class = function(into, text)
    into.name = text:match("^[%w_.]+")
    for parent in text:gmatch("[:,] ([%w_.]+)") do
      append(into.parents, parent)
    end
  end,
  alias = function(into, text)
    into.name, into.type = text:match("^(%S+) (.*)$")
  end,
}

---@param comment string[] Its lines, without their dashes.
---@return tensorops.Declaration
local function parse(comment)
  local declaration, sentences, in_example = blank(), {}, false
  for _, line in ipairs(comment) do
    local tag, text = line:match("^@(%l+) (.*)$")
    if line:find("^```") then
      in_example = not in_example
    elseif not tag then
      append(in_example and declaration.example or sentences, line)
    elseif TAGS[tag] then
      TAGS[tag](declaration, text)
    end
  end
  declaration.text = table.concat(sentences, " ")
  return declaration
end

---Records a class or an alias. A class may be declared in many files, each adding to it.
---@param declarations tensorops.Declarations
---@param part tensorops.Declaration
---@return tensorops.Declaration whole
local function merge(declarations, part)
  local whole = declarations[part.name]
  if not whole then
    declarations[part.name], declarations[#declarations + 1] = part, part
    return part
  end
  whole.text = whole.text ~= "" and whole.text or part.text
  for _, list in ipairs({ "example", "overloads", "fields", "operators", "parents" }) do
    table.move(part[list], 1, #part[list], #whole[list] + 1, whole[list])
  end
  return whole
end

---@param declarations tensorops.Declarations
---@param path string
---@return string[] modules Those of the library that the file requires.
local function read_file(declarations, path)
  local modules, class_by_variable, comment, number = {}, {}, {}, 0
  for line in io.lines(path) do
    number = number + 1
    local is_comment = line:sub(1, 3) == "---"
    if is_comment then
      append(comment, line:sub(4))
    elseif line:find("require(", 1, true) then
      append(modules, line:match('require%("(tensorops[%w_.]*)"%)'))
    end
    local ends_comment = not is_comment or line:find("^%-%-%-@alias")
    if ends_comment and #comment > 0 then
      local variable, name = line:match("^function ([%w_.]+)[.:]([%w_]+)%(")
      if class_by_variable[variable] then
        local declaration = parse(comment)
        declaration.name, declaration.place = name, ("@%s:%d"):format(path, number)
        append(class_by_variable[variable].functions, declaration)
      elseif not line:find("function") or is_comment then
        local declaration = parse(comment)
        variable = line:match("([%w_.]+) =") or ""
        class_by_variable[variable] = declaration.name ~= "" and merge(declarations, declaration)
      end
      comment = {}
    end
  end
  return modules
end

---Reads the module `tensorops`, and all that it requires, from where Lua loads them.
---@return tensorops.Declarations
return function()
  local declarations, is_read = {}, {}
  local function read_module(module)
    local path = not is_read[module] and package.searchpath(module, package.path)
    is_read[module] = true
    for _, required in ipairs(path and read_file(declarations, path) or {}) do
      read_module(required)
    end
  end
  read_module("tensorops")
  return declarations
end
