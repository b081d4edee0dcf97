-- Sorting by comparison, over lists of Lua numbers or int64 cdata. Positions count from 0.
local array = require("spec.support.array")
local ffi = require("ffi")

local order = {}

local C_TYPES = {
  bool = "uint8_t",
  int8 = "int8_t",
  uint8 = "uint8_t",
  int16 = "int16_t",
  int32 = "int32_t",
  int64 = "int64_t",
  float16 = "uint16_t",
  bfloat16 = "uint16_t",
  float32 = "float",
  float64 = "double",
}

order.DTYPES = { unpack(array.DTYPES, 1, 10) }

local FRACTION_BITS = { float16 = 10, bfloat16 = 7 }

local function from_16_bits(bits, fraction_bits)
  local one, top = 2 ^ fraction_bits, 2 ^ (15 - fraction_bits) - 1
  local exponent, fraction = math.floor(bits % 2 ^ 15 / one), bits % one / one
  local size = exponent == top and (fraction == 0 and math.huge or 0 / 0)
    or (fraction + math.min(exponent, 1)) * 2 ^ (math.max(exponent, 1) - (top - 1) / 2)
  return bits >= 2 ^ 15 and -size or size
end

-- An array's elements, exactly.
function order.numbers(a)
  local data = ffi.cast("const " .. C_TYPES[a.dtype] .. " *", a.bytes)
  local width = array.ELEMENT_BYTES[a.dtype]
  -- LuaJIT would take a NaN with a payload for a value of another type.
  local function is_nan(i)
    local high = ffi.cast("const uint32_t *", data)[(i + 1) * width / 4 - 1] % 2 ^ 31
    return high > (width == 4 and 0x7f800000 or 0x7ff00000)
  end
  return array.list(array.product(a.shape), function(i)
    if FRACTION_BITS[a.dtype] then
      return from_16_bits(data[i], FRACTION_BITS[a.dtype])
    end
    return a.dtype:find("float") and is_nan(i) and 0 / 0 or data[i]
  end)
end

function order.precedes(a, b, descending)
  if a ~= a or b ~= b then
    return a == a
  end
  return descending and a > b or not descending and a < b
end

-- Sorts a list of positions by their numbers; equals stay in the order of the list.
function order.sort(positions, numbers, descending)
  local arrival = {}
  for i, position in ipairs(positions) do
    arrival[position] = i
  end
  table.sort(positions, function(i, j)
    local a, b = numbers[i + 1], numbers[j + 1]
    return order.precedes(a, b, descending)
      or not order.precedes(b, a, descending) and arrival[i] < arrival[j]
  end)
  return positions
end

function order.span(first, count, stride)
  return array.list(count, function(i)
    return first + i * (stride or 1)
  end)
end

-- Sorts sequences of steps that are `width` wide, and keeps the first k of each. Gives, for each
-- element of the result, its position among all the numbers, and that of its step in its sequence.
function order.within(numbers, lengths, width, descending, k)
  local positions, ids, read, written = {}, {}, 0, 0
  for _, length in ipairs(lengths) do
    local kept = math.min(length, k or length)
    for lane = 0, kept > 0 and width - 1 or -1 do
      local sorted = order.sort(order.span(read + lane, length, width), numbers, descending)
      for i = 0, kept - 1 do
        positions[written + i * width + lane + 1] = sorted[i + 1]
        ids[written + i * width + lane + 1] = (sorted[i + 1] - read - lane) / width
      end
    end
    read, written = read + length * width, written + kept * width
  end
  return positions, ids
end

-- Of sorted positions: the first of each run of equals, each run's length, and each position's run.
function order.runs(positions, numbers)
  local firsts, lengths, runs = {}, {}, {}
  for i, position in ipairs(positions) do
    if i == 1 or order.precedes(numbers[positions[i - 1] + 1], numbers[position + 1]) then
      firsts[#firsts + 1], lengths[#firsts + 1] = position, 0
    end
    lengths[#firsts], runs[position + 1] = lengths[#firsts] + 1, #firsts - 1
  end
  return firsts, lengths, runs
end

-- The elements of an array at flat positions, as a vector by default.
function order.pick(a, positions, shape)
  local width, elements = array.ELEMENT_BYTES[a.dtype], {}
  for i, position in ipairs(positions) do
    elements[i] = a.bytes:sub(position * width + 1, (position + 1) * width)
  end
  return array.new(a.dtype, shape or { #positions }, table.concat(elements))
end

-- An array of random bits with many repeats: it draws on `distinct` elements and on both zeros.
function order.sample(random, dtype, shape, distinct)
  local width = array.ELEMENT_BYTES[dtype]
  local zeros = ("\0"):rep(2 * width - 1) .. (dtype == "bool" and "\0" or "\128")
  local pool = array.random(random, dtype, { distinct }).bytes .. zeros
  local positions = random:integers(array.product(shape), 0, distinct + 1)
  return order.pick(array.new(dtype, { distinct + 2 }, pool), positions, shape)
end

return order
