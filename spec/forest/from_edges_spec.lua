local T = require("tensorops")
local each_device = require("spec.support").each_device

describe("T.tree.from_edges", function()
  each_device(function(device, tensor)
    local function from_edges(edges, options)
      return T.tree.from_edges(tensor(edges, "int32"), options)
    end

    local function refuses(edges, options, ...)
      assert.refuses(function()
        T.tree.from_edges(tensor(edges), options)
      end, ...)
    end

    it("keeps children in edge order", function()
      local f = from_edges({ { 0, 3 }, { 3, 4 }, { 0, 1 }, { 0, 2 } })
      assert.same({ device, { -1, 0, 0, 0, 3 } }, { f.device, f:parents():to_table() })
      assert.same({ 3, 1, 2 }, f:children()[0]:to_table())
    end)

    it("makes a tree of each node that no edge names", function()
      assert.same({ -1, -1, 0 }, from_edges({ { 0, 2 } }):parents():to_table())
      assert.same({ 2, 1, 1 }, from_edges({ { 0, 2 } }, { nodes = 4 }):sizes():to_table())
    end)

    it("takes no edges", function()
      assert.equal(0, #T.tree.from_edges(T.zeros({ 0, 2 }, { device = device })))
      assert.equal(2, #T.tree.from_edges(T.zeros({ 0, 2 }, { device = device }), { nodes = 2 }))
    end)

    it("takes a row that holds a 0 for padding, when ids count from 1", function()
      local f = from_edges({ { 1, 3 }, { 0, 0 }, { 2, 0 }, { 0, 2 }, { 1, 2 } }, { base = 1 })
      assert.same({ { 2, 1 }, {}, {} }, f:children():to_table())
    end)

    local BATCH = {
      { { 1, 3 }, { 1, 2 } },
      { { 0, 0 }, { 0, 0 } },
      { { 2, 1 }, { 0, 0 } },
    }

    it("numbers the samples of a batch on, each with its edges and one for nodes", function()
      assert.same({ -1, 0, 0, -1, 5, -1 }, from_edges(BATCH, { base = 1 }):parents():to_table())
      assert.same({ -1, 0, 3, -1 }, from_edges({ { { 0, 1 } }, { { 1, 0 } } }):parents():to_table())
    end)

    it("takes each sample's node count", function()
      local f = from_edges(BATCH, { base = 1, nodes = { 4, 0, 2 } })
      assert.same({ -1, 0, 0, -1, 5, -1 }, f:parents():to_table())
    end)

    it("serves a padded batch through unpad and pad", function()
      local counts = { 3, 1, 2 }
      local features = tensor({ { 1, 2, 4 }, { 8, 99, 99 }, { 16, 32, 99 } }):unsqueeze(2)
      local nodes = T.unpad(features, counts)
      local cols = from_edges(BATCH, { base = 1, nodes = counts }):tree2col(nodes.values)
      local tops = nodes:with_values(cols):pad():take(tensor(2), 3):squeeze(2)
      assert.same({ { 4, 2, 4 }, { 8, 0, 0 }, { 16, 40, 0 } }, tops:to_table())
    end)

    it("names a node with a second parent, or the same one twice", function()
      refuses({ { 0, 7 }, { 1, 7 } }, nil, "node 7", "parent")
      refuses({ { 0, 7 }, { 0, 7 } }, nil, "node 7")
    end)

    it("names a node on a cycle", function()
      refuses({ { 0, 1 }, { 7, 7 } }, nil, "cycle", "node 7")
      refuses({ { 3, 4 }, { 4, 5 }, { 5, 3 } }, nil, "cycle", "node 3")
    end)

    it("names an id out of range, of the forest or of its own sample", function()
      refuses({ { 0, 7 } }, { nodes = 5 }, 7, 5)
      refuses({ { 7, 0 } }, { nodes = 5 }, 7, 5)
      refuses({ { -3, 0 } }, nil, -3)
      refuses({ { 0, 1.5 } }, nil, 1.5)
      refuses({ { { 0, 7 } }, { { 0, 1 } } }, { nodes = { 5, 20 } }, 7, 5)
    end)

    it("refuses other shapes, bases and counts", function()
      refuses({ { 0, 1, 2 } }, nil, "[1, 3]")
      refuses({ 0, 1 }, nil, "[2]")
      refuses({ { 2, 3 } }, { base = 2 }, "base", 2)
      refuses({ { 0, 1 } }, { nodes = -2 }, -2)
      refuses(BATCH, { base = 1, nodes = { 3, 3 } }, 2, 3)
    end)
  end)
end)
