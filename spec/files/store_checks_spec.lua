local T = require("tensorops")
local array = require("spec.support.array")
local safetensors = require("spec.support.safetensors")
local support = require("spec.support")

local function ids(list, shape)
  return array.of(list, "int32", shape)
end

local function text(bytes)
  return array.new("uint8", { #bytes }, bytes)
end

local TWO = array.of({ 7, 8 }, "float64")

-- Each gives the bytes of a store that holds one value.

local function ragged(offsets)
  local node = '{"type":"ragged","offsets":["o"],"values":"v"}'
  return safetensors.store(node, { o = offsets, v = TWO })
end

local function csr(crows, cols, shape)
  local node = '{"type":"sparse","format":"csr","shape":%s,"crows":"r","cols":"c","values":"v"}'
  return safetensors.store(node:format(shape or "[2,3]"), { r = crows, c = cols, v = TWO })
end

local function coo(indices)
  local node = '{"type":"sparse","format":"coo","shape":[3],"indices":"i","values":"v"}'
  return safetensors.store(node, { i = ids(indices, { 1, #indices }), v = TWO })
end

-- A table of three rows, with one child column.
local function tree_index(info, vectors)
  local node = '{"type":"tree_index","info":"i","vectors":"v"}'
  vectors = vectors or { 0, 1, 2 }
  local tensors = { i = ids(info, { 3, 4 }), v = array.of(vectors, "float64", { #vectors, 1 }) }
  return safetensors.store(node, tensors)
end
local ONE_LEAF = { 0, 0, 0, 0, 0, 0, 0, 2, 1, 1, 1, 0 }

local function forest(parents, children)
  local node = '{"type":"forest","parents":"p","children":"c"}'
  return safetensors.store(node, { p = ids(parents), c = ids(children) })
end

local function strings(offsets, bytes)
  local node = '{"type":"strings","offsets":"o","bytes":"b"}'
  return safetensors.store(node, { o = array.of(offsets, "int64"), b = text(bytes) })
end

local function vocab(bytes, unknown)
  local node = '{"type":"vocab","unknown":' .. unknown .. ',"offsets":"o","bytes":"b"}'
  return safetensors.store(node, { o = ids({ 0, 1, 2 }), b = text(bytes) })
end

local X = '{"type":"tensor","data":"x"}'

local FAULTS = {
  ["offsets that fall"] = { ragged(ids({ 0, 3, 2 })), "offsets", "fall" },
  ["offsets past the values"] = { ragged(ids({ 0, 1, 3 })), "offsets", 3 },
  ["offsets that start late"] = { ragged(ids({ 1, 2 })), "start at 0" },
  ["no offsets"] = { ragged(ids({})), "empty" },
  ["offsets that are fractions"] = { ragged(array.of({ 0, 0.5, 2 }, "float32")), 0.5 },
  ["no levels"] = { safetensors.store('{"type":"ragged","offsets":[]}'), "level" },
  ["a column past the shape"] = { csr(ids({ 0, 1, 2 }), ids({ 0, 3 })), "out of range", 3 },
  ["a negative column"] = { csr(ids({ 0, 1, 2 }), ids({ -1, 0 })), "out of range", -1 },
  ["a column twice"] = { csr(ids({ 0, 2, 2 }), ids({ 1, 1 })), "2 times" },
  ["rows past the entries"] = { csr(ids({ 0, 1, 9 }), ids({ 0, 1 })), "crows", 9 },
  ["too few rows"] = { csr(ids({ 0, 2 }), ids({ 0, 1 })), "crows", "[3]" },
  ["rows only claimed"] = { csr(ids({ 0, 2 }), ids({ 0, 1 }), "[99999999999,3]"), "crows" },
  ["too few columns"] = { csr(ids({ 0, 1, 1 }), ids({ 0 })), "values" },
  ["an index past the shape"] = { coo({ 0, 3 }), "out of range", 3 },
  ["an index twice"] = { coo({ 1, 1 }), "2 times" },
  ["a cycle"] = { forest({ 1, 0 }, { 0, 1 }), "cycle" },
  ["a parent that is no node"] = { forest({ -1, 2 }, { 1 }), "node 1", "out of range" },
  ["a child that is no node"] = { forest({ -1, 0 }, { 2 }), "node 2", "out of range" },
  ["a child twice"] = { forest({ -1, 0, 0 }, { 1, 1 }), "node 1 twice" },
  ["a child left out"] = { forest({ -1, 0, 0 }, { 1 }), "node 2", "leaves it out" },
  ["a root as a child"] = { forest({ -1, 0 }, { 0, 1 }), "node 0 is a root" },
  ["an index with a cycle"] = { tree_index({ 0, 0, 0, 0, 0, 0, 2, 2, 0, 0, 1, 1 }), "cycle" },
  ["an index with a stray id"] = { tree_index({ 0, 0, 0, 0, 0, 0, 0, 7, 1, 1, 1, 0 }), 7 },
  ["an index with too few vectors"] = { tree_index(ONE_LEAF, { 0, 1 }), "vectors", "[2, 1]" },
  ["an index with NaN"] = { tree_index(ONE_LEAF, { 0, 1, 0 / 0 }), "NaN" },
  ["text past its bytes"] = { strings({ 0, 5 }, "ab"), "offsets", 5 },
  ["a cut inside a character"] = { strings({ 0, 1, 2 }, "é"), "string 0", "UTF-8" },
  ["a word twice"] = { vocab("aa", -1), '"a"' },
  ["an unknown token that is no word"] = { vocab("ab", 2), "unknown", 2 },
  ["a missing tensor"] = { safetensors.store('{"type":"table","named":{"a":' .. X .. "}}"), '"a"' },
  ["a tensor used twice"] = { safetensors.store(("[%s,%s]"):format(X, X), { x = TWO }), "twice" },
  ["a tensor left over"] = { safetensors.store("1", { x = TWO }), '"x"', "raw = true" },
  ["a later type"] = { safetensors.store('{"type":"hologram"}'), '"hologram"', "upgrade" },
  ["null"] = { safetensors.store("[null]"), "null" },
  ["a key spelt two ways"] = { safetensors.store('{"type":"table","numbered":{"01":1}}'), '"01"' },
  ["deep tables"] = { safetensors.store(("["):rep(101) .. ("]"):rep(101)), "limit of 100" },
  ["endless brackets"] = { safetensors.store(("["):rep(100000)), "JSON" },
  ["a version that is no number"] = { safetensors.store("1", {}, "one"), '"one"' },
}

describe("a store from another writer", function()
  local path = support.temp_folder()

  support.each_device(function(device)
    local function load(bytes)
      return T.load(support.write_file(path("x.safetensors"), bytes), { device = device })
    end

    it("loads as docs/store.md says", function()
      assert.same({ { 7 }, {}, { 8 } }, load(ragged(ids({ 0, 1, 1, 2 }))):to_table())
      assert.same({ { 2, 1 }, {}, {} }, load(forest({ -1, 0, 0 }, { 2, 1 })):children():to_table())
      assert.same({ "é", "" }, load(strings({ 0, 2, 2 }, "é")):to_table())
      assert.same({ { 0 }, { 1 }, { 2 } }, load(tree_index(ONE_LEAF)).vectors:to_table())
      assert.equal("b", load(vocab("ab", 1)).unknown)
      assert.same({ 7, 8 }, load(safetensors.store(nil, { x = TWO })).x:to_table())
    end)

    it("may have fields that a later release adds", function()
      local node = '{"type":"table","hint":[1],"named":{"a":{"type":"tensor","data":"x","hint":2}}}'
      assert.same({ 7, 8 }, load(safetensors.store(node, { x = TWO })).a:to_table())
    end)

    it("has its entries sorted, and its ids given one width", function()
      assert.same({ 8, 7 }, load(coo({ 2, 0 })).values:to_table())
      local s = load(csr(ids({ 0, 2, 2 }), ids({ 2, 0 })))
      assert.same({ { 0, 2 }, { 8, 7 } }, { s.cols:to_table(), s.values:to_table() })
      s = load(csr(array.of({ 0, 2, 2 }, "int64"), ids({ 0, 2 })))
      assert.same({ "int32", "int32" }, { s.crows.dtype, s.cols.dtype })
      s = load(csr(ids({ 0, 2, 2 }), ids({ 0, 2 }), "[2,9999999999]"))
      assert.same({ "int64", "int64" }, { s.crows.dtype, s.cols.dtype })
    end)

    for fault, case in pairs(FAULTS) do
      it("is refused for " .. fault, function()
        local file = support.write_file(path("x.safetensors"), case[1])
        assert.refuses(function()
          T.load(file, { device = device })
        end, "x.safetensors: ", unpack(case, 2))
      end)
    end
  end)
end)
