local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local support = require("spec.support")

local INF, NAN = math.huge, 0 / 0
local MINUS_ZERO = -1 / INF
local INTEGERS = { "int8", "uint8", "int16", "int32", "int64" }
local FLOATS = { "float16", "bfloat16", "float32", "float64" }

local function complex(real, imag)
  return ffi.new("complex", real, imag)
end

-- As text, so that NaN equals NaN and the sign of a zero counts.
local function check(expected, x)
  assert.equal(#expected, #x)
  for i, found in ipairs(x:to_table()) do
    assert.equal(tostring(expected[i]), tostring(found))
  end
end

describe("elementwise ops", function()
  support.each_device(function(device, tensor)
    it("have operators, with the tensor on either side", function()
      local x = tensor({ 1, 2, 4 })
      check({ 11, 22, 34 }, x + tensor({ 10, 20, 30 }))
      check({ 9, 8, 6 }, 10 - x)
      check({ 3, 0, -4 }, { 3, 0, -1 } * x)
      check({ 2, 1, 0.5 }, 2LL / x)
      check({ 1, 2, 1 }, x % 3)
      check({ 1, 4, 16 }, x ^ 2)
      check({ 2, 4, 16 }, (2 ^ x):round())
      check({ 3, 0.5 }, tensor({ 9, 0.25 }) ^ 0.5)
      check({ -1, -2, -4 }, -x)
    end)

    it("broadcast, and keep axes of size 0 and 1", function()
      local sums = tensor({ { 1 }, { 2 } }) + tensor({ 10, 20, 30 })
      assert.same({ { 11, 21, 31 }, { 12, 22, 32 } }, sums:to_table())
      assert.same({ { { 6 } } }, (tensor({ { { 2 } } }) * tensor(3)):to_table())
      assert.equal(5, (tensor(2) + 3):item())
      local none = T.zeros({ 0, 1 }, { dtype = "int32", device = device })
      assert.same({ 0, 3 }, none:floordiv(tensor({ 1, 0, 3 }, "int32")).shape)
      assert.same({ 0, 1 }, none:exp().shape)
    end)

    it("promote dtypes as PyTorch does", function()
      for _, case in ipairs({
        { "bool", "int8", "int8" },
        { "int8", "uint8", "int16" },
        { "uint8", "int32", "int32" },
        { "int64", "float16", "float16" },
        { "float16", "bfloat16", "float32" },
        { "bfloat16", "float64", "float64" },
        { "int64", "complex64", "complex64" },
        { "float64", "complex64", "complex128" },
      }) do
        local a, b, sum = tensor({ 1 }, case[1]), tensor({ 2 }, case[2]), tensor({ 3 }, case[3])
        assert.same_bits(sum, a + b)
        assert.same_bits(sum, b + a)
      end
    end)

    it("let numbers and tables adopt the tensor's dtype", function()
      local ids, halves = tensor({ 3 }, "int16"), tensor({ 3 }, "float16")
      assert.same_bits(tensor({ 6 }, "int16"), ids * 2)
      assert.same_bits(tensor({ 6 }, "int16"), ids * { 2 })
      assert.same_bits(tensor({ 1.5 }), ids * 0.5)
      assert.same_bits(tensor({ 1.5 }), ids * { 0.5 })
      assert.same_bits(tensor({ 1.5 }), ids / 2)
      assert.same_bits(tensor({ 1 }), ids / ids)
      assert.same_bits(tensor({ 2 }), (ids + 1):sqrt())
      assert.same_bits(tensor({ 1.5 }, "float16"), halves * 0.5)
      assert.same_bits(tensor({ 1.5 }, "float16"), halves * { 0.5 })
      assert.same_bits(tensor({ complex(0, 3) }, "complex64"), halves * complex(0, 1))
      assert.same_bits(tensor({ 2, 1 }, "int64"), tensor({ true, false }) + 1)
      assert.same_bits(tensor({ true, true }), tensor({ true, false }) + true)
    end)

    it("keep integers over 2^53 exact, and wrap", function()
      local big = tensor({ 9007199254740993LL }, "int64")
      assert.is_true((big + 2)[0] == 9007199254740995LL)
      assert.is_true(big:floordiv(1)[0] == 9007199254740993LL)
      check({ false }, big:eq(9007199254740992LL))
      assert.is_true((tensor({ 3 }, "int64") ^ 39)[0] == 4052555153018976267LL)
      check({ -128, -127 }, tensor({ 127, -128 }, "int8") + 1)
      check({ 255, 0 }, -tensor({ 1, 0 }, "uint8"))
      check({ -128, 5 }, tensor({ -128, -5 }, "int8"):abs())
    end)

    it("round a quotient down, and give a remainder the divisor's sign", function()
      for _, dtype in ipairs({ "int8", "int64", "float16", "float64" }) do
        local a, b = tensor({ 7, -7, 7, -7 }, dtype), tensor({ 2, 2, -2, -2 }, dtype)
        check({ 3, -4, -4, 3 }, a:floordiv(b))
        check({ 1, 1, -1, -1 }, a % b)
      end
      assert.same_bits(tensor({ 1, 0 }, "int8"), tensor({ true, false }):floordiv({ true }))
      check({ 9 }, tensor({ 1 }):floordiv(0.1))
      check({ INF, NAN }, tensor({ 1, 0 }):floordiv(0))
      check({ -2, 0 }, tensor({ -2 ^ 31, 2 ^ 31 - 2 }, "int32"):floordiv(2 ^ 31 - 1))
      for dtype, least in pairs({ int32 = -2 ^ 31, int64 = -2 ^ 63 }) do
        assert.same_bits(tensor({ least }, dtype), tensor({ least }, dtype):floordiv({ -1 }))
        check({ 0 }, tensor({ least }, dtype) % -1)
        check({ 1, -1, 0, 0 }, tensor({ least, 1, 0, -1 }, dtype):floordiv(least))
      end
    end)

    it("compare, with numbers beyond the dtype too", function()
      local x = tensor({ 1, 2, NAN }, "float32")
      check({ false, true, false }, x:eq(2))
      check({ true, false, true }, x:ne(2))
      check({ true, false, false }, x:lt(2))
      check({ true, true, false }, x:le(2))
      check({ false, true, false }, x:gt(1))
      check({ true, true, false }, x:ge(1))
      local bytes = tensor({ 0, 255 }, "uint8")
      check({ true, true }, bytes:lt(300))
      check({ false, false }, bytes:eq({ -256, -1 }))
      check({ false, true }, bytes:gt(0.5))
      check({ true, true }, bytes:lt(1e30))
    end)

    it("take any number but zero for true", function()
      local x = tensor({ 0, MINUS_ZERO, NAN, 3 }, "float16")
      check({ true, true, false, false }, x:logical_not())
      check({ false, false, true, true }, x:logical_and(1e-30))
      check({ true, false, true, true }, x:logical_or({ true, false, false, false }))
      check({ 0, 0, 1, 1 }, T.where(x, 1, 0))
    end)

    it("spread NaN, and meet the ends of each function's range", function()
      for _, dtype in ipairs(FLOATS) do
        local x = tensor({ NAN, -INF, MINUS_ZERO, INF }, dtype)
        check({ true, false, false, false }, x:isnan())
        check({ NAN, -INF, -1, -1 }, x:minimum(-1))
        check({ NAN, NAN, NAN, NAN }, x:maximum(NAN))
        check({ NAN, 1, 1, 2 }, x:clip(1, 2))
        check({ NAN, 0, 0, INF }, x:relu())
        check({ NAN, INF, 0, INF }, x:abs())
        check({ NAN, NAN, MINUS_ZERO, INF }, x:sqrt())
        check({ NAN, 0, 1, INF }, x:exp())
        check({ NAN, NAN, -INF, INF }, x:log())
        check({ NAN, NAN, MINUS_ZERO, INF }, x:log1p())
        check({ NAN, -1, MINUS_ZERO, 1 }, x:tanh())
        check({ NAN, 0, 0.5, 1 }, x:sigmoid())
        check({ -INF, NAN }, tensor({ -1, -2 }, dtype):log1p())
        check({ -2, 0, 2, 2 }, tensor({ -1.5, 0.5, 1.5, 2.5 }, dtype):round())
        check({ -2, 0, 3 }, tensor({ -1.5, 0.5, 3 }, dtype):floor())
      end
    end)

    it("clip by numbers, tensors or one bound", function()
      local x = tensor({ 0, 5, 200 }, "uint8")
      check({ 3, 5, 9 }, x:clip(3, 9))
      check({ 1, 4, 7 }, x:clip({ 1, 2, 3 }, tensor({ 9, 4, 7 }, "uint8")))
      check({ 3, 5, 200 }, x:clip(3))
      check({ 0, 5, 9 }, x:clip(nil, 9))
      check({ 2, 2, 2 }, x:clip(9, 2))
      assert.same_bits(x, x:clip(-5, 300))
      assert.same_bits(x, x:clip(-5))
      assert.same_bits(x, x:clip(nil, 300))
    end)

    it("keep long integers whole under an infinite bound that nothing reaches", function()
      local long = 9007199254740993LL
      local x = tensor({ -3, long }, "int64")
      assert.same_bits(tensor({ 0, long }, "int64"), x:clip(0, math.huge))
      assert.same_bits(x, x:clip(-math.huge, math.huge))
      assert.same_bits(x, x:minimum(math.huge))
      assert.same_bits(x, x:maximum(-math.huge))
      check({ math.huge, math.huge }, x:maximum(math.huge))
      local r = T.ragged.from_lengths(x, { 1, 1 })
      assert.same_bits(
        tensor({ 5, long }, "int64"),
        r:clip(tensor({ 5, 6 }, "int64"), 1 / 0).values
      )
    end)

    it("find the largest integer below 2^63", function()
      local x = tensor({ 9223372036854775807LL }, "int64")
      check({ true }, x:lt(2 ^ 63))
      check({ false }, x:eq(2 ^ 63))
    end)

    it("work on complex numbers", function()
      for dtype, real in pairs({ complex64 = "float32", complex128 = "float64" }) do
        local z = tensor({ complex(3, -4) }, dtype)
        assert.same_bits(tensor({ complex(-7, -24) }, dtype), z * z)
        assert.same_bits(tensor({ complex(3, 4) }, dtype), z:conj())
        assert.same_bits(tensor({ 3 }, real), z:real())
        assert.same_bits(tensor({ -4 }, real), z:imag())
        assert.close({ 5 }, z:abs(), 1e-6)
        check({ false, true }, tensor({ 1, complex(1, NAN) }, dtype):isnan())
        assert.refuses(function()
          z:lt(1)
        end, dtype, "real")
      end
      assert.same_bits(tensor({ 0 }, "int8"), tensor({ 7 }, "int8"):imag())
    end)

    it("copy even where nothing changes", function()
      local x = tensor({ 1, 2 }, "int32")
      for _, name in ipairs({ "floor", "round", "real", "conj" }) do
        local copy = x[name](x)
        assert.same_bits(x, copy)
        copy[0] = 9
        assert.equal(1, x[0])
      end
    end)

    it("choose the very bits with T.where", function()
      local random = support.random(1)
      for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
        local a, b = array.random(random, dtype, { 5003 }), array.random(random, dtype, { 5003 })
        local mask, width = array.random(random, "bool", { 5003 }), array.ELEMENT_BYTES[dtype]
        local chosen = array.list(5003, function(i)
          return (mask.bytes:byte(i + 1) == 1 and a or b).bytes:sub(i * width + 1, (i + 1) * width)
        end)
        for _, place in ipairs({ array.to_tensor, array.to_misaligned }) do
          local found = T.where(place(mask, device), place(a, device), place(b, device))
          assert.same_bits(array.new(dtype, { 5003 }, table.concat(chosen)), found)
        end
      end
      local picked = T.where(tensor({ { true }, { false } }), tensor({ 1, 2 }, "int8"), -1)
      assert.same_bits(tensor({ { 1, 2 }, { -1, -1 } }, "int8"), picked)
    end)

    it("refuse integer division by zero, naming the first place", function()
      for _, dtype in ipairs(INTEGERS) do
        local ones = T.ones({ 200001 }, { dtype = dtype, device = device })
        local divisors = ones:clone()
        divisors[200000], divisors[70001] = 0, 0
        assert.refuses(function()
          ones:floordiv(divisors)
        end, "floordiv", "division by zero", 70001)
        assert.refuses(function()
          local _ = ones % 0
        end, "%", "division by zero")
        assert.is_true(T.equal(ones, ones:floordiv(ones)))
      end
      check({ INF }, tensor({ 1 }, "int32") / 0)
    end)

    it("refuse other bad input", function()
      local x = tensor({ 1, 2, 3 }, "int8")
      assert.refuses(function()
        local _ = x + tensor({ { 1, 2 } })
      end, "[3]", "[1, 2]", "broadcast")
      assert.refuses(function()
        local _ = x + 300
      end, "int8", 300)
      assert.refuses(function()
        local _ = x + { 1, 2, 300 }
      end, "int8", 300)
      assert.refuses(function()
        local _ = x ^ { 1, -1, 1 }
      end, "negative power", "position 1")
      assert.refuses(function()
        local _ = x * "2"
      end, '"2"', "number")
      assert.refuses(function()
        local _ = -x:gt(1)
      end, "bool", "logical_not")
      assert.refuses(function()
        local _ = x < x
      end, "<", ":lt()")
      assert.refuses(function()
        x:maximum()
      end, "maximum", "nil")
      assert.refuses(function()
        x:clip()
      end, "low", "high")
      x:free()
      assert.refuses(function()
        local _ = 1 + x
      end, "freed")
    end)
  end)

  support.with_gpu(function(_, tensor)
    it("refuse operands on two devices", function()
      assert.refuses(function()
        local _ = tensor({ 1 }) + T.tensor({ 1 })
      end, "cpu", "cuda")
    end)
  end)
end)
