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
      ["error({ code = 7 })"] = "tensorops: { code = 7 }\n",
      ["error('\\27[2J\\r')"] = "1: \\x1B[2J\\r\n",
    }) do
      local result = run({ "-e", code })
      assert.equal(1, result.status)
      assert.matches(expected, result.err, 1, true)
      assert.is_true(#result.err < 1000)
    end
  end)

  it("tells a script that lacks T how to get it", function()
    local result = run({ support.write_file(path("job.lua"), "T.arange(3)") })
    assert.matches('job.lua:1: .*local T = require%("tensorops"%)', result.err)
  end)

  it("points to show when it is asked to run a file of data", function()
    local result = run({ support.write_file(path("a.csv"), "a,b\n1,2\n") })
    assert.equal(1, result.status)
    assert.matches("a.csv:2: .*tensorops show FILE", result.err)
  end)

  it("spells out the control characters in a script's name", function()
    assert.matches("cannot open a\\x1B[2J.lua", run({ "a\27[2J.lua" }).err, 1, true)
  end)

  it("names none of its own lines, even after a tail call", function()
    local result = run({ "-e", "return error('no')" })
    assert.same({ status = 1, out = "", err = "tensorops: no\n" }, result)
  end)

  it("names a script or a file that is missing, or is a folder", function()
    os.execute("mkdir " .. support.shell_quote(path("folder.csv")))
    for _, name in ipairs({ path("absent.csv"), path("folder.csv") }) do
      local commands = { { name }, { "show", name }, { "convert", name, path("a.npz") } }
      for _, arguments in ipairs(commands) do
        local result = run(arguments)
        assert.equal(1, result.status)
        assert.matches(name:match("[^/]*$"), result.err, 1, true)
      end
    end
  end)

  describe("whose output cannot be written", function()
    -- Gives what the command reported, and then its status.
    local function ending(before, arguments, after)
      local line = "exec 3>&1; { %s echo 1 | bin/tensorops %s 2>&3; echo $? >&3; } %s"
      local pipe = assert(io.popen(line:format(before, arguments, after)))
      local report = pipe:read("*a")
      pipe:close()
      return report
    end

    for how, before in pairs({ heeded = "", ignored = "trap '' PIPE;" }) do
      it("ends quietly at a closed pipe, if its parent " .. how .. " those", function()
        local file, gate = support.shell_quote(path("a.npy")), support.shell_quote(path("gate"))
        T.save(path("a.npy"), T.arange(3))
        os.execute("mkfifo " .. gate)
        -- The command starts only once the reader has gone.
        local wait, close =
          ("read -r _ <%s;"):format(gate), ("| { exec <&-; echo >%s; }"):format(gate)
        for _, arguments in ipairs({
          "-e 'while true do print(1) end'",
          "show " .. file,
          "convert --to npy " .. file .. " -",
          "info",
          "",
        }) do
          assert.equal("141\n", ending(before .. wait, arguments, close))
        end
      end)
    end

    it("fails on a full disk", function()
      for _, arguments in ipairs({ "-e 'print(1)'", "-e 'print((1 .. 2):rep(1e5))'", "info" }) do
        assert.matches("^tensorops: cannot write .*\n1\n$", ending("", arguments, ">/dev/full"))
      end
    end)
  end)

  it("answers wrong usage with the usage and status 2", function()
    for _, arguments in ipairs({ { "--fast" }, { "inof" }, { "-e" }, { "info", "more" } }) do
      local result = run(arguments)
      assert.same({ 2, "" }, { result.status, result.out })
      assert.matches("usage: tensorops", result.err, 1, true)
      assert.matches(arguments[1], result.err:match("[^\n]*"), 1, true)
    end
  end)

  it("prints its help and its version", function()
    local help = run({ "--help" })
    assert.same({ 0, "" }, { help.status, help.err })
    assert.matches("^usage: tensorops", help.out)
    assert.same(help, run({ "convert", "a.csv", "--help" }))
    local version = "tensorops " .. T.version .. "\n"
    assert.same({ status = 0, out = version, err = "" }, run({ "--version" }))
  end)

  it("lists each device under info, or why there is no GPU", function()
    local result = run({ "info" })
    assert.equal(0, result.status)
    assert.matches("\nthreads +%d+\n", result.out)
    assert.matches("^tensorops +" .. T.version .. "\nLua +LuaJIT", result.out)
    for _, device in ipairs(T.devices()) do
      assert.matches("\n" .. device .. " +%S", result.out)
    end
    assert.equal(#T.devices() == 1, result.out:find("\ncuda +not available: %S") ~= nil)
  end)
end)
