local T = require("tensorops")
local support = require("spec.support")
local text_format = require("spec.support.formats")

describe("edges", function()
  local file = text_format("graph.edges")

  local function columns(edges)
    local values = edges.values and edges.values:to_table()
    return { edges.rows:to_table(), edges.cols:to_table(), values }
  end

  support.each_device(function(device, tensor)
    it("gives the ids as they are written, in the order of the file", function()
      local edges = file.load("7 0\n1 2\n7 0\n", device)
      assert.same({ { 7, 1, 7 }, { 0, 2, 0 } }, columns(edges))
      assert.same({ "int64", device }, { edges.rows.dtype, edges.cols.device })
    end)

    it("gives int64 values, unless one is not an integer", function()
      local whole = file.load("0 1 -2\n1 0 9007199254740993\n", device).values
      assert.same_bits(tensor({ -2, 9007199254740993LL }, "int64"), whole)
      local mixed = file.load("0 1 -2\n1 0 0.5\n", device).values
      assert.same_bits(tensor({ -2, 0.5 }), mixed)
      local large = file.load("0 1 9007199254740992\n1 0 1e20\n0 0 9007199254740992", device).values
      assert.same_bits(tensor({ 2 ^ 53, 1e20, 2 ^ 53 }), large)
      assert.same({ device, device }, { whole.device, mixed.device })
    end)

    it("writes vectors, lists and a Sparse", function()
      local rows = tensor({ 3, 9223372036854775807LL }, "int64")
      assert.equal("3 0\n9223372036854775807 1\n", file.save({ rows = rows, cols = { 0, 1 } }))
      local matrix = tensor({ { 0, 0.5 }, { 2, 0 } })
      assert.equal("0 1 0.5\n1 0 2.0\n", file.save(matrix:to_csr()))
      assert.equal("1 0 2\n", file.save(matrix:astype("int32"):to_coo()))
    end)

    it("gives no edges for a file with none", function()
      local edges = file.load("# nothing\n", device)
      assert.same({ { {}, {} }, "" }, { columns(edges), file.save(edges) })
    end)
  end)

  for layout, text in pairs({
    ["tabs and comments"] = "# from\tto\n% caf\xE9\n0\t1\t0.5 # first\n\n12\t3\t2%last",
    ["a BOM and CRLF"] = "\u{FEFF}0 1 0.5\r\n12 3 2\r\n",
    ["CR alone"] = "0 1 0.5\r12 3 2\r",
    ["aligned columns"] = "    0     1   0.50  \n   12     3   2.00  \n",
    ["commas"] = "0,1,0.5\n12, 3, 2\n",
    ["the floats of savetxt"] = "0.000e+00 1.000e+00 5.000e-01\n1.200e+01 3.000e+00 2.000e+00\n",
    ["NetworkX's dictionaries"] = "0 1 {'weight': 0.5}\n12 3 {'weight': 2}\n",
  }) do
    it("reads the same edges with " .. layout, function()
      assert.same({ { 0, 12 }, { 1, 3 }, { 0.5, 2 } }, columns(file.load(text)))
    end)
  end

  it("gives no values for NetworkX's empty dictionaries", function()
    assert.same({ { 0, 1 }, { 1, 2 } }, columns(file.load("0 1 {}\n1 2 {}\n")))
  end)

  it("reads ids of every length, in lines of every style", function()
    local random, lines, rows, cols, values = support.random(11), {}, {}, {}, {}
    local function id()
      local text, number = "", 0LL
      for _, digit in ipairs(random:integers(random:integer(1, 18), 0, 9)) do
        text, number = text .. digit, 10 * number + digit
      end
      return text, number
    end
    for i = 1, 20000 do
      local row, col
      row, rows[i] = id()
      col, cols[i] = id()
      values[i] = random:integer(-99, 99)
      local blank = random:pick({ " ", " ", "\t", "  " })
      local ending = random:pick({ "\n", "\n", "\r\n", " \n", "\n\n", "\r", " # 1 2 3\n", "\n " })
      lines[i] = table.concat({ row, col, values[i] }, blank) .. ending
    end
    local edges = file.load(table.concat(lines))
    assert.same_bits(T.tensor(rows, "int64"), edges.rows)
    assert.same_bits(T.tensor(cols, "int64"), edges.cols)
    assert.same_bits(T.tensor(values, "int64"), edges.values)
  end)

  local MANY = ("1000 2000 3\n"):rep(5e5)

  it("turns to float64 for a fraction that comes after many blocks", function()
    local values = file.load(MANY .. "1 2 0.5\n4 5 6\n").values
    assert.same_bits(T.concat({ T.full({ 5e5 }, 3), T.tensor({ 0.5, 6 }) }), values)
  end)

  it("takes a comment that speaks of Matrix Market for a comment", function()
    assert.same({ { 0 }, { 1 } }, columns(file.load("% MatrixMarket ids less one\n0 1\n")))
  end)

  local MATRIX = " matrix coordinate real general\n2 2 1\n1 2 3\n"

  file.refuses_to_load({
    ["Matrix Market"] = { "%%MatrixMarket" .. MATRIX, false, "Matrix Market", '"mtx"' },
    ["a loose banner"] = { "\239\187\191\r\n% matrixmarket" .. MATRIX, false, '"mtx"' },
    ["a header"] = { "from to\n0 1\n", 1, '"from"', "a header needs a #" },
    ["one id"] = { "0 1\n\n2\n", 3, "a column id", "the end of the line" },
    ["a negative id"] = { "0 -1\n", 1, "a column id", '"-1"' },
    ["a fraction of an id"] = { "0.5 1\n", 1, "a row id", '"0.5"' },
    ["a vast id"] = { "9223372036854775808 1\n", 1, "a row id", "9223372036854775808" },
    ["a vast integer"] = { "0 1 9223372036854775808\n", 1, "out of range for int64" },
    ["a long integer before a fraction"] = { "0 1 9007199254740993\n0 1 0.5\n", 2, "too long" },
    ["a long integer after a fraction"] = {
      "0 1 0.5\n" .. ("0 1 -9007199254740993\n"):rep(200),
      2,
      "-9007199254740993",
    },
    ["a missing value"] = { "0 1 2\n1 2\n", 2, "value", "the end of the line" },
    ["a late value"] = { "0 1\n1 2 3\n", 2, "the first edge has no value" },
    ["a fourth column"] = { "0 1 2 3\n", 1, "csv" },
    ["a decimal comma"] = { "0 1 2,5\n", 1, "a point" },
    ["other attributes"] = { "0 1 {'color': 'red'}\n", 1, "'weight'" },
    ["UTF-16"] = { "0\0 \0001\0\n\0", 1, "UTF-8" },
    ["a fault after many blocks"] = { MANY .. "# note\n1 x 3\n" .. MANY, 500002, '"x"' },
    ["an endless line"] = { "0 1\n" .. ("1"):rep(5e6), 2, "4 MiB" },
  })

  local function given(value)
    return function()
      return value
    end
  end

  file.refuses_to_save({
    ["unequal vectors"] = { given({ rows = { 0, 1 }, cols = { 0 } }), "rows has 2", "cols has 1" },
    ["a negative id"] = { given({ rows = { 0 }, cols = { -1 } }), "cols[0]" },
    ["too few values"] = { given({ rows = { 0 }, cols = { 0 }, values = {} }), "values" },
    ["an unknown field"] = { given({ rows = {}, cols = {}, value = {} }), '"values"' },
    ["a Sparse with 3 axes"] = {
      function()
        return T.ones({ 1, 1, 1 }):to_coo()
      end,
      "2 axes",
    },
  })

  support.with_data("sparse/p2p-Gnutella25.txt", function(source)
    support.each_device(function(device)
      it("has the network's known counts, and survives a save", function()
        local edges = T.load(source, { format = "edges", device = device })
        local rows, cols, values = unpack(columns(edges))
        local loops = 0
        for i, row in ipairs(rows) do
          loops = loops + (row == cols[i] and 1 or 0)
        end
        local degrees = T.concat({ edges.rows, edges.cols }):bincount()
        local nodes = #degrees:compress(degrees)
        assert.same({ 54705, 22687, 22687, 0 }, { #rows, #degrees, nodes, loops, values })
        assert.same({ rows, cols }, columns(file.round_trip(edges)))
      end)
    end)
  end)
end)
