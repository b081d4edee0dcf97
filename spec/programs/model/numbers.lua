-- The elements of each dtype, as Lua numbers. A boolean is 0 or 1, and a complex one is { re, im }.
local array = require("spec.support.array")
local ffi = require("ffi")

local numbers = {}

numbers.ALL = array.DTYPES
numbers.REAL = { unpack(array.DTYPES, 1, 10) }
numbers.SIGNED = { "int8", "int16", "int32", "int64", unpack(array.DTYPES, 7) }
numbers.FLOATS = { unpack(array.DTYPES, 7, 10) }

-- stylua: ignore
numbers.RANGES = {
  bool = { 0, 1 }, int8 = { -128, 127 }, uint8 = { 0, 255 }, int16 = { -2 ^ 15, 2 ^ 15 - 1 },
  int32 = { -2 ^ 31, 2 ^ 31 - 1 }, int64 = { -2 ^ 63, 2 ^ 63 },
}
numbers.PARTS = { complex64 = "float32", complex128 = "float64" }

local Complex = {}

function numbers.complex(re, im)
  return setmetatable({ re = re, im = im }, Complex)
end

function numbers.parts(z)
  if type(z) == "number" then
    return z, 0
  end
  return z.re, z.im
end

function Complex.__add(y, z)
  local a, b = numbers.parts(y)
  local c, d = numbers.parts(z)
  return numbers.complex(a + c, b + d)
end

function Complex.__mul(y, z)
  local a, b = numbers.parts(y)
  local c, d = numbers.parts(z)
  return numbers.complex(a * c - b * d, a * d + b * c)
end

function Complex.__unm(z)
  return numbers.complex(-z.re, -z.im)
end

function Complex.__sub(y, z)
  return y + -z
end

function Complex.__div(z, real)
  return numbers.complex(z.re / real, z.im / real)
end

function Complex.__eq(y, z)
  return y.re == z.re and y.im == z.im
end

function numbers.bit(condition)
  return condition and 1 or 0
end

function numbers.is_true(z)
  local re, im = numbers.parts(z)
  return re ~= 0 or im ~= 0
end

function numbers.round_to_even(x)
  local below = math.floor(x)
  return (x - below > 0.5 or x - below == 0.5 and below % 2 == 1) and below + 1 or below
end

local function narrow_float(digits, least_exponent, largest)
  return function(x)
    local _, exponent = math.frexp(x)
    local unit = 2 ^ (math.max(exponent, least_exponent) - digits)
    local rounded = numbers.round_to_even(x / unit) * unit
    return math.abs(rounded) > largest and x * math.huge or rounded
  end
end

local single = ffi.new("float[1]")

-- Each makes a dtype's element of the exact result of an op.
local STORE = {
  float16 = narrow_float(11, -13, 65504),
  bfloat16 = narrow_float(8, -125, 255 * 2 ^ 120),
}

function STORE.bool(z)
  return numbers.bit(numbers.is_true(z))
end

function STORE.float32(x)
  single[0] = x
  return single[0]
end

function STORE.float64(x)
  return x
end
STORE.int64 = STORE.float64

for _, dtype in ipairs({ "int8", "uint8", "int16", "int32" }) do
  local low, high = unpack(numbers.RANGES[dtype])
  STORE[dtype] = function(x)
    return (x - low) % (high - low + 1) + low
  end
end

for dtype, part in pairs(numbers.PARTS) do
  STORE[dtype] = function(z)
    local re, im = numbers.parts(z)
    return numbers.complex(STORE[part](re), STORE[part](im))
  end
end

function numbers.store(z, dtype)
  return STORE[dtype](z)
end

-- What astype makes of an element, before it is stored.
function numbers.convert(z, from, to)
  if to == "bool" or numbers.PARTS[to] then
    return z
  end
  local x, range = numbers.parts(z), numbers.RANGES[to]
  if not range or numbers.RANGES[from] then
    return x
  end
  return x ~= x and 0 or math.max(range[1], math.min(range[2], (math.modf(x))))
end

local RANK = {}
for rank, dtype in ipairs(array.DTYPES) do
  RANK[dtype] = rank
end
local WIDER_THAN_BOTH = {
  ["int8 uint8"] = "int16",
  ["float16 bfloat16"] = "float32",
  ["float64 complex64"] = "complex128",
}

function numbers.promote(a, b)
  if RANK[a] > RANK[b] then
    a, b = b, a
  end
  return WIDER_THAN_BOTH[a .. " " .. b] or b
end

function numbers.sum_dtype(dtype)
  return numbers.RANGES[dtype] and "int64" or dtype
end

function numbers.fraction_dtype(dtype)
  return numbers.RANGES[dtype] and "float64" or dtype
end

-- Sums and products of tame numbers are exact in float32, and so the same in any order.
function numbers.is_tame(z)
  local re, im = numbers.parts(z)
  return math.abs(re) <= 12 and math.abs(im) <= 12 and re % 0.5 == 0 and im % 0.5 == 0
end

local function draw_tame(random, dtype)
  local range = numbers.RANGES[dtype]
  if range then
    return random:integer(math.max(range[1], -4), math.min(range[2], 4))
  end
  return random:integer(-8, 8) / 2
end

local SPECIAL = { 0, 0 / 0, math.huge, -math.huge }

local function draw_wild(random, dtype)
  local range, sign = numbers.RANGES[dtype], random:pick({ -1, 1 })
  if range then
    local size = math.floor(2 ^ (random:fraction() * math.min(52, 8 * array.ELEMENT_BYTES[dtype])))
    return math.max(range[1], math.min(range[2], sign * (size - 1)))
  end
  return random:fraction() < 0.1 and random:pick(SPECIAL)
    or sign * 2 ^ (30 * random:fraction() - 15)
end

function numbers.draw(random, dtype, is_wild)
  if numbers.PARTS[dtype] then
    return numbers.complex(draw_tame(random, dtype), draw_tame(random, dtype))
  end
  return STORE[dtype]((is_wild and draw_wild or draw_tame)(random, dtype))
end

return numbers
