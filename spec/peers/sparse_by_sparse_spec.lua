local matrices = require("spec.support.matrices")
local with_peer = require("spec.support.with_peer")

describe("SciPy #peers #slow", function()
  with_peer("scipy", "sparse_by_sparse.py", function(each_case)
    it("agrees on the product of two sparse matrices", function()
      for name, case in each_case("product") do
        for form, s in matrices.each_form(case.s) do
          local t = s.format == "coo" and case.t:to_coo() or case.t
          matrices.assert_agrees(case.expected, s:matmul(t), name .. " as " .. form)
        end
      end
    end)

    it("agrees on the sampled product", function()
      for name, case in each_case("sampled") do
        for form, s in matrices.each_form(case.s) do
          local sampled = s:sampled_matmul(case.a, case.b)
          matrices.assert_agrees(case.expected, sampled, name .. " as " .. form)
        end
      end
    end)
  end)
end)
