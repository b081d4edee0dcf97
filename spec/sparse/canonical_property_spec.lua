local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local sparse = require("spec.support.reference.sparse")
local support = require("spec.support")

local COMBINE = {
  sum = function(earlier, later)
    return earlier + later
  end,
  min = math.min,
  max = math.max,
  last = function(_, later)
    return later
  end,
}

-- Along each axis, the entries use `distinct` ids, among them the last. Small whole values make
-- every sum exact, whatever its order.
local function random_entries(random, count, shape, distinct)
  local ids = {}
  for axis, size in ipairs(shape) do
    ids[axis] = random:integers(distinct[axis], 0, size - 1)
    ids[axis][1] = size - 1
  end
  return array.list(count, function()
    local entry = array.list(#shape, function(axis)
      return random:pick(ids[axis + 1])
    end)
    entry.value = random:integer(-99, 99)
    return entry
  end)
end

local function values_of(entries, dtype)
  return array.of(sparse.column(entries, "value"), dtype)
end

local function check_edges(entries, expected, shape, options, device)
  local ids = array.to_misaligned(sparse.indices(entries, 2, options.index_dtype), device)
  local s = T.sparse.from_edges(ids[0], ids[1], {
    values = array.to_misaligned(values_of(entries, "float32"), device),
    shape = shape,
    duplicates = options.duplicates,
    index_dtype = options.index_dtype,
  })
  assert.same_bits(sparse.crows(expected, shape, options.index_dtype), s.crows)
  assert.same_bits(array.of(sparse.column(expected, 2), options.index_dtype), s.cols)
  assert.same_bits(values_of(expected, "float32"), s.values)
end

local function check(entries, shape, options, device)
  local expected = sparse.canonical(entries, COMBINE[options.duplicates])
  local ids = array.to_tensor(sparse.indices(entries, #shape, options.index_dtype), device)
  local s = T.sparse.coo(ids, array.to_tensor(values_of(entries, "int64"), device), shape, options)
  assert.same_bits(sparse.indices(expected, #shape, options.index_dtype), s.indices)
  assert.same_bits(values_of(expected, "int64"), s.values)
  if #shape == 2 and shape[1] < 2 ^ 20 then
    check_edges(entries, expected, shape, options, device)
  end
end

local VAST = 2 ^ 40

local CASES = {
  { name = "few repeats", count = 70000, shape = { 5000, 7001 }, distinct = { 3000, 3000 } },
  { name = "runs of thousands", count = 50000, shape = { 40, 40 }, distinct = { 3, 4 } },
  { name = "one cell", count = 70000, shape = { 1, 1 }, distinct = { 1, 1 } },
  { name = "one long row", count = 40000, shape = { 9, 100000 }, distinct = { 1, 30000 } },
  { name = "mostly empty rows", count = 9000, shape = { 200000, 5 }, distinct = { 20, 5 } },
  { name = "2^32 cells", count = 9000, shape = { 65536, 65536 }, distinct = { 90, 90 } },
  { name = "2^33 cells", count = 9000, shape = { 65536, 131072 }, distinct = { 90, 90 } },
  { name = "2^40 columns", count = 9000, shape = { 300, VAST }, distinct = { 90, 90 } },
  { name = "2^64 cells", count = 9000, shape = { 2 ^ 32, 2 ^ 32 }, distinct = { 90, 90 } },
  { name = "2^40 x 2^40", count = 20000, shape = { VAST, VAST }, distinct = { 150, 150 } },
  {
    name = "four axes of 2^40",
    count = 20000,
    shape = { VAST, VAST, 3, VAST, VAST },
    distinct = { 9, 9, 3, 9, 9 },
  },
}

describe("entries in any order become canonical as in the reference", function()
  support.each_device(function(device)
    for duplicates in pairs(COMBINE) do
      it("for small inputs, keeping the " .. duplicates, function()
        local random = support.random(1)
        for _, ndim in ipairs({ 1, 2, 2, 2, 3, 8 }) do
          local shape = random:integers(ndim, 1, 6)
          local options = { duplicates = duplicates, index_dtype = random:pick(array.INDEX_DTYPES) }
          check(random_entries(random, random:integer(1, 40), shape, shape), shape, options, device)
        end
      end)
    end

    for seed, case in ipairs(CASES) do
      it("for " .. case.name, function()
        local random = support.random(seed)
        local entries = random_entries(random, case.count, case.shape, case.distinct)
        local narrowest = math.max(unpack(case.shape)) < 2 ^ 31 and "int32" or "int64"
        check(entries, case.shape, { duplicates = "sum", index_dtype = narrowest }, device)
        local other = random:pick({ "min", "max", "last", "last" })
        check(entries, case.shape, { duplicates = other, index_dtype = "int64" }, device)
      end)
    end

    it("for many entries in order but for one pair, or one repeat", function()
      for _, id in ipairs({ 16382, 16383 }) do
        local entries = array.list(30000, function(i)
          return { 0, i, value = i % 100 }
        end)
        entries[16385][2] = id
        entries[16383][2] = id == 16382 and 16384 or 16382
        check(entries, { 1, 30000 }, { duplicates = "sum", index_dtype = "int32" }, device)
      end
    end)

    it("for shuffled slices of a hybrid, bit for bit in every dtype", function()
      local random = support.random(1)
      for _, dtype in ipairs(array.DTYPES) do
        local ids, slices = random:permutation(3000), array.random(random, dtype, { 3000, 5 })
        local values = array.to_misaligned(dense.take(slices, ids, 0), device)
        assert.same_bits(slices, T.sparse.coo({ ids }, values, { 3000, 5 }).values)
      end
    end)
  end)
end)
