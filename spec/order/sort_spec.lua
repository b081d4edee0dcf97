local T = require("tensorops")
local array = require("spec.support.array")
local order = require("spec.support.reference.order")
local samples = require("spec.support.samples")
local support = require("spec.support")

local NAN, INF = 0 / 0, math.huge
local DOWN = { descending = true }

describe("sort and argsort", function()
  support.each_device(function(device, tensor)
    it("work along the last axis, or the one named", function()
      local x = tensor({ { 3, 1, 2 }, { 0, 5, -4 } }, "int32")
      assert.same({ { 1, 2, 3 }, { -4, 0, 5 } }, x:sort():to_table())
      assert.same({ { 0, 1, -4 }, { 3, 5, 2 } }, x:sort(0):to_table())
      assert.same({ { 3, 2, 1 }, { 5, 0, -4 } }, x:sort(DOWN):to_table())
      assert.same_bits(array.of({ 1, 2, 0, 2, 0, 1 }, "int64", { 2, 3 }), x:argsort(-1))
      local ids = x:argsort({ axis = 0, descending = true })
      assert.same({ { 0, 1, 0 }, { 1, 0, 1 } }, ids:to_table())
      assert.same({ { 3, 1, 2 }, { 0, 5, -4 } }, x:to_table())
    end)

    it("keep equals in their order, in both directions", function()
      local x = tensor({ 2, 1, 2, 1, 2 })
      assert.same({ 1, 3, 0, 2, 4 }, x:argsort():to_table())
      assert.same({ 0, 2, 4, 1, 3 }, x:argsort(DOWN):to_table())
      assert.same({ 0, 1, 2 }, tensor({ 7, 7, 7 }):argsort(DOWN):to_table())
    end)

    for _, dtype in ipairs({ "float16", "bfloat16", "float32", "float64" }) do
      it("put NaN last and take -0.0 for 0.0 in " .. dtype, function()
        local x = tensor({ NAN, 0, INF, -1 / INF, -NAN, -INF, 0, 1 }, dtype)
        assert.same({ 5, 1, 3, 6, 7, 2, 0, 4 }, x:argsort():to_table())
        assert.same({ 2, 7, 1, 3, 6, 5, 0, 4 }, x:argsort(DOWN):to_table())
        assert.same_bits(x:take({ 5, 1, 3, 6, 7, 2, 0, 4 }), x:sort())
      end)
    end

    it("tell apart the integers that a float would not", function()
      local top = 0x7fffffffffffffffLL
      local x = tensor({ top, -top - 1, top - 1, -top, 0 }, "int64")
      assert.same({ 1, 3, 4, 2, 0 }, x:argsort():to_table())
      assert.same({ 0, 2, 4, 3, 1 }, x:argsort(DOWN):to_table())
    end)

    it("keep axes of size 0 and 1", function()
      for _, shape in ipairs({ { 0 }, { 1 }, { 2 ^ 40, 0 }, { 0, 2 ^ 40 }, { 1, 1, 2 } }) do
        local x = T.zeros(shape, { device = device })
        for axis = 0, #shape - 1 do
          assert.same_bits(x, x:sort(axis))
          assert.same(shape, x:argsort(axis).shape)
        end
      end
    end)

    it("refuse what has no order, and a wrong axis or option", function()
      assert.refuses(function()
        tensor({ 1, 2 }, "complex64"):sort()
      end, "complex64", "no order")
      assert.refuses(function()
        tensor({ 1, 2 }):argsort(1)
      end, "axis", 1)
      assert.refuses(function()
        tensor(1):sort()
      end, "axis")
      assert.refuses(function()
        tensor({ 1, 2 }):sort({ decending = true })
      end, "descending")
    end)

    for seed, dtype in ipairs(order.DTYPES) do
      it("match the reference on any bits of " .. dtype, function()
        local random = support.random(seed)
        for _, shape in ipairs({ { 20 }, { 6007 }, { 3, 70, 5 }, { 300, 2 } }) do
          local a = order.sample(random, dtype, shape, 700)
          local x, numbers = array.to_misaligned(a, device), order.numbers(a)
          for axis = 0, #shape - 1 do
            local options = { descending = random:pick({ true, false }) }
            local lengths = array.repeated(array.product(shape, 1, axis), shape[axis + 1])
            local positions, ids =
              order.within(numbers, lengths, array.product(shape, axis + 2), options.descending)
            assert.same_bits(order.pick(a, positions, shape), x:sort(axis, options))
            assert.same_bits(array.of(ids, "int64", shape), x:argsort(axis, options))
          end
        end
      end)
    end

    it("match the reference whichever bits are in use", function()
      local random = support.random(1)
      for _, bits in ipairs({ 1, 8, 9, 17, 25, 31, 32, 33, 41 }) do
        local numbers = array.list(6000, function()
          return (math.floor(random:fraction() * 2 ^ bits) - 77) * 1024 + 5
        end)
        local expected = order.sort(order.span(0, #numbers), numbers)
        assert.same_bits(array.of(expected, "int64"), tensor(numbers, "int64"):argsort())
      end
    end)

    it("sort a large vector that crowds into a narrow range", function()
      local x = T.randperm(200000, { device = device, seed = 1 })
      local ids = T.concat({ x, tensor({ 2 ^ 62, -2 ^ 62 }, "int64") }):argsort()
      assert.same({ 200001, 200000 }, { ids[0], ids[200001] })
      assert.same_bits(T.arange(0, 200000, 1, { device = device }), x:take(ids:rows(1, 200001)))
    end)
  end)
end)

describe("sort and argsort in each sequence", function()
  support.each_device(function(device)
    local function ragged(nested, levels)
      return T.ragged(nested, { device = device, levels = levels })
    end

    it("leave empty sequences where they are", function()
      local r = ragged({ { 3, 1, 2 }, {}, { 9 }, { 5, 5, -1 }, {} })
      assert.same({ { 1, 2, 3 }, {}, { 9 }, { -1, 5, 5 }, {} }, r:sort():to_table())
      assert.same({ { 0, 2, 1 }, {}, { 0 }, { 0, 1, 2 }, {} }, r:argsort(DOWN):to_table())
      assert.same({ {}, {} }, ragged({ {}, {} }):sort():to_table())
      assert.same({}, ragged({}):argsort():to_table())
    end)

    it("work on the innermost sequences", function()
      local r = ragged({ { { 4, 3 }, { 2, 1 } }, {}, { { 0 } } }, 2)
      assert.same({ { { 3, 4 }, { 1, 2 } }, {}, { { 0 } } }, r:sort():to_table())
    end)

    it("sort each element of wider steps apart", function()
      local r = ragged({ { { 2, 7 }, { 1, 8 } }, { { 5, 0 } } })
      assert.same({ { { 1, 7 }, { 2, 8 } }, { { 5, 0 } } }, r:sort():to_table())
    end)

    for name, draw in pairs(samples.lengths) do
      it("match the reference on " .. name .. " lengths", function()
        local random = support.random(2)
        for dtype, width in pairs({ int8 = 2, float16 = 1, float32 = 1, int64 = 3, float64 = 1 }) do
          local lengths, descending = draw(random, 60), random:pick({ true, false })
          local a = order.sample(random, dtype, { array.sum(lengths), width }, 500)
          local options = { index_dtype = random:pick(array.INDEX_DTYPES) }
          local r = T.ragged.from_lengths(array.to_misaligned(a, device), lengths, options)
          local positions, ids = order.within(order.numbers(a), lengths, width, descending)
          local direction = { descending = descending }
          assert.same_bits(order.pick(a, positions, a.shape), r:sort(direction).values)
          assert.same_bits(array.of(ids, "int64", a.shape), r:argsort(direction).values)
        end
      end)
    end

    it("turn round millions of steps, in short sequences and long ones", function()
      local lengths = array.joined({ 0, 1300000, 0 }, support.random(3):integers(140000, 0, 20))
      local options = { dtype = "int32", device = device }
      local r = T.ragged.from_lengths(T.arange(0, array.sum(lengths), 1, options), lengths)
      local expected = {}
      for _, length in ipairs(lengths) do
        for position = #expected + length - 1, #expected, -1 do
          expected[#expected + 1] = position
        end
      end
      assert.same_bits(array.of(expected, "int32"), r:sort(DOWN).values)
    end)
  end)
end)
