local T = require("tensorops")
local array = require("spec.support.array")
local plain = require("spec.support.plain")
local run = require("spec.support.command")
local safetensors = require("spec.support.safetensors")
local samples = require("spec.support.samples")
local support = require("spec.support")

local function nested(depth)
  local value = {}
  for _ = 2, depth do
    value = { inner = value }
  end
  return value
end

-- What spec/files/version_1.safetensors holds. Neither may ever change.
local function version_1()
  return {
    tensor = T.tensor({ { 1, -2 }, { 3, 4 } }, "int16"),
    halves = T.tensor({ 0.5, -3 }, "bfloat16"),
    complex = T.tensor({ 2i, 1 }, "complex128"),
    ragged = T.ragged({ { { 1 }, { 2, 3 } }, {} }, { levels = 2, dtype = "float32" }),
    csr = T.tensor({ { { 0, 5 }, { 6, 0 } }, { { 0, 0 }, { 0, 7 } } }):to_csr(),
    coo = T.sparse.coo({ { 0, 2 ^ 39 } }, { { 1, 2 }, { 0, 4 } }, { 2 ^ 40, 2 }),
    forest = T.tree.from_edges({ { 3, 2 }, { 3, 0 } }),
    strings = T.strings({ "", "naïve" }),
    vocab = T.vocab({ "b", "a", "b" }, { specials = { "<pad>" }, unknown = "<unk>" }),
    list = { 1, -2.5, math.huge, 9007199254740993LL, 3i, "text", "\xFF", false, {} },
    mixed = { [0] = T.tensor(7), ["0"] = T.tensor(8) },
  }
end

describe("the store", function()
  local path = support.temp_folder()

  local function copied(value, device)
    T.save(path("x.safetensors"), value)
    return T.load(path("x.safetensors"), { device = device })
  end

  local function keeps(value)
    assert.same(plain(value), plain(copied(value)))
  end

  support.each_device(function(device, tensor)
    -- Saves from the device, and loads both there and on the CPU.
    local function keeps_anywhere(value)
      for _, target in ipairs(device == "cpu" and { device } or { device, "cpu" }) do
        local loaded = copied(value, target)
        assert.equal(target, loaded.device)
        assert.same(plain(value), plain(loaded))
      end
    end

    it("keeps every bit of a Tensor of every dtype and shape", function()
      local random = support.random(1)
      local shapes = { {}, { 0 }, { 3, 0, 2 }, { 20001 }, { 2, 1, 2, 1, 2, 1, 2, 3 } }
      for _, dtype in ipairs(array.DTYPES) do
        for _, shape in ipairs(shapes) do
          keeps_anywhere(array.to_misaligned(array.random(random, dtype, shape), device))
        end
      end
    end)

    it("keeps a Ragged, with its levels and the width of its offsets", function()
      local random = support.random(2)
      for _, index_dtype in ipairs(array.INDEX_DTYPES) do
        local inner = samples.lengths.gappy(random, 50)
        local steps = array.random(random, "float16", { array.sum(inner), 3 })
        local values, options = array.to_tensor(steps, device), { index_dtype = index_dtype }
        local r = T.ragged.from_lengths(values, { { 0, 15, 35 }, inner }, options)
        for _, part in ipairs({ r, r[2], r:rows(2, 3), r:rows(0, 0) }) do
          keeps_anywhere(part)
        end
      end
    end)

    it("keeps a Sparse: COO, hybrid, CSR and batched", function()
      local random = support.random(3)
      for _, dtype in ipairs(array.DTYPE_OF_EACH_SIZE) do
        local cells = samples.mostly_zero(random, dtype, { 3, 4, 5 }, function(position)
          return position < 20 and 0 or 0.3
        end)
        local x = array.to_tensor(cells, device)
        local options = { index_dtype = random:pick(array.INDEX_DTYPES) }
        keeps_anywhere(x:to_coo(3, options))
        keeps_anywhere(x:to_coo(2, options))
        for _, matrix in ipairs({ x, x[0], x[1], x:rows(0, 0), x[1]:rows(0, 0) }) do
          keeps_anywhere(matrix:to_csr(options))
        end
      end
    end)

    it("keeps stored zeros, and a shape larger than memory", function()
      local ids = tensor({ { 0, 1 }, { 2 ^ 39, 5 } }, "int64")
      keeps_anywhere(T.sparse.coo(ids, tensor({ 0, 1 }), { 2 ^ 40, 2 ^ 40 }))
      keeps_anywhere(T.sparse.coo(ids, tensor({ 0, 1 }), { 2, 2 ^ 40 }):to_csr())
    end)

    it("keeps a Forest, with the order of its children", function()
      local random = support.random(4)
      for _, name in ipairs({ "bushy", "star", "chain" }) do
        local parents = samples.renumbered(random, samples.parents[name](random, 300))
        local edges = {}
        for _, node in ipairs(random:permutation(#parents)) do
          edges[#edges + 1] = parents[node + 1] >= 0 and { parents[node + 1], node } or nil
        end
        local options = { nodes = #parents, index_dtype = random:pick(array.INDEX_DTYPES) }
        keeps_anywhere(T.tree.from_edges(tensor(edges, "int32"), options))
      end
      keeps_anywhere(T.tree.from_parents(tensor({ -1, -1 }, "int32")))
      keeps_anywhere(T.tree.from_parents(tensor({}, "int32")))
    end)

    it("keeps a TreeIndex", function()
      for _, items in ipairs({ 0, 1, 7 }) do
        local vectors = T.randn({ items, 3 }, { seed = 5, dtype = "float32", device = device })
        keeps_anywhere(T.tdm.build(vectors, { branching = 3 }))
      end
    end)

    it("refuses a TreeIndex whose vectors have been given a NaN, as a load would", function()
      local index = T.tdm.build(tensor({ { 1 }, { 2 } }, "float32"))
      index.vectors[1] = 0 / 0
      assert.refuses(function()
        T.save(path("index.safetensors"), index)
      end, "vectors", "NaN")
    end)

    it("keeps a table whose values are on several devices", function()
      local value = { { tensor({ 1, 2 }), T.tensor({ 3 }) }, words = T.strings({ "a" }) }
      local loaded = copied(value, device)
      assert.same(plain(value), plain(loaded))
      assert.same({ device, device }, { loaded[1][1].device, loaded[1][2].device })
      assert.equal(device, copied({ flat = T.tensor({ 3 }) }, device).flat.device)
    end)

    it("hands out a loaded structure's ids read-only", function()
      local loaded = copied(version_1(), device)
      local matrix = copied(T.sparse.eye(2), device)
      for _, ids in ipairs({
        loaded.ragged:offsets(1),
        loaded.csr.cols,
        loaded.coo.indices,
        loaded.forest:children().values,
        matrix.crows,
        matrix.cols,
      }) do
        assert.refuses(function()
          ids:assign(1000)
        end, "read-only")
      end
    end)

    it("opens a file of version 1", function()
      local loaded = T.load("spec/files/version_1.safetensors", { device = device })
      assert.same(plain(version_1()), plain(loaded))
    end)
  end)

  it("keeps Strings and a Vocab", function()
    keeps(T.strings({}))
    keeps(T.strings({ "", "a\0b", "日本語🌳\n" }))
    keeps(T.vocab({}))
    keeps(T.vocab({ "b", "c", "c" }))
    local vocab = copied(T.vocab({ "b", "c", "c" }, { specials = { "" }, unknown = "?" }))
    assert.same({ 2, 3, 1 }, vocab:encode({ "c", "b", "new" }):to_table())
  end)

  it("keeps every bit of Lua's own values, alone or in a table", function()
    -- stylua: ignore
    local values = {
      true, false, 0, -1 / math.huge, 0.1, -2 ^ 53, 2 ^ 53 + 2, 1e308, 5e-324, 0 / 0, -math.huge,
      -9223372036854775807LL, 5LL, 2i, "", "\0\"\\\n", "\xC3", ("long"):rep(20000), {},
    }
    keeps(values)
    for _, value in ipairs(values) do
      keeps(value)
    end
  end)

  it("keeps keys apart, however alike the names of their tensors would be", function()
    local keys = { 1, "1", 0, -2 ^ 53, "", "value", "a.b", "a.b~1", "type", "__metadata__", "é\n" }
    local value = { a = { b = T.tensor(-1) } }
    for i, key in ipairs(keys) do
      value[key] = T.tensor(i)
      keeps({ [key] = value[key] })
    end
    keeps(value)
  end)

  it("keeps a value that is met twice, and tables to the limit of their depth", function()
    local shared = { T.tensor({ 1 }) }
    keeps({ shared, shared, shared[1] })
    keeps(nested(100))
  end)

  it("misses no key, wherever the JIT compiler starts its traces #slow", function()
    local result = run({
      "-e",
      [[local function nested(depth) return depth > 0 and { inner = nested(depth - 1) } or {} end
        local values = { nested(90), { 1, 2, "a", {} }, { a = 1, [0] = 2 }, { [true] = 1 }, {} }
        local too_deep, options = nested(2000), { format = "safetensors" }
        for round = 1, 150 do
          jit.flush()
          jit.opt.start("hotloop=" .. round % 56 + 1, "hotexit=" .. round % 10 + 1)
          for _ = 1, round % 40 do
            pcall(T.save, "/dev/null", values[math.random(#values)], options)
          end
          local _, message = pcall(T.save, "/dev/null", too_deep, options)
          assert(message:find("value.inner.inner", 1, true), message)
        end]],
    })
    assert.same({ 0, "" }, { result.status, result.err })
  end)

  it("names each tensor by the keys that lead to it, for other programs", function()
    local value = { net = { T.tensor({ 1 }) }, batch = T.ragged({ { 2 }, {} }), note = "x" }
    T.save(path("x.safetensors"), value)
    assert.same(
      plain({
        ["net.1"] = value.net[1],
        ["batch.offsets.0"] = T.tensor({ 0, 1, 1 }, "int32"),
        ["batch.values"] = T.tensor({ 2 }),
      }),
      plain(T.load(path("x.safetensors"), { raw = true }))
    )
  end)

  it("writes a table of tensors with only its version beside them", function()
    T.save(path("x.safetensors"), { a = T.tensor({ 1 }, "uint8"), b = T.tensor({ 2 }, "int16") })
    local header = table.concat({
      '{"__metadata__":{"tensorops.version":"1"}',
      safetensors.entry("b", "I16", { 1 }, 0, 2),
      safetensors.entry("a", "U8", { 1 }, 2, 3) .. "}",
    }, ",")
    local expected = safetensors.file(header .. (" "):rep(-#header % 8), "\2\0\1")
    assert.equal(expected, support.read_file(path("x.safetensors")))
  end)

  it("refuses a newer version by name, before it reads the data", function()
    for _, node in ipairs({ '{"type":"tensor","data":"x"}', false }) do
      local bytes = safetensors.store(node, { x = array.of({ 5 }, "int32") }, 2)
      local file = support.write_file(path("x.safetensors"), bytes)
      assert.same({ 5 }, T.load(file, { raw = true }).x:to_table())
      support.write_file(file, bytes:sub(1, -2))
      assert.refuses(function()
        T.load(file)
      end, "version 2", "up to version 1", T.version)
    end
  end)

  it("refuses to save what it could not give back, and leaves the old file", function()
    local loop, freed, vast = {}, T.tensor({ 1 }), {}
    loop.again = { loop }
    freed:free()
    for _ = 1, 60 do
      vast = { vast, vast }
    end
    local file = support.write_file(path("x.safetensors"), "old")
    for _, case in ipairs({
      { { a = { print } }, "value.a[1]", "function" },
      { loop, "value.again[1]", "itself" },
      { { [1.5] = 1 }, "key 1.5" },
      { { [true] = 1 }, "key true" },
      { { ["\xFF"] = 1 }, "UTF-8" },
      { { ["a\0"] = 1 }, "zero byte" },
      { { x = freed }, "value.x", "freed" },
      { nested(101), "limit of 100" },
      { nested(50000), "limit of 100" },
      { vast, "limit of 5000000" },
    }) do
      assert.refuses(function()
        T.save(file, case[1])
      end, unpack(case, 2))
    end
    assert.refuses(function()
      T.save(file)
    end, "nil")
    assert.equal("old", support.read_file(file))
  end)
end)
