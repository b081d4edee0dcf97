-- Collects the elements of an SVG, a line each. Attributes are ours, and texts may be a user's.

---@class tensorops.Canvas
---@field lines string[]
local Canvas = {
  ---The width of a digit, or of any column of the monospace font, in pixels.
  CHARACTER = 7.3,
  MONOSPACE = 'font-family="ui-monospace, Menlo, Consolas, monospace"',
  FAINT = 'opacity=".72"',
  RULE = 'fill="none" stroke="currentColor" stroke-opacity=".4"',
}
Canvas.__index = Canvas

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

---@param text string With no control characters.
---@return string
function Canvas.escaped(text)
  return (text:gsub("[&<>]", ENTITIES))
end

---@param colour tensorops.Colour
---@return string
function Canvas.fill(colour)
  return ('fill="#%02x%02x%02x"'):format(colour[1], colour[2], colour[3])
end

---@param format string
---@param ... any
function Canvas:add(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

---@param x number
---@param y number Of the baseline.
---@param text string
---@param attributes string
function Canvas:text(x, y, text, attributes)
  local element = '<text x="%g" y="%g" fill="currentColor" %s>%s</text>'
  self:add(element, x, y, attributes, Canvas.escaped(text))
end

---A tick's text, or an axis's name.
---@param x number
---@param y number Of the text's middle.
---@param text string
---@param anchor "start"|"middle"|"end"
function Canvas:caption(x, y, text, anchor)
  self:text(x, y + 4, text, ('text-anchor="%s" %s'):format(anchor, Canvas.FAINT))
end

---The name of a vertical axis, at the left edge.
---@param y number
---@param text string
function Canvas:side_caption(y, text)
  self:text(-y, 10, text, 'transform="rotate(-90)" text-anchor="middle" ' .. Canvas.FAINT)
end

---@param x number
---@param y number
---@param width number
---@param height number
---@param attributes string
function Canvas:rect(x, y, width, height, attributes)
  self:add('<rect x="%g" y="%g" width="%g" height="%g" %s/>', x, y, width, height, attributes)
end

---A thin line, on whole pixels.
---@param x number
---@param y number
---@param across number
---@param down number
---@param attributes? string
function Canvas:rule(x, y, across, down, attributes)
  local element = '<path d="M%g %gl%g %g" %s/>'
  self:add(
    element,
    math.floor(x) + 0.5,
    math.floor(y) + 0.5,
    across,
    down,
    attributes or Canvas.RULE
  )
end

---Adds what another canvas holds, moved.
---@param x number
---@param y number
---@param other tensorops.Canvas
function Canvas:group(x, y, other)
  self:add('<g transform="translate(%g %g)">', x, y)
  table.move(other.lines, 1, #other.lines, #self.lines + 1, self.lines)
  self:add("</g>")
end

---@return tensorops.Canvas
return function()
  return setmetatable({ lines = {} }, Canvas)
end
