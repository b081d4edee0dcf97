local run = require("spec.support.command")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local SCRIPT = "scripts/retrieve.lua"

-- Gives the recall at each beam, and all that was printed.
local function recalls(...)
  local out = succeeds({ SCRIPT, ... })
  local found = {}
  for beam, recall in out:gmatch("\nbeam (%d+) +([%d.]+) +[%d.]+") do
    found[tonumber(beam)] = tonumber(recall)
  end
  return found, out
end

describe("scripts/retrieve.lua", function()
  local path = support.temp_folder()

  local function log(text)
    return support.write_file(path("log.csv"), text)
  end

  support.each_device(function(device)
    it("finds what brute force does with a beam as wide as the items", function()
      local random, rows = support.random(1), { "when,item_id,user_id" }
      for i = 0, 599 do
        rows[#rows + 1] = ("%d,film %d,u%d"):format(i, i % 150, random:integer(1, 40))
      end
      local file = log(table.concat(rows, "\n"))
      local found, out = recalls(file, "--beams=10,150", "--device", device)
      assert.matches("^%d+ ratings, 40 users, 150 items on " .. device, out)
      assert.matches("\nindex of 299 nodes", out)
      assert.equal(1, found[150])
      assert.is_true(found[10] > 0.3 and found[10] < 1)
    end)

    support.with_data("sequences/ml-latest-small_ratings.csv", function(movielens)
      it("recalls 0.9 of the top 10 at a beam of 200, in the mean of its seeds #slow", function()
        local sum, seeds = 0, device == "cpu" and 5 or 1 -- a process is slow to open a GPU
        for seed = 0, seeds - 1 do
          local found, out =
            recalls(movielens, "--beams=200", "--seed=" .. seed, "--device", device)
          assert.matches("^100836 ratings, 610 users, 9724 items", out)
          sum = sum + found[200]
        end
        assert.is_true(sum / seeds >= 0.9, "the mean recall is " .. sum / seeds)
      end)
    end)
  end)

  it("takes a log without a header, with a repeated rating and under 10 items", function()
    local found, out = recalls(log("7\t1\t5\n7\t1\t4\n7\t2\t3\n8\t3\t1\n"), "--beams", "10")
    assert.matches("^3 ratings, 2 users, 3 items.*recall@3", out)
    assert.same({ [10] = 1 }, found)
  end)

  it("takes the columns that it is told to", function()
    local _, out = recalls(log("a,b,c\nx,p,k\ny,q,k\n"), "--columns", "c,a")
    assert.matches("^2 ratings, 1 users, 2 items", out)
  end)

  it("says what is wrong with a log", function()
    for text, words in pairs({
      ["user,item\n"] = "no ratings",
      ["user\na\n"] = "--columns",
      ["user,item\na,\nb,c\n"] = "item is empty",
    }) do
      local result = run({ SCRIPT, log(text) })
      assert.same({ 1, "" }, { result.status, result.out })
      assert.matches(words, result.err, 1, true)
    end
  end)

  it("shows its usage", function()
    for _, flag in ipairs({ "--beams=9", "--beams=10,x", "--seed=-1", "--top=3", "other.csv" }) do
      local result = run({ SCRIPT, log("1,2\n"), flag })
      assert.equal(2, result.status)
      assert.matches("^usage: ", result.err)
    end
  end)
end)
