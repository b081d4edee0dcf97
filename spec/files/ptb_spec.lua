local T = require("tensorops")
local support = require("spec.support")

describe("ptb", function()
  local path = support.temp_folder()

  local function load(text, device)
    return T.load(support.write_file(path("trees.ptb"), text), { device = device })
  end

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

    it("reads a chain a million deep", function()
      local trees = load(("(a "):rep(1e6) .. "end" .. (")"):rep(1e6), device)
      assert.same({ 1, 1e6 }, { #trees.forest, trees.forest.nodes })
      assert.same({ 999999, "end" }, { trees.forest:depths()[999999], trees.word[999999] })
    end)

    it("gives no trees for a file with none", function()
      for _, text in ipairs({ "", "\n \r\n", "\u{FEFF}" }) do
        assert.same({ {}, {}, {} }, columns(load(text, device)))
      end
    end)
  end)

  for layout, text in pairs({
    ["no spaces or line ends"] = "(S(NP(DT the)(NN café))(VP opens))(X alone)",
    ["many lines"] = "\n(\nS\n\t(NP (DT the )\n  (NN\n café)\n)\v(VP\fopens)) \n\n\n( X  alone )",
    ["a BOM and CRLF"] = "\u{FEFF}(S (NP (DT the)\r\n(NN café)) (VP opens))\r\n(X alone)\r\n",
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
  end)

  for fault, case in pairs({
    ["a missing bracket"] = { "(A a)\n(B (C c)\n(D d)\n", ":3:", '1 more ")"', "line 2" },
    ["a bracket too many"] = { "(A a)\r\n\r\n(B b))", ":3:", "closes nothing" },
    ["text between trees"] = { "(A a)\rtitle\27 (B b)", ":2:", 'expected "("', [["title\x1B"]] },
    ["two words in a bracket"] = { "(NP the dog)", ":1:", '"the"', '"dog"' },
    ["a word after a child"] = { "(NP (DT the)\ndog)", ":2:", '"dog"' },
    ["a child after a word"] = { "(NP the (NN dog))", ":1:", 'expected ")"', '"the"' },
    ["Latin-1"] = { "(A a)\n(B caf\xE9)", ":2:", "UTF-8", "0xE9" },
    ["UTF-16"] = { "(\0A\0 \0a\0)\0", ":1:", "UTF-8", "0x00" },
  }) do
    it("names the file, the line and the cause for " .. fault, function()
      local file = support.write_file(path("trees.ptb"), case[1])
      assert.refuses(function()
        T.load(file)
      end, "trees.ptb" .. case[2], unpack(case, 3))
    end)
  end

  for name, facts in pairs({
    sst_train = { trees = 8544, nodes = 318582, leaves = 163563, depth = 29, no_break_spaces = 3 },
    sst_dev = { trees = 1101, nodes = 41447, leaves = 21274, depth = 27, no_break_spaces = 0 },
  }) do
    support.with_data("trees/" .. name .. ".txt", function(file)
      it("has the treebank's known counts", function()
        local trees = T.load(file, { format = "ptb" })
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
    end)
  end
end)
