local run = require("spec.support.command")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local SCRIPT = "scripts/pagerank.lua"
local BANNER = "%%MatrixMarket matrix coordinate real general\n"

-- Gives the lines of vertices, each as "id rank", and the summary.
local function ranking(...)
  local out = succeeds({ SCRIPT, ... })
  local lines = {}
  for line in out:gmatch("[^\n]+") do
    lines[#lines + 1] = line:gsub(" +", " ")
  end
  local summary = table.remove(lines, 1)
  return lines, summary
end

describe("scripts/pagerank.lua", function()
  local path = support.temp_folder()

  local function file(name, text)
    return support.write_file(path(name), text)
  end

  support.each_device(function(device)
    -- With a -> b alone, a = 0.075 + 0.425 b and a + b = 1, so a = 20 / 57.
    it("spreads a dangling rank evenly, and keeps the ids of an edge list", function()
      local edges = file("pair.txt", "# from to\n7 9007199254740993\n")
      local lines, summary = ranking(edges, "--device", device)
      assert.same({ "9007199254740993 6.4912e-01", "7 3.5088e-01" }, lines)
      assert.matches("^2 vertices, 1 edge, %d+ iterations on " .. device, summary)
    end)

    -- Vertex 0 has 2 / 7, and passes on half of it: in parts of 1 to 3, or evenly.
    it("weighs edges, unless told not to", function()
      local matrix = file("fork.MTX", BANNER .. "3 3 2\n1 2 1\n1 3 3\n")
      local edges = file("fork.edges", "0 1 1\n0 2 1\n0 2 2\n")
      for _, name in ipairs({ matrix, edges, file("tiny.txt", "0 1 1e-320\n0 2 3e-320\n") }) do
        local lines = ranking(name, "--damping=0.5", "--device", device)
        assert.same({ "2 3.9286e-01", "1 3.2143e-01", "0 2.8571e-01" }, lines)
      end
      local even = ranking(matrix, "--unweighted", "--damping=0.5", "--top=2", "--device", device)
      assert.same({ "1 3.5714e-01", "2 3.5714e-01" }, even)
    end)

    it("says so when it takes the absolute values of weights", function()
      local signed = file("signed.txt", "0 1 1\n0 2 -3\n")
      local result = run({ SCRIPT, signed, "--damping=0.5", "--device", device })
      assert.equal(0, result.status)
      assert.matches("negative or complex", result.err)
      assert.matches("\n2 +3.9286e%-01\n", result.out)
    end)

    support.with_data("sparse/p2p-Gnutella25.txt", function(gnutella)
      it("gives SciPy's ranks", function()
        local lines, summary = ranking(gnutella, "--top", "3", "--device", device)
        assert.same({ "692 3.7178e-04", "464 2.7963e-04", "1183 2.3547e-04" }, lines)
        assert.matches("22687 vertices, 54705 edges", summary)
      end)
    end)
  end)

  it("reads Matrix Market under another name only when told to", function()
    local matrix = file("pair.mm", BANNER .. "2 2 1\n1 2 1\n")
    assert.same({ "1 6.4912e-01", "0 3.5088e-01" }, (ranking(matrix, "--format", "mtx")))
    local result = run({ SCRIPT, matrix })
    assert.same({ 1, "" }, { result.status, result.out })
    assert.matches("Matrix Market", result.err)
  end)

  it("says what is wrong with a graph", function()
    for problem, name in pairs({
      ["must be square"] = file("wide.mtx", BANNER .. "2 3 1\n1 3 1\n"),
      ["no vertices"] = file("empty.txt", "# nothing\n"),
      ["must be finite"] = file("nan.txt", "0 1 nan\n"),
      ["missing.txt"] = path("missing.txt"),
    }) do
      local result = run({ SCRIPT, name })
      assert.same({ 1, "" }, { result.status, result.out })
      assert.matches(problem, result.err, 1, true)
    end
  end)

  it("shows its usage for wrong arguments", function()
    local wrong = { {}, { "a", "b" }, { "a", "--top" }, { "a", "--damping=1" }, { "a", "--fast" } }
    wrong[#wrong + 1] = { "a", "--format=csv" }
    wrong[#wrong + 1] = { "-h" }
    for _, arguments in ipairs(wrong) do
      local result = run({ SCRIPT, unpack(arguments) })
      assert.equal(2, result.status)
      assert.matches("^usage", result.err)
    end
  end)
end)
