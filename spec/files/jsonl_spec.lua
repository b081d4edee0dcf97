local T = require("tensorops")
local plain = require("spec.support.tables").plain
local support = require("spec.support")

describe("jsonl", function()
  local path = support.temp_folder()

  local function load(text, options)
    return plain(T.load(support.write_file(path("t.jsonl"), text), options))
  end

  local TEXT = '{"id":9007199254740993,"x":0.1,"ok":true,"s":"é\\n\\"","ids":[1,2]}\n'
    .. '{"id":-2,"x":null,"ok":false,"s":"","ids":[]}\n'
  local COLUMNS = {
    { "id", "int64", { "9007199254740993LL", -2 } },
    { "x", "float64", { 0.1, "NaN" } },
    { "ok", "bool", { true, false } },
    { "s", "Strings", { 'é\n"', "" } },
    { "ids", "Ragged int64", { { 1, 2 }, {} } },
  }

  support.each_device(function(device, tensor)
    it("gives a column a key, and saves the same text", function()
      local columns, names = T.load(support.write_file(path("t.jsonl"), TEXT), { device = device })
      assert.same({ device, device }, { columns.x.device, columns.ids.device })
      assert.same(COLUMNS, plain(columns, names))
      T.save(path("copy.ndjson"), columns)
      assert.equal(TEXT, support.read_file(path("copy.ndjson")))
    end)

    it("saves further axes and levels as lists of lists", function()
      local deep = T.ragged({ { { 1 }, {} }, {} }, { levels = 2, dtype = "int8", device = device })
      T.save(path("t.jsonl"), { deep = deep, m = tensor({ { 1, 2 }, { 3, 4.5 } }) })
      local text = '{"deep":[[1],[]],"m":[1.0,2.0]}\n{"deep":[],"m":[3.0,4.5]}\n'
      assert.equal(text, support.read_file(path("t.jsonl")))
      assert.same({ "deep", "Ragged int64", { { { 1 }, {} }, {} } }, load(text)[1])
    end)
  end)

  it("saves lists only as deep as it loads them", function()
    local values = T.ones({ 1, 1, 1, 1, 1, 1, 1, 1 })
    T.save(path("t.jsonl"), { deep = T.ragged.from_lengths(values, { 1 }) })
    assert.equal(8, T.load(path("t.jsonl")).deep.levels)
    assert.refuses(function()
      T.save(path("t.jsonl"), { deep = T.ragged.from_lengths(values, { { 1 }, { 1 } }) })
    end, '"deep"', "limit of 8")
  end)

  it("takes a byte-order mark, CRLF, blank lines and spaces", function()
    assert.same(COLUMNS, load("\u{FEFF}\r\n" .. TEXT:gsub("\n", " \r\n \r\n")))
    assert.same({}, load(""))
  end)

  it("fills absent keys with NaN, empty text and empty lists", function()
    assert.same({
      { "a", "float64", { 1, "NaN", "NaN" } },
      { "s", "Strings", { "", "x", "" } },
      { "r", "Ragged float64", { {}, { 1, 2.5 }, {} } },
    }, load('{"a":1}\n{"s":"x","r":[1,2.5]}\n{"r":null}\n'))
  end)

  it("finds lists after missing values, in a column of floats that was asked for", function()
    local loaded = load('{"r":null}\n{}\n{"r":[2]}', { dtypes = { r = "float32" } })
    assert.same({ { "r", "Ragged float32", { {}, {}, { 2 } } } }, loaded)
    local file = support.write_file(path("t.jsonl"), '{"r":null}\n{"r":1}\n{"r":[2]}')
    assert.refuses(function()
      T.load(file, { dtypes = { r = "float32" } })
    end, "t.jsonl:3:")
  end)

  it("takes Python's NaN, but not inside a string", function()
    assert.same(
      { { "s", "Strings", { '"NaN' } }, { "x", "float64", { "NaN" } } },
      load('{"s":"\\"NaN","x":NaN}')
    )
  end)

  it("chooses columns and types, and gives any value as text", function()
    local dtypes = { ids = "int32", n = "float32", o = "string" }
    local text = '{"o":{"k":[1]},"n":"2.5","ids":[1],"rest":{}}\n{"o":0.1,"n":1,"ids":[]}'
    assert.same({
      { "ids", "Ragged int32", { { 1 }, {} } },
      { "n", "float32", { 2.5, 1 } },
      { "o", "Strings", { '{"k":[1]}', "0.1" } },
    }, load(text, { columns = { "ids", "n", "o" }, dtypes = dtypes }))
    assert.refuses(function()
      T.load(path("t.jsonl"), { columns = { "id" } })
    end, '"id"', '"ids"')
  end)

  it("types the first chunk by the lines after it, behind a byte-order mark", function()
    local file = support.write_file(path("t.jsonl"), '\u{FEFF}{"a":1}\n{"a":0.5}')
    local next_chunk = T.chunks(file, { rows = 1 })
    assert.same({ "float64", 0.5 }, { next_chunk().a.dtype, next_chunk().a[0] })
  end)

  it("gives every chunk a key that dtypes names", function()
    local file = support.write_file(path("t.jsonl"), ('{"a":1}\n'):rep(12000) .. '{"a":1,"b":"x"}')
    assert.refuses(function()
      for _ in T.chunks(file, { rows = 12000 }) do
        collectgarbage()
      end
    end, "t.jsonl:12001:", '"b"', "dtypes")
    local next_chunk = T.chunks(file, { rows = 12000, dtypes = { b = "string" } })
    assert.same({ "", "x" }, { next_chunk().b[0], next_chunk().b[0] })
  end)

  for fault, case in pairs({
    ["a cut line"] = { '{"a":1}\n\n{"a":', ":3:", "JSON object" },
    ["a list for a row"] = { '[{"a":1}]', ":1:", "the list" },
    ["a key given twice"] = { '{"a":1,"a":2}', ":1:", "duplicate" },
    ["text among numbers"] = { '{"a":1}\n{"a":"x"}', ":2:", '"x"', '"string"' },
    ["a number among text"] = { '{"a":"x"}\n{"a":1}', ":2:", '"string"' },
    ["a boolean among numbers"] = { '{"a":1}\n{"a":true}', ":2:", "true" },
    ["an object"] = { '{"a":{}}', ":1:", "an object", '"string"' },
    ["a list of words"] = { '{"a":["x"]}', ":1:", "lists of numbers" },
    ["uneven depths"] = { '{"a":[1]}\n{"a":[[1]]}', ":2:", "equally deep" },
    ["a long id and a gap"] = { '{"a":9007199254740993}\n{}', ":2:", "9007199254740993" },
    ["an id beyond int64"] = { '{"a":18446744073709551615}', ":1:", "too large" },
    ["a missing boolean"] = { '{"a":true}\n{"a":null}', ":2:", "missing value" },
    ["deep lists"] = { '{"a":' .. ("["):rep(9) .. ("]"):rep(9) .. "}", ":1:", "limit of 8" },
    ["endless nesting"] = { '{"a":' .. ("["):rep(1e6), ":1:", "depth" },
    ["Latin-1"] = { '{"a":"\xE9"}', ":1:", "UTF-8" },
  }) do
    it("names the file, the line and the cause for " .. fault, function()
      local file = support.write_file(path("t.jsonl"), case[1])
      assert.refuses(function()
        T.load(file)
      end, "t.jsonl" .. case[2], unpack(case, 3))
    end)
  end

  it("refuses rows that each bring a key of their own", function()
    local rows = {}
    for i = 1, 20000 do
      rows[i] = ('{"k%d":1}'):format(i)
    end
    local file = support.write_file(path("t.jsonl"), table.concat(rows, "\n"))
    assert.refuses(function()
      T.load(file)
    end, "too few keys", "columns")
  end)

  it("refuses to save an infinity or a complex number", function()
    assert.refuses(function()
      T.save(path("t.jsonl"), { x = T.zeros({ 1 }, "complex64") })
    end, '"x"', "complex64")
    assert.refuses(function()
      T.save(path("t.jsonl"), { x = { math.huge } })
    end, '"x"', "infinity")
  end)
end)
