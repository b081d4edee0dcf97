local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local ffi = require("ffi")
local folder = require("spec.support.folder")
local support = require("spec.support")

local function small_integers(random, shape)
  return array.of(random:integers(array.product(shape), -2, 2), "float64", shape)
end

-- The product as a flat list, by the definition.
local function reference(a, b, batches)
  local rows, inner, columns = a.shape[#a.shape - 1], a.shape[#a.shape], b.shape[#b.shape]
  local function numbers(x, sizes)
    return array.numbers(array.to_tensor(dense.broadcast(x, array.joined(batches, sizes)), "cpu"))
  end
  local left, right = numbers(a, { rows, inner }), numbers(b, { inner, columns })
  return array.list(array.product(batches) * rows * columns, function(at)
    local row, sum = math.floor(at / columns), 0
    local first = math.floor(row / rows) * inner * columns + at % columns
    for k = 0, inner - 1 do
      sum = sum + left[row * inner + k + 1] * right[first + k * columns + 1]
    end
    return sum
  end)
end

-- What a script prints in a process of its own, after the shell's words in `prefix`.
local function output_of(script, prefix)
  local paths = ("package.path, package.cpath = %q, %q"):format(package.path, package.cpath)
  local pipe = assert(io.popen(prefix .. " luajit -e " .. support.shell_quote(paths .. script)))
  local output = pipe:read("*a")
  pipe:close()
  return output
end

describe("matmul", function()
  support.each_device(function(device, tensor)
    it("multiplies matrices and vectors of every numeric dtype", function()
      for _, dtype in ipairs({ unpack(array.DTYPES, 2) }) do
        local a, v = tensor({ { 1, 2, 3 }, { 4, 5, 6 } }, dtype), tensor({ 1, 0, 2 }, dtype)
        assert.same_bits(tensor({ { 14, 32 }, { 32, 77 } }, dtype), a:matmul(a:transpose()))
        assert.same_bits(tensor({ 7, 16 }, dtype), a:matmul(v))
        assert.same_bits(tensor({ 7, 16 }, dtype), v:matmul(a:transpose()))
        assert.same_bits(tensor(5, dtype), v:matmul(v))
      end
    end)

    it("promotes, conjugates nothing, wraps integers, and joins booleans by or", function()
      local mixed = tensor({ { 1, 2 } }, "int64"):matmul(tensor({ 0.5, 1 }, "float32"))
      assert.same_bits(tensor({ 2.5 }, "float32"), mixed)
      assert.same_bits(tensor(3.5, "float16"), tensor({ 1, 1 }, "float16"):matmul({ 1.5, 2 }))
      assert.same_bits(tensor(3, "int8"), tensor({ 1, 1 }, "int8"):matmul({ 1, 2 }))
      assert.same_bits(tensor(2.5), tensor({ 1, 1 }, "int8"):matmul({ 0.5, 2 }))
      local z = tensor({ ffi.new("complex", 1, 2) })
      assert.same_bits(tensor(ffi.new("complex", -3, 4)), z:matmul(z))
      assert.equal(-56, tensor({ 100, 100 }, "int8"):matmul(tensor({ 1, 1 }, "int8")):item())
      local big = tensor({ 9007199254740993LL, 2 }, "int64")
      assert.is_true(big:matmul(tensor({ 1, 1 }, "int64")):item() == 9007199254740995LL)
      local trues = T.ones({ 256 }, { dtype = "bool", device = device })
      assert.same_bits(tensor(true), trues:matmul(trues))
    end)

    it("gives zeros for an inner size of 0, and nothing for nothing", function()
      local function zeros(shape)
        return T.zeros(shape, { device = device })
      end
      assert.same_bits(zeros({ 2, 3 }), zeros({ 2, 0 }):matmul(zeros({ 0, 3 })))
      assert.same({ 0, 2, 4 }, zeros({ 0, 2, 3 }):matmul(zeros({ 3, 4 })).shape)
    end)

    it("adds 16-bit floats in float32, and keeps all the bits of float32 #splitk", function()
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        local ones = T.ones({ 8, 8192 }, { dtype = dtype, device = device })
        assert.close(array.repeated(64, 8192), ones:matmul(ones:transpose()), 0)
      end
      local x = T.randn({ 256, 256 }, { dtype = "float32", device = device, seed = 1 })
      local ids = T.arange(0, 256, 1, { device = device })
      assert.same_bits(x, x:matmul(ids:unsqueeze(1):eq(ids)))
    end)

    it("agrees with the definition, for batches that broadcast and misaligned views", function()
      local random = support.random(1)
      for _ = 1, 60 do
        local batches, first, second = {}, {}, {}
        for axis = 1, random:integer(0, 2) do
          batches[axis] = random:integer(1, 3)
          local kept = random:integer(1, 4)
          first[axis] = kept == 1 and 1 or batches[axis]
          second[axis] = kept == 2 and 1 or batches[axis]
        end
        local sides = #batches == 0 and { 1, 33, 150, 290 } or { 1, 2, 7, 40 }
        local rows, inner, columns =
          random:pick(sides), random:pick({ 1, 3, 45 }), random:pick(sides)
        local a = small_integers(random, array.joined(first, { rows, inner }))
        local b = small_integers(random, array.joined(second, { inner, columns }))
        local dtype =
          random:pick({ "int16", "int64", "float16", "float32", "float64", "complex64" })
        local function placed(x)
          local converted = array.from_tensor(array.to_tensor(x, "cpu"):astype(dtype))
          return random:pick({ array.to_tensor, array.to_misaligned })(converted, device)
        end
        local product = placed(a):matmul(placed(b))
        assert.same(array.joined(batches, { rows, columns }), product.shape)
        assert.close(reference(a, b, batches), product, 0)
      end
    end)

    it("takes over 65,535 batches, and a long inner axis", function()
      for _, dtype in ipairs({ "int32", "float32" }) do
        local options = { dtype = dtype, device = device }
        local counts = T.arange(0, 70000, 1, options):reshape({ 70000, 1, 1 })
        local ones = T.ones({ 70000, 2, 2 }, options)
        assert.same_bits(counts * ones * 2, (counts * ones):matmul(ones))
        assert.equal(280000, ones:reshape({ -1 }):matmul(ones:reshape({ -1 })):item())
      end
    end)

    it("gives the same bits whatever the thread count", function()
      finally(function()
        T.set_threads(2)
      end)
      local x = T.randn({ 400, 400 }, { dtype = "float32", device = device, seed = 1 })
      T.set_threads(1)
      local expected = x:matmul(x)
      for _, threads in ipairs({ 2, 7 }) do
        T.set_threads(threads)
        assert.same_bits(expected, x:matmul(x))
      end
    end)

    it("refuses shapes that do not fit", function()
      local function ones(shape)
        return T.ones(shape, { device = device })
      end
      assert.refuses(function()
        ones({ 2, 3 }):matmul(ones({ 4, 5 }))
      end, "[2, 3]", "[4, 5]", "3 columns")
      assert.refuses(function()
        ones({ 2, 1, 1 }):matmul(ones({ 3, 1, 1 }))
      end, "[2, 1, 1]", "[3, 1, 1]", "broadcast")
      assert.refuses(function()
        ones({ 2 }):matmul(2)
      end, "at least 1 axis")
    end)
  end)

  it("loads OpenBLAS only for a product, and starts none of its threads #cpu", function()
    local script = [[
      local T = require("tensorops")
      local function report()
        local maps, status = io.open("/proc/self/maps"), io.open("/proc/self/status")
        print(maps:read("*a"):find("openblas") ~= nil, status:read("*a"):match("Threads:%s*(%d+)"))
      end
      T.set_threads(1)
      local x = T.ones({ 300, 300 }) + 1
      report()
      x:matmul(x)
      report()]]
    assert.equal("false\t1\ntrue\t1\n", output_of(script, ""))
  end)

  it("says so when OpenBLAS does not load, and goes on without it #cpu", function()
    local root = folder.make()
    finally(function()
      folder.remove(root)
    end)
    folder.write(root .. "/libopenblas.so.0", "")
    local script = [[
      local x = require("tensorops").ones({ 30, 30 })
      print(pcall(x.matmul, x, x))
      print((x + x)[0][0])]]
    local output = output_of(script, "LD_LIBRARY_PATH=" .. folder.quote(root))
    assert.matches("^false\t.*need OpenBLAS.*\n2\n$", output)
  end)
end)
