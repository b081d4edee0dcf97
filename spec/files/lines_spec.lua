local T = require("tensorops")
local support = require("spec.support")

describe("lines", function()
  local path = support.temp_folder()

  local function load(bytes)
    return T.load(support.write_file(path("x.lines"), bytes)):to_table()
  end

  it("gives the same strings however the lines end, with or without a byte-order mark", function()
    for _, ending in ipairs({ "\n", "\r\n", "\r" }) do
      local text = table.concat({ " a\tb ", "", "é\u{A0}\u{2028}" }, ending)
      for _, bytes in ipairs({ text, text .. ending, "\u{FEFF}" .. text }) do
        assert.same({ " a\tb ", "", "é\u{A0}\u{2028}" }, load(bytes))
      end
    end
  end)

  it("tells no line from an empty one", function()
    assert.same({}, load(""))
    assert.same({}, load("\u{FEFF}"))
    assert.same({ "" }, load("\n"))
  end)

  it("sees a CRLF that two blocks share as one ending", function()
    for size = 2 ^ 16 - 2, 2 ^ 16 + 1 do
      assert.same({ ("a"):rep(size), "b" }, load(("a"):rep(size) .. "\r\nb"))
    end
  end)

  it("saves Strings, a list or a Vocab", function()
    for _, value in ipairs({ T.strings({ "", "é" }), { "", "é" }, T.vocab({ "é", "" }) }) do
      T.save(path("x.lines"), value)
      assert.equal("\né\n", support.read_file(path("x.lines")))
    end
  end)

  it("keeps a first string that starts like a byte-order mark", function()
    T.save(path("x.lines"), { "\u{FEFF}a", "\u{FEFF}" })
    assert.same({ "\u{FEFF}a", "\u{FEFF}" }, T.load(path("x.lines")):to_table())
  end)

  it("names the line that is not UTF-8", function()
    for bytes, line in pairs({ ["a\ncaf\xE9"] = 2, ["a\0b\0"] = 1, ["\xFF\xFEa"] = 1 }) do
      local file = support.write_file(path("x.lines"), bytes)
      assert.refuses(function()
        T.load(file)
      end, "x.lines:" .. line, "UTF-8")
    end
  end)

  it("refuses to save a string that is no line", function()
    for _, text in ipairs({ "a\nb", "a\r", "\0" }) do
      assert.refuses(function()
        T.save(path("x.lines"), { "good", text })
      end, "string 1", "safetensors")
    end
    assert.is_nil((io.open(path("x.lines"))))
  end)

  support.with_data("sequences/ml-latest-small_ratings.csv", function(file)
    it("gives the header and a line a row", function()
      local lines = T.load(file, { format = "lines" })
      assert.same({ 100837, "userId,movieId,rating,timestamp" }, { #lines, lines[0] })
    end)
  end)
end)
