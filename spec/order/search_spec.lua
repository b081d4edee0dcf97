local T = require("tensorops")
local array = require("spec.support.array")
local order = require("spec.support.reference.order")
local support = require("spec.support")

local NAN, RIGHT = 0 / 0, { side = "right" }

describe("searchsorted and isin", function()
  support.each_device(function(device, tensor)
    it("place a value left of its equals, or right of them", function()
      local x, wanted = tensor({ 1, 3, 3, 7 }, "uint8"), { { -5, 3 }, { 3.5, 300 } }
      assert.same_bits(array.of({ 0, 1, 3, 4 }, "int64", { 2, 2 }), x:searchsorted(wanted))
      assert.same({ { 0, 3 }, { 3, 4 } }, x:searchsorted(wanted, RIGHT):to_table())
      assert.same({ 1, 3 }, { x:searchsorted(3), x:searchsorted(3, RIGHT) })
    end)

    it("say which elements are among the values", function()
      local x = tensor({ { 4, 1 }, { -2, 4 } }, "int16")
      assert.same({ { true, false }, { false, true } }, x:isin({ 9, 4, 4, 1.5 }):to_table())
      assert.same({ { false, false }, { true, false } }, x:isin(-2):to_table())
    end)

    it("place NaN last, but never find it", function()
      local x = tensor({ -1 / math.huge, math.huge, NAN }, "float16")
      assert.same({ 0, 2 }, x:searchsorted({ 0, NAN }):to_table())
      assert.same({ 1, 3 }, x:searchsorted({ 0, NAN }, RIGHT):to_table())
      assert.same({ true, false, false }, x:isin({ NAN, 0 }):to_table())
    end)

    it("round Lua's numbers as the tensor's were, and compare integers exactly", function()
      assert.same({ true }, tensor({ 0.1 }, "float32"):isin({ 0.1 }):to_table())
      assert.same({ false }, tensor({ 0.1 }, "float32"):isin(tensor({ 0.1 })):to_table())
      local large = 0x4000000000000000LL
      local x = tensor({ large, large + 1, large + 2 }, "int64")
      assert.same({ false, true, false }, x:isin({ large + 1 }):to_table())
      assert.equal(2, x:searchsorted(large + 2))
      assert.same({ true, false, false }, x:isin({ 2 ^ 62 }):to_table())
      assert.equal(1, x:searchsorted(2 ^ 62, { side = "right" }))
      assert.same({ 1, 2 }, tensor({ 1, 2 }, "int8"):searchsorted({ 1.5, 1e30 }):to_table())
    end)

    it("take nothing on either side", function()
      assert.same({ 0, 0 }, tensor({}):searchsorted({ 1, 2 }):to_table())
      assert.same({ 0 }, tensor({ 1 }):searchsorted({}).shape)
      assert.same({ false }, tensor({ 0 }):isin({}):to_table())
    end)

    it("refuse a matrix to search, complex numbers and an unknown side", function()
      assert.refuses(function()
        tensor({ { 1, 2 } }):searchsorted(1)
      end, "[1, 2]")
      assert.refuses(function()
        tensor({ 1 }):isin(tensor({ 1 }, "complex64"))
      end, "values", "no order")
      assert.refuses(function()
        tensor({ 1 }):searchsorted(1, { side = "rigth" })
      end, "right")
    end)

    for seed, dtype in ipairs(order.DTYPES) do
      it("match a linear search on any bits of " .. dtype, function()
        local random = support.random(seed)
        local wanted = order.sample(random, dtype, { 300 }, 200)
        local numbers, x = order.numbers(wanted), array.to_misaligned(wanted, device)
        for _, count in ipairs({ 1, 2, 7, 64, 101 }) do
          local left, right, found = {}, {}, {}
          for i, number in ipairs(numbers) do
            left[i], right[i], found[i] = 0, 0, 0
            for j = 1, count do
              left[i] = left[i] + (order.precedes(numbers[j], number) and 1 or 0)
              right[i] = right[i] + (order.precedes(number, numbers[j]) and 0 or 1)
              found[i] = numbers[j] == number and 1 or found[i]
            end
          end
          local rising = order.pick(wanted, order.sort(order.span(0, count), numbers))
          local sorted = array.to_misaligned(rising, device)
          assert.same_bits(array.of(left, "int64"), sorted:searchsorted(x))
          assert.same_bits(array.of(right, "int64"), sorted:searchsorted(x, RIGHT))
          assert.same_bits(array.of(found, "bool"), x:isin(x:rows(0, count)))
        end
      end)
    end
  end)

  support.with_gpu(function(_, tensor)
    it("refuse values on another device", function()
      assert.refuses(function()
        tensor({ 1 }):isin(T.tensor({ 1 }))
      end, "cpu", "cuda")
    end)
  end)
end)
