local matrices = require("spec.support.matrices")
local with_peer = require("spec.support.with_peer")

describe("SciPy #peers #slow", function()
  with_peer("scipy", "sparse_rows.py", function(each_case)
    it("agrees on the entries of each form of a matrix", function()
      for name, case in each_case("matrix") do
        for form, s in matrices.each_form(case.s) do
          matrices.assert_agrees(case.coo, s, name .. " as " .. form)
        end
      end
    end)
  end)
end)
