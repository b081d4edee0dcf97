local T = require("tensorops")
local support = require("spec.support")

describe("numbers in text", function()
  local path = support.temp_folder()

  for dtype, bytes in pairs({ float16 = 2, bfloat16 = 2, float32 = 4, float64 = 8, int64 = 8 }) do
    it("come back with the same bits in " .. dtype, function()
      local count = 100000
      local x = T.from_bytes(support.random(bytes):bytes(count * bytes), { count }, dtype)
      local is_number = {}
      for i, value in ipairs(x:to_table()) do
        is_number[i] = value == value
      end
      x = x:compress(T.tensor(is_number))
      T.save(path("t.csv"), { x = x })
      assert.same_bits(x, T.load(path("t.csv"), { dtypes = dtype }).x)
    end)
  end

  it("are written with the fewest digits", function()
    local x = { 0.1, -1 / math.huge, 100, 1e16, 1.5e-7, 5e-324, 1e23, -math.huge }
    T.save(path("t.csv"), { x = x }, { header = false })
    local text = "0.1\n-0.0\n100.0\n1e+16\n1.5e-07\n5e-324\n1e+23\n-inf\n"
    assert.equal(text, support.read_file(path("t.csv")))
  end)

  it("are rounded to the nearest double, ties to even, whatever their length", function()
    local tie = "9007199254740993."
    local cells =
      { tie, tie .. ("0"):rep(2000) .. "1", "0." .. ("0"):rep(400) .. "5e401", "1e-999" }
    local file = support.write_file(path("t.csv"), "x\n" .. table.concat(cells, "\n"))
    assert.same({ 2 ^ 53, 2 ^ 53 + 2, 5, 0 }, T.load(file).x:to_table())
  end)

  it("are the same in a locale with a decimal comma", function()
    local quote = support.shell_quote
    if
      os.execute("localedef -i de_DE -f ISO-8859-1 " .. quote(path("de")) .. " 2>/dev/null") ~= 0
    then
      return pending("needs localedef and the locale de_DE")
    end
    local script = [[
      assert(os.setlocale("de"))
      local input = io.read("*l")
      T.save(input .. ".csv", (T.load(input)))
      T.save("-", (T.load(input .. ".csv")), { format = "jsonl" })]]
    local rows = '{"x":0.25}\n{"x":1.5e-310}\n'
    local line = ("echo %s | LOCPATH=%s bin/tensorops -e %s 2>&1"):format(
      quote(support.write_file(path("t.jsonl"), rows)),
      quote(path()),
      quote(script)
    )
    local pipe = assert(io.popen(line))
    local output = pipe:read("*a")
    pipe:close()
    assert.equal(rows, output)
  end)
end)
