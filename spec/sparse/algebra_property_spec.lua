-- Every op that is no matrix product, on seeded tensors of each layout, against plain Lua.
local T = require("tensorops")
local algebra = require("spec.support.reference.sparse_algebra")
local array = require("spec.support.array")
local matrices = require("spec.support.matrices")
local sparse = require("spec.support.reference.sparse")
local support = require("spec.support")

local VAST, ROUNDS = 2 ^ 40, 12

-- `sizes` are the most for the sparse axes, but a vast one is exact.
local LAYOUTS = {
  { name = "a CSR matrix", format = "csr", sizes = { 9, 9 } },
  { name = "a batch of CSR", format = "csr", sizes = { 3, 5, 6 } },
  { name = "a COO vector", sizes = { 12 } },
  { name = "a COO matrix", sizes = { 9, 9 } },
  { name = "a COO with four axes", sizes = { 2, 3, 4, 4 } },
  { name = "sparse rows", sizes = { 9 }, dense = { 3 } },
  { name = "a hybrid COO", sizes = { 5, 6 }, dense = { 2, 3 } },
  { name = "a vast COO matrix", sizes = { VAST, VAST }, is_vast = true },
  { name = "a vast batch of hybrids", sizes = { VAST, VAST, VAST }, dense = { 2 }, is_vast = true },
}

-- Few ids of a vast axis are used, so that entries meet.
local function draw_id(random, size)
  return size < VAST and random:integer(0, size - 1) or random:pick({ 0, 5, 2 ^ 32, size - 1 })
end

local function with_size(shape, axis, size)
  local changed = { unpack(shape) }
  changed[axis] = size
  return changed
end

-- The coordinates of each element of a dense shape, in order.
local function cells_of(shape)
  return array.list(array.product(shape), function(position)
    return array.list(#shape, function(axis)
      return math.floor(position / array.product(shape, axis + 2)) % shape[axis + 1]
    end)
  end)
end

local function entries_of(s)
  local indices, values = s:to_coo().indices:transpose(), array.numbers(s.values)
  local slice, entries = cells_of({ unpack(s.shape, indices:size(1) + 1) }), {}
  for _, cell in ipairs(indices:to_table()) do
    for _, rest in ipairs(slice) do
      entries[#entries + 1] = array.joined(cell, rest)
      entries[#entries].value = values[#entries]
    end
  end
  return entries
end

-- A tensor `s` of the layout, with its `shape` and `entries`. Small whole values keep sums exact.
local function draw(random, layout, shape, options)
  local axes = #layout.sizes
  local count = array.product(shape, 1, axes) > 0 and random:pick({ 0, 1, 6, 40 }) or 0
  local indices = array.list(axes, function(axis)
    return array.list(count, function()
      return draw_id(random, shape[axis + 1])
    end)
  end)
  local value_shape = { count, unpack(shape, axes + 1) }
  local numbers = random:integers(array.product(value_shape), -4, 4)
  local values = array.to_misaligned(array.of(numbers, options.dtype, value_shape), options.device)
  local index_dtype = layout.is_vast and "int64" or random:pick(array.INDEX_DTYPES)
  local s = T.sparse.coo(indices, values, shape, { index_dtype = index_dtype })
  s = layout.format == "csr" and s:to_csr() or s
  return { s = s, shape = shape, entries = entries_of(s) }
end

local function ids_dtype(s)
  return (s.format == "csr" and s.cols or s.indices).dtype
end

local function check(entries, shape, actual, ...)
  local operands = { ... }
  assert.same(shape, actual.shape)
  assert.same(entries, entries_of(actual))
  assert.equal(#shape > 3 and "coo" or operands[1].s.format, actual.format)
  matrices.assert_canonical(actual)
  local widest = "int32"
  for _, operand in ipairs(operands) do
    widest = ids_dtype(operand.s) == "int64" and "int64" or widest
  end
  assert.equal(widest, ids_dtype(actual))
end

local function check_dense(entries, shape, actual)
  assert.same(shape, actual.shape)
  local expected = array.repeated(array.product(shape), 0)
  for _, entry in ipairs(entries) do
    local position = 0
    for axis, size in ipairs(shape) do
      position = position * size + entry[axis]
    end
    expected[position + 1] = entry.value
  end
  assert.same(expected, array.numbers(actual))
end

-- Each gets a tensor, the number of its sparse axes, and a way to draw another of some shape.
local ANY, MATRICES, SMALL, SMALL_MATRICES, SMALL_HYBRIDS = {}, {}, {}, {}, {}

function ANY.transposes_any_axes(random, a, axes)
  local sparse_order, dense_order = random:permutation(axes), random:permutation(#a.shape - axes)
  local given, order, shape = {}, {}, {}
  for axis = 1, #a.shape do
    given[axis] = sparse_order[axis] or axes + dense_order[axis - axes]
    order[axis], shape[axis] = given[axis] + 1, a.shape[given[axis] + 1]
  end
  check(algebra.transpose(a.entries, order), shape, a.s:transpose(given), a)
end

function MATRICES.swaps_rows_and_columns(_, a, axes)
  local order = with_size(with_size({ 1, 2, 3, 4 }, axes, axes - 1), axes - 1, axes)
  local shape = with_size(with_size(a.shape, axes, a.shape[axes - 1]), axes - 1, a.shape[axes])
  check(algebra.transpose(a.entries, order), shape, a.s:transpose(), a)
end

function ANY.adds_subtracts_and_multiplies(_, a, _, another)
  for _, b in ipairs({ a, another(a.shape) }) do
    check(algebra.add(a.entries, b.entries, 1), a.shape, a.s + b.s, a, b)
    check(algebra.add(a.entries, b.entries, -1), a.shape, a.s - b.s, a, b)
    check(algebra.multiply(a.entries, b.entries), a.shape, a.s * b.s, a, b)
  end
end

function SMALL.multiplies_by_a_broadcast_tensor(random, a)
  local skipped = random:integer(0, #a.shape)
  local shape = array.list(#a.shape - skipped, function(axis)
    return random:pick({ 1, a.shape[skipped + axis + 1] })
  end)
  local factors = random:integers(array.product(shape), -9, 9)
  local expected = algebra.times(a.entries, function(entry)
    local position = 0
    for axis, size in ipairs(shape) do
      position = position * size + entry[skipped + axis] % size
    end
    return factors[position + 1]
  end)
  local x = array.to_tensor(array.of(factors, "int32", shape), a.s.device)
  check(expected, a.shape, a.s * x, a)
  check(expected, a.shape, x * a.s, a)
end

function SMALL_MATRICES.scales(random, a, axes)
  local rows = random:integers(a.shape[axes - 1], -9, 9)
  local cols = random:integers(a.shape[axes], -9, 9)
  local expected = algebra.times(a.entries, function(entry)
    return rows[entry[axes - 1] + 1] * cols[entry[axes] + 1]
  end)
  check(expected, a.shape, a.s:scale({ rows = rows, cols = cols }), a)
end

function SMALL.sums(_, a)
  assert.equal(array.sum(sparse.column(a.entries, "value")), a.s:sum())
  for axis = 1, #a.shape do
    local shape = { unpack(a.shape) }
    table.remove(shape, axis)
    check_dense(algebra.sum(a.entries, axis), shape, a.s:sum(axis - 1))
  end
end

function SMALL_MATRICES.gives_diagonals(random, a, axes)
  local offset, shape = random:integer(-3, 3), { unpack(a.shape) }
  local rows, columns = shape[axes - 1], table.remove(shape, axes)
  shape[axes - 1] = math.max(0, math.min(rows, columns, rows + offset, columns - offset))
  check_dense(algebra.diagonal(a.entries, axes - 1, offset), shape, a.s:diagonal(offset))
end

function ANY.gives_the_softmax(_, a, axes)
  for axis = 1, axes do
    local weights = a.s:softmax(axis < axes and axis - 1 or nil)
    assert.close(sparse.column(algebra.softmax(a.entries, axis), "value"), weights.values, 1e-6)
    check(a.entries, a.shape, weights:with_values(a.s.values), a)
  end
end

function ANY.prunes_and_keeps_the_largest(random, a, axes)
  local limit = random:integer(0, 3)
  check(algebra.prune(a.entries, limit, axes), a.shape, a.s:prune(limit), a)
  for axis = 1, axes == #a.shape and axes or 0 do
    check(algebra.topk(a.entries, limit, axis), a.shape, a.s:topk(limit, axis - 1), a)
  end
end

function ANY.takes(random, a)
  for axis, size in ipairs(a.shape) do
    local ids = array.list(size > 0 and random:integer(0, 7) or 0, function()
      return draw_id(random, size)
    end)
    local shape = with_size(a.shape, axis, #ids)
    check(algebra.take(a.entries, ids, axis), shape, a.s:take(ids, axis - 1), a)
  end
end

function ANY.gives_rows(random, a)
  local ends = { draw_id(random, a.shape[1] + 1), draw_id(random, a.shape[1] + 1) }
  local start, stop = math.min(unpack(ends)), math.max(unpack(ends))
  local shape = with_size(a.shape, 1, stop - start)
  check(algebra.rows(a.entries, start, stop), shape, a.s:rows(start, stop), a)
end

function ANY.concatenates(random, a, axes, another)
  for axis = 1, axes do
    local b = another(with_size(a.shape, axis, random:integer(0, 4)))
    local entries, shape = algebra.join({ a, b, a }, { axis })
    check(entries, shape, T.concat({ a.s, b.s, a.s }, axis - 1), a, b)
  end
end

function SMALL_HYBRIDS.joins_along_dense_axes(_, a, axes, another)
  for axis = axes + 1, #a.shape do
    local b, c = another(with_size(a.shape, axis, 4)), another(a.shape)
    local longer, deeper = T.concat({ a.s, b.s, c.s }, axis - 1), T.stack({ a.s, c.s }, axis)
    local x, y, z = a.s:to_dense(), b.s:to_dense(), c.s:to_dense()
    assert.same_bits(T.concat({ x, y, z }, axis - 1), longer:to_dense())
    assert.same_bits(T.stack({ x, z }, axis), deeper:to_dense())
    matrices.assert_canonical(longer)
  end
end

function ANY.stacks(_, a, axes, another)
  for axis = 1, axes + 1 do
    local b, shape = another(a.shape), { unpack(a.shape) }
    table.insert(shape, axis, 3)
    local entries = algebra.stack({ a.entries, b.entries, a.entries }, axis)
    check(entries, shape, T.stack({ a.s, b.s, a.s }, axis - 1), a, b)
  end
end

function MATRICES.lays_blocks_on_a_diagonal(random, a, axes, another)
  local rows, columns = random:integer(0, 4), random:integer(0, 4)
  local b = another(with_size(with_size(a.shape, axes - 1, rows), axes, columns))
  local entries, shape = algebra.join({ a, b, a }, { axes - 1, axes })
  check(entries, shape, T.sparse.block_diag({ a.s, b.s, a.s }), a, b)
end

local function properties_of(layout)
  local has_matrices, is_small = #layout.sizes >= 2, not layout.is_vast
  local groups = {
    [ANY] = true,
    [MATRICES] = has_matrices,
    [SMALL] = is_small,
    [SMALL_MATRICES] = is_small and has_matrices,
    [SMALL_HYBRIDS] = is_small and layout.dense ~= nil,
  }
  local properties = {}
  for group, applies in pairs(groups) do
    for name, property in pairs(applies and group or {}) do
      properties[name:gsub("_", " ")] = property
    end
  end
  return properties
end

for number, layout in ipairs(LAYOUTS) do
  describe("the algebra of " .. layout.name, function()
    support.each_device(function(device)
      for name, property in pairs(properties_of(layout)) do
        it(name, function()
          local random = support.random(number)
          for round = 1, ROUNDS do
            local options =
              { dtype = random:pick({ "int32", "float32", "float64" }), device = device }
            local function another(shape)
              return draw(random, layout, shape, options)
            end
            local sizes = array.list(#layout.sizes, function(axis)
              local most = layout.sizes[axis + 1]
              return most == VAST and most or round == axis + 1 and 0 or random:integer(1, most)
            end)
            property(random, another(array.joined(sizes, layout.dense or {})), #sizes, another)
          end
        end)
      end
    end)
  end)
end
