local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

describe("devices", function()
  it("are listed with the CPU first, which is the default", function()
    assert.equal("cpu", T.devices()[1])
    assert.equal("cpu", T.zeros({ 1 }).device)
  end)

  it("must have a known name", function()
    for _, name in ipairs({ "gpu", "cuda:", "cuda:-1", "cuda:x" }) do
      assert.refuses(function()
        T.zeros({ 1 }):to(name)
      end, name)
    end
  end)

  it("must exist: nothing falls back to the CPU", function()
    local missing = #T.devices() == 1 and "cuda" or "cuda:63"
    assert.refuses(function()
      T.zeros({ 1 }, { device = missing })
    end, missing)
    assert.refuses(function()
      T.zeros({ 1 }):to(missing)
    end, missing)
  end)

  support.each_device(function(_, tensor)
    it("keep their results through T.synchronize", function()
      local joined = T.concat({ tensor({ 1 }), tensor({ 2 }) })
      T.synchronize()
      assert.same({ 1, 2 }, joined:to_table())
    end)
  end)

  support.with_gpu(function(device, tensor)
    it("exchange the bits of every dtype", function()
      local random = support.random(1)
      for _, dtype in ipairs(array.DTYPES) do
        for _, shape in ipairs({ {}, { 0, 3 }, { 1001, 37 } }) do
          local a = array.random(random, dtype, shape)
          assert.same_bits(a, array.to_misaligned(a, "cpu"):to(device))
        end
      end
    end)

    it("exchange values that cross in many pieces", function()
      for _, count in ipairs({ 2 ^ 20, 3000017, 20000003, 50000017 }) do
        local on_host = T.arange(0, count, 1, "int32")
        local on_gpu = T.arange(0, count, 1, { dtype = "int32", device = device })
        assert.is_true(T.equal(on_gpu, on_host:to(device)))
        assert.is_true(T.equal(on_host, on_gpu:to("cpu")))
      end
    end)

    it("take cuda:0 for cuda", function()
      assert.equal("cuda", T.zeros({ 1 }):to("cuda:0").device)
    end)

    it("copy what they are sent before the call returns", function()
      for _, count in ipairs({ 1e6, 1e7 }) do
        local x = T.ones({ count }, "uint8")
        local sent = x:to(device)
        x:assign(0)
        assert.equal(count, sent:sum())
      end
    end)

    it("give no pointer to GPU memory", function()
      assert.refuses(function()
        tensor({ 1 }):data()
      end, "cuda")
    end)

    it("cannot be mixed in one op", function()
      local x, ids = tensor({ { 1, 2 } }), T.tensor({ 0 }, "int64")
      local r, f = T.ragged.from_lengths(x, { 1 }), T.tree.from_parents(tensor({ -1 }))
      for _, call in ipairs({
        function()
          T.concat({ x, x:to("cpu") })
        end,
        function()
          T.stack({ x:to("cpu"), x })
        end,
        function()
          x:assign(x:to("cpu"))
        end,
        function()
          x:take(ids)
        end,
        function()
          x:compress(T.tensor({ true }))
        end,
        function()
          T.ragged.from_lengths(x, T.tensor({ 1 }))
        end,
        function()
          r:with_values(x:to("cpu"))
        end,
        function()
          T.concat({ r, r:to("cpu") })
        end,
        function()
          local _ = r + r:to("cpu")
        end,
        function()
          r:pad({ value = T.zeros({ 2 }) })
        end,
        function()
          r:unpad(T.zeros({ 1, 1, 2 }))
        end,
        function()
          T.unpad(x, ids)
        end,
        function()
          T.sparse.coo(T.zeros({ 2, 1 }, "int64"), tensor({ 1 }), { 1, 1 })
        end,
        function()
          T.sparse.csr(tensor({ 0, 1 }), ids, tensor({ 1 }), { 1, 1 })
        end,
        function()
          T.sparse.from_edges(ids, tensor({ 0 }))
        end,
        function()
          x:to_csr():with_values(T.ones({ 2 }))
        end,
        function()
          f:pool(x:to("cpu"), "sum")
        end,
        function()
          f:subtree_sum(x:to("cpu"))
        end,
        function()
          f:ancestors(ids)
        end,
        function()
          f:tree2col(x:to("cpu"))
        end,
        function()
          f:conv(x, T.zeros({ 2, 3 }))
        end,
        function()
          f:col2tree(T.zeros({ 1, 2, 3 }))
        end,
        function()
          T.tdm.child(ids, tensor({ { 0, 0, 0, 0 } }, "int32"))
        end,
      }) do
        assert.refuses(call, "cpu", "cuda")
      end
    end)
  end)
end)
