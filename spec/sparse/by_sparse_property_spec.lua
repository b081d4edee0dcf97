local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local support = require("spec.support")

-- A matrix here is a list of rows, each { cols = rising ids, values = numbers }.
local function random_rows(random, lengths, columns, draw)
  return array.list(#lengths, function(i)
    local cols, is_taken = {}, {}
    while #cols < math.min(lengths[i + 1], columns) do
      local col = random:integer(0, columns - 1)
      cols[#cols + 1] = not is_taken[col] and col or nil
      is_taken[col] = true
    end
    table.sort(cols)
    return { cols = cols, values = array.list(#cols, draw) }
  end)
end

local function reference(a, b)
  return array.list(#a, function(i)
    local cols, sums = {}, {}
    for k, inner in ipairs(a[i + 1].cols) do
      for j, col in ipairs(b[inner + 1].cols) do
        cols[#cols + 1] = not sums[col] and col or nil
        sums[col] = (sums[col] or 0) + a[i + 1].values[k] * b[inner + 1].values[j]
      end
    end
    table.sort(cols)
    local values = array.list(#cols, function(j)
      return sums[cols[j + 1]]
    end)
    return { cols = cols, values = values }
  end)
end

local function to_csr(rows, columns, device)
  local crows, cols, values = { 0 }, {}, {}
  for i, row in ipairs(rows) do
    crows[i + 1] = crows[i] + #row.cols
    for k, col in ipairs(row.cols) do
      cols[crows[i] + k], values[crows[i] + k] = col, row.values[k]
    end
  end
  local function vector(list, dtype)
    return array.to_misaligned(array.of(list, dtype), device)
  end
  local shape = { #rows, columns }
  return T.sparse.csr(
    vector(crows, "int32"),
    vector(cols, "int32"),
    vector(values, "float64"),
    shape
  )
end

local function assert_same_matrix(expected, actual)
  assert.same_bits(expected.crows, actual.crows)
  assert.same_bits(expected.cols, actual.cols)
  assert.same_bits(expected.values, actual.values)
end

-- The rows of the first factor have from no terms to tens of thousands. With these columns they
-- reach each way of merging, hashing, marking and sorting that a device has.
local A_LENGTHS = { 0, 1, 1, 2, 3, 5, 8, 8, 9, 12, 20, 31, 33, 70, 0, 129, 300, 513, 1100, 2 }
local INNER, B_LENGTHS = 1100, { 0, 0, 1, 2, 3, 4, 5, 7, 16, 45 }
local COLUMNS = { 1, 40, 250, 900, 5000, 300000, 2 ^ 30 }

local function random_factors(seed, columns, draw_a, draw_b)
  local random = support.random(seed)
  local lengths = array.list(INNER, function(i)
    -- So many entries keep 300,000 columns from being renumbered.
    return columns == 300000 and i % 110 == 0 and 6000 or random:pick(B_LENGTHS)
  end)
  local function from(draw)
    return function()
      return draw(random)
    end
  end
  return random_rows(random, A_LENGTHS, INNER, from(draw_a)),
    random_rows(random, lengths, columns, from(draw_b))
end

local function small_integer(random)
  return random:integer(-9, 9)
end

describe("matmul of two sparse matrices", function()
  support.each_device(function(device)
    -- A power of two makes each term exact, so that only the order of a sum can change its bits.
    it("adds the terms of an entry in the order of the inner axis", function()
      for seed, columns in ipairs(COLUMNS) do
        local a, b = random_factors(seed, columns, function(random)
          return 2 ^ random:integer(-8, 8)
        end, function(random)
          return random:fraction() - 0.5
        end)
        local s, t = to_csr(a, INNER, device), to_csr(b, columns, device)
        local expected, wide = to_csr(reference(a, b), columns, device), { index_dtype = "int64" }
        assert_same_matrix(expected, s:matmul(t))
        assert_same_matrix(expected:to_csr(wide), s:to_coo(wide):matmul(t:to_csr(wide)):to_csr())
      end
    end)

    it("agrees with plain Lua in each dtype that sums are kept in", function()
      local first, second = ffi.new("complex", 1, 2), ffi.new("complex", 3, -1)
      for seed, columns in ipairs({ 900, 300000 }) do
        local a, b = random_factors(seed, columns, small_integer, small_integer)
        local s, t = to_csr(a, INNER, device), to_csr(b, columns, device)
        local expected = to_csr(reference(a, b), columns, device)
        for _, dtype in ipairs({ "int32", "int64", "float32", "complex64", "complex128" }) do
          local function typed(m, factor)
            local values = m.values:astype(dtype)
            return m:with_values(dtype:match("complex") and values * factor or values)
          end
          local product = typed(s, first):matmul(typed(t, second))
          assert.equal(dtype, product.dtype)
          assert.is_true(T.equal(typed(expected, ffi.new("complex", 5, 5)), product), dtype)
        end
      end
    end)

    it("fills rows whose lengths lie either side of each power of two", function()
      local random, lengths = support.random(1), {}
      for power = 1, 13 do
        lengths = array.joined(lengths, { 2 ^ power - 1, 2 ^ power, 2 ^ power + 1 })
      end
      local rows = random_rows(random, lengths, 9000, function()
        return random:fraction()
      end)
      local s, options = to_csr(rows, 9000, device), { device = device }
      assert_same_matrix(s, s:matmul(T.sparse.eye(9000, options)))
      assert_same_matrix(s, T.sparse.eye(#rows, options):matmul(s))
    end)

    it("tells apart rows that are far apart and share their columns", function()
      local options = { device = device }
      local entries, eye = T.arange(0, 140000, 1, options), T.sparse.eye(2 ^ 17, options)
      T.set_threads(1)
      finally(function()
        T.set_threads(2)
      end)
      for _, period in ipairs({ 2 ^ 17 - 2, 2 ^ 17 }) do
        local shape = { 70000, 2 ^ 17 }
        local s =
          T.sparse.from_edges((entries - entries % 2) / 2, entries % period, { shape = shape })
        assert_same_matrix(s, s:matmul(eye))
      end
    end)

    it("fills more rows than a GPU takes at once", function()
      local s = T.rand({ 70000, 9 }, { seed = 1, device = device }):to_csr()
      assert_same_matrix(s, s:matmul(T.sparse.eye(9, { dtype = s.dtype, device = device })))
    end)
  end)
end)
