local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local matrices = require("spec.support.matrices")
local memory = require("spec.support.memory")
local support = require("spec.support")

local function complex(real, imag)
  return ffi.new("complex", real, imag)
end

describe("a product of sparse and dense", function()
  support.each_device(function(device, tensor)
    local function small_integers(shape, dtype, seed)
      return T.randint(-3, 4, shape, { seed = seed, device = device }):astype(dtype)
    end

    local function ones(shape)
      return T.ones(shape, { device = device })
    end

    -- Row i has lengths[i] entries, side by side from a column of its own.
    local function with_lengths(lengths, dtype)
      local crows, cols, columns = { 0 }, {}, 1
      for i, length in ipairs(lengths) do
        for k = 0, length - 1 do
          cols[#cols + 1] = i % 50 + k
        end
        crows[i + 1], columns = #cols, math.max(columns, 50 + length)
      end
      local values = small_integers({ #cols }, dtype, 1)
      return T.sparse.csr(crows, cols, values, { #lengths, columns })
    end

    -- The product by the definition, as a flat list.
    local function reference(s, x)
      local crows, cols, values = s.crows:to_table(), s.cols:to_table(), s.values:to_table()
      local width, numbers = x:size(1), x:reshape({ -1 }):to_table()
      return array.list(#s * width, function(at)
        local row, sum = math.floor(at / width) + 1, 0
        for i = crows[row] + 1, crows[row + 1] do
          sum = sum + values[i] * numbers[cols[i] * width + at % width + 1]
        end
        return sum
      end)
    end

    it("takes every numeric dtype and form, on either side", function()
      for _, dtype in ipairs({ unpack(array.DTYPES, 2) }) do
        local dense = tensor({ { 1, 0, 3 }, { 0, 0, 0 }, { 0, 5, 6 }, { 2, 0, 0 } }, dtype)
        local right = tensor({ { 1, 2 }, { 3, 4 }, { 5, 6 } }, dtype)
        for _, s in matrices.each_form(dense:to_csr()) do
          for expected, product in pairs({
            [{ 10, 0, 28, 2 }] = s:matmul({ 1, 2, 3 }),
            [{ { 16, 20 }, { 0, 0 }, { 45, 56 }, { 2, 4 } }] = s:matmul(right),
            [{ 9, 15, 21 }] = tensor({ 1, 2, 3, 4 }, dtype):matmul(s),
            [{ { 3, 5, 9 } }] = tensor({ { 1, 1, 1, 1 } }, dtype):matmul(s),
          }) do
            assert.equal(dtype, product.dtype)
            assert.is_true(T.equal(tensor(expected, dtype), product))
          end
        end
      end
    end)

    it("promotes, conjugates nothing, wraps integers, and joins booleans by or", function()
      local function product(row, dtype, x)
        return tensor({ row }, dtype):to_csr():matmul(x)
      end
      local halves = tensor({ 0.5, 1 }, "float32")
      assert.same_bits(tensor({ 2.5 }, "float32"), product({ 1, 2 }, "int64", halves))
      assert.same_bits(tensor({ 2.5 }), product({ 1, 1 }, "int8", { 0.5, 2 }))
      assert.same_bits(tensor({ -56 }, "int8"), product({ 100, 100 }, "int8", { 1, 1 }))
      assert.is_true(product({ 9007199254740993LL, 2 }, "int64", { 1, 1 })[0] == 9007199254740995LL)
      local z = complex(1, 2)
      assert.same_bits(tensor({ complex(-3, 4) }), product({ z }, nil, { z }))
      assert.same_bits(tensor({ complex(3, 6) }), product({ z }, nil, tensor({ 3 })))
      assert.same_bits(tensor({ complex(3, 6) }), product({ 3 }, nil, tensor({ z })))
      local links = tensor({ { true, true }, { false, true }, { false, false } }):to_csr()
      assert.same_bits(tensor({ true, false, false }), links:matmul(tensor({ true, false })))
      assert.same_bits(tensor({ true, true }), tensor({ true, true, true }):matmul(links))
    end)

    it("adds 16-bit floats in float32", function()
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        local x = ones({ 8192, 8 }):astype(dtype)
        assert.close(array.repeated(64, 8192), x:transpose():to_csr():matmul(x), 0)
      end
    end)

    it("reads the dense factor only at stored entries, and the values as they are now", function()
      local s = T.sparse.csr({ 0, 1, 2, 2 }, { 1, 2 }, tensor({ 2, 3 }), { 3, 3 })
      local x = tensor({ 0 / 0, 4, math.huge })
      assert.same({ 8, math.huge, 0 }, s:matmul(x):to_table())
      s.values[0] = 5
      local wide = x:unsqueeze(1) * ones({ 4 })
      assert.same({ 20, math.huge, 0 }, s:matmul(wide):transpose()[3]:to_table())
    end)

    it("gives zeros without entries, and nothing for nothing", function()
      local function zeros(shape)
        return T.zeros(shape, { device = device })
      end
      assert.same_bits(zeros({ 2, 4 }), zeros({ 2, 3 }):to_csr():matmul(ones({ 3, 4 })))
      assert.same_bits(zeros({ 2, 3 }), zeros({ 2, 0 }):to_coo():matmul(ones({ 0, 3 })))
      assert.same_bits(zeros({ 3 }), ones({ 2 }):matmul(zeros({ 2, 3 }):to_csr()))
      assert.same({ 2, 0 }, ones({ 2, 3 }):to_csr():matmul(ones({ 3, 0 })).shape)
      assert.same({ 0, 2, 4 }, ones({ 0, 2, 3 }):to_csr():matmul(ones({ 3, 4 })).shape)
    end)

    it("broadcasts batches as the dense product does", function()
      local random = support.random(1)
      for seed = 1, 150 do
        local count = random:integer(1, 3)
        local kept, inner, free = unpack(random:integers(3, 1, 5))
        local dtype = random:pick({ "int32", "float16", "float32", "float64", "complex64" })
        local batches = random:pick({ {}, { 1 }, { count } })
        local others = random:pick({ {}, { 1 }, { count }, { 2, 1 }, { 2, 3, count } })
        local is_vector = #others == 0 and seed % 2 == 0
        local a = small_integers(array.joined(batches, { kept, inner }), dtype, seed)
        local x = small_integers(array.joined(others, { inner, free }), dtype, seed + 1000)
        local y = small_integers(array.joined(others, { free, kept }), dtype, seed + 2000)
        if is_vector then
          x, y = x:transpose()[0], y[0]
        end
        for _, s in matrices.each_form(a:to_csr()) do
          assert.is_true(T.equal(a:matmul(x), s:matmul(x)))
          assert.is_true(T.equal(y:matmul(a), y:matmul(s)))
        end
      end
    end)

    it("agrees with the definition for any skew, width and alignment", function()
      local random = support.random(2)
      local function lengths(count, choices)
        return array.list(count, function()
          return random:pick(choices)
        end)
      end
      for _, rows in ipairs({
        lengths(3000, { 0, 0, 1, 2, 7, 8, 9, 15, 16, 17, 40 }),
        lengths(40, { 0, 255, 256, 511, 512, 1023, 4095 }),
        array.list(18000, function(i)
          return i == 9000 and 70000 or 0
        end),
        array.repeated(2200, 31),
      }) do
        for _, width in ipairs({ 1, 2, 4, 7, 68 }) do
          local s = with_lengths(rows, "float64")
          local x = small_integers({ s.shape[2], width }, "float64", width)
          local expected = tensor(reference(s, x)):reshape({ #s, width })
          for _, dtype in ipairs({ "float32", "float64", "int32" }) do
            local flat = x:astype(dtype):reshape({ -1 })
            local shifted = T.concat({ flat:rows(0, 1), flat }):rows(1, #flat + 1)
            for _, form in matrices.each_form(s:with_values(s.values:astype(dtype))) do
              assert.is_true(T.equal(expected, form:matmul(flat:reshape(x.shape))))
              assert.is_true(T.equal(expected, form:matmul(shifted:reshape(x.shape))))
            end
          end
        end
      end
    end)

    it("takes over 65,535 batches, a million columns, and a row of millions", function()
      local counts = T.arange(0, 70000, 1, { device = device }):reshape({ 70000, 1, 1 })
      local batch = ones({ 70000, 2, 2 })
      assert.is_true(T.equal(counts * batch * 2, batch:to_csr():matmul(counts * batch)))
      local wide = small_integers({ 2, 1100000 }, "float64", 1)
      assert.is_true(T.equal(wide:sum(0), ones({ 1, 2 }):to_csr():matmul(wide)[0]))
      local long = wide:reshape({ -1 })
      assert.equal(long:sum(), ones({ 1, #long }):to_csr():matmul(long):item())
    end)

    it("gives the same bits each time, whatever the thread count", function()
      finally(function()
        T.set_threads(2)
      end)
      local s = with_lengths(array.joined({ 50000 }, array.repeated(5000, 21)), "float32")
      local options = { dtype = "float32", device = device, seed = 1 }
      s = s:with_values(T.randn({ s.nnz }, options))
      for _, width in ipairs({ 1, 24 }) do
        local x = T.randn({ s.shape[2], width }, options)
        T.set_threads(1)
        local expected = s:matmul(x)
        for _, threads in ipairs({ 2, 7 }) do
          T.set_threads(threads)
          assert.same_bits(expected, s:matmul(x))
        end
      end
    end)

    it("gives the same bits once it keeps an order for the hubs of a graph", function()
      local size, before = 2 ^ 17, memory.settled(device)
      local function check(index_dtype, format)
        local function draw(seed)
          return T.rand({ 12 * size }, { device = device, seed = seed })
        end
        -- The odd columns stay empty, and the last ones are the busiest.
        local cols = ((1 - draw(1) ^ 6) * (size / 2 - 1)):astype(index_dtype) * 2
        local rows = (draw(2) * size):astype(index_dtype)
        local s = T.sparse.from_edges(rows, cols, { values = draw(3), shape = { size, size } })
        s = format == "coo" and s:to_coo() or s
        local x = draw(4):rows(0, size)
        local first = s:matmul(x)
        local used = memory.settled(device)
        assert.same_bits(first, s:matmul(x))
        assert.is_true(memory.settled(device) >= used + 4 * s.nnz)
        assert.same_bits(first * 2, s:matmul(x * 2))
        assert.same_bits(first:unsqueeze(1), s:matmul(x:unsqueeze(1)))
        assert.is_true(T.allclose(T.stack({ first, first }, 1), s:matmul(T.stack({ x, x }, 1))))
      end
      check("int32", "csr")
      check("int64", "coo")
      assert.is_true(memory.settled(device) <= before)
    end)

    it("refuses factors that do not fit, and leaves them usable", function()
      local s = ones({ 2, 3 }):to_csr()
      assert.refuses(function()
        s:matmul(ones({ 4, 5 }))
      end, "[2, 3] by [4, 5]", "3 columns")
      assert.refuses(function()
        ones({ 3 }):matmul(s)
      end, "[3] by [2, 3]", "2 rows")
      assert.refuses(function()
        ones({ 2, 1, 1 }):to_csr():matmul(ones({ 3, 1, 1 }))
      end, "[2, 1, 1]", "[3, 1, 1]", "broadcast")
      assert.refuses(function()
        s:matmul(2)
      end, "at least 1 axis")
      assert.refuses(function()
        ones({ 2, 3 }):to_coo(1):matmul(ones({ 3 }))
      end, "hybrid")
      assert.refuses(function()
        ones({ 3 }):to_coo():matmul(ones({ 3 }))
      end, "2 axes", "[3]")
      assert.same({ 3, 3 }, s:matmul(ones({ 3 })):to_table())
    end)

    it("refuses a result that no memory holds", function()
      local tall = T.sparse.coo({ { 5 }, { 1 } }, tensor({ 2 }), { 2 ^ 44, 3 })
      assert.refuses(function()
        tall:matmul(ones({ 3 }))
      end, "out of memory", ("%.0f"):format(8 * 2 ^ 44))
      assert.refuses(function()
        ones({ 3 }):matmul(tall:transpose())
      end, "out of memory")
      assert.same({ 2 ^ 44, 0 }, tall:matmul(ones({ 3, 0 })).shape)
    end)
  end)
end)
