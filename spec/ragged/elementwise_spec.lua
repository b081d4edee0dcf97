local T = require("tensorops")
local array = require("spec.support.array")
local samples = require("spec.support.samples")
local support = require("spec.support")

describe("elementwise ops on raggeds", function()
  support.each_device(function(device, tensor)
    local function ragged(nested, levels)
      return T.ragged(nested, { device = device, levels = levels })
    end

    it("take a number, a ragged or a row a sequence", function()
      local r = ragged({ { 1, 2 }, {}, { 3 } })
      assert.same({ { 9, 8 }, {}, { 7 } }, (10 - r):to_table())
      assert.same({ { -1, -2 }, {}, { -3 } }, (-r):to_table())
      assert.same({ { 4, 10 }, {}, { 18 } }, (r * ragged({ { 4, 5 }, {}, { 6 } })):to_table())
      assert.same({ { 11, 12 }, {}, { 33 } }, (tensor({ 10, 20, 30 }) + r):to_table())
      assert.same({ { 1, 1 }, {}, { 3 } }, r:minimum({ 1, 0, 5 }):to_table())
      assert.same({ { 2, 4 }, {}, { 6 } }, (r * tensor(2)):to_table())
      assert.same({ { 0, 2 }, {}, { 3 } }, T.where(r:gt(1), r, 0):to_table())
      assert.same({ { 2, 2 }, {}, { 2.5 } }, r:clip(2, 2.5):to_table())
    end)

    it("broadcast within a step", function()
      local r = ragged({ { { 1, 2 }, { 3, 4 } }, { { 5, 6 } } })
      local function times(other)
        return (r * other):to_table()
      end
      assert.same({ { { 10, 20 }, { 30, 40 } }, { { -5, -6 } } }, times({ 10, -1 }))
      assert.same({ { { 10, -2 }, { 30, -4 } }, { { 50, -6 } } }, times({ { 10, -1 } }))
      assert.same({ { { 1, 0 }, { 3, 0 } }, { { 0, 12 } } }, times({ { 1, 0 }, { 0, 2 } }))
      assert.same({ { { 2, 4 }, { 0, 0 } }, { { 5, 6 } } }, times(ragged({ { 2, 0 }, { 1 } })))
    end)

    it("take a row for each sequence of an outer level", function()
      local r = ragged({ { { 1, 2 }, {} }, { { 3 } } }, 2)
      assert.same({ { { 11, 12 }, {} }, { { 23 } } }, (r + { 10, 20 }):to_table())
      local inner = ragged({ { 10, 20 }, { 30 } })
      assert.same({ { { 9, 8 }, {} }, { { 27 } } }, (inner - r):to_table())
    end)

    it("work without steps or sequences", function()
      assert.same({ {}, {} }, (ragged({ {}, {} }) / { 1, 2 }):to_table())
      assert.same({}, (ragged({}) + ragged({})):exp():to_table())
    end)

    it("give each step its sequence's row at any skew", function()
      local random = support.random(1)
      for _, make_lengths in pairs(samples.lengths) do
        for _, width in ipairs({ 1, 3, 8 }) do
          local lengths, expected = make_lengths(random, 500), {}
          for sequence, length in ipairs(lengths) do
            for at = 0, length * width - 1 do
              expected[#expected + 1] = #expected - ((sequence - 1) * width + at % width)
            end
          end
          local options = { dtype = "int32", device = device }
          local steps = T.arange(0, #expected, 1, options):reshape({ array.sum(lengths), width })
          local rows = T.arange(0, 500 * width, 1, options):reshape({ 500, width })
          assert.close(expected, (T.ragged.from_lengths(steps, lengths) - rows).values, 0)
        end
      end
    end)

    it("refuse operands that do not fit", function()
      local r = ragged({ { 1 }, { 2, 3, 4, 5 }, { 6 } })
      assert.refuses(function()
        local _ = r + ragged({ { 1 }, { 2, 3 }, { 4, 5, 6 } })
      end, "length", "sequence 1", 4, 2)
      assert.refuses(function()
        local _ = r + ragged({ { 1 }, { 2 } })
      end, "sequences", 3, 2)
      assert.refuses(function()
        local _ = r + r.values
      end, "3 sequences", "[6]", "with_values")
      assert.refuses(function()
        local _ = ragged({ { { 1, 2 } } }) + { { 1, 2, 3 } }
      end, "[2]", "[3]", "broadcast")
    end)
  end)
end)
