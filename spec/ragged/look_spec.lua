local T = require("tensorops")
local array = require("spec.support.array")
local samples = require("spec.support.samples")
local support = require("spec.support")

describe("a ragged", function()
  support.each_device(function(device, tensor)
    local function sentences()
      return T.ragged({ { 1, 2 }, {}, { 3, 4, 5 } }, { device = device })
    end

    local function documents()
      local nested = { { { 1, 2 }, { 3 } }, {}, { {}, { 4, 5, 6 } } }
      return T.ragged(nested, { levels = 2, device = device })
    end

    it("counts the next level's sequences in a level's offsets and lengths", function()
      local r = documents()
      assert.same({ 0, 2, 2, 4 }, r:offsets():to_table())
      assert.same({ 0, 2, 3, 3, 6 }, r:offsets(1):to_table())
      assert.same_bits(array.of({ 2, 0, 2 }, "int64"), r:lengths())
      assert.same({ 2, 1, 0, 3 }, r:lengths(1):to_table())
      assert.refuses(function()
        r:lengths(2)
      end, "level", 2)
    end)

    it("gives each step's sequence and position", function()
      assert.same_bits(array.of({ 0, 0, 2, 2, 2 }, "int64"), sentences():row_ids())
      assert.same_bits(array.of({ 0, 1, 0, 1, 2 }, "int64"), sentences():positions())
    end)

    it("gives each step's sequence and position at any level", function()
      local r = documents()
      assert.same({ 0, 0, 0, 2, 2, 2 }, r:row_ids(0):to_table())
      assert.same({ 0, 0, 1, 3, 3, 3 }, r:row_ids(1):to_table())
      assert.same({ 0, 1, 2, 0, 1, 2 }, r:positions(0):to_table())
      assert.same({ 0, 1, 0, 0, 1, 2 }, r:positions(1):to_table())
    end)

    for name, make_lengths in pairs(samples.lengths) do
      it("gives the sequences and positions of many " .. name .. " lengths", function()
        local lengths, rows, positions = make_lengths(support.random(1), 9000), {}, {}
        for i, length in ipairs(lengths) do
          for position = 0, length - 1 do
            rows[#rows + 1], positions[#positions + 1] = i - 1, position
          end
        end
        for _, dtype in ipairs(array.INDEX_DTYPES) do
          local values = T.zeros({ #rows, 0 }, { device = device })
          local r = T.ragged.from_lengths(values, lengths, { index_dtype = dtype })
          assert.same_bits(array.of(rows, "int64"), r:row_ids())
          assert.same_bits(array.of(positions, "int64"), r:positions())
        end
      end)
    end

    it("gives a sequence as a view of its values", function()
      local r = sentences()
      assert.same({ "Tensor", { 0 } }, { T.type(r[1]), r[1].shape })
      r[2][0] = 9
      assert.same({ 1, 2, 9, 4, 5 }, r.values:to_table())
    end)

    it("gives a sequence of sequences as a ragged with a level fewer", function()
      local last = documents()[2]
      assert.same({ 1, { 0, 0, 3 } }, { last.levels, last:offsets():to_table() })
      assert.same({ {}, { 4, 5, 6 } }, last:to_table())
      assert.equal(0, #documents()[1])
    end)

    it("gives a range of sequences, with offsets from 0", function()
      local tail = documents():rows(1, 3)
      assert.same({ {}, { {}, { 4, 5, 6 } } }, tail:to_table())
      assert.same({ 0, 0, 3 }, tail:offsets(1):to_table())
      assert.same({}, documents():rows(3, 3):to_table())
      assert.refuses(function()
        documents():rows(1, 4)
      end, 4, 3)
    end)

    it("walks its sequences with each", function()
      local seen = {}
      for i, sequence in sentences():each() do
        seen[i] = sequence:to_table()
      end
      assert.same({ [0] = { 1, 2 }, {}, { 3, 4, 5 } }, seen)
    end)

    it("takes other values, shared, of any dtype and step shape", function()
      local values = tensor({ { 1 }, { 2 }, { 3 }, { 4 }, { 5 } }, "int8")
      local r = sentences():with_values(values)
      values[0] = 9
      assert.same({ { { 9 }, { 2 } }, {}, { { 3 }, { 4 }, { 5 } } }, r:to_table())
      assert.refuses(function()
        r:with_values(tensor({ 1, 2 }))
      end, 2, 5)
    end)

    it("converts its values, as errors about dtypes advise", function()
      local r = T.ragged({ { 2, 4 }, {}, { 9 } }, { dtype = "int32", device = device })
      local padded = r:astype("float32"):pad({ normalize = true })
      assert.same({ { 1, 2 }, { 0, 0 }, { 9, 0 } }, padded:to_table())
      assert.same({ "float32", "int32" }, { padded.dtype, r.dtype })
    end)

    it("hands out its offsets read-only, views included", function()
      local r = sentences()
      assert.refuses(function()
        r:offsets()[1] = 9
      end, "read-only")
      assert.refuses(function()
        r:offsets():rows(1, 3):assign(tensor({ 9, 9 }))
      end, "read-only")
      assert.refuses(function()
        r:offsets():reshape({ 2, 2 }):assign(9)
      end, "read-only")
      r:offsets():clone():assign(9)
      assert.same({ 0, 2, 2, 5 }, r:offsets():to_table())
    end)
  end)

  it("gives no pointer through which to write its offsets", function()
    local offsets = T.ragged({ { 1 } }):offsets()
    assert.equal(1, offsets:data()[1])
    assert.has_error(function()
      offsets:data()[1] = 9
    end)
  end)
end)
