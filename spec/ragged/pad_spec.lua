local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local each_device = require("spec.support").each_device

describe("pad", function()
  each_device(function(device, tensor)
    local function ragged(nested, dtype)
      return T.ragged(nested, { dtype = dtype, device = device })
    end

    local function pad(nested, options)
      local padded, lengths = ragged(nested):pad(options)
      return { padded:to_table(), lengths:to_table() }
    end

    it("fills on the right with zeros, to the longest", function()
      local padded, lengths = ragged({ { 7, 8 }, {}, { 9 } }, "int32"):pad()
      assert.same_bits(array.of({ 7, 8, 0, 0, 9, 0 }, "int32", { 3, 2 }), padded)
      assert.same_bits(array.of({ 2, 0, 1 }, "int64"), lengths)
      assert.same({ device, device }, { padded.device, lengths.device })
    end)

    it("fills to a given length", function()
      local expected = { { { 1, 2, 0, 0 }, { 3, 4, 5, 0 } }, { 2, 3 } }
      assert.same(expected, pad({ { 1, 2 }, { 3, 4, 5 } }, { length = 4 }))
    end)

    it("fills on the left, and keeps an empty sequence", function()
      local expected = { { { 7, 8 }, { -1, -1 }, { -1, 9 } }, { 2, 0, 1 } }
      assert.same(expected, pad({ { 7, 8 }, {}, { 9 } }, { value = -1, side = "left" }))
    end)

    it("rounds the longest, or a given length, up to a multiple", function()
      local r = ragged({ { 1, 2, 3 } })
      assert.same({ 1, 4 }, r:pad({ multiple_of = 4 }).shape)
      assert.same({ 1, 3 }, r:pad({ multiple_of = 3 }).shape)
      assert.same({ 1, 8 }, r:pad({ length = 5, multiple_of = 4 }).shape)
    end)

    it("keeps the first or last steps of a longer sequence, and gives the cut lengths", function()
      local nested = { { 1, 2, 3 }, { 4 } }
      assert.same({ { { 1, 2 }, { 4, 0 } }, { 2, 1 } }, pad(nested, { length = 2, keep = "first" }))
      assert.same({ { { 2, 3 }, { 4, 0 } }, { 2, 1 } }, pad(nested, { length = 2, keep = "last" }))
      assert.same({ { {}, {} }, { 0, 0 } }, pad(nested, { length = 0, keep = "last" }))
    end)

    it("puts time first, and normalizes the steps but not the padding", function()
      local options = { layout = "time", normalize = true, value = -1 }
      assert.same({ { { 1, 9 }, { 2, -1 } }, { 2, 1 } }, pad({ { 2, 4 }, { 9 } }, options))
    end)

    it("normalizes past an empty sequence, by the kept length", function()
      local options = { normalize = true, length = 2, keep = "last" }
      assert.same({ { 2, 3 }, { 0, 0 }, { 5, 0 } }, pad({ { 2, 4, 6 }, {}, { 5 } }, options)[1])
    end)

    it("normalizes the 16-bit floats and complex numbers", function()
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        local padded = ragged({ { 1, 2, 6 } }, dtype):pad({ normalize = true })
        assert.same_bits(tensor({ { 1 / 3, 2 / 3, 2 } }, dtype), padded)
      end
      local padded =
        ragged({ { ffi.new("complex", 2, -6), 4 } }, "complex64"):pad({ normalize = true })
      assert.same_bits(tensor({ { ffi.new("complex", 1, -3), 2 } }, "complex64"), padded)
    end)

    it("fills with a value shaped like a step", function()
      local nested, expected = { { { 1, 2 } }, {} }, { { { 1, 2 } }, { { 8, 9 } } }
      assert.same(expected, pad(nested, { value = tensor({ 8, 9 }) })[1])
      assert.same(expected, pad(nested, { value = { 8, 9 } })[1])
    end)

    it("fills with the very bits of the value", function()
      for dtype, value in pairs({
        int32 = 2 ^ 24 + 1,
        int64 = 9007199254740993LL,
        float32 = -1 / math.huge,
      }) do
        local padded = ragged({ { 1 } }, dtype):pad({ length = 2, value = value })
        assert.same_bits(array.of({ 1, value }, dtype, { 1, 2 }), padded)
      end
      assert.same(
        { { false, true } },
        ragged({ { false } }):pad({ length = 2, value = true }):to_table()
      )
    end)

    it("keeps axes of size 1 and 0", function()
      assert.same({ 1, 1, 1 }, ragged({ { { 5 } } }):pad().shape)
      assert.same({ 2, 0 }, ragged({ {}, {} }):pad().shape)
      assert.same({ 0, 0 }, ragged({}):pad().shape)
      assert.same({ 3, 0 }, ragged({}):pad({ length = 3, layout = "time" }).shape)
      local no_width = T.ragged.from_lengths(T.zeros({ 3, 0 }, { device = device }), { 2, 1 })
      assert.same({ 2, 2, 0 }, no_width:pad().shape)
    end)

    it("is all padding when there are no steps", function()
      assert.same({ { 7, 7 }, { 7, 7 } }, pad({ {}, {} }, { length = 2, value = 7 })[1])
    end)

    it("copies, even when nothing needs padding", function()
      local r = ragged({ { 1 }, { 2 } })
      r:pad():assign(0)
      assert.same({ { 1 }, { 2 } }, r:to_table())
    end)

    it("names a sequence longer than the length, and works afterwards", function()
      local r = T.ragged.from_lengths(T.ones({ 12 }, { device = device }), { 1, 0, 1, 1, 9 })
      assert.refuses(function()
        r:pad({ length = 8 })
      end, "sequence 4", 9, 8, "keep")
      assert.refuses(function()
        r:mask({ length = 8 })
      end, "sequence 4", 9, 8)
      assert.same({ 5, 9 }, r:pad({ length = 9 }).shape)
    end)

    it("refuses options that make no sense", function()
      local r = ragged({ { { 1, 2 } } }, "uint8")
      assert.refuses(function()
        r:pad({ length = -3 })
      end, -3)
      assert.refuses(function()
        r:pad({ length = 2.5 })
      end, 2.5)
      assert.refuses(function()
        r:pad({ length = 2 ^ 62 })
      end)
      assert.refuses(function()
        r:pad({ length = 9223372036854775807LL, multiple_of = 2 })
      end)
      assert.refuses(function()
        r:pad({ multiple_of = 0 })
      end, "multiple_of", 0)
      assert.refuses(function()
        r:pad({ value = -1 })
      end, -1, "uint8")
      assert.refuses(function()
        r:pad({ value = tensor({ 1, 2, 3 }, "uint8") })
      end, "[3]")
      assert.refuses(function()
        r:pad({ normalize = true })
      end, "normalize", "uint8")
      assert.refuses(function()
        r:pad({ layout = "space" })
      end, "space", "time")
      assert.refuses(function()
        r:pad({ keep = "middle" })
      end, "middle", "first")
      assert.refuses(function()
        r:pad({ level = 1 })
      end, "level", 1)
    end)
  end)
end)

describe("mask", function()
  each_device(function(device)
    it("is true where pad puts a step, and has none of a step's axes", function()
      local r = T.ragged({ { { 0, 0 }, { 0, 0 } }, {}, { { 0, 0 } } }, { device = device })
      assert.same_bits(array.of({ 1, 1, 0, 0, 1, 0 }, "bool", { 3, 2 }), r:mask())
      local options = { side = "left", layout = "time", value = 5 }
      assert.same_bits(array.of({ 1, 0, 0, 1, 0, 1 }, "bool", { 2, 3 }), r:mask(options))
    end)
  end)
end)
