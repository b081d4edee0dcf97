local T = require("tensorops")
local show = require("tensorops.prompt.show")
local support = require("spec.support")

describe("the prompt's printing", function()
  it("gives numbers all their digits", function()
    assert.equal(
      "0.30000000000000004\t9007199254740992\tinf\t5LL",
      show(0.1 + 0.2, 2 ^ 53, 1 / 0, 5LL)
    )
  end)

  it("puts a table's list first, and then its keys in order", function()
    local value = { 1, "a", {}, b = true, a = { x = 1 }, [0] = 0, ["end"] = 1, [true] = 2 }
    assert.equal(
      '{ 1, "a", {}, [true] = 2, [0] = 0, a = { x = 1 }, b = true, ["end"] = 1 }',
      show(value)
    )
  end)

  it("breaks a table that is too wide", function()
    local word = ("x"):rep(40)
    local expected = '{\n  a = {\n    "W",\n    "W", 1, 2,\n  },\n  b = { "W" },\n}'
    assert.equal(expected:gsub("W", word), show({ a = { word, word, 1, 2 }, b = { word } }))
  end)

  it("tells a cycle from a table that is there twice", function()
    local shared = { 1 }
    local value = { shared, shared }
    value[3] = { value }
    assert.equal("{ { 1 }, { 1 }, { <cycle> } }", show(value))
  end)

  it("leaves nothing that acts on a terminal", function()
    local expected = [[{ "\x1B[2J\n", ["a\u{9B}"] = "\xFF", é = 1 }]]
    assert.equal(expected, show({ "\27[2J\n", ["a\194\155"] = "\255", ["é"] = 1 }))
  end)

  it("cuts what is long, wide or deep", function()
    local list, set, deep, vast = {}, {}, {}, { 1 }
    for i = 1, 1e5 do
      list[i], set[-i], deep = i, true, { deep }
    end
    for _ = 1, 40 do
      vast = { vast, vast, vast, vast, vast, vast, vast, vast }
    end
    assert.matches("^{\n  1, 2, .* 100,\n  %.%.%. 99900 more,\n}$", show(list))
    assert.matches(
      "^{\n  %[%-100000%] = true,.*%[%-99901%] = true,\n  %.%.%. 99900 more",
      show(set)
    )
    assert.equal("{ { { { { { {...} } } } } } }", show(deep))
    assert.is_true(#show(vast) < 20000)
    assert.matches('^"x+"%.%.%. %(1000000 bytes%)$', show(("x"):rep(1e6)))
  end)

  it("heeds __tostring, and no other metamethod", function()
    local named = setmetatable({}, {
      __tostring = function()
        return "a point"
      end,
    })
    assert.equal("{ a point }", show({ named }))
    assert.equal("{ 1 }", show(setmetatable({ 1 }, { __index = error, __metatable = false })))
  end)

  support.each_device(function(_, tensor)
    it("shows values inside a table, and only their first lines if there are many", function()
      local x = tensor({ 1, 2 })
      local heading, body = tostring(x):match("^(.-)\n(.*)$")
      assert.equal(("{\n  x = %s\n    %s,\n}"):format(heading, body), show({ x = x }))
      assert.equal(tostring(x) .. "\n1", show(x, 1))
      local many = {}
      for i = 1, 13 do
        many[i] = x
      end
      assert.not_matches(body, show(many), 1, true)
    end)
  end)

  it("shows the library's functions by their signatures", function()
    assert.matches("\n  concat = function T.concat(parts, ", show(T), 1, true)
    assert.matches("^function Ragged:pad%(options%?%)", show(T.ragged({ {} }).pad))
    assert.equal(tostring(print), show(print))
  end)
end)
