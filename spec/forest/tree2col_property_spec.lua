local T = require("tensorops")
local array = require("spec.support.array")
local forest = require("spec.support.reference.forest")
local samples = require("spec.support.samples")
local support = require("spec.support")

local TOLERANCE = { float16 = 2e-3, bfloat16 = 2e-2, float32 = 2e-5, float64 = 1e-12 }

-- Sixteenths from 0 to 1: every dtype holds them, and their sums do not cancel.
local function features(random, shape, dtype, device)
  local numbers = array.list(array.product(shape), function()
    return random:integer(0, 16) / 16
  end)
  local a = array.from_tensor(array.to_tensor(array.of(numbers, "float64", shape)):astype(dtype))
  return numbers, random:pick({ array.to_tensor, array.to_misaligned })(a, device)
end

local function check(random, parents, width, dtype, depth, device)
  local children, tolerance = forest.children(parents), TOLERANCE[dtype]
  local ids = T.tensor(parents, { dtype = "int32", device = device })
  local f = T.tree.from_parents(ids, { index_dtype = random:pick(array.INDEX_DTYPES) })
  local options = { depth = depth, weights = random:pick({ "paddle", "tbcnn" }) }

  local numbers, cols = features(random, { #parents, width, 3 }, dtype, device)
  assert.close(
    forest.col2tree(children, numbers, width, options),
    f:col2tree(cols, options),
    tolerance
  )

  local x
  numbers, x = features(random, { #parents, width }, dtype, device)
  for _, transpose in ipairs({ false, true }) do
    options.transpose = transpose
    assert.close(
      forest.tree2col(children, numbers, width, options),
      f:tree2col(x, options),
      tolerance
    )
  end
end

local function dot(a, b)
  local left, right = array.numbers(a), array.numbers(b)
  return array.sum(array.list(#left, function(i)
    return left[i + 1] * right[i + 1]
  end))
end

describe("tree2col and col2tree match the reference", function()
  support.each_device(function(device)
    for name, make_parents in pairs(samples.parents) do
      it("from depth 1 to beyond the height: " .. name, function()
        local random = support.random(1)
        for _, depth in ipairs({ 1, 2, 3, 4, 7, 100 }) do
          check(
            random,
            samples.renumbered(random, make_parents(random, 60)),
            3,
            "float64",
            depth,
            device
          )
        end
      end)
    end

    for dtype in pairs(TOLERANCE) do
      for _, width in ipairs({ 1, 3, 4, 8, 64, 130 }) do
        it(("for %d features of %s"):format(width, dtype), function()
          local random = support.random(width)
          local count = math.floor(30000 / (width + 2))
          check(random, samples.parents.bushy(random, count), width, dtype, 2, device)
          check(random, samples.parents.hubs(random, count), width, dtype, 3, device)
        end)
      end
    end

    it("for more features than a block has threads", function()
      local random = support.random(1)
      check(random, samples.parents.hubs(random, 20), 4100, "float32", 3, device)
    end)

    it("for a star of 100,000 children", function()
      local random = support.random(1)
      check(
        random,
        samples.renumbered(random, samples.parents.star(random, 100001)),
        3,
        "float64",
        2,
        device
      )
    end)

    it("for large patches of many features", function()
      local random = support.random(1)
      check(random, samples.parents.hubs(random, 6000), 36, "float32", 4, device)
    end)

    it("for a chain whose patches hold all of it", function()
      local random = support.random(1)
      check(random, samples.parents.chain(random, 700), 4, "float64", 1000, device)
    end)
  end)
end)

describe("col2tree is the adjoint of tree2col", function()
  support.each_device(function(device)
    for _, weights in ipairs({ "paddle", "tbcnn" }) do
      it("by " .. weights .. "'s rule, over several channels", function()
        local parents = samples.parents.bushy(support.random(1), 2000)
        local f = T.tree.from_parents(T.tensor(parents, { device = device }))
        local x = T.randn({ 2000, 5 }, { seed = 1, device = device })
        local g = T.randn({ 2000, 5, 3 }, { seed = 2, device = device })
        for depth = 1, 5 do
          local options = { depth = depth, weights = weights }
          assert.near(dot(f:tree2col(x, options), g), dot(x, f:col2tree(g, options)), 1e-9)
        end
      end)
    end
  end)
end)
