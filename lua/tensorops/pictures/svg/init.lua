-- Draws a picture as an SVG document.
local canvas = require("tensorops.pictures.svg.canvas")
local describe = require("tensorops.pictures.describe")
local label = require("tensorops.pictures.label")

---Each draws from (0, 0), and gives the width and the height that it took.
---@type table<string, fun(picture: any, page: tensorops.Canvas): number, number>
local RENDERERS = {
  grid = require("tensorops.pictures.svg.grid"),
  bars = require("tensorops.pictures.svg.bars"),
  tree = require("tensorops.pictures.svg.tree"),
  blank = function()
    return 0, 0
  end,
}

---In pixels.
---@type tensorops.Room
local ROOM = {
  width = 600,
  height = 600,
  least_width = 3,
  least_height = 3,
  largest = 48,
  labels = { pitch = 14, rows = 100, columns = 100, longest = 24, margin = 0 },
  bars = 40,
  nodes = 200,
  depth = 32,
}

local MARGIN, LINE, LEAST_WIDTH, TITLE_CHARACTER = 20, 18, 400, 8.8

-- The picture brings its own paper, so it reads on any page; it follows a dark theme where it can.
local STYLE = "<style>@media (prefers-color-scheme: dark) { svg { color: #e6edf3 } "
  .. ".paper { fill: #161b22; stroke: #3d444d } }</style>"
local OPENING = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" role="img" '
  .. 'viewBox="0 0 %d %d" font-family="system-ui, sans-serif" font-size="12" color="#1f2328">'

---@param value any
---@param options? tensorops.PictureOptions
---@return string[] lines
local function draw(value, options)
  local picture, figure, heading = describe(value, options, ROOM), canvas(), canvas()
  local width, height = RENDERERS[picture.kind](picture, figure)
  width = math.max(width, LEAST_WIDTH, math.min(label.width(picture.title), 75) * TITLE_CHARACTER)

  local y = MARGIN - 6
  for _, line in ipairs(label.wrap(picture.title, width / TITLE_CHARACTER + 0.5)) do
    y = y + LINE
    heading:text(MARGIN, y, line, 'font-size="14" font-weight="600"')
  end
  for _, note in ipairs(picture.notes) do
    for _, line in ipairs(label.wrap(note, width / heading.CHARACTER)) do
      y = y + LINE
      heading:text(MARGIN, y, line, heading.FAINT)
    end
  end
  y = y + (height > 0 and LINE or 0)

  width, height = math.ceil(width + 2 * MARGIN), math.ceil(y + height + MARGIN)
  local page = canvas()
  page:add(OPENING, width, height, width, height)
  page:add("<title>%s</title>", page.escaped(picture.title))
  page:add(STYLE)
  page:rect(0.5, 0.5, width - 1, height - 1, 'class="paper" rx="8" fill="#fff" stroke="#d1d9e0"')
  page:group(0, 0, heading)
  page:group(MARGIN, y, figure)
  page:add("</svg>")
  return page.lines
end

return draw
