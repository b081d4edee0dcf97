local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

describe("bincount", function()
  support.each_device(function(device, tensor)
    it("counts each id up to the largest, as int64", function()
      assert.same_bits(array.of({ 1, 0, 0, 2 }, "int64"), tensor({ 3, 0, 3 }):bincount())
    end)

    it("counts up to a given size", function()
      assert.same({ 0, 1, 0, 0 }, tensor({ 1 }, "uint8"):bincount(4):to_table())
    end)

    it("gives zeros for no ids", function()
      assert.same({}, tensor({}):bincount():to_table())
      assert.same({ 0, 0 }, tensor({}):bincount(2):to_table())
    end)

    it("names an id that has no bin", function()
      assert.refuses(function()
        tensor({ 0, 9 }, "int32"):bincount(4)
      end, 9, 4)
      assert.refuses(function()
        tensor({ 0, -3 }, "int64"):bincount()
      end, -3)
      assert.refuses(function()
        tensor({ 0.5 }):bincount()
      end, 0.5)
      assert.refuses(function()
        tensor({}):bincount(-2)
      end, -2)
    end)

    it("counts runs of an id in too many bins for each thread to have its own", function()
      T.set_threads(2)
      local ids = T.arange(300000, { device = device }):floordiv(3) * 30
      local counts = ids:bincount(3000000):reshape({ 100000, 30 })
      assert.equal(300000, counts:sum())
      assert.same_bits(array.of(array.repeated(100000, 3), "int64"), counts:transpose()[0])
    end)

    for _, size in ipairs({ 1, 7, 3000, 500000 }) do
      it(("matches the reference for %d bins"):format(size), function()
        local ids, counts =
          support.random(size):integers(300000, 0, size - 1), array.repeated(size, 0)
        for _, id in ipairs(ids) do
          counts[id + 1] = counts[id + 1] + 1
        end
        for _, dtype in ipairs(array.INDEX_DTYPES) do
          assert.same_bits(array.of(counts, "int64"), tensor(ids, dtype):bincount(size))
        end
      end)
    end
  end)
end)
