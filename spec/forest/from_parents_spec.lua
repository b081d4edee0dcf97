local T = require("tensorops")
local array = require("spec.support.array")
local samples = require("spec.support.samples")
local each_device = require("spec.support").each_device

describe("T.tree.from_parents", function()
  each_device(function(device, tensor)
    local from_parents = T.tree.from_parents

    -- Node 1 heads 0 and 5; node 3 heads 2, which heads 6; node 4 is alone.
    local PARENTS = { 1, -1, 3, -1, -1, 1, 2 }

    it("counts trees in the order of their roots' ids", function()
      local f = from_parents(tensor(PARENTS))
      assert.same({ 3, 7, device }, { #f, f.nodes, f.device })
      assert.same({ 1, 3, 4 }, f:roots():to_table())
      assert.same({ 0, 0, 1, 1, 2, 0, 1 }, f:tree_ids():to_table())
      assert.same_bits(array.of({ 3, 3, 1 }, "int64"), f:sizes())
    end)

    it("gives parents, depths, leaves, and children in id order", function()
      local f = from_parents(tensor(PARENTS))
      assert.same(PARENTS, f:parents():to_table())
      assert.same({ 1, 0, 1, 0, 0, 1, 2 }, f:depths():to_table())
      assert.same_bits(array.of({ 1, 0, 0, 0, 1, 1, 1 }, "bool"), f:is_leaf())
      assert.same({ {}, { 0, 5 }, { 6 }, { 2 }, {}, {}, {} }, f:children():to_table())
    end)

    it("may have no nodes", function()
      local f = from_parents(tensor({}))
      assert.same({ 0, 0, {}, {} }, { #f, f.nodes, f:sizes():to_table(), f:children():to_table() })
    end)

    it("stores int32 ids unless asked for int64", function()
      local parents = tensor(PARENTS, "int64")
      assert.equal("int32", from_parents(parents):parents().dtype)
      assert.equal("int64", from_parents(parents, { index_dtype = "int64" }):parents().dtype)
    end)

    it("copies the parents, and hands out its ids read-only", function()
      local parents = tensor(PARENTS, "int32")
      local f = from_parents(parents)
      parents[0] = 100
      local stored = { f:parents(), f:roots(), f:depths(), f:tree_ids(), f:children().values }
      for _, ids in ipairs(stored) do
        assert.refuses(function()
          ids[0] = 100
        end, "read-only")
      end
      assert.same(PARENTS, f:parents():to_table())
    end)

    it("names the node whose parent is out of range", function()
      assert.refuses(function()
        from_parents(tensor({ -1, 0, 7 }))
      end, "node 2", 7)
      assert.refuses(function()
        from_parents(tensor({ -1, 0, -2 }))
      end, "node 2", -2)
      assert.refuses(function()
        from_parents(tensor({ -1, 2 ^ 32 }))
      end, 2 ^ 32)
      assert.refuses(function()
        from_parents(tensor({ -1, 0.5 }))
      end, 0.5)
      assert.refuses(function()
        from_parents(tensor({ { -1, 0 } }))
      end, "[1, 2]")
    end)

    it("names a node on a cycle, not one that hangs from it, and works afterwards", function()
      assert.refuses(function()
        from_parents(tensor({ -1, 1 }))
      end, "cycle", "node 1")
      assert.refuses(function()
        from_parents(tensor({ 1, 0 }))
      end, "cycle", "node 0")
      assert.refuses(function()
        from_parents(tensor({ 1, 4, -1, 5, 3, 4 }))
      end, "cycle", "node 3")
      assert.equal(1, #from_parents(tensor({ 1, -1 })))
    end)

    it("finds a long cycle, with a long tail", function()
      local parents = samples.parents.chain(nil, 100000)
      parents[1] = 65535
      assert.refuses(function()
        from_parents(tensor(parents, "int32"))
      end, "cycle", "node 0")
    end)
  end)
end)

describe("T.tree.from_tables", function()
  each_device(function(device)
    it("numbers nodes in preorder, and gives their labels", function()
      local f, labels = T.tree.from_tables(
        { { "S", { "NP", { "N" } }, { "VP" } }, { "X" } },
        { device = device }
      )
      assert.same({ device, { -1, 0, 1, 0, -1 } }, { f.device, f:parents():to_table() })
      assert.same({ "S", "NP", "N", "VP", "X" }, labels:to_table())
    end)
  end)

  it("takes a tree deeper than Lua's stack", function()
    local tree = { "leaf" }
    for _ = 1, 50000 do
      tree = { "inner", tree }
    end
    assert.equal(50000, T.tree.from_tables({ tree }):depths()[50000])
  end)

  it("refuses a table that holds itself", function()
    local tree = { "S" }
    tree[2] = tree
    assert.refuses(function()
      T.tree.from_tables({ tree })
    end)
  end)
end)
