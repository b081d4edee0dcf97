local T = require("tensorops")
local support = require("spec.support")

describe("Vocab", function()
  local TEXT = { "b", "é", "the", "ab", "the", "a", "Z", "b", "the" }

  local function words_of(options)
    return T.vocab(TEXT, options).words:to_table()
  end

  it("ranks by falling count, and ties by bytes", function()
    local v = T.vocab(T.strings(TEXT))
    assert.equal("Vocab", T.type(v))
    assert.equal(6, #v)
    assert.equal("the", v[0])
    assert.is_nil(v.unknown)
    assert.same({ "the", "b", "Z", "a", "ab", "é" }, v.words:to_table())
    assert.equal('Vocab utf8 [6] on cpu\n["the", "b", "Z", "a", "ab", "é"]', tostring(v))
  end)

  it("puts specials first, once, however rare", function()
    assert.same(
      { "<pad>", "a", "the", "b" },
      words_of({ specials = { "<pad>", "a" }, min_count = 2 })
    )
  end)

  it("counts specials within max_size", function()
    assert.same({ "<pad>", "the", "b" }, words_of({ specials = { "<pad>" }, max_size = 3 }))
    assert.same({}, words_of({ max_size = 0 }))
    assert.equal(6, #words_of({ max_size = 100 }))
  end)

  it("gives unseen words the unknown token, adding it after the specials if need be", function()
    local v = T.vocab(TEXT, { specials = { "<unk>", "<pad>" }, unknown = "<unk>", min_count = 2 })
    assert.same({ 2, 0, 0, 1 }, v:encode({ "the", "a", "", "<pad>" }):to_table())
    v = T.vocab(TEXT, { specials = { "<pad>" }, unknown = "?", max_size = 3 })
    assert.equal("?", v.unknown)
    assert.same({ "<pad>", "?", "the" }, v.words:to_table())
    assert.same({ 1, 2 }, v:encode({ "b", "the" }):to_table())
  end)

  it("names an unseen word when there is no such token", function()
    local v = T.vocab(TEXT)
    assert.refuses(function()
      v:encode({ "the", "cat\27" })
    end, [["cat\x1B"]], 1, "unknown")
  end)

  it("decodes, and refuses an id that names no word", function()
    local v = T.vocab(TEXT)
    assert.same({ "é", "the" }, v:decode({ 5, 0 }):to_table())
    assert.same({ "b", "" }, v:decode({ 1, -1 }, { fill = "" }):to_table())
    assert.refuses(function()
      v:decode({ 6 })
    end, "decode", 6)
  end)

  it("refuses options that contradict themselves", function()
    for word, options in pairs({
      ['"a" twice'] = { specials = { "a", "b", "a" } },
      max_size = { specials = { "a" }, unknown = "b", max_size = 1 },
      min_count = { min_count = 1.5 },
      ["must be a string"] = { unknown = 0 },
      ['"specials"'] = { special = {} },
    }) do
      assert.refuses(function()
        T.vocab(TEXT, options)
      end, word)
    end
  end)

  it("outlives the strings that it was made of", function()
    local s = T.strings(TEXT)
    local v = T.vocab(s)
    s:free()
    v.words:free()
    T.strings({ ("x"):rep(16) }):free()
    assert.same({ 4, 0 }, v:encode({ "ab", "the" }):to_table())
  end)

  support.each_device(function(device)
    it("agrees with a tally in Lua", function()
      local random, text, counts, ranked = support.random(2), {}, {}, {}
      for i = 1, 20000 do
        local number = math.floor(5000 * random:fraction() ^ 3)
        local word = ("\0x"):rep(number % 11) .. (number > 0 and number or "")
        ranked[#ranked + 1] = not counts[word] and word or nil
        text[i], counts[word] = word, (counts[word] or 0) + 1
      end
      table.sort(ranked, function(a, b)
        return counts[a] > counts[b] or counts[a] == counts[b] and a < b
      end)

      local v = T.vocab(text)
      local ids = v:encode(text, { device = device })
      assert.same(ranked, v.words:to_table())
      assert.same({ "int32", device }, { ids.dtype, ids.device })
      assert.same(text, v:decode(ids:to("cpu")):to_table())
    end)
  end)
end)
