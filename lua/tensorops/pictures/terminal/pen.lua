-- Writes for one terminal: its size, and its styles, which do nothing where there is no colour.
local screen = require("tensorops.screen")

local pen = {}

local LEAST_COLUMNS = 24

---@class tensorops.Pen
---@field columns integer
---@field lines integer
---@field has_colour boolean
local Pen = {}
Pen.__index = Pen

---@param columns integer
---@param lines integer
---@param has_colour boolean
---@return tensorops.Pen
function pen.new(columns, lines, has_colour)
  local fields =
    { columns = math.max(columns, LEAST_COLUMNS), lines = lines, has_colour = has_colour }
  return setmetatable(fields, Pen)
end

---For standard output.
---@return tensorops.Pen
function pen.of_output()
  local columns, lines = screen.size(screen.STDOUT)
  return pen.new(columns, lines, screen.has_colour(screen.STDOUT))
end

---@param code string
---@param text string
---@return string
function Pen:styled(code, text)
  return self.has_colour and text ~= "" and ("\27[%sm%s\27[0m"):format(code, text) or text
end

---@param text string
---@return string
function Pen:bold(text)
  return self:styled("1", text)
end

---@param text string
---@return string
function Pen:faint(text)
  return self:styled("2", text)
end

---@param text string
---@param ink integer One of the terminal's 256 colours.
---@param paper? integer
---@return string
function Pen:painted(text, ink, paper)
  return self:styled("38;5;" .. ink .. (paper and ";48;5;" .. paper or ""), text)
end

return pen
