local T = require("tensorops")
local array = require("spec.support.array")
local ragged = require("spec.support.reference.ragged")
local samples = require("spec.support.samples")
local sequences = require("spec.support.reference.sequences")
local support = require("spec.support")

-- Checks a pack of random bits against rows that the reference fits.
local function check(random, device, dtype, width, lengths, length)
  local values = array.random(random, dtype, { array.sum(lengths), width })
  local filler = array.random(random, dtype, { width })
  local nested, rows =
    ragged.nest(values, { lengths }, #filler.bytes), sequences.best_fit(lengths, length)
  local steps, ids, positions = {}, {}, {}
  local function add(step, id, position)
    steps[#steps + 1], ids[#ids + 1], positions[#positions + 1] = step, id, position
  end
  for row, members in ipairs(rows) do
    for _, id in ipairs(members) do
      for i, step in ipairs(nested[id + 1]) do
        add(step, id, i - 1)
      end
    end
    while #steps < row * length do
      add(filler.bytes, -1, 0)
    end
  end

  local options = { index_dtype = random:pick(array.INDEX_DTYPES) }
  local r = T.ragged.from_lengths(array.to_misaligned(values, device), lengths, options)
  local packed = r:pack(length, { value = array.to_tensor(filler, device) })
  assert.same_bits(array.of(ids, "int64", { #rows, length }), packed.sequence_ids)
  assert.same_bits(array.of(positions, "int64", { #rows, length }), packed.positions)
  assert.same_bits(array.new(dtype, { #rows, length, width }, table.concat(steps)), packed.values)
end

describe("pack", function()
  support.each_device(function(device)
    local function make(nested, levels)
      return T.ragged(nested, { dtype = "int32", device = device, levels = levels })
    end

    it("fits whole sequences into rows, and leaves out empty ones", function()
      local packed = make({ { 1 }, { 2, 3, 4 }, {}, { 5, 6 } }):pack(4, { value = 9 })
      assert.same({ { 2, 3, 4, 1 }, { 5, 6, 9, 9 } }, packed.values:to_table())
      assert.same({ { 1, 1, 1, 0 }, { 3, 3, -1, -1 } }, packed.sequence_ids:to_table())
      assert.same({ { 0, 1, 2, 0 }, { 0, 1, 0, 0 } }, packed.positions:to_table())
    end)

    it("chooses the fullest row with room, not the first", function()
      local packed = make({ { 1, 1, 1, 1, 1 }, { 2, 2, 2 }, { 3, 3, 3 }, { 4 } }):pack(7)
      assert.same({ { 1, 1, 1, 1, 1, 0, 0 }, { 2, 2, 2, 3, 3, 3, 4 } }, packed.values:to_table())
    end)

    it("packs each outermost sequence as one run of steps", function()
      local packed = make({ { { 1 } }, {}, { { 2 }, {}, { 3 } } }, 2):pack(3)
      assert.same({ { 2, 3, 1 } }, packed.values:to_table())
      assert.same({ { 2, 2, 0 } }, packed.sequence_ids:to_table())
      assert.same({ { 0, 1, 0 } }, packed.positions:to_table())
    end)

    it("gives no rows for no steps", function()
      for _, nested in ipairs({ {}, { {}, {} } }) do
        local packed = make(nested):pack(5)
        for _, name in ipairs({ "values", "sequence_ids", "positions" }) do
          assert.same({ 0, 5 }, packed[name].shape)
        end
      end
    end)

    for seed, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
      it("matches a search of every row, for " .. dtype, function()
        local random = support.random(seed)
        for _, length in ipairs({ 1, 7, 24, 100 }) do
          local longest = random:pick({ length, math.ceil(length * 0.6) })
          local lengths =
            random:integers(random:integer(1, 300), random:integer(0, longest / 3), longest)
          check(random, device, dtype, random:integer(1, 3), lengths, length)
        end
      end)
    end

    it("matches it for one long sequence, and for runs of empty ones", function()
      local random = support.random(1)
      check(random, device, "int16", 1, samples.lengths.skewed(random, 200), 20050)
      check(random, device, "int16", 1, samples.lengths.gappy(random, 9000), 12)
    end)

    it(
      "fills half a million rows that all stay open, which a search of rows never would",
      function()
        local count, options = 500000, { dtype = "uint8", device = device }
        local lengths = T.concat({ T.full({ count }, 1, options), T.full({ count }, 2, options) })
        local packed = T.ragged.from_lengths(T.ones({ 3 * count }, options), lengths):pack(3)
        assert.same({ count, 3 }, packed.values.shape)
        assert.same(
          { 2 * count - 1, 2 * count - 1, count - 1 },
          packed.sequence_ids[count - 1]:to_table()
        )
      end
    )

    it("refuses a sequence longer than a row", function()
      local r = make({ { 1 }, { 1, 2, 3, 4, 5 } })
      assert.refuses(function()
        r:pack(4)
      end, "pack:", "sequence 1 has 5 steps", "length = 4")
    end)

    it("refuses a bad length or value", function()
      local r = make({ { 1 } })
      assert.refuses(function()
        r:pack(0)
      end, "length", 0)
      assert.refuses(function()
        r:pack(2 ^ 62)
      end, "too large")
      assert.refuses(function()
        r:pack(2, { value = 0.5 })
      end, "int32", "0.5")
    end)
  end)
end)
