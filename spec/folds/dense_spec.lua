local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device
local ffi = require("ffi")

local NAN, INF = 0 / 0, math.huge

local function is_nan(x)
  return x ~= x
end

local function complex(real, imag)
  return ffi.new("complex", real, imag)
end

describe("reducing a tensor", function()
  each_device(function(device, tensor)
    local function grid(dtype)
      return tensor({ { 3, 1, 2 }, { 0, 5, 5 } }, dtype)
    end

    it("gives a Lua value with no axis", function()
      local x = grid()
      assert.same(
        { 16, 0, 5, 3, 4, 8 },
        { x:sum(), x:min(), x:max(), x:argmin(), x:argmax(), x:norm() }
      )
      assert.same({ 16 / 6, true, false }, { x:mean(), x:any(), x:all() })
      assert.equal(7, tensor(7):sum())
    end)

    it("takes the axis by position or by name, and from the last", function()
      assert.same({ 3, 6, 7 }, grid():sum(0):to_table())
      assert.same({ 6, 10 }, grid():sum(-1):to_table())
      assert.same({ 0, 1 }, grid():argmax({ axis = 1 }):to_table())
      assert.same({ true, false }, grid():all(1):to_table())
    end)

    it("keeps the axes that it reduces, if asked, and those of size one", function()
      assert.same({ { 3 }, { 5 } }, grid():max(1, { keepdims = true }):to_table())
      assert.same({ { 16 } }, grid():sum({ keepdims = true }):to_table())
      assert.same({ { 1, 2 } }, tensor({ { { 1 }, { 2 } } }):sum(2):to_table())
    end)

    it("gives the dtypes that NumPy's rules would", function()
      for _, dtype in ipairs({ unpack(array.DTYPES, 1, 10) }) do
        local x, float = grid():astype(dtype), dtype:find("float") and dtype
        for _, op in ipairs({ "sum", "cumsum" }) do
          assert.equal(float or "int64", x[op](x, 0).dtype)
        end
        for _, op in ipairs({ "mean", "std", "norm", "logsumexp", "softmax" }) do
          assert.equal(float or "float64", x[op](x, 0).dtype)
        end
        assert.same(
          { dtype, "int64", "bool" },
          { x:min(0).dtype, x:argmin(0).dtype, x:any(0).dtype }
        )
      end
    end)

    it("counts booleans, and sums small integers without wrapping", function()
      assert.equal(2, tensor({ true, false, true }):sum())
      assert.equal(true, tensor({ true, false, true }):max())
      assert.equal(510, tensor({ 255, 255 }, "uint8"):sum())
      assert.same({ -128, -256 }, tensor({ -128, -128 }, "int8"):cumsum():to_table())
    end)

    it("never passes int64 through a float, nor lets its mean wrap", function()
      local x = tensor({ 2 ^ 53, 9007199254740993LL, -2 ^ 53 }, "int64")
      assert.is_true(x:sum() == 9007199254740993LL and x:max() == 9007199254740993LL)
      assert.equal(1, x:argmax())
      assert.equal(2 ^ 62, tensor({ 2 ^ 62, 2 ^ 62, 2 ^ 62 }, "int64"):mean())
    end)

    it("adds 16-bit floats in float32", function()
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        local ones = T.ones({ 8192, 2 }, { dtype = dtype, device = device })
        assert.same({ 16384, 1 }, { ones:sum(), ones:mean() })
        assert.same({ 8192, 8192 }, ones:cumsum(0)[8191]:to_table())
      end
    end)

    it("stays accurate over 10^8 float32 elements #slow", function()
      local tenths = T.full({ 1e8 }, 0.1, { dtype = "float32", device = device })
      assert.near(1e7, tenths:sum(), 50)
      assert.near(0.1, tenths:mean(), 5e-7)
      assert.close(array.repeated(4, 2.5e6), tenths:reshape({ -1, 4 }):sum(0), 5e-6)
      assert.near(1e6, tenths:rows(0, 1e7):cumsum()[1e7 - 1], 5)
      tenths:free()
    end)

    it("spreads NaN through min and max, and finds the first", function()
      for _, shape in ipairs({ { 9000, 1 }, { 9000, 4 } }) do
        for _, at in ipairs({ 0, 17, 4096, 8998 }) do
          local x = T.rand(shape, { dtype = "float32", device = device, seed = at })
          x[at], x[8999] = NAN, NAN
          for _, op in ipairs({ "min", "max", "sum", "logsumexp" }) do
            assert.is_true(is_nan(x[op](x, 0)[0]), op)
          end
          assert.same({ at, at }, { x:argmin(0)[0], x:argmax(0)[0] })
          assert.is_true(is_nan(x:softmax(0)[5][0]))
        end
      end
    end)

    it("finds an extreme that is the worst of its dtype", function()
      assert.equal(0, T.full({ 9000 }, -INF, { device = device }):argmax())
      assert.same({ 0, 0 }, T.full({ 900, 2 }, INF, { device = device }):argmin(0):to_table())
      assert.equal(0, tensor({ -2 ^ 63, -2 ^ 63 }, "int64"):argmax())
    end)

    it("takes NaN for true, and -0.0 for false", function()
      assert.is_true(tensor({ NAN, 0.5 }):all())
      assert.is_false(tensor({ -0.0, 0 }):any())
    end)

    it("neither overflows nor underflows in logsumexp and softmax", function()
      local x = tensor({ { 1000, 1000 }, { -1000, -1000 }, { -INF, 3 } }, "float32")
      assert.close({ 1000 + math.log(2), -1000 + math.log(2), 3 }, x:logsumexp(1), 1e-7)
      assert.same({ { 0.5, 0.5 }, { 0.5, 0.5 }, { 0, 1 } }, x:softmax():to_table())
      assert.same({ -INF, INF }, tensor({ { -INF, -INF }, { 0, INF } }):logsumexp(1):to_table())
      assert.is_true(is_nan(tensor({ -INF, -INF }):softmax()[0]))
      assert.is_true(is_nan(tensor({ 0, INF }):softmax()[0]))
    end)

    it("lets one finite number among many of -inf take the whole softmax", function()
      for _, width in ipairs({ 1, 2 }) do
        local x = T.full({ 20000, width }, -INF, { device = device })
        x[10000] = 2
        assert.same({ 2, 1, 0 }, { x:logsumexp(0)[0], x:softmax(0)[10000][0], x:softmax(0)[0][0] })
      end
    end)

    it("gives a standard deviation that a large mean does not disturb", function()
      assert.near(2, tensor({ 2, 4, 4, 4, 5, 5, 7, 9 }, "int32"):std(), 1e-15)
      assert.near(1, tensor({ 1e9 + 1, 1e9 + 2, 1e9 + 3 }):std({ ddof = 1 }), 1e-15)
      assert.is_true(is_nan(tensor({ 5 }):std({ ddof = 1 })))
    end)

    it("sums complex numbers by parts, and measures them whole", function()
      local x = tensor({ complex(3, 4), complex(-3, 8) }, "complex64")
      assert.same_bits(tensor(complex(0, 12), "complex64"), x:sum(0))
      assert.same_bits(tensor(complex(0, 6), "complex64"), x:mean(0))
      assert.same_bits(tensor({ complex(3, 4), complex(0, 12) }, "complex64"), x:cumsum())
      assert.near(math.sqrt(98), x:norm(), 1e-5)
      assert.near(math.sqrt(13), x:std(), 1e-5)
      for _, op in ipairs({ "min", "argmax", "logsumexp", "softmax" }) do
        assert.refuses(function()
          x[op](x)
        end, op, "complex64")
      end
    end)

    it("has a value for nothing, except as an extreme", function()
      local none = T.zeros({ 0, 2 }, { device = device })
      assert.same_bits(array.of({ 0, 0 }, "float64"), none:sum(0))
      assert.same(
        { 0, false, true, -INF },
        { none:norm(), none:any(), none:all(), none:logsumexp() }
      )
      assert.is_true(is_nan(none:mean()) and is_nan(none:std()))
      assert.same({ 0 }, none:max(1).shape)
      assert.same({ 0, 2 }, none:softmax(0).shape)
      assert.same({ 0, 2 }, none:diff(0).shape)
      for _, op in ipairs({ "min", "max", "argmin", "argmax" }) do
        assert.refuses(function()
          none[op](none, 0)
        end, "axis 0", "[0, 2]")
      end
    end)

    it("scans all the elements, or the last axis, by default", function()
      assert.same({ 3, 4, 6, 6, 11, 16 }, grid():cumsum():to_table())
      assert.same({ { 3, 1, 2 }, { 3, 6, 7 } }, grid():cumsum(0):to_table())
      assert.same({ { -2, 1 }, { 5, 0 } }, grid():diff():to_table())
      assert.same({ { -3, 4, 3 } }, grid("int8"):diff({ axis = 0 }):to_table())
      assert.same({ true, false }, tensor({ true, false, false }):diff():to_table())
    end)

    it("refuses an axis that is not there, and an unknown option", function()
      for _, op in ipairs({ "sum", "std", "cumsum", "softmax", "diff" }) do
        local x = grid()
        assert.refuses(function()
          x[op](x, 2)
        end, "axis", 2)
      end
      assert.refuses(function()
        grid():sum({ keepdim = true })
      end, "keepdims")
      assert.refuses(function()
        grid():std({ ddof = -1 })
      end, "ddof", -1)
    end)
  end)
end)

describe("T.scatter", function()
  each_device(function(device, tensor)
    it("keeps the last row sent to an id, and fills the rest", function()
      local rows = tensor({ { 1, 2 }, { 3, 4 }, { 5, 6 } }, "int8")
      assert.same({ { 3, 4 }, { 0, 0 }, { 5, 6 } }, T.scatter(rows, { 2, 0, 2 }, 3):to_table())
      assert.same({ -1, 8 }, T.scatter({ 8 }, tensor({ 1 }), 2, { fill = -1 }):to_table())
    end)

    it("moves bits", function()
      for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
        local values = array.random(require("spec.support.random")(1), dtype, { 3, 700 })
        assert.same_bits(values, T.scatter(array.to_tensor(values, device), { 0, 1, 2 }, 3))
      end
    end)

    it("reduces the rows that meet, leaving the fill out of it", function()
      local expected = { sum = -8, mean = -4, min = -6, max = -2, last = -6 }
      for reduce, met in pairs(expected) do
        local scattered = T.scatter(
          tensor({ -2, 9, -6 }, "int32"),
          { 2, 0, 2 },
          3,
          { reduce = reduce }
        )
        assert.same({ 9, 0, met }, scattered:to_table())
      end
    end)

    it("has nothing to do with no rows", function()
      local none = T.zeros({ 0, 2 }, { device = device })
      for _, reduce in ipairs({ "last", "max" }) do
        assert.same({ { 0, 0 } }, T.scatter(none, {}, 1, { reduce = reduce }):to_table())
        assert.same({ 0, 2 }, T.scatter(none, {}, 0, { reduce = reduce }).shape)
      end
    end)

    it("refuses ids that are out of range, or too few", function()
      for _, id in ipairs({ 3, -1, 2 ^ 40 }) do
        assert.refuses(function()
          T.scatter(tensor({ 1, 2 }), { 0, id }, 3, { reduce = "sum" })
        end, id, "position 1", "size 3")
      end
      assert.refuses(function()
        T.scatter(tensor({ 1, 2, 3 }), { 0, 1 }, 4)
      end, "2 ids", "3 rows")
      assert.refuses(function()
        T.scatter(tensor({ 1 }), { 0 }, 1, { reduce = "add" })
      end, "add", "sum")
      assert.refuses(function()
        T.scatter(tensor({ 1 }, "int8"), { 0 }, 2, { fill = 300 })
      end, 300, "int8")
    end)
  end)
end)
