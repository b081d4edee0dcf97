-- Gathers the modules, and gives their functions to the user.
local class = require("tensorops.class")
local each_key = require("tensorops.each_key")
local entry = require("tensorops.entry")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

require("tensorops.runtime")
require("tensorops.tensor.make")
require("tensorops.tensor.random")
require("tensorops.tensor.look")
require("tensorops.tensor.shape")
require("tensorops.tensor.join")
require("tensorops.tensor.ids")
require("tensorops.tensor.order")
require("tensorops.tensor.matmul")
require("tensorops.tensor.reduce")
require("tensorops.tensor.print")
require("tensorops.ragged.make")
require("tensorops.ragged.look")
require("tensorops.ragged.choose")
require("tensorops.ragged.pad")
require("tensorops.ragged.order")
require("tensorops.ragged.batches")
require("tensorops.ragged.reduce")
require("tensorops.sparse.make")
require("tensorops.sparse.convert")
require("tensorops.sparse.look")
require("tensorops.sparse.arrange")
require("tensorops.sparse.arithmetic")
require("tensorops.sparse.reduce")
require("tensorops.sparse.products")
require("tensorops.forest.make")
require("tensorops.forest.look")
require("tensorops.forest.choose")
require("tensorops.forest.reduce")
require("tensorops.forest.convolve")
require("tensorops.elementwise.arithmetic")
require("tensorops.elementwise.functions")
require("tensorops.elementwise.masks")
require("tensorops.equal")
require("tensorops.tree_index.child")
require("tensorops.tree_index.look")
require("tensorops.tree_index.make")
require("tensorops.tree_index.sample")
require("tensorops.tree_index.search")
require("tensorops.text.strings")
require("tensorops.text.vocab")
require("tensorops.files.load_save")
require("tensorops.pictures.show")

---Copies a table of functions, making each one public and any other name an error.
---@param namespace table<string, any>
---@param path string
---@param check_call? fun(first: any, name: string) Judges a call of the table itself.
---@return any
local function publish(namespace, path, check_call)
  local public, metatable = {}, {}

  local function refuse_colon(first, name, second)
    local asks_type = name == "type" and second == nil -- T is as good a value as any other
    if rawequal(first, public) and not asks_type then
      entry.fail("must be called with a dot, as in %s.%s(...)", path, name)
    end
  end
  for name, member in each_key(namespace) do
    if type(member) == "function" then
      member = entry.publish(name, member, refuse_colon)
    elseif type(member) == "table" then
      member = publish(member, path .. "." .. name, refuse_colon)
    end
    public[name] = member
  end

  function metatable.__index(_, key)
    if type(key) == "string" then
      local is_method = path == "T" and tensor.methods[key]
      local suggestion = is_method and ("it is a method, as in x:%s(...)"):format(key)
        or words.suggestion(key, words.keys(namespace))
      entry.fail("%s has no field %s; %s", path, class.phrase(key), suggestion)
    end
  end
  local callable = getmetatable(namespace)
  if callable and check_call then
    metatable.__call = entry.publish(path:match("[^.]*$"), callable.__call, function(_, name, first)
      check_call(first, name)
    end)
  end
  return setmetatable(public, metatable)
end

---@type tensorops
local T = publish(require("tensorops.namespace"), "T")

return T
