-- The colour of each shade.
local colours = {}

---Red, green and blue, each from 0 to 255.
---@alias tensorops.Colour integer[]

-- "values" grows steadily lighter, so it reads in grey too. "counts" keeps to middling brightness,
-- so that a lone cell shows on white and on black.
local PALETTES = {
  values = {
    { 46, 22, 96 },
    { 44, 80, 152 },
    { 28, 140, 156 },
    { 88, 196, 112 },
    { 250, 232, 72 },
  },
  counts = { { 48, 136, 240 }, { 160, 84, 224 }, { 236, 72, 112 }, { 250, 160, 16 } },
}

local NOT_FINITE = { nan = { 160, 160, 160 }, inf = { 240, 48, 48 }, ["-inf"] = { 255, 128, 224 } }

local LEVELS = 63

---@param palette "values"|"counts"
---@param shade number|string
---@return tensorops.Colour
function colours.of(palette, shade)
  if type(shade) == "string" then
    return NOT_FINITE[shade]
  end
  local stops = PALETTES[palette]
  local place = 1 + math.floor(shade * LEVELS + 0.5) / LEVELS * (#stops - 1)
  local below, above, colour = stops[math.floor(place)], stops[math.ceil(place)], {}
  for i = 1, 3 do
    colour[i] = math.floor(below[i] + (above[i] - below[i]) * (place % 1) + 0.5)
  end
  return colour
end

-- The like among a terminal's 256. The nearest to each would not come in even steps.
local NUMBERED = {
  values = { 17, 19, 25, 31, 37, 42, 78, 113, 149, 185, 227 },
  counts = { 33, 69, 99, 135, 170, 169, 204, 203, 208, 214 },
}
local NUMBERED_NOT_FINITE = { nan = 247, inf = 196, ["-inf"] = 213 }

---The item of a list that a shade from 0 to 1 falls on.
---@generic V
---@param ramp V[]
---@param shade any
---@return V
function colours.step(ramp, shade)
  return ramp[math.min(math.floor(shade * #ramp) + 1, #ramp)]
end

---@param palette "values"|"counts"
---@param shade number|string
---@return integer
function colours.numbered(palette, shade)
  return NUMBERED_NOT_FINITE[shade] or colours.step(NUMBERED[palette], shade)
end

---Of bars, and of the nodes of a tree.
colours.ACCENT, colours.NUMBERED_ACCENT = PALETTES.counts[1], NUMBERED.counts[1]

return colours
