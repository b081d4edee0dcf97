local T = require("tensorops")
local array = require("spec.support.array")
local ragged = require("spec.support.reference.ragged")
local support = require("spec.support")

describe("T.ragged", function()
  support.each_device(function(device, tensor)
    it("takes nested tables, as float64 by default", function()
      local r = T.ragged({ { 1, 2 }, {}, { 3 } }, { device = device })
      assert.same({ 3, 1, device }, { #r, r.levels, r.device })
      assert.same_bits(array.of({ 1, 2, 3 }, "float64"), r.values)
      assert.same_bits(array.of({ 0, 2, 2, 3 }, "int32"), r:offsets())
    end)

    it("takes what is nested deeper than its levels for steps", function()
      local nested = { { { 1, 2 }, { 3, 4 } }, {}, { { 5, 6 } } }
      assert.same({ 3, 2 }, T.ragged(nested, { device = device }).values.shape)
      assert.same({ 6 }, T.ragged(nested, { levels = 2, device = device }).values.shape)
    end)

    it("takes several levels", function()
      local nested = { { { { 1 }, {} }, {} }, {}, { { { 2, 3 } } } }
      local r = T.ragged(nested, { levels = 3, dtype = "int8", device = device })
      assert.same({ 3, "int8", nested }, { r.levels, r.values.dtype, r:to_table() })
    end)

    it("takes a list of tensors, and lives where they do", function()
      local r = T.ragged({ tensor({ { 1, 2 } }, "int16"), tensor({ { 3, 4 }, { 5, 6 } }, "int16") })
      assert.same({ "int16", device }, { r.values.dtype, r.device })
      assert.same({ { { 1, 2 } }, { { 3, 4 }, { 5, 6 } } }, r:to_table())
    end)

    it("converts each of a list of tensors and tables to the dtype named", function()
      local mixed = { tensor({ 1 }, "int8"), {}, { 0.5 }, tensor({ 300 }, "float64") }
      local r = T.ragged(mixed, "float32")
      assert.same({ "float32", { { 1 }, {}, { 0.5 }, { 300 } } }, { r.dtype, r:to_table() })
      assert.refuses(function()
        T.ragged({ mixed[1], mixed[4] }, "int8")
      end, "int8", 300)
    end)

    it("may have no sequences, or no steps", function()
      assert.same({}, T.ragged({}, { device = device }):to_table())
      assert.same({ {}, {} }, T.ragged({ {}, {} }, { device = device }):to_table())
    end)
  end)

  it("refuses steps of unequal shape, and nesting shallower than its levels", function()
    assert.refuses(function()
      T.ragged({ { { 1, 2 } }, { { 3 } } })
    end)
    assert.refuses(function()
      T.ragged({ T.zeros({ 1, 2 }), T.zeros({ 1, 3 }) })
    end, "[1, 3]")
    assert.refuses(function()
      T.ragged({ 1, 2 })
    end)
    assert.refuses(function()
      T.ragged({ { 1 } }, { levels = 2 })
    end)
    assert.refuses(function()
      T.ragged({ { 1 } }, { levels = 0 })
    end, "levels", 0)
  end)
end)

describe("T.ragged.from_lengths and from_offsets", function()
  support.each_device(function(device, tensor)
    local from_lengths, from_offsets = T.ragged.from_lengths, T.ragged.from_offsets

    it("take one level as a table, or a tensor of whole numbers", function()
      local values, expected = tensor({ 1, 2, 3 }), { { 1, 2 }, {}, { 3 } }
      assert.same(expected, from_lengths(values, { 2, 0, 1 }):to_table())
      assert.same(expected, from_offsets(values, { 0, 2, 2, 3 }):to_table())
      for _, dtype in ipairs({ "uint8", "int32", "int64", "float32" }) do
        assert.same(expected, from_lengths(values, tensor({ 2, 0, 1 }, dtype)):to_table())
        assert.same(expected, from_offsets(values, tensor({ 0, 2, 2, 3 }, dtype)):to_table())
      end
    end)

    it("take several levels, outermost first", function()
      local values, expected = tensor({ 1, 2, 3 }), { { { 1, 2 }, {} }, { { 3 } } }
      assert.same(expected, from_lengths(values, { { 2, 1 }, tensor({ 2, 0, 1 }) }):to_table())
      assert.same(
        expected,
        from_offsets(values, { tensor({ 0, 2, 3 }), { 0, 2, 2, 3 } }):to_table()
      )
    end)

    it("send a table of values to the device of the levels", function()
      local r = from_lengths({ 1, 2, 3 }, tensor({ 1, 2 }))
      assert.same({ device, { { 1 }, { 2, 3 } } }, { r.device, r:to_table() })
    end)

    it("take no sequences", function()
      assert.same({ 0 }, from_lengths(tensor({}), {}):offsets():to_table())
      assert.equal(0, #from_offsets(tensor({}), { 0 }))
    end)

    it("store int32 offsets unless asked for int64", function()
      local values, offsets = tensor({ 1 }), tensor({ 0, 1 }, "int64")
      assert.equal("int32", from_offsets(values, offsets):offsets().dtype)
      assert.equal(
        "int64",
        from_offsets(values, offsets, { index_dtype = "int64" }):offsets().dtype
      )
    end)

    it("store int64 offsets where int32 cannot hold them", function()
      local values, lengths = T.zeros({ 2 ^ 32 + 5, 0 }, { device = device }), { 2 ^ 32, 5 }
      local r = from_lengths(values, lengths)
      assert.same_bits(array.of({ 0, 2 ^ 32, 2 ^ 32 + 5 }, "int64"), r:offsets())
      assert.refuses(function()
        from_lengths(values, lengths, { index_dtype = "int32" })
      end, "int32")
    end)

    it("share the values and copy the offsets", function()
      local values, offsets = tensor({ 1, 2, 3 }), tensor({ 0, 1, 3 }, "int32")
      local r = from_offsets(values, offsets)
      values[0], offsets[1] = 9, 100
      assert.same({ { 9 }, { 2, 3 } }, r:to_table())
    end)

    it("add up many lengths", function()
      local lengths = support.random(1):integers(300001, 0, 9)
      local values, offsets =
        T.zeros({ array.sum(lengths), 0 }, { device = device }), ragged.offsets(lengths)
      for _, dtype in ipairs(array.INDEX_DTYPES) do
        local r = from_lengths(
          values,
          array.to_misaligned(array.of(lengths, dtype), device),
          { index_dtype = dtype }
        )
        assert.same_bits(array.of(offsets, dtype), r:offsets())
        assert.same_bits(array.of(lengths, "int64"), from_offsets(values, r:offsets()):lengths())
      end
    end)

    it("refuse lengths that are negative, fractional or miss the end", function()
      local values = tensor({ 1, 2, 3 })
      assert.refuses(function()
        from_lengths(values, { 5, -2 })
      end, -2)
      assert.refuses(function()
        from_lengths(values, tensor({ 1.5, 1.5 }))
      end, 1.5)
      assert.refuses(function()
        from_lengths(values, { 2, 2 })
      end, 4, 3)
      assert.refuses(function()
        from_lengths(values, { 1, 1 })
      end, 2, 3)
      assert.refuses(function()
        from_lengths(values, { { 7 }, { 1, 2 } })
      end, 7, 2)
    end)

    it("refuse lengths whose sum only wraps round to the end", function()
      local values, most = tensor({ 1, 2, 3 }), 2 ^ 31 - 1
      assert.refuses(function()
        from_lengths(values, tensor({ most, most, 5 }, "int32"))
      end)
      assert.refuses(function()
        from_lengths(values, { 2 ^ 62, 2 ^ 62, 2 ^ 62, 2 ^ 62, 3 })
      end)
    end)

    it("refuse offsets that start late, fall or miss the end", function()
      local values = tensor({ 1, 2, 3, 4, 5 })
      assert.refuses(function()
        from_offsets(values, { 2, 5 })
      end, 2, 0)
      assert.refuses(function()
        from_offsets(values, { 0, 4, 3, 5 })
      end, 4, 3)
      assert.refuses(function()
        from_offsets(values, { 0, 2 ^ 32 + 1, 5 })
      end, 2 ^ 32 + 1)
      assert.refuses(function()
        from_offsets(values, { 0, 4 })
      end, 4, 5)
      assert.refuses(function()
        from_offsets(values, { 0, 9 })
      end, 9, 5)
      assert.refuses(function()
        from_offsets(values, {})
      end, "offsets")
      assert.same({ 5 }, from_offsets(values, { 0, 5 }):lengths():to_table())
    end)

    it("find one fall among many offsets", function()
      local offsets = T.arange(300001, { device = device })
      offsets[262144] = 77
      assert.refuses(function()
        from_offsets(offsets:rows(0, 300000), offsets)
      end, 77)
    end)

    it("refuse values without an axis, and a level that is no vector", function()
      assert.refuses(function()
        from_lengths(tensor(1), { 1 })
      end, "values")
      assert.refuses(function()
        from_lengths(tensor({ 1 }), tensor({ { 1 } }))
      end, "[1, 1]")
    end)
  end)
end)
