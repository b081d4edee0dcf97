local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local ffi = require("ffi")
local support = require("spec.support")

local function truth(condition)
  return condition and 1 or 0
end

-- Each works alike on Lua numbers and on tensors, or is a method and its meaning for numbers.
-- stylua: ignore
local BINARY = {
  { function(a, b) return a + b end },
  { function(a, b) return a - b end },
  { function(a, b) return a * b end },
  { function(a, b) return a % b end },
  { "floordiv", function(a, b) return math.floor(a / b) end },
  { "minimum", math.min },
  { "maximum", math.max },
  { "eq", function(a, b) return truth(a == b) end },
  { "lt", function(a, b) return truth(a < b) end },
  { "ge", function(a, b) return truth(a >= b) end },
}
local DTYPES = { "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64" }

-- Small whole numbers but zero, whose results every dtype holds.
local function operand(random, shape)
  local numbers = array.list(array.product(shape), function()
    return random:integer(1, 9) * random:pick({ -1, 1 })
  end)
  return array.of(numbers, "float64", shape)
end

local function placed(random, a, dtype, device)
  local converted = array.from_tensor(array.to_tensor(a, "cpu"):astype(dtype))
  return random:pick({ array.to_tensor, array.to_misaligned })(converted, device)
end

-- A shape, and two that broadcast to it.
local function shapes(random)
  local whole, first, second = {}, {}, {}
  for axis = 1, random:integer(0, 5) do
    local size = random:pick({ 1, 2, 3, 4, 7, 16, 33, 600 })
    whole[axis] = array.product(whole) * size <= 20000 and size or 2
    local kept = random:integer(1, 4)
    first[axis], second[axis] = kept == 1 and 1 or whole[axis], kept == 2 and 1 or whole[axis]
  end
  while second[1] == 1 do
    table.remove(second, 1)
  end
  return whole, first, second
end

local function numbers_of(a, shape)
  return array.numbers(array.to_tensor(dense.broadcast(a, shape), "cpu"))
end

ffi.cdef("double log1p(double);")

-- For each function: the reference, and a maker of arguments from a fraction and a reach.
local function around_zero(fraction, reach)
  return (2 * fraction - 1) ^ 9 * reach
end
local function positive(fraction, reach)
  return math.exp(around_zero(fraction, reach))
end
-- stylua: ignore
local FUNCTIONS = {
  exp = { math.exp, around_zero },
  tanh = { math.tanh, around_zero },
  sigmoid = { function(x) return 1 / (1 + math.exp(-x)) end, around_zero },
  sqrt = { math.sqrt, positive },
  log = { math.log, positive },
  log1p = { ffi.C.log1p, function(fraction, reach) return positive(fraction, reach) - 0.9999 end },
}

describe("elementwise ops", function()
  support.each_device(function(device)
    it("agree with Lua's arithmetic however they broadcast", function()
      local random = support.random(1)
      for _ = 1, 150 do
        local whole, first, second = shapes(random)
        local a, b, op = operand(random, first), operand(random, second), random:pick(BINARY)
        local expected, bs = numbers_of(a, whole), numbers_of(b, whole)
        for i = 1, #expected do
          expected[i] = op[#op](expected[i], bs[i])
        end
        local dtype = random:pick(DTYPES)
        local x = placed(random, a, dtype, device)
        local y = placed(random, b, random:pick({ dtype, dtype, random:pick(DTYPES) }), device)
        local result = (#op == 2 and x[op[1]] or op[1])(x, y)
        assert.same(whole, result.shape)
        assert.close(expected, result, 0)
      end
    end)

    it("broadcast across the tiles of a large job", function()
      for _, width in ipairs({ 3, 1000, 70001 }) do
        local rows, options = math.floor(300000 / width), { dtype = "int32", device = device }
        local starts = T.arange(0, rows * width, width, options):reshape({ rows, 1 })
        local expected = T.arange(0, rows * width, 1, options):reshape({ rows, width })
        assert.same_bits(expected, starts + T.arange(0, width, 1, options))
      end
    end)

    for dtype, limits in pairs({ float32 = { 2 ^ -23, 85 }, float64 = { 2 ^ -52, 700 } }) do
      it("have functions within 3 in the last place of " .. dtype, function()
        local random = support.random(2)
        for name, rule in pairs(FUNCTIONS) do
          local given = array.list(5000, function()
            return rule[2](random:fraction(), limits[2])
          end)
          local x = array.to_tensor(array.of(given, dtype), device)
          local found, worst = array.numbers(x[name](x)), 0
          for i, argument in ipairs(array.numbers(x)) do
            local expected = rule[1](argument)
            local miss = found[i] == expected and 0 or math.abs(found[i] / expected - 1)
            worst = math.max(worst, miss == miss and miss or math.huge)
          end
          assert.is_true(worst <= 3 * limits[1], name .. " errs by " .. worst / limits[1])
        end
      end)
    end

    it("reach the subnormal numbers", function()
      for dtype, least in pairs({ float32 = 2 ^ -149, float64 = 2 ^ -1074 }) do
        local x = T.tensor({ least, 8 * least }, { dtype = dtype, device = device })
        assert.close({ math.log(least), math.log(8 * least) }, x:log(), 1e-7)
        assert.same_bits(x, x:log():exp())
        assert.same_bits(x, x:log1p())
        assert.same_bits(x, x:tanh())
      end
    end)
  end)
end)
