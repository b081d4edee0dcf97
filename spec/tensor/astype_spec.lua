local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local support = require("spec.support")

-- A value, then its bits as NumPy's float16 and as PyTorch's bfloat16.
local ROUNDED = {
  { 0.1, 0x2e66, 0x3dcd },
  { 1 / 3, 0x3555, 0x3eab },
  { -2.5, 0xc100, 0xc020 },
  { -1 / math.huge, 0x8000, 0x8000 },
  { 257, 0x5c04, 0x4380 },
  { 259, 0x5c0c, 0x4382 },
  { 2049, 0x6800, 0x4500 },
  { 2051, 0x6802, 0x4500 },
  { 65519.99, 0x7bff, 0x4780 },
  { 65520, 0x7c00, 0x4780 },
  { 3.39e38, 0x7c00, 0x7f7f },
  { 3.4e38, 0x7c00, 0x7f80 },
  { -math.huge, 0xfc00, 0xff80 },
  { 6.1e-5, 0x03ff, 0x3880 },
  { 1.5 * 2 ^ -24, 0x0002, 0x33c0 },
  { 1.0001 * 2 ^ -25, 0x0001, 0x3300 },
  { 2 ^ -25, 0x0000, 0x3300 },
  { 1e-40, 0x0000, 0x0001 },
}

local FRACTION_BITS = { float16 = 10, bfloat16 = 7 }

local function from_bits(bits, dtype)
  local signed = array.list(#bits, function(i)
    return (bits[i + 1] + 32768) % 65536 - 32768
  end)
  return array.new(dtype, { #bits }, array.of(signed, "int16").bytes)
end

-- Every finite number of a 16-bit dtype that has no sign, in the order of its bits.
local function finite_values(dtype)
  local steps = 2 ^ FRACTION_BITS[dtype]
  local bias = 2 ^ (14 - FRACTION_BITS[dtype]) - 1
  return array.list(32768 - steps, function(bits)
    local exponent, fraction = math.floor(bits / steps), bits % steps / steps
    return exponent == 0 and fraction * 2 ^ (1 - bias) or (1 + fraction) * 2 ^ (exponent - bias)
  end)
end

describe("astype", function()
  support.each_device(function(device, tensor)
    for column, dtype in ipairs({ "float16", "bfloat16" }) do
      it("rounds to " .. dtype .. " as NumPy and PyTorch do", function()
        local values, bits = {}, {}
        for i, row in ipairs(ROUNDED) do
          values[i], bits[i] = row[1], row[column + 1]
        end
        assert.same_bits(from_bits(bits, dtype), tensor(values, dtype))
        assert.same_bits(from_bits(bits, dtype), tensor(values):astype(dtype))
        assert.same_bits(from_bits(bits, dtype), tensor(values, "float32"):astype(dtype))
      end)

      it("widens every finite " .. dtype .. " exactly, and rounds each tie to even", function()
        local values = finite_values(dtype)
        local all = from_bits(
          array.list(#values, function(bits)
            return bits
          end),
          dtype
        )
        local ties = array.list(#values - 1, function(i)
          return (values[i + 1] + values[i + 2]) / 2
        end)
        local even = from_bits(
          array.list(#ties, function(bits)
            return bits + bits % 2
          end),
          dtype
        )
        for _, wide in ipairs({ "float32", "float64" }) do
          assert.same_bits(array.of(values, wide), array.to_misaligned(all, device):astype(wide))
          assert.same_bits(all, tensor(values, wide):astype(dtype))
          assert.same_bits(even, array.to_misaligned(array.of(ties, wide), device):astype(dtype))
        end
      end)

      it("keeps a NaN through " .. dtype .. ", even one with only low bits set", function()
        local nan = array.new("float32", { 40 }, ("\1\0\x80\x7f"):rep(40))
        for _, value in ipairs(array.to_tensor(nan, device):astype(dtype):to_table()) do
          assert.is_true(value ~= value)
        end
      end)
    end

    it("rounds float64 to float16 once, not by way of float32", function()
      local x = tensor({ 1 + 2 ^ -11 + 2 ^ -30 })
      assert.same_bits(from_bits({ 0x3c01 }, "float16"), x:astype("float16"))
    end)

    it("keeps 0 and 1 between any two dtypes", function()
      local flags = array.of(support.random(1):integers(1003, 0, 1), "uint8")
      for _, from in ipairs(array.DTYPES) do
        local x = array.to_tensor(flags, device):astype(from)
        for _, to in ipairs(array.DTYPES) do
          assert.same_bits(flags, x:astype(to):astype("uint8"))
        end
      end
    end)

    it("converts long tensors as C does", function()
      local values = support.random(1):integers(200003, 0, 127)
      local dtypes, arrays = { "uint8", "int16", "int32", "int64", "float32", "float64" }, {}
      for i, dtype in ipairs(dtypes) do
        arrays[i] = array.of(values, dtype)
      end
      for _, from in ipairs(arrays) do
        local x = array.to_misaligned(from, device)
        for _, to in ipairs(arrays) do
          assert.same_bits(to, x:astype(to.dtype))
        end
      end
    end)

    it("keeps the bits when the dtype stays", function()
      for _, dtype in ipairs(array.DTYPES) do
        local a = array.random(support.random(1), dtype, { 5000 })
        assert.same_bits(a, array.to_tensor(a, device):astype(dtype))
      end
    end)

    it("wraps an integer, without passing it through a float", function()
      local x = tensor({ 300, -1, 9007199254740993LL }, "int64")
      assert.same({ 44, 255, 1 }, x:astype("uint8"):to_table())
      assert.same({ 2 ^ 24 + 1 }, tensor({ 2 ^ 24 + 1 }, "int32"):astype("int64"):to_table())
    end)

    it("cuts a float toward zero and clamps it, NaN giving 0", function()
      for _, dtype in ipairs({ "float32", "float64" }) do
        local x = tensor({ 2.9, -2.9, 1e30, -math.huge, 0 / 0 }, dtype)
        local most = 9223372036854775807LL
        assert.same({ 2, 0, 255, 0, 0 }, x:astype("uint8"):to_table())
        assert.same({ 2, -2, 2 ^ 31 - 1, -2 ^ 31, 0 }, x:astype("int32"):to_table())
        assert.same_bits(array.of({ 2, -2, most, -most - 1, 0 }, "int64"), x:astype("int64"))
      end
    end)

    it("gives true for anything but zero", function()
      local reals = tensor({ 0, -1 / math.huge, 0.25, 0 / 0 })
      assert.same_bits(array.of({ 0, 0, 1, 1 }, "bool"), reals:astype("bool"))
      assert.same_bits(array.of({ 1 }, "bool"), tensor({ 256 }, "int32"):astype("bool"))
      assert.is_true(tensor({ ffi.new("complex", 0, 1) }, "complex64"):astype("bool")[0])
    end)

    it("takes the real part of a complex number", function()
      local x = tensor({ ffi.new("complex", 1.5, -2) }, "complex128")
      assert.same({ 1.5 }, x:astype("float32"):to_table())
      assert.equal(-2, x:astype("complex64")[0].im)
    end)
  end)

  it("refuses an unknown dtype", function()
    assert.refuses(function()
      T.zeros({ 1 }):astype("uint32")
    end, "uint32")
  end)
end)
