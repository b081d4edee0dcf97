local T = require("tensorops")
local with_peer = require("spec.support.with_peer")

describe("NumPy #peers #slow", function()
  with_peer("numpy", "ordering.py", function(each_case)
    it("agrees on sort, argsort, topk, take_along and repeat_each", function()
      for _, case in each_case("along") do
        local x, axis = case.x, case.axis:item()
        assert.same_bits(case.sorted, x:sort(axis))
        assert.same_bits(case.ids, x:argsort(axis))
        local top, ids = x:topk(case.top:size(axis), axis)
        assert.same_bits(case.top, top)
        assert.same_bits(case.top_ids, ids)
        assert.same_bits(case.top, x:take_along(case.top_ids, axis))
        assert.same_bits(case.repeated, x:repeat_each(case.counts, axis))
      end
    end)

    it("agrees on unique, searchsorted, isin and nonzero", function()
      for _, case in each_case("whole") do
        local values, inverse, counts = case.x:unique()
        assert.same_bits(case.values, values)
        assert.same_bits(case.inverse, inverse)
        assert.same_bits(case.counts, counts)
        assert.same_bits(case.left, values:searchsorted(case.wanted))
        assert.same_bits(case.right, values:searchsorted(case.wanted, { side = "right" }))
        assert.same_bits(case.found, case.x:isin(case.wanted))
        assert.same_bits(case.nonzero, T.stack({ case.x:nonzero() }))
      end
    end)

    it("agrees on group_by, as lexsort", function()
      for _, case in each_case("grouped") do
        local groups, keys =
          T.ragged.group_by(case.keys, T.arange(#case.keys):to(case.keys.device), {
            order_by = case.times,
          })
        assert.same_bits(case.order, groups.values)
        assert.same_bits(case.distinct, keys)
        assert.same_bits(case.lengths, groups:lengths():astype("int64"))
      end
    end)
  end)
end)
