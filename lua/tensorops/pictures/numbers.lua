-- Round numbers for axes, and numbers as a reader wants them.
local words = require("tensorops.words")

local numbers = {}

local PREFIXES = { "k", "M", "G", "T", "P", "E" }

---The least of 1, 2, 5, 10, 20 and so on, or of their tenths and hundredths, that reaches `least`.
---@param least number
---@return number
function numbers.round_step(least)
  local power = 10 ^ math.floor(math.log10(least))
  for _, factor in ipairs({ 1, 2, 5 }) do
    if factor * power >= least then
      return factor * power
    end
  end
  return 10 * power
end

---"1,048,576".
---@param count integer
---@return string
function numbers.grouped(count)
  return (words.number(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

---"1 node", "1,024 nodes".
---@param count integer
---@param noun string
---@param plural? string
---@return string
function numbers.counted(count, noun, plural)
  return numbers.grouped(count) .. " " .. (count == 1 and noun or plural or noun .. "s")
end

---"5000", "20k", "1.5M".
---@param count number
---@param largest? number Of those beside it, so that "8000" does not come before "10k".
---@return string
function numbers.brief(count, largest)
  if count < 1000 or (largest or count) < 10000 then
    return words.number(count)
  end
  local thousands = math.floor(math.log10(count) / 3)
  return numbers.rounded(count / 1000 ^ thousands, 3) .. PREFIXES[thousands]
end

---A measured number: whole if it is short, and otherwise to some significant digits.
---@param number number
---@param digits integer
---@return string
function numbers.rounded(number, digits)
  local size = math.abs(number)
  if size < 1e9 and (number % 1 == 0 or size >= 10 ^ digits - 0.5) then
    return ("%d"):format(math.floor(number + 0.5))
  end
  return ("%." .. digits .. "g"):format(number)
end

---Significant digits enough to tell apart the numbers between two.
---@param low number
---@param high number
---@return integer
function numbers.digits_between(low, high)
  local size = math.max(math.abs(low), math.abs(high))
  local shared = low < high and math.floor(math.log10(size / (high - low))) or 3
  return math.max(3, math.min(shared + 3, 17))
end

return numbers
