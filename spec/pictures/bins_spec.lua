-- What the pictures say of a value, before either renderer draws it.
local T = require("tensorops")
local describe_picture = require("tensorops.pictures.describe")
local memory = require("spec.support.memory")
local support = require("spec.support")

local NAN, INF = 0 / 0, math.huge

local function picture_of(value, options, side)
  side = side or 4
  local room = { width = side, height = side, least_width = 1, least_height = 1, largest = 1 }
  room.bars, room.nodes, room.depth = 10, 20, 5
  return describe_picture(value, options, room)
end

local function texts_of(list)
  local texts = {}
  for i, item in ipairs(list) do
    texts[i] = item.text
  end
  return texts
end

-- The cell, from 1, that a place of the matrix lies in.
local function cell_at(picture, row, column)
  local rows, columns = picture.rows, picture.columns
  return math.floor(row / rows.step) * columns.count + math.floor(column / columns.step) + 1
end

local function assert_spread(numbers, shades, count)
  local low, high = INF, -INF
  for _, number in pairs(numbers) do
    low, high = math.min(low, number), math.max(high, number)
  end
  assert.equal(count, #shades)
  for i = 1, count do
    if numbers[i] and low < high then
      assert.near((numbers[i] - low) / (high - low), shades[i], 1e-9)
    else
      assert.equal(numbers[i] ~= nil, shades[i] ~= false)
    end
  end
end

support.each_device(function(device, tensor)
  local here = { device = device }

  describe("a heat map", function()
    it("shades each cell by the mean of its block, in any shape", function()
      local random = support.random(1)
      -- The long ones take several pieces to a row, and to a band of rows.
      for _, shape in ipairs({
        { 3, 4 },
        { 9, 11 },
        { 1, 50 },
        { 50, 1 },
        { 3, 40001 },
        { 40001, 3 },
      }) do
        local elements = random:integers(shape[1] * shape[2], -100, 100)
        local picture = picture_of(tensor(elements, "int8"):reshape(shape))
        local sums, counts = {}, {}
        for i, element in ipairs(elements) do
          local cell = cell_at(picture, math.floor((i - 1) / shape[2]), (i - 1) % shape[2])
          sums[cell], counts[cell] = (sums[cell] or 0) + element, (counts[cell] or 0) + 1
        end
        for cell, count in ipairs(counts) do
          sums[cell] = sums[cell] / count
        end
        assert_spread(sums, picture.shades, #counts)
      end
    end)

    it("takes every real dtype", function()
      for dtype in ("uint8 int16 int32 int64 float16 bfloat16 float32 float64"):gmatch("%S+") do
        local picture = picture_of(tensor({ 0, 2, 1, 3, 9, 1, 9, 9 }, dtype))
        assert.same({ 0, 0.125, 0.5, 1 }, picture.shades)
        assert.same(
          { "A cell is the mean of 2 elements. Elements run from 0 to 9." },
          picture.notes
        )
      end
    end)

    it("does not average away what is not finite", function()
      local picture = picture_of(tensor({ INF, NAN, -INF, INF, 1, -INF, 2, 4 }))
      assert.same({ "nan", "inf", "-inf", 0.5 }, picture.shades)
      assert.same({ "3", "holds nan", "holds inf", "holds -inf" }, texts_of(picture.keys))
      assert.same({ "nan" }, texts_of(picture_of(tensor({ NAN })).keys))
    end)

    it("finds one NaN in the first of several pieces", function()
      local x = T.zeros({ 2 ^ 18 }, here)
      x[5] = NAN
      assert.same({ "nan", 0.5, 0.5, 0.5 }, picture_of(x).shades)
    end)

    it("gives equal elements one shade, though its last block is short", function()
      local picture = picture_of(T.full({ 1003 }, 0.1, here))
      assert.same({ 0.5, 0.5, 0.5, 0.5 }, picture.shades)
      assert.same({ "0.1" }, texts_of(picture.keys))
    end)

    it("spans the widest range, and the narrowest", function()
      local huge = tensor({ 1.7e308, 1.7e308, -1.7e308, -1.7e308, 0, 0 })
      assert.same({ 1, 0, 0.5 }, picture_of(huge).shades)
      assert.same({ 0, 1 }, picture_of(tensor({ 0, 5e-324 })).shades)
      local scale = picture_of(tensor({ 1, 1 + 1e-9 })).scale
      assert.same({ "1", "1.000000001" }, { scale[1].text, scale[#scale].text })
    end)

    it("names booleans, or gives their share", function()
      local picture = picture_of(tensor({ true, true }))
      assert.same({ { 1, 1 }, { "false", "true" } }, { picture.shades, texts_of(picture.keys) })
      local flags = tensor({ 1, 1, 1, 0, 0, 0 }):gt(0)
      assert.same({ 1, 0.5, 0 }, picture_of(flags).shades)
    end)

    it("shows the magnitude of complex numbers", function()
      assert.same({ 5, 2 }, picture_of(tensor({ 3, 0 }) + tensor({ 4i, -2i })).values)
    end)

    it("takes no axes, no elements, and extra axes of size 1", function()
      assert.same({ 7 }, picture_of(tensor(7)).values)
      assert.same({ "It has no elements." }, picture_of(T.zeros({ 2 ^ 40, 0 }, here)).notes)
      assert.same({ 1, 2, 3, 4 }, picture_of(tensor({ { { { 1, 2 } }, { { 3, 4 } } } })).values)
      local cube = T.zeros({ 2, 3, 4 }, here)
      assert.refuses(function()
        T.show(cube)
      end, "show: ", "1 or 2 axes", "[2, 3, 4]", "x[0]")
    end)
  end)

  describe("a sparsity pattern", function()
    it("shades each cell by the log of its count, in every layout", function()
      local random = support.random(2)
      for _, shape in ipairs({ { 3, 4 }, { 61, 47 }, { 900, 700 }, { 5, 30, 41 }, { 99, 2, 9 } }) do
        local ids, count = {}, math.min(shape[1] * shape[2], 40000)
        for axis, size in ipairs(shape) do
          ids[axis] = random:integers(count, 0, random:integer(math.floor(size / 2), size - 1))
        end
        local coo = T.sparse.coo(ids, T.zeros({ count }, here), shape)
        local places = coo.indices:to_table()
        for _, s in ipairs({ coo, coo:to_csr(), coo:to_csr({ index_dtype = "int64" }) }) do
          local picture, counts = picture_of(s, nil, 8), {}
          for i, column in ipairs(places[#shape]) do
            local cell = cell_at(picture, places[#shape - 1][i], column)
            counts[cell] = (counts[cell] or 0) + 1
          end
          for cell, entries in pairs(counts) do
            counts[cell] = math.log(entries)
          end
          assert_spread(counts, picture.shades, picture.rows.count * picture.columns.count)
        end
      end
    end)

    it("passes over any number of empty rows", function()
      local s = T.sparse.from_edges(tensor({ 0, 99999 }), { 1, 0 })
      assert.same({ false, 0, false, false, false, false, 0, false }, picture_of(s).shades)
    end)

    it("keeps a lone entry of a vast matrix", function()
      for _, size in ipairs({ 2 ^ 40, 2 ^ 62 + 1LL, 9223372036854775807LL }) do
        local ids = tensor({ { 0 }, { size - 1 } }, "int64")
        local picture = picture_of(T.sparse.coo(ids, { 1 }, { size, size }), nil, 2)
        assert.same({ false, 0, false, false }, picture.shades)
        assert.same({ "1 entry" }, texts_of(picture.keys))
      end
    end)

    it("shows the sparse axis of a hybrid", function()
      local picture = picture_of(tensor({ { 0, 0 }, { 0, 3 }, { 4, 5 } }):to_coo(1))
      assert.same({ false, 0, 0 }, picture.shades)
      assert.same({ "An entry is a dense slice, from axis 1 on." }, picture.notes)
    end)

    it("may have no entries, or no places", function()
      assert.same({ false, false }, picture_of(T.zeros({ 1, 2 }, here):to_csr()).shades)
      assert.same({ false }, picture_of(T.zeros({ 0, 1, 1 }, here):to_csr()).shades)
      assert.equal("blank", picture_of(T.sparse.eye(0, here)).kind)
    end)
  end)

  describe("a histogram", function()
    local function ragged(lengths)
      lengths = tensor(lengths, "int64")
      return T.ragged.from_lengths(T.zeros({ lengths:sum(), 0 }, here), lengths)
    end

    local function bars_of(...)
      local bars = {}
      for i, bar in ipairs(picture_of(...).bars) do
        bars[i] = { bar.from, bar.to, bar.count }
      end
      return bars
    end

    it("counts every length once", function()
      local random = support.random(3)
      for _, case in ipairs({ { 1, 5, 5 }, { 50, 0, 9 }, { 99, 995, 1100 }, { 40000, 0, 1e9 } }) do
        local lengths, counted = random:integers(unpack(case)), 0
        for _, bar in ipairs(picture_of(ragged(lengths)).bars) do
          local count = 0
          for _, length in ipairs(lengths) do
            count = count + (length >= bar.from and length <= bar.to and 1 or 0)
          end
          assert.equal(count, bar.count)
          counted = counted + count
        end
        assert.equal(#lengths, counted)
      end
    end)

    it("doubles its bars over a long tail", function()
      assert.same(
        { { 0, 0, 1 }, { 1, 1, 0 }, { 2, 3, 2 }, { 4, 7, 0 }, { 8, 15, 0 }, { 16, 31, 1 } },
        bars_of(ragged({ 0, 2, 3, 30 }))
      )
    end)

    it("takes a level, strings, and no sequences", function()
      local r = T.ragged.from_lengths(T.zeros({ 4 }, here), { { 3 }, { 1, 2, 1 } })
      assert.same({ { 3, 3, 1 } }, bars_of(r))
      assert.same({ { 1, 1, 2 }, { 2, 2, 1 } }, bars_of(r, { level = 1 }))
      assert.refuses(function()
        T.show(r, { level = 2 })
      end, "level 2 is out of range")
      assert.same({ { 1, 1, 1 }, { 2, 2, 1 } }, bars_of(T.strings({ "語", "né" })))
      assert.same({ "It has no sequences." }, picture_of(T.ragged({}, here)).notes)
      assert.same({ "It has no strings." }, picture_of(T.strings({})).notes)
    end)
  end)

  describe("a tree", function()
    local function forest(parents)
      return T.tree.from_parents(parents, here)
    end

    it("takes its labels from ids, a list, Strings or a vector", function()
      local f = forest({ -1, 2, -1, 2 })
      for expected, labels in pairs({
        [{ "2", "1", "3" }] = false,
        [{ "c", "0.5", "true" }] = { "a", 0.5, "c", true },
        [{ "c", "b", "" }] = T.strings({ "a", "b", "c", "" }),
        [{ "0.1", "nan", "7" }] = tensor({ 0, NAN, 0.1, 7 }, "float32"),
        [{ "9007199254740993", "1", "3" }] = tensor({ 0, 1, 9007199254740993LL, 3 }, "int64"),
      }) do
        assert.same(expected, texts_of(picture_of(f, { tree = 1, labels = labels or nil }).nodes))
      end
    end)

    it("takes the labels of a loaded file, unless given others", function()
      local file = { forest = forest({ -1, 0 }), label = { "S", "N" }, word = { "", "we" } }
      assert.same({ "S", "N we" }, texts_of(picture_of(file).nodes))
      assert.same({ "", "we" }, texts_of(picture_of(file, { labels = file.word }).nodes))
    end)

    it("is cut where it is too deep, too wide or too large", function()
      local chain = picture_of(forest(T.arange(-1, 10 ^ 5 - 1, here)))
      assert.same({ "0", "1", "2", "3", "4", "5", "… 1 child" }, texts_of(chain.nodes))
      assert.same({ "Tree 0 has 100,000 nodes, cut to the top 6." }, chain.notes)
      local star = picture_of(forest(T.arange(-1, 10 ^ 5, here):minimum(0)))
      assert.same({ 14, "… 99,988 more" }, { #star.nodes, star.nodes[14].text })
      local bushy = picture_of(forest(T.arange(-1, 999, here):floordiv(3)))
      assert.same({ "Tree 0 has 1,000 nodes, cut to the top 20." }, bushy.notes)
    end)

    it("is whole if it fits, however wide", function()
      assert.equal(20, #picture_of(forest(T.arange(-1, 19, here):minimum(0))).nodes)
      assert.same({ "It has no trees." }, picture_of(forest({})).notes)
    end)

    it("names what is wrong with its options", function()
      local f = forest({ -1, 0 })
      for words, options in pairs({
        ["tree 1 is out of range for a forest of 1 tree"] = { tree = 1 },
        ["tree must not be negative"] = { tree = -1 },
        ["each of the forest's 2 nodes, got 1"] = { labels = { "a" } },
        ["has the key 0"] = { labels = { [0] = "a", "b" } },
        ["labels[2] must be a string or a number, got a table"] = { labels = { "a", {} } },
        ["labels must be a vector"] = { labels = tensor({ { 1 }, { 2 } }) },
        ['labels must be Strings, a list or a tensor, got "ab"'] = { labels = "ab" },
        ["level is for a Ragged, but this is a Forest"] = { level = 0 },
        ['did you mean "labels"'] = { lables = {} },
        ["title must be a string"] = { title = 1 },
      }) do
        assert.refuses(function()
          T.show(f, options)
        end, words)
      end
    end)
  end)

  it("bins a large value in a small part of its memory", function()
    local count = 2 ^ 21
    local ids = T.arange(count, { dtype = "int32", device = device })
    for name, value in pairs({
      vector = ids,
      tall = ids:reshape({ -1, 2 }),
      wide = ids:reshape({ 2, -1 }),
      csr = T.sparse.diag(ids),
      coo = T.sparse.diag(ids):to_coo(),
      ragged = T.ragged.from_offsets(ids:rows(1), ids),
      forest = T.tree.from_parents(ids - 1),
    }) do
      local taken = memory.most_taken(device, function()
        picture_of(value)
      end)
      assert.is_true(taken < 4 * count / 8, ("%s took %d bytes"):format(name, taken))
    end
  end)
end)
