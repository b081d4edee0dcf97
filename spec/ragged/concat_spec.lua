local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

describe("concat of raggeds", function()
  support.each_device(function(device)
    local function ragged(nested, levels, index_dtype)
      return T.ragged(nested, { device = device, levels = levels, index_dtype = index_dtype })
    end

    it("adds sequences along axis 0", function()
      local joined = T.concat({ ragged({ { 1, 2 }, {} }), ragged({}), ragged({ { 3 } }) })
      assert.same({ { 1, 2 }, {}, { 3 } }, joined:to_table())
    end)

    it("makes each sequence longer along axis 1", function()
      local a, b = ragged({ { 1, 2 }, {}, { 3 } }), ragged({ { 7 }, { 8, 9 }, {} })
      assert.same({ { 1, 2, 7 }, { 8, 9 }, { 3 } }, T.concat({ a, b }, 1):to_table())
      local thrice = T.concat({ b, a, b }, { axis = -1 })
      assert.same({ { 7, 1, 2, 7 }, { 8, 9, 8, 9 }, { 3 } }, thrice:to_table())
    end)

    it("has an axis for each level", function()
      local a, b = ragged({ { { 1 }, { 2, 3 } }, {} }, 2), ragged({ { {}, { 4 } }, {} }, 2)
      assert.same({ { { 1 }, { 2, 3 } }, {}, { {}, { 4 } }, {} }, T.concat({ a, b }):to_table())
      assert.same({ { { 1 }, { 2, 3 }, {}, { 4 } }, {} }, T.concat({ a, b }, 1):to_table())
      assert.same({ { { 1 }, { 2, 3, 4 } }, {} }, T.concat({ a, b }, 2):to_table())
    end)

    it("widens the steps along their own axes", function()
      local a, b = ragged({ { { 1 } }, { { 2 } } }), ragged({ { { 3, 4 } }, { { 5, 6 } } })
      assert.same({ { { 1, 3, 4 } }, { { 2, 5, 6 } } }, T.concat({ a, b }, -1):to_table())
    end)

    it("copies a lone part, and joins parts without steps", function()
      local one, hollow, none = ragged({ { 1 }, {} }), ragged({ {}, {} }), ragged({})
      for axis = 0, 1 do
        T.concat({ one }, axis).values[0] = 5
        assert.same({ { 1 }, {} }, T.concat({ one }, axis):to_table())
        assert.same({}, T.concat({ none, none }, axis):to_table())
      end
      assert.same({ {}, {} }, T.concat({ hollow, hollow }, 1):to_table())
      assert.same({ { 1 }, {} }, T.concat({ hollow, one, hollow }, 1):to_table())
    end)

    it("reads each part where it lies, at any alignment and in any order of addresses", function()
      local near, far = T.arange(100, { dtype = "int8", device = device }), 2 ^ 22
      local apart = T.full({ far }, -7, { dtype = "int8", device = device })
      for _, width in ipairs({ 1, 3, 16 }) do
        local function two_steps(base, start)
          local steps = base:rows(start, start + 2 * width):reshape({ 2, width })
          return T.ragged.from_lengths(steps, { 1, 0, 1 })
        end
        for _, shift in ipairs({ 0, 1, 2, 8 }) do
          local a, b, c =
            two_steps(near, 48 + shift), two_steps(apart, far - 32), two_steps(near, 0)
          for _, parts in ipairs({ { a, b, c }, { b, c, a }, { c, a, b } }) do
            local expected = { {}, {}, {} }
            for i, part in ipairs(parts) do
              expected[1][i], expected[3][i] = unpack(part.values:to_table())
            end
            assert.same(expected, T.concat(parts, 1):to_table())
          end
        end
      end
    end)

    it("has wide offsets if any part has", function()
      local narrow, wide = ragged({ { 1 } }), ragged({ { 2 } }, 1, "int64")
      for axis = 0, 1 do
        assert.equal("int32", T.concat({ narrow, narrow }, axis):offsets().dtype)
        assert.equal("int64", T.concat({ narrow, wide }, axis):offsets().dtype)
      end
    end)

    it("joins over 65,535 parts #launches", function()
      local parts = array.repeated(66000, ragged({ { 1 }, { 2, 3 } }))
      parts[66000] = ragged({ { 4, 5 }, { 6 } })
      assert.same({ { 4, 5 }, { 6 } }, T.concat(parts):rows(131998):to_table())
      local longer = T.concat(parts, 1)
      assert.same({ 66001, 131999 }, longer:lengths():to_table())
      assert.same({ { 1, 4, 5 }, { 2, 3, 6 } }, longer:truncate(3, { keep = "last" }):to_table())
    end)

    it("refuses parts that do not fit, naming the part", function()
      local flat, deep = ragged({ { 1 }, { 2 } }), ragged({ { { 1 } }, { { 2 } } }, 2)
      for _, case in ipairs({
        { { flat, deep }, 0, "2 levels" },
        { { flat, flat:with_values(flat.values:astype("int8")) }, 1, "int8", "float64" },
        { { flat, ragged({ { { 1 } }, { { 2 } } }) }, 1, "shape [1]" },
        { { flat, ragged({ {}, {}, {} }) }, 1, "3 sequences", 2 },
        { { deep, ragged({ { { 1 } }, {} }, 2) }, 2, "sequence 1 of level 0", "length 0" },
        { { flat, flat.values }, 0, "must be a Ragged" },
      }) do
        assert.refuses(function()
          T.concat(case[1], case[2])
        end, "concat:", "parts[2]", unpack(case, 3))
      end
      assert.refuses(function()
        T.concat({ flat, flat }, 2)
      end, "axis 2")
    end)
  end)

  support.with_gpu(function(device)
    it("refuses parts on different devices", function()
      local r = T.ragged({ { 1 } })
      local parts = { r, r:to(device) }
      assert.refuses(function()
        T.concat(parts, 1)
      end, "parts[2] is on " .. device, "cpu")
    end)
  end)
end)
