local T = require("tensorops")
local plain = require("spec.support.tables").plain
local support = require("spec.support")

-- The files are long enough for threads to share, with irregular rows at all distances apart.
describe("random csv files", function()
  local path = support.temp_folder()

  local WORDS = { "tree", "é", "a, b", 'say "hi"', "x;y", "one\ntwo", "\n7,8,x,\r\n", " pad " }

  -- Gives the text, its columns, and its count of lines.
  local function make(random, rows, separator, oddness)
    local line_end, ids, reals, words = random:pick({ "\n", "\r\n", "\r" }), {}, {}, {}
    local function is_odd()
      return random:fraction() < oddness
    end
    local function dress(cell)
      if cell:find('[",;\n ]') or is_odd() then
        cell = '"' .. cell:gsub('"', '""') .. '"'
      end
      return is_odd() and " " .. cell .. " " or cell
    end
    local lines = { table.concat({ "id", "x", "word" }, separator) }
    for row = 1, rows do
      ids[row] = random:integer(-1e6, 1e9)
      reals[row] = is_odd() and "NaN" or random:integer(-1e6, 1e6) / 64
      words[row] = is_odd() and random:pick(WORDS) or "w" .. row
      local real = reals[row] == "NaN" and random:pick({ "", "NA" }) or ("%.17g"):format(reals[row])
      local cells = { dress(("%d"):format(ids[row])), dress(real), dress(words[row]) }
      lines[#lines + 1] = table.concat(cells, separator) .. (is_odd() and separator or "")
      if is_odd() then
        lines[#lines + 1] = random:pick({ "", " ", separator:rep(2) })
      end
    end
    local text = table.concat(lines, line_end) .. line_end
    local _, line_count = text:gsub("\r\n", "\n"):gsub("[\r\n]", "")
    local columns =
      { { "id", "int64", ids }, { "x", "float64", reals }, { "word", "Strings", words } }
    return text, columns, line_count
  end

  for seed, oddness in ipairs({ 0, 1e-5, 1e-4, 1e-3, 0.02, 0.5 }) do
    it("load whole and in chunks, and number their lines, with odd rows at " .. oddness, function()
      local random = support.random(seed)
      local separator = ({ ",", ";", "\t", "::" })[seed % 4 + 1]
      local text, expected, line_count = make(random, 50000, separator, oddness)
      local file = support.write_file(path("t.csv"), text)
      assert.same(expected, plain(T.load(file)))

      local joined = { { "id", "int64", {} }, { "x", "float64", {} }, { "word", "Strings", {} } }
      for chunk, names in T.chunks(file, { rows = random:integer(1, 20000) }) do
        for i, column in ipairs(plain(chunk, names)) do
          table.move(column[3], 1, #column[3], #joined[i][3] + 1, joined[i][3])
        end
      end
      assert.same(expected, joined)

      support.write_file(file, text .. "cut")
      assert.refuses(function()
        T.load(file)
      end, ("t.csv:%d:"):format(line_count + 1))
    end)
  end

  it("read back any text that was saved", function()
    -- stylua: ignore
    local bits = {
      "'", '"', ",", ";", "\t", "|", ":", "\n", "\r", " ", "\u{A0}", "\u{FEFF}", "=", "-", "1", ".",
      "e", "NA", "nan", "true", "sep=", "%", "x", "é",
    }
    local random = support.random(7)
    local function word(shortest)
      local parts = {}
      for i = 1, random:integer(shortest, 3) do
        parts[i] = random:pick(bits)
      end
      return table.concat(parts)
    end
    for _ = 1, 1500 do
      local columns, names, expected, rows = {}, {}, {}, random:integer(1, 4)
      for _ = 1, random:integer(1, 3) do
        local name, words = word(1), {}
        for row = 1, rows do
          words[row] = word(0)
        end
        if not columns[name] then
          columns[name], names[#names + 1] = words, name
          expected[#names] = { name, "Strings", words }
        end
      end
      local file = path(random:pick({ "t.csv", "t.tsv" }))
      T.save(file, columns, { columns = names })
      assert.same(expected, plain(T.load(file)))
    end
  end)
end)
