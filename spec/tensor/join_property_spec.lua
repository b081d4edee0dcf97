-- Cutting an array with the reference gives both the parts that split must give and parts that
-- concat must join into that array.
local T = require("tensorops")
local array = require("spec.support.array")
local dense = require("spec.support.reference.dense")
local support = require("spec.support")

-- Each case is [rows, the sum of the sizes], cut along axis 1.
local function cases()
  local random = support.random(1)
  local function multiples(count, unit, most)
    return array.list(count, function()
      return unit * random:integer(0, most)
    end)
  end
  return {
    { name = "two long vectors", rows = 1, sizes = { 70001, 30011 } },
    { name = "two aligned vectors", rows = 1, sizes = { 65536, 32768 } },
    { name = "300 uneven vectors", rows = 1, sizes = random:integers(300, 0, 500) },
    { name = "single columns", rows = 9001, sizes = { 1, 1, 1 } },
    { name = "over 65,535 rows", rows = 66001, sizes = { 1, 2 } },
    { name = "narrow odd rows", rows = 1501, sizes = { 3, 0, 7, 1, 22 } },
    { name = "narrow even rows", rows = 1001, sizes = { 2, 6, 10, 4 } },
    { name = "narrow aligned rows", rows = 701, sizes = { 16, 48, 32 } },
    { name = "wide odd rows", rows = 19, sizes = { 2049, 1, 0, 4099 } },
    { name = "wide aligned rows", rows = 19, sizes = { 4096, 16, 2064 } },
    { name = "65 parts", rows = 101, sizes = random:integers(65, 0, 20) },
    { name = "long rows of narrow parts", rows = 263, sizes = random:integers(330, 0, 9) },
    { name = "150 aligned parts", rows = 17, sizes = multiples(150, 16, 4) },
    {
      name = "one part among empty ones",
      rows = 41,
      sizes = array.joined(multiples(200, 0, 0), { 999, 0 }),
    },
  }
end

-- Over a few parts, checks a sample of them: a GPU reads each back in a transfer of its own.
local function check_parts(expected, parts, keep)
  assert.equal(#expected, #parts)
  local stride = math.ceil(#parts / 12)
  for i, part in ipairs(parts) do
    if keep and not keep[i] then
      assert(part == false, "a part that is not kept must be false")
    elseif i % stride == 0 or i == #parts then
      assert.same_bits(expected[i], part)
    end
  end
end

-- The parts as views of one upload. Each starts where the last ended, `shift` elements in.
local function upload(parts, device, shift)
  local dtype, pieces = parts[1].dtype, { ("\0"):rep(shift * array.ELEMENT_BYTES[parts[1].dtype]) }
  for i, part in ipairs(parts) do
    pieces[i + 1] = part.bytes
  end
  local bytes = table.concat(pieces)
  local all =
    array.to_tensor(array.new(dtype, { #bytes / array.ELEMENT_BYTES[dtype] }, bytes), device)
  local views, start = {}, shift
  for i, part in ipairs(parts) do
    local stop = start + array.product(part.shape)
    views[i], start = all:rows(start, stop):reshape(part.shape), stop
  end
  return views
end

local function check(whole, sizes, axis, device)
  local expected = dense.split(whole, sizes, axis)
  assert.same_bits(whole, T.concat(upload(expected, device, 0), axis))
  assert.same_bits(whole, T.concat(upload(expected, device, 1), axis))

  local parts = array.to_tensor(whole, device):split(sizes, axis)
  check_parts(expected, parts)
  assert.same_bits(whole, T.concat(parts, axis))

  local keep = array.list(#sizes, function(i)
    return i % 3 ~= 1
  end)
  local x = array.to_misaligned(whole, device)
  check_parts(expected, x:split(sizes, axis, { keep = keep }), keep)
end

describe("concat and split match the reference", function()
  support.each_device(function(device)
    it("for small tensors of every dtype, on any axis", function()
      local random = support.random(2)
      for _, dtype in ipairs(array.DTYPES) do
        for ndim = 1, 4 do
          local sizes, axis =
            random:integers(random:integer(1, 4), 0, 4), random:integer(0, ndim - 1)
          local shape = dense.replace_axis(random:integers(ndim, 1, 4), axis, { array.sum(sizes) })
          check(array.random(random, dtype, shape), sizes, axis, device)
        end
      end
    end)

    for seed, case in ipairs(cases()) do
      it("for " .. case.name, function()
        for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
          local whole =
            array.random(support.random(seed), dtype, { case.rows, array.sum(case.sizes) })
          check(whole, case.sizes, 1, device)
        end
      end)
    end

    for _, rows in ipairs({ 1, 3 }) do
      it(("for 100,000 parts of %d rows #slow"):format(rows), function()
        local random = support.random(rows)
        local sizes = random:integers(100000, 0, 3)
        check(array.random(random, "int16", { rows, array.sum(sizes) }), sizes, 1, device)
      end)
    end
  end)
end)

describe("stack matches the reference", function()
  support.each_device(function(device)
    for _, shape in ipairs({ { 2, 301, 67 }, { 70, 33, 16 }, { 66000, 1, 2 } }) do
      it(("for %d parts, on any axis"):format(shape[1]), function()
        local whole = array.random(support.random(1), "float16", shape)
        local x = array.to_misaligned(whole, device)
        local parts = array.list(shape[1], function(i)
          return x[i]
        end)
        assert.same_bits(whole, T.stack(parts, 0))
        assert.same_bits(dense.transpose(whole, { 1, 0, 2 }), T.stack(parts, 1))
        assert.same_bits(dense.transpose(whole, { 1, 2, 0 }), T.stack(parts, 2))
      end)
    end
  end)
end)
