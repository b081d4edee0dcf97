local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

local function little_endian(number, bytes)
  return array.of({ number }, "int64").bytes:sub(1, bytes)
end

local function npy(dictionary, data, version)
  local length = little_endian(#dictionary + 1, version and 4 or 2)
  return "\x93NUMPY" .. string.char(version or 1, 0) .. length .. dictionary .. "\n" .. (data or "")
end

local function header(descr, shape, column_major)
  local template = "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }"
  return template:format(descr, column_major and "True" or "False", shape)
end

describe("npy", function()
  local path = support.temp_folder()

  local function load(bytes, device)
    return T.load(support.write_file(path("x.npy"), bytes), { device = device })
  end

  support.each_device(function(device)
    it("keeps every bit of every dtype and shape", function()
      local random = support.random(1)
      local shapes = { {}, { 0 }, { 1 }, { 3, 0, 2 }, { 70001 }, { 2, 1, 2, 1, 2, 1, 2, 3 } }
      for _, dtype in ipairs(array.DTYPES) do
        for _, shape in ipairs(dtype == "bfloat16" and {} or shapes) do
          local expected = array.random(random, dtype, shape)
          T.save(path("x.npy"), array.to_misaligned(expected, device))
          local loaded = T.load(path("x.npy"), { device = device })
          assert.equal(device, loaded.device)
          assert.same_bits(expected, loaded)
        end
      end
    end)

    it("keeps a tensor that leaves a device in several parts", function()
      local x = T.arange(0, 5000001, 1, { device = device })
      T.save(path("x.npy"), x)
      assert.same_bits(x, T.load(path("x.npy")))
    end)

    it("reads column-major data in its logical order", function()
      local x = load(npy(header("|i1", "(2, 3, 2)", true), "\0\1\2\3\4\5\6\7\8\9\10\11"), device)
      local expected = { { { 0, 6 }, { 2, 8 }, { 4, 10 } }, { { 1, 7 }, { 3, 9 }, { 5, 11 } } }
      assert.same(expected, x:to_table())
    end)
  end)

  it("writes version 1, with the data aligned to 64 bytes", function()
    T.save(path("x.npy"), T.tensor({ 1, -2 }, "int16"))
    local dictionary = header("<i2", "(2,)")
    local expected = npy(dictionary .. (" "):rep(117 - #dictionary), "\1\0\xFE\xFF")
    assert.equal(expected, support.read_file(path("x.npy")))
  end)

  it("reads versions 2 and 3, and headers as other programs write them", function()
    for _, bytes in ipairs({
      npy(header("<i2", "(1, 2)"), "\1\0\2\0", 2),
      npy(header("<i2", "(1, 2)"), "\1\0\2\0", 3),
      npy(header("=i2", "(1L, 2L)"), "\1\0\2\0"),
      npy('{"shape":(1,2,),\n"fortran_order":False,"descr":"<i2"}', "\1\0\2\0"),
    }) do
      assert.same({ { 1, 2 } }, load(bytes):to_table())
    end
  end)

  it("swaps big-endian numbers, and the parts of a complex one separately", function()
    assert.equal(258, load(npy(header(">i2", "()"), "\1\2")):item())
    assert.equal(-2, load(npy(header(">f8", "()"), "\xC0\0\0\0\0\0\0\0")):item())
    local z = load(npy(header(">c8", "()"), "\x3F\x80\0\0\x40\0\0\0")):item()
    assert.same({ 1, 2 }, { z.re, z.im })
  end)

  it("widens unsigned integers", function()
    local ones = ("\xFF"):rep(7)
    assert.same_bits(array.of({ 65535 }, "int32"), load(npy(header("<u2", "(1,)"), "\xFF\xFF")))
    local x = load(npy(header(">u4", "(1,)"), "\xFF\xFF\xFF\xFE"))
    assert.same_bits(array.of({ 2 ^ 32 - 2 }, "int64"), x)
    x = load(npy(header("<u8", "(1,)"), ones .. "\x7F"))
    assert.same_bits(array.new("int64", { 1 }, ones .. "\x7F"), x)
  end)

  it("reads any byte other than 0 as true", function()
    assert.equal("\0\1\1", support.bytes(load(npy(header("|b1", "(3,)"), "\0\2\xFF"))))
  end)

  it("reads fixed-width text as Strings", function()
    local text = load(npy(header(">U2", "(2,)"), "\0\0\1\0\0\0\0\0\0\0\0a\0\1\xF3\x33"))
    assert.same({ "\u{100}", "a🌳" }, text:to_table())
    text = load(npy(header("|S3", "(3,)"), "a\0b\0\0\0é\0"))
    assert.same({ "a\0b", "", "é" }, text:to_table())
  end)

  it("keeps Strings", function()
    for _, list in ipairs({ {}, { "" }, { "a", "", "\0日本語🌳", ("long"):rep(20000) } }) do
      T.save(path("x.npy"), T.strings(list))
      assert.same(list, T.load(path("x.npy")):to_table())
    end
  end)

  it("refuses to save what it cannot hold, and writes nothing", function()
    for word, value in pairs({
      ['astype("float32")'] = T.zeros({ 2 }, "bfloat16"),
      ["zero byte"] = T.strings({ "a\0" }),
      ["a table"] = { 1, 2 },
      ["a Vocab"] = T.vocab({ "a" }),
    }) do
      assert.refuses(function()
        T.save(path("x.npy"), value)
      end, word)
      assert.is_nil((io.open(path("x.npy"))))
    end
  end)

  for fault, case in pairs({
    ["another kind of file"] = { "PK\3\4", "not an npy file" },
    ["a later version"] = { npy(header("<f8", "(0,)"), "", 4), "4.0" },
    ["a huge header"] = { "\x93NUMPY\2\0\xFF\xFF\xFF\xFF", 2 ^ 32 - 1, "limit" },
    ["pickles"] = { npy(header("|O", "(1,)")), "pickled" },
    ["dates"] = { npy(header("<M8[ns]", "(0,)")), "<M8[ns]", "int64" },
    ["long doubles"] = { npy(header("<f16", "(0,)")), "<f16" },
    ["records"] = { npy("{'descr': [('a', '<i4')]}"), "structured" },
    ["a missing key"] = { npy("{'descr': '<f8', 'shape': (0,)}"), "fortran_order" },
    ["a header that is no dictionary"] = { npy("['descr']"), 'expected "{"' },
    ["a bare key"] = { npy("{descr: '<f8'}"), "a quoted string", "descr" },
    ["a key with no colon"] = { npy("{'descr' '<f8'}"), 'expected ":"' },
    ["an unknown key"] = { npy("{'dtype': '<f8'}"), "descr, fortran_order or shape", "dtype" },
    ["entries with no comma"] = { npy("{'descr': '<f8' 'shape': ()}"), 'expected "," or "}"' },
    ["an order that is no boolean"] = { npy("{'fortran_order': 0}"), "True or False" },
    ["a list for a shape"] = { npy(header("<f8", "[0]")), "a tuple", "[0]" },
    ["text after the header"] = { npy(header("<f8", "(0,)") .. " more"), "only spaces", "more" },
    ["a negative size"] = { npy(header("<f8", "(-1,)")), "a size", "-1" },
    ["a size past int64"] = { npy(header("<f8", "(9223372036854775808,)")), "a size" },
    ["sizes that overflow"] = { npy(header("<f8", "(4294967296, 4294967296)")), "too large" },
    ["nine axes"] = { npy(header("|i1", "(" .. ("1,"):rep(9) .. ")"), "x"), 8, "axes" },
    ["a terabyte that is not there"] = { npy(header("|i1", "(1000000000000,)"), "abc"), 1e12, 3 },
    ["text that is not there"] = { npy(header("<U1000", "(1000000000,)")), 4e12, "cut short" },
    ["a second array"] = { npy(header("|i1", "(1,)"), "x"):rep(2), "to end", "NUMPY" },
    ["a uint64 past int64"] = {
      npy(header(">u8", "()"), "\x80\0\0\0\0\0\0\0"),
      "9223372036854775808",
    },
    ["a matrix of text"] = { npy(header("|S1", "(1, 1)"), "a"), "[1, 1]", "ravel" },
    ["bytes that are not UTF-8"] = { npy(header("|S1", "(1,)"), "\xE9"), "UTF-8" },
    ["a surrogate"] = { npy(header("<U1", "(1,)"), "\0\xD8\0\0"), "UCS-4" },
  }) do
    it("refuses " .. fault, function()
      local file = support.write_file(path("x.npy"), case[1])
      assert.refuses(function()
        T.load(file)
      end, "x.npy: ", unpack(case, 2))
    end)
  end

  it("refuses a file cut at any byte", function()
    local whole = npy(header("<i2", "(2,)"), "\1\0\2\0")
    for size = 0, #whole - 1 do
      local loaded, message = pcall(load, whole:sub(1, size))
      assert.is_false(loaded)
      assert.matches(size < 6 and "not an npy file" or "cut short", message)
    end
  end)

  support.with_data("arrays/int32_big.npy", function(file)
    it("gives what NumPy gives", function()
      assert.same_bits(T.arange(0, 50, 1, "int32"):reshape({ 5, 2, 5 }), T.load(file))
    end)
  end)

  support.with_data("arrays/rel_breitwigner_pdf_sample_data_ROOT.npy", function(file)
    it("gives what NumPy gives", function()
      local x = T.load(file)
      assert.same({ 1203, 4 }, x.shape)
      assert.same({ 149.5, 3.3971442543099636e-05, 38.55107913669065, 2.085 }, x[700]:to_table())
    end)
  end)
end)
