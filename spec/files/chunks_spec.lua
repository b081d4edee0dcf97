local T = require("tensorops")
local command = require("spec.support.command")
local memory = require("spec.support.memory")
local plain = require("spec.support.tables").plain
local support = require("spec.support")

describe("T.chunks", function()
  local path = support.temp_folder()

  for name, form in pairs({
    ["t.csv"] = { head = "n,x\n", row = "%s,%s\n" },
    ["t.jsonl"] = { head = "\n", row = '{"n":%s,"x":%s}\n' },
  }) do
    local function write(rows)
      return support.write_file(path(name), form.head .. rows)
    end

    support.each_device(function(device)
      it("gives so many rows of " .. name .. " at a time, all of one type", function()
        local file = write(form.row:rep(3):format(1, 4, 2, 5, 3, 6.5))
        local chunks = {}
        for chunk, names in T.chunks(file, { rows = 2, device = device }) do
          assert.equal(device, chunk.x.device)
          chunks[#chunks + 1] = plain(chunk, names)
        end
        assert.same({
          { { "n", "int64", { 1, 2 } }, { "x", "float64", { 4, 5 } } },
          { { "n", "int64", { 3 } }, { "x", "float64", { 6.5 } } },
        }, chunks)
      end)
    end)

    it("gives no empty chunk of " .. name, function()
      assert.is_nil(T.chunks(write(""))())
      local next_chunk = T.chunks(write(form.row:format(1, 2)), { rows = 1 })
      assert.equal(1, #next_chunk().n)
      assert.same({}, { next_chunk(), (next_chunk()) })
    end)

    it("names dtypes for a late fraction in " .. name .. ", and then stays failed", function()
      local file = write(form.row:format(1, 2):rep(12000) .. form.row:format(1, 2.5))
      local next_chunk = T.chunks(file, { rows = 12000 })
      assert.equal("int64", next_chunk().x.dtype)
      assert.refuses(function()
        next_chunk()
      end, name .. ":12002:", "2.5", 'dtypes = { ["x"] = "float64" }')
      assert.refuses(function()
        next_chunk()
      end, "an earlier chunk failed")
    end)
  end

  it("holds about one chunk", function()
    local file = support.write_file(path("t.csv"), "a,b\n" .. ("1,2\n"):rep(3e6))
    local script = [[
      local rows, most = 0, 0
      for chunk in T.chunks(%q, { rows = 2e5 }) do
        rows, most = rows + #chunk.a, math.max(most, T.memory("cpu").used)
      end
      print(rows, most)]]
    local rows, most = command({ "-e", script:format(file) }).out:match("(%d+)%s+(%d+)")
    local chunk_bytes = 2e5 * 16
    assert.equal(3e6, tonumber(rows))
    assert.is_true(tonumber(most) < 2.5 * chunk_bytes, most)
  end)

  it("releases everything when a loop is left early", function()
    local file, used = support.write_file(path("t.csv"), "a\n1\n2\n"), memory.settled()
    assert.equal(1, T.chunks(file, { rows = 1 })().a[0])
    assert.equal(used, memory.settled())
  end)

  it("reads compressed standard input", function()
    T.save(path("t.tsv.gz"), { a = T.arange(5) })
    local script = 'for c in T.chunks("-", { format = "tsv", rows = 2 }) do print(c.a[0]) end'
    assert.equal("0\n2\n4\n", command({ "-e", script, input = path("t.tsv.gz") }).out)
  end)

  it("refuses a format without rows, and chunks of no rows", function()
    assert.refuses(function()
      T.chunks(path("x.npy"))
    end, "npy", "csv")
    assert.refuses(function()
      T.chunks(path("x.csv"), { rows = 0 })
    end, "rows", 0)
  end)
end)
