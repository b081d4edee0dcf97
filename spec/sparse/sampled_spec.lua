local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local matrices = require("spec.support.matrices")
local support = require("spec.support")

local SUMMED_DTYPES = { "int32", "int64", "float32", "float64", "complex64", "complex128" }

describe("sampled_matmul", function()
  support.each_device(function(device, tensor)
    local PATTERN = { { 9, 0, 9 }, { 0, 9, 0 } }
    local A, B = { { 1, 2 }, { 3, 4 } }, { { 5, 0, 7 }, { 6, 0, 8 } }

    it("gives the product at the entries, whatever their values", function()
      for _, s in matrices.each_form(tensor(PATTERN, "int8"):to_csr()) do
        local sampled = s:sampled_matmul(tensor(A), tensor(B))
        assert.equal(s.format, sampled.format)
        assert.same_bits(s:to_coo().indices, sampled:to_coo().indices)
        assert.same_bits(tensor({ 17, 23, 0 }), sampled.values)
      end
    end)

    it("takes every dtype, promotes, and reads tables", function()
      local s = tensor(PATTERN, "float32"):to_csr()
      for _, dtype in ipairs(array.DTYPES) do
        local sampled = s:sampled_matmul(tensor(A):astype(dtype), tensor(B):astype(dtype))
        assert.same_bits(tensor({ 17, 23, 0 }):astype(dtype), sampled.values)
      end
      assert.equal("float16", s:sampled_matmul(tensor(A, "int64"), tensor(B, "float16")).dtype)
      assert.same_bits(
        tensor({ 17, 23, 0 }, "int16"),
        s:sampled_matmul(A, tensor(B, "int16")).values
      )
    end)

    it("leaves the dtype of two tables alone, whatever the pattern's is", function()
      local mask = tensor({ { 1 } }, "int8"):to_csr()
      assert.same_bits(tensor({ 10000 }), mask:sampled_matmul({ { 100 } }, { { 100 } }).values)
    end)

    it("gives zeros for no inner axis, and nothing for no entries", function()
      local function zeros(shape)
        return T.zeros(shape, { device = device })
      end
      local s = tensor(PATTERN):to_csr()
      assert.same({ 0, 0, 0 }, s:sampled_matmul(zeros({ 2, 0 }), zeros({ 0, 3 })).values:to_table())
      assert.equal(0, zeros({ 2, 3 }):to_coo():sampled_matmul(A, B).nnz)
    end)

    it("agrees with plain Lua at widths either side of whole vectors", function()
      local random, rows, columns = support.random(1), 13, 11
      local s = tensor(random:integers(rows * columns, 0, 1)):reshape({ rows, columns }):to_csr()
      local ids = s:to_coo().indices:to_table()
      local first, second = ffi.new("complex", 1, 2), ffi.new("complex", 3, -1)
      for _, width in ipairs({ 1, 2, 3, 4, 7, 8, 9, 12, 16, 33, 64, 100, 257, 1000 }) do
        local a, b = random:integers(rows * width, -9, 9), random:integers(width * columns, -9, 9)
        local expected = tensor(array.list(s.nnz, function(i)
          local sum = 0
          for k = 0, width - 1 do
            sum = sum + a[ids[1][i + 1] * width + k + 1] * b[k * columns + ids[2][i + 1] + 1]
          end
          return sum
        end))
        for _, dtype in ipairs(SUMMED_DTYPES) do
          local function typed(x, factor)
            return dtype:match("complex") and x:astype(dtype) * factor or x:astype(dtype)
          end
          local left = array.from_tensor(typed(tensor(a):reshape({ rows, width }), first))
          local right = typed(tensor(b):reshape({ width, columns }), second)
          local found = s:sampled_matmul(array.to_misaligned(left, device), right).values
          assert.is_true(T.equal(typed(expected, ffi.new("complex", 5, 5)), found), dtype .. width)
        end
      end
    end)

    it("pairs up batches, and shares a single matrix", function()
      local random = support.random(2)
      local function draw(shape, low, high)
        return tensor(random:integers(array.product(shape), low, high)):reshape(shape)
      end
      local mask, batches = draw({ 3, 4, 5 }, 0, 1), { {}, { 1 }, { 3 } }
      for _, first in ipairs(batches) do
        for _, second in ipairs(batches) do
          local a = draw(array.joined(first, { 4, 6 }), 1, 9)
          local b = draw(array.joined(second, { 6, 5 }), 1, 9)
          for _, s in matrices.each_form(mask:to_csr()) do
            assert.same_bits(a:matmul(b) * mask, s:sampled_matmul(a, b):to_dense())
          end
        end
      end
    end)

    it("takes no memory by the batches of a COO", function()
      local s = T.sparse.coo({ { 4, 2 ^ 40 - 1 }, { 0, 1 }, { 2, 0 } }, tensor({ 1, 1 }))
      assert.same({ 23, 39 }, s:sampled_matmul(A, B).values:to_table())
    end)

    it("refuses shapes that do not fit", function()
      local s, batch = tensor(PATTERN):to_csr(), tensor({ PATTERN, PATTERN }):to_csr()
      local wrong = {
        { s, PATTERN, B, "3 columns", "2 rows" },
        { s, A, A, "2 columns", "[2, 3]" },
        { s, { { 1, 2 } }, B, "1 row and", "[2, 3]" },
        { s, { 1, 2 }, B, "a must be a matrix", "[2]" },
        { s, A, { B }, "b must be a matrix", "[1, 2, 3]" },
        { s, A, s, "b must be a Tensor" },
        { batch, { A, A, A }, B, "one for each", "[3, 2, 2]" },
        { tensor(PATTERN):to_coo(1), A, B, "hybrid" },
      }
      for _, case in ipairs(wrong) do
        assert.refuses(function()
          case[1]:sampled_matmul(case[2], case[3])
        end, unpack(case, 4))
      end
    end)
  end)

  support.with_gpu(function(_, tensor)
    it("refuses a factor on another device", function()
      local x = tensor({ { 1 } })
      local s, y = x:to_csr(), x:to("cpu")
      assert.refuses(function()
        s:sampled_matmul(x, y)
      end, "cpu", "cuda")
    end)
  end)
end)
