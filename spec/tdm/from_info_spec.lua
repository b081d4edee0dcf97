local T = require("tensorops")
local support = require("spec.support")

local function example()
  return {
    { 0, 0, 0, 1, 2 },
    { 0, 1, 0, 3, 4 },
    { 0, 1, 0, 5, 6 },
    { 0, 2, 1, 0, 0 },
    { 1, 2, 1, 0, 0 },
    { 2, 2, 2, 0, 0 },
    { 3, 2, 2, 0, 0 },
  }
end

local ITEM, PARENT, FIRST_CHILD, SECOND_CHILD = 1, 3, 4, 5

support.each_device(function(device)
  describe("from_info", function()
    local function zeros(shape, dtype)
      return T.zeros(shape, { dtype = dtype, device = device })
    end

    local function refuses(info, vectors, ...)
      assert.refuses(function()
        T.tdm.from_info(info, vectors)
      end, ...)
    end

    local function refuses_change(node, column, value, ...)
      local info = example()
      info[node + 1][column] = value
      refuses(info, zeros({ 7, 2 }), ...)
    end

    it("keeps its own table, and shares the vectors", function()
      local info, vectors =
        T.tensor(example(), { dtype = "int32", device = device }), zeros({ 7, 1 })
      local index = T.tdm.from_info(info, vectors)
      info:assign(0)
      vectors[5] = 8
      assert.same({ 3, example() }, { #index, index.info:to_table() })
      assert.same({ { 1 } }, index:search({ { 1 } }, { k = 1 }):to_table())
    end)

    it("widens vectors that are neither float32 nor float64", function()
      assert.equal("float32", T.tdm.from_info(example(), zeros({ 7, 1 }, "float16")).vectors.dtype)
      assert.equal("float64", T.tdm.from_info(example(), zeros({ 7, 1 }, "int8")).vectors.dtype)
    end)

    it("takes a root at node 1, blank rows, and items of any size", function()
      local info = {
        { 0, 0, 0, 0, 0 },
        { 0, 0, 0, 4, 3 },
        { 0, 0, 0, 0, 0 },
        { 2 ^ 40 + 1, 1, 1, 0, 0 },
        { 8, 1, 1, 0, 0 },
      }
      local index = T.tdm.from_info(info, zeros({ 5, 1 }))
      assert.same({ { 7, 2 ^ 40, -1 } }, index:search({ { 1 } }, { k = 3 }):to_table())
    end)

    it("refuses a stray id", function()
      refuses_change(2, SECOND_CHILD, 7, "node 2", "child 7", "7 rows")
      refuses_change(2, FIRST_CHILD, -1, "node 2", "child -1")
      refuses_change(4, PARENT, 2 ^ 32 + 1, "node 4", "parent 4294967297")
      refuses_change(4, ITEM, -3, "node 4", "negative")
    end)

    it("refuses a cycle", function()
      refuses_change(1, PARENT, 3, "node 1", "cycle")
      refuses_change(3, PARENT, 3, "node 3", "cycle")
      refuses_change(3, FIRST_CHILD, 1, "node 3", "child 1", "cycle")
    end)

    it("refuses parents and children that disagree", function()
      refuses_change(2, FIRST_CHILD, 4, "node 2", "child 4", "parent is 1")
      refuses_change(2, SECOND_CHILD, 0, "node 6", "parent 2", "0 times")
      refuses_change(2, SECOND_CHILD, 5, "node 5", "parent 2", "2 times")
      refuses_change(2, FIRST_CHILD, 0, "node 5", "parent 2", "0 times")
    end)

    it("refuses an item that is not at one leaf", function()
      refuses_change(3, ITEM, 3, "nodes 3 and 6")
      refuses_change(1, ITEM, 9, "node 1", "only a leaf")
    end)

    it("refuses vectors that are not finite", function()
      for value, name in pairs({ ["nan"] = "NaN", ["inf"] = "infinity", ["-inf"] = "infinity" }) do
        local vectors = zeros({ 7, 3 })
        vectors[4][1] = tonumber(value)
        refuses(example(), vectors, "row 4", name)
      end
    end)

    it("refuses wrong shapes", function()
      refuses(example(), zeros({ 6, 2 }), "vectors", "7 rows", "[6, 2]")
      refuses(example(), zeros({ 7 }), "vectors", "[7]")
      refuses(example(), zeros({ 7, 2 }, "complex64"), "vectors", "real")
      refuses({ { 0, 0, 0 } }, zeros({ 1, 2 }), "info", "[1, 3]")
    end)
  end)
end)
