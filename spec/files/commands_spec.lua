local T = require("tensorops")
local run = require("spec.support.command")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local ATTACK = "\27]0;title\7\r\u{9B}2J\u{202E}"

local function fails(status, arguments, ...)
  local result = run(arguments)
  assert.same({ status, "" }, { result.status, result.out })
  for _, word in ipairs({ ... }) do
    assert.matches(word, result.err:match("[^\n]*"), 1, true)
  end
  return result.err
end

local function check_inert(text)
  assert.is_nil((text:gsub("\n", ""):find("[%c\x80-\xFF]")), text)
end

describe("tensorops show", function()
  local path = support.temp_folder()

  local function saved(name, value)
    T.save(path(name), value)
    return path(name)
  end

  it("prints a value as tostring does", function()
    local x = T.tensor({ { 1, 2 }, { 3, 4 } }, "int16")
    assert.equal(tostring(x) .. "\n", succeeds({ "show", saved("x.npy.gz", x) }))
  end)

  it("prints each entry of nested tables under its keys", function()
    local file = saved("x.safetensors", { n = { 0.5, {} }, ["a b"] = "t", x = T.arange(2) })
    local expected = '["a b"]: "t"\nn[1]: 0.5\nn[2]: {}\nx: Tensor int64 [2] on cpu\n  [0 1]\n'
    assert.equal(expected, succeeds({ "show", file }))
    assert.equal("0.5\n", succeeds({ "show", "--pick", "n", file, "--pick=1" }))
    fails(1, { "show", file, "--pick", "y" }, '"y"', '{"a b", "n", "x"}')
    fails(1, { "show", file, "--pick", "x", "--pick", "1" }, "needs a table")
  end)

  it("takes all after -- as paths", function()
    assert.equal("5\n", succeeds({ "show", "--pick=n", "--", saved("x.safetensors", { n = 5 }) }))
    fails(1, { "show", "--", "--absent.npy" }, "--absent.npy")
  end)

  it("gives a large table a line an entry, and cuts a huge one", function()
    local value = {}
    for i = 1, 1005 do
      value[i] = T.arange(2)
    end
    local out = succeeds({ "show", saved("x.safetensors", value) })
    assert.matches("\n%[1000%]: Tensor int64 %[2%] on cpu\n%.%.%. and 5 more\n$", out)
  end)

  it("keeps a table's columns in order, and passes on options", function()
    local file = support.write_file(path("x.dat"), "1::2\n")
    local options = { "--load", "separator=::", "--load", 'header={"z", "a"}' }
    assert.matches("^z: .*%[1%]\na: ", succeeds({ "show", file, "--from", "csv", unpack(options) }))
  end)

  it("lets no text of a file or a name act on the terminal", function()
    local value = { [ATTACK] = { ATTACK, T.strings({ ATTACK }), T.vocab({ ATTACK }) } }
    local file = saved(ATTACK .. ".safetensors", value)
    local out = succeeds({ "show", file })
    assert.matches([[\x1B]0;title]], out, 1, true)
    check_inert(out)
    check_inert(fails(1, { "show", file, "--pick", ATTACK .. "?" }))
    check_inert(fails(1, { "show", file, "--load", ATTACK .. "=1" }))
    check_inert(fails(1, { "show", file, "--from", ATTACK }))
    check_inert(fails(2, { "show", file, "--" .. ATTACK }))
    check_inert(fails(1, { "show", support.write_file(file, "\2\0\0\0\0\0\0\0\27c") }))
  end)
end)

describe("tensorops convert", function()
  local path = support.temp_folder()

  it("goes by the extensions, and keeps the order of columns", function()
    local file = support.write_file(path("a.csv"), "z,a\n1,x\n")
    assert.equal("", succeeds({ "convert", file, path("b.jsonl.zst") }))
    succeeds({ "convert", path("b.jsonl.zst"), path("c.tsv") })
    assert.equal("z\ta\n1\tx\n", support.read_file(path("c.tsv")))
  end)

  it("takes options as people type them", function()
    local file = support.write_file(path("a.dat"), "title\n007\t-999.0\t1\n010\t2.5\t2\n")
    local command = { "convert", file, "-", "--from", "csv", "--to", "jsonl" }
    -- stylua: ignore
    for _, option in ipairs({
      "skip=1", "separator=\\t", "header={zip, x, y}", "columns={zip, x}", "dtypes={zip=string}",
      "missing=-999.0",
    }) do
      command[#command + 1] = "--load=" .. option
    end
    assert.equal('{"zip":"007","x":null}\n{"zip":"010","x":2.5}\n', succeeds(command))
  end)

  it("carries a matrix through every format that holds one", function()
    local names = { "a.npz", "b.mtx", "c.safetensors", "d.npz" }
    T.save(path(names[1]), T.tensor({ { 0, 0.1 }, { -3, 0 } }):to_csr())
    for i = 2, #names do
      succeeds({ "convert", path(names[i - 1]), path(names[i]) })
    end
    assert.same({ { 0, 0.1 }, { -3, 0 } }, T.load(path("d.npz")):to_dense():to_table())
  end)

  it("works in a pipe, with options and a pick", function()
    local file = support.write_file(path("in"), "a,b\n1,x\n")
    local flags = { "convert", "-", "-", "--from", "csv", "--to", "lines", "--pick", "b" }
    assert.equal("x\n", succeeds({ input = file, unpack(flags) }))
    flags = { "--save", "header=false", "--save", 'separator="\\t"', "--to=csv", "--from=csv" }
    assert.equal("1\tx\n", succeeds({ "convert", file, "-", unpack(flags) }))
  end)

  it("names the flag that a file without a format needs, before it reads", function()
    fails(1, { "convert", path("absent.npy"), path("b.txt") }, "b.txt", "--to", '"npz"')
    fails(1, { "convert", path("a.txt"), path("b.npy") }, "a.txt", "--from")
    fails(1, { "convert", path("absent.npy"), "-", "--to", "npzz" }, 'did you mean "npz"')
  end)

  it("leaves the old file when the format cannot hold the value", function()
    local old = support.write_file(path("b.npy"), "old")
    fails(1, { "convert", support.write_file(path("a.ptb"), "(A b)"), old }, "npy holds")
    assert.equal("old", support.read_file(old))
  end)

  it("answers wrong usage with status 2", function()
    fails(2, { "convert", "a.npy" }, "IN and OUT")
    fails(2, { "show" }, "FILE")
    fails(2, { "show", "a.npy", "--to", "csv" }, "--to")
    fails(2, { "show", "a.npy", "--form", "csv" }, "did you mean")
    fails(2, { "show", "a.npy", "--pick" }, "needs a value")
    fails(2, { "show", "a.npy", "--load", "raw" }, "NAME=VALUE")
    fails(2, { "show", "a.npy", "--load", "header={a" }, '"{a"')
    assert.matches("^usage:", succeeds({ "convert", "--help" }))
  end)
end)
