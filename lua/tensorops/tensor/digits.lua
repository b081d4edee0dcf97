-- Writes a run of elements as NumPy does: the fewest digits that tell each from its neighbours in
-- its dtype, at most eight after the point, and all of one width with the points in line.
local words = require("tensorops.words")

local digits = {}

local MOST_DECIMALS = 8

---@class tensorops.Precision
---@field bits integer Of the significand.
---@field least_exponent integer Of a normal number, as `math.frexp` counts.

---@type table<string, tensorops.Precision>
local PRECISIONS = {
  float16 = { bits = 11, least_exponent = -13 },
  bfloat16 = { bits = 8, least_exponent = -125 },
  float32 = { bits = 24, least_exponent = -125 },
  float64 = { bits = 53, least_exponent = -1021 },
}
PRECISIONS.complex64, PRECISIONS.complex128 = PRECISIONS.float32, PRECISIONS.float64

---@param number number
---@return boolean
local function is_finite(number)
  return math.abs(number) < math.huge
end
digits.is_finite = is_finite

---The fewest decimals with which a conversion, "e" or "f", writes a number so that it reads back.
---@param number number
---@param conversion string
---@param precision tensorops.Precision
---@return integer
local function decimals_needed(number, conversion, precision)
  local exponent = math.max(select(2, math.frexp(number)), precision.least_exponent)
  local half_step = 2 ^ (exponent - precision.bits - 1)
  for decimals = 0, MOST_DECIMALS - 1 do
    local read = tonumber(("%." .. decimals .. conversion):format(number))
    if read == number or math.abs(read - number) < half_step then
      return decimals
    end
  end
  local fraction = ("%." .. MOST_DECIMALS .. conversion):format(number):match("%.(%d-)0*%f[%D]")
  return #fraction
end

---@param numbers number[]
---@return boolean
local function needs_exponents(numbers)
  local least, most = math.huge, 0
  for _, number in ipairs(numbers) do
    if number ~= 0 and is_finite(number) then
      least, most = math.min(least, math.abs(number)), math.max(most, math.abs(number))
    end
  end
  return most >= 1e8 or least < 1e-4 or most / least > 1000
end

---@param texts string[]
---@return string[]
local function right_aligned(texts)
  local width = 0
  for _, text in ipairs(texts) do
    width = math.max(width, #text)
  end
  for i, text in ipairs(texts) do
    texts[i] = (" "):rep(width - #text) .. text
  end
  return texts
end

---@param numbers number[]
---@param precision tensorops.Precision
---@param sign string "+" to write one on every number, or "".
---@return string[]
local function floats(numbers, precision, sign)
  local conversion = needs_exponents(numbers) and "e" or "f"
  local needed, most, has_long_exponent = {}, 0, false
  for i, number in ipairs(numbers) do
    needed[i] = is_finite(number) and decimals_needed(number, conversion, precision) or 0
    most = math.max(most, needed[i])
    has_long_exponent = has_long_exponent or ("%e"):format(number):find("e.%d%d%d") ~= nil
  end
  local texts = {}
  for i, number in ipairs(numbers) do
    if is_finite(number) then
      local decimals = conversion == "e" and most or needed[i]
      local text = ("%#" .. sign .. "." .. decimals .. conversion):format(number)
      text = has_long_exponent and text:gsub("(e.)(%d%d)$", "%10%2") or text
      texts[i] = text .. (" "):rep(most - decimals)
    else
      texts[i] = (number < 0 and "" or sign) .. tostring(number)
    end
  end
  return right_aligned(texts)
end

---@param values any[]
---@param precision tensorops.Precision
---@return string[]
local function complexes(values, precision)
  local reals, imaginaries = {}, {}
  for i, value in ipairs(values) do
    reals[i], imaginaries[i] = value.re, value.im
  end
  local texts, ends = floats(reals, precision, ""), floats(imaginaries, precision, "+")
  for i, text in ipairs(texts) do
    texts[i] = text .. ends[i]:gsub(" *$", "i%0", 1)
  end
  return texts
end

---The text of each element.
---@param values any[]
---@param dtype tensorops.Dtype
---@return string[]
function digits.aligned(values, dtype)
  if dtype:find("complex") then
    return complexes(values, PRECISIONS[dtype])
  elseif PRECISIONS[dtype] then
    return floats(values, PRECISIONS[dtype], "")
  end
  local texts = {}
  for i, value in ipairs(values) do
    texts[i] = words.number(value)
  end
  return right_aligned(texts)
end

return digits
