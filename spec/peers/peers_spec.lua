-- Compares our results with those that expected.py gets from SciPy and PaddlePaddle.
local T = require("tensorops")
local with_peer = require("spec.support.with_peer")

-- The peers choose their own width of ids, and PaddlePaddle keeps a batch's crows flat.
local function check_ids(expected, actual)
  assert.same_bits(expected:astype("int64"):reshape({ -1 }), actual:astype("int64"):reshape({ -1 }))
end

local function check_coo(case, s)
  check_ids(case.indices, s.indices)
  assert.same_bits(case.values, s.values)
  assert.same_bits(case.dense, s:to_dense())
end

local function check_csr(case, s)
  check_ids(case.crows, s.crows)
  check_ids(case.cols, s.cols)
  assert.same_bits(case.values, s.values)
  assert.same_bits(case.dense, s:to_dense())
end

local function check_conversions(case)
  check_coo(case, case.dense:to_coo(#case.indices))
  if case.crows then
    check_csr(case, case.dense:to_csr())
    check_csr(case, T.sparse.coo(case.indices, case.values, case.dense.shape):to_csr())
    check_coo(case, T.sparse.csr(case.crows, case.cols, case.values, case.dense.shape):to_coo())
  end
end

describe("SciPy #peers #slow", function()
  with_peer("scipy", "expected.py scipy", function(each_case)
    it("agrees on the six conversions", function()
      for _, case in each_case("convert") do
        check_conversions(case)
      end
    end)

    it("agrees on unsorted and repeated entries", function()
      for _, case in each_case("duplicates") do
        local options = { values = case.weights, shape = case.dense.shape }
        check_csr(case, T.sparse.from_edges(case.edges[0], case.edges[1], options))
        check_csr(case, T.sparse.coo(case.edges, case.weights, case.dense.shape):to_csr())
      end
    end)
  end)
end)

describe("PaddlePaddle #peers #slow", function()
  with_peer("paddle", "expected.py paddle", function(each_case)
    it("agrees on the conversions, batched and hybrid too", function()
      for _, case in each_case("convert") do
        check_conversions(case)
      end
    end)

    it("agrees on tdm.child, in every mix of widths", function()
      for _, case in each_case("child") do
        local options = { count = case.children:size(-1), dtype = case.children.dtype }
        local children, mask = T.tdm.child(case.ids, case.info, options)
        assert.same_bits(case.children, children)
        assert.same_bits(case.mask, mask)
      end
    end)
  end)
end)
