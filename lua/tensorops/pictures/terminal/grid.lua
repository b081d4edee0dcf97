-- A grid in a frame: coloured half blocks, two cells to a character, or else characters as shades.
local colours = require("tensorops.pictures.colours")
local grid = require("tensorops.pictures.grid")
local label = require("tensorops.pictures.label")

local RAMPS = {
  values = { "·", "░", "▒", "▓", "█" },
  counts = { "░", "▒", "▓", "█" },
  solid = { "█" },
  heights = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
}
local NOT_FINITE = { nan = "?", inf = "+", ["-inf"] = "-" }
local SCALE_WIDTH = 40

---Characters that show one shade above another.
---@param picture tensorops.GridPicture
---@param pen tensorops.Pen
---@param upper tensorops.Shade
---@param lower tensorops.Shade
---@param count integer
---@return string
local function paint(picture, pen, upper, lower, count)
  local shade = upper or lower
  if not shade then
    return (" "):rep(count)
  elseif not pen.has_colour then
    local ramp = RAMPS[picture.rows.name and picture.palette or "heights"]
    ramp = picture.palette == "counts" and not picture.scale and RAMPS.solid or ramp
    return (NOT_FINITE[shade] or colours.step(ramp, shade)):rep(count)
  end
  local behind = upper and lower and colours.numbered(picture.palette, lower) or nil
  local blocks = (upper and "▀" or "▄"):rep(count)
  return pen:painted(blocks, colours.numbered(picture.palette, shade), behind)
end

---One line of cells. Without colour, a vector's one row is a line of heights.
---@param picture tensorops.GridPicture
---@param pen tensorops.Pen
---@param line integer From 0.
---@return string
local function cells_in(picture, pen, line)
  local rows, columns, parts = picture.rows, picture.columns, {}
  local upper = math.floor(2 * line / rows.cell) * columns.count
  local lower = math.floor((2 * line + 1) / rows.cell) * columns.count
  for i = 1, columns.count do
    local shades = picture.shades
    parts[i] = paint(picture, pen, shades[upper + i], shades[lower + i] or false, columns.cell)
  end
  return table.concat(parts)
end

---Centres each text under its tick, as far as the others and the width allow.
---@param ticks tensorops.Tick[] At columns from 0.
---@param margin integer Columns before column 0.
---@param width integer
---@return string
local function ruler(ticks, margin, width)
  local line = ""
  for _, tick in ipairs(ticks) do
    local start = margin + math.floor(tick.at) - math.floor((#tick.text - 1) / 2)
    start = math.max(math.min(start, width - #tick.text), line == "" and 0 or #line + 1)
    line = line .. (" "):rep(start - #line) .. tick.text
  end
  return label.cut(line, width)
end

---Writes each text downward from its tick.
---@param ticks tensorops.Tick[] At columns from 0, and at least two apart.
---@param margin integer Columns before column 0.
---@return string
local function hanging(ticks, margin)
  local lines = {}
  for _, tick in ipairs(ticks) do
    for i, character in ipairs(label.characters(tick.text)) do
      local line = lines[i] or ""
      lines[i] = line .. (" "):rep(margin + math.floor(tick.at) - label.width(line)) .. character
    end
  end
  return table.concat(lines, "\n")
end

---@param picture tensorops.GridPicture
---@param pen tensorops.Pen
---@param margin integer
---@param lines string[]
local function add_legend(picture, pen, margin, lines)
  local indent = (" "):rep(margin)
  if picture.scale or #picture.keys > 0 then
    lines[#lines + 1] = ""
  end
  if picture.scale then
    local width, parts, ticks = math.min(SCALE_WIDTH, pen.columns - margin), {}, {}
    for i = 1, width do
      parts[i] = paint(picture, pen, (i - 0.5) / width, (i - 0.5) / width, 1)
    end
    for i, tick in ipairs(grid.spaced(picture.scale, width - 1)) do
      ticks[i] = { at = tick.at * (width - 1) + 0.5, text = tick.text }
    end
    lines[#lines + 1] = indent .. table.concat(parts)
    lines[#lines + 1] = ruler(ticks, margin, pen.columns)
  end
  local used = math.huge
  for _, key in ipairs(picture.keys) do
    local text = ("%s %s   "):format(paint(picture, pen, key.shade, key.shade, 2), key.text)
    if used + #key.text + 3 > pen.columns then
      lines[#lines + 1], used = indent, margin
    end
    lines[#lines], used = lines[#lines] .. text, used + #key.text + 6
  end
end

---@param picture tensorops.GridPicture
---@param pen tensorops.Pen
---@return string[]
local function draw(picture, pen)
  local rows, columns = picture.rows, picture.columns
  local row_ticks, gutter = {}, 0
  for _, tick in ipairs(grid.ticks(rows, rows.cell > 2 and 4 or 6)) do
    row_ticks[math.ceil(tick.at / 2) - 1] = tick.text
    gutter = math.max(gutter, label.width(tick.text) + 1)
  end
  local indent, width = (" "):rep(gutter), columns.count * columns.cell
  local lines = { indent .. pen:faint("┌" .. ("─"):rep(width) .. "┐") }
  for line = 0, rows.name and math.ceil(rows.count * rows.cell / 2) - 1 or 0 do
    local tick = row_ticks[line]
    local left = tick
        and (" "):rep(gutter - label.width(tick) - 1) .. tick .. " " .. pen:faint("┤")
      or indent .. pen:faint("│")
    lines[#lines + 1] = left .. cells_in(picture, pen, line) .. pen:faint("│")
  end

  local ticks, edge = grid.ticks(columns, columns.size <= 100 and 4 or 7), {}
  for i = 1, width do
    edge[i] = "─"
  end
  for _, tick in ipairs(ticks) do
    edge[math.min(math.floor(tick.at) + 1, width)] = "┬"
  end
  lines[#lines + 1] = indent .. pen:faint("└" .. table.concat(edge) .. "┘")
  lines[#lines + 1] = columns.labels and hanging(ticks, gutter + 1)
    or ruler(ticks, gutter + 1, pen.columns)
  add_legend(picture, pen, gutter + 1, lines)
  return lines
end

return draw
