local T = require("tensorops")
local array = require("spec.support.array")
local ragged = require("spec.support.reference.ragged")
local samples = require("spec.support.samples")
local sequences = require("spec.support.reference.sequences")
local support = require("spec.support")

-- A case has a generator, a device, a dtype and the shape of a step. Gives a ragged of random bits
-- with the given lengths, and the same as nested lists.
local function draw(case, levels)
  local random, steps = case.random, array.sum(levels[#levels])
  local values = array.random(random, case.dtype, array.joined({ steps }, case.step))
  local upload = random:pick({ array.to_tensor, array.to_misaligned })
  local options = { index_dtype = random:pick(array.INDEX_DTYPES) }
  return T.ragged.from_lengths(upload(values, case.device), levels, options),
    ragged.nest(values, levels, array.product(case.step) * array.ELEMENT_BYTES[case.dtype])
end

local function check_same(case, nested, r, step)
  local steps, levels = sequences.flatten(nested, r.levels)
  for level, lengths in ipairs(levels) do
    assert.same_bits(array.of(lengths, "int64"), r:lengths(level - 1))
  end
  local shape = array.joined({ #steps }, step or case.step)
  assert.same_bits(array.new(case.dtype, shape, table.concat(steps)), r.values)
end

-- Adds random levels under those given, up to `depth`.
local function deepened(random, levels, depth)
  for level = #levels + 1, depth do
    levels[level] = random:integers(array.sum(levels[level - 1]), 0, 4)
  end
  return levels
end

local function check_concat(case, levels, first, first_nested)
  for axis = 0, #levels do
    local parts, nested = { first }, { first_nested }
    for i = 2, case.random:integer(2, 4) do
      local part_levels = { unpack(levels, 1, axis - 1) }
      local count = axis == 0 and case.random:integer(0, 5) or #levels[axis]
      table.insert(part_levels, case.random:integers(count, 0, 3))
      parts[i], nested[i] = draw(case, deepened(case.random, part_levels, #levels))
    end
    check_same(case, sequences.concat(nested, axis), T.concat(parts, axis))
  end
end

local function check(case, levels)
  local random = case.random
  local r, nested = draw(case, levels)

  local ids = random:integers(random:integer(#nested, 2 * #nested), 0, #nested - 1)
  local id_array = array.of(ids, random:pick(array.INDEX_DTYPES))
  check_same(case, sequences.take(nested, ids), r:take(array.to_misaligned(id_array, case.device)))

  for level = 0, #levels - 1 do
    for _, keep in ipairs({ "first", "last" }) do
      local length = random:pick({ 1, 2, 3, 9, 5000 })
      local cut = r:truncate(length, { keep = keep, level = level })
      check_same(case, sequences.truncate(nested, length, keep, level), cut)
    end
  end

  local density = random:pick({ 0.05, 0.5, 0.95 })
  local mask = array.list(#r.values, function()
    return random:fraction() < density and 1 or 0
  end)
  local kept = r:compress(array.to_misaligned(array.of(mask, "bool"), case.device))
  check_same(case, sequences.compress(nested, #levels, mask), kept)

  local size, stride = random:integer(1, 4), random:integer(1, 3)
  local windows, step = r:windows(size, { stride = stride }), array.joined({ size }, case.step)
  check_same(case, sequences.windows(nested, #levels, size, stride), windows, step)

  check_concat(case, levels, r, nested)
end

describe("take, truncate, compress, windows and concat match the reference", function()
  support.each_device(function(device)
    for seed, dtype in ipairs(array.DTYPES) do
      it("for small raggeds of " .. dtype .. ", of any depth", function()
        local random = support.random(seed)
        for depth = 1, 4 do
          local step = random:integers(random:integer(0, 2), depth == 4 and 0 or 1, 3)
          local levels = deepened(random, { random:integers(random:integer(1, 6), 0, 5) }, depth)
          check({ random = random, device = device, dtype = dtype, step = step }, levels)
        end
      end)
    end

    for _, width in ipairs({ 1, 3, 8, 16, 48, 130, 5001 }) do
      it(("for steps of %d bytes"):format(width), function()
        local random = support.random(width)
        local levels = { samples.lengths.even(random, math.ceil(15000 / (width + 5))) }
        check({ random = random, device = device, dtype = "uint8", step = { width } }, levels)
      end)
    end

    for _, kind in ipairs({
      { name = "one long sequence among short ones", lengths = "skewed", count = 500, depth = 1 },
      { name = "one large document among small ones", lengths = "skewed", count = 90, depth = 2 },
      {
        name = "thousands of empty sequences in a row",
        lengths = "gappy",
        count = 9000,
        depth = 2,
      },
      { name = "over 65,535 sequences", lengths = "gappy", count = 66000, depth = 1 },
    }) do
      it("for " .. kind.name, function()
        local random = support.random(kind.count)
        local levels =
          deepened(random, { samples.lengths[kind.lengths](random, kind.count) }, kind.depth)
        check({ random = random, device = device, dtype = "float32", step = {} }, levels)
      end)
    end
  end)
end)
