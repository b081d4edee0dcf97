local T = require("tensorops")
local array = require("spec.support.array")
local samples = require("spec.support.samples")
local sparse = require("spec.support.reference.sparse")
local support = require("spec.support")

local function evenly(density)
  return function()
    return density
  end
end

local function check_csr(x, entries, index_dtype, check_coo, restored)
  local shape, values = restored.shape, sparse.values(entries, x.dtype)
  local crows = sparse.crows(entries, shape, index_dtype)
  local cols = array.of(sparse.column(entries, #shape), index_dtype)
  local options = { index_dtype = index_dtype }
  local built = T.sparse.csr(
    array.to_misaligned(crows, x.device),
    array.to_misaligned(cols, x.device),
    array.to_misaligned(values, x.device),
    shape,
    options
  )
  for _, csr in ipairs({ x:to_csr(options), x:to_coo(#shape, options):to_csr(), built }) do
    assert.same_bits(crows, csr.crows)
    assert.same_bits(cols, csr.cols)
    assert.same_bits(values, csr.values)
  end
  check_coo(built:to_coo())
  assert.same_bits(restored, built:to_dense())
end

-- Checks every conversion that the shape allows.
local function check(a, sparse_dim, x, index_dtype)
  local entries = sparse.entries(a, sparse_dim)
  local indices = sparse.indices(entries, sparse_dim, index_dtype)
  local values = sparse.values(entries, a.dtype, { unpack(a.shape, sparse_dim + 1) })
  local restored = sparse.to_dense(entries, a.dtype, a.shape, sparse_dim)
  local function check_coo(coo)
    assert.same_bits(indices, coo.indices)
    assert.same_bits(values, coo.values)
    assert.same_bits(restored, coo:to_dense())
  end

  check_coo(x:to_coo(sparse_dim, { index_dtype = index_dtype }))
  if sparse_dim == #a.shape and (sparse_dim == 2 or sparse_dim == 3) then
    check_csr(x, entries, index_dtype, check_coo, restored)
  end
end

local CASES = {
  { name = "no entries", shape = { 301, 257 }, density = evenly(0) },
  { name = "a few entries", shape = { 601, 515 }, density = evenly(0.001) },
  { name = "half of the entries", shape = { 256, 256 }, density = evenly(0.5) },
  { name = "every entry", shape = { 201, 331 }, density = evenly(1) },
  { name = "one long row", shape = { 1, 150001 }, density = evenly(0.05) },
  { name = "one long column", shape = { 70001, 1 }, density = evenly(0.1) },
  { name = "a vector", shape = { 100003 }, density = evenly(0.1) },
  {
    name = "unequal batches",
    shape = { 7, 90, 131 },
    density = function(at)
      return at / 400000
    end,
  },
  { name = "over 65,535 batches", shape = { 66000, 2, 2 }, density = evenly(0.05) },
  { name = "five axes", shape = { 7, 11, 1, 13, 67 }, density = evenly(0.1) },
  { name = "small dense axes", shape = { 90, 201, 3 }, sparse_dim = 2, density = evenly(0.1) },
  { name = "aligned dense axes", shape = { 3001, 2, 16 }, sparse_dim = 1, density = evenly(0.02) },
  { name = "large dense axes", shape = { 5, 8, 5001 }, sparse_dim = 2, density = evenly(0.0002) },
  {
    name = "one full row among sparse ones",
    shape = { 21, 9001 },
    density = function(at)
      return math.floor(at / 9001) == 13 and 1 or 0.0005
    end,
  },
  {
    name = "long ranges of empty rows",
    shape = { 50000, 3 },
    density = function(at)
      return at % 60000 > 59900 and 0.7 or 0
    end,
  },
}

describe("the conversions match the reference", function()
  support.each_device(function(device)
    for seed, dtype in ipairs(array.DTYPES) do
      it("for small tensors of " .. dtype, function()
        local random = support.random(seed)
        for _, axes in ipairs({ { 1, 1 }, { 2, 2 }, { 3, 3 }, { 4, 4 }, { 2, 1 }, { 4, 2 } }) do
          local a = samples.mostly_zero(random, dtype, random:integers(axes[1], 1, 7), evenly(0.3))
          check(a, axes[2], array.to_tensor(a, device), random:pick(array.INDEX_DTYPES))
        end
      end)

      it("for a matrix of " .. dtype .. ", aligned or not", function()
        local a = samples.mostly_zero(support.random(seed), dtype, { 150, 448 }, evenly(0.05))
        check(a, 2, array.to_tensor(a, device), "int32")
        check(a, 2, array.to_misaligned(a, device), "int64")
      end)
    end

    for seed, case in ipairs(CASES) do
      it("for " .. case.name, function()
        local random, sparse_dim = support.random(seed), case.sparse_dim or #case.shape
        local a = samples.mostly_zero(random, "float32", case.shape, case.density)
        check(a, sparse_dim, array.to_tensor(a, device), "int32")
        a = samples.mostly_zero(
          random,
          random:pick({ "uint8", "float16", "float64" }),
          case.shape,
          case.density
        )
        check(a, sparse_dim, array.to_misaligned(a, device), "int64")
      end)
    end
  end)
end)
