local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local matrices = require("spec.support.matrices")
local memory = require("spec.support.memory")
local support = require("spec.support")

describe("matmul of two sparse matrices", function()
  support.each_device(function(device, tensor)
    local A, B = { { 1, 0, 2 }, { 0, 0, 0 }, { 0, 3, 4 } }, { { 0, 5 }, { 6, 0 }, { 7, 8 } }
    local PRODUCT = { { 14, 21 }, { 0, 0 }, { 46, 32 } }

    local function ones(shape, dtype)
      return T.ones(shape, { dtype = dtype, device = device }):to_csr()
    end

    it("gives the first one's format, and the wider ids", function()
      for _, s in matrices.each_form(tensor(A):to_csr()) do
        for _, t in matrices.each_form(tensor(B):to_csr()) do
          local product = s:matmul(t)
          local ids = product:to_coo().indices
          local is_wide = s:to_coo().indices.dtype == "int64" or t:to_csr().cols.dtype == "int64"
          assert.same({ s.format, is_wide and "int64" or "int32" }, { product.format, ids.dtype })
          assert.same({ { 0, 0, 2, 2 }, { 0, 1, 0, 1 } }, ids:to_table())
          assert.same(PRODUCT, product:to_dense():to_table())
        end
      end
    end)

    it("takes every dtype", function()
      for _, dtype in ipairs(array.DTYPES) do
        local product = tensor(A):astype(dtype):to_csr():matmul(tensor(B):astype(dtype):to_csr())
        assert.same_bits(tensor(PRODUCT):astype(dtype), product:to_dense())
      end
    end)

    it("promotes, conjugates nothing, wraps integers, and adds halves in float32", function()
      local function dot(a, b)
        return a:reshape({ 1, -1 }):to_csr():matmul(b:reshape({ -1, 1 }):to_csr()).values
      end
      local mixed = dot(tensor({ 1, 2 }, "int64"), tensor({ 0.5, 1 }, "float32"))
      assert.same_bits(tensor({ 2.5 }, "float32"), mixed)
      local z = tensor({ ffi.new("complex", 1, 2) })
      assert.same_bits(tensor({ ffi.new("complex", -3, 4) }), dot(z, z))
      local hundreds = tensor({ 100, 100 }, "int8")
      assert.same_bits(tensor({ -56 }, "int8"), dot(hundreds, tensor({ 1, 1 }, "int8")))
      local big = dot(tensor({ 9007199254740993LL, 2 }, "int64"), tensor({ 1, 1 }, "int64"))
      assert.is_true(big[0] == 9007199254740995LL)
      for dtype, sum in pairs({ float16 = 4096, bool = true }) do
        assert.same(
          { sum },
          ones({ 1, 4096 }, dtype):matmul(ones({ 4096, 1 }, dtype)).values:to_table()
        )
      end
    end)

    it("stores a sum that cancels, and never multiplies a missing entry", function()
      local s = tensor({ { 1, -1, 0 } }):to_csr()
      local product = s:matmul(tensor({ { 2, 0 }, { 2, 0 }, { 0 / 0, math.huge } }):to_csr())
      assert.same({ { 0 }, { 0 } }, { product.cols:to_table(), product.values:to_table() })
    end)

    it("gives no entries for factors that are empty or never meet", function()
      local cases = { { 0, 3, 2 }, { 2, 0, 3 }, { 2, 3, 0 } }
      for _, sizes in ipairs(cases) do
        for _, s in matrices.each_form(ones({ sizes[1], sizes[2] }, "int32")) do
          local product = s:matmul(ones({ sizes[2], sizes[3] }, "float32"))
          assert.same({ sizes[1], sizes[3] }, product.shape)
          assert.same({ 0, "float32", s.format }, { product.nnz, product.dtype, product.format })
        end
      end
      for _, s in matrices.each_form(tensor({ { 0, 1 }, { 0, 0 } }):to_csr()) do
        assert.same({ 0, 0, 0 }, s:matmul(s):to_csr().crows:to_table())
      end
      assert.same({ 0, 2, 4 }, ones({ 2, 3 }):matmul(ones({ 0, 3, 4 })).shape)
    end)

    it("pairs up batches, and repeats a single matrix", function()
      local random = support.random(1)
      local function draw(batches, sizes)
        local shape = array.joined(batches, sizes)
        local x = tensor(random:integers(array.product(shape), -6, 3)):reshape(shape)
        return x * x:gt(0)
      end
      local batches = { {}, { 1 }, { 3 } }
      for _, first in ipairs(batches) do
        for _, second in ipairs(batches) do
          local a, b = draw(first, { 4, 5 }), draw(second, { 5, 6 })
          if second[1] == 3 then
            b[1]:assign(0)
          end
          for _, s in matrices.each_form(a:to_csr()) do
            for _, t in matrices.each_form(b:to_csr()) do
              local product = s:matmul(t)
              assert.equal(s.format, product.format)
              matrices.assert_agrees(a:matmul(b):to_coo(), product)
            end
          end
        end
      end
    end)

    it("takes no memory by the shape of a COO, and widens the ids", function()
      local N, L = 2 ^ 40, 2 ^ 40 - 1
      local s = T.sparse.coo({ { 3, 3, L }, { 7, L, 3 } }, tensor({ 2, 3, 5 }), { N, N })
      local squared = s:matmul(s)
      assert.same({ { 3, L, L }, { 3, 7, L } }, squared.indices:to_table())
      assert.same({ 15, 10, 15 }, squared.values:to_table())

      local batch = T.sparse.coo(
        { { 5, 5, L }, { 7, L, 3 }, { L, 9, 3 } },
        tensor({ 1, 10, 100 }),
        { N, N, N }
      )
      local function entries(product)
        assert.same({ N, N, N }, product.shape)
        return { product.indices:to_table(), product.values:to_table() }
      end
      assert.same({ { { 5, L }, { 7, 3 }, { 9, 3 } }, { 10, 10000 } }, entries(batch:matmul(batch)))
      assert.same(
        { { { 5, 5, L }, { 3, 3, L }, { 9, L, 3 } }, { 30, 2, 500 } },
        entries(s:matmul(batch))
      )
      assert.same(
        { { { 5, L, L }, { 7, 3, 3 }, { 3, 7, L } }, { 5, 200, 300 } },
        entries(batch:matmul(s))
      )

      local wide = T.sparse.coo({ { 0, 1 }, { L, 4 } }, tensor({ 2, 3 }), { 2, N })
      local product = ones({ 1, 2 }):matmul(wide)
      assert.same_bits(array.of({ 4, L }, "int64"), product.cols)
      assert.same_bits(array.of({ 0, 2 }, "int64"), product.crows)
    end)

    it("makes no copy of a single matrix for each of a batch", function()
      local ids = T.arange(0, 2 ^ 18, 1, { device = device })
      local batch = T.sparse.coo(T.stack({ ids, ids, ids * 0 }), ids)
      local product = T.sparse.diag(ids):to_coo():matmul(batch)
      assert.is_true(T.equal(batch:with_values(ids * ids), product))
    end)

    it("takes no memory by the terms of a small result #slow", function()
      local s = ones({ 600, 600 }, "float32")
      local peak = math.max(T.memory(device).peak, memory.settled(device) + 2 ^ 25)
      local product = s:matmul(s)
      assert.is_true(T.memory(device).peak <= peak)
      assert.same_bits(s.cols, product.cols)
      assert.same_bits(s.values * 600, product.values)
    end)

    it("refuses a product that fills in beyond memory #slow", function()
      local column, row = ones({ 2 ^ 21, 1 }, "float32"), ones({ 1, 2 ^ 21 }, "float32")
      for _, s in ipairs({ column, column:to_coo() }) do
        assert.refuses(function()
          s:matmul(row)
        end, "fills in", 2 ^ 42, "memory")
      end
      assert.same({ 2 ^ 21 }, row:matmul(column).values:to_table())
    end)

    it("says which factor was freed", function()
      local freed = ones({ 3, 3 })
      freed:free()
      for _, first in ipairs({ tensor(A), tensor(A):to_csr() }) do
        assert.refuses(function()
          first:matmul(freed)
        end, "the second factor was freed")
      end
    end)

    it("refuses factors that do not fit", function()
      local s = tensor(A):to_csr()
      local wrong = {
        { ones({ 2, 3 }), "[3, 3]", "[2, 3]", "columns" },
        { tensor({ 1, 2, 3 }):to_coo(), "second factor", "[3]" },
        { tensor(A):to_coo(1), "second factor", "hybrid" },
      }
      for _, case in ipairs(wrong) do
        assert.refuses(function()
          s:matmul(case[1])
        end, unpack(case, 2))
      end
      local two, three, deep = ones({ 2, 3, 3 }), ones({ 3, 3, 3 }), tensor({ { A } }):to_coo()
      assert.refuses(function()
        two:matmul(three)
      end, "broadcast")
      assert.refuses(function()
        deep:matmul(s)
      end, "first factor", "[1, 1, 3, 3]")
    end)
  end)

  support.with_gpu(function(_, tensor)
    it("refuses factors on two devices", function()
      local s = tensor({ { 1 } }):to_csr()
      local t = s:to("cpu")
      assert.refuses(function()
        s:matmul(t)
      end, "cpu", "cuda")
    end)
  end)
end)
