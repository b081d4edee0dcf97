-- Inputs so regular that a kernel may take a short cut, and large enough to be cut into tiles.
local T = require("tensorops")
local array = require("spec.support.array")
local folds = require("spec.support.reference.folds")
local order = require("spec.support.reference.order")
local support = require("spec.support")

describe("against a plain reference", function()
  support.each_device(function(device)
    local function tensor(numbers, dtype, shape)
      return array.to_tensor(array.of(numbers, dtype, shape), device)
    end

    it("sorts keys that are in one, two or three sorted runs, or short", function()
      local random = support.random(1)
      local runs =
        { { 20000 }, { 1, 20000 }, { 20000, 1 }, { 9000, 30 }, { 15000, 17000 }, { 90, 90, 90 } }
      runs[#runs + 1] = array.repeated(20000, 1)
      for _, lengths in ipairs(runs) do
        local keys, largest = {}, random:pick({ 3, 900, 30000, 2 ^ 40 })
        for _, length in ipairs(lengths) do
          local run = random:integers(length, 0, largest)
          table.sort(run)
          for _, key in ipairs(run) do
            keys[#keys + 1] = key
          end
        end
        local expected = order.sort(order.span(0, #keys), keys)
        assert.same_bits(array.of(expected, "int64"), tensor(keys, "int64"):argsort())
      end
    end)

    it("folds short sequences that are mostly of one length, at every narrow width", function()
      local random = support.random(2)
      for width = 1, 34 do
        local usual, dtype = random:integer(0, 4), random:pick({ "float32", "float64", "int16" })
        local lengths = array.list(math.ceil(3000 / width), function()
          return random:fraction() < 0.03 and random:integer(0, 40) or usual
        end)
        local values = random:integers(array.sum(lengths) * width, -9, 9)
        local r = T.ragged.from_lengths(tensor(values, dtype, { #values / width, width }), lengths)
        for _, op in ipairs({ "sum", "max", "argmin" }) do
          local expected = folds.by_segment(function(list)
            return #list == 0 and 7 or folds[op](list)
          end, values, lengths, width)
          assert.close(expected, r[op](r, { empty = 7 }), 0)
        end
        for op, tolerance in pairs({ cumsum = 0, softmax = 5e-6 }) do
          assert.close(
            folds.by_segment(folds[op], values, lengths, width),
            r[op](r).values,
            tolerance
          )
        end
      end
    end)

    it("broadcasts rows and columns of any width", function()
      local random = support.random(3)
      for _, width in ipairs({ 1, 2, 7, 315, 1023, 1025 }) do
        local rows = math.ceil(40000 / width)
        local row, column = random:integers(width, 0, 999), random:integers(rows, 0, 999)
        local expected = array.list(rows * width, function(i)
          return row[i % width + 1] - column[math.floor(i / width) + 1]
        end)
        local found = tensor(row, "int32") - tensor(column, "int32", { rows, 1 })
        assert.same_bits(array.of(expected, "int32", { rows, width }), found)
      end
    end)

    it("makes banded matrices dense, and multiplies them by a vector", function()
      local random = support.random(4)
      for _, shape in ipairs({ { 15000, 7, 3 }, { 300, 301, 40 }, { 2, 40001, 39000 } }) do
        local rows, columns, band = unpack(shape)
        local x, sums = random:integers(columns, -3, 3), array.repeated(rows, 0)
        local cells = array.list(rows * columns, function(i)
          local row, column = math.floor(i / columns), i % columns
          local value = (column - row) % columns < band and random:integer(1, 3) or 0
          sums[row + 1] = sums[row + 1] + value * x[column + 1]
          return value
        end)
        local dense = tensor(cells, "float32", { rows, columns })
        assert.same_bits(dense, dense:to_csr():to_dense())
        assert.same_bits(dense, dense:to_coo():to_dense())
        assert.close(sums, dense:to_csr():matmul(tensor(x, "float32")), 0)
      end
    end)

    it("keeps the ids of entries at the ends of rows, however many cells there are", function()
      for _, size in ipairs({ 3, 2 ^ 25 - 1, 2 ^ 25, 2 ^ 25 + 1, 2 ^ 31 + 1 }) do
        local ids = { { 0, 1, size - 1, size - 1 }, { size - 1, 0, 0, size - 1 } }
        local options = { index_dtype = "int64", device = device }
        local s = T.sparse.coo(ids, { 1, 2, 3, 4 }, { size, size }, options)
        assert.same(ids, s.indices:to_table())
      end
    end)
  end)
end)
