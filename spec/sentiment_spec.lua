local run = require("spec.support.command")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local SCRIPT = "scripts/sentiment.lua"

-- Gives the first line, and each epoch's loss and accuracy.
local function train(...)
  local out = succeeds({ SCRIPT, ... })
  local epochs = {}
  for loss, accuracy in out:gmatch("epoch %d+: loss (%S+), dev accuracy (%S+)%%\n") do
    epochs[#epochs + 1] = { loss = tonumber(loss), accuracy = tonumber(accuracy) }
  end
  return out:match("[^\n]*"), epochs
end

describe("scripts/sentiment.lua", function()
  local path = support.temp_folder()

  local function file(name, text)
    return support.write_file(path(name), text)
  end

  support.each_device(function(device)
    it("learns from the order of words, which a bag of them could not", function()
      local trees = "(4 (2 dull) (2 fun))\n(2 (2 so) (2 so))\n(1 (2 fun) (2 dull))\n"
      local name = file("order.txt", trees)
      local heading, epochs = train(name, name, "--epochs=20", "--device", device)
      assert.equal("2 sentences to train on, 2 to test on, 4 words, on " .. device, heading)
      assert.same({ 20, 100 }, { #epochs, epochs[20].accuracy })
      assert.near(math.log(2), epochs[1].loss, 0.05)
      assert.is_true(epochs[20].loss < 0.1)
    end)

    support.with_data("trees/sst_train.txt", function(treebank)
      it("is right for 72% of the Stanford Sentiment Treebank's dev file #slow", function()
        local dev = treebank:gsub("train%.txt$", "dev.txt")
        local heading, epochs = train(treebank, dev, "--device", device)
        assert.matches("^6920 sentences to train on, 872 to test on", heading)
        assert.is_true(epochs[#epochs].accuracy >= 72)
      end)
    end)
  end)

  it("says what is wrong with a file", function()
    local good = file("good.txt", "(4 fun)")
    for problem, name in pairs({
      ["tree 1 is not rated"] = file("parsed.txt", "(0 dull) (S (NP it))"),
      ["no sentence is positive or negative"] = file("neutral.txt", "(2 so)"),
      ["missing.txt"] = path("missing.txt"),
    }) do
      local result = run({ SCRIPT, good, name })
      assert.same({ 1, "" }, { result.status, result.out })
      assert.matches(problem, result.err, 1, true)
    end
  end)

  it("shows its usage for wrong arguments", function()
    for _, last in ipairs({ "third", "--epochs", "--epochs=0", "--seed=x", "--fast" }) do
      local result = run({ SCRIPT, "a", "b", last })
      assert.equal(2, result.status)
      assert.matches("^usage", result.err)
    end
  end)
end)
