local T = require("tensorops")
local support = require("spec.support")

-- Node 1 holds the items 0 and 1. Node 2 holds item 2 and node 6, which holds 3 and 4.
local INFO = {
  { 0, 0, 0, 1, 2 },
  { 0, 1, 0, 3, 4 },
  { 0, 1, 0, 5, 6 },
  { 1, 2, 1, 0, 0 },
  { 2, 2, 1, 0, 0 },
  { 3, 2, 2, 0, 0 },
  { 0, 2, 2, 7, 8 },
  { 4, 3, 6, 0, 0 },
  { 5, 3, 6, 0, 0 },
}
local VECTORS =
  { { 0, 0 }, { 1, 0 }, { 2, 0 }, { 9, 1 }, { -7, 1 }, { 3, 1 }, { 1, 0 }, { 4, 1 }, { -2, 1 } }
local INF = math.huge

local function plain(items, scores)
  return { items:to_table(), scores:to_table() }
end

support.each_device(function(device)
  local index
  setup(function()
    index = T.tdm.from_info(INFO, T.tensor(VECTORS, { dtype = "float32", device = device }))
  end)

  local function inner_product(queries, nodes)
    return (index.vectors:take(nodes) * queries:unsqueeze(1)):sum(2)
  end

  for name, score in pairs({ ["the inner product"] = false, ["a function"] = inner_product }) do
    describe("search by " .. name, function()
      local function search(queries, options)
        options.score = score or nil
        return plain(index:search(queries, options))
      end

      it("misses what lies under a node that the beam drops", function()
        local found = search({ { 1, 0 }, { -1, 0 } }, { k = 1, beam = 1 })
        assert.same({ { { 3 }, { 1 } }, { { 4 }, { 7 } } }, found)
      end)

      it("lets leaves of all layers compete, and fills what is left", function()
        local wanted = { { { 0, 3, 2, 4, 1, -1 } }, { { 9, 4, 3, -2, -7, -INF } } }
        assert.same(wanted, search({ { 1, 0 } }, { k = 6 }))
      end)

      it("gives ties to the lower node and the lower item", function()
        assert.same({ { { 0 } }, { { 1 } } }, search({ { 0, 1 } }, { k = 1, beam = 1 }))
        assert.same({ { 0, 1, 2, 3 } }, search({ { 0, 1 } }, { k = 4 })[1])
      end)

      it("leaves out each query's excluded items", function()
        local exclude = { { 3, 0, 3, 99, -1 }, {}, { 0, 1, 2, 3 } }
        local found = search({ { 1, 0 }, { 1, 0 }, { 1, 0 } }, { k = 2, exclude = exclude })
        assert.same({ { 2, 4 }, { 0, 3 }, { 4, -1 } }, found[1])
        assert.same({ { 3, -2 }, { 9, 4 }, { -2, -INF } }, found[2])
        assert.same({ { 0 } }, search({ { 1, 0 } }, { k = 1, exclude = { {} } })[1])
      end)

      it("ranks an item that scores -inf or NaN before none", function()
        local found = search({ { -INF, 0 }, { 0 / 0, 0 } }, { k = 6 })
        assert.same({ { 1, 4, 0, 2, 3, -1 }, { 0, 1, 2, 3, 4, -1 } }, found[1])
        assert.same({ INF, INF, -INF, -INF, -INF, -INF }, found[2][1])
        assert.is_true(found[2][2][1] ~= found[2][2][1])
      end)

      it("takes no queries, and an index without items", function()
        local options = { k = 2, score = score or nil }
        local items, scores = index:search(T.zeros({ 0, 2 }, { device = device }), options)
        assert.same({ { 0, 2 }, { 0, 2 } }, { items.shape, scores.shape })
        local empty = T.tdm.from_info({ { 0, 0, 0, 0 } }, T.zeros({ 1, 2 }, { device = device }))
        local wanted = { { { -1, -1 } }, { { -INF, -INF } } }
        assert.same(wanted, plain(empty:search({ { 1, 0 } }, options)))
      end)

      it("refuses bad options", function()
        local function refuses(options, ...)
          options.score = score or nil
          assert.refuses(function()
            index:search({ { 1, 0 } }, options)
          end, ...)
        end
        refuses({ k = 3, beam = 2 }, "beam", 3, 2)
        refuses({ k = 0 }, "k", 0)
        refuses({ k = 2 ^ 50 }, "memory")
        refuses({ baem = 5 }, '"beam"')
        refuses({ exclude = { { 1 }, { 2 } } }, "exclude", 1, 2)
        refuses({ exclude = { { { 1 } } } }, "exclude", "one level")
        refuses({ exclude = T.ragged({ { 0.5 } }, { device = device }) }, "exclude", "whole")
        refuses({ exclude = { { true, false } } }, "exclude", "booleans")
        refuses({ exclude = { T.tensor({ true }, { device = device }) } }, "exclude[1]", "bool")
        refuses({ exclude = 3 }, "exclude", "Ragged")
      end)
    end)
  end

  describe("search", function()
    it("gives ten int64 items, and scores in the dtype of the vectors", function()
      local items, scores = index:search({ { 1, 0 } })
      assert.same({ "int64", "float32", { 1, 10 } }, { items.dtype, scores.dtype, items.shape })
    end)

    it("takes queries that are a view at any address", function()
      local queries = T.tensor({ { 1, 0 }, { -1, 0 } }, { dtype = "float32", device = device })
      assert.same({ { 1 } }, index:search(queries:rows(1, 2), { k = 1 }):to_table())
    end)

    it("is not crowded out by branches without items", function()
      local info =
        { { 0, 0, 0, 0 }, { 0, 1, 0, 3 }, { 0, 1, 0, 4 }, { 0, 2, 1, 0 }, { 1, 2, 2, 0 } }
      local vectors = T.tensor({ { 0 }, { 5 }, { 1 }, { 5 }, { 1 } }, { device = device })
      local found = T.tdm.from_info(info, vectors):search({ { 1 } }, { k = 1, beam = 1 })
      assert.same({ { 0 } }, found:to_table())
    end)

    it("refuses queries of the wrong shape", function()
      assert.refuses(function()
        index:search({ { 1, 0, 0 } })
      end, "queries", "[Q, 2]", "[1, 3]")
      assert.refuses(function()
        index:search({ 1, 0 })
      end, "queries", "[Q, 2]", "[2]")
    end)

    it("calls score once a layer, with the queries as they were given", function()
      local histories, layers = T.ragged({ { 7, 8 }, {} }, { device = device }), {}
      local items = index:search(histories, {
        k = 1,
        beam = 1,
        score = function(queries, nodes)
          assert.is_true(rawequal(histories, queries))
          layers[#layers + 1] = nodes:to_table()
          return nodes * { { 1 }, { -1 } }
        end,
      })
      local wanted = { { { 1, 2 }, { 1, 2 } }, { { 5, 6 }, { 3, 4 } }, { { 7, 8 }, { 0, 0 } } }
      assert.same(wanted, layers)
      assert.same({ { 4 }, { 0 } }, items:to_table())
    end)

    it("reports a score that fails or gives the wrong thing, and stays usable", function()
      local function refuses(score, ...)
        assert.refuses(function()
          index:search({ { 1, 0 } }, { score = score })
        end, ...)
      end
      refuses(function()
        error("no model")
      end, "score failed", "no model")
      refuses(function(_, nodes)
        return nodes[0]
      end, "score", "[1, 2]", "[2]")
      refuses(function() end, "score", "nil")
      refuses("dot", "score", "function")
      assert.same({ { 0 } }, index:search({ { 1, 0 } }, { k = 1 }):to_table())
    end)
  end)
end)
