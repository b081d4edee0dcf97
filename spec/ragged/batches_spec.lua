local T = require("tensorops")
local array = require("spec.support.array")
local samples = require("spec.support.samples")
local support = require("spec.support")

-- The ids of each batch, after checking that the batch holds those sequences.
local function plan_of(r, options)
  local plan, nested = {}, r:to_table()
  for batch, ids in r:batches(options) do
    assert.same({ "int64", r.device, r.device }, { ids.dtype, ids.device, batch.device })
    local listed = ids:to_table()
    local expected = array.list(#listed, function(i)
      return nested[listed[i + 1] + 1]
    end)
    assert.same(expected, batch:to_table())
    plan[#plan + 1] = listed
  end
  return plan
end

local function check_each_once(plan, count)
  local seen = array.repeated(count, 0)
  for _, ids in ipairs(plan) do
    for _, id in ipairs(ids) do
      seen[id + 1] = seen[id + 1] + 1
    end
  end
  assert.same(array.repeated(count, 1), seen)
end

local function numbered(levels, device)
  local steps = array.sum(type(levels[1]) == "table" and levels[#levels] or levels)
  return T.ragged.from_lengths(T.arange(0, steps, 1, { device = device }), levels)
end

describe("batches", function()
  support.each_device(function(device)
    it("of a size go in order, the last with what is left", function()
      local r = numbered({ 2, 0, 1, 5, 3 }, device)
      assert.same({ { 0, 1 }, { 2, 3 }, { 4 } }, plan_of(r, { size = 2 }))
      assert.same({ { 0, 1, 2, 3, 4 } }, plan_of(r, { size = 2 ^ 62 }))
    end)

    it("by a budget take the longest sequences left, as many as fit padded", function()
      local r = numbered({ 2, 6, 1, 3, 2, 5, 1, 2 }, device)
      assert.same({ { 1, 5 }, { 3, 0, 4, 7 }, { 2, 6 } }, plan_of(r, { max_tokens = 12 }))
      assert.same({ { 1, 5, 3, 0, 4, 7, 2, 6 } }, plan_of(r, { max_tokens = 2 ^ 62 }))
    end)

    it("count an empty sequence as one token", function()
      local r = numbered({ 0, 2, 0, 0 }, device)
      assert.same({ { 1 }, { 0, 2 }, { 3 } }, plan_of(r, { max_tokens = 2 }))
    end)

    it("count the padding of every level", function()
      -- Together the first two would pad to [2, 3, 3].
      local r = numbered({ { 1, 3, 2 }, { 3, 1, 1, 1, 1, 1 } }, device)
      assert.same({ { 0 }, { 1, 2 } }, plan_of(r, { max_tokens = 17 }))
      assert.same({ { 0, 1 }, { 2 } }, plan_of(r, { max_tokens = 18 }))
    end)

    it("of no sequences are none", function()
      for _, shuffle in ipairs({ false, true }) do
        assert.same({}, plan_of(numbered({}, device), { size = 2, shuffle = shuffle }))
        assert.same({}, plan_of(numbered({}, device), { max_tokens = 2, shuffle = shuffle }))
      end
    end)

    it("are shuffled by the seed, or else anew each time", function()
      local r = numbered(support.random(1):integers(200, 1, 4), device)
      for _, limit in ipairs({ "size", "max_tokens" }) do
        local function shuffled(seed)
          return plan_of(r, { [limit] = 40, shuffle = true, seed = seed })
        end
        check_each_once(shuffled(1), 200)
        assert.same(shuffled(1), shuffled(1))
        assert.are_not.same(shuffled(1), shuffled(2))
        T.seed(5)
        local first, second = shuffled(), shuffled()
        assert.are_not.same(first, second)
        T.seed(5)
        assert.same(first, shuffled())
      end
    end)

    it("by a budget shuffle both their order and sequences of equal length", function()
      local lengths = array.joined(array.repeated(60, 2), array.repeated(120, 1))
      local plan = plan_of(numbered(lengths, device), { max_tokens = 6, shuffle = true, seed = 1 })
      local growths, runs = 0, 0
      for i, ids in ipairs(plan) do
        assert.equal(ids[1] < 60 and 3 or 6, #ids)
        growths = growths + (i > 1 and #ids > #plan[i - 1] and 1 or 0)
        runs = runs + (ids[2] == ids[1] + 1 and 1 or 0)
      end
      assert.is_true(growths > 3 and runs < 10)
    end)

    for _, kind in ipairs({ "even", "skewed", "gappy" }) do
      it("keep to the budget and waste no room, for " .. kind .. " lengths", function()
        local lengths = samples.lengths[kind](support.random(3), 300)
        local r, budget = numbered(lengths, device), math.max(unpack(lengths)) + 70
        local plan, previous = plan_of(r, { max_tokens = budget }), math.huge
        check_each_once(plan, #lengths)
        for i, ids in ipairs(plan) do
          local longest = math.max(lengths[ids[1] + 1], 1)
          assert.is_true(#ids * longest <= budget)
          assert.is_true(i == #plan or (#ids + 1) * longest > budget)
          for _, id in ipairs(ids) do
            assert.is_true(lengths[id + 1] <= previous)
            previous = lengths[id + 1]
          end
        end
      end)
    end

    it("of several levels keep to the budget once padded", function()
      local random = support.random(4)
      local levels = { random:integers(150, 0, 4) }
      for level = 2, 3 do
        levels[level] = random:integers(array.sum(levels[level - 1]), 0, 4)
      end
      local r, options = numbered(levels, device), { max_tokens = 300, shuffle = true, seed = 2 }
      check_each_once(plan_of(r, options), 150)
      for batch in r:batches(options) do
        assert.is_true(batch:mask():size() <= 300)
      end
    end)

    it("refuse a sequence over the budget, before the first is given", function()
      local r, deep = numbered({ 1, 2, 9, 3 }, device), numbered({ { 2 }, { 4, 1 } }, device)
      assert.refuses(function()
        r:batches({ max_tokens = 8 })
      end, "batches:", "sequence 2 has 9 steps", "max_tokens = 8")
      assert.refuses(function()
        deep:batches({ max_tokens = 7 })
      end, "sequence 0 has 8 steps once padded")
    end)

    it("need one limit, of at least 1", function()
      local r = numbered({ 1 }, device)
      for _, options in ipairs({ {}, { size = 1, max_tokens = 1 } }) do
        assert.refuses(function()
          r:batches(options)
        end, "either size or max_tokens")
      end
      assert.refuses(function()
        r:batches({ size = 0 })
      end, "size", 0)
    end)
  end)

  support.with_gpu(function(device)
    it("are shuffled as on the CPU", function()
      local r = numbered(support.random(1):integers(500, 0, 9))
      local options = { max_tokens = 64, shuffle = true, seed = 7 }
      assert.same(plan_of(r, options), plan_of(r:to(device), options))
    end)
  end)
end)
