local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device
local ffi = require("ffi")

local function is_nan(x)
  return x ~= x
end

describe("within each sequence", function()
  each_device(function(device, tensor)
    local function ragged(nested, dtype, levels)
      return T.ragged(nested, { dtype = dtype, device = device, levels = levels })
    end

    local function gapped(dtype)
      return ragged({ { 1, 3 }, {}, { 5 } }, dtype)
    end

    it("an empty one sums to 0, has no argmax, and shifts nothing", function()
      local r = gapped()
      assert.same_bits(array.of({ 4, 0, 5 }, "float64"), r:sum())
      assert.same_bits(array.of({ 1, -1, 0 }, "int64"), r:argmax())
      assert.same({ true, false, true }, r:any():to_table())
      assert.same({ true, true, true }, r:all():to_table())
      assert.equal(-math.huge, r:logsumexp()[1])
      assert.same({ { 1, 4 }, {}, { 5 } }, r:cumsum():to_table())
      assert.same(
        { { 0.5, 0.5 }, {}, { 1 } },
        ragged({ { 9, 9 }, {}, { -9 } }):softmax():to_table()
      )
    end)

    it("an empty one has NaN for its mean, min and max, or for integers an error", function()
      for op, first in pairs({ mean = 2, min = 1, max = 3 }) do
        local floats, integers = gapped("float16"), gapped("int32")
        assert.is_true(is_nan(floats[op](floats)[1]))
        assert.refuses(function()
          integers[op](integers)
        end, op, "sequence 1", "empty")
        assert.same({ first, -1, 5 }, integers[op](integers, { empty = -1 }):to_table())
      end
      assert.same({ 3, 5 }, ragged({ { 1, 3 }, { 5 } }, "int32"):max():to_table())
    end)

    it("the value of an empty one goes in exactly, or not at all", function()
      local big, odd = 9007199254740993LL, ffi.new("complex", 1, -2)
      assert.same_bits(array.of({ 3, big, 5 }, "int64"), gapped("int64"):max({ empty = big }))
      assert.same_bits(
        tensor({ 2, odd, 5 }, "complex64"),
        gapped("complex64"):mean({ empty = odd })
      )
      assert.refuses(function()
        gapped("uint8"):max({ empty = -1 })
      end, -1, "uint8")
    end)

    it("there may be no sequences, no steps or no columns", function()
      local function zeros(shape, lengths)
        return T.ragged.from_lengths(T.zeros(shape, { device = device }), lengths)
      end
      assert.same({ 0, 3 }, zeros({ 0, 3 }, {}):sum().shape)
      assert.same({ { 0, 0 }, { 0, 0 } }, zeros({ 0, 2 }, { 0, 0 }):sum():to_table())
      assert.same({ 2, 0 }, zeros({ 3, 0 }, { 1, 2 }):max().shape)
      assert.same({ {}, {} }, zeros({ 0 }, { 0, 0 }):softmax():to_table())
    end)

    it("steps that are rows go column by column", function()
      local r = ragged({ { { 1, 8 }, { 5, 2 } }, { { 3, 4 } } })
      assert.same({ { 5, 8 }, { 3, 4 } }, r:max():to_table())
      assert.same({ { 1, 0 }, { 0, 0 } }, r:argmax():to_table())
      assert.same({ { { 1, 8 }, { 6, 10 } }, { { 3, 4 } } }, r:cumsum():to_table())
    end)

    it("a level's sequences are each one run of steps", function()
      local r = ragged({ { { 1, 2 }, { 3 } }, { { 4 } } }, "int32", 2)
      assert.same({ 6, 4 }, r:sum():to_table())
      assert.same({ 3, 3, 4 }, r:sum({ level = 1 }):to_table())
      assert.same({ { { 1, 3 }, { 6 } }, { { 4 } } }, r:cumsum({ level = 0 }):to_table())
      assert.same({ { { 1, 3 }, { 3 } }, { { 4 } } }, r:cumsum({ level = 1 }):to_table())
      assert.refuses(function()
        r:sum({ level = 2 })
      end, "level 2")
    end)

    it("a NaN stays in its own sequence", function()
      local r = ragged({ { 1, 0 / 0 }, { 2, 2 } })
      assert.same({ 4, 2, 0 }, { r:sum()[1], r:min()[1], r:argmax()[1] })
      assert.same(
        { { 2, 4 }, { 0.5, 0.5 } },
        { r:cumsum()[1]:to_table(), r:softmax()[1]:to_table() }
      )
      assert.is_true(is_nan(r:min()[0]) and is_nan(r:max()[0]))
    end)

    it("a lone step keeps its bits", function()
      local random = require("spec.support.random")(1)
      for _, dtype in ipairs({ "float16", "bfloat16", "float32", "float64" }) do
        for _, shape in ipairs({ { 30000 }, { 8000, 4 } }) do
          local values = array.random(random, dtype, shape)
          local lengths = array.joined({ 0 }, array.repeated(shape[1], 1))
          local r = T.ragged.from_lengths(array.to_tensor(values, device), lengths)
          assert.same_bits(values, r:sum():rows(1))
          assert.same_bits(values, r:max():rows(1))
        end
      end
    end)

    it("one of millions of steps is joined from its pieces", function()
      local lengths = { 5, 5000000, 0, 7 }
      local ones = T.ones({ array.sum(lengths) }, { dtype = "int8", device = device })
      for _, values in ipairs({ ones, T.stack({ ones, ones }, 1) }) do
        local r = T.ragged.from_lengths(values, lengths)
        local sums, running = r:sum():reshape({ 4, -1 }), r:cumsum():argmax():reshape({ 4, -1 })
        assert.same(lengths, sums:transpose()[0]:to_table())
        assert.same({ 4, 4999999, -1, 6 }, running:transpose()[0]:to_table())
        assert.equal((15 + 5000000 * 5000001 / 2 + 28) * sums:size(1), r:cumsum().values:sum())
      end
    end)

    describe("lookup", function()
      local ROWS = { { 1, 10 }, { 2, 20 }, { 4, 40 } }

      local function bags()
        return ragged({ { 0, 2, 2 }, {}, { 1 } }, "int32")
      end

      it("sums the rows that each sequence names", function()
        assert.same({ { 9, 90 }, { 0, 0 }, { 2, 20 } }, bags():lookup(ROWS):to_table())
        assert.same({ 9, 0, 2 }, ragged({ { 0, 2, 2 }, {}, { 1 } }):lookup({ 1, 2, 4 }):to_table())
        assert.same({ 3, 2, 1 }, bags():lookup(tensor(ROWS):unsqueeze(2)).shape)
      end)

      it("reduces them in other ways", function()
        local means = bags():lookup(ROWS, { reduce = "mean", empty = 0 })
        assert.same({ { 3, 30 }, { 0, 0 }, { 2, 20 } }, means:to_table())
        local greatest = bags():lookup(ROWS, { reduce = "max" })
        assert.same({ 4, 40 }, greatest[0]:to_table())
        assert.is_true(is_nan(greatest[1][0]))
      end)

      it("weighs them by a list, a tensor or a ragged", function()
        local list, rows = { 1, 0.5, -1, 3 }, tensor(ROWS, "float32")
        local weighted = tensor({ { -1, -10 }, { 0, 0 }, { 6, 60 } }, "float32")
        local vector = tensor(list, "float32")
        for _, weights in ipairs({ list, vector, bags():with_values(vector) }) do
          assert.same_bits(weighted, bags():lookup(rows, { weights = weights }))
        end
        assert.same_bits(weighted, bags():lookup(tensor(ROWS, "int8"), { weights = vector }))
      end)

      it("names the first id that is out of range", function()
        local tables = { tensor(ROWS), tensor({ 1, 2, 4 }), T.zeros({ 3, 0 }, { device = device }) }
        for _, rows in ipairs(tables) do
          for _, id in ipairs({ 3, -1, 2 ^ 40 }) do
            local ids = T.zeros({ 9000 }, { dtype = "int64", device = device })
            ids[5000], ids[5001], ids[8000] = id, 99, 99
            assert.refuses(function()
              T.ragged.from_lengths(ids, { 10, 8990 }):lookup(rows)
            end, id, "position 5000", "size 3")
          end
        end
      end)

      it("finds nothing in a table without rows", function()
        local none = T.zeros({ 0, 2 }, { device = device })
        assert.same({ { 0, 0 } }, ragged({ {} }):lookup(none):to_table())
        assert.refuses(function()
          bags():lookup(none)
        end, "size 0")
      end)

      it("refuses steps that are no ids, and weights that do not fit", function()
        assert.refuses(function()
          ragged({ { 0.5 } }):lookup(ROWS)
        end, "whole numbers", 0.5)
        assert.refuses(function()
          bags():lookup(ROWS, { weights = { 1, 2 } })
        end, "weights", "4 steps")
        assert.refuses(function()
          bags():lookup(ROWS, { weights = ragged({ { 1 }, { 1 }, { 1, 1 } }) })
        end, "weights", "lengths")
      end)
    end)
  end)
end)
