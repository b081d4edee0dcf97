local T = require("tensorops")
local each_device = require("spec.support").each_device

local NESTED = { { { 1, 2 }, { 3 } }, {}, { { 4, 5, 6 } } }

describe("padding several levels", function()
  each_device(function(device)
    local function documents()
      return T.ragged(NESTED, { levels = 2, device = device })
    end

    it("pads them all by default, and gives the lengths by level", function()
      local padded, lengths = documents():pad()
      local none = { 0, 0, 0 }
      assert.same(
        { { { 1, 2, 0 }, { 3, 0, 0 } }, { none, none }, { { 4, 5, 6 }, none } },
        padded:to_table()
      )
      assert.same({ { 2, 0, 1 }, { 2, 1, 3 } }, { lengths[1]:to_table(), lengths[2]:to_table() })
      assert.same(NESTED, T.unpad(padded, lengths):to_table())
    end)

    it("takes one length for every level, or one each", function()
      assert.same({ 3, 4, 4 }, documents():pad({ length = 4 }).shape)
      assert.same({ 3, 2, 5 }, documents():pad({ length = { 2, 5 } }).shape)
      assert.refuses(function()
        documents():pad({ length = { 4, 4, 4 } })
      end, 3, 2)
      assert.refuses(function()
        documents():pad({ length = 2 })
      end, 3, 2)
    end)

    it("swaps the first two axes in the time layout", function()
      assert.same({ 2, 3, 5 }, documents():pad({ length = { 2, 5 }, layout = "time" }).shape)
    end)

    it("cuts each level, dropping what a dropped sequence held", function()
      local padded, lengths = documents():pad({ length = { 1, 2 }, keep = "last" })
      assert.same({ { { 3, 0 } }, { { 0, 0 } }, { { 5, 6 } } }, padded:to_table())
      assert.same({ { 1, 0, 1 }, { 1, 2 } }, { lengths[1]:to_table(), lengths[2]:to_table() })
    end)

    it("normalizes by the innermost lengths", function()
      local padded = documents():pad({ normalize = true })
      assert.same({ { 0.5, 1, 0 }, { 3, 0, 0 } }, padded[0]:to_table())
    end)

    it("pads one level's sequences, each as one run of steps", function()
      local padded, lengths = documents():pad({ level = 0 })
      assert.same({ { 1, 2, 3 }, { 0, 0, 0 }, { 4, 5, 6 } }, padded:to_table())
      assert.same({ 3, 0, 3 }, lengths:to_table())
      padded, lengths = documents():pad({ level = 1 })
      assert.same({ { 1, 2, 0 }, { 3, 0, 0 }, { 4, 5, 6 } }, padded:to_table())
      assert.same({ 2, 1, 3 }, lengths:to_table())
      assert.same({ true, false, false }, documents():mask({ level = 1 })[1]:to_table())
    end)

    it("is undone by r:unpad with the offsets of every level", function()
      local r = documents()
      for _, options in ipairs({ {}, { level = 0 }, { level = 1, side = "left" } }) do
        assert.same(NESTED, r:unpad(r:pad(options), options):to_table())
      end
    end)

    it("is undone with the inner sequences cut, after keep on one level", function()
      local r = documents()
      for _, case in ipairs({
        { level = 1, keep = "last", cut = { { { 1, 2 }, { 3 } }, {}, { { 5, 6 } } } },
        { level = 1, keep = "first", cut = { { { 1, 2 }, { 3 } }, {}, { { 4, 5 } } } },
      }) do
        local options = { level = case.level, keep = case.keep, length = 2 }
        assert.same(case.cut, r:unpad(r:pad(options), options):to_table())
      end
    end)

    it("refuses lengths of levels that do not fit each other", function()
      local padded = documents():pad()
      assert.refuses(function()
        T.unpad(padded, { { 2, 0, 1 }, { 2, 1 } })
      end, 3, 2)
      assert.refuses(function()
        T.unpad(padded, { { 2, 0, 1 }, { 2, 1, 7 } })
      end, 7)
    end)

    it("refuses a result of over 8 axes", function()
      local r = T.ragged({ { { { { { { { { 1 } } } } } } } } }, { levels = 8, device = device })
      assert.refuses(function()
        r:pad()
      end, 8)
      assert.same({ { 1 } }, r:pad({ level = 3 }):to_table())
    end)
  end)
end)
