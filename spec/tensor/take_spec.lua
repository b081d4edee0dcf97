local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local support = require("spec.support")

describe("take", function()
  support.each_device(function(device, tensor)
    it("picks rows by default, in any order and more than once", function()
      local x = tensor({ { 1, 2 }, { 3, 4 }, { 5, 6 } })
      assert.same({ { 5, 6 }, { 1, 2 }, { 5, 6 } }, x:take({ 2, 0, 2 }):to_table())
      assert.same({ 0, 2 }, x:take({}).shape)
    end)

    it("puts the axes of the ids in place of the axis", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6 } })
      assert.same(
        { { { 3 }, { 1 } }, { { 6 }, { 4 } } },
        x:take({ { 2 }, { 0 } }, { axis = 1 }):to_table()
      )
      assert.same({ 2, 5 }, x:take(tensor(1, "int32"), { axis = -1 }):to_table())
    end)

    it("takes whole ids of any real dtype", function()
      local x = tensor({ 10, 20, 30 })
      for _, dtype in ipairs({
        "int8",
        "uint8",
        "int16",
        "float16",
        "bfloat16",
        "float32",
        "float64",
      }) do
        assert.same({ 30, 10 }, x:take(tensor({ 2, 0 }, dtype)):to_table())
      end
    end)

    it("gives the fill for the id -1, bit for bit", function()
      local fill = 9007199254740993LL
      local taken = tensor({ 5 }, "int64"):take({ -1, 0 }, { fill = fill })
      assert.same_bits(array.of({ fill, 5 }, "int64"), taken)
      assert.same({ 0, 0 }, tensor({}):take({ -1, -1 }, { fill = 0 }):to_table())
      assert.same({ true, false }, tensor({ true }):take({ 0, -1 }, { fill = false }):to_table())
    end)

    it("names an id that is out of range, and works afterwards", function()
      local x = tensor({ 10, 20, 30 })
      assert.refuses(function()
        x:take({ 0, 7, 9 })
      end, 7, 3)
      assert.refuses(function()
        x:take({ 3 }, { fill = 0 })
      end, 3)
      assert.refuses(function()
        x:take({ -1 })
      end, -1, "fill")
      assert.refuses(function()
        x:take({ -2 }, { fill = 0 })
      end, -2)
      assert.refuses(function()
        x:take({ 2 ^ 32 })
      end, 2 ^ 32)
      assert.same({ 20 }, x:take({ 1 }):to_table())
    end)

    it("checks the ids even when there is nothing to copy", function()
      assert.refuses(function()
        T.zeros({ 3, 0 }, { device = device }):take({ 7 })
      end, 7)
      assert.refuses(function()
        T.zeros({ 0, 3 }, { device = device }):take({ 7 }, 1)
      end, 7)
      assert.refuses(function()
        tensor({}):take({ 0 })
      end, 0)
    end)

    it("names the first of many bad ids", function()
      local x = T.zeros({ 200000 }, { device = device })
      assert.refuses(function()
        x:take(T.arange(7, 400000, 3, { device = device }))
      end, 200002)
    end)

    it("refuses ids that are not whole, and a fill that does not fit", function()
      local x = tensor({ 10, 20, 30 }, "uint8")
      assert.refuses(function()
        x:take({ 1.5 })
      end, 1.5)
      assert.refuses(function()
        x:take(tensor({ 0, 1.5 }, "float32"))
      end, 1.5)
      assert.refuses(function()
        x:take(tensor({ 0 / 0 }))
      end, "nan")
      assert.refuses(function()
        x:take(tensor({ 1 }, "complex64"))
      end, "complex64")
      assert.refuses(function()
        x:take({ -1 }, { fill = -5 })
      end, -5, "uint8")
    end)

    it("moves the bits of every dtype", function()
      local random = support.random(1)
      for _, dtype in ipairs(array.DTYPES) do
        local a, ids = array.random(random, dtype, { 9, 50, 5 }), random:integers(70, 0, 49)
        assert.same_bits(dense.take(a, ids, 1), array.to_tensor(a, device):take(ids, { axis = 1 }))
      end
    end)

    for _, width in ipairs({ 1, 2, 3, 4, 6, 8, 12, 16, 24, 48, 130, 1024, 5001 }) do
      it(("matches the reference for rows of %d bytes"):format(width), function()
        local random = support.random(width)
        local a = array.random(random, "uint8", { 2, 97, width })
        local ids = random:integers(math.min(70001, math.floor(300000 / width)), -1, 96)
        local expected, options = dense.take(a, ids, 1, "\7"), { axis = 1, fill = 7 }
        assert.same_bits(expected, array.to_tensor(a, device):take(tensor(ids, "int32"), options))
        assert.same_bits(expected, array.to_misaligned(a, device):take(ids, options))
        local rows = array.to_tensor(a, device)[0]:take(ids, { fill = 7 })
        assert.same_bits(dense.slice(expected, 0, 0, 1), rows:unsqueeze(0))
      end)
    end
  end)
end)
