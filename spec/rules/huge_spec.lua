-- Tensors of over 2^31 and 2^32 elements, checked around those marks and at the far end.
local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

-- A prime, so that a position wrong by a power of two reads another value.
local PERIOD = 251
local ROWS = math.ceil((2 ^ 32 + 1000) / (PERIOD * 4))
local WIDTH = PERIOD * 4
local COUNT = ROWS * WIDTH

local function periodic_at(position)
  return position % PERIOD + 1
end

-- Checks windows of x's flat elements against expected_at(position).
local function check_windows(x, expected_at)
  local flat = x:reshape({ -1 })
  for _, middle in ipairs({ 1500, 2 ^ 31, 2 ^ 32, #flat }) do
    local stop = math.min(middle + 1500, #flat)
    local expected = array.list(3000, function(i)
      return expected_at(stop - 3000 + i)
    end)
    assert.same_bits(array.of(expected, "uint8"), flat:rows(stop - 3000, stop))
  end
end

local function periodic_on(device, rows, dtype)
  local x = T.zeros({ rows, WIDTH }, { dtype = dtype, device = device })
  x:assign(array.list(WIDTH, periodic_at))
  return x
end

describe("over 2^32 elements #huge", function()
  support.each_device(function(device)
    local uint8 = { dtype = "uint8", device = device }

    local function periodic(rows)
      return periodic_on(device, rows, "uint8")
    end

    after_each(function()
      collectgarbage()
    end)

    it("are joined end to end", function()
      local third = periodic(math.ceil(ROWS / 3)):reshape({ -1 })
      check_windows(T.concat({ third, third, third }), periodic_at)
    end)

    it("are reduced whole, by rows and by columns", function()
      local x = periodic(ROWS)
      local flat, row_sum = x:reshape({ -1 }), 4 * PERIOD * (PERIOD + 1) / 2
      assert.equal(ROWS * row_sum, x:sum())
      assert.equal(row_sum, x:sum(1)[ROWS - 1])
      assert.equal(ROWS * PERIOD, x:sum(0)[WIDTH - 1])
      flat[COUNT - 2] = 255
      assert.equal(COUNT - 2, x:argmax())
      assert.same(
        { 4, COUNT - 7 },
        T.ragged.from_lengths(flat, { 5, COUNT - 5 }):argmax():to_table()
      )
    end)

    it("are joined side by side", function()
      local joined = T.concat({ periodic(ROWS), T.zeros({ ROWS, 1 }, uint8) }, 1)
      check_windows(joined, function(position)
        local column = position % (WIDTH + 1)
        return column == WIDTH and 0 or periodic_at(column)
      end)
    end)

    it("are split end to end", function()
      local parts = periodic(ROWS):reshape({ -1 }):split({ 3, -1, 5 })
      check_windows(parts[2], function(position)
        return periodic_at(position + 3)
      end)
      assert.equal(periodic_at(COUNT - 5), parts[3][0])
    end)

    it("are split side by side", function()
      local parts = periodic(ROWS + 5000):split({ 1, -1 }, 1)
      check_windows(parts[2], function(position)
        return periodic_at(position % (WIDTH - 1) + 1)
      end)
    end)

    it("are padded and unpadded", function()
      local values = periodic(ROWS):reshape({ -1 })
      local half = COUNT / 2
      local padded, lengths =
        T.ragged.from_lengths(values, { half + 1, half - 1 }):pad({ side = "left" })
      values:free()
      check_windows(padded, function(position)
        if position <= half then
          return periodic_at(position)
        end
        return position <= half + 2 and 0 or periodic_at(position - 2)
      end)
      collectgarbage()
      check_windows(T.unpad(padded, lengths, { side = "left" }).values, periodic_at)
    end)

    it("are the padding of many short sequences, in either layout", function()
      local r = T.ragged.from_lengths(T.full({ ROWS }, 7, uint8), T.ones({ ROWS }, uint8))
      for layout, is_step in pairs({
        batch = function(position)
          return position % WIDTH == WIDTH - 1
        end,
        time = function(position)
          return position >= COUNT - ROWS
        end,
      }) do
        local options = { length = WIDTH, side = "left", layout = layout, value = 1 }
        local padded = r:pad(options)
        check_windows(padded, function(position)
          return is_step(position) and 7 or 1
        end)
        assert.same_bits(r.values, r:unpad(padded, options).values)
        padded:free()
      end
    end)

    it("are taken, and taken from", function()
      local taken = periodic(1):take(T.zeros({ ROWS }, { dtype = "int32", device = device }))
      check_windows(taken, periodic_at)
      local ids = { COUNT - 1, 2 ^ 32, 2 ^ 31 }
      local expected = array.list(#ids, function(i)
        return periodic_at(ids[i + 1])
      end)
      assert.same(expected, taken:reshape({ -1 }):take(ids):to_table())
    end)

    it("are made by repeating, searched and picked from", function()
      local steps = T.arange(0, 3, 1, uint8):repeat_each({ 2 ^ 32 + 1, 1, 2 })
      assert.same({ 2 ^ 32 + 1, 2 ^ 32 + 2, 2 ^ 32 + 3 }, steps:nonzero():to_table())
      assert.same({ 2 ^ 32 + 1, 2 ^ 32 + 2 }, steps:searchsorted({ 1, 2 }):to_table())
      local picked = steps:reshape({ 2, -1 }):take_along({ { 2 ^ 31 - 1, 2 ^ 31 + 1 } })
      assert.same({ { 0, 0 }, { 1, 2 } }, picked:to_table())
    end)

    it("are mapped, flat and by broadcasting", function()
      check_windows(periodic(ROWS) + 1, function(position)
        return periodic_at(position) + 1
      end)
      collectgarbage()
      check_windows(T.zeros({ ROWS, 1 }, uint8) + periodic(1), periodic_at)
    end)

    it("become sparse and dense again", function()
      local x, positions = T.zeros({ ROWS, WIDTH }, uint8), { 5, 2 ^ 31 + 1, 2 ^ 32 + 1, COUNT - 1 }
      local values = { [5] = 1, [2 ^ 31 + 1] = 2, [2 ^ 32 + 1] = 3, [COUNT - 1] = 4 }
      for position, value in pairs(values) do
        x:reshape({ -1 })[position] = value
      end
      local coo, csr = x:reshape({ -1 }):to_coo(), x:to_csr()
      assert.same_bits(array.of(positions, "int64", { 1, 4 }), coo.indices)
      assert.same({ 4, WIDTH - 1 }, { csr.crows[ROWS], csr.cols[3] })
      for _, s in ipairs({ coo, csr }) do
        check_windows(s:to_dense(), function(position)
          return values[position] or 0
        end)
        collectgarbage()
      end
    end)
  end)
end)

describe("over 2^31 #huge", function()
  local rows = math.ceil(ROWS / 2) + 3

  after_each(function()
    collectgarbage()
  end)

  support.each_device(function(device)
    it("ids each take an element, and a bad one is found at the far end", function()
      local ids = periodic_on(device, rows, "int32"):reshape({ -1 })
      local x = T.arange(0, PERIOD + 1, 1, { dtype = "uint8", device = device })
      local taken = x:take(ids)
      check_windows(taken, periodic_at)
      taken:free()
      ids[#ids - 2] = PERIOD + 1
      assert.refuses(function()
        x:take(ids)
      end, PERIOD + 1, #ids - 2)
    end)
  end)

  -- Their int64 columns alone take 17 GB, which is too much to ask of a host.
  support.with_gpu(function(device)
    it("entries are in one sparse matrix", function()
      local s = periodic_on(device, rows, "uint8"):to_csr()
      assert.same({ rows * WIDTH, rows * WIDTH }, { s.nnz, s.crows[rows] })
      assert.same({ WIDTH - 2, WIDTH - 1 }, s.cols:rows(s.nnz - 2):to_table())
      check_windows(s.values, periodic_at)
      check_windows(s:to_dense(), periodic_at)
    end)
  end)
end)
