local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local order = require("spec.support.reference.order")
local samples = require("spec.support.samples")
local support = require("spec.support")

describe("take_along", function()
  support.each_device(function(device, tensor)
    it("takes an element for each id, along the last axis or the one named", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
      assert.same({ { 3, 3 }, { 4, 5 } }, x:take_along({ { 2, 2 }, { 0, 1 } }):to_table())
      assert.same({ { 4, 2, 6 } }, x:take_along({ { 1, 0, 1 } }, 0):to_table())
    end)

    it("broadcasts the other axes, of either", function()
      assert.same({ { 2 }, { 4 } }, tensor({ { 1, 2 }, { 3, 4 } }):take_along({ { 1 } }):to_table())
      assert.same({ { 8 }, { 7 } }, tensor({ { 7, 8 } }):take_along({ { 1 }, { 0 } }):to_table())
    end)

    it("may take nothing", function()
      assert.same({ 2, 0 }, tensor({ { 1 }, { 2 } }):take_along({ {} }).shape)
      assert.same({ 0, 1 }, T.zeros({ 0, 3 }, { device = device }):take_along({ { 2 } }).shape)
    end)

    it("refuses an id outside its axis, and ids of another shape", function()
      local x = tensor({ { 1, 2 }, { 3, 4 } })
      for _, id in ipairs({ 2, -1 }) do
        assert.refuses(function()
          x:take_along({ { id }, { 0 } })
        end, id, "out of range")
      end
      assert.refuses(function()
        x:take_along({ 0, 1 })
      end, "[2]", "[2, 2]")
      assert.refuses(function()
        x:take_along({ { 0 }, { 0 }, { 0 } })
      end, "[3, 1]", "[2, 2]")
    end)

    it("moves the bits of every size of element", function()
      local random, shape = support.random(1), { 5, 41, 3 }
      for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
        local a, ids = array.random(random, dtype, { 5, 17, 3 }), random:integers(615, 0, 16)
        local positions = array.list(#ids, function(i)
          return (math.floor(i / 123) * 17 + ids[i + 1]) * 3 + i % 3
        end)
        local given = array.to_tensor(array.of(ids, random:pick(array.INDEX_DTYPES), shape), device)
        local taken = array.to_misaligned(a, device):take_along(given, 1)
        assert.same_bits(order.pick(a, positions, shape), taken)
      end
    end)
  end)
end)

describe("nonzero", function()
  support.each_device(function(device, tensor)
    it("gives a vector for each axis", function()
      local rows, columns = tensor({ { 0, 5, 0 }, { 6, 0, 7 } }):nonzero()
      assert.same_bits(array.of({ 0, 1, 1 }, "int64"), rows)
      assert.same_bits(array.of({ 1, 0, 2 }, "int64"), columns)
    end)

    it("takes -0.0 for zero, and NaN not", function()
      assert.same({ 1, 3 }, tensor({ -1 / math.huge, 0 / 0, 0, 1 }):nonzero():to_table())
      assert.same({ 1 }, tensor({ 0, 1i }, "complex64"):nonzero():to_table())
    end)

    it("may find nothing, but needs an axis", function()
      assert.same({ 0 }, tensor({ false }):nonzero().shape)
      assert.same({ 0 }, select(2, tensor({ {}, {} }):nonzero()).shape)
      assert.refuses(function()
        tensor(1):nonzero()
      end, "axis")
    end)

    it("matches a loop over three axes", function()
      local flags, expected = support.random(1):integers(7 * 300 * 5, 0, 1), { {}, {}, {} }
      for position = 0, #flags - 1 do
        if flags[position + 1] == 1 then
          table.insert(expected[1], math.floor(position / 1500))
          table.insert(expected[2], math.floor(position / 5) % 300)
          table.insert(expected[3], position % 5)
        end
      end
      local i, j, k = array.to_misaligned(array.of(flags, "int8", { 7, 300, 5 }), device):nonzero()
      assert.same(expected, { i:to_table(), j:to_table(), k:to_table() })
    end)
  end)
end)

describe("repeat_each", function()
  support.each_device(function(device, tensor)
    it("repeats each row, or each slice of an axis, by its count", function()
      local x = tensor({ { 1, 2 }, { 3, 4 } })
      assert.same({ { 3, 4 }, { 3, 4 } }, x:repeat_each({ 0, 2 }):to_table())
      assert.same({ { 1, 2, 2 }, { 3, 4, 4 } }, x:repeat_each({ 1, 2 }, 1):to_table())
      assert.same({ { 1, 1, 2, 2 }, { 3, 3, 4, 4 } }, x:repeat_each(2, -1):to_table())
    end)

    it("may give nothing", function()
      assert.same({ 0, 2 }, tensor({ { 1, 2 } }):repeat_each(0).shape)
      assert.same({ 0 }, tensor({}):repeat_each({}).shape)
      assert.same({ 2 ^ 40, 0 }, tensor({ {} }):repeat_each({ 2 ^ 40 }).shape)
    end)

    it("wants a whole count, not negative, for each slice", function()
      local x = tensor({ 1, 2, 3 })
      for counts, word in pairs({
        [{ 1, 2 }] = "[3]",
        [{ 1, -2, 1 }] = "negative",
        [{ 1, 0.5, 1 }] = "0.5",
        [-1] = "negative",
        [2 ^ 62] = "too large",
      }) do
        assert.refuses(function()
          x:repeat_each(counts)
        end, word)
      end
    end)

    for name, draw in pairs(samples.lengths) do
      it("matches the reference on " .. name .. " counts", function()
        local random = support.random(1)
        local counts, ids = draw(random, 90), {}
        for i, count in ipairs(counts) do
          for _ = 1, count do
            ids[#ids + 1] = i - 1
          end
        end
        local thrice = array.list(270, function(i)
          return math.floor(i / 3)
        end)
        for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
          for shape, axis in pairs({ [{ 90 }] = 0, [{ 90, 3 }] = 0, [{ 2, 90 }] = 1 }) do
            local a = array.random(random, dtype, shape)
            local x = array.to_misaligned(a, device)
            assert.same_bits(dense.take(a, ids, axis), x:repeat_each(counts, axis))
            assert.same_bits(dense.take(a, thrice, axis), x:repeat_each(3, axis))
          end
        end
      end)
    end
  end)
end)
