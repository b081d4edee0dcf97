local T = require("tensorops")
local array = require("spec.support.array")
local ragged = require("spec.support.reference.ragged")
local samples = require("spec.support.samples")
local support = require("spec.support")

local ARRANGEMENTS = {
  { side = "right", layout = "batch" },
  { side = "left", layout = "batch" },
  { side = "right", layout = "time" },
  { side = "left", layout = "time" },
}

local function merged(first, second)
  local options = {}
  for _, part in ipairs({ first, second }) do
    for key, value in pairs(part) do
      options[key] = value
    end
  end
  return options
end

-- Checks pad, mask and both unpads on random bits, with the other choices left to chance.
local function check(random, device, dtype, step_shape, levels, options)
  local upload = random:pick({ array.to_tensor, array.to_misaligned })
  local values =
    array.random(random, dtype, array.joined({ array.sum(levels[#levels]) }, step_shape))
  local r = T.ragged.from_lengths(
    upload(values, device),
    levels,
    { index_dtype = random:pick(array.INDEX_DTYPES) }
  )

  local step = array.random(random, dtype, step_shape)
  local one = array.bytes(T.ones(step_shape, dtype))
  local filler = random:pick({
    { bytes = ("\0"):rep(#step.bytes) },
    { bytes = one, value = 1 },
    { bytes = step.bytes, value = upload(step, device) },
  })
  local expected = ragged.pad(values, levels, filler.bytes, options)

  local padded, lengths = r:pad(merged(options, { value = filler.value }))
  assert.same_bits(expected.padded, padded)
  assert.same_bits(expected.mask, r:mask(options))

  padded = upload(expected.padded, device)
  local undone = r:unpad(padded, options)
  local rebuilt = T.unpad(padded, lengths, { side = options.side, layout = options.layout })
  assert.same_bits(expected.kept, undone.values)
  assert.same_bits(expected.kept, rebuilt.values)
  for level, list in ipairs(expected.lengths) do
    assert.same_bits(array.of(list, "int64"), #levels == 1 and lengths or lengths[level])
    assert.same_bits(array.of(list, "int64"), undone:lengths(level - 1))
  end
end

local function random_levels(random, count, depth, longest)
  local levels = {}
  for level = 1, depth do
    levels[level] = random:integers(count, 0, longest)
    count = array.sum(levels[level])
  end
  return levels
end

describe("pad, mask and unpad match the reference", function()
  support.each_device(function(device)
    for seed, dtype in ipairs(array.DTYPES) do
      it("for small batches of " .. dtype .. ", with any options", function()
        local random = support.random(seed)
        for i, arrangement in ipairs(array.joined(ARRANGEMENTS, ARRANGEMENTS)) do
          local options = merged(arrangement, { multiple_of = random:pick({ 1, 1, 2, 3 }) })
          if i > #ARRANGEMENTS then
            options.length, options.keep = random:integer(0, 3), random:pick({ "first", "last" })
          end
          local levels = random_levels(random, random:integer(1, 5), random:integer(1, 3), 4)
          check(random, device, dtype, random:integers(random:integer(0, 2), 1, 3), levels, options)
        end
      end)
    end

    for _, width in ipairs({ 1, 2, 3, 4, 6, 8, 12, 16, 24, 48, 130, 1024, 5001 }) do
      it(("for steps of %d bytes"):format(width), function()
        local random = support.random(width)
        local count = math.ceil(20000 / (width + 5))
        for _, options in ipairs(ARRANGEMENTS) do
          check(
            random,
            device,
            "uint8",
            { width },
            { samples.lengths.even(random, count) },
            options
          )
        end
      end)
    end

    for _, case in ipairs({
      { name = "one long sequence among short ones", lengths = "skewed", count = 40, step = { 3 } },
      { name = "a long sequence cut", lengths = "skewed", count = 700, length = 50, keep = "last" },
      {
        name = "many sequences cut",
        lengths = "even",
        count = 3000,
        length = 9,
        keep = "first",
        step = { 4 },
      },
      {
        name = "thousands of empty sequences in a row",
        lengths = "gappy",
        count = 9000,
        step = { 4 },
      },
      {
        name = "over 65,535 sequences",
        lengths = "even",
        count = 66000,
        length = 2,
        keep = "last",
      },
    }) do
      it("for " .. case.name, function()
        local random = support.random(case.count)
        local levels = { samples.lengths[case.lengths](random, case.count) }
        for _, arrangement in ipairs(ARRANGEMENTS) do
          local options = merged(arrangement, { length = case.length, keep = case.keep })
          check(random, device, "float32", case.step or {}, levels, options)
        end
      end)
    end

    it("for large batches of several levels", function()
      local random = support.random(1)
      for _, arrangement in ipairs(ARRANGEMENTS) do
        check(random, device, "int64", { 2 }, random_levels(random, 300, 2, 12), arrangement)
        local cut =
          merged(arrangement, { length = { 5, 3, 4 }, keep = random:pick({ "first", "last" }) })
        check(random, device, "float16", { 3 }, random_levels(random, 400, 3, 6), cut)
      end
    end)
  end)
end)

describe("normalize", function()
  support.each_device(function(device)
    for _, dtype in ipairs({ "float32", "float64" }) do
      it("is a true division, rounded once, in " .. dtype, function()
        local random, width = support.random(1), 5
        local lengths, numbers, quotients = samples.lengths.even(random, 1500), {}, {}
        for _, length in ipairs(lengths) do
          for _, number in ipairs(random:integers(length * width, -99999, 99999)) do
            numbers[#numbers + 1], quotients[#quotients + 1] = number, number / length
          end
        end
        local shape, filler =
          { #numbers / width, width }, array.of(array.repeated(width, 7), dtype).bytes
        local values, divided = array.of(numbers, dtype, shape), array.of(quotients, dtype, shape)
        local r = T.ragged.from_lengths(array.to_tensor(values, device), lengths)
        for _, arrangement in ipairs(ARRANGEMENTS) do
          local options = merged(arrangement, { normalize = true, value = 7 })
          assert.same_bits(
            ragged.pad(divided, { lengths }, filler, options).padded,
            (r:pad(options))
          )
          assert.same_bits(divided, r:unpad(r:pad(arrangement), options).values)
        end
        assert.same_bits(values, r.values)
      end)
    end
  end)
end)
