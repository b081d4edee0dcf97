local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

support.each_device(function(device)
  --   2     4     6
  --  0 5    1
  --  3
  local function mixed()
    return T.tree.from_parents({ 2, 4, -1, 0, -1, 2, -1 }, { device = device })
  end

  local function empty()
    return T.tree.from_parents({}, { device = device })
  end

  describe("pool", function()
    local rows = { { 1, -1 }, { 2, -2 }, { 3, -3 }, { 4, -4 }, { 5, -5 }, { 8, -8 }, { 7, -7 } }

    it("reduces each tree, wherever its nodes are", function()
      local f = mixed()
      assert.same({ { 16, -16 }, { 7, -7 }, { 7, -7 } }, f:pool(rows, "sum"):to_table())
      assert.same({ { 4, -4 }, { 3.5, -3.5 }, { 7, -7 } }, f:pool(rows, "mean"):to_table())
      assert.same({ { 8, -1 }, { 5, -2 }, { 7, -7 } }, f:pool(rows, "max"):to_table())
      assert.same({ { 1, -8 }, { 2, -5 }, { 7, -7 } }, f:pool(rows, "min"):to_table())
    end)

    it("reduces trees that are numbered in turn", function()
      local f = T.tree.from_parents({ -1, 0, 0, -1, 3 }, { device = device })
      assert.same({ 6, 9 }, f:pool({ 1, 2, 3, 4, 5 }, "sum"):to_table())
    end)

    it("gives the dtypes of a ragged's reductions", function()
      local f, x = mixed(), T.full({ 7 }, 100, { dtype = "int8", device = device })
      assert.same_bits(array.of({ 400, 200, 100 }, "int64"), f:pool(x, "sum"))
      assert.same_bits(array.of({ 100, 100, 100 }, "float64"), f:pool(x, "mean"))
      assert.same_bits(array.of({ 100, 100, 100 }, "int8"), f:pool(x, "max"))
    end)

    it("keeps a NaN within its tree", function()
      local pooled = mixed():pool({ 1, 0 / 0, 3, 4, 5, 6, 7 }, "max")
      assert.same({ false, true, false }, pooled:isnan():to_table())
    end)

    it("takes no nodes, and rows of any shape", function()
      assert.same({ 0, 3 }, empty():pool(T.zeros({ 0, 3 }, { device = device }), "max").shape)
      assert.same({ 3, 2, 0 }, mixed():pool(T.zeros({ 7, 2, 0 }, { device = device }), "sum").shape)
    end)

    it("refuses other rows, an unknown reduction, and the max of complex numbers", function()
      local f = mixed()
      local x = T.zeros({ 7 }, { dtype = "complex64", device = device })
      assert.refuses(function()
        f:pool(x:rows(0, 6), "sum")
      end, "a row a node", "[6]", "7 nodes")
      assert.refuses(function()
        f:pool(x, "maximum")
      end, "maximum", '"max"')
      assert.refuses(function()
        f:pool(x, "max")
      end, "complex64")
    end)
  end)

  describe("a forest's take", function()
    it("numbers the trees in the order asked for, with repeats", function()
      local taken, old_ids = mixed():take({ 1, 0, 2, 1 })
      assert.same({ 1, 4, 0, 2, 3, 5, 6, 1, 4 }, old_ids:to_table())
      assert.same({ 1, -1, 3, -1, 2, 3, -1, 8, -1 }, taken:parents():to_table())
      assert.same({ 2, 4, 1, 2 }, taken:sizes():to_table())
    end)

    it("gives the old ids as int64, whatever the forest stores", function()
      local taken, old_ids = T.tree.from_parents({ -1, -1, 1 }, { device = device }):take({ 1 })
      assert.same_bits(array.of({ -1, 0 }, "int32"), taken:parents())
      assert.same_bits(array.of({ 1, 2 }, "int64"), old_ids)
    end)

    it("keeps the order of children, and the dtype of ids", function()
      local edges = { { 1, 3 }, { 1, 2 } }
      local f = T.tree.from_edges(edges, { device = device, index_dtype = "int64" })
      local taken, old_ids = f:take({ 1 })
      assert.same({ { 2, 1 }, {}, {} }, taken:children():to_table())
      assert.same({ "int64", "int64" }, { taken:parents().dtype, old_ids.dtype })
    end)

    it("takes nothing", function()
      for _, f in ipairs({ mixed(), empty() }) do
        local taken, old_ids = f:take({})
        assert.same({ 0, 0, 0 }, { #taken, taken.nodes, #old_ids })
      end
    end)

    it("refuses an id that is no tree's", function()
      local f = mixed()
      for _, id in ipairs({ 3, -1 }) do
        assert.refuses(function()
          f:take({ 0, id })
        end, id, "position 1", "out of range")
      end
    end)
  end)

  describe("ancestors", function()
    it("lists the nodes from each parent up to the root", function()
      local ancestors = mixed():ancestors({ 3, 2, 1, 3 })
      assert.same({ { 0, 2 }, {}, { 4 }, { 0, 2 } }, ancestors:to_table())
      assert.same({}, empty():ancestors({}):to_table())
    end)

    it("refuses an id that is no node's", function()
      local f = mixed()
      for _, id in ipairs({ 7, -1 }) do
        assert.refuses(function()
          f:ancestors({ 0, id })
        end, id, "position 1", "out of range")
      end
    end)
  end)

  describe("levels", function()
    it("lists the nodes at each depth", function()
      assert.same({ { 2, 4, 6 }, { 0, 1, 5 }, { 3 } }, mixed():levels():to_table())
      assert.same({}, empty():levels():to_table())
    end)
  end)
end)
