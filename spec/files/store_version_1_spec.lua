-- Files of version 1, written from docs/store.md with no help from the library. Every release must
-- open them, so a case may be added here but never changed.
local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local plain = require("spec.support.plain")
local safetensors = require("spec.support.safetensors")
local support = require("spec.support")

-- The code in the file, the dtype, the bytes of a vector, and its elements.
local VECTORS = {
  { "BOOL", "bool", "\1\0", { true, false } },
  { "U8", "uint8", "\xFF\1", { 255, 1 } },
  { "I8", "int8", "\xFF\1", { -1, 1 } },
  { "I16", "int16", "\xFE\xFF\0\1", { -2, 256 } },
  { "I32", "int32", "\0\0\0\x80", { -2 ^ 31 } },
  { "I64", "int64", "\0\0\0\0\1\0\0\0", { 2 ^ 32 } },
  { "F16", "float16", "\0\x3C\0\xC1", { 1, -2.5 } },
  { "BF16", "bfloat16", "\x80\x3F\x20\xC0", { 1, -2.5 } },
  { "F32", "float32", "\0\0\x20\xC0", { -2.5 } },
  { "F64", "float64", "\0\0\0\0\0\0\4\xC0", { -2.5 } },
  { "C64", "complex64", "\0\0\0\0\0\0\0\x40", { 2i } },
  { "F32", "float32", "", {} },
}

local VALUES = array.of({ 7, 8 }, "float64")

describe("a store of version 1", function()
  local path = support.temp_folder()

  support.each_device(function(device, tensor)
    local function opened(bytes)
      return T.load(support.write_file(path("x.safetensors"), bytes), { device = device })
    end

    local function flat(metadata, entry, data)
      local header = '{"__metadata__":{"tensorops.version":"1"%s},%s}'
      return opened(safetensors.file(header:format(metadata, entry), data))
    end

    it("opens as a table of tensors of any dtype", function()
      for _, case in ipairs(VECTORS) do
        local code, dtype, bytes, elements = unpack(case)
        local loaded = flat("", safetensors.entry("x", code, { #elements }, 0, #bytes), bytes)
        assert.same(plain({ x = tensor(elements, dtype) }), plain(loaded))
      end
      local marked = [[,"tensorops.complex128":"[\"x\"]"]]
      local loaded = flat(marked, safetensors.entry("x", "F64", { 1, 2 }, 0, 16), VALUES.bytes)
      assert.same(plain({ x = tensor({ ffi.new("complex", 7, 8) }) }), plain(loaded))
    end)

    it("opens as a lone Tensor", function()
      local loaded =
        opened(safetensors.store('{"type":"tensor","data":"value"}', { value = VALUES }))
      assert.same(plain(tensor({ 7, 8 })), plain(loaded))
    end)

    it("opens as Lua's own values", function()
      local node = [[{"type":"table","named":{"a\n\"\u00e9":true},
        "numbered":{"-3":-0.0,"2":{"type":"number","data":"n"}}}]]
      local nan = array.new("float64", {}, "\0\0\0\0\0\0\xF8\x7F")
      local loaded = opened(safetensors.store(node:gsub("\n *", ""), { n = nan }))
      assert.same({ true, -math.huge }, { loaded['a\n"é'], 1 / loaded[-3] })
      assert.equal("nan", tostring(loaded[2]))
    end)

    for _, index_dtype in ipairs(array.INDEX_DTYPES) do
      local function ids(list, shape)
        return array.of(list, index_dtype, shape)
      end

      local function holds_ids(expected, x)
        assert.same({ index_dtype, expected }, { x.dtype, x:to_table() })
      end

      it("opens as a Ragged with " .. index_dtype .. " offsets", function()
        local node = '{"type":"ragged","offsets":["o"],"values":"v"}'
        local r = opened(safetensors.store(node, { o = ids({ 0, 0, 2 }), v = VALUES }))
        assert.same({ {}, { 7, 8 } }, r:to_table())
        holds_ids({ 0, 0, 2 }, r:offsets())
      end)

      it("opens as a CSR matrix with " .. index_dtype .. " ids", function()
        local node = '{"type":"sparse","format":"csr","shape":[2,3],'
          .. '"crows":"r","cols":"c","values":"v"}'
        local parts = { r = ids({ 0, 1, 2 }), c = ids({ 2, 0 }), v = VALUES }
        local s = opened(safetensors.store(node, parts))
        assert.same({ { 0, 0, 7 }, { 8, 0, 0 } }, s:to_dense():to_table())
        holds_ids({ 2, 0 }, s.cols)
      end)

      it("opens as a COO matrix with " .. index_dtype .. " ids", function()
        local node = '{"type":"sparse","format":"coo","shape":[2,3],"indices":"i","values":"v"}'
        local s = opened(safetensors.store(node, { i = ids({ 0, 1, 2, 0 }, { 2, 2 }), v = VALUES }))
        assert.same({ { 0, 0, 7 }, { 8, 0, 0 } }, s:to_dense():to_table())
        holds_ids({ { 0, 1 }, { 2, 0 } }, s.indices)
      end)

      it("opens as a Forest with " .. index_dtype .. " ids", function()
        local node = '{"type":"forest","parents":"p","children":"c"}'
        local f = opened(safetensors.store(node, { p = ids({ 1, -1, 1 }), c = ids({ 2, 0 }) }))
        assert.same({ {}, { 2, 0 }, {} }, f:children():to_table())
        holds_ids({ 1, -1, 1 }, f:parents())
      end)

      it("opens as a TreeIndex with " .. index_dtype .. " ids", function()
        local index = opened(safetensors.store('{"type":"tree_index","info":"i","vectors":"v"}', {
          i = ids({ 0, 0, 0, 0, 0, 0, 0, 0, 2, 3, 6, 1, 1, 0, 0, 9, 1, 1, 0, 0 }, { 4, 5 }),
          v = array.of({ 0, 0, 2, 3 }, "float32", { 4, 1 }),
        }))
        local items, scores = index:search(tensor({ { 10 } }, "float32"), { k = 2 })
        assert.same({ { { 8, 5 } }, { { 30, 20 } } }, { items:to_table(), scores:to_table() })
      end)

      it("opens as a Vocab with " .. index_dtype .. " offsets and no unknown token", function()
        local node = '{"type":"vocab","bytes":"b","offsets":"o","unknown":-1}'
        local parts = { b = array.new("uint8", { 3 }, "bac"), o = ids({ 0, 1, 3 }) }
        local vocab = opened(safetensors.store(node, parts))
        assert.same({ 1, 0 }, vocab:encode({ "ac", "b" }):to_table())
        assert.is_nil(vocab.unknown)
      end)
    end
  end)
end)
