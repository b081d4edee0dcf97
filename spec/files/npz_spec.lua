local T = require("tensorops")
local array = require("spec.support.array")
local plain = require("spec.support.plain")
local run = require("spec.support.command")
local support = require("spec.support")

local function crc32(bytes)
  local crc = -1
  for i = 1, #bytes do
    crc = bit.bxor(crc, bytes:byte(i))
    for _ = 1, 8 do
      crc = bit.bxor(bit.rshift(crc, 1), bit.band(-bit.band(crc, 1), 0xEDB88320))
    end
  end
  return bit.bnot(crc)
end

local function words(list, dtype)
  return array.of(list, dtype or "int32").bytes
end

-- A zip file of uncompressed members, each { name, bytes, the size that it claims }.
local function zip(members)
  local body, directory = "", ""
  for _, member in ipairs(members) do
    local name, bytes = member[1], member[2]
    local facts = words({ 20, 0, 0, 0, 33 }, "int16")
      .. words({ crc32(bytes), #bytes, member[3] or #bytes, #name })
    directory = directory .. "PK\1\2\20\0" .. facts .. ("\0"):rep(10) .. words({ #body }) .. name
    body = body .. "PK\3\4" .. facts .. name .. bytes
  end
  local counts = words({ 0, 0, #members, #members }, "int16")
  return body .. directory .. "PK\5\6" .. counts .. words({ #directory, #body }) .. "\0\0"
end

local function npy(descr, shape, data)
  local header = ("{'descr':'%s','fortran_order':False,'shape':(%s)}"):format(descr, shape)
  return "\x93NUMPY\1\0" .. words({ #header }, "int16") .. header .. data
end

-- What scipy.sparse.save_npz would write for a 2 by 3 matrix with these vectors. The data
-- has the axes of `vectors.data.shape`, if that is given.
local function matrix(format, vectors)
  local members = { { "format.npy", npy("|S3", "", format) } }
  vectors.shape, vectors.data = vectors.shape or { 2, 3 }, vectors.data or { 7, 8 }
  for name, list in pairs(vectors) do
    members[#members + 1] = { name .. ".npy", npy("<i4", list.shape or #list .. ",", words(list)) }
  end
  return zip(members)
end

local FIVE = npy("|i1", "", "\5")

describe("npz", function()
  local path = support.temp_folder()

  local function load(bytes, options)
    return T.load(support.write_file(path("x.npz"), bytes), options)
  end

  support.each_device(function(device, tensor)
    local function copied(value, compress)
      T.save(path("x.npz"), value, { compress = compress })
      return T.load(path("x.npz"), { device = device })
    end

    it("keeps a table of Tensors and Strings, deflated or not", function()
      local noise = array.random(support.random(1), "complex128", { 3, 9000 })
      local value = {
        noise = array.to_misaligned(noise, device),
        [""] = tensor(true),
        ["a/é.npy"] = tensor({}),
        format = T.strings({ "csr" }),
      }
      for _, compress in ipairs({ false, true }) do
        local loaded = copied(value, compress)
        assert.same(plain(value), plain(loaded))
        assert.equal(device, loaded.noise.device)
      end
      assert.same({}, copied({}))
    end)

    it("names a tensor alone as NumPy does", function()
      assert.same({ 1, 2 }, copied(tensor({ 1, 2 })).arr_0:to_table())
    end)

    it("keeps a Sparse, and gives a batch of CSR back as COO", function()
      local x = tensor({ { { 0, 5 }, { 6, 0 } }, { { 0, 0 }, { 0, 7 } } }, "float32")
      local wide = { index_dtype = "int64" }
      for _, s in ipairs({ x[0]:to_csr(), x[0]:to_csr(wide), x[1]:to_coo(2, wide), x:to_coo() }) do
        local loaded = copied(s)
        assert.same(plain(s), plain(loaded))
        assert.equal(device, loaded.device)
      end
      assert.same(plain(x:to_coo()), plain(copied(x:to_csr())))
    end)

    for _, format in ipairs({ "coo", "csr" }) do
      support.with_data("arrays/" .. format .. ".npz", function(file)
        it("gives what SciPy gives", function()
          local s = T.load(file, { device = device })
          assert.same({ format, "int64", 5 }, { s.format, s.dtype, s.nnz })
          local dense = { { 1, 0, 4, 0, 0, 0 }, { 0, 2, 0, 0, 0, 0 }, { 6, 0, 7, 0, 0, 0 } }
          assert.same(dense, s:to_dense():to_table())
        end)
      end)
    end
  end)

  it("spreads the blocks of SciPy's bsr format", function()
    local data = { 1, 2, 3, 4, 5, 6, 7, 8, shape = "2,2,2" }
    local parts = { shape = { 4, 6 }, indptr = { 0, 1, 2 }, indices = { 2, 0 }, data = data }
    assert.same(
      { { 0, 0, 0, 0, 1, 2 }, { 0, 0, 0, 0, 3, 4 }, { 5, 6, 0, 0, 0, 0 }, { 7, 8, 0, 0, 0, 0 } },
      load(matrix("bsr", parts)):to_dense():to_table()
    )
  end)

  it("keeps what is inside the matrix, and not zero, of SciPy's dia format", function()
    local data = { 1, 2, 0, 4, 5, 6, 7, 8, shape = "2,4" }
    local s = load(matrix("dia", { offsets = { 1, -1 }, data = data }))
    assert.same({ 2, { { 0, 2, 0 }, { 5, 0, 0 } } }, { s.nnz, s:to_dense():to_table() })
  end)

  it("takes a csr of one axis", function()
    local s = load(matrix("csr", { shape = { 4 }, indptr = { 0, 2 }, indices = { 1, 3 } }))
    assert.same({ 0, 7, 0, 8 }, s:to_dense():to_table())
  end)

  it("gives a sparse matrix's own arrays when raw", function()
    local bytes = matrix("csc", { indptr = { 0, 1, 1, 2 }, indices = { 1, 0 } })
    assert.same({ { 0, 0, 8 }, { 7, 0, 0 } }, load(bytes):to_dense():to_table())
    assert.same({ 0, 1, 1, 2 }, load(bytes, { raw = true }).indptr:to_table())
  end)

  it("passes over folders, and what macOS adds to a zip file", function()
    local loaded = load(zip({ { "a/", "" }, { "a/x.npy", FIVE }, { "__MACOSX/a/._x.npy", "?" } }))
    assert.same(plain({ ["a/x"] = T.tensor(5, "int8") }), plain(loaded))
  end)

  it("loads from standard input, and under compression", function()
    T.save(path("x.npz.xz"), { x = T.tensor({ 4, 5 }) })
    assert.equal(5, T.load(path("x.npz.xz")).x[1])
    local code = "print(T.load('-', { format = 'npz' }).x[1])"
    assert.equal("5\n", run({ "-e", code, input = path("x.npz.xz") }).out)
  end)

  it("counts all its members against max_unpacked", function()
    T.save(path("x.npz"), { a = T.zeros({ 10000 }), b = T.zeros({ 10000 }) }, { compress = true })
    assert.equal(10000, #T.load(path("x.npz"), { max_unpacked = 160256 }).b)
    assert.refuses(function()
      T.load(path("x.npz"), { max_unpacked = 160255 })
    end, 160255, "max_unpacked")
  end)

  it("refuses to save what it cannot hold, and writes nothing", function()
    local x = T.ones({ 2, 2 })
    for word, value in pairs({
      ["a Ragged"] = { r = T.ragged({ { 1 } }) },
      ["a number"] = { n = 1 },
      ["names as keys"] = { x },
      ["backslash"] = { ["a\\b"] = x },
      ["passes over"] = { ["__MACOSX/a"] = x },
      ["bfloat16"] = { x = x:astype("bfloat16") },
      ["dense axes"] = x:to_coo(1),
      ["sparse float16"] = x:astype("float16"):to_csr(),
    }) do
      assert.refuses(function()
        T.save(path("x.npz"), value)
      end, word)
      assert.is_nil((io.open(path("x.npz"))))
    end
  end)

  for fault, case in pairs({
    ["another kind of file"] = { FIVE, "not a zip file" },
    ["a member that is no array"] = { zip({ { "a\27.txt", "hello" } }), [[a\x1B.txt]], "npy" },
    ["pickles"] = { zip({ { "x.npy", npy("|O", "1,", "") } }), '"x.npy"', "pickled" },
    ["a name twice"] = { zip({ { "x.npy", FIVE }, { "x", FIVE } }), "two arrays", '"x"' },
    ["a changed byte"] = { zip({ { "x.npy", FIVE } }):gsub("}\5", "}\6"), "CRC" },
    ["a size that is only claimed"] = {
      zip({ { "x", npy("|i1", "2000000000,", ""), 2e9 } }),
      '"x"',
    },
    ["a row past the shape"] = { matrix("coo", { row = { 0, 2 }, col = { 0, 0 } }), "range", 2 },
    ["too few rows"] = { matrix("coo", { row = { 0 }, col = { 0, 0 } }), "2 values" },
    ["no columns"] = { matrix("coo", { row = { 0, 1 } }), "col" },
    ["a column outside"] = { matrix("csr", { indptr = { 0, 1, 2 }, indices = { 0, 3 } }), 3 },
    ["pointers that fall"] = {
      matrix("csc", { indptr = { 0, 2, 1, 2 }, indices = { 0, 1 } }),
      "fall",
    },
    ["blocks that do not tile"] = {
      matrix("bsr", { data = { 7, 8, shape = "1,1,2" } }),
      "1 by 2",
      "[2, 3]",
    },
    ["a block outside"] = {
      matrix("bsr", { indptr = { 0, 1 }, indices = { 3 }, data = { 7, 8, shape = "1,2,1" } }),
      "range",
      3,
    },
    ["too few diagonals"] = {
      matrix("dia", { offsets = { 0, 1 }, data = { 7, 8, shape = "1,2" } }),
      "2 diagonals",
    },
    ["a negative shape"] = { matrix("coo", { shape = { -2, 3 } }), -2 },
  }) do
    it("refuses " .. fault, function()
      local file = support.write_file(path("x.npz"), case[1])
      assert.refuses(function()
        T.load(file)
      end, "x.npz: ", unpack(case, 2))
    end)
  end

  it("refuses a file cut at any byte", function()
    local whole = zip({ { "a.npy", FIVE }, { "b.npy", FIVE } })
    for size = 0, #whole - 1 do
      local loaded, message = pcall(load, whole:sub(1, size))
      assert.is_false(loaded)
      assert.matches(size < 2 and "not a zip file" or "cut short", message)
    end
  end)
end)
