-- Reads nested Lua tables, a level at a time, into a tensor.
local args = require("tensorops.args")
local class = require("tensorops.class")
local dtypes = require("tensorops.dtypes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local scalar = require("tensorops.scalar")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

local new_table = require("table.new")

local C, fail = native.C, entry.fail

local nested = {
  ---The most items that LuaJIT keeps in one list.
  MOST_ITEMS = 2 ^ 27,
}

---All that lies at one depth of a nested table, in order.
---@class tensorops.Layer
---@field items any[]
---@field count integer
---@field name string What messages call the whole table.
---@field above? tensorops.Layer
---@field lengths? integer[] How many of the items each one of the layer above holds.

---The layer that holds just the value itself.
---@param value any
---@param name string
---@return tensorops.Layer
function nested.top(value, name)
  return { items = { value }, count = 1, name = name }
end

---Where an item is, as the user would write it: "values[2][1]".
---@param layer tensorops.Layer
---@param index integer
---@return string
function nested.path(layer, index)
  local keys = ""
  while layer.above do
    local owner = 1
    while index > layer.lengths[owner] do
      index, owner = index - layer.lengths[owner], owner + 1
    end
    keys, layer, index = ("[%d]%s"):format(index, keys), assert(layer.above), owner
  end
  local is_phrase = keys ~= "" and layer.name:find(" ")
  return is_phrase and ("item %s of %s"):format(keys, layer.name) or layer.name .. keys
end

---The next layer down. Every item of this one must be a list, and of length `size` if given.
---@param layer tensorops.Layer
---@param size? integer
---@return tensorops.Layer
function nested.descend(layer, size)
  local lengths, count = new_table(layer.count, 0), 0
  for i = 1, layer.count do
    local list = layer.items[i]
    if size and (type(list) ~= "table" or #list ~= size) then
      local found = type(list) == "table" and "has " .. words.count(#list, "item")
        or "is " .. class.phrase(list)
      local message = "the tables are uneven: %s %s, but %s has %s; "
        .. "T.ragged allows that, down to the depth of its levels"
      fail(message, nested.path(layer, i), found, nested.path(layer, 1), words.count(size, "item"))
    elseif type(list) ~= "table" or args.stray_key(list) ~= nil then
      args.list(list, nested.path(layer, i))
    end
    lengths[i], count = #list, count + #list
  end
  if count > nested.MOST_ITEMS then
    fail("%s has %s items at one depth, but the most is 2^27", layer.name, words.number(count))
  end
  local items, filled = new_table(count, 0), 0
  for i = 1, layer.count do
    local list = layer.items[i]
    for j = 1, lengths[i] do
      items[filled + j] = list[j]
    end
    filled = filled + lengths[i]
  end
  return { items = items, count = count, name = layer.name, above = layer, lengths = lengths }
end

---Adds to `shape` the axes of the layer's first item, which the others must then match.
---@param layer tensorops.Layer
---@param shape integer[]
local function add_axes(layer, shape)
  local first = layer.items[1]
  while type(first) == "table" do
    if #shape == C.TOPS_MAX_AXES then
      local message = "%s contains itself or is nested too deep: a tensor has at most %d axes"
      fail(message, layer.name, C.TOPS_MAX_AXES)
    end
    shape[#shape + 1], first = #first, first[1]
  end
end

---@param layer tensorops.Layer
---@param index integer
local function refuse_element(layer, index)
  local item, path = layer.items[index], nested.path(layer, index)
  if type(item) == "table" then
    local message = "the tables are uneven, or one contains itself: %s is a table, but %s is %s"
    fail(message, path, nested.path(layer, 1), class.phrase(layer.items[1]))
  end
  local hint = tensor.is(item) and "; T.stack joins tensors" or ""
  fail("%s must be a number or a boolean, got %s%s", path, class.phrase(item), hint)
end

---In place of a dtype: int64 if every number is whole, as if they were int64 cdata.
nested.INTEGERS_IF_WHOLE = -1
---In place of a dtype: int64, with no booleans. Read as 0 and 1, those would choose the wrong rows.
nested.IDS = -2

---@param layer tensorops.Layer
function nested.refuse_booleans(layer)
  for i = 1, layer.count do
    if type(layer.items[i]) == "boolean" then
      local message = "%s must be whole numbers, not booleans, but %s is %s"
      fail(message, layer.name, nested.path(layer, i), layer.items[i])
    end
  end
end

---Checks the elements, and gives the dtype that holds them if none is asked for.
---@param layer tensorops.Layer
---@param prefers_integers boolean
---@return integer
local function natural_dtype(layer, prefers_integers)
  local seen, all_whole = {}, true
  for i = 1, layer.count do
    local item = layer.items[i]
    local sort = scalar.sort_of(item)
    if sort then
      seen[sort] = true
    else
      refuse_element(layer, i)
    end
    all_whole = all_whole and (sort ~= "real" or scalar.is_whole(item))
  end
  if seen.complex then
    return C.TOPS_COMPLEX128
  elseif seen.integer or prefers_integers then
    return all_whole and C.TOPS_INT64 or C.TOPS_FLOAT64
  end
  return seen.boolean and not seen.real and C.TOPS_BOOL or C.TOPS_FLOAT64
end

local POINTERS = {
  [C.TOPS_INT64] = native.ctype("int64_t *"),
  [C.TOPS_FLOAT64] = native.ctype("double *"),
  [C.TOPS_COMPLEX128] = native.ctype("complex double *"),
}

---Writes the elements to a tensor on the CPU, of the widest dtype in the family of `dtype`.
---@param layer tensorops.Layer
---@param shape integer[]
---@param dtype integer
---@return tensorops.Tensor
local function stage(layer, shape, dtype)
  local wide, zero = dtypes.widest[dtype], scalar.to_c(0, "value")
  local staged = tensor.make(C.tops_tensor_full, args.shape(shape), zero, wide, C.TOPS_CPU)
  local data = native.cast(POINTERS[wide], C.tops_tensor_data(tensor.handle(staged)))
  local is_integer, is_real = wide == C.TOPS_INT64, wide ~= C.TOPS_COMPLEX128
  for i = 1, layer.count do
    local item = layer.items[i]
    if type(item) == "boolean" then
      item = item and 1 or 0
    elseif is_real and scalar.sort_of(item) == "complex" and item.im == 0 then
      item = item.re
    end
    if
      is_integer and not scalar.is_whole(item) or is_real and scalar.sort_of(item) == "complex"
    then
      local path, found = nested.path(layer, i), class.phrase(item)
      fail("%s is %s, which %s cannot hold exactly", path, found, dtypes.names[dtype])
    end
    data[i - 1] = item
  end
  return staged
end

---Replaces a tensor of our own by the result of a call on it, without waiting for the collector.
---@param c_function any
---@param x tensorops.Tensor
---@param argument integer
---@return tensorops.Tensor
local function replace(c_function, x, argument)
  local result = tensor.make(c_function, tensor.handle(x), argument)
  x:free()
  return result
end

---Makes a tensor of a layer's items, which must be numbers or even tables of them.
---@param layer tensorops.Layer
---@param shape integer[] The leading axes, over which the items lie. The rest are added to it.
---@param device integer
---@param dtype? integer
---@return tensorops.Tensor
function nested.gather(layer, shape, device, dtype)
  local leading = #shape
  add_axes(layer, shape)
  for axis = leading + 1, #shape do
    layer = nested.descend(layer, shape[axis])
  end
  if dtype == nested.IDS then
    nested.refuse_booleans(layer)
    dtype = C.TOPS_INT64
  end
  local prefers_integers = dtype == nested.INTEGERS_IF_WHOLE
  local natural = natural_dtype(layer, prefers_integers)
  dtype = not prefers_integers and dtype or natural
  local x = stage(layer, shape, dtype)
  if dtype ~= dtypes.widest[dtype] then
    x = replace(C.tops_tensor_astype_checked, x, dtype)
  end
  return device == C.TOPS_CPU and x or replace(C.tops_tensor_to, x, device)
end

---Makes a tensor of a number, or of even tables of numbers.
---@param value any
---@param name string
---@param device integer
---@param dtype? integer
---@return tensorops.Tensor
function nested.to_tensor(value, name, device, dtype)
  return nested.gather(nested.top(value, name), {}, device, dtype)
end

return nested
