local T = require("tensorops")
local plain = require("spec.support.tables").plain
local support = require("spec.support")

describe("csv as people save it", function()
  local path = support.temp_folder()

  local function load(text, options)
    return plain(T.load(support.write_file(path("t.csv"), text), options))
  end

  local CLEAN = {
    { "id", "int64", { 1, 20 } },
    { "name", "Strings", { "Zoë", "Ann Lee" } },
    { "score", "float64", { 4.5, -0.25 } },
  }

  for form, text in pairs({
    ["no last line end"] = "id,name,score\n1,Zoë,4.5\n20,Ann Lee,-0.25",
    ["a BOM and CRLF"] = "\u{FEFF}id,name,score\r\n1,Zoë,4.5\r\n20,Ann Lee,-0.25\r\n",
    ["CR alone"] = "id,name,score\r1,Zoë,4.5\r20,Ann Lee,-0.25\r",
    ["blank lines"] = "\n\nid,name,score\n \n1,Zoë,4.5\r\r\n20,Ann Lee,-0.25\n\n\n",
    ["rows of separators"] = ",,\nid,name,score\n1,Zoë,4.5\n,,\n20,Ann Lee,-0.25\n,,\n",
    ["quotes"] = '\u{FEFF}"id","name","score"\n"1","Zoë","4.5"\n"20","Ann Lee","-0.25"\n',
    ["spaces"] = ' id , name,score \n 1\u{A0}, "Zoë" ,\t4.5\n20 ,Ann Lee , -0.25 \n',
    ["trailing separators"] = "id,name,score,\n1,Zoë,4.5,\n20,Ann Lee,-0.25,,\n",
    ["an empty first column"] = ",id,name,score\n,1,Zoë,4.5\n,20,Ann Lee,-0.25\n",
    ["semicolons"] = "id;name;score\n1;Zoë;4.5\n20;Ann Lee;-0.25\n",
    ["tabs"] = "id\tname\tscore\n1\tZoë\t4.5\n20\tAnn Lee\t-0.25\n",
    ["bars"] = "id|name|score\n1|Zoë|4.5\n20|Ann Lee|-0.25\n",
    ["decimal commas"] = "id;name;score\n1;Zoë;4,5\n20;Ann Lee;-0,25\n",
    ["tabs and decimal commas"] = "id\tname\tscore\n1\tZoë\t4,5\n20\tAnn Lee\t-0,25\n",
    ["Excel's sep line"] = "sep=;\r\nid;name;score\r\n1;Zoë;4,5\r\n20;Ann Lee;-0,25\r\n",
    ["a typographic minus"] = "id,name,score\n1,Zoë,4.5\n20,Ann Lee,\u{2212}0.25\n",
    ["a title"] = "Scores for 2024\n\nid,name,score\n1,Zoë,4.5\n20,Ann Lee,-0.25\n",
    ["a title in a sheet"] = "Scores;;\nMay;;\n;;\nid;name;score\n1;Zoë;4,5\n20;Ann Lee;-0,25\n",
  }) do
    it("gives the clean result with " .. form, function()
      assert.same(CLEAN, load(text))
    end)
  end

  -- The text, what the message must say, the options that settle it, and the last column then.
  for doubt, case in pairs({
    ["two separators"] = {
      "a,b;c\nx,y;z\n",
      { ":1:", '","', '";"', "separator" },
      { separator = ";" },
      { "c", "Strings", { "z" } },
    },
    ["numbers between spaces"] = {
      "a b\n1 2\n3 4\n",
      { ":2:", 'separator = " "' },
      { separator = " " },
      { "b", "int64", { 2, 4 } },
    },
    ["no header"] = {
      "1,2\n3,4\n",
      { ":1:", "header = false" },
      { header = false },
      { "column2", "int64", { 2, 4 } },
    },
    ["words and numbers between spaces"] = {
      "name n\nx 2\ny 4\n",
      { ":2:", 'separator = " "' },
      { separator = " " },
      { "n", "int64", { 2, 4 } },
    },
    ["no header, over words and numbers"] = {
      "setosa,NA,5.1\nvirginica,3,4.9\n",
      { ":1:", "header = false" },
      { header = false },
      { "column3", "float64", { 5.1, 4.9 } },
    },
    ["no header, and a missing value for its only number"] = {
      "alice,NA\nbob,3\n",
      { ":1:", "a missing value", "header = false" },
      { header = false },
      { "column2", "float64", { "NaN", 3 } },
    },
    ["numbers among the names"] = {
      "gene,6,24\nabc,1,2\n",
      { ":1:", "header = true" },
      { header = true },
      { "24", "int64", { 2 } },
    },
    ["a header that is one name short"] = {
      "a\tb\ngene1\t1\t2\ngene2\t3\t4\n",
      { ":1:", "header = true", "row names" },
      { header = true },
      { "b", "int64", { 2, 4 } },
    },
    ["lakhs"] = {
      'a,b\n1,"12,34,567"\n2,"\u{2212}1,00,000.5"\n',
      { ":2:", 'thousands = ","' },
      { thousands = "," },
      { "b", "float64", { 1234567, -100000.5 } },
    },
    ["bounds among numbers"] = {
      "a,p\n1,<0.01\n2,< 0.05\n3,0.3\n",
      { ":2:", '"<0.01"', '"string"' },
      { dtypes = { p = "string" } },
      { "p", "Strings", { "<0.01", "< 0.05", "0.3" } },
    },
    ["a title with a comma"] = {
      "Scores, 2024\n\na,b,c\n1,2,3\n4,5,6\n",
      { ":1:", "skip = 2" },
      { skip = 2 },
      { "c", "int64", { 3, 6 } },
    },
    ["a title over text"] = {
      "Words\na,b\nx,y\nz,w\n",
      { ":1:", "skip = 1" },
      { skip = 1 },
      { "b", "Strings", { "y", "w" } },
    },
    ["a title as wide as the table"] = {
      "Scores, May\na,b\n1,2\n3,4\n",
      { ":2:", "skip = 1" },
      { skip = 1 },
      { "b", "int64", { 2, 4 } },
    },
    ["a row of units"] = {
      "a,b\nkg,m\n1,2\n3,4\n",
      { ":2:", "skip = 2" },
      { skip = 2, header = { "a", "b" } },
      { "b", "int64", { 2, 4 } },
    },
    ["a comma before three digits"] = {
      "a\tb\n1\t1,250\n2\t7\n",
      { ":2:", '"1,250"', 'decimal = ","', 'thousands = ","' },
      { decimal = "," },
      { "b", "float64", { 1.25, 7 } },
    },
    ["a point before three digits, among semicolons"] = {
      "a;b\n1;7\n2;1.250\n",
      { ":3:", '"1.250"', 'decimal = "."', 'thousands = "."' },
      { thousands = "." },
      { "b", "int64", { 7, 1250 } },
    },
    ["quoted decimal commas"] = {
      'a,b\n1,"2,5"\n',
      { ":2:", 'decimal = ","' },
      { decimal = "," },
      { "b", "float64", { 2.5 } },
    },
    ["one column of decimal commas"] = {
      "a\n1,5\n2,5\n",
      { ":2:", 'decimal = ","' },
      { decimal = "," },
      { "a", "float64", { 1.5, 2.5 } },
    },
    ["a dash for no value"] = {
      "a,b\n1,2\n3,-\n",
      { ":3:", '"-"', "missing" },
      { missing = "-" },
      { "b", "float64", { 2, "NaN" } },
    },
    ["prices"] = {
      "a,b\n1,$2.50\n3,$4\n",
      { ":2:", '"$2.50"', '"string"' },
      { dtypes = { b = "string" } },
      { "b", "Strings", { "$2.50", "$4" } },
    },
  }) do
    it("names the option that settles " .. doubt, function()
      local file = support.write_file(path("t.csv"), case[1])
      assert.refuses(function()
        T.load(file)
      end, unpack(case[2]))
      local columns = load(case[1], case[3])
      assert.same(case[4], columns[#columns])
    end)
  end

  it("takes numbers for names where they cannot be data", function()
    assert.same({ "2021", "int64", { 9 } }, load("land,2019,2020,2021\nPeru,7,5,9\n")[4])
    assert.same({ "0", "int64", { 5 } }, load("index,0\n1,5\n")[2])
    assert.same({ "24", "int64", { 5 } }, load('"gene","24"\n"abc",5\n')[2])
  end)

  it("takes NA for a name, where quotes or another name show the header", function()
    assert.same({ "NA", "int64", { 3 } }, load("region,EU,NA\nx,2,3\n")[3])
    assert.same({ "NA", "int64", { 3 } }, load('"region","NA"\n"x",3\n')[2])
  end)

  it("reads the row names of R's write.table, which have no cell in the header", function()
    local expected = {
      { "column1", "Strings", { "r1", "r2" } },
      { "a", "float64", { 1.5, "NaN" } },
      { "b", "Strings", { "x y", "z" } },
    }
    assert.same(expected, load('"a"\t"b"\n"r1"\t1.5\t"x y"\n"r2"\tNA\t"z"\n'))
    assert.same(expected, load('"a" "b"\n"r1" 1.5 "x y"\n"r2" NA "z"\n', { separator = " " }))
  end)

  it("does not take decimal commas for a sign of row names", function()
    assert.refuses(function()
      T.load(support.write_file(path("t.csv"), "id,score\n1,4,5\n2,3,5\n"), { header = true })
    end, ":2:", 'decimal = ","')
  end)

  it("lets one column's decimal mark settle another's", function()
    assert.same({ "b", "float64", { 1.25 } }, load("a;b\n0,5;1,250\n")[2])
    assert.same({ "b", "float64", { 1.25 } }, load("a;b\n0.5;1.250\n")[2])
  end)

  it("prefers tabs in a tsv file", function()
    local file = support.write_file(path("t.TSV"), "a,b\tc\nx,y\tz\n")
    assert.same({ "a,b", "c" }, select(2, T.load(file)))
  end)
end)
