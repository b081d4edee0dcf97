-- Making tensors, and reading them as Lua values.
local array = require("spec.support.array")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local ragged = require("spec.support.reference.ragged")
local source = require("spec.programs.source")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local function on_device(dtype)
  return { dtype = dtype, device = source.DEVICE }
end

local function nest(x)
  local items = tensors.map(x.data, function(z)
    return values.element({ dtype = x.dtype, data = { z } }).value
  end)
  for axis = #x.shape, 1, -1 do
    items = ragged.group(items, array.repeated(array.product(x.shape, 1, axis - 1), x.shape[axis]))
  end
  return items[1]
end

ops["T.tensor"] = function(g)
  g:place(g:draw({}))
end

for name, number in pairs({ zeros = 0, ones = 1, full = false }) do
  ops["T." .. name] = function(g)
    local dtype, shape = g:pick(numbers.ALL), g:shape(g:integer(0, 4))
    local value = number or g:number(dtype)
    local x = tensors.new(dtype, shape, array.repeated(array.product(shape), value))
    local template = "T." .. name .. "($, " .. (number and "" or source.of(value) .. ", ") .. "$)"
    g:emit(x, template, shape, on_device(dtype))
  end
end

ops["T.arange"] = function(g)
  local dtype = g:pick({ "int32", "int64", "float32", "float64" })
  local start, step, count = g:integer(-9, 9), g:pick({ 1, 1, 3, -2 }), g:count()
  local data = array.list(count, function(i)
    return start + i * step
  end)
  local x = tensors.new(dtype, { count }, data)
  g:emit(x, "T.arange($, $, $, $)", start, start + count * step, step, on_device(dtype))
end

ops["T.from_bytes"] = function(g)
  local x = g:draw({ dtypes = { "uint8", "int16", "int32", "int64" }, shape = { g:size(9), 2 } })
  local bytes = array.of(x.data, x.dtype).bytes:gsub(".", function(byte)
    return "\\" .. byte:byte()
  end)
  g:emit(x, 'T.from_bytes("' .. bytes .. '", $, $)', x.shape, on_device(x.dtype))
end

-- Which numbers are drawn is for spec/tensor/random_spec.lua.
ops["T.randperm"] = function(g)
  local count, options = g:count(), { seed = g:integer(0, 99), device = source.DEVICE }
  g:emit(tensors.ids(tensors.range(count)), "T.randperm($, $):sort()", count, options)
end

ops["Tensor:to_table"] = function(g)
  local x = g:tensor()
  g:emit(values.lua(nest(x)), "$:to_table()", x)
end

ops["Ragged:to_table"] = function(g)
  local r = operands.ragged(g)
  local items = nest(r.values)
  for level = #r.levels, 1, -1 do
    items = ragged.group(items, r.levels[level])
  end
  g:emit(values.lua(items), "$:to_table()", r)
end

ops["Tensor:item"] = function(g)
  local x = g:tensor({ shape = g:pick({ {}, { 1 }, { 1, 1 } }) })
  g:emit(values.element(x), "$:item()", x)
end

ops["Tensor:size"] = function(g)
  local x = g:tensor()
  g:emit(values.lua(#x.data), "$:size()", x)
end

ops["Tensor:[]"] = function(g)
  local x = g:tensor({ ranks = { 1, 2, 3 } })
  if x.shape[1] > 0 then
    local i = g:integer(0, x.shape[1] - 1)
    local row = tensors.reshape(tensors.take(x, { i }), { unpack(x.shape, 2) })
    g:emit(#x.shape == 1 and values.element(row) or row, "$[$]", x, i)
  end
end

ops["T.equal"] = function(g)
  local x = g:tensor({ tame = true })
  local y = tensors.reshape(x, x.shape)
  local at = g:integer(1, 2 * #y.data)
  y.data[at] = y.data[at] and numbers.store(numbers.is_true(y.data[at]) and 0 or 1, y.dtype)
  g:emit(values.lua(y.data[at] == nil), "T.equal($, $)", x, g:place(y))
end

return ops
