local T = require("tensorops")
local array = require("spec.support.array")
local order = require("spec.support.reference.order")
local samples = require("spec.support.samples")
local support = require("spec.support")

local function tables(values, ids)
  return { values:to_table(), ids:to_table() }
end

describe("topk", function()
  support.each_device(function(device, tensor)
    it("gives the largest first, and ties to the lower id", function()
      local x = tensor({ { 1, 5, 3, 5 }, { 2, 2, 2, 9 } }, "int8")
      assert.same({ { { 5, 5 }, { 9, 2 } }, { { 1, 3 }, { 3, 0 } } }, tables(x:topk(2)))
      assert.same({ { { 2, 5, 3, 9 } }, { { 1, 0, 0, 1 } } }, tables(x:topk(1, { axis = 0 })))
    end)

    it("chooses NaN only when nothing else is left", function()
      local _, ids = tensor({ 0 / 0, -math.huge, 1, 0 / 0 }):topk(3)
      assert.same_bits(array.of({ 2, 1, 0 }, "int64"), ids)
    end)

    it("may keep nothing", function()
      assert.same({ 2, 0 }, tensor({ { 1 }, { 2 } }):topk(0).shape)
      assert.same({ 2, 0 }, T.zeros({ 2, 20000 }, { device = device }):topk(0).shape)
      assert.same({ 0, 2 }, T.zeros({ 0, 3 }, { device = device }):topk(2).shape)
    end)

    it("wants a k that the axis has", function()
      assert.refuses(function()
        tensor({ { 1, 2, 3 } }):topk(4)
      end, 4, "[1, 3]")
      assert.refuses(function()
        tensor({ 1 }):topk(-1)
      end, "k", -1)
    end)

    for seed, dtype in ipairs(order.DTYPES) do
      it("matches the reference on short and long axes of " .. dtype, function()
        local random = support.random(seed)
        for _, shape in ipairs({ { 40, 9, 3 }, { 1, 17011, 1 }, { 7, 1201, 2 } }) do
          local a, k = order.sample(random, dtype, shape, 3000), random:integer(1, 9)
          local lengths, kept = array.repeated(shape[1], shape[2]), { shape[1], k, shape[3] }
          local positions, expected = order.within(order.numbers(a), lengths, shape[3], true, k)
          local values, ids = array.to_misaligned(a, device):topk(k, 1)
          assert.same_bits(order.pick(a, positions, kept), values)
          assert.same_bits(array.of(expected, "int64", kept), ids)
        end
      end)
    end

    it("finds the largest when they all lie together at the end", function()
      local _, ids = T.arange(0, 50001, 1, { device = device }):topk(4)
      assert.same({ 50000, 49999, 49998, 49997 }, ids:to_table())
    end)
  end)
end)

describe("topk in each sequence", function()
  support.each_device(function(device)
    it("gives all of a sequence that is shorter than k", function()
      local r = T.ragged({ { 4, 9, 4 }, {}, { 7 } }, { device = device })
      assert.same({ { { 9, 4 }, {}, { 7 } }, { { 1, 0 }, {}, { 0 } } }, tables(r:topk(2)))
      assert.same({ {}, {}, {} }, r:topk(0):to_table())
      assert.same({ { 9, 4, 4 }, {}, { 7 } }, r:topk(2 ^ 62):to_table())
    end)

    it("works on the innermost sequences", function()
      local r = T.ragged({ { { 1, 2 }, {} }, { { 4, 3 } } }, { device = device, levels = 2 })
      assert.same({ { { 2 }, {} }, { { 4 } } }, r:topk(1):to_table())
    end)

    for name, draw in pairs(samples.lengths) do
      it("matches the reference on " .. name .. " lengths", function()
        local random = support.random(4)
        for width, dtype in ipairs({ "float64", "int16" }) do
          local lengths, k = draw(random, 170), random:integer(2, 5)
          local a = order.sample(random, dtype, { array.sum(lengths), width }, 2000)
          local positions, expected = order.within(order.numbers(a), lengths, width, true, k)
          local values, ids = T.ragged.from_lengths(array.to_tensor(a, device), lengths):topk(k)
          local shape = { #positions / width, width }
          assert.same_bits(order.pick(a, positions, shape), values.values)
          assert.same_bits(array.of(expected, "int64", shape), ids.values)
          for i, length in ipairs(ids:lengths():to_table()) do
            assert.equal(math.min(lengths[i], k), length)
          end
        end
      end)
    end
  end)
end)
