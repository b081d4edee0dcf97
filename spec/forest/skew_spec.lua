-- Trees on which recursion would overflow and quadratic work would never end.
local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device

local NODES = 1000000

describe("a million nodes #slow", function()
  each_device(function(device)
    local on_device = { dtype = "int32", device = device }

    local function ones(shape)
      return T.ones(shape, { device = device })
    end

    it("may form a chain, from the first or from the last", function()
      local down = T.tree.from_parents(T.arange(-1, NODES - 1, on_device))
      assert.same_bits(T.arange(NODES, "int32"), down:depths())

      local parents = T.arange(1, NODES + 1, on_device)
      parents[NODES - 1] = -1
      local up = T.tree.from_parents(parents)
      assert.same_bits(T.arange(NODES - 1, -1, -1, "int32"), up:depths())
      assert.same({ NODES }, up:sizes():to_table())
    end)

    it("are summed and listed as a chain", function()
      local f, x = T.tree.from_parents(T.arange(-1, NODES - 1, on_device)), ones({ NODES })
      assert.same_bits(T.arange(NODES, 0, -1, "float64"), f:subtree_sum(x))
      assert.same_bits(T.arange(1, NODES + 1, "float64"), f:path_sum(x))
      assert.same_bits(T.arange(NODES - 2, -1, -1, "int32"), f:ancestors({ NODES - 1 }).values)
      assert.equal(NODES, #f:levels())

      local tenths = T.full({ NODES }, 0.1, { dtype = "float32", device = device })
      assert.near(NODES / 10, f:subtree_sum(tenths)[0], 5)
      assert.near(NODES / 10, f:path_sum(tenths)[NODES - 1], 5)
    end)

    it("have too many ancestors to list as a chain", function()
      local f = T.tree.from_parents(T.arange(-1, NODES - 1, on_device))
      local last = T.full({ NODES }, NODES - 1, on_device)
      assert.refuses(function()
        f:ancestors(last)
      end, "out of memory", 4 * NODES * (NODES - 1))
    end)

    it("are summed as a star", function()
      local parents = T.zeros({ NODES }, on_device)
      parents[0] = -1
      local f, x = T.tree.from_parents(parents), ones({ NODES })
      local subtrees, paths = f:subtree_sum(x), f:path_sum(x)
      assert.same({ NODES, 1 }, { subtrees[0], paths[0] })
      assert.same_bits(x:rows(1), subtrees:rows(1))
      assert.same_bits(x:rows(1) * 2, paths:rows(1))
    end)

    it("are convolved as a chain", function()
      local f = T.tree.from_parents(T.arange(-1, NODES - 1, on_device))
      local cols = f:tree2col(ones({ NODES, 1 }), { depth = 3 })
      assert.close({ 1 / 6 + 1 / 3, 5 / 18 + 4 / 9, 2 }, cols[NODES - 3], 1e-12)
      assert.close({ 0, 0, 1 }, cols[NODES - 1], 0)
      local x = f:col2tree(ones({ NODES, 1, 3 }), { depth = 3 })
      assert.close({ 1 + 10 / 9 + 10 / 9 }, x[NODES - 1], 1e-12)
      local convolved = f:conv(ones({ NODES, 1 }), { { 100, 10, 1 } })
      assert.same({ 30.25, 1 }, convolved:rows(NODES - 2):to_table())
      local _, for_filter = f:conv_backward(ones({ NODES, 1 }), { { 1, 1, 1 } }, ones({ NODES }))
      assert.close({ (NODES - 1) / 4, (NODES - 1) * 3 / 8, NODES * 1.5 - 0.5 }, for_filter, 1e-12)
    end)

    it("are indexed and convolved as a star", function()
      local parents = T.zeros({ NODES }, on_device)
      parents[0] = -1
      local f, children = T.tree.from_parents(parents), NODES - 1
      assert.same_bits(T.arange(1, NODES, "int32"), f:children()[0])
      local root = f:tree2col(ones({ NODES, 2 }))[0]
      local planes = { children / 4, children * 3 / 8, children / 2 + 1 }
      assert.close(array.joined(planes, planes), root, 1e-9)
      assert.close({ 1 + 5 / 4 }, f:col2tree(ones({ NODES, 1, 3 }))[NODES - 1], 1e-12)
      local convolved = f:conv(ones({ NODES, 1 }), { { 100, 10, 1 } })
      assert.close({ children * 29.25 + 1, 1 }, convolved:rows(0, 2), 1e-9)
      local _, for_filter = f:conv_backward(ones({ NODES, 1 }), { { 1, 1, 1 } }, ones({ NODES }))
      assert.close({ planes[1], planes[2], planes[3] + children }, for_filter, 1e-9)
    end)
  end)
end)
