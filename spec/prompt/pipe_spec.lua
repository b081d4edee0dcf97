local run = require("spec.support.command")
local support = require("spec.support")

describe("the prompt on a pipe", function()
  local path = support.temp_folder()

  local function session(...)
    return run({ input = support.write_file(path("input"), table.concat({ ... }, "\n")) })
  end

  local function printed(...)
    local result = session(...)
    assert.same({ 0, "" }, { result.status, result.err })
    return result.out
  end

  it("prints values alone, and keeps the first in _", function()
    assert.equal("", printed())
    assert.equal('6\t"a"\tnil\n7\n7\n', printed("2 * 3, 'a', nil", "_ + 1", "x = 1", "_"))
  end)

  it("prints nothing after a semicolon, or for a call without results", function()
    assert.equal("5\n", printed("2 + 3; -- quiet", "T.synchronize()", "-- note", "", "_"))
  end)

  it("joins the lines of a statement", function()
    local lines = { "1 +", "2", "s = [[", "end]] --[[", "(]]", "s", "'a\\", "b'", "x =", "4", "x" }
    assert.equal('3\n"end"\n"a\\nb"\n4\n', printed(unpack(lines)))
  end)

  it("reads a file as Windows saves it", function()
    assert.equal('1\n"a\\nb"\n', printed("\239\187\1911\r", "[[a\r", "b]]\r", ""))
  end)

  it("counts lines that end in CR, and passes over a #! line", function()
    local result = session("#!/usr/bin/env tensorops\r1\r\r2", "\r", "error('no')\r")
    assert.same({ status = 1, out = "1\n2\n", err = "tensorops: stdin:6: no\n" }, result)
  end)

  it("refuses UTF-16", function()
    local result = session("\255\2541\0", "\0")
    assert.same({ 1, "" }, { result.status, result.out })
    assert.matches("is UTF%-16", result.err)
  end)

  it("keeps the control characters of an error from the terminal", function()
    assert.equal("tensorops: stdin:1: \\x1B[2J\n", session([[error("\27[2J")]]).err)
  end)

  it("takes a statement of very many lines", function()
    assert.equal("50000\n", printed("t = {", ("{ 1, 'end' },\n"):rep(50000) .. "}", "#t"))
  end)

  it("goes on after an error, names its line, and ends with status 1", function()
    local result = session("function f()", "  T.zeros(-1)", "end", "f()", "math.abs('a')", "3")
    assert.same({ 1, "3\n" }, { result.status, result.out })
    assert.matches("^tensorops: stdin:2: zeros: [^\n]*\n  from stdin:4\n", result.err)
    assert.matches("\ntensorops: stdin:5: bad argument #1 to 'abs' [^\n]*\n$", result.err)
  end)

  it("runs no part of a block that has a mistake", function()
    local result = session("if x = 1 then", "  print('ran')", "end")
    assert.same({ 1, "" }, { result.status, result.out })
  end)

  it("says what is wrong with an expression, or with a statement", function()
    for line, expected in pairs({
      ["1 + * 2"] = "unexpected symbol near '*'",
      ["x + * 2"] = "unexpected symbol near '*'",
      ["x = = 1"] = "unexpected symbol near '='",
      ["for 1"] = "'<name>' expected near '1'",
      ["end"] = "'<eof>' expected near 'end'",
      ["'abc"] = "unfinished string near ''abc'",
    }) do
      assert.equal("tensorops: stdin:2: " .. expected .. "\n", session("", line).err)
    end
    assert.matches("to close 'do' at line 3", session("", "", "do", "x = 1").err, 1, true)
  end)

  it("fails if its input cannot be read", function()
    local result = run({ input = path() })
    assert.equal(1, result.status)
    assert.matches("cannot read the standard input", result.err)
  end)

  it("ends with a statement's own status", function()
    assert.same({ status = 7, out = "1\n", err = "" }, session("1", "os.exit(7)", "2"))
  end)

  describe("keeps top-level locals", function()
    it("of every form, and no others", function()
      local out = printed(
        "local a, b, c = 1, 2",
        "local function fact(n) local inner = n return n < 2 and 1 or n * fact(n - 1) end",
        "do local d = 4 end local e = 'local f' return e;",
        "a, b, c, fact(4), inner, d, e, _G.a"
      )
      assert.equal('1\t2\tnil\t24\tnil\tnil\t"local f"\tnil\n', out)
    end)

    it("shared with the closures that captured them", function()
      local lines = { "local n = 0", "function bump() n = n + 1 end", "bump()", "n = n * 10" }
      assert.equal("11\n", printed(table.concat(lines, "\n"), "bump()", "n"))
    end)

    it("apart from an earlier one of the same name", function()
      local out = printed("local x = 1", "function f() return x end", "local x = x + 1", "f(), x")
      assert.equal("1\t2\n", out)
    end)

    it("that compiled code does not take for constants", function()
      local sum =
        "local k = 1 function sum() local s = 0 for _ = 1, 1e4 do s = s + k end return s end"
      assert.equal("10000\n20000\n", printed(sum, "sum()", "k = 2", "sum()"))
    end)

    it("past Lua's limit of 200", function()
      local lines = {}
      for i = 1, 300 do
        lines[i] = ("local v%d = %d"):format(i, i)
      end
      assert.equal("301\n", printed(table.concat(lines, "\n"), "v1 + v300"))
    end)

    it("when a statement that would replace one fails", function()
      assert.equal("1\n", session("local x = 1", "local x = error('no')", "x").out)
    end)

    it("and sets _ when that is one of them", function()
      assert.equal("5\n6\n", printed("local _, n = 1, 2", "5", "_ + 1"))
    end)
  end)

  it("shares globals with loaded files, but keeps Lua's own for the library", function()
    local file = support.write_file(path("more.lua"), "b = a + 1")
    local out =
      printed("a, table, type = 1, 2, 3", ("dofile(%q)"):format(file), "{ b, table, type }")
    assert.equal("{ 2, 2, 3 }\n", out)
  end)

  describe("gives help", function()
    it("on a function, a method, a field, a value or a name", function()
      for question, start in pairs({
        ["?T.concat"] = "T.concat(",
        ["help(T.concat)"] = "T.concat(",
        ["? concat "] = "T.concat(",
        ["help(x.pad)"] = "Ragged:pad(",
        ["?x:pad"] = "Ragged:pad(",
        ["x:pad?"] = "Ragged:pad(",
        ["?absent:pad"] = "Ragged:pad(",
        ["?Ragged:pad"] = "Ragged:pad(",
        ["?x.dtype"] = "Ragged.dtype",
        ["?x"] = "Ragged",
        ["?T.sparse"] = "T.sparse",
        ["?time"] = "?T.concat or help(",
      }) do
        assert.equal(start, printed("local x = T.ragged({ { 1 } })", question):sub(1, #start))
      end
    end)

    it("on what there is", function()
      local overview = printed("help()")
      assert.matches("Ragged.*Ctrl%-D", overview)
      assert.equal(overview:rep(2), printed("?", "help"))
      assert.matches("concat", printed("?T"))
    end)

    it("or says that there is none", function()
      assert.matches('no help for "padd"; did you mean "pad"', session("?padd").err)
      assert.matches('did you mean "T.concat"', session("?T.concta").err)
      assert.matches("only what is part of tensorops, got a function", session("help(print)").err)
    end)
  end)

  it("times a call, and gives its results", function()
    assert.matches("^[%d.]+ %S*s\n3\tnil\n$", printed("time(function(a) return a + 1, nil end, 2)"))
    assert.matches("stdin:1: time: expected a function", session("time(T.zeros(1))").err)
  end)

  it("waits for the devices before and after the call that it times", function()
    local out = printed("T.synchronize = function() print('wait') end", "time(print, 'call')")
    assert.matches("^wait\ncall\nwait\n[%d.]+ %S*s\n$", out)
  end)

  it("does not load the line editor", function()
    assert.equal("nil\n", printed("io.open('/proc/self/maps'):read('*a'):match('libedit')"))
  end)
end)
