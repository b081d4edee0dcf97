-- Ops that move a tensor's elements.
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local numbers = require("spec.programs.model.numbers")
local operands = require("spec.programs.operands")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local WITH_AXES = { ranks = { 1, 1, 2, 2, 3, 4 } }

ops["Tensor:clone"] = function(g)
  local x = g:tensor()
  g:emit(tensors.reshape(x, x.shape), "$:clone()", x)
end

ops["Tensor:to"] = function(g)
  local x = g:tensor()
  g:emit(tensors.reshape(x, x.shape), '$:to("cpu"):to(device)', x)
end

ops["Tensor:astype"] = function(g)
  local x, dtype = g:tensor(), g:pick(numbers.ALL)
  g:emit(tensors.astype(x, dtype), "$:astype($)", x, dtype)
end

ops["Tensor:assign"] = function(g)
  local x = g:tensor()
  local y = g:tensor({ shape = { unpack(x.shape, g:integer(1, #x.shape + 1)) } })
  g:emit(tensors.broadcast(tensors.astype(y, x.dtype), x.shape), "$:clone():assign($)", x, y)
end

ops["Tensor:reshape"] = function(g)
  local x = g:tensor()
  local cut = g:integer(0, #x.shape)
  local shape = { array.product(x.shape, cut + 1), array.product(x.shape, 1, cut) }
  shape = g:pick({ shape, { #x.data } })
  g:emit(tensors.reshape(x, shape), "$:reshape($)", x, #x.data > 0 and { -1, shape[2] } or shape)
end

ops["Tensor:squeeze"] = function(g)
  local x, shape = g:tensor(), {}
  for _, size in ipairs(x.shape) do
    shape[#shape + 1] = size ~= 1 and size or nil
  end
  g:emit(tensors.reshape(x, shape), "$:squeeze()", x)
end

local function unsqueezed(x, axis)
  local shape = { unpack(x.shape) }
  table.insert(shape, axis + 1, 1)
  return tensors.reshape(x, shape)
end

ops["Tensor:unsqueeze"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape + 1)
  g:emit(unsqueezed(x, axis), "$:unsqueeze($)", x, written)
end

ops["Tensor:rows"] = function(g)
  local x = g:tensor(WITH_AXES)
  local start, stop = g:span(x.shape[1])
  g:emit(tensors.slice(x, 0, start, stop), "$:rows($, $)", x, start, stop)
end

ops["Tensor:slice"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape)
  local start, stop = g:span(x.shape[axis + 1])
  g:emit(tensors.slice(x, axis, start, stop), "$:slice($, $, $)", x, written, start, stop)
end

ops["Tensor:transpose"] = function(g)
  local x = g:tensor({ ranks = { 2, 2, 3, 4, 6 } })
  local axes = g.random:permutation(#x.shape)
  g:emit(tensors.transpose(x, axes), "$:transpose($)", x, axes)
end

ops["T.concat"] = function(g)
  local parts = { g:tensor(WITH_AXES) }
  local shape, axis, written = parts[1].shape, g:axis(#parts[1].shape)
  for i = 2, g:integer(1, 4) do
    local other = dense.replace_axis(shape, axis, { g:size(shape[axis + 1]) })
    parts[i] = g:tensor({ dtypes = { parts[1].dtype }, shape = other })
  end
  g:emit(tensors.concat(parts, axis), "T.concat($, $)", parts, written)
end

ops["T.stack"] = function(g)
  local parts = { g:tensor({ ranks = { 0, 1, 2, 3 } }) }
  local axis, written = g:axis(#parts[1].shape + 1)
  for i = 2, g:integer(1, 3) do
    parts[i] = g:tensor({ dtypes = { parts[1].dtype }, shape = parts[1].shape })
  end
  local slabs = tensors.map(parts, function(part)
    return unsqueezed(part, axis)
  end)
  g:emit(tensors.concat(slabs, axis), "T.stack($, $)", parts, written)
end

ops["Tensor:split"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape)
  local sizes = operands.lengths(g, x.shape[axis + 1], g:integer(1, 4))
  local parts, keep, start = {}, {}, 0
  for i, size in ipairs(sizes) do
    keep[i] = g:chance(0.8)
    parts[i] = keep[i] and tensors.slice(x, axis, start, start + size) or values.lua(false)
    start = start + size
  end
  sizes[g:integer(1, #sizes)] = -1
  g:emit(parts, "unpack($:split($, $, $))", x, sizes, written, { keep = keep })
end

-- How many slices along an axis the budget allows.
local function slices(g, x, axis)
  return g:count(array.product(dense.replace_axis(x.shape, axis, {})))
end

ops["Tensor:take"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape)
  local size, fill = x.shape[axis + 1], g:maybe({ g:number(x.dtype) })
  local ids =
    g.random:integers((fill or size > 0) and slices(g, x, axis) or 0, fill and -1 or 0, size - 1)
  local shape = #ids % 2 == 0 and g:maybe({ { 2, #ids / 2 } }) or nil
  local taken = tensors.take(x, ids, axis, fill)
  taken = tensors.reshape(taken, dense.replace_axis(x.shape, axis, shape or { #ids }))
  g:emit(taken, "$:take($, $)", x, g:ids(ids, shape), { axis = written, fill = fill })
end

ops["Tensor:take_along"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape)
  local size, inner = x.shape[axis + 1], array.product(x.shape, axis + 2)
  local count = size > 0 and slices(g, x, axis) or 0
  local shape = dense.replace_axis(x.shape, axis, { count })
  local ids = g.random:integers(array.product(shape), 0, size - 1)
  local data = array.list(#ids, function(i)
    return x.data[(math.floor(i / (count * inner)) * size + ids[i + 1]) * inner + i % inner + 1]
  end)
  g:emit(tensors.new(x.dtype, shape, data), "$:take_along($, $)", x, g:ids(ids, shape), written)
end

ops["Tensor:compress"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape)
  local kept, mask = g:mask(x.shape[axis + 1])
  g:emit(tensors.take(x, values.owners(kept), axis), "$:compress($, $)", x, mask, written)
end

ops["Tensor:repeat_each"] = function(g)
  local x = g:tensor(WITH_AXES)
  local axis, written = g:axis(#x.shape)
  local size = x.shape[axis + 1]
  local counts = operands.lengths(g, size > 0 and slices(g, x, axis) or 0, size)
  local repeated = tensors.take(x, values.owners(counts), axis)
  g:emit(repeated, "$:repeat_each($, $)", x, g:ids(counts), written)
end

ops["Tensor:nonzero"] = function(g)
  local x = g:tensor(WITH_AXES)
  local positions = values.owners(tensors.astype(x, "bool").data)
  local ids = tensors.map(x.shape, function(size, axis)
    local stride = array.product(x.shape, axis + 1)
    return tensors.ids(tensors.map(positions, function(position)
      return math.floor(position / stride) % size
    end))
  end)
  g:emit(ids, "$:nonzero()", x)
end

ops["Tensor:bincount"] = function(g)
  local size = g:count(g:pick({ 1, 30 }))
  local ids, counts =
    g.random:integers(size > 0 and g:count() or 0, 0, size - 1), array.repeated(size, 0)
  for _, id in ipairs(ids) do
    counts[id + 1] = counts[id + 1] + 1
  end
  g:emit(tensors.ids(counts), "$:bincount($)", g:ids(ids, { #ids }), size)
end

return ops
