local T = require("tensorops")
local matrices = require("spec.support.matrices")
local with_peer = require("spec.support.with_peer")

local without_zeros = matrices.without_zeros

describe("SciPy #peers #slow", function()
  with_peer("scipy", "sparse_rows.py", function(each_case)
    -- `work` gives results by the names that they have in the case, for each form of its matrix.
    local function compare(kind, work)
      for name, case in each_case(kind) do
        for form, s in matrices.each_form(case.s) do
          for key, result in pairs(work(s, case)) do
            matrices.assert_agrees(case[key], result, ("%s of %s as %s"):format(key, name, form))
          end
        end
      end
    end

    it("agrees on sparse arithmetic", function()
      compare("arithmetic", function(s, case)
        return {
          sum = without_zeros(s + case.t),
          difference = without_zeros(s - case.t),
          product = without_zeros(s * case.t),
          tripled = s * 3,
          scaled = s:scale({ rows = case.rows, cols = case.cols }),
        }
      end)
    end)

    it("agrees on sparse sums and diagonals", function()
      compare("reductions", function(s)
        return {
          column_sums = s:sum(0),
          row_sums = s:sum(1),
          diagonal = s:diagonal(),
          above = s:diagonal(2),
          below = s:diagonal(-1),
        }
      end)
    end)

    it("agrees on transposing sparse matrices and choosing from them", function()
      compare("choices", function(s, case)
        return {
          transposed = s:transpose(),
          of_rows = s:take(case.rows),
          of_cols = s:take(case.cols, 1),
          middle = s:rows(math.floor(#s / 3), math.floor(#s / 2)),
          pruned = s:prune(case.threshold:item()),
        }
      end)
    end)

    it("agrees on joining sparse matrices", function()
      compare("joins", function(s, case)
        local parts = { s, case.t, s }
        return {
          taller = T.concat(parts),
          wider = T.concat(parts, 1),
          blocks = T.sparse.block_diag({ s, case.t:transpose(), s }),
        }
      end)
    end)

    it("agrees on the softmax and the largest of each sparse row", function()
      compare("rankings", function(s, case)
        return { softmax = s:softmax().values, topk = s:topk(case.k:item()) }
      end)
    end)
  end)
end)
