local matrices = require("spec.support.matrices")
local with_peer = require("spec.support.with_peer")

describe("SciPy #peers #slow", function()
  with_peer("scipy", "sparse_products.py", function(each_case)
    it("agrees on products of a sparse factor and a dense one", function()
      for name, case in each_case("product") do
        for form, s in matrices.each_form(case.s) do
          local label = ("%s as %s"):format(name, form)
          matrices.assert_agrees(case.by_right, s:matmul(case.right), label)
          matrices.assert_agrees(case.by_left, case.left:matmul(s), label)
        end
      end
    end)
  end)
end)
