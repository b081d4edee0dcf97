-- The layouts of tensors are what NumPy 2 prints for the same arrays, with Lua's i, true and false.
local T = require("tensorops")
local ffi = require("ffi")
local memory = require("spec.support.memory")
local support = require("spec.support")

local function lines(...)
  return table.concat({ ... }, "\n")
end

local function body(value)
  return tostring(value):match("\n(.*)")
end

support.each_device(function(device)
  local function tensor(values, dtype)
    return T.tensor(values, { dtype = dtype, device = device })
  end

  describe("a printed tensor", function()
    it("has a header, and integers in columns", function()
      assert.equal(
        lines("Tensor int32 [2, 3] on " .. device, "[[  1 -20   3]", " [400   5   6]]"),
        tostring(tensor({ { 1, -20, 3 }, { 400, 5, 6 } }, "int32"))
      )
    end)

    it("lines up the points of floats", function()
      local x = tensor({ { 1.5, -2 }, { 0.125, 30 } })
      assert.equal(lines("[[ 1.5   -2.   ]", " [ 0.125 30.   ]]"), body(x))
    end)

    it("shows the digits that its dtype has", function()
      assert.equal("[0.1        0.33333333]", body(tensor({ 0.1, 1 / 3 }, "float64")))
      assert.equal("[0.1        0.33333334]", body(tensor({ 0.1, 1 / 3 }, "float32")))
      assert.equal("[0.1    0.3333]", body(tensor({ 0.1, 1 / 3 }, "float16")))
    end)

    it("uses exponents over a wide range", function()
      assert.equal("[1.00e-05 1.25e+00 1.00e+02]", body(tensor({ 1e-5, 1.25, 100 })))
      assert.equal("[1.e+100 1.e+010]", body(tensor({ 1e100, 1e10 })))
    end)

    it("shows NaN, infinity and negative zero", function()
      assert.equal("[ nan -inf  1.5 -0. ]", body(tensor({ 0 / 0, -1 / 0, 1.5, -1 / math.huge })))
    end)

    it("shows a NaN of any payload", function()
      local bytes = ("\255"):rep(8)
      assert.equal("[nan]", body(T.from_bytes(bytes, { 1 }, { device = device })))
    end)

    it("shows booleans, complex numbers and every digit of an int64", function()
      assert.equal("[ true false]", body(tensor({ true, false })))
      local complexes = { ffi.new("complex", 1, 2), ffi.new("complex", -0.5, -10.25) }
      assert.equal("[ 1.  +2.i   -0.5-10.25i]", body(tensor(complexes)))
      local largest = ffi.new("int64_t", 2 ^ 62) - 1 + 2 ^ 62
      assert.equal("[9223372036854775807                  -5]", body(tensor({ largest, -5 })))
    end)

    it("parts matrices with a blank line", function()
      local x = T.arange(8, { device = device }):reshape({ 2, 2, 2 })
      assert.equal(lines("[[[0 1]", "  [2 3]]", "", " [[4 5]", "  [6 7]]]"), body(x))
    end)

    it("wraps a long row", function()
      assert.equal(
        lines(
          "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23",
          " 24 25 26 27 28 29]"
        ),
        body(T.arange(30, { device = device }))
      )
    end)

    it("keeps the ends of each axis when it is large", function()
      assert.equal(
        lines(
          "[[   0    1    2 ...   97   98   99]",
          " [ 100  101  102 ...  197  198  199]",
          " [ 200  201  202 ...  297  298  299]",
          " ...",
          " [9700 9701 9702 ... 9797 9798 9799]",
          " [9800 9801 9802 ... 9897 9898 9899]",
          " [9900 9901 9902 ... 9997 9998 9999]]"
        ),
        body(T.arange(10000, { device = device }):reshape({ 100, 100 }))
      )
    end)

    it("copies no more than it shows", function()
      local x = T.zeros({ 4, 2 ^ 20 }, { dtype = "uint8", device = device })
      collectgarbage("stop")
      finally(collectgarbage)
      local before = T.memory(device).used
      assert.matches("[0 0 0 ... 0 0 0]", tostring(x), 1, true)
      assert.is_true(T.memory(device).used - before < 2 ^ 16)
    end)

    it("may have no axes, no elements, or have been freed", function()
      assert.equal(lines("Tensor float64 [] on " .. device, "2.5"), tostring(tensor(2.5)))
      local empty = T.zeros({ 2 ^ 40, 0 }, { device = device })
      assert.equal(lines("Tensor float64 [1099511627776, 0] on " .. device, "[]"), tostring(empty))
      empty:free()
      assert.equal("Tensor (freed)", tostring(empty))
    end)
  end)

  describe("a printed structure", function()
    local options = { dtype = "int32", device = device }

    it("gives a ragged's range of lengths, and a sequence a line", function()
      assert.equal(
        lines(
          ("Ragged int32 [3, 0..8] on %s, 10 steps"):format(device),
          "[[1 20]",
          " []",
          " [1 2 3 ... 6 7 8]]"
        ),
        tostring(T.ragged({ { 1, 20 }, {}, { 1, 2, 3, 4, 5, 6, 7, 8 } }, options))
      )
    end)

    it("gives a range for each level, and then the shape of a step", function()
      local r = T.ragged.from_lengths(T.zeros({ 3, 2 }, options), { { 2, 0 }, { 1, 2 } })
      assert.matches("Ragged int32 [2, 0..2, 1..2, 2]", tostring(r), 1, true)
    end)

    it("gives a sparse matrix's density and its parts", function()
      local x = tensor({ { 0, 5, 0, 0 }, { 6, 0, 0, 7 } }, "int32")
      local header = "Sparse %s int32 [2, 4] on " .. device .. ", 3 stored, density 37.5%%"
      assert.equal(
        lines(header:format("csr"), "crows   [0 1 3]", "cols    [1 0 3]", "values  [5 6 7]"),
        tostring(x:to_csr())
      )
      assert.equal(
        lines(header:format("coo"), "indices [[0 1 1] [1 0 3]]", "values  [5 6 7]"),
        tostring(x:to_coo())
      )
    end)

    it("counts a forest's trees and nodes", function()
      assert.equal(
        lines("Forest int32 [1 tree, 3 nodes] on " .. device .. ", depth 1", "parents [-1 0 0]"),
        tostring(T.tree.from_parents({ -1, 0, 0 }, { device = device }))
      )
    end)

    it("counts an index's items, and gives its tensors", function()
      local info = tensor({ { 0, 0, 0, 0 }, { 0, 0, 0, 2 }, { 1, 1, 1, 0 } }, "int32")
      assert.equal(
        lines(
          "TreeIndex float32 [1 item] on " .. device,
          "info    int32 [3, 4]",
          "        [[0 0 0 0] [0 0 0 2] [1 1 1 0]]",
          "vectors float32 [3, 1]",
          "        [[0.] [2.] [2.]]"
        ),
        tostring(T.tdm.from_info(info, tensor({ { 0 }, { 2 }, { 2 } }, "float32")))
      )
    end)

    it("gives a row a line where one line would be too long", function()
      local far = { 2 ^ 39, 2 ^ 39 + 1, 2 ^ 40 - 1 }
      local s = T.sparse.coo({ far, far }, { 1, 2, 3 }, { 2 ^ 40, 2 ^ 40 }, options)
      assert.matches("3 stored, density 2.48e-22%", tostring(s), 1, true)
      assert.equal(
        lines(
          "indices [[549755813888 549755813889 1099511627775]",
          "         [549755813888 549755813889 1099511627775]]",
          "values  [1 2 3]"
        ),
        body(s)
      )
    end)

    it("starts each matrix of a batch at 0", function()
      local s = tensor({ { { 0, 5 }, { 6, 0 } }, { { 0, 0 }, { 0, 7 } } }, "int32"):to_csr()
      assert.equal(
        lines("crows   [[0 1 2] [0 0 1]]", "cols    [1 0 1]", "values  [5 6 7]"),
        body(s)
      )
    end)

    it("opens two levels of a ragged", function()
      local values = T.arange(3, options)
      local two = T.ragged.from_lengths(values, { { 2, 1 }, { 1, 0, 2 } })
      assert.equal(lines("[[[0] []]", " [[1 2]]]"), body(two))
      local three = T.ragged.from_lengths(values, { { 2 }, { 0, 2 }, { 1, 2 } })
      assert.equal("[[[] [...]]]", body(three))
    end)

    it("may be empty", function()
      assert.equal("[]", body(T.ragged({}, options)))
      assert.matches("0 stored, density 0%", tostring(T.sparse.eye(0, options)), 1, true)
      assert.equal("parents []", body(T.tree.from_parents({}, { device = device })))
    end)
  end)

  describe("a huge value prints a glimpse, in little memory:", function()
    local COUNT = 2 ^ 20
    local options = { dtype = "int32", device = device }

    local function printed(value)
      local text
      local taken = memory.most_taken(device, function()
        text = tostring(value)
      end)
      assert.is_true(taken < COUNT / 4, taken .. " bytes")
      assert.is_true(#text < 4000, #text .. " characters")
      return text
    end

    it("a tensor of 8 axes", function()
      local x = T.zeros({ 7, 7, 7, 7, 7, 7, 7, 7 }, { dtype = "uint8", device = device })
      x:reshape(-1)[0] = 9
      assert.matches("\n[[[[[[[[9 0 0 ... 0 0 0]\n", printed(x), 1, true)
    end)

    it("a tensor of 4 axes, to its last element", function()
      local x = T.arange(10 ^ 4, options):reshape({ 10, 10, 10, 10 })
      assert.matches("9997 9998 9999]]]]", printed(x), 1, true)
    end)

    it("a ragged with a million sequences in one", function()
      local lengths = T.ones({ COUNT }, options)
      lengths[COUNT / 2], lengths[COUNT - 1] = 0, 2
      local r =
        T.ragged.from_lengths(T.arange(COUNT, options), { tensor({ 1, COUNT - 1 }), lengths })
      local text = printed(r)
      assert.matches("[2, 1..1048575, 0..2]", text, 1, true)
      assert.matches("[1048574 1048575]]]", text, 1, true)
    end)

    it("a ragged of a thousand levels", function()
      local r = T.ragged({}, { levels = 1000, device = device })
      assert.matches("[0, 0..0, 0..0, 0..0, ..., 0..0, 0..0, 0..0]", printed(r), 1, true)
    end)

    it("a batch of tall CSR matrices", function()
      local s = T.sparse.coo({ { 0, 1 }, { 0, COUNT - 1 }, { 0, 0 } }, { 1, 2 }, nil, options)
      assert.matches("[[0 1 1 ... 1 1 1] [0 0 0 ... 0 0 1]]", printed(s:to_csr()), 1, true)
    end)

    it("a chain", function()
      local text = printed(T.tree.from_parents(T.arange(-1, COUNT - 1, options)))
      assert.matches("[1 tree, 1048576 nodes] on " .. device .. ", depth 1048575", text, 1, true)
    end)

    it("one long string", function()
      local s = T.strings({ ("x"):rep(COUNT) })
      assert.matches('^Strings utf8 %[1%] on cpu\n%["x+"%.%.%.%]$', printed(s))
      assert.matches('^Vocab utf8 %[1%] on cpu\n%["x+"%.%.%.%]$', printed(T.vocab(s)))
    end)
  end)
end)
