local T = require("tensorops")
local memory = require("spec.support.memory")
local support = require("spec.support")

-- For each type: a value of length 2 over a tensor, and its contents as a Lua table.
local TYPES = {
  {
    name = "Tensor",
    make = function(tensor)
      return tensor({ 4, 5 })
    end,
    read = function(x)
      return x:to_table()
    end,
    contents = { 4, 5 },
  },
  {
    name = "Ragged",
    make = function(tensor)
      return T.ragged.from_lengths(tensor({ 4, 5, 6 }), { 1, 2 })
    end,
    read = function(r)
      return r:to_table()
    end,
    contents = { { 4 }, { 5, 6 } },
  },
  {
    name = "Sparse",
    make = function(tensor)
      return tensor({ { 0, 4, 0 }, { 5, 0, 6 } }):to_csr()
    end,
    read = function(s)
      return s:to_dense():to_table()
    end,
    contents = { { 0, 4, 0 }, { 5, 0, 6 } },
  },
  {
    name = "Forest",
    make = function(tensor)
      return T.tree.from_parents(tensor({ -1, 0, -1, 0 }))
    end,
    read = function(f)
      return f:children():to_table()
    end,
    contents = { { 1, 3 }, {}, {}, {} },
  },
  {
    name = "TreeIndex",
    make = function(tensor)
      local info = { { 0, 0, 0, 0 }, { 2, 0, 0, 0 }, { 1, 0, 0, 0 } }
      return T.tdm.from_info(info, tensor({ { 0 }, { 4 }, { 5 } }))
    end,
    read = function(index)
      return { index:sample({ 0 }):to_table(), index.vectors:to_table() }
    end,
    contents = { { { 2, 1 } }, { { 0 }, { 4 }, { 5 } } },
  },
}

for _, kind in ipairs(TYPES) do
  describe("every " .. kind.name, function()
    support.each_device(function(device, tensor)
      it("has a type, a length, a device and a text", function()
        local value = kind.make(tensor)
        assert.same({ kind.name, 2, device }, { T.type(value), #value, value.device })
        assert.not_matches("0x%x+", tostring(value))
      end)

      it("is its own copy on its own device", function()
        local value = kind.make(tensor)
        assert.is_true(rawequal(value, value:to(device)))
      end)

      it("can be compared with nil", function()
        assert.is_false(kind.make(tensor) == nil)
      end)

      it("cannot be used once freed", function()
        local value = kind.make(tensor)
        value:free()
        assert.refuses(function()
          value:to("cpu")
        end, "freed")
        assert.refuses(function()
          tostring(#value)
        end, "freed")
      end)

      it("is released once, however often it is freed and collected", function()
        local before = memory.settled(device)
        local values = { kind.make(tensor) }
        values[1]:free()
        pcall(values[1].free, values[1])
        values[1] = nil
        assert.equal(before, memory.settled(device))
      end)

      it("names the nearest field to an unknown one", function()
        local value = kind.make(tensor)
        assert.refuses(function()
          tostring(value.devise)
        end, "devise", "device")
        assert.refuses(function()
          value:fre()
        end, "fre", "free")
      end)

      it("refuses a method called without its colon", function()
        local value = kind.make(tensor)
        assert.refuses(function()
          value.to("cpu")
        end, kind.name)
      end)
    end)

    support.with_gpu(function(device, tensor)
      it("moves to the CPU and back", function()
        local moved = kind.make(tensor):to("cpu")
        assert.same({ "cpu", kind.contents }, { moved.device, kind.read(moved) })
        local back = moved:to(device)
        assert.same({ device, kind.contents }, { back.device, kind.read(back) })
      end)
    end)
  end)
end

describe("T.type", function()
  it("is nil for anything else", function()
    for _, other in ipairs({ 1, "Tensor", {}, true, print, 5LL, io.stdout }) do
      assert.is_nil(T.type(other))
    end
    assert.is_nil(T.type(nil))
  end)
end)

describe("T.version", function()
  it("is major.minor.patch", function()
    assert.matches("^%d+%.%d+%.%d+$", T.version)
  end)
end)
