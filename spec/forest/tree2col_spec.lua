local T = require("tensorops")
local array = require("spec.support.array")
local each_device = require("spec.support").each_device

-- What nodes 1 to 4 weigh, as (left, right, top), in the patch of node 0.
local PARENTS = { -1, 0, 0, 0, 1 }
-- stylua: ignore
local WORKED = {
  { "paddle", 2, { 0, 1/2, 1/2,   1/4, 3/8, 1/2,    1/2, 1/4, 1/2,   0, 0, 0 } },
  { "paddle", 3, { 0, 1/3, 2/3,   1/6, 5/18, 2/3,   1/3, 2/9, 2/3,   1/3, 4/9, 1/3 } },
  { "tbcnn", 2,  { 1, 0, 0,       1/2, 1/2, 0,      0, 1, 0,         0, 0, 0 } },
  { "tbcnn", 3,  { 1/2, 0, 1/2,   3/8, 1/4, 1/2,    1/4, 1/2, 1/2,   1/2, 1/2, 0 } },
}

describe("tree2col", function()
  each_device(function(device, tensor)
    local function forest()
      return T.tree.from_parents(tensor(PARENTS))
    end

    local function zeros(shape, dtype)
      return T.zeros(shape, { dtype = dtype, device = device })
    end

    it("gives each depth its own patches, in whatever order one forest is asked", function()
      local chain, x = T.tree.from_parents(tensor({ -1, 0, 1, 2 })), zeros({ 4, 1 }) + 1
      for _, depth in ipairs({ 4, 3, 4, 2, 3 }) do
        -- The top weights are 1, (depth - 1) / depth and so on.
        assert.near((depth + 1) / 2, chain:tree2col(x, { depth = depth })[0][0][2], 1e-12)
      end
    end)

    for _, row in ipairs(WORKED) do
      local options, weights =
        { weights = row[1], depth = row[2] }, array.joined({ 0, 0, 1 }, row[3])

      it(("weighs a patch of depth %d by %s's rule"):format(row[2], row[1]), function()
        local one_hot = T.sparse.eye(5, { device = device }):to_dense()
        assert.close(weights, forest():tree2col(one_hot, options)[0], 1e-15)
      end)

      it(
        ("transposed gives each node its weights of depth %d by %s's rule"):format(row[2], row[1]),
        function()
          local at_root = tensor({ { 1 }, { 0 }, { 0 }, { 0 }, { 0 } })
          local cols =
            forest():tree2col(at_root, { weights = row[1], depth = row[2], transpose = true })
          assert.close(weights, cols, 1e-15)
        end
      )
    end

    it("has depth 2 and PaddlePaddle's weights by default, with the planes last", function()
      local x = tensor({ { 1, 10 }, { 8, 80 }, { 0, 0 }, { 0, 0 }, { 0, 0 } })
      assert.same({ { 0, 4, 5 }, { 0, 40, 50 } }, forest():tree2col(x)[0]:to_table())
    end)

    it("is the node alone at depth 1, by either rule", function()
      local f, x = T.tree.from_parents(tensor({ -1, 0 })), tensor({ { 5 }, { 7 } })
      for _, weights in ipairs({ "paddle", "tbcnn" }) do
        local cols = f:tree2col(x, { depth = 1, weights = weights })
        assert.same({ { { 0, 0, 5 } }, { { 0, 0, 7 } } }, cols:to_table())
      end
    end)

    it("takes a depth far beyond the height without working for it", function()
      local f, x = T.tree.from_parents(tensor({ -1, 0 })), tensor({ { 5 }, { 7 } })
      assert.close({ 0, 0, 12, 0, 0, 7 }, f:tree2col(x, { depth = 2 ^ 40 }), 1e-9)
    end)

    it("follows the order of the edges among siblings", function()
      local f = T.tree.from_edges(tensor({ { 0, 2 }, { 0, 1 } }))
      local cols = f:tree2col(tensor({ { 0 }, { 1 }, { 2 } }), { weights = "tbcnn" })
      assert.same({ { 2, 1, 0 } }, cols[0]:to_table())
    end)

    it("keeps one forest right through changes of depth and rule", function()
      local f, one_hot = forest(), T.sparse.eye(5, { device = device }):to_dense()
      for _, i in ipairs({ 2, 1, 4, 3, 2 }) do
        local cols = f:tree2col(one_hot, { weights = WORKED[i][1], depth = WORKED[i][2] })
        assert.close(WORKED[i][3], cols[0]:rows(1, 5), 1e-15)
      end
    end)

    it("lets a NaN reach only the patches that hold its node", function()
      local cols = forest():tree2col(tensor({ { 0 }, { 0 }, { 0 }, { 0 }, { 0 / 0 } }))
      assert.same({ { 0, 0, 0 } }, cols[0]:to_table())
    end)

    it("adds 16-bit floats up in float32", function()
      local parents = zeros({ 4097 }, "int32")
      parents[0] = -1
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        local x = T.ones({ 4097, 1 }, { dtype = dtype, device = device })
        local cols = T.tree.from_parents(parents):tree2col(x)
        assert.same({ dtype, { { 1024, 1536, 2048 } } }, { cols.dtype, cols[0]:to_table() })
      end
    end)

    it("takes no nodes, or no features, as col2tree does", function()
      local none = T.tree.from_parents(tensor({}))
      assert.same({ 0, 4, 3 }, none:tree2col(zeros({ 0, 4 }), { depth = 3 }).shape)
      assert.same({ 0, 4 }, none:col2tree(zeros({ 0, 4, 3 })).shape)
      assert.same({ 5, 0, 3 }, forest():tree2col(zeros({ 5, 0 })).shape)
      assert.same({ 5, 0 }, forest():col2tree(zeros({ 5, 0, 3 })).shape)
    end)

    it("wants real floats with a row a node, as col2tree does", function()
      local f = forest()
      assert.refuses(function()
        f:tree2col(zeros({ 4, 2 }))
      end, "[4, 2]", 5)
      assert.refuses(function()
        f:tree2col(zeros({ 5 }))
      end, "[5]")
      assert.refuses(function()
        f:tree2col(zeros({ 5, 2 }, "int32"))
      end, "int32")
      assert.refuses(function()
        f:tree2col(zeros({ 5, 2 }, "complex64"))
      end, "complex64")
      assert.refuses(function()
        f:col2tree(zeros({ 5, 3, 2 }))
      end, "[5, 3, 2]")
      assert.refuses(function()
        f:col2tree(zeros({ 4, 2, 3 }))
      end, "[4, 2, 3]", 5)
    end)

    it("wants a whole depth of at least 1, and a known rule", function()
      local f, x = forest(), zeros({ 5, 2 })
      assert.refuses(function()
        f:tree2col(x, { depth = 0 })
      end, "depth", 0)
      assert.refuses(function()
        f:tree2col(x, { depth = 2.5 })
      end, "depth", 2.5)
      assert.refuses(function()
        f:tree2col(x, { weights = "even" })
      end, "even", "paddle")
    end)
  end)
end)
