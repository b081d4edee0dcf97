-- Kernels choose their way by how many sequences share a piece of the output, on average and there.
local T = require("tensorops")
local support = require("spec.support")

-- Each is a list of { how many sequences, their length }.
local MIXES = {
  ["sequences of one step"] = { { 20000, 1 } },
  ["a crowd of short sequences between long ones"] = { { 900, 70 }, { 5000, 1 }, { 900, 70 } },
  ["a long run of empty sequences"] = { { 3, 5 }, { 40000, 0 }, { 2000, 3 }, { 9000, 0 } },
}

describe("row_ids, positions and take", function()
  support.each_device(function(device, tensor)
    for name, mix in pairs(MIXES) do
      it("are right for " .. name, function()
        local lengths, ids, positions, steps = {}, {}, {}, {}
        for _, run in ipairs(mix) do
          for _ = 1, run[1] do
            for position = 0, run[2] - 1 do
              local n = #steps + 1
              ids[n], positions[n], steps[n] = #lengths, position, n % 101
            end
            lengths[#lengths + 1] = run[2]
          end
        end
        for _, dtype in ipairs({ "uint8", "int32" }) do
          local r = T.ragged.from_lengths(tensor(steps, dtype), lengths)
          assert.same(ids, r:row_ids():to_table())
          assert.same(positions, r:positions():to_table())
          assert.same(steps, r:take(T.arange(#r, { device = device })).values:to_table())
        end
      end)
    end
  end)
end)
