local T = require("tensorops")
local array = require("spec.support.array")
local reference = require("spec.support.reference.beam")
local support = require("spec.support")

-- Small whole numbers make every sum exact, and many scores equal.
local function random_rows(random, count, width, largest)
  return array.list(count, function()
    return random:integers(width, -largest, largest)
  end)
end

local CASES = {
  { "a binary tree", nodes = 1500, full = true, width = 32, k = 10, beam = 100 },
  { "leaves at all depths", nodes = 900, branching = 3, tops = 4, width = 8, k = 7, beam = 12 },
  { "a beam of one", nodes = 200, branching = 4, width = 4, k = 1, beam = 1 },
  { "odd widths", nodes = 400, width = 37, k = 5, beam = 9 },
  { "wide rows", nodes = 300, width = 76, k = 5, beam = 9 },
  { "mostly ties", nodes = 1200, full = true, width = 1, largest = 1, k = 33, beam = 40 },
  { "many top nodes", nodes = 1500, tops = 700, width = 2, k = 3, beam = 5 },
  { "many children", nodes = 2500, branching = 40, full = true, width = 3, k = 20, beam = 20 },
  { "a chain for each top", nodes = 60, branching = 1, tops = 6, width = 4, k = 3, beam = 3 },
  { "many queries", nodes = 150, width = 4, k = 2, beam = 4, queries = 700 },
  -- Too long a list for a GPU's shared memory.
  { "a vast beam", nodes = 12000, tops = 7000, width = 4, k = 600, beam = 1500, queries = 2 },
  { "a vast, odd beam", nodes = 12000, tops = 7000, width = 3, k = 9, beam = 900, queries = 2 },
}

local function draw(case, seed)
  local random, largest = support.random(seed), case.largest or 9
  local shape = setmetatable({ tops = case.tops or 1 }, { __index = case })
  shape.branching = case.branching or 2
  local info = reference.random_info(random, shape)
  local vectors = random_rows(random, #info, case.width, largest)
  return info, vectors, random_rows(random, case.queries or 3, case.width, largest), random
end

local function expected(queries, search)
  local items, scores = {}, {}
  for q, query in ipairs(queries) do
    items[q], scores[q] = search(query, q)
  end
  return { items, scores }
end

local function plain(items, scores)
  return { items:to_table(), scores:to_table() }
end

local function inner_product(index)
  return function(queries, nodes)
    return (index.vectors:take(nodes) * queries:unsqueeze(1)):sum(2)
  end
end

support.each_device(function(device)
  local function on_device(info, vectors, queries, dtype)
    local options = { dtype = dtype, device = device }
    return T.tdm.from_info(info, T.tensor(vectors, options)), T.tensor(queries, options)
  end

  for seed, case in ipairs(CASES) do
    it("search agrees with plain Lua on " .. case[1], function()
      local info, vectors, queries, random = draw(case, seed)
      local all = expected(queries, function(query)
        return reference.search(info, vectors, query, case)
      end)
      local exclude = {}
      local others = expected(queries, function(query, q)
        local excluded = {}
        exclude[q] = random:integers(q % 3 * 20, -1, 2 * case.nodes)
        exclude[q][#exclude[q] + 1] = q % 2 == 1 and all[1][q][1] or nil
        for _, item in ipairs(exclude[q]) do
          excluded[item] = true
        end
        local options = { k = case.k, beam = case.beam, excluded = excluded }
        return reference.search(info, vectors, query, options)
      end)

      for turn, dtype in ipairs({ "float32", "float64" }) do
        local index, rows = on_device(info, vectors, queries, dtype)
        local options = { k = case.k, beam = case.beam }
        assert.same(all, plain(index:search(rows, options)))
        options.exclude = exclude
        assert.same(others, plain(index:search(rows, options)))
        if turn == seed % 4 then
          options.score = inner_product(index)
          assert.same(others, plain(index:search(rows, options)))
        end
      end
    end)
  end

  it("search with a beam as wide as the items is brute force", function()
    for seed, nodes in ipairs({ 2, 40, 9000 }) do
      local info, vectors, queries = draw({ nodes = nodes, branching = 3, width = 5 }, seed)
      local index, rows = on_device(info, vectors, queries, "float32")
      local wanted = expected(queries, function(query)
        return reference.brute_force(info, vectors, query, #index)
      end)
      assert.same(wanted, plain(index:search(rows, { k = #index, beam = #index })))
    end
  end)

  it("search gives a query the same bits whatever came before it, with a vast beam too", function()
    local index = T.tdm.build(T.randn({ 5000, 6 }, { seed = 1, device = device }))
    local queries = T.randn({ 7, 6 }, { seed = 2, device = device })
    local turns = T.arange(0, 600):to(device) % 7 -- more than a GPU has blocks for at once
    for _, beam in ipairs({ 50, 2000 }) do
      local items, scores = index:search(queries, { beam = beam })
      local all_items, all_scores = index:search(queries:take(turns), { beam = beam })
      assert.same_bits(items:take(turns), all_items)
      assert.same_bits(scores:take(turns), all_scores)
    end
  end)

  it("search tells apart float64 scores that differ in their last bits", function()
    local info, vectors = draw({ nodes = 500, full = true, width = 1, largest = 300 }, 1)
    for _, row in ipairs(vectors) do
      row[1] = 1.5 + row[1] * 2 ^ -52
    end
    local queries, options = { { 1 }, { -1 } }, { k = 6, beam = 15 }
    local index, rows = on_device(info, vectors, queries, "float64")
    local wanted = expected(queries, function(query)
      return reference.search(info, vectors, query, options)
    end)
    assert.same(wanted, plain(index:search(rows, options)))
  end)
end)
