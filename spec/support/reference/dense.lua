-- Dense ops on arrays, by cutting and joining strings. Axes and positions count from 0.
local array = require("spec.support.array")

local dense = {}

-- How many blocks come before the axis, and the bytes of one position along it.
local function around(a, axis)
  return array.product(a.shape, 1, axis),
    array.product(a.shape, axis + 2) * array.ELEMENT_BYTES[a.dtype]
end

-- The shape with other sizes in place of the axis.
function dense.replace_axis(shape, axis, sizes)
  local before, after = { unpack(shape, 1, axis) }, { unpack(shape, axis + 2) }
  return array.joined(array.joined(before, sizes), after)
end

function dense.slice(a, axis, start, stop)
  local blocks, step = around(a, axis)
  local pieces = array.list(blocks, function(block)
    local first = block * a.shape[axis + 1]
    return a.bytes:sub((first + start) * step + 1, (first + stop) * step)
  end)
  local shape = dense.replace_axis(a.shape, axis, { stop - start })
  return array.new(a.dtype, shape, table.concat(pieces))
end

function dense.split(a, sizes, axis)
  local parts, start = {}, 0
  for i, size in ipairs(sizes) do
    parts[i] = dense.slice(a, axis, start, start + size)
    start = start + size
  end
  return parts
end

-- `fill` is the bytes of the element that the id -1 gives.
function dense.take(a, ids, axis, fill)
  local blocks, step = around(a, axis)
  local pieces = {}
  for block = 0, blocks - 1 do
    for _, id in ipairs(ids) do
      local at = (block * a.shape[axis + 1] + id) * step
      pieces[#pieces + 1] = id == -1 and fill:rep(step / #fill) or a.bytes:sub(at + 1, at + step)
    end
  end
  return array.new(a.dtype, dense.replace_axis(a.shape, axis, { #ids }), table.concat(pieces))
end

-- The array of a shape whose element at (i, j, ...) is a's at i * strides[1] + j * strides[2] ...
local function strided(a, shape, strides)
  local width = array.ELEMENT_BYTES[a.dtype]
  local pieces = array.list(array.product(shape), function(position)
    local from = 0
    for axis = #shape, 1, -1 do
      from = from + position % shape[axis] * strides[axis]
      position = math.floor(position / shape[axis])
    end
    return a.bytes:sub(from * width + 1, (from + 1) * width)
  end)
  return array.new(a.dtype, shape, table.concat(pieces))
end

function dense.transpose(a, axes)
  local shape, strides = {}, {}
  for i, axis in ipairs(axes) do
    shape[i], strides[i] = a.shape[axis + 1], array.product(a.shape, axis + 2)
  end
  return strided(a, shape, strides)
end

function dense.broadcast(a, shape)
  local strides = array.repeated(#shape, 0)
  for i, size in ipairs(a.shape) do
    strides[#shape - #a.shape + i] = size == 1 and 0 or array.product(a.shape, i + 1)
  end
  return strided(a, shape, strides)
end

return dense
