-- A histogram, a bar to a line.
local colours = require("tensorops.pictures.colours")
local label = require("tensorops.pictures.label")
local numbers = require("tensorops.pictures.numbers")

local EIGHTHS = { [0] = "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" }
local LONGEST_BAR = 60

---@param picture tensorops.BarsPicture
---@param pen tensorops.Pen
---@return string[]
local function draw(picture, pen)
  local names, gutter, most = { [0] = "length" }, #"length", 0
  for i, bar in ipairs(picture.bars) do
    local from = numbers.grouped(bar.from)
    local range = bar.from < bar.to and from .. "–" .. numbers.grouped(bar.to) or from
    names[i] = label.width(range) <= pen.columns / 3 and range or numbers.brief(bar.from) .. "+"
    gutter, most = math.max(gutter, label.width(names[i])), math.max(most, bar.count)
  end
  local function name(i)
    return (" "):rep(gutter - label.width(names[i])) .. names[i]
  end

  local room = pen.columns - gutter - #numbers.grouped(most) - 3
  local longest = math.max(1, math.min(room, LONGEST_BAR))
  local lines = { label.cut(name(0) .. "  " .. picture.counted, pen.columns) }
  for i, bar in ipairs(picture.bars) do
    local eighths = math.ceil(8 * longest * bar.count / most)
    local blocks = ("█"):rep(math.floor(eighths / 8)) .. EIGHTHS[eighths % 8]
    local count = bar.count > 0 and " " .. numbers.grouped(bar.count) or ""
    lines[i + 1] = name(i)
      .. pen:faint(" │")
      .. pen:painted(blocks, colours.NUMBERED_ACCENT)
      .. count
  end
  return lines
end

return draw
