local T = require("tensorops")
local with_peer = require("spec.support.with_peer")

describe("NumPy #peers #slow", function()
  with_peer("numpy", "sequences.py", function(each_case)
    it("agrees on choosing from raggeds and joining them", function()
      for _, case in each_case("choose") do
        local a = T.ragged.from_lengths(case.a, case.a_lengths)
        local b = T.ragged.from_lengths(case.b, case.b_lengths)
        local size = case.size:item()
        for name, result in pairs({
          take = a:take(case.ids),
          first = a:truncate(size),
          last = a:truncate(size, { keep = "last" }),
          compress = a:compress(case.mask),
          windows = a:windows(size, { stride = case.stride:item() }),
          more = T.concat({ a, b }, 0),
          longer = T.concat({ a, b }, 1),
        }) do
          assert.same_bits(case[name .. "_lengths"], result:lengths())
          assert.same_bits(case[name], result.values)
        end
      end
    end)
  end)
end)
