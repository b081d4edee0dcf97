local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local support = require("spec.support")

describe("slice", function()
  support.each_device(function(device, tensor)
    it("cuts a range from any axis, and keeps the axis", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
      assert.same({ { 2, 3 }, { 5, 6 } }, x:slice(1, 1, 3):to_table())
      assert.same({ { 1 }, { 4 } }, x:slice(-1, 0, 1):to_table())
      assert.same({ 2, 0 }, x:slice(1, 3, 3).shape)
    end)

    it("refuses a range or an axis that is not there", function()
      local x = tensor({ { 1, 2, 3 } })
      assert.refuses(function()
        x:slice(1, 1, 4)
      end, 4, 3)
      assert.refuses(function()
        x:slice(2, 0, 1)
      end, "axis", 2)
      assert.refuses(function()
        x:slice(2 ^ 32, 0, 1)
      end, 2 ^ 32)
    end)

    it("moves the bits of every dtype, as clone does", function()
      local random = support.random(1)
      for _, dtype in ipairs(array.DTYPES) do
        local a = array.random(random, dtype, { 41, 67, 33 })
        local x = array.to_misaligned(a, device)
        assert.same_bits(a, x:clone())
        for axis = 0, 2 do
          local start, stop = random:integer(0, 9), random:integer(20, 33)
          assert.same_bits(dense.slice(a, axis, start, stop), x:slice(axis, start, stop))
        end
      end
    end)
  end)
end)

describe("transpose", function()
  support.each_device(function(device, tensor)
    it("reverses the axes by default", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
      assert.same({ { 1, 4 }, { 2, 5 }, { 3, 6 } }, x:transpose():to_table())
      assert.equal(5, tensor(5):transpose():item())
    end)

    it("takes negative axes", function()
      local x = tensor({ { { 1, 2 }, { 3, 4 } } })
      assert.same({ { { 1, 3 } }, { { 2, 4 } } }, x:transpose({ -1, 0, -2 }):to_table())
    end)

    it("wants each axis once", function()
      local x = tensor({ { 1, 2 } })
      assert.refuses(function()
        x:transpose({ 1, 1 })
      end, 1)
      assert.refuses(function()
        x:transpose({ 0, 2 })
      end, 2)
      assert.refuses(function()
        x:transpose({ 0 })
      end, 2)
    end)

    for _, case in ipairs({
      { shape = { 257, 131 }, axes = { 1, 0 } },
      { shape = { 9001, 3 }, axes = { 1, 0 } },
      { shape = { 5, 65, 70 }, axes = { 0, 2, 1 } },
      { shape = { 33, 50, 12 }, axes = { 1, 0, 2 } },
      { shape = { 70000, 2, 1 }, axes = { 0, 2, 1 } },
      { shape = { 3, 0, 2 }, axes = { 2, 0, 1 } },
      { shape = { 2, 3, 1, 4, 2, 5, 3, 2 }, axes = { 6, 0, 7, 2, 3, 4, 1, 5 } },
    }) do
      it("matches the reference for " .. table.concat(case.shape, " x "), function()
        for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
          local a = array.random(support.random(1), dtype, case.shape)
          local x = array.to_misaligned(a, device)
          assert.same_bits(dense.transpose(a, case.axes), x:transpose(case.axes))
        end
      end)
    end
  end)
end)
