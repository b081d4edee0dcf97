local T = require("tensorops")
local plain = require("spec.support.tables").plain
local support = require("spec.support")

describe("loading csv", function()
  local path = support.temp_folder()

  local function load(text, options)
    return plain(T.load(support.write_file(path("t.csv"), text), options))
  end

  local function refuses(text, options, ...)
    local file = support.write_file(path("t.csv"), text)
    assert.refuses(function()
      T.load(file, options)
    end, ...)
  end

  -- More rows than are looked at beforehand.
  local MANY = 12000

  support.each_device(function(device)
    it("gives int64, else float64, else Strings, and the names in order", function()
      local file = support.write_file(path("t.csv"), "z,a,m\n1,2.5,x\n-2,,y\n+3,1e3,\n")
      local columns, names = T.load(file, { device = device })
      assert.same({ device, device }, { columns.z.device, columns.a.device })
      assert.same({
        { "z", "int64", { 1, -2, 3 } },
        { "a", "float64", { 2.5, "NaN", 1000 } },
        { "m", "Strings", { "x", "y", "" } },
      }, plain(columns, names))
    end)
  end)

  it("reads quoted cells, and keeps the spaces only inside quotes", function()
    local text = 'a,b\n"x, ""y""", " z "\n"two\r\nlines",5" disk\n'
    assert.same({
      { "a", "Strings", { 'x, "y"', "two\r\nlines" } },
      { "b", "Strings", { " z ", '5" disk' } },
    }, load(text))
  end)

  it("gives empty columns for a header alone", function()
    assert.same({ { "a", "int64", {} }, { "b", "int64", {} } }, load("a,b\n"))
  end)

  it("names the column of row names that pandas and R write", function()
    assert.same({ { "column1", "int64", { 0 } }, { "a", "int64", { 7 } } }, load(",a\n0,7\n"))
  end)

  it("takes the usual words for a missing number, and keeps them among text", function()
    assert.same({
      { "x", "float64", { 1, "NaN", "NaN", "NaN", -math.huge } },
      { "s", "Strings", { "de", "NA", "fr", "null", "it" } },
    }, load("x,s\n1,de\nNA,NA\n#N/A,fr\nnan,null\n-Inf,it\n"))
  end)

  describe("types", function()
    it("keep every digit of int64", function()
      local ids = { "9007199254740993LL", "9223372036854775807LL", "-9223372036854775807LL" }
      local text = "id\n" .. table.concat(ids, "\n"):gsub("LL", "")
      assert.same({ { "id", "int64", ids } }, load(text))
      assert.same({ { "id", "int64", { -2 ^ 63 } } }, load("id\n-9223372036854775808"))
    end)

    it("widen for a fraction or a gap late in the file", function()
      local columns = load("a,b\n" .. ("1,2\n"):rep(MANY) .. "1.5,\n3,4\n")
      assert.same({ "float64", 1, 1.5, 3 }, { columns[1][2], unpack(columns[1][3], MANY) })
      assert.same({ "float64", 2, "NaN", 4 }, { columns[2][2], unpack(columns[2][3], MANY) })
    end)

    it("follow the first value of a column that starts blank", function()
      local columns = load("a,b,c\n" .. ("1,,\n"):rep(MANY) .. "1,2,x\n")
      assert.same({ "float64", "NaN", 2 }, { columns[2][2], unpack(columns[2][3], MANY) })
      assert.same({ "Strings", "", "x" }, { columns[3][2], unpack(columns[3][3], MANY) })
    end)

    it("name the line of a word among numbers, in a column that starts blank", function()
      local text = "a,b\n" .. ("1,\n"):rep(MANY) .. "1,2\n1,x\n" .. ("1,2\n"):rep(MANY)
      refuses(text, nil, ("t.csv:%d:"):format(MANY + 3), '"x"')
    end)

    it("leave a few numbers among words as text", function()
      local titles = { "Alien", "1984", "Heat" }
      assert.same({ { "t", "Strings", titles } }, load("t\n" .. table.concat(titles, "\n")))
    end)

    for _, before in ipairs({ 2, MANY }) do
      local head, line = "id,n\n" .. ("1,1\n"):rep(before), (":%d:"):format(before + 2)

      it("never turn numbers into text, after rows: " .. before, function()
        local text = head .. "l0,1\n"
        refuses(text, nil, "t.csv" .. line, '"l0"', 'dtypes = { ["id"] = "string" }')
        assert.equal("l0", load(text, { dtypes = { id = "string" } })[1][3][before + 1])
      end)

      it("never round a long id, after rows: " .. before, function()
        local long = "9007199254740993"
        refuses(head .. long .. ",1\n,1\n", nil, long, '"string"', '"float64"')
        refuses(head .. "0.5,1\n" .. long .. ",1\n1,1\n1,1\n", nil, long, '"string"')
        refuses(head .. "9223372036854775808,1\n", nil, line, "too large for int64")
        local rounded = load(head .. long .. ",1\n,1\n", { dtypes = { id = "float64" } })
        assert.equal(2 ^ 53, rounded[1][3][before + 1])
      end)
    end

    it("never pass numbers that follow a long run of one word for text", function()
      local text = "x\n" .. ("?\n"):rep(MANY) .. "1\n2\n"
      refuses(text, nil, "t.csv:2:", '"?"', "missing")
      assert.same({ "NaN", 1, 2 }, { unpack(load(text, { missing = "?" })[1][3], MANY) })
    end)
  end)

  describe("the option", function()
    it("columns chooses and orders, and leaves the rest unjudged", function()
      local columns = load("a,b,b,c\n1,2,2,3\n4,?,?,6\n", { columns = { "c", "a" } })
      assert.same({ { "c", "int64", { 3, 6 } }, { "a", "int64", { 1, 4 } } }, columns)
      refuses("a,b\n1,2\n", { columns = { "c" } }, '"c"', '"a", "b"')
      refuses("a,b\n1,2\n", { columns = { "a", "a" } }, "twice")
    end)

    it("dtypes takes a type by name, or one for all", function()
      local dtypes = { zip = "string", n = "int8", x = "float16", ok = "bool" }
      assert.same({
        { "zip", "Strings", { "007", "010" } },
        { "n", "int8", { -128, 3 } },
        { "x", "float16", { 0.5, "NaN" } },
        { "ok", "bool", { true, false } },
      }, load("zip,n,x,ok\n007,-128,0.5,TRUE\n010,3.0,,0\n", { dtypes = dtypes }))
      assert.same({ { "a", "float32", { 1 } } }, load("a\n1\n", { dtypes = "float32" }))
      refuses("a\n1\n", { dtypes = { b = "int8" } }, '"b"', '"a"')
      refuses("a\n1\n", { dtypes = "complex64" }, "complex64")
    end)

    it("dtypes never saturates or truncates", function()
      for cell, dtype in pairs({
        ["128"] = "int8",
        ["-1"] = "uint8",
        ["2147483648"] = "int32",
        ["1.5"] = "int64",
        ["2"] = "bool",
        ["1e+39"] = "float32",
        ["1e999"] = "float64",
      }) do
        local text = "a\n" .. ("1\n"):rep(50) .. cell .. "\n1\n1\n"
        refuses(text, { dtypes = dtype }, "t.csv:52:", cell, dtype)
      end
      refuses("a,b\n1,\n", { dtypes = "int32" }, "t.csv:2:", "a missing value")
    end)

    it("separator takes any string", function()
      local expected = { { "a", "int64", { 1, 3 } }, { "b", "Strings", { "x:y", "p,q" } } }
      for _, separator in ipairs({ "::", "|", "\t", "→", " | ", " ", "<sep>" }) do
        local text = ("a_b\n1_x:y\n3_p,q\n"):gsub("_", separator)
        assert.same(expected, load(text, { separator = separator }))
      end
      refuses("a\n", { separator = '"' }, "separator")
      refuses("a\n", { separator = "" }, "separator")
    end)

    it("header is false, true or the names", function()
      local numbered = { { "column1", "int64", { 1, 3 } }, { "column2", "int64", { 2, 4 } } }
      assert.same(numbered, load("1,2\n3,4\n", { header = false }))
      assert.same({ "2", "int64", { 4 } }, load("1,2\n3,4\n", { header = true })[2])
      assert.same({ "y", "int64", { 2, 4 } }, load("1::2\n3::4\n", { header = { "x", "y" } })[2])
      refuses("1,2\n", { header = { "x", "y", "z" } }, "t.csv:1:", "2 cells", 3)
    end)

    it("skip counts lines, whatever they hold", function()
      assert.same({ { "a", "int64", { 1 } } }, load('x,"y\n\r\na\n1\n', { skip = 2 }))
      refuses("a\n1\n", { skip = 5 }, "nothing after the lines to skip")
    end)

    it("decimal reads quoted commas between commas", function()
      assert.same({ "b", "float64", { 1.5 } }, load('a,b\n1,"1,5"\n', { decimal = "," })[2])
      assert.same({ { "a", "float64", { 1.5, 2 } } }, load("a\n1,5\n2\n", { decimal = "," }))
      refuses("a\n1\n", { decimal = ";" }, "decimal", '";"')
    end)

    it("thousands takes off the marks between groups of three", function()
      local expected = { { "n", "int64", { 1234567, 12 } }, { "x", "float64", { -1000.5, 2 } } }
      for mark, row in pairs({
        [","] = "1,234,567;-1,000.5",
        ["."] = "1.234.567;-1.000,5",
        [" "] = "1\u{A0}234 567;-1\u{202F}000,5",
        ["'"] = "1'234’567;-1'000.5",
      }) do
        local text = "n;x\n" .. row .. "\n12;2\n"
        refuses(text, nil, "t.csv:2:", ('thousands = "%s"'):format(mark))
        assert.same(expected, load(text, { thousands = mark }))
      end
      refuses("n;x\n1,23;1\n", { thousands = "," }, '"1,23"')
      refuses("n\n1\n", { thousands = ",", decimal = "," }, "thousands", "decimal")
    end)

    it("missing lists further spellings, which may be numbers", function()
      local columns =
        load("x\n" .. ("1\n"):rep(50) .. "-999\n?\n2\n", { missing = { "?", "-999" } })
      assert.same({ 1, "NaN", "NaN", 2 }, { unpack(columns[1][3], 50) })
    end)

    it("encoding takes iconv's names", function()
      local expected = { { "é", "Strings", { "€5 à" } } }
      assert.same(expected, load("\xE9\n\x805 \xE0", { encoding = "windows-1252" }))
      assert.same(expected, load("\xFF\xFE\xE9\0\n\0\xAC\x205\0 \0\xE0\0", { encoding = "UTF-16" }))
      assert.same({ { "a", "Strings", { "xa" } } }, load("a\nxa", { encoding = "CP1258" }))
      refuses("a\nb\n\x81\n", { encoding = "windows-1252" }, "t.csv:3:", "encoding")
      refuses("a\n", { encoding = "klingon" }, '"klingon"')
    end)

    it("quotes = false makes a quotation mark a character", function()
      local text = 'a\tb\n"x\t1\n"y" z\t2\n'
      refuses(text, { format = "tsv" }, "t.csv:2:", "quotes = false")
      assert.same({ '"x', '"y" z' }, load(text, { format = "tsv", quotes = false })[1][3])
    end)
  end)

  for fault, case in pairs({
    ["an empty file"] = { "", ":", "an empty file" },
    ["a short row"] = { "a,b\n1,2\n3,4\n5\n", ":4:", "1 cell", 2 },
    ["a long row"] = { 'a,b\n"x\n\ny",2\r\n\r\nz,4\nz,4,5\n', ":7:", "3 cells", "quotes" },
    ["a quote left open"] = { 'a,b\nx,1\n"y,2\nz,3\n', ":3:", "close the cell" },
    ["text after a quote"] = { 'a,b\nx,1\n"y"z,2\n', ":3:", '"z,2"' },
    ["a name used twice"] = { "a,a\n1,2\n", ":1:", '"a"', "header" },
    ["a column with no name"] = { "a,,c\n1,2,3\n", ":2:", "column 2" },
    ["Latin-1"] = { "a\nx\ncaf\xE9\n", ":3:", "0xE9", "encoding" },
    ["a late bad byte"] = { "a\n" .. ("é\n"):rep(MANY) .. '"\xC3"\nx\n', ":12002:", "0xC3" },
    ["a late zero"] = { "a\n" .. ("x\n"):rep(MANY) .. "x\0\nx\n", ":12002:", "0x00" },
    ["UTF-16"] = { "\xFF\xFEa\0\n\0", ":1:", "UTF-16" },
    ["a control code"] = { "a\n1\n\27[2J\n", ":3:", [["\x1B[2J"]] },
  }) do
    it("names the file, the line and the cause for " .. fault, function()
      refuses(case[1], nil, "t.csv" .. case[2], unpack(case, 3))
    end)
  end

  it("refuses a row of too many cells", function()
    refuses(("a,"):rep(2 ^ 20 + 1), { separator = "," }, "t.csv:1:", "limit of 1048576")
  end)

  it("refuses a row past the limit of its size", function()
    local file = support.write_file(path("t.csv"), 'a,b\n1,2\n3,"')
    assert.equal(0, os.execute("truncate -s 2G " .. support.shell_quote(file)))
    assert.refuses(function()
      T.load(file, { separator = "," })
    end, "t.csv:3:", "256 MiB")
  end)

  support.with_data("sequences/ml-latest-small_ratings.csv", function(file)
    it("has MovieLens's known counts", function()
      local columns, names = T.load(file)
      assert.same({ "userId", "movieId", "rating", "timestamp" }, names)
      local function count_each(ids)
        local counts = ids:bincount()
        counts = counts:compress(counts):to_table()
        table.sort(counts)
        return counts
      end
      local by_user = count_each(columns.userId)
      assert.same(
        { 100836, 610, 9724, 20, 2698 },
        { #columns.rating, #by_user, #count_each(columns.movieId), by_user[1], by_user[#by_user] }
      )
      assert.same({ "float64", "int64" }, { columns.rating.dtype, columns.timestamp.dtype })
    end)
  end)
end)
