local T = require("tensorops")
local memory = require("spec.support.memory")
local support = require("spec.support")

describe("a TreeIndex", function()
  support.each_device(function(device)
    local function normal(rows, place)
      return T.randn({ rows, 3 }, { seed = rows, dtype = "float32", device = place or device })
    end

    local function by_id(_, nodes)
      return nodes
    end

    it("gives all its memory back", function()
      local function work()
        local index = T.tdm.build(normal(9))
        index:search(normal(1), { exclude = { { 1 } } })
        index:search(normal(1), { exclude = { { 1 } }, score = by_id })
        index:sample({ 2 })
        assert.is_false(pcall(index.search, index, normal(1), { score = error }))
      end
      local before = memory.settled(device)
      work()
      assert.equal(before, memory.settled(device))
    end)

    if device ~= "cpu" then
      it("refuses operands on another device", function()
        local index = T.tdm.build(normal(4))
        local function refuses(op, ...)
          local arguments = { ... }
          assert.refuses(function()
            op(unpack(arguments))
          end, "cpu", "cuda")
        end
        local function on_cpu(_, nodes)
          return nodes:to("cpu")
        end
        refuses(index.search, index, normal(1, "cpu"))
        refuses(index.search, index, normal(1), { exclude = T.ragged({ { 1 } }) })
        refuses(index.search, index, normal(1), { score = on_cpu })
        refuses(index.sample, index, T.tensor({ 1 }, "int64"))
        refuses(T.tdm.from_info, index.info, index.vectors:to("cpu"))
      end)
    end
  end)
end)
