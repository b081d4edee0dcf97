local T = require("tensorops")
local forests = require("spec.support.trees")
local support = require("spec.support")
local text_format = require("spec.support.formats")

describe("newick", function()
  local file = text_format("trees.nwk")

  -- NaN equals nothing, so false stands for it.
  local function columns(trees)
    local lengths = trees.length:to_table()
    for i, length in ipairs(lengths) do
      lengths[i] = length == length and length
    end
    return { trees.forest:parents():to_table(), trees.name:to_table(), lengths }
  end

  local TEXT = "(A:0.1,(C:-3e-07,)E:5.0)root;\nalone:2.0;\n"
  local COLUMNS = {
    { -1, 0, 0, 2, 2, -1 },
    { "root", "A", "E", "C", "", "alone" },
    { false, 0.1, 5, -3e-7, false, 2 },
  }

  support.each_device(function(device, tensor)
    it("gives the nodes in preorder, with NaN for a missing length", function()
      local trees = file.load(TEXT, device)
      assert.same({ device, device }, { trees.forest.device, trees.length.device })
      assert.equal("float64", trees.length.dtype)
      assert.same(COLUMNS, columns(trees))
    end)

    it("writes a tree a line", function()
      assert.equal(TEXT, file.save(file.load(TEXT, device)))
    end)

    it(
      "writes any numbering of the nodes, lengths of any real dtype, and a forest alone",
      function()
        local forest = T.tree.from_edges({ { 2, 1 }, { 2, 0 } }, { nodes = 4 }):to(device)
        local value = { forest = forest, length = tensor({ 0, 1, 2, 3 }, "int8") }
        assert.equal("(:1.0,:0.0):2.0;\n'':3.0;\n", file.save(value))
        assert.equal("(,);\n'';\n", file.save(forest))
      end
    )

    it("reads and writes a chain a million deep", function()
      local text = ("("):rep(1e6) .. "end" .. (")"):rep(1e6) .. ";\n"
      local trees = file.load(text, device)
      assert.same({ 1e6, "end" }, { trees.forest:depths()[1e6], trees.name[1e6] })
      assert.is_true(text == file.save(trees))
    end)

    it("gives no trees for a file with none", function()
      local trees = file.load("[nothing]\n", device)
      assert.same({ { {}, {}, {} }, "" }, { columns(trees), file.save(trees) })
    end)

    it("reads back random trees, with any names and exact lengths", function()
      local random = support.random(7)
      local pieces = { "", "a", "7", " ", "\t", "'", '"', "_", "(", "]", "[", ":", ";", ",", "é" }
      local parents, lengths = forests.random_parents(random, 5000), random:reals(5000)
      local names = forests.random_texts(random, 5000, pieces)
      local forest = T.tree.from_parents(parents):to(device)
      local trees = file.round_trip({ forest = forest, name = names, length = lengths }, device)
      assert.same({ parents, names, lengths }, columns(trees))
    end)
  end)

  for layout, text in pairs({
    ["one line"] = "(A:.1,(C:-3E-7,)E:+5)root;alone:2;",
    ["spaces and line breaks"] = " (\n\tA : 0.1 ,\n( C:\n-3e-7 , ) E\n:5 )\nroot ;\n\nalone:2\n;",
    ["a BOM and CRLF"] = "\u{FEFF}" .. TEXT:gsub("\n", "\r\n"),
    ["comments"] = "[&R] (A[it's]:[&r=1]0.1[&&NHX:S=x],([a\n[b;]]C:-3e-7,[])E:5)root;alone:2;[end]",
    ["quotes"] = "('A':0.1,('C' :-3e-7,'')'E':5)'root';'alone':2;",
    ["PHYLIP's count of trees"] = "  2\n" .. TEXT,
  }) do
    it("reads the same trees with " .. layout, function()
      assert.same(COLUMNS, columns(file.load(text)))
    end)
  end

  it("keeps names as they are written, but for their quotes", function()
    local trees = file.load("('it''s (a):[b];',Homo_sapiens, Mus musculus ,5'end,é)95/100;")
    local names = { "95/100", "it's (a):[b];", "Homo_sapiens", "Mus musculus", "5'end", "é" }
    assert.same(names, trees.name:to_table())
    local quoted = "('it''s (a):[b];','Homo_sapiens','Mus musculus','5''end','é')95/100;\n"
    assert.equal(quoted, file.save(trees))
  end)

  file.refuses_to_load({
    ["a cut tree"] = { "a;\n((a,b),\nc", 3, '1 more ")"', "line 2" },
    ["no semicolon"] = { "(a,b)\n", 1, 'expected ";"' },
    ["no semicolon between trees"] = { "(a,b)\n(c,d);", 2, 'expected ";"', "(c,d)" },
    ["a bracket too many"] = { "(a,b));", 1, 'expected ";"', '");"' },
    ["a semicolon within"] = { "(a,\nb;", 2, 'expected "," or ")"' },
    ["a stray semicolon"] = { "a;;", 1, "expected a tree" },
    ["a colon in a bare name"] = { "(chr1:a,b);", 1, "a branch length", "single quotes" },
    ["no length"] = { "(a:,b);", 1, "a branch length" },
    ["two lengths"] = { "(a:1:90,b);", 1, "one length" },
    ["a vast length"] = { "(a:1e999,b);", 1, "1e999", "out of range" },
    ["an open quote"] = { "(a,'b);\n", 1, "to close the name" },
    ["double quotes"] = { '("a,b",c);', 1, "single quotes" },
    ["an open comment"] = { "a;\n[b\n(c);", 3, 'expected "]"', "line 2" },
    ["NEXUS"] = { "#NEXUS\nbegin trees;", 1, "NEXUS" },
  })

  local function pair(columns_given)
    return function()
      columns_given.forest = T.tree.from_parents({ -1, 0 })
      return columns_given
    end
  end

  file.refuses_to_save({
    ["a line break"] = { pair({ name = { "a", "b\nc" } }), "node 1", "lines" },
    ["too few lengths"] = { pair({ length = { 1 } }), "length", "2 nodes" },
  })

  -- The trees, nodes, leaves, greatest depth and most children; the lengths, and negative ones.
  for name, known in pairs({
    ["Smith_2001_angiosperms.newick"] = { 1, 110811, 55473, 90, 17, 0, 0 },
    ["compra.nhx"] = { 1, 797, 399, 23, 2, 797, 0 },
    ["horses.tree"] = { 2, 36, 20, 6, 3, 34, 4 },
  }) do
    support.with_data("trees/" .. name, function(source)
      support.each_device(function(device)
        it("has the known counts, and survives a save", function()
          local trees = T.load(source, { device = device })
          local facts, loaded = forests.facts(trees.forest), columns(trees)
          local lengths, negative = 0, 0
          for _, length in ipairs(loaded[3]) do
            lengths = lengths + (length and 1 or 0)
            negative = negative + (length and length < 0 and 1 or 0)
          end
          local found = { facts.trees, facts.nodes, facts.leaves, facts.depth, facts.children }
          found[6], found[7] = lengths, negative
          assert.same(known, found)
          assert.same(loaded, columns(file.round_trip(trees)))
        end)
      end)
    end)
  end
end)
