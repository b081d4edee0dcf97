local T = require("tensorops")
local forests = require("spec.support.trees")
local support = require("spec.support")
local text_format = require("spec.support.formats")

describe("conllu", function()
  local file = text_format("trees.conllu")

  local function columns(trees)
    local result = { parents = trees.forest:parents():to_table() }
    for _, name in ipairs({ "form", "lemma", "upos", "deprel" }) do
      result[name] = trees[name]:to_table()
    end
    return result
  end

  local function tabbed(text)
    return (text:gsub("|", "\t"))
  end

  local function word(id, head)
    return tabbed(("%s|w|w|X|_|_|%s|dep|_|_\n"):format(id, head))
  end

  local TEXT = tabbed([[
# text = Al café
1-2|Al|_|_|_|_|_|_|_|_
1|A|a|ADP|_|_|3|case|_|_
2|el|el|DET|DA|Number=Sing|3|det|3:det|_
2.1|va|ir|VERB|_|_|_|_|0:root|_
3|café|café|NOUN|_|_|0|root|_|SpaceAfter=No

1|#|#|SYM|_|_|0|root|_|_
2|_|_|PUNCT|_|_|1|punct|_|_

]])
  local COLUMNS = {
    parents = { 2, 2, -1, -1, 3 },
    form = { "A", "el", "café", "#", "_" },
    lemma = { "a", "el", "café", "#", "_" },
    upos = { "ADP", "DET", "NOUN", "SYM", "PUNCT" },
    deprel = { "case", "det", "root", "root", "punct" },
  }

  support.each_device(function(device)
    it("gives a node a word, without ranges and empty nodes", function()
      local trees = file.load(TEXT, device)
      assert.same({ 2, device }, { #trees.forest, trees.forest.device })
      assert.same(COLUMNS, columns(trees))
    end)

    it("writes each tree's nodes as a sentence, with _ for what is not given", function()
      local forest = T.tree.from_parents({ 2, -1, -1, 1 }):to(device)
      local expected = tabbed([[
1|b|_|_|_|_|0|_|_|_
2|d|_|_|_|_|1|_|_|_

1|a|_|_|_|_|2|_|_|_
2|c|_|_|_|_|0|_|_|_

]])
      assert.equal(expected, file.save({ forest = forest, form = { "a", "b", "c", "d" } }))
    end)

    it("reads and writes a sentence 200,000 words deep", function()
      local parents = T.concat({ T.arange(1, 2e5), T.tensor({ -1 }, "int64") })
      local trees = file.round_trip(T.tree.from_parents(parents:to(device)), device)
      assert.same_bits(parents, trees.forest:parents():astype("int64"))
    end)

    it("gives no trees for a file with none", function()
      local trees = file.load("# newdoc\n\n", device)
      assert.same({ 0, 0, "" }, { #trees.forest, #trees.form, file.save(trees) })
    end)

    it("reads back random trees", function()
      local random = support.random(5)
      local given = { parents = forests.random_parents(random, 5000) }
      local value = { forest = T.tree.from_parents(given.parents):to(device) }
      for _, name in ipairs({ "form", "lemma", "upos", "deprel" }) do
        given[name] = forests.random_texts(random, 5000, { "a", " ", "#", "_", "é", "1", '"' })
        value[name] = given[name]
      end
      assert.same(given, columns(file.round_trip(value, device)))
    end)
  end)

  for layout, text in pairs({
    ["a BOM and CRLF"] = "\u{FEFF}" .. TEXT:gsub("\n", "\r\n"),
    ["no last line ends"] = TEXT:sub(1, -3),
    ["more blank lines"] = "\n" .. TEXT:gsub("\n\n", "\n \t\n\n"),
    ["tabs at the ends of lines"] = TEXT:gsub("\n", "\t\t\n") .. "",
    ["spaces for tabs"] = TEXT:gsub("\t", "   ") .. "",
  }) do
    it("reads the same trees with " .. layout, function()
      assert.same(COLUMNS, columns(file.load(text)))
    end)
  end

  it("keeps spaces within a word", function()
    local trees = file.load(tabbed("1|10 000|10\u{A0}000|NUM|_|_|0|root|_|_\n"))
    assert.same({ "10 000", "10\u{A0}000" }, { trees.form[0], trees.lemma[0] })
  end)

  it("takes the fields that CoNLL-U Plus names", function()
    local text = tabbed("# global.columns = ID HEAD MY:TAG FORM\n1|2|x|a\n2|0|y|b\n")
    local trees = columns(T.load(support.write_file(file.path("plus.conllup"), text)))
    assert.same(
      { { 1, -1 }, { "a", "b" }, { "_", "_" } },
      { trees.parents, trees.form, trees.upos }
    )
  end)

  it("gives a tree for each root of a sentence", function()
    assert.same({ -1, -1 }, columns(file.load(word(1, 0) .. word(2, 0))).parents)
  end)

  file.refuses_to_load({
    ["a cut line"] = { word(1, 0) .. tabbed("2|a|a"), 2, "expected 10 fields", "found 3" },
    ["a field too many"] = { tabbed("1|a|a|X|_|_|0|root|_|_|x"), 1, "10 fields", "found 11" },
    ["a missing word"] = { word(1, 0) .. word(3, 1), 2, "expected the ID 2", '"3"' },
    ["no blank line"] = { word(1, 0) .. word(1, 0), 2, "a blank line" },
    ["a sentence not parsed"] = { word(1, "_"), 1, "HEAD", "not parsed" },
    ["a negative head"] = { word(1, -1), 1, "HEAD", '"-1"' },
    ["a head past the end"] = { "\n" .. word(1, 0) .. word(2, 7), 3, "line 2", "the HEAD 7" },
    ["a cycle"] = { word(1, 0) .. word(2, 3) .. word(3, 2) .. "\n", 4, "word 2", "cycle" },
    ["no HEAD among the fields"] = { "# global.columns = ID FORM\n", 1, "HEAD" },
    ["Latin-1"] = { word(1, 0) .. "# caf\xE9\n", 2, "UTF-8", "0xE9" },
  })

  local function with_form(form)
    return function()
      return { forest = T.tree.from_parents({ -1 }), form = { form } }
    end
  end

  file.refuses_to_save({
    ["a tab"] = { with_form("a\tb"), "form", "node 0", "tabs" },
    ["an empty text"] = { with_form(""), "form", "node 0", "empty" },
    ["siblings out of order"] = {
      function()
        return T.tree.from_edges({ { 0, 2 }, { 0, 1 } })
      end,
      "node 2",
      "sibling 1",
    },
  })

  support.with_data("trees/en_ewt-ud-dev.conllu", function(source)
    support.each_device(function(device)
      it("has the treebank's known counts, and survives a save", function()
        local trees = T.load(source, { device = device })
        local facts = forests.facts(trees.forest)
        assert.same({ 2001, 25147, 10 }, { facts.trees, facts.nodes, facts.depth })
        assert.equal(75, #trees.forest:sizes():bincount() - 1)
        assert.same(columns(trees), columns(file.round_trip(trees)))
      end)
    end)
  end)
end)
