local T = require("tensorops")
local complete = require("tensorops.prompt.complete")
local support = require("spec.support")

describe("completion", function()
  local calls = 0
  local function spy()
    calls = calls + 1
  end
  local batch = T.ragged({ { 1 } })
  local loop = {}
  local variables = {
    T = T,
    batch = batch,
    data = { batch, rows = batch, ["no name"] = 1, run = spy },
    lazy = setmetatable({ own = 1 }, { __index = spy, __call = spy, __tostring = spy }),
    loop = setmetatable(loop, { __index = loop }),
    object = setmetatable({ size = 1 }, { __index = { show = spy } }),
    text = "a",
  }

  local function offers(source)
    local names = complete(source, variables)
    return names and table.concat(names, "|")
  end

  for source, expected in pairs({
    ["x = ba"] = "batch",
    ["fu"] = "function",
    ["lo"] = "local|loop",
    ["1 .. te"] = "text",
    ["T.conc"] = "concat",
    ["T.sparse.from_ed"] = "from_edges",
    ["data."] = "rows|run",
    ["data:"] = "run",
    ["object.s"] = "show|size",
    ["text:up"] = "upper",
    ["batch.dty"] = "dtype",
    ["batch:dty"] = "",
    ["help(batch.trunc"] = "truncate",
    ["?batch:trunc"] = "truncate",
    ["data.rows:trunc"] = "truncate",
    ["data[1]:trunc"] = "truncate",
    ["data['rows']:trunc"] = "truncate",
    ["batch.values:resh"] = "reshape",
    ["batch:truncate(f(')')):pad({}):resh"] = "reshape",
    ["T.ragged{ {} }\n  :trunc"] = "truncate",
    ["batch:pad({ l"] = "layout = |length = |level = ",
    ["batch:pad{ mul"] = "multiple_of = ",
    ["batch:pad({ length = { 1, 2 }, -- or {\n le"] = "level = ",
    ["batch:truncate(f(1, 2), { "] = "keep = |level = ",
    ["T.ragged({ {} }, { dt"] = "dtype = ",
    ["batch:pad({ value = te"] = "text",
    ["T.concat({ ba"] = "batch",
    ["missing.a.b"] = "",
    ["loop.a"] = "",
    ["lazy."] = "own",
    ["lazy.other.a"] = "",
    ["lazy():a"] = "",
    ["data.run().a"] = "",
  }) do
    it(("of %q offers %q"):format(source, expected), function()
      assert.equal(expected, offers(source))
      assert.equal(0, calls)
    end)
  end

  it("leaves a tab for text only in indents, long strings and comments", function()
    for _, source in ipairs({ "", "do\n\t", "x = [[\nT.", "-- ba" }) do
      assert.is_nil(offers(source))
    end
    for _, source in ipairs({ "batch ", "batch:pad({ side = ", "x = 'no such file" }) do
      assert.equal("", offers(source))
    end
  end)

  describe("in a string", function()
    local path = support.temp_folder()

    it("offers the files and folders that it can hold", function()
      os.execute("mkdir " .. support.shell_quote(path("a [1]*")))
      for _, name in ipairs({ "a b.csv", "aé", "a\27", "a'", ".hidden", "a [1]*/x.npy" }) do
        support.write_file(path(name), "")
      end
      assert.equal("a [1]*/|a b.csv|aé", offers('T.load("' .. path("")))
      assert.equal(".hidden", offers("T.load('" .. path(".")))
      assert.same({ { "x.npy" }, "x" }, { complete('"' .. path("a [1]*/x"), variables) })
    end)
  end)

  it("neither fails nor calls anything, whatever is typed", function()
    local pieces =
      { "batch", "T", "lazy", "data", "run", "pad", "text", "end", "function", "1", "'a'" }
    for sign in ("( ) { } [ ] . : , = ' -- [[ ]] \\"):gmatch("%S+") do
      pieces[#pieces + 1] = sign
    end
    local random = support.random(7)
    for _ = 1, 3000 do
      local source = {}
      for i = 1, random:integer(1, 8) do
        source[i] = random:pick(pieces)
      end
      offers(table.concat(source))
    end
    assert.equal(0, calls)
  end)
end)
