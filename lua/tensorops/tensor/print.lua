-- Tensors as text, laid out as NumPy does. Only the elements that are shown leave the device.
local digits = require("tensorops.tensor.digits")
local tensor = require("tensorops.classes").tensor
local words = require("tensorops.words")

local printing = {}

local MOST_ELEMENTS = 1000
local EDGE = 3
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

---The positions to show of each axis, and the text of the elements there, in row-major order.
---@param x tensorops.Tensor
---@param elide boolean
---@return (integer|false)[][]
---@return string[]
local function fetch(x, elide)
  local axes, ids = {}, { 0 }
  for axis, size in ipairs(x.shape) do
    axes[axis] = printing.positions(size, elide)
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

---The ends of a tensor or a ragged, on one line.
---@param value any
---@param depth? integer How many brackets are already open.
---@return string
function printing.glimpse(value, depth)
  depth = depth or 0
  local texts
  if tensor.is(value) and value.ndim == 1 then
    texts = select(2, fetch(value, true))
  elseif depth == GLIMPSE_DEPTH and #value > 0 then
    return "[...]"
  end
  local items = {}
  for i, position in ipairs(printing.positions(#value, true)) do
    if not position then
      items[i] = "..."
    elseif texts then
      items[i] = table.remove(texts, 1):gsub(" ", "")
    else
      items[i] = printing.glimpse(value[position], depth + 1)
    end
  end
  return "[" .. table.concat(items, " ") .. "]"
end

function tensor.describe(x)
  local header = ("Tensor %s %s on %s"):format(x.dtype, words.shape(x.shape), x.device)
  return header .. "\n" .. body(x)
end

return printing
