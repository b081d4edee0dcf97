-- Draws a picture as text that fits the terminal.
local describe = require("tensorops.pictures.describe")
local label = require("tensorops.pictures.label")
local pens = require("tensorops.pictures.terminal.pen")

---@type table<string, fun(picture: any, pen: tensorops.Pen): string[]>
local RENDERERS = {
  grid = require("tensorops.pictures.terminal.grid"),
  bars = require("tensorops.pictures.terminal.bars"),
  tree = require("tensorops.pictures.terminal.tree"),
  blank = function()
    return {}
  end,
}

-- What a grid leaves to its ticks and frame, to the text around it, and a tree to its labels.
local GRID_MARGIN, TEXT_LINES, LABEL_WIDTH = 8, 9, 20
local INDENT, TICK_WIDTH = 3, 5

---The unit is a column. A line is two of them high, and takes two cells only with colour.
---@param pen tensorops.Pen
---@return tensorops.Room
local function room_of(pen)
  local width = math.min(pen.columns - GRID_MARGIN, 128)
  local longest = math.min(math.floor(pen.columns / 4), 12)
  local margin = longest - TICK_WIDTH
  return {
    width = width,
    height = 2 * math.max(8, math.min(pen.lines - TEXT_LINES, 48)),
    least_width = 1,
    least_height = pen.has_colour and 1 or 2,
    largest = 4,
    labels = {
      pitch = 2,
      rows = 48,
      columns = math.floor((width - margin) / 2),
      longest = longest,
      margin = margin,
    },
    bars = 20,
    nodes = 120,
    depth = math.max(1, math.floor((pen.columns - LABEL_WIDTH) / INDENT)),
  }
end

---@param value any
---@param options? tensorops.PictureOptions
---@param pen? tensorops.Pen That of standard output by default.
---@return string
local function draw(value, options, pen)
  pen = pen or pens.of_output()
  local picture, lines = describe(value, options, room_of(pen)), {}
  for i, line in ipairs(label.wrap(picture.title, pen.columns)) do
    lines[i] = pen:bold(line)
  end
  for _, note in ipairs(picture.notes) do
    for _, line in ipairs(label.wrap(note, pen.columns)) do
      lines[#lines + 1] = pen:faint(line)
    end
  end
  for _, line in ipairs(RENDERERS[picture.kind](picture, pen)) do
    lines[#lines + 1] = line:gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

return draw
