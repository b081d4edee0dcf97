local T = require("tensorops")
local array = require("spec.support.array")
local matrices = require("spec.support.matrices")
local support = require("spec.support")

describe("sparse arithmetic", function()
  support.each_device(function(_, tensor)
    local function csr(nested, dtype)
      return tensor(nested, dtype):to_csr()
    end

    local function shown(s)
      return { s:to_coo().indices:to_table(), s.values:to_table() }
    end

    it(
      "sums over the cells of either, keeping a zero, and multiplies over those of both",
      function()
        for _, s in matrices.each_form(csr({ { 1, 0, 2 }, { 0, 3, 0 } })) do
          for _, t in matrices.each_form(csr({ { 0, 4, -2 }, { 0, 5, 0 } })) do
            local either = { { 0, 0, 0, 1 }, { 0, 1, 2, 1 } }
            assert.same({ either, { 1, 4, 0, 8 } }, shown(s + t))
            assert.same({ either, { 1, -4, 4, -2 } }, shown(s - t))
            assert.same({ { { 0, 1 }, { 2, 1 } }, { -4, 15 } }, shown(s * t))
            assert.equal(s.format, (s * t).format)
          end
        end
      end
    )

    it("multiplies and divides only the stored values by a number", function()
      local s = csr({ { 2, 0 }, { 0, -4 } }, "int32")
      assert.same_bits(array.of({ 6, -12 }, "int32"), (s * 3).values)
      assert.same_bits(array.of({ 1, -2 }, "float64"), (0.5 * s).values)
      assert.same_bits(array.of({ -2, 4 }, "int32"), (-s).values)
      assert.same({ { math.huge, 0 }, { 0, -math.huge } }, (s / 0):to_dense():to_table())
    end)

    it("broadcasts a dense factor or divisor, and ignores it where nothing is stored", function()
      local s = csr({ { 2, 0 }, { 0, 6 } })
      assert.same({ 2, 24 }, (s * tensor({ { 1, 0 / 0 }, { 3, 4 } })).values:to_table())
      assert.same({ 20, 120 }, (tensor({ 10, 20 }) * s).values:to_table())
      assert.same({ 1, 2 }, (s / { { 2 }, { 3 } }).values:to_table())
    end)

    it("promotes dtypes as dense arithmetic does", function()
      local small, real = csr({ { 200, 0 } }, "uint8"), csr({ { 0.5, 1 } }, "float32")
      assert.same_bits(array.of({ -199.5, 1 }, "float32"), (real - small).values)
      assert.same_bits(array.of({ 100 }, "float32"), (small * real).values)
      assert.same_bits(array.of({ 144 }, "uint8"), (small + csr({ { 200, 0 } }, "uint8")).values)
      assert.equal("float32", real:scale({ cols = { 0.1, 0.2 } }).dtype)
      assert.equal("float64", small:scale({ cols = { 1, 0.5 } }).dtype)
    end)

    it("treats booleans as sets", function()
      local s, t = csr({ { true, true, false } }), csr({ { false, true, true } })
      assert.same({ { true, true, true } }, (s + t):to_dense():to_table())
      assert.same({ { false, true, false } }, (s * t):to_dense():to_table())
      assert.refuses(function()
        local _ = s - t
      end, "bool")
    end)

    it("scales rows and columns, of all the matrices of a batch or of each", function()
      for _, s in matrices.each_form(csr({ { { 1, 1 }, { 0, 1 } }, { { 0, 0 }, { 1, 0 } } })) do
        assert.same({ 2, 2, 3, 3 }, s:scale({ rows = { 2, 3 } }).values:to_table())
        local scaled = s:scale({ rows = { { 2, 3 }, { 4, 5 } }, cols = { { 1, 10 }, { 100, 0 } } })
        assert.same({ 2, 20, 30, 500 }, scaled.values:to_table())
      end
    end)

    it("refuses what would be dense", function()
      local s = csr({ { 1, 0 } })
      assert.refuses(function()
        local _ = s + 1
      end, "to_dense")
      assert.refuses(function()
        local _ = s:to_dense() - s
      end, "to_dense")
      assert.refuses(function()
        local _ = 1 / s
      end, "divide")
    end)

    it("refuses operands that do not fit", function()
      local s = csr({ { 1, 0 } })
      assert.refuses(function()
        local _ = s + s:transpose()
      end, "[1, 2]", "[2, 1]")
      assert.refuses(function()
        local _ = s * s:to_dense():to_coo(1)
      end, "sparse_dim")
      assert.refuses(function()
        local _ = s * { { 1 }, { 2 } }
      end, "[2, 1]", "[1, 2]")
      assert.refuses(function()
        local _ = s * "2"
      end, "a Tensor, a table or a number", '"2"')
      assert.refuses(function()
        local _ = s * T.ragged({ { 1 } })
      end, "got a Ragged")
    end)

    it("refuses factors that do not fit", function()
      local s = csr({ { 1, 0 } })
      assert.refuses(function()
        s:scale({ cols = { 1 } })
      end, "cols", "[1]", "needs [2]")
      assert.refuses(function()
        s:scale({ rows = 2 })
      end, "rows", "vector")
      assert.refuses(function()
        s:scale({})
      end, "rows, cols or both")
      assert.refuses(function()
        s:scale({ colls = { 1, 2 } })
      end, "colls", "cols")
    end)
  end)
end)
