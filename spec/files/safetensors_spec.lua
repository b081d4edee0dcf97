local T = require("tensorops")
local array = require("spec.support.array")
local safetensors = require("spec.support.safetensors")
local support = require("spec.support")

local entry = safetensors.entry

local function file_of(entries, data)
  return safetensors.file("{" .. table.concat(entries, ",") .. "}", data)
end

describe("a safetensors file from elsewhere", function()
  local path = support.temp_folder()

  local function load(bytes, device)
    return T.load(support.write_file(path("x.safetensors"), bytes), { device = device })
  end

  local function vector(code, count, data)
    return load(file_of({ entry("x", code, { count }, 0, #data) }, data)).x
  end

  support.each_device(function(device)
    it("is a table of tensors, in any order and at any alignment", function()
      local loaded = load(
        file_of({
          entry("a.b", "I16", { 1, 2 }, 1, 5),
          '"__metadata__": {"format": "pt"}',
          entry("none", "F32", { 0, 3 }, 1, 1),
          entry("\\u00e9", "BOOL", {}, 0, 1),
        }, "\2\1\0\xFE\xFF"),
        device
      )
      assert.equal(device, loaded["a.b"].device)
      assert.same({ { 1, -2 } }, loaded["a.b"]:to_table())
      assert.same({ 0, 3 }, loaded.none.shape)
      assert.equal("\1", support.bytes(loaded["é"]))
    end)
  end)

  it("may be empty, or have null for metadata", function()
    assert.same({}, load(safetensors.file("{}      ")))
    assert.same({}, load(file_of({ '"__metadata__":null' })))
  end)

  it("has its unsigned integers widened", function()
    assert.same_bits(array.of({ 65535 }, "int32"), vector("U16", 1, "\xFF\xFF"))
    assert.same_bits(array.of({ 2 ^ 32 - 1 }, "int64"), vector("U32", 1, ("\xFF"):rep(4)))
    assert.same_bits(array.of({ 2 ^ 62 }, "int64"), vector("U64", 1, "\0\0\0\0\0\0\0\x40"))
  end)

  it("has its 8-bit floats widened to float16", function()
    local x = vector("F8_E4M3", 6, "\x00\x01\x07\xB8\x7E\x7F")
    assert.equal("float16", x.dtype)
    assert.same({ 0, 2 ^ -9, 7 * 2 ^ -9, -1, 448 }, x:rows(0, 5):to_table())
    assert.is_true(x[5] ~= x[5])
    x = vector("F8_E5M2", 4, "\x01\xBC\x7B\x7C")
    assert.same({ 2 ^ -16, -1, 57344, math.huge }, x:to_table())
  end)

  local BYTE = entry("x", "U8", { 1 }, 0, 1)
  for fault, case in pairs({
    ["a Git LFS pointer"] = { "version https://git-lfs", "not a safetensors file", "version" },
    ["a huge header"] = { "\0\0\0\x40\0\0\0\0", 2 ^ 30, "limit" },
    ["a header that is not there"] = { "\0\0\0\1\0\0\0\0{}", 2 ^ 24, "cut short" },
    ["bad JSON"] = { safetensors.file('{"x":\27}'), "JSON", 6 },
    ["a list for a header"] = { safetensors.file("[]"), "object" },
    ["a name twice"] = { file_of({ BYTE, BYTE }, "a"), "duplicate" },
    ["an overlap"] = { file_of({ BYTE, entry("y", "U8", { 1 }, 0, 1) }, "a"), "overlap" },
    ["a gap"] = { file_of({ entry("x", "U8", { 1 }, 1, 2) }, "ab"), '"x"', "gap" },
    ["bytes left over"] = { file_of({ BYTE }, "ab"), "to end" },
    ["no offsets"] = { file_of({ '"x":{}' }), '"x"', "data_offsets" },
    ["an unknown dtype"] = { file_of({ entry("x", "F4", { 2 }, 0, 1) }, "a"), '"x"', '"F4"' },
    ["a shape that does not fit"] = { file_of({ entry("x", "I16", { 3 }, 0, 1) }, "a"), "[3]", 6 },
    ["a negative size"] = { file_of({ entry("x", "U8", { -1 }, 0, 0) }), "shape", -1 },
    ["sizes that overflow"] = { file_of({ entry("x", "U8", { 2 ^ 32, 2 ^ 32 }, 0, 0) }), "large" },
    ["nine axes"] = { file_of({ entry("x", "U8", array.repeated(9, 1), 0, 1) }, "a"), "at most 8" },
    ["a terabyte that is not there"] = { file_of({ entry("x", "U8", { 1e12 }, 0, 1e12) }), 1e12 },
    ["a huge uint64"] = { file_of({ entry("x", "U64", {}, 0, 8) }, ("\xFF"):rep(8)), "int64" },
  }) do
    it("is refused for " .. fault, function()
      local file = support.write_file(path("x.safetensors"), case[1])
      assert.refuses(function()
        T.load(file)
      end, "x.safetensors: ", unpack(case, 2))
    end)
  end

  it("is refused when cut at any byte", function()
    local whole = file_of({ entry("x", "I16", { 2 }, 0, 4) }, "abcd")
    for size = 0, #whole - 1 do
      local loaded, message = pcall(load, whole:sub(1, size))
      assert.is_false(loaded)
      assert.matches("cut short", message)
    end
  end)

  it("gives every byte of tensors that threads read in parts", function()
    local large = T.randint(0, 2 ^ 62, { 2 ^ 21 + 12345 }, { seed = 1 })
    local bytes = support.bytes(large)
    local loaded = load(file_of({
      BYTE,
      entry("y", "I64", { #large }, 1, 1 + #bytes),
      entry("z", "I64", { #large }, 1 + #bytes, 1 + 2 * #bytes),
    }, "a" .. bytes .. bytes))
    assert.same_bits(large, loaded.y)
    assert.same_bits(large, loaded.z)
  end)

  support.with_data("arrays/jfk-codes.safetensors", function(file)
    it("gives what the safetensors package gives", function()
      local codes = T.load(file).codes
      assert.same({ "int64", { 1, 2, 828 } }, { codes.dtype, codes.shape })
      assert.same({ 865, 889 }, { codes[0][0][0], codes[0][1][827] })
      assert.equal(960640, array.sum(array.numbers(codes)))
    end)
  end)
end)
