local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device

local function parts(s)
  return { s.crows:to_table(), s.cols:to_table(), s.values:to_table() }
end

describe("T.sparse.csr", function()
  each_device(function(_, tensor)
    local csr = T.sparse.csr

    it("holds rows by their offsets, in int32 unless asked for int64", function()
      local s = csr({ 0, 2, 2, 3 }, { 0, 2, 1 }, tensor({ 5, 0, 7 }), { 3, 3 })
      assert.same({ "csr", 3, "int32", "int32" }, { s.format, s.nnz, s.crows.dtype, s.cols.dtype })
      assert.same({ { 5, 0, 0 }, { 0, 0, 0 }, { 0, 7, 0 } }, s:to_dense():to_table())
      s = csr(s.crows, s.cols, s.values, s.shape, { index_dtype = "int64" })
      assert.same({ "int64", "int64" }, { s.crows.dtype, s.cols.dtype })
    end)

    it("sorts and merges the columns of a row", function()
      local s = csr({ 0, 3, 4 }, { 2, 0, 2, 1 }, tensor({ 1, 2, 3, 4 }), { 2, 3 })
      assert.same({ { 0, 2, 3 }, { 0, 2, 1 }, { 2, 4, 4 } }, parts(s))
    end)

    it("takes batches of unequal counts, with crows by batch or flat", function()
      local crows = { { 0, 1, 2 }, { 0, 0, 0 }, { 0, 0, 1 } }
      for _, given in ipairs({ crows, { 0, 1, 2, 0, 0, 0, 0, 0, 1 } }) do
        local s = csr(given, { 1, 0, 1 }, tensor({ 5, 6, 7 }), { 3, 2, 2 })
        assert.same({ crows, { 1, 0, 1 }, { 5, 6, 7 } }, parts(s))
        assert.same({ { 0, 0, 2 }, { 0, 1, 1 }, { 1, 0, 1 } }, s:to_coo().indices:to_table())
      end
    end)

    it("copies its structure and hands it out read-only, but shares the values", function()
      local crows, cols, values = tensor({ 0, 1 }, "int32"), tensor({ 1 }, "int32"), tensor({ 5 })
      local s = csr(crows, cols, values, { 1, 2 })
      crows[1], cols[0], values[0] = 100, 100, 9
      assert.refuses(function()
        s.crows[1] = 100
      end, "read-only")
      assert.refuses(function()
        s.cols[0] = 100
      end, "read-only")
      assert.same({ { 0, 9 } }, s:to_dense():to_table())
    end)

    it("refuses crows that start late, fall or miss the end", function()
      local cols, values = { 0, 1, 2, 3, 4 }, tensor({ 1, 1, 1, 1, 1 })
      assert.refuses(function()
        csr({ 2, 3, 4, 5 }, cols, values, { 3, 9 })
      end, "crows", 2)
      assert.refuses(function()
        csr({ 0, 4, 3, 5 }, cols, values, { 3, 9 })
      end, "crows", 4, 3)
      assert.refuses(function()
        csr({ 0, 1, 2, 7 }, cols, values, { 3, 9 })
      end, 7, 5)
      assert.refuses(function()
        csr({ 0, 5 }, cols, values, { 3, 9 })
      end, "crows")
    end)

    it("refuses a batch whose crows do not start again at 0, fall, or miss the end", function()
      local cols, values = { 0, 1, 2, 3, 4 }, tensor({ 1, 1, 1, 1, 1 })
      assert.refuses(function()
        csr({ { 0, 3 }, { 3, 5 } }, cols, values, { 2, 1, 9 })
      end, "crows")
      assert.refuses(function()
        csr({ { 0, 7 }, { 0, -2 } }, cols, values, { 2, 1, 9 })
      end, -2)
      assert.refuses(function()
        csr({ { 0, 4, 3 }, { 0, 1, 2 } }, cols, values, { 2, 2, 9 })
      end, 4, 3)
      assert.refuses(function()
        csr({ { 0, 3 }, { 0, 4 } }, cols, values, { 2, 1, 9 })
      end, 7, 5)
    end)

    it("refuses a column outside the shape, and parts that do not fit", function()
      assert.refuses(function()
        csr({ 0, 1 }, { 7 }, tensor({ 1 }), { 1, 7 })
      end, 7)
      assert.refuses(function()
        csr({ 0, 1 }, { -3 }, tensor({ 1 }), { 1, 7 })
      end, -3)
      assert.refuses(function()
        csr({ 0, 1 }, { 0 }, tensor({ 1, 2 }), { 1, 7 })
      end, 1, 2)
      assert.refuses(function()
        csr({ 0, 1 }, { 0 }, tensor({ 1 }), { 7 })
      end, "[7]")
      assert.refuses(function()
        csr({ 0, 1 }, { 0 }, tensor({ 1 }))
      end, "shape")
    end)

    it("has no indices", function()
      assert.refuses(function()
        tostring(tensor({ { 1 } }):to_csr().indices)
      end, "to_coo")
    end)
  end)
end)

describe("T.sparse.from_edges", function()
  each_device(function(device, tensor)
    local from_edges = T.sparse.from_edges

    it("counts edges as float64, in the least CSR that holds them", function()
      local s = from_edges(tensor({ 2, 0, 2 }, "int32"), { 1, 3, 1 })
      assert.same({ "csr", { 3, 4 }, "float64", device }, { s.format, s.shape, s.dtype, s.device })
      assert.same({ { 0, 1, 1, 2 }, { 3, 1 }, { 1, 2 } }, parts(s))
    end)

    it("takes values, a shape and ids that count from 1", function()
      local s = from_edges(
        { 2, 1 },
        { 1, 2 },
        { values = tensor({ 5, 6 }, "int8"), shape = { 3, 2 }, base = 1 }
      )
      assert.same_bits(array.of({ 0, 6, 5, 0, 0, 0 }, "int8", { 3, 2 }), s:to_dense())
    end)

    it("takes no edges", function()
      assert.same({ { 0, 0, 0 }, {}, {} }, parts(from_edges(tensor({}), {}, { shape = { 2, 2 } })))
      assert.same({ 0, 0 }, from_edges(tensor({}), {}).shape)
    end)

    it("refuses lists of unequal length, and an edge outside the shape", function()
      local rows = tensor({ 0, 7 })
      assert.refuses(function()
        from_edges(rows, { 0, 1, 2 })
      end, 2, 3)
      assert.refuses(function()
        from_edges(rows, rows, { values = { 1, 2, 3 } })
      end, 2, 3)
      assert.refuses(function()
        from_edges(rows, { 0, 0 }, { shape = { 5, 5 } })
      end, 7, 5)
      assert.refuses(function()
        from_edges(rows, { 0, -3 })
      end, -3)
      assert.refuses(function()
        from_edges(rows, rows, { shape = { 9, 9, 9 } })
      end, "shape", 3)
    end)
  end)
end)

describe("T.sparse.eye and T.sparse.diag", function()
  each_device(function(device, tensor)
    it("fill the diagonal", function()
      local eye = T.sparse.eye(2, { dtype = "int8", device = device })
      assert.same_bits(array.of({ 1, 0, 0, 1 }, "int8", { 2, 2 }), eye:to_dense())
      assert.same(
        { { 0, 1, 2, 3 }, { 0, 1, 2 }, { 5, 0, 7 } },
        parts(T.sparse.diag(tensor({ 5, 0, 7 })))
      )
      assert.same({ 0, 0 }, T.sparse.eye(0, { device = device }).shape)
    end)

    it("want a count and a vector", function()
      assert.refuses(function()
        T.sparse.eye(-2, { device = device })
      end, -2)
      assert.refuses(function()
        T.sparse.diag(tensor({ { 1, 2 } }))
      end, "[1, 2]")
    end)
  end)
end)
