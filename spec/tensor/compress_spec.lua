local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local support = require("spec.support")

describe("compress", function()
  support.each_device(function(device, tensor)
    it("keeps the rows, or the slices of an axis, where the mask is true", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
      assert.same({ { 4, 5, 6 } }, x:compress({ false, true }):to_table())
      assert.same({ { 1, 3 }, { 4, 6 } }, x:compress(tensor({ true, false, true }), 1):to_table())
    end)

    it("may keep nothing", function()
      assert.same({ 0, 2 }, tensor({ { 1, 2 } }):compress({ false }).shape)
      assert.same({ 0 }, tensor({}):compress({}).shape)
    end)

    it("takes any number but zero for true", function()
      local mask = tensor({ 0, -1 / math.huge, 0.5, 0 / 0 }, "float32")
      assert.same({ 3, 4 }, tensor({ 1, 2, 3, 4 }):compress(mask):to_table())
    end)

    it("wants a vector as long as the axis", function()
      local x = tensor({ 1, 2, 3 })
      assert.refuses(function()
        x:compress({ true, false })
      end, 2, 3)
      assert.refuses(function()
        x:compress({ { true, true, true } })
      end, "[1, 3]")
    end)

    for _, density in ipairs({ 0, 0.001, 0.5, 1 }) do
      it("matches the reference at a density of " .. density, function()
        local random, flags, ids = support.random(1), {}, {}
        for i = 1, 70001 do
          flags[i] = random:fraction() < density and 1 or 0
          ids[#ids + 1] = flags[i] == 1 and i - 1 or nil
        end
        local mask = array.to_misaligned(array.of(flags, "bool"), device)
        for dtype, width in pairs({ uint8 = 1, float16 = 3, int64 = 1 }) do
          local a = array.random(support.random(2), dtype, { #flags, width })
          assert.same_bits(dense.take(a, ids, 0), array.to_misaligned(a, device):compress(mask))
        end
      end)
    end
  end)
end)
