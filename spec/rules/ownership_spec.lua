-- How the binding holds and releases handles, where compiled code and the collector meet.
local T = require("tensorops")
local memory = require("spec.support.memory")

describe("the binding", function()
  it("keeps temporary operands alive while the collector runs at every turn", function()
    local pause = collectgarbage("setpause", 0)
    local multiplier = collectgarbage("setstepmul", 5000)
    finally(function()
      collectgarbage("setpause", pause)
      collectgarbage("setstepmul", multiplier)
    end)
    for i = 1, 150 do
      assert.equal(i + 2, T.concat({ T.arange(i, i + 2), T.arange(i + 2, i + 4) }):take({ 2 })[0])
    end
  end)

  it("releases each value once, whether it is kept, freed or dropped", function()
    local before, kept = memory.settled("cpu"), {}
    for i = 1, 9000 do
      local x = T.full({ 1 }, i)
      if i % 3 == 0 then
        kept[#kept + 1] = x
      elseif i % 3 == 1 then
        x:free()
      end
    end
    assert.is_true(memory.settled("cpu") > before)
    for i, x in ipairs(kept) do
      assert.equal(3 * i, x:item())
      x:free()
    end
    assert.is_true(memory.settled("cpu") <= before)
  end)

  it("keeps a tensor alive for as long as a pointer to its elements", function()
    local data = T.full({ 1000 }, 7):data()
    memory.settled("cpu")
    T.zeros({ 1000 })
    assert.equal(7, data[999])
  end)

  it("names the type of a value that Lua cannot iterate over or call", function()
    local x = T.zeros({ 2 })
    assert.refuses(function()
      ipairs(x)
    end, "Tensor", "each()")
    assert.refuses(function()
      x()
    end, "Tensor")
  end)
end)
