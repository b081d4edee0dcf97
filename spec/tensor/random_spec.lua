local T = require("tensorops")
local array = require("spec.support.array")
local philox = require("spec.support.reference.philox")
local support = require("spec.support")

local function mean_of(list, term)
  return array.sum(array.list(#list, function(i)
    return term(list[i + 1])
  end)) / #list
end

describe("the reference Philox", function()
  it("gives the known answers that are published with Random123", function()
    local ones = 0xffffffff
    assert.same(
      { 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 },
      philox({ 0, 0, 0, 0 }, { 0, 0 })
    )
    assert.same(
      { 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd },
      philox({ ones, ones, ones, ones }, { ones, ones })
    )
    assert.same(
      { 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1 },
      philox({ 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344 }, { 0xa4093822, 0x299f31d0 })
    )
  end)
end)

describe("random tensors", function()
  support.each_device(function(device)
    local function seeded(seed, dtype)
      return { seed = seed, dtype = dtype, device = device }
    end

    it("come from Philox, keyed by the seed and counted by position", function()
      for _, key in ipairs({ { 0, 0 }, { 0xa4093822, 0x31d0 } }) do
        local seed, fractions, integers = key[2] * 2 ^ 32 + key[1], {}, {}
        for i = 1, 500 do
          local words = philox({ i - 1, 0, 0, 0 }, key)
          fractions[i] = (words[2] * 2 ^ 21 + math.floor(words[1] / 2 ^ 11)) / 2 ^ 53
          integers[i] = words[4]
        end
        assert.same_bits(array.of(fractions, "float64"), T.rand({ 500 }, seeded(seed)))
        assert.same_bits(array.of(integers, "int64"), T.randint(0, 2 ^ 32, { 500 }, seeded(seed)))
      end
    end)

    it("advance without a seed, and start again at T.seed", function()
      local function draw()
        return support.bytes(T.rand({ 4 }, { device = device }))
      end
      T.seed(5)
      local first, second = draw(), draw()
      assert.not_equal(first, second)
      T.seed(5)
      T.rand({ 4 }, seeded(1))
      assert.same({ first, second }, { draw(), draw() })
      T.seed(6)
      assert.not_equal(first, draw())
    end)

    it("are uniform in [0, 1) from rand, never rounding up to 1", function()
      for _, dtype in ipairs({ "float16", "bfloat16", "float32", "float64" }) do
        local values = array.numbers(T.rand({ 50000 }, seeded(1, dtype)):astype("float64"))
        assert.equal(
          1,
          mean_of(values, function(v)
            return v >= 0 and v < 1 and 1 or 0
          end)
        )
        assert.near(0.5, array.sum(values) / #values, 0.01)
      end
    end)

    it("have the moments of a standard normal from randn", function()
      local values = array.numbers(T.randn({ 100000 }, seeded(1)))
      for power, moment in ipairs({ 0, 1, 0, 3 }) do
        assert.near(
          moment,
          mean_of(values, function(v)
            return v ^ power
          end),
          0.01 * 2 ^ power
        )
      end
    end)

    it("cover low up to high evenly from randint", function()
      local counts = {}
      for _, value in ipairs(array.numbers(T.randint(-2, 3, { 50000 }, seeded(1, "int8")))) do
        counts[value + 3] = (counts[value + 3] or 0) + 1
      end
      assert.close(array.repeated(5, 10000), T.tensor(counts), 0.05)
    end)

    it("hold each id once from randperm", function()
      for _, count in ipairs({ 0, 1, 2, 1000, 70001 }) do
        local x = T.randperm(count, seeded(1))
        local ids = array.numbers(x)
        table.sort(ids)
        assert.equal("int64", x.dtype)
        assert.same_bits(T.arange(count), array.of(ids, "int64"))
      end
    end)

    it("are well shuffled by randperm", function()
      local ids, rises = array.numbers(T.randperm(10000, seeded(1))), 0
      for i = 2, #ids do
        rises = rises + (ids[i] > ids[i - 1] and 1 or 0)
      end
      assert.near(5000, rises, 200)
    end)
  end)

  support.with_gpu(function(device)
    it("agree with the CPU's", function()
      local function both(make, dtype, ...)
        local function on(name, ...)
          return make(unpack(array.joined({ ... }, { { seed = 9, dtype = dtype, device = name } })))
        end
        return on("cpu", ...), on(device, ...)
      end
      for _, dtype in ipairs({ "float16", "bfloat16", "float32", "float64" }) do
        assert.same_bits(both(T.rand, dtype, { 100001 }))
      end
      assert.same_bits(both(T.randint, "int64", -2 ^ 62, 2 ^ 62, { 100001 }))
      assert.same_bits(both(T.randperm, "int32", 100001))
      local on_cpu, on_gpu = both(T.randn, "float64", { 100001 })
      assert.close(array.numbers(on_cpu), on_gpu, 1e-12)
    end)
  end)

  it("refuse an empty range, a dtype that cannot hold them, and a fractional seed", function()
    assert.refuses(function()
      T.randint(5, 5, { 1 })
    end, 5)
    assert.refuses(function()
      T.randint(0, 300, { 1 }, "uint8")
    end, "uint8")
    assert.refuses(function()
      T.randperm(300, "int8")
    end, "int8")
    assert.refuses(function()
      T.randperm(-1)
    end, -1)
    assert.refuses(function()
      T.rand({ 1 }, "int32")
    end, "int32")
    assert.refuses(function()
      T.rand({ 1 }, { seed = 0.5 })
    end, 0.5)
  end)
end)
