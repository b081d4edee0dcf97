local T = require("tensorops")
local plain = require("spec.support.tables").plain
local support = require("spec.support")

describe("saving csv", function()
  local path = support.temp_folder()

  local function saved(value, options, name)
    T.save(path(name or "t.csv"), value, options)
    return support.read_file(path(name or "t.csv"))
  end

  support.each_device(function(_, tensor)
    it("writes the columns by name, NaN as an empty cell, and floats as floats", function()
      local columns = {
        x = tensor({ 0.1, 0 / 0, 3 }, "float32"),
        id = tensor({ 1, -2, 9007199254740993LL }, "int64"),
        ok = tensor({ true, false, true }),
        s = T.strings({ "a,b", 'c"d', "" }),
      }
      local text = 'id,ok,s,x\n1,1,"a,b",0.1\n-2,0,"c""d",\n9007199254740993,1,"",3.0\n'
      assert.equal(text, saved(columns))
    end)

    it("writes a matrix as numbered columns", function()
      local matrix = tensor({ { 1, 2 }, { 3, 4 } }, "int32")
      assert.equal("column1,column2\n1,2\n3,4\n", saved(matrix))
      assert.equal("a,b\n1,2\n3,4\n", saved(matrix, { header = { "a", "b" } }))
      assert.equal("1\t2\n3\t4\n", saved(matrix, { header = false }, "t.tsv"))
    end)
  end)

  it("keeps a loaded table's order, unless columns gives another", function()
    local columns = T.load(support.write_file(path("in.csv"), "z,a\n1,2\n"))
    columns.b = { "new" }
    assert.equal("z,a,b\n1,2,new\n", saved(columns))
    assert.equal("b,z\nnew,1\n", saved(columns, { columns = { "b", "z" } }))
  end)

  it("takes a separator, a decimal mark and an encoding", function()
    local columns = { s = { "é:" }, x = { 1.5 } }
    assert.equal('s::x\n"é:"::1.5\n', saved(columns, { separator = "::" }))
    assert.equal("s;x\n\xE9:;1,5\n", saved(columns, { decimal = ",", encoding = "latin1" }))
  end)

  it("spells NaN where an empty row would be lost", function()
    assert.equal("a,b\nnan,nan\n1.0,\n", saved({ a = { 0 / 0, 1 }, b = { 0 / 0, 0 / 0 } }))
  end)

  -- stylua: ignore
  for _, text in ipairs({
    "=1+1", "+cmd", "-x", "@SUM(A1)", "007", "1e5", "12%", "$5", "TRUE", "1/2", "2024-01-02",
    "SEPT2", "3pm", "NA", "'007", "＝1",
  }) do
    it("keeps " .. text .. " as text in a spreadsheet, and reads it back", function()
      assert.equal(("'%s\n'%s\n"):format(text, text), saved({ [text] = { text } }))
      assert.same({ { text, "Strings", { text } } }, plain(T.load(path("t.csv"))))
      assert.equal(text .. "\n", saved({ s = { text } }, { escape = false, header = false }))
    end)
  end

  it("quotes spaces in a lone column, which would pass for two", function()
    assert.equal('"a b"\n"1 2e5"\n', saved({ ["a b"] = { "1 2e5" } }))
  end)

  it("leaves other text as it is", function()
    local words = { "May", "'tis", "a=b", "R2D2", "x@y.org" }
    assert.equal("s\n" .. table.concat(words, "\n") .. "\n", saved({ s = words }))
  end)

  it("reads back through compression, in UTF-16", function()
    local words = {}
    for i = 1, 30000 do
      words[i] = "🌳" .. ("é"):rep(i % 5)
    end
    T.save(path("t.csv.gz"), { s = words }, { encoding = "UTF-16" })
    assert.same(words, T.load(path("t.csv.gz"), { encoding = "UTF-16" }).s:to_table())
  end)

  for fault, case in pairs({
    ["unequal lengths"] = { { a = { 1 }, b = { 1, 2 } }, {}, '"b"', "2 rows" },
    ["a Ragged"] = { { a = T.ragged({ { 1 } }) }, {}, '"a"', "jsonl" },
    ["a matrix for a column"] = { { a = T.zeros({ 1, 2 }) }, {}, '"a"', "jsonl" },
    ["three axes"] = { T.zeros({ 1, 2, 3 }), {}, "rows and columns", "[1, 2, 3]" },
    ["complex numbers"] = { { a = T.zeros({ 1 }, "complex64") }, {}, "complex64" },
    ["a list of rows"] = { { { 1, 2 } }, {}, "column name" },
    ["no columns"] = { {}, {}, "columns" },
    ["a zero byte"] = { { a = { "x\0" } }, {}, "zero byte" },
    ["an unknown column"] = { { a = { 1 } }, { columns = { "b" } }, '"b"' },
    ["a separator from numbers"] = { { a = { 1 } }, { separator = "-" }, "separator" },
    ["a letter that the encoding lacks"] = { { a = { "ő" } }, { encoding = "latin1" }, '"ő"' },
  }) do
    it("refuses " .. fault .. ", and keeps the old file", function()
      local file = support.write_file(path("t.csv"), "old")
      assert.refuses(function()
        T.save(file, case[1], case[2])
      end, unpack(case, 3))
      assert.equal("old", support.read_file(file))
    end)
  end
end)
