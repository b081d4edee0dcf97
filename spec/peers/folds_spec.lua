-- Compares reductions and scans with those that folds.py gets from NumPy.
local T = require("tensorops")
local array = require("spec.support.array")
local with_peer = require("spec.support.with_peer")

-- stylua: ignore
local OPS = {
  "sum", "mean", "min", "max", "argmin", "argmax", "any", "all", "logsumexp", "cumsum", "softmax",
}

local function check(expected, found)
  found = T.type(found) == "Ragged" and found.values or found
  assert.same(expected.shape, found.shape)
  local tolerance = found.dtype == "float32" and 1e-4 or 1e-11
  assert.close(array.numbers(expected:astype("float64")), found, tolerance)
end

describe("NumPy #peers #slow", function()
  with_peer("numpy", "folds.py", function(each_case)
    it("agrees along each axis", function()
      for _, case in each_case("dense") do
        for _, op in ipairs(array.joined(OPS, { "std", "norm", "diff" })) do
          check(case[op], case.x[op](case.x, case.axis:item()))
        end
      end
    end)

    it("agrees within each sequence", function()
      for _, case in each_case("ragged") do
        local r = T.ragged.from_lengths(case.x, case.lengths)
        for _, op in ipairs(OPS) do
          check(case[op], r[op](r))
        end
      end
    end)

    it("agrees on lookup and scatter", function()
      for _, case in each_case("bags") do
        local r = T.ragged.from_lengths(case.ids, case.lengths)
        check(case.sums, r:lookup(case.rows, { weights = case.weights }))
        check(case.sums, T.scatter(case.values, case.bags, #r, { reduce = "sum" }))
      end
    end)
  end)
end)
