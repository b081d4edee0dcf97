-- The images in docs/images are what the manual's examples and the benchmark's tables give today.
local examples = require("spec.support.examples")
local support = require("spec.support")
local with_python = require("spec.support.python")

local function assert_fresh(name, drawn, command)
  local is_same = support.read_file("docs/images/" .. name) == drawn
  assert.is_true(is_same, ("docs/images/%s is stale; run %s"):format(name, command))
end

describe("the images", function()
  local path = support.temp_folder()

  it("of the manual are those that its examples save", function()
    local T, names, blocks = require("tensorops"), {}, {}
    for block in support.read_file("docs/pictures.md"):gmatch("```lua\n(.-)```") do
      blocks[#blocks + 1] = block
    end
    local folder = os.getenv("TENSOROPS_REDRAW") == "1" and "docs/images" or path()
    local function save(name, ...)
      names[#names + 1] = name
      T.save(folder .. "/" .. name, ...)
    end
    local function quiet() end
    local stand_in = setmetatable({ save = save, show = quiet }, { __index = T })
    examples.run(table.concat(blocks), "docs/pictures.md", { T = stand_in, print = quiet })

    assert.same({ "attention.svg", "graphs.svg", "tree.svg" }, names)
    for _, name in ipairs(names) do
      local command = "TENSOROPS_REDRAW=1 tools/test spec/pictures/images_spec.lua"
      assert_fresh(name, support.read_file(folder .. "/" .. name), command)
    end
  end)

  if not io.open("bench/chart.py") then
    pending("of the benchmark need the folder bench")
    return
  end
  with_python(function(python)
    local function chart(page)
      python("-B", "-m", "bench.chart", page, "--output", path("chart.svg"))
      return support.read_file(path("chart.svg"))
    end

    local function page_with(ratio)
      local rows = "| workload | ratio |\n|---|--:|\n| slow<1> | %s |\n| fast | 8.00× |\n"
      local page = "\n## GPU\n\n" .. rows:format(ratio) .. "\n## CPU\n\n" .. rows:format("2×")
      return support.write_file(path("page.md"), page)
    end

    it("of the benchmark has the figures of its page", function()
      assert_fresh("benchmark.svg", chart("docs/benchmarks.md"), "python3 -m bench.chart")
    end)

    it("of a benchmark marks the rows that are behind", function()
      local svg = chart(page_with("**0.50×**"))
      assert.matches('font-weight="600">slow&lt;1&gt;<', svg, 1, true)
      assert.matches(">0.50×<", svg, 1, true)
      assert.matches("GPU: 2.00×", svg, 1, true)
      assert.matches("CPU: 4.00×", svg, 1, true)
    end)

    it("of a benchmark leaves out no row", function()
      assert.error_matches(function()
        chart(page_with(""))
      end, "the GPU row slow<1> needs a ratio")
    end)
  end)
end)
