local T = require("tensorops")
local array = require("spec.support.array")
local forest = require("spec.support.reference.forest")
local run = require("spec.support.command")
local samples = require("spec.support.samples")
local support = require("spec.support")

local TOLERANCE = { float16 = 4e-3, bfloat16 = 3e-2, float32 = 2e-5, float64 = 1e-12 }
local WEIGHTS = { "paddle", "tbcnn" }

-- Gives the result and both gradients, as flat lists.
local function reference(children, x, filter, grad, features, options)
  local cols, inner = forest.tree2col(children, x, features, options), features * 3
  local channels = #filter / inner
  local result, for_cols = array.repeated(#grad, 0), array.repeated(#cols, 0)
  local for_filter = array.repeated(#filter, 0)
  for node = 0, #children - 1 do
    for k = 0, inner - 1 do
      for channel = 1, channels do
        local col, tap, out =
          node * inner + k + 1, k * channels + channel, node * channels + channel
        result[out] = result[out] + cols[col] * filter[tap]
        for_cols[col] = for_cols[col] + grad[out] * filter[tap]
        for_filter[tap] = for_filter[tap] + grad[out] * cols[col]
      end
    end
  end
  return result, forest.col2tree(children, for_cols, features, options), for_filter
end

-- Sixteenths from 0 to 1: every dtype holds them, and their sums do not cancel.
local function draw(random, shape, dtype, device)
  local numbers = array.list(array.product(shape), function()
    return random:integer(0, 16) / 16
  end)
  local a = array.from_tensor(array.to_tensor(array.of(numbers, "float64", shape)):astype(dtype))
  return numbers, random:pick({ array.to_tensor, array.to_misaligned })(a, device)
end

describe("Forest:conv and conv_backward", function()
  support.each_device(function(device, tensor)
    local function grow(parents, index_dtype)
      return T.tree.from_parents(tensor(parents, "int32"), { index_dtype = index_dtype })
    end

    local function noise(shape, seed, dtype)
      return T.randn(shape, { seed = seed, dtype = dtype, device = device })
    end

    local function check(random, parents, features, channels, dtype, options)
      local f = grow(parents, random:pick(array.INDEX_DTYPES))
      local xs, x = draw(random, { #parents, features }, dtype, device)
      local taps, filter = draw(random, { features, 3, channels }, dtype, device)
      local grads, grad = draw(random, { #parents, channels }, dtype, device)
      local expected = { reference(forest.children(parents), xs, taps, grads, features, options) }
      local found = { f:conv(x, filter, options), f:conv_backward(x, filter, grad, options) }
      for i = 1, 3 do
        assert.equal(dtype, found[i].dtype)
        assert.close(expected[i], found[i], TOLERANCE[dtype])
      end
    end

    it("weigh a node's children by their places", function()
      local f, x = grow({ -1, 0, 0, 0, 1 }), tensor({ { 1 }, { 2 }, { 4 }, { 8 }, { 16 } })
      local filter = { { 100, 10, 1 } }
      assert.same({ 553, 470, 4, 8, 16 }, f:conv(x, filter):to_table())
      assert.same({ 501, 882, 4, 8, 16 }, f:conv(x, filter, { weights = "tbcnn" }):to_table())
      assert.same({ 1, 2, 4, 8, 16 }, f:conv(x, filter, { depth = 1 }):to_table())
      local for_x, for_filter = f:conv_backward(x, filter, { 1, 0, 0, 0, 0 })
      assert.same({ { 1 }, { 5.5 }, { 29.25 }, { 53 }, { 0 } }, for_x:to_table())
      assert.same({ { 5, 4.5, 8 } }, for_filter:to_table())
    end)

    it("keep the filter's further axes, even with no nodes, features or outputs", function()
      for _, sizes in ipairs({ { 3, 2, 4 }, { 0, 2, 4 }, { 3, 0, 4 }, { 3, 2, 0 } }) do
        local nodes, features, channels = unpack(sizes)
        local f = grow(array.repeated(nodes, -1))
        local x = T.ones({ nodes, features }, { device = device })
        local filter = T.ones({ features, 3, channels, 5 }, { device = device })
        local result = f:conv(x, filter)
        assert.same_bits(T.full({ nodes, channels, 5 }, features), result)
        local for_x, for_filter = f:conv_backward(x, filter, result)
        assert.same_bits(T.full(x.shape, features * channels * 5), for_x)
        local by_plane = T.tensor({ { { 0 } }, { { 0 } }, { { nodes * features } } })
        assert.same_bits(T.ones(filter.shape) * by_plane, for_filter)
      end
    end)

    it("promote dtypes, and give a table that of x", function()
      local f, x = grow({ -1, 0 }), tensor({ { 1 }, { 2 } }, "float16")
      assert.equal("float16", f:conv(x, { { 1, 1, 1 } }).dtype)
      assert.equal("float32", f:conv(x, tensor({ { 1, 1, 1 } }, "float32")).dtype)
      local for_x, for_filter = f:conv_backward(x, { { 1, 1, 1 } }, tensor({ 1, 1 }))
      assert.same({ "float64", "float64" }, { for_x.dtype, for_filter.dtype })
    end)

    for name, make_parents in pairs(samples.parents) do
      it("match the reference from depth 1 to beyond the height: " .. name, function()
        local random = support.random(1)
        for _, depth in ipairs({ 1, 2, 3, 100 }) do
          for _, weights in ipairs(WEIGHTS) do
            local parents = samples.renumbered(random, make_parents(random, 40))
            check(random, parents, 3, 2, "float64", { depth = depth, weights = weights })
          end
        end
      end)
    end

    for dtype in pairs(TOLERANCE) do
      it("match the reference in " .. dtype, function()
        local random = support.random(2)
        for _, sizes in ipairs({ { 1, 1 }, { 8, 16 }, { 5, 260 }, { 264, 3 } }) do
          for depth = 2, 3 do
            local options = { depth = depth, weights = random:pick(WEIGHTS) }
            check(random, samples.parents.hubs(random, 600), sizes[1], sizes[2], dtype, options)
          end
        end
      end)
    end

    it("match the reference on a star of 20,000 children", function()
      local random = support.random(3)
      for depth = 2, 3 do
        local parents = samples.renumbered(random, samples.parents.star(random, 20001))
        check(random, parents, 2, 3, "float64", { depth = depth, weights = "paddle" })
      end
    end)

    it("agree with tree2col and col2tree where the nodes make several pieces", function()
      local nodes, features, channels = 3001, 5, 402
      local f = grow(samples.parents.bushy(support.random(4), nodes))
      local x, grad = noise({ nodes, features }, 1), noise({ nodes, channels }, 2)
      local matrix = noise({ features * 3, channels }, 3)
      local filter, near = matrix:reshape({ features, 3, channels }), { rtol = 0, atol = 1e-9 }
      for depth = 2, 3 do
        local options = { depth = depth }
        local cols = f:tree2col(x, options):reshape({ nodes, -1 })
        assert.is_true(T.allclose(f:conv(x, filter, options), cols:matmul(matrix), near))
        local for_x, for_filter = f:conv_backward(x, filter, grad, options)
        local for_cols = grad:matmul(matrix:transpose()):reshape({ nodes, features, 3 })
        assert.is_true(T.allclose(for_x, f:col2tree(for_cols, options), near))
        local for_matrix = cols:transpose():matmul(grad)
        assert.is_true(T.allclose(for_filter, for_matrix:reshape(filter.shape), near))
      end
    end)

    for depth, weights in pairs({ [2] = "paddle", [3] = "tbcnn" }) do
      it("give the gradients of finite differences, by " .. weights .. "'s rule", function()
        local f, options = grow({ -1, 0, 0, 0, 1, 4, -1 }), { depth = depth, weights = weights }
        local x, filter = noise({ 7, 2 }, 1), noise({ 2, 3, 3 }, 2)
        local function slopes(operand)
          local flat, step = operand:reshape({ -1 }), 1e-5
          return array.list(#flat, function(i)
            local value = flat[i]
            flat[i] = value + step
            local above = f:conv(x, filter, options):tanh():sum()
            flat[i] = value - step
            local below = f:conv(x, filter, options):tanh():sum()
            flat[i] = value
            return (above - below) / (2 * step)
          end)
        end
        local grad = 1 - f:conv(x, filter, options):tanh() ^ 2
        local for_x, for_filter = f:conv_backward(x, filter, grad, options)
        assert.close(slopes(x), for_x, 1e-7)
        assert.close(slopes(filter), for_filter, 1e-7)
      end)
    end

    it("refuse operands that do not fit", function()
      local f, x, filter = grow({ -1, 0 }), noise({ 2, 4 }, 1), noise({ 4, 3, 5 }, 2)
      local grad = f:conv(x, filter)
      for _, shape in ipairs({ { 6, 3, 5 }, { 4, 2, 5 }, { 12 }, {} }) do
        local wrong, got = noise(shape, 3), "got [" .. table.concat(shape, ", ") .. "]"
        assert.refuses(function()
          f:conv(x, wrong)
        end, "filter must be [4, 3, ...]", got)
        assert.refuses(function()
          f:conv_backward(x, wrong, grad)
        end, "filter must be [4, 3, ...]", got)
      end
      assert.refuses(function()
        f:conv(x:rows(1), filter)
      end, "x must be [2, features]")
      assert.refuses(function()
        f:conv(x, filter:astype("int32"))
      end, "filter", "int32")
      assert.refuses(function()
        f:conv(x, filter, { depth = 0 })
      end, "depth")
      assert.refuses(function()
        f:conv_backward(x, filter, x)
      end, "grad must be [2, 5]", "[2, 4]")
      assert.refuses(function()
        f:conv_backward(x, filter, grad:astype("complex64"))
      end, "grad", "complex64")
      assert.refuses(function()
        f:conv(x, { { 1, 1, 1 }, { 1 } })
      end, "filter[2] has 1 item")
      assert.refuses(function()
        f:conv_backward(x, filter, { depth = 3 })
      end, "grad must be a list", '"depth"')
      assert.same_bits(grad, f:conv(x, filter))
    end)
  end)
end)

describe("a convolution", function()
  -- The peak is that of a whole process.
  local path = support.temp_folder()

  it("takes far less memory than its patch sums would", function()
    local script = support.write_file(
      path("peak.lua"),
      [[
        local T = require("tensorops")
        local f = T.tree.from_parents(T.arange(-1, 99999))
        local x, filter = T.ones({ 100000, 64 }, "float32"), T.ones({ 64, 3, 64 }, "float32")
        local result = f:conv(x, filter)
        local for_x = f:conv_backward(x, filter, result)
        print((T.memory("cpu").peak - T.memory("cpu").used) / (for_x:size() * 3 * 4))
      ]]
    )
    assert.is_true(tonumber(run({ script }).out) < 0.25)
  end)
end)
