local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local support = require("spec.support")

describe("assignment", function()
  support.each_device(function(device, tensor)
    it("sets an element", function()
      local x = tensor({ 1, 2, 3 }, "int64")
      x[1] = 9007199254740993LL
      assert.same_bits(array.of({ 1, 9007199254740993LL, 3 }, "int64"), x)
    end)

    it("sets a row from a number, a table or a tensor", function()
      local x = T.zeros({ 4, 2 }, { dtype = "int32", device = device })
      x[0], x[1], x[2] = 7, { 1, 2 }, tensor({ 3, 4 }, "int32")
      assert.same({ { 7, 7 }, { 1, 2 }, { 3, 4 }, { 0, 0 } }, x:to_table())
    end)

    it("broadcasts a row or a column", function()
      local x = T.zeros({ 2, 3 }, { device = device })
      x:assign({ 1, 2, 3 })
      assert.same({ { 1, 2, 3 }, { 1, 2, 3 } }, x:to_table())
      x:assign(tensor({ { 4 }, { 5 } }))
      assert.same({ { 4, 4, 4 }, { 5, 5, 5 } }, x:to_table())
    end)

    it("converts a tensor of another dtype", function()
      local x = tensor({ 0, 0 }, "int8")
      x:assign(tensor({ 2.9, -2.9 }))
      assert.same({ 2, -2 }, x:to_table())
    end)

    it("broadcasts bits as the reference does", function()
      local random, shape = support.random(1), { 23, 37, 19 }
      for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
        local x = array.to_misaligned(array.random(random, dtype, shape), device)
        for _, from in ipairs({ {}, { 19 }, { 37, 1 }, { 23, 1, 19 }, shape }) do
          local a = array.random(random, dtype, from)
          x:assign(array.to_misaligned(a, device))
          assert.same_bits(dense.broadcast(a, shape), x)
        end
      end
    end)

    it("fills a misaligned view and nothing around it", function()
      for _, dtype in ipairs({ "uint8", "int16", "float32", "int64" }) do
        local x = T.zeros({ 100003 }, { dtype = dtype, device = device })
        x:rows(1, 100002):assign(7)
        local expected = array.repeated(100003, 7)
        expected[1], expected[100003] = 0, 0
        assert.same_bits(array.of(expected, dtype), x)
      end
    end)

    it("reads an overlapping source before it writes, in either direction", function()
      local count = 300000
      for _, starts in ipairs({ { to = 1, from = 0 }, { to = 0, from = 1 } }) do
        local x = T.arange(count + 1, { device = device })
        local target = x:rows(starts.to, starts.to + count)
        target:assign(x:rows(starts.from, starts.from + count))
        assert.same_bits(T.arange(starts.from, starts.from + count), target)
      end
    end)

    it("refuses what does not fit, and writes nothing", function()
      local x = tensor({ { 1, 2, 3 }, { 4, 5, 6 } }, "uint8")
      assert.refuses(function()
        x:assign(tensor({ 1, 2 }, "uint8"))
      end, "[2]", "[2, 3]")
      assert.refuses(function()
        x:assign({ 7, 8, 300 })
      end, 300, "uint8")
      assert.refuses(function()
        x:assign(-1)
      end, -1, "uint8")
      assert.refuses(function()
        x[0][0] = 0.5
      end, 0.5, "uint8")
      assert.refuses(function()
        x[2] = 0
      end, 2)
      assert.refuses(function()
        x.dtype = "int8"
      end, "dtype")
      assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, x:to_table())
    end)
  end)
end)
