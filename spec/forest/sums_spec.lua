local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

describe("subtree_sum and path_sum", function()
  support.each_device(function(device)
    --   2     4
    --  0 5    1
    --  3
    local function mixed()
      return T.tree.from_parents({ 2, 4, -1, 0, -1, 2 }, { device = device })
    end

    local function tensor(values, dtype)
      return T.tensor(values, { dtype = dtype, device = device })
    end

    it("add the rows below, and above, to each node's own", function()
      local f, x = mixed(), { 1, 2, 4, 8, 16, 32 }
      assert.same({ 9, 2, 45, 8, 18, 32 }, f:subtree_sum(x):to_table())
      assert.same({ 5, 18, 4, 13, 16, 36 }, f:path_sum(x):to_table())
    end)

    for _, dtype in ipairs(array.DTYPES) do
      it("add up " .. dtype, function()
        local f, x = mixed(), tensor({ 1, 0, 1, 1, 1, 1 }):astype(dtype)
        local summed = (dtype == "bool" or dtype:find("int")) and "int64" or dtype
        assert.same_bits(T.tensor({ 2, 0, 4, 1, 1, 1 }, summed), f:subtree_sum(x))
        assert.same_bits(T.tensor({ 2, 1, 1, 3, 1, 2 }, summed), f:path_sum(x))
      end)
    end

    it("keep the parts of complex numbers apart", function()
      local f, x = mixed(), tensor({ 1i, 2, 4, 8i, 16i, 32 }, "complex64")
      assert.same({ 9, 0, 9, 8, 16, 0 }, f:subtree_sum(x):imag():to_table())
      assert.same({ 4, 2, 4, 4, 0, 36 }, f:path_sum(x):real():to_table())
    end)

    it("are exact for integers past 2^53, and past their own dtype", function()
      local f, large = mixed(), 9007199254740993LL
      assert.is_true(f:subtree_sum(tensor({ 1, 0, 0, large, 0, 1 }, "int64"))[2] == large + 2)
      assert.equal(300, f:path_sum(tensor(array.repeated(6, 100), "int8"))[3])
    end)

    it("round 16-bit floats once", function()
      local f, x = mixed(), tensor({ 1, 0, 2048, 1, 0, 2 }, "float16")
      assert.equal(2052, f:subtree_sum(x)[2])
      assert.equal(2050, f:path_sum(x)[3])
    end)

    it("lose nothing to a large value, an infinity or a NaN elsewhere", function()
      local f = mixed()
      for _, wild in ipairs({ 1e30, math.huge, 0 / 0 }) do
        local subtrees = f:subtree_sum(tensor({ 1, 2, wild, 8, wild, 32 }, "float32"))
        assert.same({ 9, 2, 8, 32 }, subtrees:take({ 0, 1, 3, 5 }):to_table())
        local paths = f:path_sum(tensor({ wild, wild, 4, 8, 16, 32 }, "float32"))
        assert.same({ 4, 16, 36 }, paths:take({ 2, 4, 5 }):to_table())
      end
    end)

    for _, op in ipairs({ "subtree_sum", "path_sum" }) do
      it(op .. " keeps the shape of x, even with no nodes or no columns", function()
        local none = T.tree.from_parents({}, { device = device })
        assert.same({ 0, 3 }, none[op](none, T.zeros({ 0, 3 }, { device = device })).shape)
        local f = mixed()
        for _, shape in ipairs({ { 6, 0 }, { 6, 2, 3 } }) do
          assert.same(shape, f[op](f, T.zeros(shape, { device = device })).shape)
        end
      end)

      it(op .. " refuses x without a row a node", function()
        local f = mixed()
        for _, x in ipairs({ tensor({ 1, 2 }), tensor(1) }) do
          assert.refuses(function()
            f[op](f, x)
          end, "a row a node", "6 nodes")
        end
      end)
    end
  end)
end)
