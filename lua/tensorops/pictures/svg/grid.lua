-- A grid with its axes, and its legend below.
local colours = require("tensorops.pictures.colours")
local grid = require("tensorops.pictures.grid")
local label = require("tensorops.pictures.label")
local numbers = require("tensorops.pictures.numbers")
local words = require("tensorops.words")

local TICK, SCALE_WIDTH, SCALE_STEPS, SWATCH = 4, 320, 64, 12
local VALUE_CHARACTER = 6.2
local MOST_RINGS, RING_RADIUS = 20, 6

---@param picture tensorops.GridPicture
---@param cell integer From 1.
---@return number x
---@return number y
local function middle_of(picture, cell)
  local columns = picture.columns
  local row, column = math.floor((cell - 1) / columns.count), (cell - 1) % columns.count
  return (column + 0.5) * columns.cell, (row + 0.5) * picture.rows.cell
end

---One path for each colour, made of the runs of cells that have it.
---@param picture tensorops.GridPicture
---@param page tensorops.Canvas
---@param left number
local function add_cells(picture, page, left)
  local columns, runs = picture.columns, {}
  for row = 0, picture.rows.count - 1 do
    local start, running = 0, nil
    for column = 0, columns.count do
      local shade = column < columns.count and picture.shades[row * columns.count + column + 1]
      local fill = shade and page.fill(colours.of(picture.palette, shade))
      if running and fill ~= running then
        runs[running] = runs[running] or {}
        table.insert(runs[running], ("M%d %dh%dv1H%d"):format(start, row, column - start, start))
      end
      start, running = fill == running and start or column, fill
    end
  end
  local group = '<g transform="translate(%g) scale(%d %d)" shape-rendering="crispEdges">'
  page:add(group, left, columns.cell, picture.rows.cell)
  for _, fill in ipairs(words.keys(runs)) do
    page:add('<path %s d="%s"/>', fill, table.concat(runs[fill]))
  end
  page:add("</g>")
end

---Rings the entries, or the cells that are not finite, if they are few and small enough to miss.
---@param picture tensorops.GridPicture
---@param page tensorops.Canvas
---@param left number
local function add_rings(picture, page, left)
  local rare = {}
  for i, shade in ipairs(picture.shades) do
    rare[#rare + 1] = (type(shade) == "string" or shade and picture.palette == "counts") and i
      or nil
  end
  if #rare <= MOST_RINGS and math.max(picture.rows.cell, picture.columns.cell) <= RING_RADIUS then
    for _, i in ipairs(rare) do
      local x, y = middle_of(picture, i)
      local ring = '<circle cx="%g" cy="%g" r="%d" fill="none" stroke="currentColor"/>'
      page:add(ring, left + x, y, RING_RADIUS)
    end
  end
end

---Writes each element in its cell, if all of them fit.
---@param picture tensorops.GridPicture
---@param page tensorops.Canvas
---@param left number
local function add_values(picture, page, left)
  local rows, columns, texts = picture.rows, picture.columns, {}
  for i, value in ipairs(picture.values or {}) do
    texts[i] = numbers.rounded(value, math.abs(value) < 1 and 2 or 3)
    if #texts[i] * VALUE_CHARACTER + 4 > columns.cell or math.min(rows.cell, columns.cell) < 20 then
      return
    end
  end
  for i, text in ipairs(texts) do
    local shade = picture.shades[i]
    local ink = type(shade) == "number" and shade < 0.55 and "#fff" or "#000"
    local x, y = middle_of(picture, i)
    page:text(
      left + x,
      y + 3.5,
      text,
      ('color="%s" font-size="10" text-anchor="middle"'):format(ink)
    )
  end
end

---@param picture tensorops.GridPicture
---@param page tensorops.Canvas
---@param left number
---@param top number
---@return number right
---@return number bottom
local function add_legend(picture, page, left, top)
  local right, x = 0, left
  local function swatch(at, width, shade)
    local fill = page.fill(colours.of(picture.palette, shade))
    page:rect(at, top + 14, width, SWATCH, fill .. ' shape-rendering="crispEdges"')
  end
  if picture.scale then
    -- Its first text is centred on its start, and may be long.
    local start = math.max(left, math.ceil(#picture.scale[1].text * page.CHARACTER / 2))
    local width = SCALE_WIDTH / SCALE_STEPS
    for step = 0, SCALE_STEPS - 1 do
      swatch(start + step * width, width, step / (SCALE_STEPS - 1))
    end
    for _, tick in ipairs(grid.spaced(picture.scale, SCALE_WIDTH / page.CHARACTER)) do
      local at = start + tick.at * (SCALE_WIDTH - 1)
      page:rule(at, top + 14 + SWATCH, 0, TICK)
      page:caption(at, top + 38, tick.text, "middle")
      right = at + #tick.text * page.CHARACTER / 2
    end
    top = top + 42
  end
  for _, key in ipairs(picture.keys) do
    swatch(x, SWATCH, key.shade)
    page:caption(x + SWATCH + 6, top + 20, key.text, "start")
    x = x + SWATCH + 22 + math.ceil(#key.text * page.CHARACTER)
  end
  return math.max(right, x), top + (#picture.keys > 0 and 14 + SWATCH or 0)
end

---@param ticks tensorops.Tick[]
---@param page tensorops.Canvas
---@return integer
local function longest_of(ticks, page)
  local longest = 0
  for _, tick in ipairs(ticks) do
    longest = math.max(longest, math.ceil(label.width(tick.text) * page.CHARACTER))
  end
  return longest
end

---Numbers lie under their ticks, and labels hang from them.
---@param columns tensorops.GridAxis
---@param page tensorops.Canvas
---@param left number
---@param top number
---@return number bottom
local function add_column_ticks(columns, page, left, top)
  local ticks = grid.ticks(columns, columns.step == 1 and 30 or 50)
  for _, tick in ipairs(ticks) do
    page:rule(left + tick.at, top, 0, TICK)
    if columns.labels then
      local style = 'transform="rotate(-90)" text-anchor="end" ' .. page.MONOSPACE
      page:text(-top - TICK - 4, left + tick.at + 4, tick.text, style)
    else
      page:caption(left + tick.at, top + 14, tick.text, "middle")
    end
  end
  return top + (columns.labels and TICK + 4 + longest_of(ticks, page) or 18)
end

---@param picture tensorops.GridPicture
---@param page tensorops.Canvas
---@return number width
---@return number height
local function draw(picture, page)
  local rows, columns = picture.rows, picture.columns
  local width, height = columns.count * columns.cell, rows.count * rows.cell
  local row_ticks = grid.ticks(rows, rows.step == 1 and 24 or 44)
  local left = rows.name and 28 + longest_of(row_ticks, page) or 1
  add_cells(picture, page, left)
  add_rings(picture, page, left)
  add_values(picture, page, left)
  page:rect(left - 0.5, -0.5, width + 1, height + 1, page.RULE)

  for _, tick in ipairs(row_ticks) do
    page:rule(left - 1, tick.at, -TICK, 0)
    if rows.labels then
      page:text(left - TICK - 4, tick.at + 4, tick.text, 'text-anchor="end" ' .. page.MONOSPACE)
    else
      page:caption(left - TICK - 4, tick.at, tick.text, "end")
    end
  end
  local below = add_column_ticks(columns, page, left, height)
  if rows.name then
    page:side_caption(height / 2, rows.name)
  end
  page:caption(left + width / 2, below + 14, columns.name or "", "middle")
  local right, bottom = add_legend(picture, page, left, below + 18)
  return math.max(left + width + 6, right), bottom
end

return draw
