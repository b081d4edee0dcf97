local T = require("tensorops")

describe("a message", function()
  it("puts a noun in the singular after a count of one", function()
    local one, two = T.ones({ 1 }), T.ones({ 2 })
    for words, call in pairs({
      ["1 element of"] = function()
        one:reshape({ 2 })
      end,
      ["1 element,"] = function()
        two:compress({ true })
      end,
      ["1 axis,"] = function()
        one:transpose({ 0, 1 })
      end,
      ["1 id,"] = function()
        T.sparse.from_edges({ 0 }, { 0, 1 })
      end,
      ["1 node;"] = function()
        T.tree.from_parents({ 1 })
      end,
    }) do
      assert.refuses(call, words)
    end
  end)
end)
