local T = require("tensorops")
local each_device = require("spec.support").each_device

describe("T.unpad", function()
  each_device(function(device, tensor)
    local function padded()
      return tensor({ { 2, 4, 6 }, { 8, 10, 12 }, { 14, 16, 18 } })
    end

    it("takes each row's first steps, passing over an empty sequence", function()
      local r = T.unpad(padded(), { 2, 0, 1 })
      assert.same({ device, { { 2, 4 }, {}, { 14 } } }, { r.device, r:to_table() })
    end)

    it("takes the last steps when the padding is on the left", function()
      local r = T.unpad(padded(), tensor({ 2, 0, 1 }, "int32"), { side = "left" })
      assert.same({ { 4, 6 }, {}, { 18 } }, r:to_table())
    end)

    it("makes offsets of the width asked for", function()
      assert.equal("int32", T.unpad(padded(), { 2, 0, 1 }):offsets().dtype)
      local wide = T.unpad(padded(), { 2, 0, 1 }, { index_dtype = "int64" })
      assert.same({ "int64", { { 2, 4 }, {}, { 14 } } }, { wide:offsets().dtype, wide:to_table() })
    end)

    it("reads the time layout", function()
      assert.same(
        { { 2, 8 }, {}, { 6 } },
        T.unpad(padded(), { 2, 0, 1 }, { layout = "time" }):to_table()
      )
    end)

    it("divides by the length to normalize, as pad does", function()
      assert.same(
        { { 1, 2 }, {}, { 14 } },
        T.unpad(padded(), { 2, 0, 1 }, { normalize = true }):to_table()
      )
    end)

    it("keeps axes of size 1 and 0", function()
      assert.same({ 1, 1 }, T.unpad(tensor({ { { 5 } } }), { 1 }).values.shape)
      assert.same({ {}, {} }, T.unpad(tensor({ {}, {} }), { 0, 0 }):to_table())
      assert.same({ 0, 4 }, T.unpad(T.zeros({ 0, 3, 4 }, { device = device }), {}).values.shape)
    end)

    it("refuses lengths that the tensor cannot supply", function()
      assert.refuses(function()
        T.unpad(padded(), { 1, 7, 1 })
      end, 7, 3)
      assert.refuses(function()
        T.unpad(padded(), { 1, -2, 1 })
      end, -2)
      assert.refuses(function()
        T.unpad(padded(), { 1, 1.5, 1 })
      end, 1.5)
      assert.refuses(function()
        T.unpad(padded(), { 1, 1 })
      end, 2, 3)
      assert.refuses(function()
        T.unpad(tensor({ 1, 2 }), { 1, 1 })
      end, "[2]")
    end)

    it("refuses to normalize integers", function()
      local x = tensor({ { 1 } }, "int32")
      assert.refuses(function()
        T.unpad(x, { 1 }, { normalize = true })
      end, "normalize", "int32")
    end)
  end)
end)

describe("r:unpad", function()
  each_device(function(device, tensor)
    local function ragged()
      return T.ragged({ { 1, 2, 3 }, {}, { 4 } }, { device = device })
    end

    it("takes any dtype and step shape, with r's offsets", function()
      local padded = tensor(
        { { { 5 }, { 6 }, { 7 } }, { { 0 }, { 0 }, { 0 } }, { { 8 }, { 0 }, { 0 } } },
        "int8"
      )
      local r = ragged():unpad(padded)
      assert.same({ { { 5 }, { 6 }, { 7 } }, {}, { { 8 } } }, r:to_table())
      assert.equal("int8", r.values.dtype)
    end)

    it("takes the very options that pad took", function()
      local r, options = ragged(), { value = 9, side = "left", layout = "time", multiple_of = 4 }
      assert.same(r:to_table(), r:unpad(r:pad(options), options):to_table())
    end)

    it("gives the cut sequences after keep", function()
      local r, options = ragged(), { length = 2, keep = "last" }
      assert.same({ { 2, 3 }, {}, { 4 } }, r:unpad(r:pad(options), options):to_table())
    end)

    it("refuses a tensor of another batch, or one too short", function()
      assert.refuses(function()
        ragged():unpad(T.zeros({ 5, 3 }, { device = device }))
      end, 5, 3)
      assert.refuses(function()
        ragged():unpad(T.zeros({ 3, 2 }, { device = device }))
      end, 2, 3)
    end)
  end)
end)
