-- The picture of a tensor.
local blocks_of = require("tensorops.pictures.blocks")
local entry = require("tensorops.entry")
local grid = require("tensorops.pictures.grid")
local numbers = require("tensorops.pictures.numbers")
local words = require("tensorops.words")

local is_finite = require("tensorops.tensor.digits").is_finite

local NOT_FINITE = { "nan", "inf", "-inf" }

---The one or two sizes that are drawn. Beyond two, axes of size 1 are dropped.
---@param x tensorops.Tensor
---@return integer[]
local function drawn_shape(x)
  local shape = x.ndim > 2 and x:squeeze().shape or x.shape
  if #shape > 2 then
    local message = "a heat map shows 1 or 2 axes, got %s; choose a matrix, as in x[0], or reshape"
    entry.fail(message, words.shape(x.shape))
  end
  return #shape == 0 and { 1 } or shape
end

---A block's mean, unless it holds a number that is not finite, which must not be averaged away.
---@param block tensorops.Block
---@return number
local function value_of(block)
  if block.least ~= block.least then
    return 0 / 0
  elseif block.most == math.huge then
    return block.most
  elseif block.least == -math.huge then
    return block.least
  end
  -- Rounding would otherwise give equal elements means that differ.
  return math.max(block.least, math.min(block.mean, block.most))
end

---@param values number[]
---@return number low
---@return number high Less than `low` if none is finite.
local function finite_range(values)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do
    if is_finite(value) then
      low, high = math.min(low, value), math.max(high, value)
    end
  end
  return low, high
end

---A sentence on the least and the most element, which means would hide; "" unless all are finite.
---@param blocks tensorops.Block[]
---@return string
local function extremes(blocks)
  local low, high = math.huge, -math.huge
  for _, block in ipairs(blocks) do
    if not is_finite(value_of(block)) then
      return ""
    end
    low, high = math.min(low, block.least), math.max(high, block.most)
  end
  local digits = numbers.digits_between(low, high)
  local sentence = " Elements run from %s to %s."
  return low < high and sentence:format(numbers.rounded(low, digits), numbers.rounded(high, digits))
    or ""
end

---Where a number lies between two others, whose difference may overflow.
---@param value number
---@param low number
---@param high number
---@return number
local function fraction(value, low, high)
  local shrink = high - low < math.huge and 1 or 0.5
  return low == high and 0.5 or (value * shrink - low * shrink) / (high * shrink - low * shrink)
end

---The ends of a range, and round numbers between them.
---@param low number
---@param high number
---@return tensorops.Tick[]
local function scale_of(low, high)
  local digits = numbers.digits_between(low, high)
  local ticks = { { at = 0, text = numbers.rounded(low, digits) } }
  local step = numbers.round_step(high / 5 - low / 5)
  for i = 1, step > 0 and 5 or 0 do
    local value = (math.floor(low / step) + i) * step
    local at = fraction(value, low, high)
    if at > 0 and at < 1 then
      ticks[#ticks + 1] = { at = at, text = numbers.rounded(value, digits) }
    end
  end
  ticks[#ticks + 1] = { at = 1, text = numbers.rounded(high, digits) }
  return ticks
end

---Gives each cell its shade, and says in the legend what the shades mean.
---@param picture tensorops.GridPicture
---@param values number[]
---@param is_bool boolean
local function add_shades(picture, values, is_bool)
  local low, high = finite_range(values)
  if is_bool and picture.values then
    low, high, picture.values = 0, 1, nil
    picture.keys = { { shade = 0, text = "false" }, { shade = 1, text = "true" } }
  elseif low == high then
    picture.keys = { { shade = 0.5, text = numbers.rounded(low, 6) } }
  elseif low < high then
    picture.scale = scale_of(low, high)
  end
  local found = {}
  for i, value in ipairs(values) do
    picture.shades[i] = is_finite(value) and fraction(value, low, high) or tostring(value)
    found[picture.shades[i]] = true
  end
  for _, name in ipairs(NOT_FINITE) do
    local text = picture.values and name or "holds " .. name
    picture.keys[#picture.keys + 1] = found[name] and { shade = name, text = text } or nil
  end
end

---@param x tensorops.Tensor
---@param room tensorops.Room
---@param options { labels: tensorops.LabelList[] }
---@return tensorops.Picture
local function heat_map(x, room, options)
  local shape = drawn_shape(x)
  if x:size() == 0 then
    return { kind = "blank", notes = { "It has no elements." } }
  end
  local rows, columns, notes = grid.axes(shape, room, options.labels[1])
  local blocks, values = blocks_of(x:reshape({ rows.size, columns.size }), rows, columns), {}
  for i, block in ipairs(blocks) do
    values[i] = value_of(block)
  end

  local block = grid.block(rows, columns, "elements")
  if x.dtype:find("complex") then
    notes[#notes + 1] = "Complex numbers are shown by their magnitude."
  end
  if block and x.dtype == "bool" then
    notes[#notes + 1] = ("A cell is the share of %s that is true."):format(block)
  elseif block then
    notes[#notes + 1] = ("A cell is the mean of %s.%s"):format(block, extremes(blocks))
  end
  ---@type tensorops.GridPicture
  local picture = {
    kind = "grid",
    notes = notes,
    rows = rows,
    columns = columns,
    palette = "values",
    shades = {},
    values = not block and values or nil,
    keys = {},
  }
  add_shades(picture, values, x.dtype == "bool")
  return picture
end

return heat_map
