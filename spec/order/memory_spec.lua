local each_device = require("spec.support").each_device
local run = require("spec.support.command")

-- A peak cannot be reset, so each job has a process of its own.
local MEASURE = [[
  local device = ...
  local x = T.randn({ 2 ^ 22 }, { dtype = "float32", device = device, seed = 1 })
  local input = T.memory(device).used
  RESULTS = { %s }
  collectgarbage()
  local memory = T.memory(device)
  print((memory.peak - memory.used) / input, #x)
]]

describe("an op that sorts #slow", function()
  each_device(function(device)
    for _, job in ipairs({
      "x:sort()",
      "x:reshape({ -1, 64 }):argsort()",
      "T.ragged.from_lengths(x, { 3, #x - 3 }):sort()",
    }) do
      it("takes little over three times its input, besides its result: " .. job, function()
        local result = run({ "-e", MEASURE:format(job), device })
        assert.equal("", result.err)
        assert.is_true(tonumber(result.out:match("%S+")) < 3.25, result.out)
      end)
    end
  end)
end)
