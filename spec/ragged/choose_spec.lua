local T = require("tensorops")
local support = require("spec.support")

local SEQUENCES = { { 1, 2, 3, 4 }, {}, { 5 }, { 6, 7 } }
local DOCUMENTS = { { { 1, 2, 3 }, {}, { 4, 5 } }, {}, { { 6 } } }

support.each_device(function(device, tensor)
  local function ragged(nested, levels, index_dtype)
    local options = { dtype = "int32", device = device, levels = levels, index_dtype = index_dtype }
    return T.ragged(nested, options)
  end

  describe("take of a ragged", function()
    it("copies sequences in any order, as often as they are named", function()
      local r = ragged(SEQUENCES)
      local taken = r:take({ 3, 1, 0, 3 })
      assert.same({ { 6, 7 }, {}, { 1, 2, 3, 4 }, { 6, 7 } }, taken:to_table())
      assert.same({ "int32", device }, { taken.dtype, taken.device })
      taken.values[0] = 0
      assert.same(SEQUENCES, r:to_table())
    end)

    it("takes outermost sequences with all that they hold", function()
      local taken = ragged(DOCUMENTS, 2):take({ 2, 1, 0 })
      assert.same({ { { 6 } }, {}, { { 1, 2, 3 }, {}, { 4, 5 } } }, taken:to_table())
    end)

    it("takes nothing, keeping the levels and the shape of a step", function()
      local r = T.ragged.from_lengths(T.zeros({ 3, 1 }, { device = device }), { { 2 }, { 1, 2 } })
      local none = r:take({})
      assert.same({ 0, 2, { 0, 1 } }, { #none, none.levels, none.values.shape })
      assert.equal(0, #none:take({}))
    end)

    it("takes ids of any real dtype", function()
      for _, dtype in ipairs({ "uint8", "int32", "float64" }) do
        assert.same({ { 5 } }, ragged(SEQUENCES):take(tensor({ 2 }, dtype)):to_table())
      end
    end)

    it("refuses an id out of range, naming it", function()
      local r = ragged(SEQUENCES)
      for _, id in ipairs({ 4, -1, 2 ^ 32 }) do
        assert.refuses(function()
          r:take({ 0, 0, id })
        end, "take:", id, "position 2", "size 4")
      end
      assert.refuses(function()
        r:take({}):take({ 0 })
      end, "size 0")
    end)

    it("refuses ids that are no vector of whole numbers", function()
      local r = ragged(SEQUENCES)
      assert.refuses(function()
        r:take({ { 0 } })
      end, "ids", "1 axis")
      assert.refuses(function()
        r:take(tensor({ 0.5 }))
      end, "whole", "0.5")
    end)
  end)

  describe("truncate", function()
    it("keeps the first steps, or the last", function()
      local r = ragged(SEQUENCES)
      assert.same({ { 1, 2 }, {}, { 5 }, { 6, 7 } }, r:truncate(2):to_table())
      assert.same({ { 3, 4 }, {}, { 5 }, { 6, 7 } }, r:truncate(2, { keep = "last" }):to_table())
      assert.same({ {}, {}, {}, {} }, r:truncate(0):to_table())
      assert.same(SEQUENCES, r:truncate(2 ^ 62, { keep = "last" }):to_table())
    end)

    it("cuts the level that it is given", function()
      local r = ragged(DOCUMENTS, 2)
      local last_two = r:truncate(2, { keep = "last", level = 0 })
      assert.same({ { {}, { 4, 5 } }, {}, { { 6 } } }, last_two:to_table())
      assert.same({ { { 1 }, {}, { 4 } }, {}, { { 6 } } }, r:truncate(1, { level = 1 }):to_table())
    end)

    it("refuses bad arguments", function()
      local r = ragged(SEQUENCES)
      assert.refuses(function()
        r:truncate(-1)
      end, "truncate:", "length", -1)
      assert.refuses(function()
        r:truncate(1, { keep = "lats" })
      end, '"last"')
      assert.refuses(function()
        r:truncate(1, { level = 1 })
      end, "level 1", "out of range")
    end)
  end)

  describe("compress of a ragged", function()
    it("drops steps, and keeps the sequences that lose them all", function()
      local kept = ragged(SEQUENCES):compress({ true, false, false, true, false, true, true })
      assert.same({ { 1, 4 }, {}, {}, { 6, 7 } }, kept:to_table())
    end)

    it("takes any number but zero for true", function()
      local mask = tensor({ 0, -0.0, 0 / 0, 2, 0, -1 })
      assert.same(
        { { { 3 }, {}, { 4 } }, {}, { { 6 } } },
        ragged(DOCUMENTS, 2):compress(mask):to_table()
      )
    end)

    it("takes a ragged of the same lengths as the mask", function()
      local mask = ragged({ { 0, 1, 1, 0 }, {}, { 1 }, { 0, 0 } }, 1, "int64")
      assert.same({ { 2, 3 }, {}, { 5 }, {} }, ragged(SEQUENCES):compress(mask):to_table())
    end)

    it("has nothing to do without steps", function()
      assert.same({ {}, {} }, ragged({ {}, {} }):compress({}):to_table())
      assert.same({}, ragged({}):compress({}):to_table())
    end)

    it("refuses a mask that does not fit", function()
      local r, other = ragged(SEQUENCES), ragged({ { 1, 1, 1, 1 }, {}, { 1, 1 }, { 1 } })
      assert.refuses(function()
        r:compress({ true, false, true, true })
      end, "compress:", "7 steps", "[4]")
      assert.refuses(function()
        r:compress(other)
      end, "sequence 2", "length 2 in mask")
    end)
  end)

  describe("windows", function()
    it("slides within each sequence, and gives a short one none", function()
      local windows = ragged(SEQUENCES):windows(2)
      assert.same({ { { 1, 2 }, { 2, 3 }, { 3, 4 } }, {}, {}, { { 6, 7 } } }, windows:to_table())
      assert.same({ 1, { 4, 2 } }, { windows.levels, windows.values.shape })
    end)

    it("strides, leaving out a last window that is not whole", function()
      local r = ragged({ { 1, 2, 3, 4, 5, 6, 7 } })
      assert.same({ { { 1, 2 }, { 4, 5 } } }, r:windows(2, { stride = 3 }):to_table())
      assert.same({ { { 1 } } }, r:windows(1, { stride = 2 ^ 63 - 1024 }):to_table())
    end)

    it("works on the innermost sequences", function()
      local windows = ragged(DOCUMENTS, 2):windows(2)
      assert.same({ { { { 1, 2 }, { 2, 3 } }, {}, { { 4, 5 } } }, {}, { {} } }, windows:to_table())
    end)

    it("gives none of a size that no sequence reaches", function()
      local windows = ragged(SEQUENCES):windows(2 ^ 40)
      assert.same({ 0, 0, 0, 0 }, windows:lengths():to_table())
      assert.same({ 0, 2 ^ 40 }, windows.values.shape)
    end)

    it("refuses a size or a stride under 1", function()
      local r = ragged(SEQUENCES)
      assert.refuses(function()
        r:windows(0)
      end, "windows:", "size", 0)
      assert.refuses(function()
        r:windows(2, { stride = 0 })
      end, "stride", 0)
    end)
  end)

  it("widens a ragged's offsets once they pass 2^31", function()
    local long = 2 ^ 31 - 2
    local r = T.ragged.from_lengths(T.zeros({ long + 1, 0 }, { device = device }), { long, 1 })
    assert.equal("int32", r:offsets().dtype)
    assert.same({ 0, long, 2 * long }, r:take({ 0, 0 }):offsets():to_table())
    assert.same({ 0, 2 * long, 2 * long + 2 }, T.concat({ r, r }, 1):offsets():to_table())
    assert.same({ long, 1, long, 1 }, T.concat({ r, r }):lengths():to_table())
    assert.same({ 2, 1 }, r:windows(1, { stride = 2 ^ 30 }):lengths():to_table())
  end)

  it("keeps the width of a ragged's offsets through every choice", function()
    for _, width in ipairs({ "int32", "int64" }) do
      local r = ragged(DOCUMENTS, 2, width)
      for _, result in ipairs({ r:take({ 0 }), r:truncate(1), r:compress(r), r:windows(2) }) do
        assert.same({ width, width }, { result:offsets(0).dtype, result:offsets(1).dtype })
      end
    end
  end)
end)

support.with_gpu(function(device, tensor)
  it("refuses to choose from a ragged by what is on another device", function()
    local r = T.ragged({ { 1 } })
    local ids, mask = tensor({ 0 }), r:to(device)
    assert.refuses(function()
      r:take(ids)
    end, "cpu", device)
    assert.refuses(function()
      r:compress(mask)
    end, "cpu", device)
  end)
end)
