-- What heat maps and sparsity patterns share: cells that each stand for a block, and a legend.
local args = require("tensorops.args")
local label = require("tensorops.pictures.label")
local label_list = require("tensorops.pictures.label_list")
local numbers = require("tensorops.pictures.numbers")

local grid = {}

---An axis, cut into `count` cells of `step` positions. The last cell may have fewer.
---@class tensorops.GridAxis
---@field size number
---@field step integer
---@field count integer
---@field cell integer The length of a cell, in the room's unit.
---@field name? string The axis of a vector's one row has none, and no ticks.
---@field labels? string[] Of its cells, each of which is then one position.

---A place on the palette, from 0 to 1; a number that has none; or false for an empty cell.
---@alias tensorops.Shade number|"nan"|"inf"|"-inf"|false

---@class tensorops.Tick
---@field at number
---@field text string

---@class tensorops.GridPicture: tensorops.Picture
---@field rows tensorops.GridAxis
---@field columns tensorops.GridAxis
---@field palette "values"|"counts"
---@field shades tensorops.Shade[] Of the cells, row by row.
---@field values? number[] Of the cells, where each is one element.
---@field scale? tensorops.Tick[] Marks on the whole palette, from 0 to 1.
---@field keys { shade: tensorops.Shade, text: string }[] What single shades mean.

---@param size number
---@param length number
---@param least integer
---@param name? string
---@return tensorops.GridAxis
local function cut(size, length, least, name)
  local most = math.max(1, math.floor(length / least + 1e-6))
  -- A step is rounded up to two digits, since the reader is told it.
  local unit = 10 ^ math.max(0, math.floor(math.log10(size / most)) - 1)
  local step = math.ceil(size / most / unit) * unit
  local count = math.ceil(size / step)
  local cell = math.floor(most / count) * least
  return { size = size, step = step, count = count, cell = cell, name = name }
end

---Cuts a matrix or a vector into cells. It keeps its proportions, unless it would be a thin line.
---@param shape integer[] One or two sizes, neither 0.
---@param room tensorops.Room
---@param most_width integer
---@return tensorops.GridAxis rows
---@return tensorops.GridAxis columns
local function cut_axes(shape, room, most_width)
  local is_matrix = #shape == 2
  local height = is_matrix and tonumber(shape[1]) or 1
  local width = tonumber(shape[#shape]) or 1
  local scale = math.min(room.height / height, most_width / width, room.largest)
  if scale >= room.least_height then
    scale = scale - scale % room.least_height
  end
  local function length(size, most)
    return math.max(size * scale, math.min(size * room.largest, most / 2))
  end
  return cut(height, length(height, room.height), room.least_height, is_matrix and "row" or nil),
    cut(width, length(width, most_width), room.least_width, is_matrix and "column" or "position")
end

---The option `labels` is one list for every axis, or a table of them by side.
---@param list? tensorops.LabelList
---@param sides string[]
---@return table<string, tensorops.LabelList?>
local function by_side(list, sides)
  local lists, items = {}, list and list.items
  local is_split = type(items) == "table" and items[1] == nil and args.options(items, sides)
  for _, side in ipairs(sides) do
    if is_split then
      lists[side] = items[side] ~= nil and { name = "labels." .. side, items = items[side] } or nil
    else
      lists[side] = list
    end
  end
  return lists
end

---Gives each position of an axis a cell of its own, and its label.
---@param axis tensorops.GridAxis
---@param list tensorops.LabelList
---@param room tensorops.LabelRoom
local function add_labels(axis, list, room)
  axis.cell = math.max(axis.step == 1 and axis.cell or 0, room.pitch)
  axis.step, axis.count, axis.labels = 1, axis.size, {}
  for i = 1, axis.size do
    axis.labels[i] = label.cut(label_list.text(list, i - 1), room.longest)
  end
end

---The axes of a matrix or a vector, with the labels that there is room for.
---@param shape integer[] One or two sizes, neither 0.
---@param room tensorops.Room
---@param labels? tensorops.LabelList
---@return tensorops.GridAxis rows
---@return tensorops.GridAxis columns
---@return string[] notes
function grid.axes(shape, room, labels)
  local sides = #shape == 2 and { "rows", "columns" } or { "columns" }
  local lists, axes, notes = by_side(labels, sides), {}, {}
  local margin = lists.rows and room.labels.margin or 0
  axes.rows, axes.columns = cut_axes(shape, room, room.width - margin)
  for _, side in ipairs(sides) do
    local axis, list = axes[side], lists[side]
    if list then
      label_list.check(list, axis.size, "the " .. numbers.counted(axis.size, axis.name))
      if axis.size <= room.labels[side] then
        add_labels(axis, list, room.labels)
      else
        local note = "There is room for the labels of only %d %ss, so none is shown."
        notes[#notes + 1] = note:format(room.labels[side], axis.name)
      end
    end
  end
  return axes.rows, axes.columns, notes
end

---"8 × 16 elements": what a cell stands for, or nil if it is one element.
---@param rows tensorops.GridAxis
---@param columns tensorops.GridAxis
---@param noun string
---@return string?
function grid.block(rows, columns, noun)
  if rows.step * columns.step == 1 then
    return nil
  end
  local height = rows.name and numbers.grouped(rows.step) .. " × " or ""
  return ("%s%s %s"):format(height, numbers.grouped(columns.step), noun)
end

---The labels of an axis, or else round positions, with where they lie in the room's unit.
---@param axis tensorops.GridAxis
---@param spacing number The least distance between two.
---@return tensorops.Tick[]
function grid.ticks(axis, spacing)
  local ticks, scale = {}, axis.cell / axis.step
  local stride = axis.labels and 1 or numbers.round_step(math.max(spacing / scale, 1))
  for i = 1, axis.name and math.ceil(axis.size / stride) or 0 do
    local position = (i - 1) * stride
    local text = axis.labels and axis.labels[i] or numbers.brief(position, axis.size - 1)
    ticks[i] = { at = (position + 0.5) * scale, text = text }
  end
  return ticks
end

---Drops the ticks of a scale whose texts would meet, but never its ends.
---@param scale tensorops.Tick[]
---@param length number Of the scale, in characters.
---@return tensorops.Tick[]
function grid.spaced(scale, length)
  local function are_apart(left, right)
    return (right.at - left.at) * length >= (#left.text + #right.text) / 2 + 2
  end
  local kept, last = { scale[1] }, scale[#scale]
  for i = 2, #scale - 1 do
    if are_apart(kept[#kept], scale[i]) and are_apart(scale[i], last) then
      kept[#kept + 1] = scale[i]
    end
  end
  kept[#kept + 1] = last
  return kept
end

return grid
