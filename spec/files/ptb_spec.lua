local T = require("tensorops")
local support = require("spec.support")
local text_format = require("spec.support.formats")

describe("ptb", function()
  local file = text_format("trees.ptb")
  local load, path = file.load, file.path

  local function columns(trees)
    return { trees.forest:parents():to_table(), trees.label:to_table(), trees.word:to_table() }
  end

  local TWO_TREES = {
    { -1, 0, 1, 1, 0, -1 },
    { "S", "NP", "DT", "NN", "VP", "X" },
    { "", "", "the", "café", "opens", "alone" },
  }

  support.each_device(function(device)
    it("gives a node a bracket, in preorder", function()
      local trees = load("(S (NP (DT the) (NN café)) (VP opens))\n(X alone)\n", device)
      assert.same({ 2, device }, { #trees.forest, trees.forest.device })
      assert.same(TWO_TREES, columns(trees))
    end)

    it("writes a tree a line", function()
      local text = "(S (NP (DT the) (NN café)) (VP opens))\n( (X alone) (Y))\n"
      assert.equal(text, file.save(load(text, device)))
    end)

    it("writes any numbering of the nodes, and a forest alone", function()
      local forest = T.tree.from_edges({ { 2, 1 }, { 2, 0 } }, { nodes = 4 }):to(device)
      local label = { "a", "b", "c", "d" }
      assert.equal("(c (b) (a))\n(d)\n", file.save({ forest = forest, label = label }))
      assert.equal("( ( ) ( ))\n( )\n", file.save(forest))
    end)

    it("reads and writes a chain a million deep", function()
      local text = ("(a "):rep(1e6) .. "end" .. (")"):rep(1e6) .. "\n"
      local trees = load(text, device)
      assert.is_true(text == file.save(trees))
      assert.same({ 1, 1e6 }, { #trees.forest, trees.forest.nodes })
      assert.same({ 999999, "end" }, { trees.forest:depths()[999999], trees.word[999999] })
    end)

    it("gives no trees for a file with none", function()
      for _, text in ipairs({ "", "\n \r\n", "\u{FEFF}" }) do
        assert.same({ {}, {}, {} }, columns(load(text, device)))
        assert.equal("", file.save(load(text, device)))
      end
    end)
  end)

  for layout, text in pairs({
    ["no spaces or line ends"] = "(S(NP(DT the)(NN café))(VP opens))(X alone)",
    ["many lines"] = "\n(\nS\n\t(NP (DT the )\n  (NN\n café)\n)\v(VP\fopens)) \n\n\n( X  alone )",
    ["a BOM and CRLF"] = "\u{FEFF}(S (NP (DT the)\r\n(NN café)) (VP opens))\r\n(X alone)\r\n",
    ["a notice and comments"] = "*x*x*x*\n*x* Copyright (C) *x*\n;; (one\n"
      .. "(S (NP (DT the) (NN café)) (VP opens))\n # two)\n% three\n(X alone)",
    ["CR alone"] = "(S (NP (DT the) (NN café)) (VP opens))\r(X alone)\r",
  }) do
    it("reads the same trees with " .. layout, function()
      assert.same(TWO_TREES, columns(load(text)))
    end)
  end

  it("keeps brackets without a label or a word, as in .mrg files", function()
    local trees = T.load(support.write_file(path("wsj.MRG"), "( (S (-NONE- *T*-1) (NP)) )\n(())"))
    local labels, words = { "", "S", "-NONE-", "NP", "", "" }, { "", "", "*T*-1", "", "", "" }
    assert.same({ { -1, 0, 1, 1, -1, 4 }, labels, words }, columns(trees))
  end)

  it("reads back a node with nothing in it, under a label", function()
    local trees = { forest = T.tree.from_parents({ -1, 0 }), label = { "A", "" } }
    assert.same({ { -1, 0 }, { "A", "" }, { "", "" } }, columns(file.round_trip(trees)))
  end)

  it("sees no comment inside a tree", function()
    assert.same({ "", "#", ";" }, load("(S (#\n#) (:\n;))").word:to_table())
  end)

  it("separates only at ASCII white space", function()
    local word = "8\u{A0}1\\/2\u{85}\u{2003}à"
    assert.same({ word }, load("(2 " .. word .. ")").word:to_table())
  end)

  it("reads back random trees that span many buffers", function()
    local random, text, open = support.random(3), {}, { -1 }
    local parents, labels, words = {}, {}, {}
    for node = 1, 30000 do
      parents[node], labels[node] = open[#open], "L" .. random:integer(0, 99)
      words[node] = random:fraction() < 0.5 and ("é"):rep(random:integer(1, 9)) or ""
      open[#open + 1] = node - 1
      local closed = words[node] == "" and 0 or random:integer(1, math.min(3, #open - 1))
      for _ = 1, closed do
        open[#open] = nil
      end
      local space = random:pick({ " ", "\n", "\r\n" })
      text[node] = "(" .. labels[node] .. space .. words[node] .. (")"):rep(closed)
    end
    local trees = load(table.concat(text) .. (")"):rep(#open - 1))
    assert.same({ parents, labels, words }, columns(trees))
    assert.same({ parents, labels, words }, columns(file.round_trip(trees)))
  end)

  file.refuses_to_load({
    ["a missing bracket"] = { "(A a)\n(B (C c)\n(D d)\n", 3, '1 more ")"', "line 2" },
    ["a bracket too many"] = { "(A a)\r\n\r\n(B b))", 3, "closes nothing" },
    ["text between trees"] = { "(A a)\rtitle\27 (B b)", 2, 'expected "("', [["title\x1B"]] },
    ["a mark after a tree"] = { "(A a); (B b)", 1, 'expected "("', '";"' },
    ["two words in a bracket"] = { "(NP the dog)", 1, '"the"', '"dog"' },
    ["a word after a child"] = { "(NP (DT the)\ndog)", 2, '"dog"' },
    ["a child after a word"] = { "(NP the (NN dog))", 1, 'expected ")"', '"the"' },
    ["brackets as words"] = { "(S (-LRB- () (N a) (-RRB- )))", 1, '"()"', "-LRB-" },
    ["Latin-1"] = { "(A a)\n(B caf\xE9)", 2, "UTF-8", "0xE9" },
    ["UTF-16"] = { "(\0A\0 \0a\0)\0", 1, "UTF-8", "0x00" },
  })

  local function pair(columns_given)
    return function()
      columns_given.forest = T.tree.from_parents({ -1, 0 })
      return columns_given
    end
  end

  file.refuses_to_save({
    ["a bracket"] = { pair({ label = { "S", "(" } }), "node 1", "-LRB-" },
    ["a space"] = { pair({ label = { "S", "N" }, word = { "", "a b" } }), '"a b"', "node 1" },
    ["an inner word"] = { pair({ label = { "S", "N" }, word = { "a", "b" } }), "node 0", "leaves" },
    ["a word without a label"] = { pair({ word = { "", "b" } }), "node 1", "no label" },
    ["too few labels"] = { pair({ label = { "S" } }), "label has 1", "2 nodes" },
    ["a field that it would drop"] = { pair({ labels = { "S", "N" } }), '"labels"', '"label"' },
  })

  for name, facts in pairs({
    sst_train = { trees = 8544, nodes = 318582, leaves = 163563, depth = 29, no_break_spaces = 3 },
    sst_dev = { trees = 1101, nodes = 41447, leaves = 21274, depth = 27, no_break_spaces = 0 },
  }) do
    support.with_data("trees/" .. name .. ".txt", function(source)
      it("has the treebank's known counts", function()
        local trees = T.load(source, { format = "ptb" })
        local leaves = trees.word:compress(trees.forest:is_leaf())
        assert.same(facts, {
          trees = #trees.forest,
          nodes = trees.forest.nodes,
          leaves = #leaves,
          depth = #trees.forest:depths():bincount() - 1,
          no_break_spaces = #leaves:split("\u{A0}") - #leaves,
        })
        assert.equal(5, #T.vocab(trees.label, { specials = { "0", "1", "2", "3", "4" } }))
      end)

      it("writes the treebank back byte for byte", function()
        assert.is_true(support.read_file(source) == file.save(T.load(source, { format = "ptb" })))
      end)
    end)
  end
end)
