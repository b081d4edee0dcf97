-- Tensors as text, laid out as NumPy does. Only the elements that are shown leave the device.
local digits = require("tensorops.tensor.digits")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

local printing = {}

local MOST_ELEMENTS = 1000
local EDGE = 3
local MOST_OF_ELIDED = (2 * EDGE) ^ 3
local LINE_WIDTH = 75
local GLIMPSE_DEPTH = 2

---The positions to show of an axis, with `false` where some are left out.
---@param size integer
---@param elide boolean
---@return (integer|false)[]
function printing.positions(size, elide)
  local positions = {}
  elide = elide and size > 2 * EDGE
  for i = 1, elide and 2 * EDGE + 1 or size do
    if not elide or i <= EDGE then
      positions[i] = i - 1
    else
      positions[i] = i > EDGE + 1 and size + i - 2 * EDGE - 2
    end
  end
  return positions
end

---@param axes (integer|false)[][]
---@return integer
local function count_shown(axes)
  local count = 1
  for _, positions in ipairs(axes) do
    local shown = 0
    for _, position in ipairs(positions) do
      shown = shown + (position and 1 or 0)
    end
    count = count * shown
  end
  return count
end

---The positions to show of each axis. The ends of eight axes are a million elements, so the outer
---axes give way: first to one position at each end, and then to their first alone.
---@param shape integer[]
---@param elide boolean
---@return (integer|false)[][]
local function positions_by_axis(shape, elide)
  local axes = {}
  for axis, size in ipairs(shape) do
    axes[axis] = printing.positions(size, elide)
  end
  for kept = 2, 1, -1 do
    for axis = 1, #shape - 2 do
      if elide and shape[axis] > kept and count_shown(axes) > MOST_OF_ELIDED then
        axes[axis] = { 0, false, kept == 2 and shape[axis] - 1 or nil }
      end
    end
  end
  return axes
end

---The positions to show of each axis, and the text of the elements there, in row-major order.
---@param x tensorops.Tensor
---@param elide boolean
---@return (integer|false)[][]
---@return string[]
local function fetch(x, elide)
  local axes, ids = positions_by_axis(x.shape, elide), { 0 }
  for axis, size in ipairs(x.shape) do
    local deeper = {}
    for _, id in ipairs(ids) do
      for _, position in ipairs(axes[axis]) do
        deeper[#deeper + 1] = position and id * size + position or nil
      end
    end
    ids = deeper
  end
  return axes, digits.aligned(x:reshape(-1):take(ids):to_table(), x.dtype)
end

---Joins the items of the last axis, in lines that begin at column `indent`.
---@param items string[]
---@param indent integer
---@return string
local function wrapped(items, indent)
  local lines, line = {}, items[1]
  for i = 2, #items do
    if 2 * indent + #line + 1 + #items[i] > LINE_WIDTH then
      lines[#lines + 1], line = line:gsub(" +$", ""), items[i]
    else
      line = line .. " " .. items[i]
    end
  end
  lines[#lines + 1] = line
  return table.concat(lines, "\n" .. (" "):rep(indent))
end

---@param x tensorops.Tensor
---@return string
local function body(x)
  if x:size() == 0 then
    return "[]"
  end
  local axes, texts = fetch(x, x:size() > MOST_ELEMENTS)
  local used = 0
  local function block(axis)
    if axis > #axes then
      used = used + 1
      return texts[used]
    end
    local items = {}
    for i, position in ipairs(axes[axis]) do
      items[i] = position and block(axis + 1) or "..."
    end
    local gap = ("\n"):rep(#axes - axis) .. (" "):rep(axis)
    return "[" .. (axis == #axes and wrapped(items, axis) or table.concat(items, gap)) .. "]"
  end
  return block(1)
end

---Puts the ends of a list in brackets: on one line if they fit, and otherwise an item a line.
---@param count integer
---@param text_at fun(position: integer): string
---@param stacked? boolean Asks for an item a line.
---@return string
function printing.list(count, text_at, stacked)
  local items = {}
  for i, position in ipairs(printing.positions(count, true)) do
    items[i] = position and text_at(position) or "..."
  end
  local line = table.concat(items, " ")
  if stacked or #line > LINE_WIDTH or line:find("\n") then
    line = table.concat(items, "\n"):gsub("\n", "\n ")
  end
  return "[" .. line .. "]"
end

---The ends of a vector, on one line.
---@param vector tensorops.Tensor
---@param origin? integer To be taken from each element.
---@return string
function printing.vector(vector, origin)
  local positions, ids = printing.positions(#vector, true), {}
  for _, position in ipairs(positions) do
    ids[#ids + 1] = position or nil
  end
  local ends = vector:take(ids)
  local texts = digits.aligned((origin and ends - origin or ends):to_table(), vector.dtype)
  local items = {}
  for i, position in ipairs(positions) do
    items[i] = position and table.remove(texts, 1):gsub(" ", "") or "..."
  end
  return "[" .. table.concat(items, " ") .. "]"
end

---A list within lists, which is left out if it lies too deep.
---@param depth integer How many brackets are already open.
---@param count integer
---@param text_at fun(position: integer): string
---@return string
function printing.nested(depth, count, text_at)
  return depth == GLIMPSE_DEPTH and count > 0 and "[...]" or printing.list(count, text_at)
end

---The ends of a tensor that has axes.
---@param x tensorops.Tensor
---@param depth? integer How many brackets are already open.
---@return string
function printing.glimpse(x, depth)
  depth = depth or 0
  if x.ndim == 1 then
    return printing.vector(x)
  end
  return printing.nested(depth, #x, function(position)
    return printing.glimpse(x[position], depth + 1)
  end)
end

---A part of a structure, under its name.
---@param name string
---@param text string
---@return string
function printing.part(name, text)
  return ("%-7s %s"):format(name, (text:gsub("\n", "\n" .. (" "):rep(8))))
end

function tensor.describe(x)
  local header = ("Tensor %s %s on %s"):format(x.dtype, words.shape(x.shape), x.device)
  return header .. "\n" .. body(x)
end

return printing
