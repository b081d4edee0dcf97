local T = require("tensorops")
local array = require("spec.support.array")
local order = require("spec.support.reference.order")
local samples = require("spec.support.samples")
local support = require("spec.support")

local function tables(values, inverse, counts)
  return { values:to_table(), inverse:to_table(), counts:to_table() }
end

describe("unique", function()
  support.each_device(function(device, tensor)
    it("gives the sorted values, each element's place among them, and the counts", function()
      local x = tensor({ { 5, -1 }, { 5, 3 } }, "int32")
      assert.same({ { -1, 3, 5 }, { { 2, 0 }, { 2, 1 } }, { 1, 1, 2 } }, tables(x:unique()))
      assert.same({ { 4 }, 0, { 1 } }, tables(tensor(4):unique()))
      assert.same({ {}, {}, {} }, tables(tensor({}):unique()))
    end)

    it("lets the first zero and the first NaN stand for them all", function()
      local x = tensor({ 0 / 0, -1 / math.huge, 0, 0 / 0 }, "float32")
      local values, _, counts = x:unique()
      assert.same_bits(x:take({ 1, 0 }), values)
      assert.same({ 2, 2 }, counts:to_table())
    end)

    it("refuses complex numbers", function()
      assert.refuses(function()
        tensor({ 1 }, "complex128"):unique()
      end, "no order")
    end)

    for seed, dtype in ipairs(order.DTYPES) do
      it("matches the reference on any bits of " .. dtype, function()
        local a = order.sample(support.random(seed), dtype, { 3, 2001 }, 2500)
        local numbers = order.numbers(a)
        local firsts, lengths, runs = order.runs(order.sort(order.span(0, 6003), numbers), numbers)
        local values, inverse, counts = array.to_misaligned(a, device):unique()
        assert.same_bits(order.pick(a, firsts), values)
        assert.same_bits(array.of(runs, "int64", a.shape), inverse)
        assert.same_bits(array.of(lengths, "int64"), counts)
      end)
    end
  end)

  it("puts strings in the order of their bytes", function()
    local s = T.strings({ "b", "é", "a\0", "", "a", "b", "Z" })
    local expected = { { "", "Z", "a", "a\0", "b", "é" }, { 4, 5, 3, 0, 2, 4, 1 } }
    expected[3] = { 1, 1, 1, 1, 2, 1 }
    assert.same(expected, tables(s:unique()))
    assert.same({ {}, {}, {} }, tables(T.strings({}):unique()))
  end)
end)

describe("unique in each sequence", function()
  support.each_device(function(device)
    it("keeps a number that ends one sequence and starts the next", function()
      local r = T.ragged({ { 2, 1, 2 }, {}, { 2, 2 }, { 3, 2 }, {} }, { device = device })
      assert.same({ { 1, 2 }, {}, { 2 }, { 2, 3 }, {} }, r:unique():to_table())
      assert.same({ {} }, T.ragged({ {} }, { device = device }):unique():to_table())
    end)

    it("wants steps that are single numbers", function()
      assert.refuses(function()
        T.ragged({ { { 1, 2 } } }, { device = device }):unique()
      end, "single numbers", "[1, 2]")
    end)

    for name, draw in pairs(samples.lengths) do
      it("matches the reference on " .. name .. " lengths", function()
        local random = support.random(5)
        for _, dtype in ipairs({ "bool", "bfloat16", "int32", "float64" }) do
          local lengths = draw(random, 60)
          local a = order.sample(random, dtype, { array.sum(lengths) }, 20)
          local numbers, positions, kept, start = order.numbers(a), {}, {}, 0
          for i, length in ipairs(lengths) do
            local firsts = order.runs(order.sort(order.span(start, length), numbers), numbers)
            positions, kept[i], start = array.joined(positions, firsts), #firsts, start + length
          end
          local distinct = T.ragged.from_lengths(array.to_tensor(a, device), lengths):unique()
          assert.same_bits(order.pick(a, positions), distinct.values)
          assert.same(kept, distinct:lengths():to_table())
        end
      end)
    end
  end)
end)
