local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device

-- The number 1, little-endian.
local ONE = {
  bool = "\1",
  int8 = "\1",
  uint8 = "\1",
  int16 = "\1\0",
  int32 = "\1\0\0\0",
  int64 = "\1\0\0\0\0\0\0\0",
  float16 = "\0\x3c",
  bfloat16 = "\x80\x3f",
  float32 = "\0\0\x80\x3f",
  float64 = "\0\0\0\0\0\0\xf0\x3f",
  complex64 = "\0\0\x80\x3f\0\0\0\0",
  complex128 = "\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\0\0",
}

describe("T.zeros, T.ones and T.full", function()
  each_device(function(device)
    it("fill every element, in every dtype", function()
      for _, dtype in ipairs(array.DTYPES) do
        for _, shape in ipairs({ {}, { 3, 0 }, { 1, 7 }, { 301, 333 } }) do
          local options, count = { dtype = dtype, device = device }, array.product(shape)
          local zeros = ("\0"):rep(#ONE[dtype] * count)
          assert.same_bits(array.new(dtype, shape, ONE[dtype]:rep(count)), T.ones(shape, options))
          assert.same_bits(array.new(dtype, shape, zeros), T.zeros(shape, options))
        end
      end
    end)

    it("default to float64, or to bool for a boolean", function()
      assert.same_bits(array.of({ 0 }, "float64"), T.zeros({ 1 }, { device = device }))
      assert.same_bits(array.of({ 7, 7 }, "float64"), T.full({ 2 }, 7, { device = device }))
      assert.same_bits(array.of({ 1, 1 }, "bool"), T.full({ 2 }, true, { device = device }))
    end)

    it("fill with the very bits of the value", function()
      for dtype, value in pairs({
        int32 = 2 ^ 24 + 1,
        int64 = 9007199254740993LL,
        float32 = -1 / math.huge,
      }) do
        local x = T.full({ 2 }, value, { dtype = dtype, device = device })
        assert.same_bits(array.of({ value, value }, dtype), x)
      end
    end)
  end)

  it("refuse a value that the dtype cannot hold", function()
    assert.refuses(function()
      T.full({ 2 }, 256, "uint8")
    end, 256, "uint8")
    assert.refuses(function()
      T.full({ 0 }, 0.5, "int64")
    end, 0.5, "int64")
  end)

  it("refuse a size that is negative, fractional or no number", function()
    assert.refuses(function()
      T.zeros({ 2, -3 })
    end, -3)
    assert.refuses(function()
      T.zeros({ 2.9 })
    end, 2.9)
    assert.refuses(function()
      T.zeros({ 0 / 0 })
    end, "nan")
    assert.refuses(function()
      T.zeros({ "two" })
    end, "two")
  end)

  it("refuse over 8 axes, and sizes whose product overflows", function()
    assert.refuses(function()
      T.zeros(array.repeated(9, 1))
    end, 8)
    assert.refuses(function()
      T.zeros({ 2 ^ 32, 2 ^ 32 })
    end, 2 ^ 32)
    assert.refuses(function()
      T.zeros({ 2 ^ 61 })
    end, "2305843009213693952")
  end)
end)

describe("T.arange", function()
  each_device(function(device)
    local on_device = { device = device }

    it("is int64 and leaves out its end", function()
      assert.same_bits(array.of({ 2, 5, 8 }, "int64"), T.arange(2, 11, 3, on_device))
      assert.same({ 2, 5, 8, 11 }, T.arange(2, 12, 3, on_device):to_table())
    end)

    it("starts at 0 and steps by 1 by default", function()
      assert.same({ 0, 1, 2 }, T.arange(3, on_device):to_table())
      assert.same({ -1, 0, 1 }, T.arange(-1, 2, on_device):to_table())
    end)

    it("counts down, and is empty if it cannot start", function()
      assert.same({ 5, 3, 1 }, T.arange(5, 0, -2, on_device):to_table())
      assert.same({ 0 }, T.arange(5, 0, 1, on_device).shape)
    end)

    it("takes a fractional step in a floating dtype", function()
      local tenths = array.list(1000, function(i)
        return 1 + i * 0.1
      end)
      local x = T.arange(1, 100.95, 0.1, { dtype = "float64", device = device })
      assert.close(tenths, x, 1e-15)
    end)

    it("is exact over 2^53", function()
      local start = 9007199254740993LL
      local x = T.arange(start, start + 3, 1, on_device)
      assert.same_bits(array.of({ start, start + 1, start + 2 }, "int64"), x)
    end)

    it("is right to the end of a long range", function()
      local expected = array.list(300001, function(i)
        return 7 * i - 5
      end)
      local x = T.arange(-5, 2099996, 7, { dtype = "int32", device = device })
      assert.same_bits(array.of(expected, "int32"), x)
    end)
  end)

  it("refuses a step of 0, an endless range, and values beyond the dtype", function()
    assert.refuses(function()
      T.arange(0, 5, 0)
    end, "step")
    assert.refuses(function()
      T.arange(0, math.huge, 1, "float64")
    end, "inf")
    assert.refuses(function()
      T.arange(0, 300, 1, "uint8")
    end, "uint8")
  end)
end)
