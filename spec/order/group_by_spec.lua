local T = require("tensorops")
local array = require("spec.support.array")
local order = require("spec.support.reference.order")
local support = require("spec.support")

local group_by = T.ragged.group_by

describe("group_by", function()
  support.each_device(function(device, tensor)
    it("gives a sequence a key, with the keys sorted and the rows as they came", function()
      local groups, keys = group_by(tensor({ 7, -2, 7, 3, -2 }, "int16"), { 10, 20, 30, 40, 50 })
      assert.same({ { 20, 50 }, { 40 }, { 10, 30 } }, groups:to_table())
      assert.same_bits(array.of({ -2, 3, 7 }, "int16"), keys)
      assert.same({ device, device }, { groups.device, keys.device })
    end)

    it("takes the options of every constructor", function()
      local options = { dtype = "int8", device = device, index_dtype = "int64" }
      for _, values in ipairs({ { 10, 20, 30 }, T.tensor({ 10, 20, 30 }) }) do
        local groups, keys = group_by({ 1, 0, 1 }, values, options)
        assert.same({ device, device }, { groups.device, keys.device })
        assert.same_bits(array.of({ 20, 10, 30 }, "int8"), groups.values)
        assert.same_bits(array.of({ 0, 1, 3 }, "int64"), groups:offsets())
      end
      assert.equal("int32", group_by({ 1 }, { 2 }, "int32").dtype)
    end)

    it("orders each group by order_by, and its ties as they came", function()
      local groups = group_by(
        { 1, 0, 1, 1, 0 },
        tensor({ 1, 2, 3, 4, 5 }),
        { order_by = { 9, 5, 2, 9, 4.5 } }
      )
      assert.same({ { 5, 2 }, { 3, 1, 4 } }, groups:to_table())
    end)

    it("takes text for the keys and the order", function()
      local groups, keys = group_by({ "é", "b", "", "b", "ab" }, tensor({ 1, 2, 3, 4, 5 }), {
        order_by = T.strings({ "x", "2024-02", "x", "2024-01", "x" }),
      })
      assert.same({ { 3 }, { 5 }, { 4, 2 }, { 1 } }, groups:to_table())
      assert.same({ "", "ab", "b", "é" }, keys:to_table())
      assert.equal(device, groups.device)
    end)

    it("makes one group of both zeros, and a last one of NaNs", function()
      local given = tensor({ 0 / 0, -1 / math.huge, 0, 0 / 0, math.huge })
      local groups, keys = group_by(given, { 1, 2, 3, 4, 5 })
      assert.same({ { 2, 3 }, { 5 }, { 1, 4 } }, groups:to_table())
      assert.same_bits(given:take({ 1, 4, 0 }), keys)
    end)

    it("takes one key, or none", function()
      local groups = group_by({ 4, 4 }, tensor({ { 1 }, { 2 } }), { order_by = { 1e300, -1e-300 } })
      assert.same({ { { 2 }, { 1 } } }, groups:to_table())
      local none, keys = group_by({}, T.zeros({ 0, 3 }, { device = device }), { order_by = {} })
      assert.same({ 0, 0, { 0, 3 } }, { #none, #keys, none.values.shape })
      assert.equal("Strings", T.type(select(2, group_by(T.strings({}), tensor({})))))
    end)

    it("wants a real key and an order for each row", function()
      local values = tensor({ 1, 2, 3 })
      assert.refuses(function()
        group_by({ "a", "b" }, values)
      end, "keys", 2, "[3]")
      assert.refuses(function()
        group_by({ 1, 2, 3 }, values, { order_by = { 1 } })
      end, "order_by", 1, "[3]")
      assert.refuses(function()
        group_by({ { 1, 2, 3 } }, values)
      end, "keys", "[1, 3]")
      assert.refuses(function()
        group_by(values:astype("complex128"), values)
      end, "keys", "no order")
      assert.refuses(function()
        group_by({ "a", 2, "c" }, values)
      end, "keys[2]")
    end)

    for seed, dtype in ipairs(order.DTYPES) do
      it("matches the reference with keys of " .. dtype, function()
        local random, count = support.random(seed), 5003
        local keys = order.sample(random, dtype, { count }, 300)
        local values = array.random(random, random:pick(array.DTYPE_OF_EACH_SIZE), { count })
        local numbers = order.numbers(keys)
        for _, order_dtype in ipairs({ false, "int8", "float32", "float64" }) do
          local positions, options = order.span(0, count), {}
          if order_dtype then
            local times = order.sample(random, order_dtype, { count }, 40)
            order.sort(positions, order.numbers(times))
            options.order_by = array.to_misaligned(times, device)
          end
          local firsts, lengths = order.runs(order.sort(positions, numbers), numbers)
          local groups, distinct =
            group_by(array.to_misaligned(keys, device), array.to_tensor(values, device), options)
          assert.same_bits(order.pick(values, positions), groups.values)
          assert.same(lengths, groups:lengths():to_table())
          assert.same_bits(order.pick(keys, firsts), distinct)
        end
      end)
    end
  end)

  support.with_gpu(function(_, tensor)
    it("refuses keys on another device", function()
      assert.refuses(function()
        group_by(T.tensor({ 1 }), tensor({ 1 }))
      end, "keys", "cpu", "cuda")
    end)
  end)
end)
