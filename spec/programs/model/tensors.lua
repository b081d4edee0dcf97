-- The model of a tensor: { dtype, shape, data }, with the elements in a flat list.
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local ffi = require("ffi")
local folds = require("spec.support.reference.folds")
local numbers = require("spec.programs.model.numbers")

local tensors = {}

function tensors.map(list, change)
  local changed = {}
  for i = 1, #list do
    changed[i] = change(list[i], i)
  end
  return changed
end

-- From exact results. An integer past 2^53 is `beyond` what Lua's numbers can model.
function tensors.new(dtype, shape, exact)
  assert(#exact == array.product(shape), "the elements do not fit the shape")
  local x, is_whole = { kind = "Tensor", dtype = dtype, shape = shape }, numbers.RANGES[dtype]
  x.data = tensors.map(exact, function(z)
    x.beyond = x.beyond or is_whole and dtype ~= "bool" and math.abs(z) >= 2 ^ 53
    return numbers.store(z, dtype)
  end)
  return x
end

function tensors.ids(list, shape)
  return tensors.new("int64", shape or { #list }, list)
end

-- Marks a result whose last bits are the device's own. Errors are relative to `scale` or more.
function tensors.inexact(x, scale)
  x.scale = scale or 1
  return x
end

function tensors.reshape(x, shape)
  local view = tensors.new(x.dtype, shape, x.data)
  view.scale, view.beyond = x.scale, x.beyond
  return view
end

function tensors.astype(x, dtype)
  local converted = tensors.map(x.data, function(z)
    return numbers.convert(z, x.dtype, dtype)
  end)
  return tensors.new(dtype, x.shape, converted)
end

function tensors.all(x, holds)
  for _, z in ipairs(x.data) do
    if not holds(z) then
      return false
    end
  end
  return true
end

function tensors.range(count, first)
  return array.list(count, function(i)
    return (first or 0) + i
  end)
end

-- The references move bytes. So they are given each element's position, to show where it goes.
function tensors.labels(shape)
  return array.of(tensors.range(array.product(shape)), "int32", shape)
end

tensors.NO_LABEL = "\255\255\255\255"

function tensors.gather(x, labels, fill)
  local positions = ffi.cast("const int32_t *", labels.bytes)
  local data = array.list(#labels.bytes / 4, function(i)
    return x.data[positions[i] + 1] or fill
  end)
  return tensors.new(x.dtype, labels.shape, data)
end

function tensors.take(x, ids, axis, fill)
  return tensors.gather(
    x,
    dense.take(tensors.labels(x.shape), ids, axis or 0, tensors.NO_LABEL),
    fill
  )
end

function tensors.slice(x, axis, start, stop)
  return tensors.take(x, tensors.range(stop - start, start), axis)
end

function tensors.transpose(x, axes)
  return tensors.gather(x, dense.transpose(tensors.labels(x.shape), axes))
end

function tensors.broadcast(x, shape)
  if #x.data == array.product(shape) then
    return tensors.reshape(x, shape)
  end
  return tensors.gather(x, dense.broadcast(tensors.labels(x.shape), shape))
end

function tensors.concat(parts, axis)
  local data, size, shape = {}, 0, parts[1].shape
  for block = 0, array.product(shape, 1, axis) - 1 do
    for _, part in ipairs(parts) do
      local run = array.product(part.shape, axis + 1)
      table.move(part.data, block * run + 1, (block + 1) * run, #data + 1, data)
    end
  end
  for _, part in ipairs(parts) do
    size = size + part.shape[axis + 1]
  end
  return tensors.new(parts[1].dtype, dense.replace_axis(shape, axis, { size }), data)
end

-- The lengths and the width of the sequences that run along an axis.
function tensors.lanes(x, axis)
  return array.repeated(array.product(x.shape, 1, axis), x.shape[axis + 1]),
    array.product(x.shape, axis + 2)
end

-- Replaces each line along an axis with the list change(line).
function tensors.along(x, axis, change)
  return folds.by_segment(change, x.data, tensors.lanes(x, axis))
end

function tensors.width(x)
  return array.product(x.shape, 2)
end

-- The flat product of [rows, inner] and [inner, columns], which start after so many elements.
function tensors.product(a, b, sizes, a_start, b_start)
  local rows, inner, columns = unpack(sizes)
  return array.list(rows * columns, function(i)
    local sum, row, column = 0, math.floor(i / columns), i % columns
    for k = 0, inner - 1 do
      sum = sum
        + a[(a_start or 0) + row * inner + k + 1] * b[(b_start or 0) + k * columns + column + 1]
    end
    return sum
  end)
end

return tensors
