local T = require("tensorops")
local support = require("spec.support")

describe("Strings", function()
  local WORDS = { "the", "", "naïve", "日本語", "a\0b", "🌳" }

  it("gives back what it was given, counting from 0", function()
    local s = T.strings(WORDS)
    assert.equal("Strings", T.type(s))
    assert.equal(6, #s)
    assert.same({ "the", "", "a\0b" }, { s[0], s[1], s[4] })
    assert.same(WORDS, s:to_table())
    assert.same(WORDS, T.strings(s):to_table())
    local seen = {}
    for position, word in s:each() do
      seen[position + 1] = word
    end
    assert.same(WORDS, seen)
  end)

  it("may be empty", function()
    local s = T.strings({})
    local pieces, counts = s:split(",")
    for _, value in ipairs({ s, s:lengths(), s:take({}), s:compress({}), pieces, counts }) do
      assert.same({}, value:to_table())
    end
  end)

  it("refuses positions out of range, writes, and use after free", function()
    local s = T.strings({ "a", "b" })
    assert.refuses(function()
      local _ = s[2]
    end, 2, "count from 0")
    assert.refuses(function()
      s[0] = "c"
    end, "read-only")
    s:free()
    assert.refuses(function()
      s:lengths()
    end, "freed")
  end)

  it("refuses what is no list of strings", function()
    assert.refuses(function()
      T.strings({ "a", 7 })
    end, "list[2]", 7)
    assert.refuses(function()
      T.strings("abc")
    end, "list of strings", '"abc"')
  end)

  it("accepts the first and last character of each length", function()
    local edges =
      { "\0\x7F", "\u{80}\u{7FF}", "\u{800}\u{D7FF}\u{E000}\u{FFFF}", "\u{10000}\u{10FFFF}" }
    assert.same({ 2, 2, 4, 2 }, T.strings(edges):lengths():to_table())
  end)

  for fault, bytes in pairs({
    ["Latin-1"] = "\xE9t",
    ["a lone continuation"] = "\x80",
    ["a cut character"] = "\xE6\x97",
    ["an overlong pair"] = "\xC1\xBF",
    ["an overlong triple"] = "\xE0\x9F\xBF",
    ["an overlong quadruple"] = "\xF0\x8F\xBF\xBF",
    ["a surrogate"] = "\xED\xA0\x80",
    ["a code past U+10FFFF"] = "\xF4\x90\x80\x80",
    ["five bytes"] = "\xF8\x88\x80\x80\x80",
  }) do
    it("refuses " .. fault, function()
      assert.refuses(function()
        T.strings({ "fine", "ten bytes " .. bytes, "\xA5" })
      end, "item 2", "UTF-8", ("0x%02X"):format(bytes:byte()), 10)
    end)
  end

  it("measures in characters, or in bytes", function()
    local s = T.strings(WORDS)
    assert.equal("int64", s:lengths().dtype)
    assert.same({ 3, 0, 5, 3, 3, 1 }, s:lengths():to_table())
    assert.same({ 3, 0, 6, 9, 3, 4 }, s:lengths({ unit = "bytes" }):to_table())
  end)

  describe("take and compress", function()
    local s = T.strings({ "zero", "", "two" })

    it("take ids of any real dtype", function()
      assert.same({ "two", "zero", "", "two" }, s:take({ 2, 0, 1, 2 }):to_table())
      for _, dtype in ipairs({ "uint8", "int32", "float32" }) do
        assert.same({ "two", "zero" }, s:take(T.tensor({ 2, 0 }, dtype)):to_table())
      end
    end)

    it("fill for -1 only when asked", function()
      assert.same({ "?", "two" }, s:take({ -1, 2 }, { fill = "?" }):to_table())
      assert.refuses(function()
        s:take({ 0, -1 })
      end, -1, "fill")
    end)

    it("refuse ids that name nothing", function()
      for _, id in ipairs({ 3, -2, 0.5, 2 ^ 40 }) do
        local ids = T.tensor({ 0, id })
        assert.refuses(function()
          s:take(ids, { fill = "" })
        end, id)
      end
      assert.refuses(function()
        s:take({ { 0 }, { 1 } })
      end, "1 axis", "[2, 1]")
    end)

    it("keep what a mask of the same length marks", function()
      assert.same({ "", "two" }, s:compress({ false, true, true }):to_table())
      assert.same({ "zero", "two" }, s:compress(s:lengths()):to_table())
      assert.same({ "zero" }, s:compress(T.tensor({ 256, 0, 0 }, "int32")):to_table())
      assert.refuses(function()
        s:compress({ true, false })
      end, 2, 3)
    end)

    support.with_gpu(function(device)
      it("refuse ids and masks that are not on the CPU", function()
        local ids = T.tensor({ 0, 1, 1 }, { dtype = "int64", device = device })
        for _, method in ipairs({ "take", "compress" }) do
          assert.refuses(function()
            s[method](s, ids)
          end, "cuda", ':to("cpu")')
        end
      end)
    end)
  end)

  describe("split", function()
    local function split(list, separator)
      local pieces, counts = T.strings(list):split(separator)
      return { pieces:to_table(), counts:to_table() }
    end

    it("keeps the empty pieces around a separator", function()
      local expected = { { "a", "", "b", "", "", "", "c" }, { 3, 1, 2, 1 } }
      assert.same(expected, split({ "a||b", "", "|", "c" }, "|"))
    end)

    it("takes the separator as plain text, from the left", function()
      assert.same({ { "1", ":2", "3" }, { 3 } }, split({ "1:::2::3" }, "::"))
      assert.same({ { "ab", "c" }, { 2 } }, split({ "ab.c" }, "."))
      assert.same({ { "日", "語" }, { 2 } }, split({ "日本語" }, "本"))
    end)

    it("cuts at runs of ASCII white space by default", function()
      local expected = { { "a", "8\u{A0}1/2", "c" }, { 2, 0, 0, 1 } }
      assert.same(expected, split({ " a\t 8\u{A0}1/2\r\n", "", "  ", "c" }))
    end)

    it("gives the characters for an empty separator", function()
      assert.same({ { "a", "é", "🌳" }, { 3, 0 } }, split({ "aé🌳", "" }, ""))
    end)

    it("refuses a separator that would cut a character", function()
      local s = T.strings({ "é" })
      assert.refuses(function()
        s:split("\xA9")
      end, "separator", "UTF-8")
    end)

    it("undoes joining", function()
      local random, lines, all, counts = support.random(1), {}, {}, {}
      for i = 1, 200 do
        local fields = {}
        counts[i] = random:integer(1, 6)
        for j = 1, counts[i] do
          fields[j] = random:pick(WORDS)
          all[#all + 1] = fields[j]
        end
        lines[i] = table.concat(fields, "<>")
      end
      assert.same({ all, counts }, split(lines, "<>"))
    end)
  end)

  describe("printing", function()
    it("shows a short list whole, and the ends of a long one", function()
      assert.equal('Strings utf8 [2] on cpu\n["naïve", ""]', tostring(T.strings({ "naïve", "" })))
      local letters = T.strings({ "abcdefghijk" }):split("")
      assert.equal(
        'Strings utf8 [11] on cpu\n["a", "b", "c", ..., "i", "j", "k"]',
        tostring(letters)
      )
    end)

    it("leaves nothing to act on a terminal", function()
      local s = T.strings({ "\27[2J\r\n\0", '"\\', "\u{9B}\u{202E}\x7F" })
      local expected = [==[["\x1B[2J\r\n\x00", "\"\\", "\u{9B}\u{202E}\x7F"]]==]
      assert.equal("Strings utf8 [3] on cpu\n" .. expected, tostring(s))
    end)

    it("cuts a long string between characters", function()
      local expected = ('Strings utf8 [1] on cpu\n["%s"...]'):format(("語"):rep(14))
      assert.equal(expected, tostring(T.strings({ ("語"):rep(1000) })))
    end)
  end)
end)
