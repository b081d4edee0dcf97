-- Whole numbers add up exactly in any order, so most results here must match to the last bit.
local T = require("tensorops")
local array = require("spec.support.array")
local folds = require("spec.support.reference.folds")
local samples = require("spec.support.samples")
local support = require("spec.support")

local REAL_DTYPES = { unpack(array.DTYPES, 2, 10) }
local ROUNDING = { float16 = 1e-3, bfloat16 = 8e-3, float32 = 5e-6 }
local IS_ROUNDED = { mean = true, norm = true, std = true, logsumexp = true, softmax = true }
local EMPTY = 7

local function tolerance(op, dtype)
  local is_position = op == "argmin" or op == "argmax"
  local is_half = dtype:find("float16") and not is_position
  return (IS_ROUNDED[op] or is_half) and (ROUNDING[dtype] or 1e-12) or 0
end

-- Extremes are rare, so that in a long segment they lie far from its start.
local function draw(random, count, dtype)
  local low = dtype == "uint8" and 0 or -3
  return array.list(count, function()
    return random:integer(low, 3) * (random:fraction() < 0.001 and 3 or 1)
  end)
end

local function or_empty(fold)
  return function(list)
    return #list == 0 and EMPTY or fold(list)
  end
end

-- Lengths about the sizes at which the work is cut.
local function around_powers(random, count)
  return array.list(math.ceil(count / 100), function()
    return 2 ^ random:integer(3, 12) + random:integer(-2, 1)
  end)
end

local function ones(_, count)
  return array.repeated(5 * count, 1)
end

local LAWS = {
  even = samples.lengths.even,
  skewed = samples.lengths.skewed,
  gappy = function(random, count)
    return samples.lengths.gappy(random, 8 * count)
  end,
  ["near powers of two"] = around_powers,
  single = ones,
}

describe("against a plain reference", function()
  support.each_device(function(device)
    local function to_tensor(random, values, shape, dtype)
      local x = array.to_tensor(array.of(values, "float64", { #values }), device)
      local spare = T.zeros({ random:integer(0, 1) }, { device = device })
      local padded = T.concat({ spare, x }):astype(dtype)
      return padded:rows(#spare, #padded):reshape(shape)
    end

    local function to_ragged(random, values, lengths)
      return T.ragged.from_lengths(
        values,
        lengths,
        { index_dtype = random:pick(array.INDEX_DTYPES) }
      )
    end

    -- A large job is shared out in another way, so a batch is repeated to hold this many numbers.
    local LARGE = 9e6

    -- Calls check(random, dtype, width, lengths, copies), for single numbers and for rows.
    local function each_batch(law, is_large, check)
      local random = support.random(1)
      for _, dtype in ipairs(is_large and { "float32", "float16", "int32" } or REAL_DTYPES) do
        for _, width in ipairs({ 1, random:pick({ 2, 3, 4 }), random:pick({ 8, 12, 67, 132 }) }) do
          local lengths = law(random, math.ceil(600 / width ^ 1.2))
          local numbers = (array.sum(lengths) + #lengths) * math.max(width, 4)
          check(random, dtype, width, lengths, is_large and math.ceil(LARGE / numbers) or 1)
        end
      end
    end

    local function repeated(value, copies)
      return value and T.concat(array.repeated(copies, value))
    end

    local function last_copy(x, copies)
      return x:rows(#x - #x / copies, #x)
    end

    local function check_folds(random, dtype, width, lengths, copies)
      local values = draw(random, array.sum(lengths) * width, dtype)
      local r = to_ragged(random, to_tensor(random, values, { -1, width }, dtype), lengths)
      r = copies > 1 and repeated(r, copies) or r
      for _, op in ipairs({ "sum", "mean", "min", "max", "argmin", "argmax", "logsumexp" }) do
        local expected = folds.by_segment(or_empty(folds[op]), values, lengths, width)
        assert.close(expected, last_copy(r[op](r, { empty = EMPTY }), copies), tolerance(op, dtype))
      end
      for _, op in ipairs({ "cumsum", "softmax" }) do
        local expected = folds.by_segment(folds[op], values, lengths, width)
        assert.close(expected, last_copy(r[op](r).values, copies), tolerance(op, dtype))
      end
    end

    local function check_lookup(random, dtype, width, lengths, copies)
      local steps, rows = array.sum(lengths), draw(random, 50 * width, dtype)
      local ids = random:integers(steps, 0, 49)
      local weights = random:fraction() < 0.5 and random:integers(steps, 0, 2) or nil
      local values = array.list(steps * width, function(i)
        local step = math.floor(i / width) + 1
        return rows[ids[step] * width + i % width + 1] * (weights and weights[step] or 1)
      end)
      ids = to_tensor(random, ids, { steps }, random:pick(array.INDEX_DTYPES))
      rows = to_tensor(random, rows, { 50, width }, dtype)
      weights = repeated(weights and to_tensor(random, weights, { steps }, dtype), copies)
      local bags = repeated(to_ragged(random, ids, lengths), copies)
      for _, op in ipairs({ "sum", "mean", "min", "max" }) do
        local expected = folds.by_segment(or_empty(folds[op]), values, lengths, width)
        local found = bags:lookup(rows, { reduce = op, weights = weights, empty = EMPTY })
        assert.close(expected, last_copy(found, copies), tolerance(op, dtype))
      end
    end

    for name, law in pairs(LAWS) do
      for size, is_large in pairs({ [""] = false, [", by the million #slow"] = true }) do
        it("reduces and scans sequences of " .. name .. " lengths" .. size, function()
          each_batch(law, is_large, check_folds)
        end)

        it("looks up sequences of " .. name .. " lengths" .. size, function()
          each_batch(law, is_large, check_lookup)
        end)
      end
    end

    -- stylua: ignore
    local SHAPES = {
      { 1, 1, 1 }, { 3, 5, 7 }, { 3000, 3, 1 }, { 70, 100, 1 }, { 3, 2048, 1 }, { 2, 4096, 1 },
      { 3, 4097, 1 }, { 1, 270001, 1 }, { 1, 9001, 2 }, { 2, 32, 4 }, { 2, 33, 8 }, { 2, 600, 12 },
      { 1, 3, 2051 }, { 1, 40, 1028 },
    }
    -- stylua: ignore
    local DENSE_OPS = {
      "sum", "mean", "std", "min", "max", "argmin", "argmax", "norm", "logsumexp", "cumsum", "diff",
      "softmax",
    }

    for seed, shape in ipairs(SHAPES) do
      it("folds the middle axis of " .. table.concat(shape, " x "), function()
        local random, lengths = support.random(seed), array.repeated(shape[1], shape[2])
        for _, dtype in ipairs({ "float32", random:pick({ "int8", "int64", "float64" }) }) do
          local values = draw(random, array.product(shape), dtype)
          local x = to_tensor(random, values, shape, dtype)
          for _, op in ipairs(DENSE_OPS) do
            local expected = folds.by_segment(folds[op], values, lengths, shape[3])
            assert.close(expected, x[op](x, 1), tolerance(op, dtype) * (op == "std" and 10 or 1))
          end
        end
      end)
    end

    it("scatters rows", function()
      local random = support.random(2)
      local reducers = { sum = folds.sum, mean = folds.mean, min = folds.min, max = folds.max }
      function reducers.last(list)
        return list[#list]
      end
      for _, dtype in ipairs(REAL_DTYPES) do
        local size, width = random:pick({ 1, 40, 9000 }), random:pick({ 1, 3, 4 })
        local ids, values = random:integers(6000, 0, size - 1), draw(random, 6000 * width, dtype)
        local groups = array.list(size * width, function()
          return {}
        end)
        for i, value in ipairs(values) do
          table.insert(groups[ids[math.ceil(i / width)] * width + (i - 1) % width + 1], value)
        end
        local x = to_tensor(random, values, { -1, width }, dtype)
        for op, fold in pairs(reducers) do
          local expected = array.list(#groups, function(i)
            return or_empty(fold)(groups[i + 1])
          end)
          local found = T.scatter(x, ids, size, { reduce = op, fill = EMPTY })
          assert.close(expected, found, tolerance(op, dtype))
        end
      end
    end)
  end)
end)
