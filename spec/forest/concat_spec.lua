local T = require("tensorops")
local array = require("spec.support.array")
local samples = require("spec.support.samples")
local support = require("spec.support")

describe("concat of forests", function()
  support.each_device(function(device)
    local function forest(parents, index_dtype)
      return T.tree.from_parents(parents, { device = device, index_dtype = index_dtype })
    end

    it("numbers each part's nodes on from those before", function()
      local joined = T.concat({ forest({ -1, 0, 0 }), forest({}), forest({ 1, -1, -1 }) })
      assert.same({ -1, 0, 0, 4, -1, -1 }, joined:parents():to_table())
      assert.same({ 0, 0, 0, 1, 1, 2 }, joined:tree_ids():to_table())
      assert.same({ 0, 1, 1, 1, 0, 0 }, joined:depths():to_table())
      assert.equal(0, T.concat({ forest({}) }).nodes)
    end)

    it("keeps the order of children", function()
      local f = T.tree.from_edges({ { 0, 2 }, { 0, 1 } }, { device = device })
      assert.same({ { 2, 1 }, {}, {}, { 5, 4 }, {}, {} }, T.concat({ f, f }):children():to_table())
    end)

    it("has wide ids if any part has", function()
      assert.equal("int32", T.concat({ forest({ -1 }), forest({ -1 }) }):parents().dtype)
      assert.equal("int64", T.concat({ forest({ -1 }), forest({ -1 }, "int64") }):parents().dtype)
    end)

    it("shifts the parents of forests of every shape", function()
      local random, parts, expected = support.random(1), {}, {}
      for i, shape in ipairs({ "bushy", "star", "chain", "hubs" }) do
        local parents, before =
          samples.renumbered(random, samples.parents[shape](random, 3000)), #expected
        parts[i] = forest(parents, random:pick(array.INDEX_DTYPES))
        for node, parent in ipairs(parents) do
          expected[before + node] = parent == -1 and -1 or before + parent
        end
      end
      assert.same(expected, T.concat(parts):parents():to_table())
    end)

    it("refuses another axis, and a part that is no forest", function()
      local f = forest({ -1 })
      assert.refuses(function()
        T.concat({ f, f }, 1)
      end, "concat:", "axis 0", 1)
      assert.refuses(function()
        T.concat({ f, {} })
      end, "parts[2]", "Forest")
    end)
  end)

  support.with_gpu(function(device)
    it("refuses parts on different devices", function()
      local f = T.tree.from_parents({ -1 })
      local parts = { f, f:to(device) }
      assert.refuses(function()
        T.concat(parts)
      end, "parts[2] is on " .. device, "cpu")
    end)
  end)
end)
