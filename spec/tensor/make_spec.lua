local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local support = require("spec.support")

describe("T.tensor", function()
  support.each_device(function(device, tensor)
    it("takes its shape from the nesting, and is float64 by default", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6.5 } })
      assert.same({ { 2, 3 }, "float64", 2, device }, { x.shape, x.dtype, x.ndim, x.device })
      assert.same({ { 1, 2, 3 }, { 4, 5, 6.5 } }, x:to_table())
    end)

    it("makes bool of booleans", function()
      assert.same_bits(array.of({ 1, 0 }, "bool"), tensor({ true, false }))
    end)

    it("has no axes for a bare number, and keeps axes of size 0 and 1", function()
      assert.same_bits(array.of({ 2.5 }, "float64", {}), tensor(2.5))
      assert.same({ 0 }, tensor({}).shape)
      assert.same({ 2, 0 }, tensor({ {}, {} }).shape)
      assert.same({ 1, 1, 1 }, tensor({ { { 7 } } }).shape)
    end)

    it("holds the extremes of each integer dtype, and refuses what lies beyond", function()
      for dtype, range in pairs({
        int8 = { -128, 127 },
        uint8 = { 0, 255 },
        int16 = { -32768, 32767 },
        int32 = { -2 ^ 31, 2 ^ 31 - 1 },
      }) do
        assert.same(range, tensor(range, dtype):to_table())
        for _, beyond in ipairs({ range[1] - 1, range[2] + 1 }) do
          assert.refuses(function()
            T.tensor({ beyond }, { dtype = dtype, device = device })
          end, dtype, beyond)
        end
      end
    end)

    it("keeps an int64 over 2^53 exact", function()
      local values = { 9007199254740993LL, 1, -9223372036854775807LL - 1, 9223372036854775807LL }
      assert.same_bits(array.of(values, "int64"), tensor(values, "int64"))
    end)

    it("keeps -0.0 and the infinities", function()
      local values = { -1 / math.huge, math.huge, -math.huge }
      assert.same_bits(array.of(values, "float64"), tensor(values))
      assert.same_bits(array.of(values, "float32"), tensor(values, "float32"))
    end)

    it("takes complex cdata among numbers", function()
      local x = tensor({ ffi.new("complex", 1, -2), 3 }, "complex64")
      assert.equal(array.of({ 1, -2, 3, 0 }, "float32").bytes, support.bytes(x))
      assert.same({ 2, 3 }, tensor({ ffi.new("complex", 2, 0), 3 }, "int8"):to_table())
    end)

    it("takes a list longer than Lua's stack", function()
      local values = support.random(1):reals(100000)
      assert.same_bits(array.of(values, "float64"), tensor(values))
    end)
  end)

  it("refuses a value that the dtype cannot hold exactly", function()
    assert.refuses(function()
      T.tensor({ 1, 2.5 }, "int32")
    end, 2.5, "int32")
    assert.refuses(function()
      T.tensor({ 0 / 0 }, "int64")
    end, "nan")
    assert.refuses(function()
      T.tensor({ math.huge }, "int64")
    end, "inf")
    assert.refuses(function()
      T.tensor({ 2 ^ 63 }, "int64")
    end, "int64")
    assert.refuses(function()
      T.tensor({ 9223372036854775808ULL }, "int64")
    end, "9223372036854775808")
    assert.refuses(function()
      T.tensor({ ffi.new("complex", 1, 2) }, "float64")
    end, "float64")
  end)

  it("refuses rows of unequal length or depth", function()
    assert.refuses(function()
      T.tensor({ { 1, 2 }, { 3, 4, 5 } })
    end, 2, 3)
    assert.refuses(function()
      T.tensor({ { 1, 2 }, 3 })
    end)
    assert.refuses(function()
      T.tensor({ 1, { 2 } })
    end)
  end)

  it("refuses what is not a number", function()
    assert.refuses(function()
      T.tensor({ 1, "2" })
    end, "2")
    assert.refuses(function()
      T.tensor()
    end, "nil")
  end)

  it("refuses over 8 axes, and so a table that holds itself", function()
    local endless = {}
    endless[1] = endless
    assert.equal(8, T.tensor({ { { { { { { { 1 } } } } } } } }).ndim)
    assert.refuses(function()
      T.tensor({ { { { { { { { { 1 } } } } } } } } })
    end, 8)
    assert.refuses(function()
      T.tensor(endless)
    end, 8)
  end)
end)

describe("T.from_bytes", function()
  support.each_device(function(device)
    it("keeps the bits of every dtype", function()
      for _, dtype in ipairs(array.DTYPES) do
        local a = array.random(support.random(1), dtype, { 33, 31 })
        assert.same_bits(a, array.to_tensor(a, device))
      end
    end)

    it("copies from a pointer", function()
      local buffer = ffi.new("int16_t[3]", 1, -2, 3)
      local x = T.from_bytes(buffer, { 3 }, { dtype = "int16", device = device })
      buffer[0] = 9
      assert.same({ 1, -2, 3 }, x:to_table())
    end)
  end)

  it("refuses a string of the wrong length, and a null pointer", function()
    assert.refuses(function()
      T.from_bytes("1234567", { 2 }, "int32")
    end, 7, 8)
    assert.refuses(function()
      T.from_bytes("123456789", { 2 }, "int32")
    end, 9, 8)
    assert.refuses(function()
      T.from_bytes(ffi.new("void *"), { 2 }, "int32")
    end)
  end)
end)
