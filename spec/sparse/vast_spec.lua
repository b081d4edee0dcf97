local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device

describe("a shape far larger than memory", function()
  each_device(function(_, tensor)
    local SIZE = 2 ^ 40

    it("holds a COO, with int64 ids", function()
      local s = T.sparse.coo(
        { { SIZE - 1, 0, SIZE - 1 }, { 5, SIZE - 1, 5 } },
        tensor({ 1, 2, 3 }),
        { SIZE, SIZE }
      )
      assert.same({ { SIZE, SIZE }, SIZE, { 2, 4 } }, { s.shape, #s, s.values:to_table() })
      assert.same_bits(array.of({ 0, SIZE - 1, SIZE - 1, 5 }, "int64", { 2, 2 }), s.indices)
      assert.matches("1099511627776", tostring(s))
    end)

    it("tells apart ids over 2^53", function()
      local odd = 9007199254740993LL
      local s = T.sparse.coo({ { odd, odd - 1 } }, tensor({ 1, 2 }), { odd + 1 })
      assert.same_bits(array.of({ odd - 1, odd }, "int64", { 1, 2 }), s.indices)
    end)

    it("holds a CSR with a column id over 2^31", function()
      local s = T.sparse.from_edges(tensor({ 1, 1 }), { 2 ^ 32 + 1, 1 })
      assert.same({ 2, 2 ^ 32 + 2 }, s.shape)
      assert.same_bits(array.of({ 1, 2 ^ 32 + 1 }, "int64"), s:to_coo():to_csr().cols)
      assert.equal("int64", s.crows.dtype)
    end)

    it("refuses int32 ids that cannot hold it", function()
      local s, narrow = T.sparse.from_edges(tensor({ 0 }), { 2 ^ 31 }), { index_dtype = "int32" }
      assert.refuses(function()
        s:to_coo(narrow)
      end, "int32")
      assert.refuses(function()
        T.sparse.from_edges(tensor({ 0 }), { 2 ^ 31 }, narrow)
      end, "int32")
    end)

    it("refuses to become dense, or batches of rows that cannot be counted", function()
      local s = T.sparse.coo({ { 0 }, { 0 }, { 0 } }, tensor({ 1 }), { SIZE, SIZE, SIZE })
      assert.refuses(function()
        s:to_dense()
      end, SIZE)
      assert.refuses(function()
        s:to_csr()
      end, SIZE)
    end)
  end)
end)
