local T = require("tensorops")
local array = require("spec.support.array")
local matrices = require("spec.support.matrices")
local support = require("spec.support")

support.each_device(function(_, tensor)
  local function each_form(dtype)
    local rows = { { 1, 0, 5, 5 }, { 0, 0, 0, 0 }, { -3, -2, -4, 0 } }
    return matrices.each_form(tensor(rows, dtype):to_csr())
  end

  -- A row that stores each of the values, zeros too.
  local function row_of(values, dtype)
    return T.sparse.from_edges(array.repeated(#values, 0), T.arange(#values):to_table(), {
      values = tensor(values, dtype),
    })
  end

  describe("the sum of a sparse matrix", function()
    it("is dense along an axis, and a Lua value without one", function()
      for _, s in each_form("int8") do
        assert.same_bits(array.of({ -2, -2, 1, 5 }, "int64"), s:sum(0))
        assert.same_bits(array.of({ 11, 0, -9 }, "int64"), s:sum({ axis = -1 }))
        assert.same({ { 11 }, { 0 }, { -9 } }, s:sum(1, { keepdims = true }):to_table())
        assert.same({ { 2 } }, s:sum({ keepdims = true }):to_table())
        assert.equal(2, s:sum())
      end
    end)

    it("counts booleans", function()
      local s = tensor({ { true, true }, { false, true } }):to_csr()
      assert.same({ { 1, 2 }, 3 }, { s:sum(0):to_table(), s:sum() })
    end)

    it("needs memory only for its result, and refuses one that is too large", function()
      local s = T.sparse.coo({ { 0, 2 ^ 48 - 1 }, { 1, 1 } }, tensor({ 3, 4 }))
      assert.same({ { 0, 7 }, 7 }, { s:sum(0):to_table(), s:sum() })
      assert.refuses(function()
        s:sum(1)
      end, "memory", ("%.0f"):format(8 * 2 ^ 48))
      assert.refuses(function()
        s:sum(2)
      end, "axis 2")
    end)
  end)

  describe("a diagonal of a sparse matrix", function()
    it("is dense, and empty beyond a corner", function()
      for _, s in each_form() do
        assert.same({ 1, 0, -4 }, s:diagonal():to_table())
        assert.same({ 5, 0 }, s:diagonal(2):to_table())
        assert.same({ 0, -2 }, s:diagonal({ offset = -1 }):to_table())
        assert.same({}, s:diagonal(4):to_table())
        assert.same({}, s:diagonal(-9223372036854775807LL - 1):to_table())
      end
    end)

    it("may be a short one of a vast matrix", function()
      local s = T.sparse.coo({ { 1 }, { 2 ^ 48 - 1 } }, tensor({ 3 }), { 2 ^ 48, 2 ^ 48 })
      assert.same({ 0, 3 }, s:diagonal(2 ^ 48 - 2):to_table())
      assert.refuses(function()
        s:diagonal()
      end, "memory")
    end)
  end)

  describe("the softmax of a sparse matrix", function()
    it("is over the stored values, and does not overflow", function()
      local values = tensor({ 1000, 1000 + math.log(3), 0 })
      for _, s in matrices.each_form(T.sparse.coo({ { 0, 0, 2 }, { 0, 2, 2 } }, values)) do
        assert.close({ 0.25, 0, 0.75, 0, 0, 0, 0, 0, 1 }, s:softmax():to_dense(), 1e-12)
        assert.close({ 1, 1, 0 }, s:softmax(0).values, 1e-12)
      end
    end)

    it("refuses complex numbers and a dense axis", function()
      assert.refuses(function()
        row_of({ 1 }, "complex64"):softmax()
      end, "real")
      assert.refuses(function()
        tensor({ { 1, 2 } }):to_coo(1):softmax(1)
      end, "axis 1 is dense")
    end)
  end)

  describe("topk of a sparse matrix", function()
    it("keeps the largest stored values in their cells, ties to the lower id", function()
      for _, s in each_form() do
        local expected = { { 0, 0, 5, 0 }, { 0, 0, 0, 0 }, { 0, -2, 0, 0 } }
        assert.same(expected, s:topk(1):to_dense():to_table())
        assert.same({ 5, 5, -3, -2 }, s:topk(2).values:to_table())
        assert.same({ 1, 5, 5, -2 }, s:topk(1, 0).values:to_table())
        assert.same({ 0, 6 }, { s:topk(0).nnz, s:topk(2 ^ 62).nnz })
      end
    end)

    it("ranks NaN last", function()
      assert.same({ 1 }, row_of({ 0 / 0, -math.huge }):topk(1).cols:to_table())
    end)

    it("refuses what has no order, and a negative k", function()
      assert.refuses(function()
        row_of({ 1 }, "complex64"):topk(1)
      end, "complex64")
      assert.refuses(function()
        tensor({ { 1, 2 } }):to_coo(1):topk(1)
      end, "hybrid")
      assert.refuses(function()
        row_of({ 1 }):topk(-1)
      end, -1)
    end)
  end)

  describe("prune", function()
    it("drops zeros of both signs, or magnitudes up to a threshold, but never NaN", function()
      local s = row_of({ 0, -1 / math.huge, 0.5, -0.5, -0.75, 0 / 0, math.huge })
      assert.same({ 2, 3, 4, 5, 6 }, s:prune().cols:to_table())
      assert.same({ 4, 5, 6 }, s:prune(0.5).cols:to_table())
      assert.same({ 5 }, s:prune({ threshold = math.huge }).cols:to_table())
    end)

    it("knows the magnitude of every dtype", function()
      assert.same({ -128 }, row_of({ -128, 127, 0 }, "int8"):prune(127).values:to_table())
      assert.same({ 200 }, row_of({ 200, 1 }, "uint8"):prune(1.5).values:to_table())
      assert.equal(0, row_of({ 200, 1 }, "uint8"):prune(1000).nnz)
      assert.same({ 0 }, row_of({ true, false }):prune(0.5).cols:to_table())
      local complex = row_of({ 3, 2 }, "complex128") + row_of({ 4i, 4i })
      assert.same({ 0 }, complex:prune(4.5).cols:to_table())
    end)

    it("refuses a threshold that is negative or no number", function()
      local s = row_of({ 1 })
      for _, threshold in ipairs({ -1, 0 / 0, "1" }) do
        assert.refuses(function()
          s:prune(threshold)
        end, "threshold")
      end
    end)
  end)
end)
