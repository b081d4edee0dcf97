local T = require("tensorops")
local run = require("spec.support.command")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local SCRIPT = "scripts/treebank.lua"

-- By falling count and then by bytes, the words' ids are: good 1, film 2, very 3.
local TREES = "(3 (2 good) (2 film))\n(4 (3 (2 very) (3 good)) (3 good))\n"

describe("scripts/treebank.lua", function()
  local path = support.temp_folder()

  -- Gives a function that loads what the job saved, and the summary that it printed.
  local function job(file, folder, device)
    local out = succeeds({ SCRIPT, file, folder, "--device", device })
    return function(name)
      return T.load(("%s/%s.npy"):format(folder, name))
    end, out
  end

  local function sample()
    return support.write_file(path("trees.txt"), TREES)
  end

  support.each_device(function(device)
    it("pads the sentences and counts their words", function()
      local saved, summary = job(sample(), path("out"), device)
      assert.same({ { 1, 2, 0 }, { 3, 1, 1 } }, saved("tokens"):to_table())
      assert.same({ { true, true, false }, { true, true, true } }, saved("mask"):to_table())
      assert.same({ -1, 0, 0, -1, 3, 4, 4, 3 }, saved("parents"):to_table())
      local counts = T.load(path("out/counts.npz"))
      assert.same({ { 0, 1, 1, 0 }, { 0, 2, 0, 1 } }, counts:to_dense():to_table())
      assert.equal("\ngood\nfilm\nvery\n", support.read_file(path("out/vocabulary.txt")))
      assert.matches("2, with 8 nodes, on " .. device, summary, 1, true)
    end)

    it("joins each node's embedding to the sums over its patch", function()
      local features = job(sample(), path("out"), device)("features")
      assert.same({ 8, 64 }, features.shape)
      local root, first, second = features[0][0], features[1][0], features[2][0]
      local left, right, top = second / 2, first / 2 + second / 4, root + (first + second) / 2
      assert.close({ left, right, top }, features[0]:rows(16, 19), 1e-6)
    end)

    it("takes the same sentences as conllu and newick, by the extension", function()
      local conllu = ""
      for _, sentence in ipairs({ { "good", "film" }, { "very", "good", "good" } }) do
        for i, word in ipairs(sentence) do
          conllu = conllu .. ("%d\t%s\t_\t_\t_\t_\t%d\t_\t_\t_\n"):format(i, word, i - 1)
        end
        conllu = conllu .. "\n"
      end
      for format, text in pairs({ conllu = conllu, newick = "(good,film);((very,good),good);" }) do
        local trees = T.load(support.write_file(path("trees"), text), { format = format })
        local names = { "a.ptb." .. format:upper() .. ".GZ" }
        for _, extension in ipairs(require("tensorops.files." .. format).extensions) do
          names[#names + 1] = "a." .. extension
        end
        for _, name in ipairs(names) do
          T.save(path(name), trees)
          local saved = job(path(name), path("out"), device)
          assert.same({ { 1, 2, 0 }, { 3, 1, 1 } }, saved("tokens"):to_table())
        end
      end
    end)

    it("takes trees without words, and a file without trees", function()
      for text, shape in pairs({ ["(,(,));"] = { 1, 0 }, [""] = { 0, 0 } }) do
        local saved = job(support.write_file(path("a.nwk"), text), path("out"), device)
        assert.same(shape, saved("tokens").shape)
      end
    end)

    for name, summary in pairs({
      ["en_ewt-ud-dev.conllu"] = "2001, with 25147 nodes.*%[2001, 75%], 25147 real",
      ["horses.tree"] = "2, with 36 nodes.*%[2, 10%], 20 real",
    }) do
      support.with_data("trees/" .. name, function(file)
        it("finds the known figures", function()
          assert.matches(summary, select(2, job(file, path("out"), device)))
        end)
      end)
    end

    support.with_data("trees/sst_train.txt", function(file)
      it("finds the known figures of the Stanford Sentiment Treebank", function()
        local saved, summary = job(file, path("out"), device)
        assert.same({ 8544, 52 }, saved("tokens").shape)
        assert.equal(163563, saved("mask"):astype("int32"):reshape(-1):bincount()[1])
        assert.same({ 318582, 64 }, saved("features").shape)
        assert.equal(151450, T.load(path("out/counts.npz")).nnz)
        assert.matches("18280 distinct words", summary, 1, true)
      end)
    end)
  end)

  support.with_gpu(function(device)
    it("agrees with the CPU", function()
      local on_cpu, on_gpu = job(sample(), path("a"), "cpu"), job(sample(), path("b"), device)
      assert.close(on_cpu("features"):reshape(-1):to_table(), on_gpu("features"), 1e-6)
    end)
  end)

  it("makes the folder, whatever its name", function()
    local saved = job(sample(), path('it\'s $(new); "a"/-p *'), "cpu")
    assert.same({ 2, 3 }, saved("tokens").shape)
  end)

  it("gives its usage for wrong arguments", function()
    for _, wrong in ipairs({
      {},
      { "a" },
      { "a", "b", "c" },
      { "a", "b", "--device" },
      { "a", "--x" },
      { "a", "-h" },
    }) do
      local result = run({ SCRIPT, unpack(wrong) })
      assert.equal(2, result.status)
      assert.matches("^usage:", result.err)
    end
  end)

  it("names a malformed file, and writes nothing", function()
    local result = run({ SCRIPT, support.write_file(path("cut.txt"), "(3 (2 good)"), path("out") })
    assert.equal(1, result.status)
    assert.matches("cut.txt", result.err, 1, true)
    assert.is_nil((io.open(path("out"))))
  end)
end)
