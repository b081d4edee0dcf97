local T = require("tensorops")
local samples = require("spec.pictures.samples")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")
local with_python = require("spec.support.python")

describe("an svg", function()
  local path = support.temp_folder()

  local function svg_of(value, options)
    T.save(path("x.svg"), value, options)
    return support.read_file(path("x.svg"))
  end

  support.each_device(function(_, tensor)
    it("joins the cells of a row that have one colour", function()
      local svg = svg_of(tensor({ { 1, 1, 0 }, { 0, 0, 1 } }):to_csr())
      assert.matches('<path fill="#3088f0" d="M0 0h2v1H0M2 1h1v1H2"/>', svg, 1, true)
    end)

    it("writes a small matrix's elements in their cells", function()
      assert.matches(">%-1%.5<.*>0%.25<.*>nan<", svg_of(tensor({ { -1.5, 0.25, 0 / 0 } })))
    end)

    it("names the rows, and then the columns", function()
      local labels = { rows = { "<a>" }, columns = tensor({ 70, 80 }) }
      assert.matches(">&lt;a&gt;<.*>70<.*>80<", svg_of(tensor({ { 1, 2 } }), { labels = labels }))
    end)
  end)

  it("rings a lone entry", function()
    assert.equal(1, select(2, svg_of(samples.vast[1]):gsub("<circle", "")))
  end)

  it("has bars as high as their counts", function()
    local heights = {}
    for height in svg_of(T.ragged({ {}, {}, { 1, 2 } })):gmatch('height="(%d+)" fill="#3088f0"') do
      heights[#heights + 1] = tonumber(height)
    end
    assert.same({ 240, 120 }, heights)
  end)

  it("lets no two nodes of a tree overlap", function()
    local random = support.random(4)
    for _, count in ipairs({ 2, 9, 20, 60, 150 }) do
      local parents, labels, boxes = {}, {}, {}
      for i = 1, count do
        parents[i] = i == 1 and -1 or random:integer(0, i - 2)
        labels[i] = ("x"):rep(random:integer(0, 20))
      end
      local svg = svg_of(T.tree.from_parents(parents), { labels = labels })
      for x, y, w, h in svg:gmatch('<rect x="(%S+)" y="(%S+)" width="(%S+)" height="(%S+)" fill') do
        local box = { left = x + 0, top = y + 0, right = x + w, bottom = y + h }
        for _, other in ipairs(boxes) do
          local is_beside = box.left >= other.right or box.right <= other.left
          assert.is_true(is_beside or box.top >= other.bottom or box.bottom <= other.top)
        end
        boxes[#boxes + 1] = box
      end
      assert.equal(count, #boxes)
    end
  end)

  with_python(function(python)
    local READ_TEXTS = [[
import sys, xml.etree.ElementTree as tree
for file in sys.argv[1:]:
    for element in tree.parse(file).iter():
        assert not element.tag.endswith("script")
        assert not {"nan", "inf"} & {value.lstrip("-") for value in element.attrib.values()}
        sys.stdout.buffer.write((element.text or "").encode() + b"\n")
]]

    it("is well-formed XML, in which labels are text", function()
      local files = {}
      for name, sample in pairs(samples) do
        files[#files + 1] = path(name .. ".svg")
        T.save(files[#files], sample[1], sample[2])
      end
      local texts = python("-c", READ_TEXTS, unpack(files))
      assert.matches("\n</text><script>&amp;\n", texts, 1, true)
      assert.matches([[bad \xFF\xC0 \u{FFFF}]], texts, 1, true)
    end)
  end)

  it("goes by the option format, compressed, or to standard output", function()
    local expected = svg_of(T.arange(3))
    assert.matches("^<svg .*</svg>\n$", expected)
    T.save(path("picture"), T.arange(3), { format = "svg" })
    assert.equal(expected, support.read_file(path("picture")))
    T.save(path("x.SVG.gz"), T.arange(3))
    assert.equal("\31\139", support.read_file(path("x.SVG.gz")):sub(1, 2))
    local lines = T.load(path("x.SVG.gz"), { format = "lines" }):to_table()
    assert.equal(expected, table.concat(lines, "\n") .. "\n")
    assert.equal(expected, succeeds({ "-e", "T.save('-', T.arange(3), { format = 'svg' })" }))
  end)

  it("leaves the old file when it is refused, and cannot be loaded", function()
    local before, cube = svg_of(T.arange(3)), T.zeros({ 2, 2, 2 })
    assert.refuses(function()
      T.save(path("x.svg"), cube)
    end, "save: ", "1 or 2 axes")
    assert.equal(before, support.read_file(path("x.svg")))
    assert.refuses(function()
      T.load(path("x.svg"))
    end, "svg can be saved, but not loaded")
    assert.not_matches("svg", (select(2, pcall(T.load, "x.txt"))):match("names no format.*"))
  end)

  it("comes from tensorops convert", function()
    T.save(path("x.mtx"), T.sparse.eye(3))
    succeeds({ "convert", path("x.mtx"), path("eye.svg") })
    assert.equal(svg_of(T.sparse.eye(3):to_coo()), support.read_file(path("eye.svg")))
    support.write_file(path("x.mrg"), "(A b) (S (N we) (V draw))")
    local svg = succeeds({ "convert", path("x.mrg"), "-", "--to", "svg", "--save", "tree=1" })
    assert.matches(">S<.*>N we<.*>V draw<", svg)
  end)
end)
