local T = require("tensorops")
local run = require("spec.support.command")
local support = require("spec.support")

describe("the tensorops command", function()
  local path = support.temp_folder()

  it("runs code with T ready", function()
    local result = run({ "-e", "print(T.arange(5)[4], ...)", "a", "b" })
    assert.same({ status = 0, out = "4\ta\tb\n", err = "" }, result)
  end)

  it("gives a script its arguments untouched, flags too", function()
    local script = support.write_file(path("it's a job.lua"), "print(arg[0], #arg, ...)")
    local result = run({ script, "--help", "two words", "$HOME", "" })
    assert.same(
      { status = 0, out = script .. "\t4\t--help\ttwo words\t$HOME\t\n", err = "" },
      result
    )
  end)

  it("reads a script from standard input", function()
    local script = support.write_file(path("job"), "print(#require('tensorops').zeros(3), ...)")
    assert.equal("3\tx\n", run({ "-", "x", input = script }).out)
  end)

  it("ends with a script's own status", function()
    assert.equal(7, run({ "-e", "os.exit(7)" }).status)
  end)

  it("shows an error by the user's lines alone", function()
    local script = support.write_file(
      path("job.lua"),
      [[local T = require("tensorops")
        local function prepare(batch)
          batch:pad({ length = 1 })
        end
        prepare(T.ragged({ { 1, 2 } }))]]
    )
    local result = run({ script })
    assert.equal(1, result.status)
    local message, callers = result.err:match("^(.-)\n(.*)$")
    assert.matches("^tensorops: .*job%.lua:3: pad: sequence 0 has 2 steps", message)
    assert.matches("^  from [^\n]*job%.lua:5\n$", callers)
  end)

  it("reports bad syntax, runaway recursion and errors that are not text", function()
    for code, expected in pairs({
      ["x = = 1"] = "(command line):1:",
      ["local function f() return 1 + f() end f()"] = "stack overflow",
      ["error({})"] = "table",
    }) do
      local result = run({ "-e", code })
      assert.equal(1, result.status)
      assert.matches(expected, result.err, 1, true)
      assert.is_true(#result.err < 1000)
    end
  end)

  it("names a missing script", function()
    local result = run({ path("absent.lua") })
    assert.equal(1, result.status)
    assert.matches("absent.lua", result.err, 1, true)
  end)

  it("answers wrong usage with the usage and status 2", function()
    for _, arguments in ipairs({ {}, { "--fast" }, { "inof" }, { "-e" }, { "info", "more" } }) do
      local result = run(arguments)
      assert.same({ 2, "" }, { result.status, result.out })
      assert.matches("usage: tensorops", result.err, 1, true)
      assert.matches(arguments[1] or "script", result.err:match("[^\n]*"), 1, true)
    end
  end)

  it("prints its help and its version", function()
    local help = run({ "--help" })
    assert.same({ 0, "" }, { help.status, help.err })
    assert.matches("^usage: tensorops", help.out)
    local version = "tensorops " .. T.version .. "\n"
    assert.same({ status = 0, out = version, err = "" }, run({ "--version" }))
  end)

  it("lists each device under info, or why there is no GPU", function()
    local result = run({ "info" })
    assert.equal(0, result.status)
    assert.matches("\nthreads +%d+\n", result.out)
    for _, device in ipairs(T.devices()) do
      assert.matches("\n" .. device .. " +%S", result.out)
    end
    assert.equal(#T.devices() == 1, result.out:find("\ncuda +not available: %S") ~= nil)
  end)
end)
