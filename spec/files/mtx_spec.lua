local T = require("tensorops")
local ffi = require("ffi")
local support = require("spec.support")
local text_format = require("spec.support.formats")

describe("mtx", function()
  local file = text_format("matrix.mtx")

  -- The words of the banner after "matrix", and then the lines with "|" between them.
  local function mtx(kind, lines)
    return ("%%%%MatrixMarket matrix %s\n%s\n"):format(kind, (lines:gsub("|", "\n")))
  end

  local function z(real, imaginary)
    return ffi.new("complex", real, imaginary)
  end

  local function entries(s)
    return { s.indices:to_table(), s.values:to_table() }
  end

  local GENERAL = "coordinate real general"

  support.each_device(function(device, tensor)
    -- Each is the text that a save gives, and its matrix.
    for kind, case in pairs({
      [GENERAL] = { "2 3 2|1 3 0.5|2 1 -2.0", { { 0, 0, 0.5 }, { -2, 0, 0 } } },
      ["coordinate integer general"] = { "1 1 1|1 1 9007199254740993", { { 9007199254740993LL } } },
      ["coordinate pattern general"] = { "2 2 1|1 2", { { 0, 1 }, { 0, 0 } } },
      ["coordinate pattern symmetric"] = { "2 2 2|1 1|2 1", { { 1, 1 }, { 1, 0 } } },
      ["coordinate real symmetric"] = { "2 2 2|2 1 3.0|2 2 4.0", { { 0, 3 }, { 3, 4 } } },
      ["coordinate integer skew-symmetric"] = { "2 2 1|2 1 3", { { 0, -3 }, { 3, 0 } } },
      ["coordinate complex symmetric"] = {
        "2 2 1|2 1 1.0 2.0",
        { { 0, z(1, 2) }, { z(1, 2), 0 } },
      },
      ["coordinate complex hermitian"] = {
        "2 2 2|1 1 5.0 0.0|2 1 1.0 2.0",
        { { 5, z(1, -2) }, { z(1, 2), 0 } },
      },
      ["array integer general"] = { "2 3|1|2|3|4|5|6", { { 1, 3, 5 }, { 2, 4, 6 } } },
      ["array real symmetric"] = { "2 2|1.0|2.0|3.0", { { 1, 2 }, { 2, 3 } } },
      ["array real skew-symmetric"] = {
        "3 3|1.0|2.0|3.0",
        { { 0, -1, -2 }, { 1, 0, -3 }, { 2, 3, 0 } },
      },
      ["array complex hermitian"] = {
        "2 2|1.0 0.0|2.0 3.0|4.0 0.0",
        { { 1, z(2, -3) }, { z(2, 3), 4 } },
      },
    }) do
      it("reads and writes " .. kind, function()
        local layout, field, symmetry = kind:match("(%S+) (%S+) (%S+)")
        local dtype = ({ integer = "int64", complex = "complex128" })[field] or "float64"
        local loaded = file.load(mtx(kind, case[1]), device)
        assert.equal(layout == "array" and "Tensor" or "Sparse", T.type(loaded))
        assert.equal(device, loaded.device)
        assert.same_bits(tensor(case[2], dtype), layout == "array" and loaded or loaded:to_dense())
        local options = { symmetry = symmetry, pattern = field == "pattern" }
        assert.equal(mtx(kind, case[1]), file.save(loaded, options))
      end)
    end

    it("sorts the entries, sums those that repeat and keeps stored zeros", function()
      local s = file.load(mtx(GENERAL, "3 2 4|3 1 1|1 2 0|3 1 2|1 1 4"), device)
      assert.same(
        { "coo", { { 0, 0, 2 }, { 0, 1, 0 } }, { 4, 0, 3 } },
        { s.format, unpack(entries(s)) }
      )
    end)

    it("counts a pattern's entries that repeat", function()
      local s = file.load(mtx("coordinate pattern general", "2 2 3|2 1|1 2|2 1"), device)
      assert.same_bits(tensor({ 1, 2 }), s.values)
    end)

    it("mirrors an upper triangle, or a part of each", function()
      local s = file.load(mtx("coordinate real symmetric", "3 3 2|1 2 5|3 1 6"), device)
      assert.same({ { 0, 5, 6 }, { 5, 0, 0 }, { 6, 0, 0 } }, s:to_dense():to_table())
    end)

    it("reads and writes a shape far larger than memory", function()
      local text =
        mtx(GENERAL, "1099511627776 1099511627776 2|1 1099511627776 1.0|4294967297 2 2.0")
      local s = file.load(text, device)
      assert.same({ { { 0, 2 ^ 32 }, { 2 ^ 40 - 1, 1 } }, { 1, 2 } }, entries(s))
      assert.equal(text, file.save(s))
    end)

    it("reads and writes matrices with nothing in them", function()
      for _, text in ipairs({
        mtx(GENERAL, "2 3 0"),
        mtx(GENERAL, "0 0 0"),
        mtx("array real general", "0 3"),
        mtx("array integer general", "3 0"),
      }) do
        assert.equal(text, file.save(file.load(text, device)))
      end
      assert.equal(0, file.load(mtx("coordinate pattern symmetric", "2 2 0"), device).nnz)
    end)

    it("saves CSR, and narrow dtypes exactly", function()
      local x = tensor({ { 0, 0.1 }, { 3, 0 } }, "float32")
      assert.same_bits(x:astype("float64"), file.round_trip(x:to_csr(), device):to_dense())
      local text = mtx("array integer general", "1 2|1|0")
      assert.equal(text, file.save(tensor({ { true, false } })))
    end)

    it("keeps the bits of extreme numbers", function()
      local x = tensor({ { 5e-324, 1.7976931348623157e308, -1 / math.huge, -math.huge, 1 / 3 } })
      assert.same_bits(x, file.round_trip(x, device))
    end)

    it("reads back a matrix of several blocks, plain or compressed", function()
      local ids = T.randint(0, 30000, { 2, 2e5 }, { seed = 1, device = device })
      local s = T.sparse.coo(ids, T.randn({ 2e5 }, { seed = 2, device = device }), { 3e4, 3e4 })
      for _, name in ipairs({ "large.mtx", "large.mtx.zst" }) do
        T.save(file.path(name), s)
        local loaded = T.load(file.path(name), { device = device })
        assert.same_bits(s.indices:astype("int64"), loaded.indices:astype("int64"))
        assert.same_bits(s.values, loaded.values)
      end
    end)
  end)

  for layout, text in pairs({
    ["comments and blank lines"] = mtx(GENERAL, "% caf\xE9||%|2 2 2 % sizes||1 2 1.5|% x|2 1 -20|"),
    ["a BOM and CRLF"] = "\u{FEFF}" .. mtx(GENERAL, "2 2 2|1 2 1.5|2 1 -20"):gsub("\n", "\r\n"),
    ["CR alone"] = mtx(GENERAL, "2 2 2|1 2 1.5|2 1 -20"):gsub("\n", "\r") .. "",
    ["a loose banner"] = "\n%matrixmarket\tMATRIX  Coordinate double General\n"
      .. "2 2 2\n1 2 1.5\n2 1 -20",
    ["Fortran's numbers"] = mtx(GENERAL, "  2  2  2|  1  2  +0.15D+01 |  2\t1  -.2d2"),
    ["ids as floats"] = mtx(GENERAL, "2 2 2|1.0e+00 2.0e+00 1.5|2. 1. -20"),
  }) do
    it("reads the same matrix with " .. layout, function()
      assert.same({ { { 0, 1 }, { 1, 0 } }, { 1.5, -20 } }, entries(file.load(text)))
    end)
  end

  it("reads many entries with blank lines between them", function()
    local lines = { "%%MatrixMarket matrix array integer general\n100000 1" }
    for i = 0, 1e5 - 1 do
      lines[#lines + 1] = i
    end
    assert.same_bits(T.arange(0, 1e5):unsqueeze(1), file.load(table.concat(lines, "\n\n")))
  end)

  it("reads a vector as a column", function()
    local sparse = file.load("%%MatrixMarket vector coordinate integer general\n3 1\n2 7\n")
    assert.same({ { 0 }, { 7 }, { 0 } }, sparse:to_dense():to_table())
    local dense = file.load("%%MatrixMarket vector array real general\n2\n4\n5\n")
    assert.same({ { 4 }, { 5 } }, dense:to_table())
  end)

  local INTEGER, SKEW = "coordinate integer general", "coordinate integer skew-symmetric"

  file.refuses_to_load({
    ["an empty file"] = { "", false, "banner" },
    ["no banner"] = { "2 2 1\n1 1 1\n", 1, "%%MatrixMarket matrix coordinate real general" },
    ["an unknown field"] = { mtx("coordinate text general", "1 1 0"), 1, "real", '"text"' },
    ["an array of a pattern"] = { mtx("array pattern general", "1 1"), 1, "found pattern" },
    ["no sizes"] = { mtx(GENERAL, "% only this"), 2, "a line of sizes" },
    ["too few sizes"] = { mtx(GENERAL, "2 2"), 2, "the number of entries" },
    ["a negative size"] = { mtx(GENERAL, "2 -2 0"), 2, "columns", '"-2"' },
    ["an oblong symmetry"] = { mtx("array real symmetric", "2 3"), 2, "square" },
    ["a cut file"] = { mtx(GENERAL, "2 2 2|1 1 1.2345678"), 3, "expected 2 entries, found 1" },
    ["a claim of 10^18 entries"] = { mtx(GENERAL, "9 9 1000000000000000000|1 1 1"), 3, "found 1" },
    ["a claim of 80 GB"] = { mtx("array real general", "100000 100000|1"), 3, "cut short" },
    ["a shape that overflows"] = { mtx("array real general", "9999999999 9999999999"), 2, "large" },
    ["an entry too many"] = { mtx(GENERAL, "2 2 1|1 1 1|2 2 2"), 4, "end after 1 entry" },
    ["an id of 0"] = { mtx(GENERAL, "2 2 1|0 1 1"), 3, "a row id from 1 to 2", '"0"' },
    ["an id past the end"] = {
      mtx(GENERAL, "2 3 2001|" .. ("1 1 1|"):rep(999) .. "1 4 1" .. ("|1 1 1"):rep(1001)),
      1002,
      "a column id from 1 to 3",
    },
    ["a missing value"] = { mtx(GENERAL, "2 2 1|1 1"), 3, "a value", "the end of the line" },
    ["half a value"] = { mtx("array complex general", "1 1|1"), 3, "an imaginary part" },
    ["a value in a pattern"] = { mtx("coordinate pattern general", "1 1 1|1 1 2"), 3, '"2"' },
    ["a decimal comma"] = { mtx(GENERAL, "1 1 1|1 1 1,5"), 3, "a point" },
    ["a fraction of an integer"] = { mtx(INTEGER, "1 1 1|1 1 1.5"), 3, "an integer", '"1.5"' },
    ["a vast integer"] = { mtx(INTEGER, "1 1 1|1 1 9223372036854775808"), 3, "range for int64" },
    ["a vast real"] = { mtx(GENERAL, "1 1 1|1 1 1e999"), 3, "range for float64" },
    ["no negative"] = { mtx(SKEW, "2 2 1|2 1 -9223372036854775808"), false, "range for int64" },
    ["both triangles"] = { mtx(SKEW, "2 2 2|2 1 1|1 2 -1"), false, "both sides", "general" },
  })

  local function dense(rows, options)
    return function()
      return T.tensor(rows), options
    end
  end

  local function sparse(rows, options, sparse_dim)
    return function()
      return T.tensor(rows):to_coo(sparse_dim), options
    end
  end

  local SYMMETRIC, LOPSIDED = { symmetry = "symmetric" }, { { 1, 2 }, { 3, 4 } }

  file.refuses_to_save({
    ["a vector"] = { dense({ 1, 2 }), "2 axes", "unsqueeze" },
    ["a hybrid COO"] = { sparse(LOPSIDED, nil, 1), "hybrid" },
    ["a dense pattern"] = { dense(LOPSIDED, { pattern = true }), "to_coo" },
    ["a false dense symmetry"] = { dense(LOPSIDED, SYMMETRIC), "not symmetric", "[1, 0]" },
    ["a false sparse symmetry"] = { sparse(LOPSIDED, SYMMETRIC), "not symmetric", "[0, 1]" },
    ["a lone entry"] = { sparse({ { 0, 1 }, { 0, 0 } }, SYMMETRIC), "is stored, but not" },
    ["a skew diagonal"] = { dense({ { 1 } }, { symmetry = "skew-symmetric" }), "[0, 0]" },
    ["NaN on a skew diagonal"] = {
      dense({ { 0 / 0 } }, { symmetry = "skew-symmetric" }),
      "[0, 0]",
    },
    ["an oblong symmetry"] = { dense({ { 1, 2 } }, SYMMETRIC), "square" },
    ["a real hermitian"] = { dense({ { 1 } }, { symmetry = "hermitian" }), "complex" },
    ["an unknown symmetry"] = { dense({ { 1 } }, { symmetry = "symetric" }), '"symmetric"' },
  })

  for name, known in pairs({
    west0479 = { 479, "float64", 1910, stored = 1910, zeros = 22, symmetry = "general" },
    bcsstk13 = { 2003, "float64", 83883, stored = 42943, symmetry = "symmetric" },
    Ragusa16 = { 24, "int64", 81, stored = 81, symmetry = "general" },
    mhd1280b = { 1280, "complex128", 22778, stored = 12029, symmetry = "hermitian" },
    pushpull = { 4000, "float64", 196305, stored = 99208, symmetry = "symmetric" },
  }) do
    support.with_data("sparse/" .. name .. ".mtx", function(source)
      support.each_device(function(device)
        it("has the known counts, and survives a save", function()
          local s, size = T.load(source, { device = device }), known[1]
          assert.same(
            { size, size, known[2], known[3] },
            { s.shape[1], s.shape[2], s.dtype, s.nnz }
          )
          assert.equal(known.zeros or 0, s.nnz - #s.values:compress(s.values))
          local text = file.save(s, { symmetry = known.symmetry })
          assert.equal(("%d %d %d"):format(size, size, known.stored), text:match("\n(.-)\n"))
          local again = file.load(text, device)
          assert.same_bits(s.indices, again.indices)
          assert.same_bits(s.values, again.values)
        end)
      end)
    end)
  end

  support.with_data("sparse/e05r0000_rhs1.mtx", function(source)
    support.each_device(function(device)
      it("has the known counts", function()
        local x = T.load(source, { device = device })
        assert.same({ 236, 1, 51 }, { x.shape[1], x.shape[2], x:to_coo().nnz })
      end)
    end)
  end)
end)
