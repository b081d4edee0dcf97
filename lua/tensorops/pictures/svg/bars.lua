-- A histogram, as upright bars.
local colours = require("tensorops.pictures.colours")
local numbers = require("tensorops.pictures.numbers")

local WIDTH, HEIGHT, TOP, WIDEST_BAR, LOWEST_BAR = 560, 240, 14, 56, 1.5
local GUIDE = 'stroke="currentColor" stroke-opacity=".12"'

---Writes lengths below the bars: under a bar of one length, and otherwise where each bar starts.
---@param bars tensorops.Bar[]
---@param page tensorops.Canvas
---@param left number
---@param pitch number
---@return number right Where the last text ends.
local function add_lengths(bars, page, left, pitch)
  local span, last = bars[1].to - bars[1].from + 1, bars[#bars]
  local is_even = last.to - last.from + 1 == span
  -- Lengths that lie close together, far from 0, need all their digits.
  local function written(length)
    return is_even and last.to > 100 * span and numbers.grouped(length) or numbers.brief(length)
  end
  local text_width = (math.max(#written(last.from), is_even and 0 or 5) + 1.5) * page.CHARACTER
  local every, right = math.max(text_width / pitch, 1), 0
  for i, bar in ipairs(bars) do
    local is_round = bar.from % numbers.round_step(every * span) == 0
    if is_even and (is_round or every == 1) or not is_even and (i - 1) % math.ceil(every) == 0 then
      local x = left + (i - (last.from == last.to and 0.5 or 1)) * pitch
      page:rule(x, TOP + HEIGHT, 0, 4)
      page:caption(x, TOP + HEIGHT + 14, written(bar.from), "middle")
      right = x + text_width / 2
    end
  end
  return right
end

---@param picture tensorops.BarsPicture
---@param page tensorops.Canvas
---@return number width
---@return number height
local function draw(picture, page)
  local bars, most = picture.bars, 0
  for _, bar in ipairs(bars) do
    most = math.max(most, bar.count)
  end
  local pitch = math.min(math.floor(WIDTH / #bars), WIDEST_BAR)
  local width, base = pitch * #bars, TOP + HEIGHT
  local left = 28 + math.ceil(math.min(#tostring(most), 4) * page.CHARACTER)

  for count = 0, most, numbers.round_step(math.max(most / 8, 1)) do
    local y = base - HEIGHT * count / most
    page:rule(left, y, width, 0, count > 0 and GUIDE or nil)
    page:caption(left - 8, y, numbers.brief(count, most), "end")
  end
  local has_room_for_counts = #numbers.grouped(most) * page.CHARACTER < pitch + 4
  for i, bar in ipairs(bars) do
    if bar.count > 0 then
      local x, height = left + (i - 1) * pitch, math.max(HEIGHT * bar.count / most, LOWEST_BAR)
      page:rect(x + 1, base - height, pitch - 1, height, page.fill(colours.ACCENT))
      if has_room_for_counts then
        local style = 'font-size="10" text-anchor="middle"'
        page:text(x + pitch / 2, base - height - 4, numbers.grouped(bar.count), style)
      end
    end
  end
  local right = add_lengths(bars, page, left, pitch)
  page:side_caption(TOP + HEIGHT / 2, picture.counted)
  page:caption(left + width / 2, base + 32, "length", "middle")
  return math.max(left + width, right), base + 36
end

return draw
