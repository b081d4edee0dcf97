local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

--      1
--   2     3: item 70
-- 4   5: item 9
-- 6: item 0
local UNEVEN = {
  { 0, 0, 0, 0, 0 },
  { 0, 0, 0, 2, 3 },
  { 0, 1, 1, 4, 5 },
  { 71, 1, 1, 0, 0 },
  { 0, 2, 2, 6, 0 },
  { 10, 2, 2, 0, 0 },
  { 1, 3, 4, 0, 0 },
}

local function sampled(index, items, options)
  local nodes, labels, mask = index:sample(items, options)
  return { nodes:to_table(), labels:to_table(), mask:to_table() }
end

describe("TreeIndex:sample", function()
  support.each_device(function(device, tensor)
    local function index_of(info)
      return T.tdm.from_info(info, T.zeros({ #info, 1 }, { device = device }))
    end

    -- A root over `count` leaves, the nodes 2 to count + 1.
    local function star(count)
      return T.tdm.build(T.zeros({ count, 1 }, { device = device }), { branching = count })
    end

    it("masks what a layer cannot supply, and the layers below a leaf", function()
      assert.same({
        {
          { 2, 3, 0, 4, 5, 0, 6, 0, 0 },
          { 2, 3, 0, 5, 4, 0, 0, 0, 0 },
          { 3, 2, 0, 0, 0, 0, 0, 0, 0 },
        },
        {
          { 1, 0, 0, 1, 0, 0, 1, 0, 0 },
          { 1, 0, 0, 1, 0, 0, 0, 0, 0 },
          { 1, 0, 0, 0, 0, 0, 0, 0, 0 },
        },
        {
          { 1, 1, 0, 1, 1, 0, 1, 0, 0 },
          { 1, 1, 0, 1, 1, 0, 0, 0, 0 },
          { 1, 1, 0, 0, 0, 0, 0, 0, 0 },
        },
      }, sampled(index_of(UNEVEN), { 0, 9, 70 }, { negatives = 2 }))
    end)

    it("starts at the top nodes if there are several", function()
      local index = index_of({ { 0, 0, 0, 1, 2 }, { 1, 1, 0, 0, 0 }, { 2, 1, 0, 0, 0 } })
      assert.same({ { { 2, 1 } }, { { 1, 0 } }, { { 1, 1 } } }, sampled(index, { 1 }))
    end)

    it("keeps the shape of the items, with nothing to draw too", function()
      local index, none = index_of(UNEVEN), { negatives = 0 }
      assert.same({ { { 2, 4, 6 } } }, index:sample(tensor({ { 0 } }, "int32"), none):to_table())
      assert.same({ 3, 0, 0 }, index:sample(70, none):to_table())
      assert.same({ 0, 6 }, { unpack(index:sample({}).shape) })
      local lone = T.tdm.build(tensor({ { 1 } }))
      assert.same({ { {} }, { {} }, { {} } }, sampled(lone, { 0 }))
      assert.same({ {}, {}, {} }, sampled(index_of({ { 0, 0, 0, 0 } }), {}))
    end)

    it("gives each ancestor, and then distinct other nodes of its layer", function()
      local index =
        T.tdm.build(T.randn({ 50, 2 }, { seed = 1, device = device }), { branching = 3 })
      local info, widths, leaves = index.info:to_table(), {}, {}
      for node = 1, #info - 1 do
        local item, layer = unpack(info[node + 1])
        widths[layer], leaves[item] = (widths[layer] or 0) + 1, node
      end
      for _, negatives in ipairs({ 1, 8, 30 }) do
        local nodes = index:sample(T.arange(0, 50):to(device), { negatives = negatives, seed = 2 })
        for item, layers in ipairs(nodes:reshape({ 50, #widths, 1 + negatives }):to_table()) do
          local ancestor = leaves[item]
          while ancestor ~= 1 do
            local layer, seen = info[ancestor + 1][2], {}
            assert.equal(ancestor, layers[layer][1])
            for slot, node in ipairs(layers[layer]) do
              local is_new = not seen[node] and info[node + 1][2] == layer
              assert(slot <= widths[layer] and is_new or slot > widths[layer] and node == 0)
              seen[node] = true
            end
            ancestor = info[ancestor + 1][3]
          end
        end
      end
    end)

    it("draws every other node as often", function()
      local nodes = star(9):sample(array.repeated(4000, 4), { negatives = 3, seed = 3 })
      local ancestor, counts = nodes[0][0], nodes:reshape({ -1 }):bincount():to_table()
      for node = 2, 10 do
        -- 1500, with a standard deviation of 31
        assert.near(node == ancestor and 4000 or 1500, counts[node + 1], 125)
      end
    end)

    it("repeats with a seed, and moves on without one", function()
      local index, seeded = star(40), { negatives = 9, seed = 4 }
      assert.same(sampled(index, { 1 }, seeded), sampled(index:to("cpu"), { 1 }, seeded))
      local unseeded = { negatives = 9 }
      assert.not_same(sampled(index, { 1 }, unseeded), sampled(index, { 1 }, unseeded))
    end)

    it("refuses an unknown item and bad options, and stays usable", function()
      local index = index_of(UNEVEN)
      local function refuses(items, options, ...)
        assert.refuses(function()
          index:sample(items, options)
        end, ...)
      end
      for _, item in ipairs({ -1, 5, 71 }) do
        refuses({ 0, item }, nil, "item " .. item, "position 1")
      end
      refuses({ 0.5 }, nil, 0.5)
      refuses({ 0 }, { negatives = -1 }, "negatives", -1)
      refuses({ 0 }, { negatives = 2 ^ 40 }, "negatives", 2 ^ 40)
      refuses(array.repeated(1000, 0), { negatives = 2 ^ 30 }, "memory")
      assert.same({ { 3, 2, 0, 0, 0, 0 } }, index:sample({ 70 }):to_table())
      index = index_of({ { 0, 0, 0, 0 } })
      refuses({ 0 }, nil, "0 items")
    end)
  end)
end)
