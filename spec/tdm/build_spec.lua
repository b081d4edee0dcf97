local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

local ROOT, CHILD_COLUMN = 1, 4

-- The items under each node, once the table's columns are seen to describe one balanced tree.
local function items_under(index, branching)
  local info, under = index.info:to_table(), {}
  assert.same(array.repeated(3 + branching, 0), info[1])
  for node = #info - 1, ROOT, -1 do
    local row, items, sizes = info[node + 1], {}, {}
    for column = CHILD_COLUMN, #row do
      local child = row[column]
      if child ~= 0 then
        assert.same({ row[2] + 1, node }, { info[child + 1][2], info[child + 1][3] })
        sizes[#sizes + 1] = #under[child]
        for _, item in ipairs(under[child]) do
          items[#items + 1] = item
        end
      end
    end
    if row[1] == 0 then
      assert.is_true(#items > 1)
      assert.equal(math.min(branching, #items), #sizes)
      assert.is_true(math.max(unpack(sizes)) - math.min(unpack(sizes)) <= 1)
    end
    table.sort(items)
    under[node] = row[1] == 0 and items or { row[1] - 1 }
  end
  assert.same({ 0, 0 }, { info[ROOT + 1][2], info[ROOT + 1][3] })
  return under
end

local function means_of(under, vectors)
  local width = #vectors[1]
  local means = array.repeated((#under + 1) * width, 0)
  for node, items in ipairs(under) do
    for _, item in ipairs(items) do
      for feature = 1, width do
        local at = node * width + feature
        means[at] = means[at] + vectors[item + 1][feature] / #items
      end
    end
  end
  return means
end

local function check(vectors, branching, tolerance)
  local index = T.tdm.build(vectors, { branching = branching, seed = 1 })
  assert.same({ #vectors, vectors.device }, { #index, index.device })
  local under = items_under(index, branching)
  assert.same(T.arange(0, #vectors):to_table(), under[ROOT])
  assert.close(means_of(under, vectors:to_table()), index.vectors, tolerance)
  return index, under
end

describe("T.tdm.build", function()
  support.each_device(function(device, tensor)
    local function normal(items, width, dtype)
      return T.randn({ items, width }, { seed = items, dtype = dtype, device = device })
    end

    it("pairs the nearest items", function()
      local index, under = check(tensor({ { 0, 1 }, { 9, 9 }, { 1, 0 }, { 8, 9 } }), 2, 1e-15)
      local pairs_found = under[2][1] == 0 and { under[2], under[3] } or { under[3], under[2] }
      assert.same({ { 0, 2 }, { 1, 3 } }, pairs_found)
      assert.same({ 4.5, 4.75 }, index.vectors[ROOT]:to_table())
    end)

    it("makes a balanced tree of means, for any count and branching", function()
      local cases =
        { { 1, 2 }, { 2, 2 }, { 3, 2 }, { 13, 2 }, { 9, 3 }, { 4, 7 }, { 17, 16 }, { 61, 5 } }
      for i, case in ipairs(cases) do
        check(normal(case[1], i), case[2], 1e-12)
      end
    end)

    it("finds clusters that lie apart, wherever they lie", function()
      local random, centres = support.random(1), { 1000, 1010, 1030, 1070, 1080, 1100 }
      local clusters = random:permutation(60)
      local vectors = array.list(60, function(item)
        return { random:fraction(), centres[clusters[item + 1] % 6 + 1] + random:fraction(), -500 }
      end)
      local _, under = check(tensor(vectors, "float32"), 6, 1e-5)
      for node = 2, 7 do
        for _, item in ipairs(under[node]) do
          assert.equal(clusters[under[node][1] + 1] % 6, clusters[item + 1] % 6)
        end
      end
    end)

    it("shares out repeated vectors", function()
      check(T.zeros({ 7, 2 }, { device = device }), 2, 0)
      check(normal(2, 3):take({ 0, 1, 1, 0, 1, 1, 1, 1, 1, 1 }), 3, 1e-12)
    end)

    it("takes numbers whose squares overflow or vanish", function()
      check(normal(5, 2, "float32"):abs() * 1e30, 2, 1e-5)
      check(normal(5, 2, "float32") * 1e-30, 2, 1e-35)
    end)

    it("widens other dtypes, and takes a view at any address", function()
      assert.equal("float32", check(normal(6, 3, "float16"), 2, 1e-6).vectors.dtype)
      assert.equal("float64", check(tensor({ { 1 }, { 2 } }, "int8"), 2, 0).vectors.dtype)
      check(normal(6, 3, "float32"):rows(1, 6), 2, 1e-6)
    end)

    it("makes an empty index of no items", function()
      local index = T.tdm.build(normal(0, 3))
      assert.same({ 0, { { 0, 0, 0, 0, 0 } } }, { #index, index.info:to_table() })
    end)

    it("repeats with a seed, and leaves the items' vectors to their owner", function()
      local vectors = normal(12, 8)
      local first, second = T.tdm.build(vectors, { seed = 3 }), T.tdm.build(vectors, { seed = 3 })
      assert.same_bits(normal(12, 8), vectors)
      assert.is_true(T.equal(first, second))
      vectors:assign(0)
      assert.is_true(T.equal(first, second))
      second.vectors:assign(second.vectors + 1e-12)
      assert.same({ false, true }, { T.equal(first, second), T.allclose(first, second) })
      assert.is_false(T.allclose(first, T.tdm.build(normal(2, 8))))
    end)

    it("builds from a table on the device that is asked for", function()
      assert.equal(device, T.tdm.build({ { 1 }, { 2 } }, { device = device }).device)
    end)

    it("refuses bad vectors and options", function()
      local function refuses(vectors, options, ...)
        assert.refuses(function()
          T.tdm.build(vectors, options)
        end, ...)
      end
      refuses(tensor({ { 1, 2 }, { 3, 4 }, { 5, 0 / 0 } }), nil, "NaN", "row 2")
      refuses(tensor({ { 1, 2 }, { -math.huge, 4 } }), nil, "infinity", "row 1")
      refuses(tensor({ { 3e38 }, { 3e38 } }, "float32"), nil, "item_vectors", "too large")
      refuses(tensor({ 1, 2 }), nil, "item_vectors", "[2]")
      refuses(tensor({ {}, {} }), nil, "item_vectors", "[2, 0]")
      refuses(tensor({ { 1i } }, "complex64"), nil, "real", "complex64")
      refuses(normal(2, 2), { branching = 1 }, "branching", 1)
      refuses(normal(2, 2), { branching = 2.5 }, "branching", 2.5)
      refuses(normal(2, 2), { branching = 2 ^ 40 }, "branching", 2 ^ 40)
      refuses(normal(5000, 1), { branching = 2 ^ 29 }, "memory")
    end)

    it("puts every one of many items in a leaf with its vector #slow", function()
      local vectors = normal(30001, 20, "float32")
      local index = T.tdm.build(vectors, { branching = 32 })
      local items = index.info:take(0, 1)
      local leaves = items:nonzero()
      assert.same({ 30001, 30001 }, { #index, #leaves })
      assert.same_bits(vectors:take(items:take(leaves) - 1), index.vectors:take(leaves))
    end)
  end)
end)
