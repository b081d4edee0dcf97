local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device
local samples = require("spec.support.samples")
local random = require("spec.support.random")

local function hubs(device)
  local parents = samples.parents.hubs(random(1), 30000)
  return T.tree.from_parents(T.tensor(parents, { dtype = "int32", device = device }))
end

local function noise(shape, device)
  return T.randn(shape, { dtype = "float32", device = device, seed = 1 })
end

local function ids(count, limit, seed, device)
  return T.randint(0, limit, { count }, { device = device, seed = seed })
end

-- Jobs large enough to be shared out, most of them sums whose rounding shows their order.
local JOBS = {
  randn = function(device)
    return noise({ 300000 }, device)
  end,
  randperm = function(device)
    return T.randperm(200000, { device = device, seed = 1 })
  end,
  group_by = function(device)
    local options = { order_by = ids(300000, 50, 2, device) }
    return T.ragged.group_by(ids(300000, 3, 1, device), noise({ 300000 }, device), options).values
  end,
  ["a sum of duplicates"] = function(device)
    local rows, cols = ids(300000, 3, 1, device), ids(300000, 4, 2, device)
    return T.sparse.from_edges(rows, cols, { values = noise({ 300000 }, device) }).values
  end,
  ["the last of duplicates"] = function(device)
    local rows, cols = ids(300000, 300, 1, device), ids(300000, 300, 2, device)
    local options = { values = noise({ 300000 }, device), duplicates = "last" }
    return T.sparse.from_edges(rows, cols, options).values
  end,
  ["a product of sparse matrices"] = function(device)
    local rows, cols = ids(40000, 1500, 1, device), ids(40000, 1500, 2, device)
    local options = { values = noise({ 40000 }, device), shape = { 1500, 1500 } }
    local s = T.sparse.from_edges(rows * rows % 1500, cols, options)
    return s:matmul(s).values
  end,
  ["a sampled product"] = function(device)
    local s = ids(90000, 2, 1, device):reshape({ 300, 300 }):to_csr()
    return s:sampled_matmul(noise({ 300, 70 }, device), noise({ 70, 300 }, device)).values
  end,
  ["sums of sparse columns"] = function(device)
    local rows, cols = ids(300000, 2 ^ 20, 1, device), ids(300000, 4, 2, device)
    return T.sparse.from_edges(rows, cols, { values = noise({ 300000 }, device) }):sum(0)
  end,
  ["dense to COO"] = function(device)
    return ids(600000, 2, 1, device):reshape({ 600, 1000 }):to_coo().indices
  end,
  ["a normalized pad"] = function(device)
    local lengths = ids(30000, 20000, 1, device):bincount(20000)
    return (T.ragged.from_lengths(noise({ 30000, 5 }, device), lengths):pad({ normalize = true }))
  end,
  ["a sum of everything"] = function(device)
    return noise({ 900000 }, device):sum(0)
  end,
  ["running sums of columns"] = function(device)
    return noise({ 100000, 5 }, device):cumsum(0)
  end,
  ["a softmax of each sequence"] = function(device)
    return T.ragged.from_lengths(noise({ 300000 }, device), { 7, 290000, 9993 }):softmax().values
  end,
  ["a scattered sum"] = function(device)
    return T.scatter(noise({ 100000, 4 }, device), ids(100000, 9, 1, device), 9, { reduce = "sum" })
  end,
  subtree_sum = function(device)
    return hubs(device):subtree_sum(noise({ 30000, 3 }, device))
  end,
  path_sum = function(device)
    return hubs(device):path_sum(noise({ 30000 }, device))
  end,
  tree2col = function(device)
    return hubs(device):tree2col(noise({ 30000, 8 }, device), { depth = 3 })
  end,
  conv = function(device)
    return hubs(device):conv(noise({ 30000, 8 }, device), noise({ 8, 3, 20 }, device))
  end,
  conv_backward = function(device)
    local x, filter = noise({ 30000, 8 }, device), noise({ 8, 3, 8 }, device)
    return select(2, hubs(device):conv_backward(x, filter, x))
  end,
  col2tree = function(device)
    return hubs(device):col2tree(noise({ 30000, 8, 3 }, device), { depth = 3 })
  end,
}

describe("the same call", function()
  each_device(function(device)
    teardown(function()
      T.set_threads(2)
    end)

    for name, job in pairs(JOBS) do
      it("gives the same bits whatever the thread count: " .. name, function()
        T.set_threads(1)
        local expected = job(device)
        for _, threads in ipairs({ 2, 3, 16 }) do
          T.set_threads(threads)
          assert.same_bits(expected, job(device))
        end
      end)

      it("gives the same bits in 20 runs: " .. name .. " #slow", function()
        T.set_threads(2)
        local expected = array.from_tensor(job(device))
        for _ = 2, 20 do
          assert.same_bits(expected, job(device))
        end
      end)
    end
  end)
end)

describe("T.set_threads", function()
  it("takes a whole number of at least 1", function()
    assert.refuses(function()
      T.set_threads(0)
    end, 0)
    assert.refuses(function()
      T.set_threads(2.5)
    end, 2.5)
    assert.refuses(function()
      T.set_threads(2 ^ 32 + 1)
    end, 2 ^ 32 + 1)
  end)
end)
