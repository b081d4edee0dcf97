local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local each_device = require("spec.support").each_device

describe("a sparse conversion", function()
  each_device(function(device, tensor)
    it("starts each batch of a CSR again at 0", function()
      local s = tensor({ { { 0, 5 }, { 6, 0 } }, { { 0, 0 }, { 0, 7 } } }):to_csr()
      assert.same({ { 0, 1, 2 }, { 0, 0, 1 } }, s.crows:to_table())
      assert.same({ { 1, 0, 1 }, { 5, 6, 7 } }, { s.cols:to_table(), s.values:to_table() })
    end)

    it("changes the dtype in the same cells, which keep a value that turns to zero", function()
      local x = tensor({ { 0, 2.5 }, { 0.25, 0 } })
      for _, s in ipairs({ x:to_csr(), x:to_coo() }) do
        local whole = s:astype("int8")
        assert.same({ s.format, "float64" }, { whole.format, s.dtype })
        assert.same_bits(tensor({ 2, 0 }, "int8"), whole.values)
        assert.same({ { 0, 1 }, { 1, 0 } }, whole:to_coo().indices:to_table())
      end
    end)

    it("takes -0.0 for zero, but not NaN or the least number", function()
      for dtype, least in pairs({
        float16 = 2 ^ -24,
        bfloat16 = 2 ^ -133,
        float32 = 2 ^ -149,
        float64 = 2 ^ -1074,
      }) do
        local x = tensor({ { -1 / math.huge, 0 / 0, 0, least } }, dtype)
        assert.same({ 1, 3 }, x:to_csr().cols:to_table())
        assert.same({ 1, 3 }, x:to_coo().indices[1]:to_table())
      end
    end)

    it("keeps an integer that has the bits of -0.0, and a number that is only imaginary", function()
      for dtype, bits in pairs({ int8 = 7, int16 = 15, int32 = 31, int64 = 63 }) do
        assert.equal(1, tensor({ -2 ^ bits, 0 }, dtype):to_coo().nnz)
      end
      assert.equal(1, tensor({ ffi.new("complex", 0, 1), 0 }, "complex64"):to_coo().nnz)
    end)

    it("keeps a whole slice of a hybrid if any element of it is not zero", function()
      local s = tensor({ { 0, 0 }, { 0, 5 }, { 6, 7 } }):to_coo(1)
      assert.same(
        { { { 1, 2 } }, { { 0, 5 }, { 6, 7 } } },
        { s.indices:to_table(), s.values:to_table() }
      )
    end)

    it("keeps axes of size 1", function()
      local s = tensor({ { { 5 } } }):to_csr()
      assert.same({ { 0, 1 } }, s.crows:to_table())
      assert.same({ { { 5 } } }, s:to_coo():to_dense():to_table())
    end)

    it("takes any axis of size 0", function()
      for _, shape in ipairs({ { 0, 3 }, { 3, 0 }, { 0, 2, 2 }, { 2, 0, 2 }, { 2, 2, 0 } }) do
        local x = T.zeros(shape, { device = device })
        assert.same(shape, x:to_csr():to_coo():to_dense().shape)
        assert.same(shape, x:to_coo():to_csr():to_dense().shape)
        assert.same(shape, x:to_coo(1):to_dense().shape)
        assert.equal(0, array.sum(array.numbers(x:to_csr().crows)))
      end
    end)

    it("keeps stored zeros, and shares the values among COO, CSR and ragged", function()
      local values = tensor({ 0, 6 })
      local csr = T.sparse.coo({ { 0, 2 }, { 1, 0 } }, values, { 3, 2 }):to_csr()
      local coo, cols, rows = csr:to_coo(), csr:to_ragged()
      values[1] = 9
      assert.same({ { 0, 9 }, { 0, 9 } }, { csr.values:to_table(), coo.values:to_table() })
      assert.same(
        { { { 1 }, {}, { 0 } }, { { 0 }, {}, { 9 } } },
        { cols:to_table(), rows:to_table() }
      )
    end)

    it("gives ragged columns that cannot be written", function()
      local cols = tensor({ { 0, 5 } }):to_csr():to_ragged()
      assert.refuses(function()
        cols.values[0] = 100
      end, "read-only")
    end)

    it("gives two levels of ragged for a batch, from either format", function()
      local x = tensor({ { { 0, 5 }, { 6, 0 } }, { { 0, 0 }, { 0, 7 } } })
      for _, s in ipairs({ x:to_csr(), x:to_coo() }) do
        local cols, values = s:to_ragged()
        assert.same({ { { 1 }, { 0 } }, { {}, { 1 } } }, cols:to_table())
        assert.same({ { { 5 }, { 6 } }, { {}, { 7 } } }, values:to_table())
      end
    end)

    it("keeps the width of the ids unless asked for another", function()
      local wide = tensor({ { 0, 5 } }):to_csr({ index_dtype = "int64" })
      assert.equal("int64", wide:to_coo().indices.dtype)
      assert.equal("int64", wide:to_coo():to_csr().crows.dtype)
      assert.equal("int32", wide:to_csr({ index_dtype = "int32" }).cols.dtype)
      assert.equal("int32", wide:to_coo():to_coo({ index_dtype = "int32" }).indices.dtype)
    end)

    it("to CSR wants 2 or 3 axes, all sparse", function()
      assert.refuses(function()
        tensor({ 1, 2 }):to_csr()
      end, "[2]")
      assert.refuses(function()
        tensor({ { { { 1 } } } }):to_csr()
      end, "[1, 1, 1, 1]")
      assert.refuses(function()
        tensor({ 1, 2 }):to_coo():to_csr()
      end, "[2]")
      assert.refuses(function()
        tensor({ { 1, 2 } }):to_coo(1):to_csr()
      end)
    end)

    it("to COO wants no more sparse axes than there are", function()
      assert.refuses(function()
        tensor({ { 1 } }):to_coo(3)
      end, "sparse_dim", 3)
      assert.refuses(function()
        tensor({ { 1 } }):to_coo(0)
      end, "sparse_dim", 0)
      assert.refuses(function()
        tensor({ { 1 } }):to_csr({ index_dtype = "int16" })
      end, "int16")
    end)
  end)
end)
