-- Compares elementwise ops and products with what arithmetic.py gets from NumPy.
local array = require("spec.support.array")
local with_peer = require("spec.support.with_peer")

local TOLERANCES = { float16 = 4e-3, float32 = 1e-4, float64 = 1e-12 }
local COMPONENTS = { complex64 = "float32", complex128 = "float64" }

local function numbers(x)
  local a = array.from_tensor(x)
  if COMPONENTS[a.dtype] then
    a = array.new(COMPONENTS[a.dtype], { x:size(), 2 }, a.bytes)
  end
  return array.numbers(array.to_tensor(a, "cpu"):astype("float64"))
end

local function check(name, expected, actual)
  assert.same({ name, expected.dtype, expected.shape }, { name, actual.dtype, actual.shape })
  local tolerance = TOLERANCES[COMPONENTS[expected.dtype] or expected.dtype]
  if not tolerance then
    return assert.same_bits(expected, actual)
  end
  local found = numbers(actual)
  for i, wanted in ipairs(numbers(expected)) do
    local is_close = math.abs(found[i] - wanted) <= tolerance * (1 + math.abs(wanted))
    if not is_close and tostring(found[i]) ~= tostring(wanted) then
      error(("%s in %s gives %.17g, not %.17g"):format(name, actual.dtype, found[i], wanted))
    end
  end
end

describe("NumPy #peers #slow", function()
  with_peer("numpy", "arithmetic.py", function(each_case)
    it("agrees on every elementwise op", function()
      for _, case in each_case("elementwise") do
        local a, b = case.a, case.b
        local by_operator = { a = a, b = b, exponent = case.exponent, power = a ^ case.exponent }
        by_operator.add, by_operator.subtract, by_operator.negate = a + b, a - b, -a
        by_operator.multiply, by_operator.divide = a * b, a / b
        by_operator.remainder = case.remainder and a % b
        for name, expected in pairs(case) do
          check(name, expected, by_operator[name] or a[name](a, b))
        end
      end
    end)

    it("agrees on matmul", function()
      for _, case in each_case("matmul") do
        check("matmul", case.product, case.a:matmul(case.b))
      end
    end)
  end)
end)
