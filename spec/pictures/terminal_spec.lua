local T = require("tensorops")
local draw = require("tensorops.pictures.terminal")
local pen = require("tensorops.pictures.terminal.pen")
local samples = require("spec.pictures.samples")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local function lines(...)
  return table.concat({ ... }, "\n")
end

local function body(value, options, has_colour)
  return draw(value, options, pen.new(60, 30, has_colour or false)):match("\n(.*)")
end

-- The samples have one wide character, and one that combines.
local function widest(text)
  local most = 0
  for line in text:gsub("\27%[[%d;]*m", ""):gmatch("[^\n]+") do
    most = math.max(most, #line:gsub("語", "xx"):gsub("\204\129", ""):gsub("[\128-\191]", ""))
  end
  return most
end

describe("a picture in the terminal", function()
  it("has shades, ticks and a legend without colour", function()
    assert.equal(
      lines(
        "  ┌────────────┐",
        "0 ┤····▒▒▒▒????│",
        "  │····▒▒▒▒????│",
        "1 ┤████░░░░----│",
        "  │████░░░░----│",
        "  └──┬───┬───┬─┘",
        "     0   1   2",
        "",
        "   ········░░░░░░░░▒▒▒▒▒▒▒▒▓▓▓▓▓▓▓▓████████",
        "   0         1         2        3         4",
        "   ?? nan   -- -inf"
      ),
      body(T.tensor({ { 0, 2, 0 / 0 }, { 4, 1, -1 / 0 } }))
    )
  end)

  it("gives a vector as heights", function()
    assert.matches(
      "│▁▁▁▁████▅▅▅▅│",
      body(T.tensor({ 0, 2, 1 })),
      1,
      true
    )
  end)

  it("puts two rows in a line with colour", function()
    local text =
      body(T.sparse.coo({ { 0, 1, 1 }, { 0, 0, 1 } }, { 1, 1, 1 }, { 42, 42 }), nil, true)
    assert.matches("\27[38;5;33;48;5;33m▀\27[0m\27[38;5;33m▄\27[0m ", text, 1, true)
  end)

  it("shows a bar of one beside a bar of thousands", function()
    local lengths = T.concat({ T.zeros({ 5000 }), T.tensor({ 2 }) })
    assert.equal(
      lines(
        "5,001 sequences of 0 to 2 steps, 0.0004 on average.",
        "length  sequences",
        "     0 │" .. ("█"):rep(46) .. " 5,000",
        "     1 │",
        "     2 │▏ 1"
      ),
      body(T.ragged.from_lengths({ 1, 2 }, lengths))
    )
  end)

  it("keeps labels as text", function()
    assert.equal(
      lines(
        "Forest int32 [1 tree, 7 nodes] on cpu, depth 2",
        "Tree 0 has 7 nodes.",
        "</text><script>&amp;",
        [[├─ \x1B[31m\x07\r\n\x00]],
        "│  ├─ " .. ("語"):rep(19) .. "…",
        "│  └─ " .. ("e\204\129"):rep(30),
        [[└─ bad \xFF\xC0 \u{FFFF}]],
        "   ├─ " .. ("long "):rep(7) .. "long…",
        "   └─ •"
      ),
      body(unpack(samples.texts))
    )
  end)

  it("names the rows and the columns of a matrix", function()
    assert.equal(
      lines(
        "    ┌────────┐",
        " 語 ┤████    │",
        "    │████    │",
        "e\204\129bc ┤    ████│",
        "    │    ████│",
        "    └──┬───┬─┘",
        "       語  e\204\129",
        "           b",
        "           c",
        "",
        "     ██ 1 entry"
      ),
      body(T.sparse.eye(2), { labels = T.vocab({ "語", "語", "e\204\129bc" }) })
    )
  end)

  it("gives every labelled row a line, though the window is low", function()
    local options = { labels = { rows = T.arange(100, 140) } }
    local text = draw(T.ones({ 40, 3 }), options, pen.new(60, 10, true))
    for name = 100, 139 do
      assert.matches("\n" .. name .. " ", text)
    end
  end)

  it("says when it has no room for labels", function()
    local text = body(T.ones({ 49, 2 }), { labels = { rows = T.arange(49) + 0.5 } })
    assert.matches("^There is room for the labels of only 48 rows", text)
    assert.not_matches("%.5", text)
  end)

  it("is refused labels that do not fit the axes", function()
    for words, labels in pairs({
      ["labels must have an item for each of the 3 columns, got 2"] = { "a", "b" },
      ["labels.rows must have an item for each of the 2 rows, got 1"] = { rows = { "a" } },
      ['did you mean "columns"'] = { colums = { "a" } },
    }) do
      assert.refuses(function()
        T.show(T.ones({ 2, 3 }), { labels = labels })
      end, words)
    end
  end)

  for name, sample in pairs(samples) do
    it("fits any width: " .. name, function()
      for _, columns in ipairs({ 24, 25, 41, 80, 200 }) do
        for _, has_colour in ipairs({ false, true }) do
          local text = draw(sample[1], sample[2], pen.new(columns, 50, has_colour))
          assert.is_true(widest(text) <= columns, text)
          assert.equal(has_colour, text:find("\27") ~= nil)
        end
      end
    end)
  end

  it("is refused for what has none", function()
    for words, value in pairs({
      ["its words"] = T.vocab({ "a" }),
      ["not a table"] = {},
      ["not 3"] = 3,
    }) do
      assert.refuses(function()
        T.show(value)
      end, "show: ", words)
    end
  end)
end)

describe("T.show", function()
  local COMMAND = "bin/tensorops -e 'T.show(T.arange(1000))'"

  local function output_of(command)
    local pipe = assert(io.popen("unset NO_COLOR COLUMNS; export TERM=xterm; " .. command))
    local text = pipe:read("*a"):gsub("\r", "")
    pipe:close()
    return text
  end

  it("is not loaded until it is used", function()
    local code = "for name in pairs(package.loaded) do io.write(name:match('pictures.*') or '') end"
    assert.equal("pictures.show", succeeds({ "-e", code }))
  end)

  it("has no colour in a pipe, whose width is COLUMNS or 80", function()
    for setting, width in pairs({ [""] = 80, ["COLUMNS=40 "] = 40, ["COLUMNS=wide "] = 80 }) do
      local text = output_of(setting .. COMMAND)
      assert.is_nil(text:find("\27"))
      assert.near(width - 5, widest(text), 5)
    end
  end)

  if os.execute("command -v script >/dev/null") ~= 0 then
    pending("needs the command script, for a terminal")
    return
  end
  it("fits a terminal, with colour unless that is unwanted", function()
    local cases = { [""] = true, ["NO_COLOR=1"] = false, ["TERM=dumb"] = false }
    for setting, has_colour in pairs(cases) do
      local command = support.shell_quote(("stty cols 50 rows 20; %s %s"):format(setting, COMMAND))
      local text = output_of(("script -qec %s /dev/null </dev/null"):format(command))
      assert.equal(has_colour, text:find("\27") ~= nil)
      assert.near(45, widest(text), 5)
    end
  end)
end)
