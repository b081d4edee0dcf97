local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local matrices = require("spec.support.matrices")
local samples = require("spec.support.samples")
local support = require("spec.support")

local VAST = 2 ^ 40

support.each_device(function(device, tensor)
  local function each_form()
    return matrices.each_form(tensor({ { 1, 0, 2 }, { 0, 0, 0 }, { 3, 4, 0 } }):to_csr())
  end

  local function one_entry(cell, shape, dtype)
    local indices = T.tensor(cell, "int64"):unsqueeze(1):to(device)
    return T.sparse.coo(indices, tensor({ 7 }, dtype), shape)
  end

  describe("a sparse transpose", function()
    it("puts the entries of each new row in order", function()
      local s = tensor({ { 0, 1, 2 }, { 3, 0, 4 } }):to_csr():transpose()
      assert.same({ 3, 2 }, s.shape)
      assert.same_bits(array.of({ 0, 1, 2, 4 }, "int32"), s.crows)
      assert.same_bits(array.of({ 1, 0, 0, 1 }, "int32"), s.cols)
      assert.same({ 3, 1, 2, 4 }, s.values:to_table())
    end)

    it("turns each matrix of a batch, in either format", function()
      for _, s in matrices.each_form(tensor({ { { 1, 2 } }, { { 0, 3 } } }):to_csr()) do
        assert.same({ { { 1 }, { 2 } }, { { 0 }, { 3 } } }, s:transpose():to_dense():to_table())
      end
    end)

    it("leaves a vector as it is", function()
      assert.same({ 0, 5 }, tensor({ 0, 5 }):to_coo():transpose():to_dense():to_table())
    end)

    for _, dtype in ipairs(array.DTYPES) do
      it("keeps the bits of " .. dtype, function()
        local x = samples.mostly_zero(support.random(1), dtype, { 37, 53 }, function()
          return 0.4
        end)
        local expected = array.to_tensor(dense.transpose(x, { 1, 0 }), device):to_csr()
        for _, s in matrices.each_form(array.to_tensor(x, device):to_csr()) do
          local turned = s:transpose()
          assert.same_bits(expected.values, turned.values)
          assert.is_true(T.equal(expected:to_coo().indices, turned:to_coo().indices))
        end
      end)
    end

    it("copes with a hub that has most of a large graph's edges", function()
      local count, size = 300001, 2 ^ 17
      local rows = T.randint(0, size, { count }, { seed = 1, device = device })
      local cols = T.randint(0, size, { count }, { seed = 2, device = device })
      cols = T.where(cols:lt(0.7 * size), 5, cols)
      for _, dtype in ipairs({ "int16", "float32", "float64" }) do
        local values = T.randint(0, 99, { count }, { seed = 3, device = device }):astype(dtype)
        local options = { values = values, shape = { size, size } }
        local turned = T.sparse.from_edges(rows, cols, options):transpose()
        assert.is_true(T.equal(T.sparse.from_edges(cols, rows, options), turned))
      end
    end)

    it("refuses an order that is none, or that puts a dense axis first", function()
      local rows = tensor({ { 1, 2 } }):to_coo(1)
      assert.refuses(function()
        rows:transpose()
      end, "two sparse axes", "sparse_dim 1")
      assert.refuses(function()
        rows:transpose({ 1, 0 })
      end, "axis 1 is dense")
      assert.refuses(function()
        rows:transpose({ 0, 0 })
      end, "twice")
      assert.refuses(function()
        rows:transpose({ 0 })
      end, "2 axes")
    end)

    it("refuses more CSR rows than fit in memory, which COO can have", function()
      local wide = one_entry({ 1, 2 ^ 48 - 1 }, { 2, 2 ^ 48 }):to_csr()
      assert.refuses(function()
        wide:transpose()
      end, "memory")
      assert.same({ { 2 ^ 48 - 1 }, { 1 } }, wide:to_coo():transpose().indices:to_table())
    end)
  end)

  describe("choosing from a sparse matrix", function()
    it("takes rows or columns in any order, with repeats", function()
      for _, s in each_form() do
        local rows, cols = s:take({ 2, 1, 2 }), s:take({ 2, 0, 0 }, { axis = -1 })
        assert.same({ { 3, 4, 0 }, { 0, 0, 0 }, { 3, 4, 0 } }, rows:to_dense():to_table())
        assert.same({ { 2, 1, 1 }, { 0, 0, 0 }, { 0, 3, 3 } }, cols:to_dense():to_table())
        assert.same({ 2, 1, 1, 3, 3 }, cols.values:to_table())
      end
    end)

    it("gives a range of rows that shares the values, and whose ids are read-only", function()
      for _, s in each_form() do
        local last = s:rows(2)
        s.values[2] = 9
        assert.same({ { 9, 4, 0 } }, last:to_dense():to_table())
        assert.refuses(function()
          last[s.format == "csr" and "cols" or "indices"]:assign(0)
        end, "read-only")
      end
    end)

    it("takes the columns of a very wide CSR matrix", function()
      local s = one_entry({ 1, VAST - 1 }, { 2, VAST }):to_csr()
      assert.same({ { 0, 0 }, { 0, 7 } }, s:take({ 3, VAST - 1 }, 1):to_dense():to_table())
    end)

    it("refuses ids, ranges and axes that it lacks", function()
      for _, s in each_form() do
        assert.refuses(function()
          s:take({ 0, 3 })
        end, "id 3", "position 1")
        assert.refuses(function()
          s:take({ -1 }, 1)
        end, -1)
        assert.refuses(function()
          s:take({ { 0 } })
        end, "ids")
        assert.refuses(function()
          s:take({ 0 }, 2)
        end, "axis 2")
        assert.refuses(function()
          s:rows(2, 4)
        end, 4)
      end
    end)

    it("refuses a result too large for memory, and stays usable", function()
      local row = T.ones({ 1, 2 ^ 22 }, { dtype = "int8", device = device }):to_csr()
      local ids = T.zeros({ 2 ^ 22 }, { dtype = "int32", device = device })
      -- The whole is refused before any part is made: 2^44 values, with one or two int64 ids each.
      local cases = { { row, 0, 9 }, { row:to_coo(), 0, 17 }, { row:transpose(), 1, 9 } }
      for _, case in ipairs(cases) do
        assert.refuses(function()
          case[1]:take(ids, case[2])
        end, "memory", ("%.0f"):format(case[3] * 2 ^ 44))
      end
      local parts = {}
      for i = 1, 2 ^ 16 do
        parts[i] = row
      end
      assert.refuses(function()
        T.concat(parts)
      end, "memory", 9 * 2 ^ 38)
      assert.equal(2 ^ 23, row:take({ 0, 0 }).nnz)
    end)
  end)

  describe("joining sparse matrices", function()
    local function parts()
      return tensor({ { 1, 0 }, { 0, 2 } }):to_csr(), tensor({ { 0, 3 }, { 4, 0 } }):to_coo()
    end

    it("gives the format of the first part", function()
      local csr, coo = parts()
      local wide, tall = T.concat({ csr, coo }, 1), T.concat({ coo, csr })
      assert.same({ "csr", { 1, 3, 2, 4 } }, { wide.format, wide.values:to_table() })
      assert.same({ { 1, 0, 0, 3 }, { 0, 2, 4, 0 } }, wide:to_dense():to_table())
      assert.equal("coo", tall.format)
      assert.same({ { 0, 3 }, { 4, 0 }, { 1, 0 }, { 0, 2 } }, tall:to_dense():to_table())
    end)

    it("stacks CSR matrices into a batch", function()
      local batch = T.stack({ (parts()), tensor({ { 0, 0 }, { 5, 0 } }):to_csr() })
      assert.same({ { 0, 1, 2 }, { 0, 0, 1 } }, batch.crows:to_table())
      assert.same({ 0, 1, 0 }, batch.cols:to_table())
    end)

    it("lays blocks of any shapes on a diagonal", function()
      local blocks = { tensor({ { 1, 2 } }):to_csr(), tensor({ { 3 }, { 4 } }):to_csr() }
      local expected = { { 1, 2, 0 }, { 0, 0, 3 }, { 0, 0, 4 } }
      assert.same(expected, T.sparse.block_diag(blocks):to_dense():to_table())
    end)

    it("takes more parts than a launch has blocks #launches", function()
      local whole = T.sparse.block_diag(array.repeated(70000, T.sparse.eye(2, { device = device })))
      assert.is_true(T.equal(T.sparse.eye(140000, { device = device }), whole))
    end)

    it("widens int32 ids that no longer fit", function()
      local coo = one_entry({ 0, 2 ^ 31 - 1 }, { 1, 2 ^ 31 })
      assert.equal("int32", coo.indices.dtype)
      for _, s in ipairs({ coo, coo:to_csr() }) do
        local cols = array.of({ 2 ^ 31 - 1, 2 ^ 32 - 1 }, "int64")
        assert.same_bits(cols, T.concat({ s, s }, 1):to_coo().indices[1])
        assert.same_bits(cols, T.sparse.block_diag({ s, s }):to_coo().indices[1])
      end
    end)

    it("refuses parts that do not fit each other", function()
      local s = parts()
      assert.refuses(function()
        T.concat({ s, s:rows(0, 1) }, 1)
      end, "parts[2]", "[1, 2]", "[2, 2]")
      assert.refuses(function()
        T.stack({ s, s, s:rows(0, 1) })
      end, "parts[3]", "the same")
      assert.refuses(function()
        T.sparse.block_diag({ s, s:with_values(s.values:astype("int8")) })
      end, "parts[2]", "int8", "float64")
      assert.refuses(function()
        T.concat({ s, s:to_dense() })
      end, "parts[2]", "Sparse")
      assert.refuses(function()
        T.concat({ s, s:to_dense():to_coo(1) })
      end, "sparse_dim 1")
      assert.refuses(function()
        T.sparse.block_diag({})
      end, "at least one")
    end)

    it("joins hybrids along a dense axis, with zeros for the slices that a part lacks", function()
      local a = tensor({ { 1, 2 }, { 0, 0 }, { 0, 0 }, { 3, -1 / math.huge } }):to_coo(1)
      local b = tensor({ { 0 }, { 4 }, { 0 }, { 5 } }):to_coo(1)
      local wide = T.concat({ a, b }, 1)
      assert.same({ { 4, 3 }, { { 0, 1, 3 } } }, { wide.shape, wide.indices:to_table() })
      assert.same_bits(tensor({ { 1, 2, 0 }, { 0, 0, 4 }, { 3, -1 / math.huge, 5 } }), wide.values)
      local deep = T.stack({ b, a:take({ 0 }, 1) }, -1)
      assert.same({ { { 0, 1 } }, { { 4, 0 } }, { { 5, 3 } } }, deep.values:to_table())
    end)

    it("refuses blocks that are no matrices, and a size that overflows", function()
      local rows, vast = tensor({ { 1, 2 } }):to_coo(1), one_entry({ 0 }, { 2 ^ 62 })
      assert.refuses(function()
        T.sparse.block_diag({ rows })
      end, "two sparse axes")
      assert.refuses(function()
        T.concat({ vast, vast })
      end, "2^63")
    end)
  end)
end)

support.with_gpu(function(_, tensor)
  it("sparse ops refuse operands on two devices", function()
    local here, there = T.sparse.eye(1), tensor({ { 1 } }):to_csr()
    assert.refuses(function()
      T.concat({ here, there })
    end, "cpu", "cuda")
    assert.refuses(function()
      local _ = here + there
    end, "cpu", "cuda")
    assert.refuses(function()
      there:take(T.zeros({ 1 }))
    end, "cpu", "cuda")
    assert.refuses(function()
      there:scale({ rows = T.ones({ 1 }) })
    end, "cpu", "cuda")
  end)
end)
