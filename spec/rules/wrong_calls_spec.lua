local T = require("tensorops")
local calls = require("spec.rules.calls.valid")
local reference = require("tensorops.reference")
local run = require("spec.rules.calls.run")
local support = require("spec.support")
local values = require("spec.rules.calls.values")

describe("wrong calls", function()
  local path = support.temp_folder()

  it("start from a valid call of every public function", function()
    local called = {}
    for _, call in ipairs(calls) do
      local scope = values("cpu", 6)
      scope.saved = tostring -- in place of writing a file
      called[select(3, call.prepare(scope)) or ""] = true
    end
    local missing = reference.select(function(entry)
      return entry.kind ~= "field" and entry.signatures[1] and not called[entry.name]
    end)
    assert.is_nil(missing[1] and missing[1].name, "add a line to spec/rules/calls/valid.lua")
  end)

  support.each_device(function(device)
    it("each work or are refused clearly, and leak nothing", function()
      assert.matches("^%d%d%d%d%d+ wrong calls\n$", run(path(), "spoil", device))
    end)
  end)

  it("are told the place of the fault in the caller's terms", function()
    local x, index = T.ones({ 2 }), T.tdm.build({ { 0 }, { 1 } })
    for words, call in pairs({
      ["ids[2] is true"] = function()
        x:take({ 0, true })
      end,
      ["exclude[1][2]"] = function()
        index:search({ { 1 } }, { exclude = { { 0, "1" } } })
      end,
      ["sequences[1][2] is float32"] = function()
        T.ragged({ { x, x:astype("float32") } }, { levels = 2 })
      end,
      ["item [2] of the second operand"] = function()
        x:eq({ 1, "2" })
      end,
      ["each: this Tensor was freed"] = function()
        local y = x:clone()
        for _ in y:each() do
          y:free()
        end
      end,
    }) do
      assert.refuses(call, words)
    end
  end)

  it("do not include asking the type of T itself", function()
    assert.is_nil(T.type(T))
  end)
end)
