local support = require("spec.support")
local terminals = require("spec.prompt.terminal")

local UP, LEFT, DELETE = "\27[A", "\27[D", "\27[3~"
local CTRL_C, CTRL_D, CTRL_R = "\3", "\4", "\18"

describe("the prompt on a terminal", function()
  local start, home = terminals()

  it("greets, computes, and leaves the terminal as it was at Ctrl-D", function()
    local terminal = start()
    assert.matches("^tensorops %d.*Ctrl%-D", terminal.greeting)
    assert.equal("3\n", terminal:enter("T.tensor({ 1, 2, 3 })[2]"))
    assert.equal("x\n", terminal:enter("error('x')"))
    terminal:press(CTRL_D)
    assert.equal(0, terminal:await_exit())
    assert.equal(terminal.first_modes, terminal:modes())
  end)

  it("asks for more of an unfinished statement, and reports a mistake in it at once", function()
    local terminal = start()
    assert.equal("", terminal:enter("for i = 1, 2 do"))
    assert.matches("^%.%.%. print", terminal:submit("print(i)\r"))
    terminal:await_prompt()
    assert.equal("1\n2\n", terminal:enter("end"))
    terminal:enter("if true then")
    assert.equal("stdin:2: unexpected symbol near '='\n", terminal:enter("x = = 1"))
    assert.equal("2\n", terminal:enter("2"))
  end)

  it("stays after Ctrl-D in an unfinished statement", function()
    local terminal = start()
    terminal:enter("do")
    terminal:submit(CTRL_D)
    assert.matches("'end' expected", terminal:await_prompt())
    assert.equal("2\n", terminal:enter("2"))
  end)

  it("edits UTF-8 by characters, in any locale", function()
    local terminal = start({ env = "LC_ALL=C" })
    assert.equal('"é語"\n', terminal:enter('"é日ü\127語"' .. LEFT:rep(3) .. DELETE))
    assert.equal('"C"\n', terminal:enter("os.setlocale()"))
  end)

  it("keeps the control characters of an error from the terminal", function()
    assert.equal("a\\x1B[2J\\u{9B}é\n", start():enter([[error("a\27[2J\194\155é")]]))
  end)

  it("tells how to leave", function()
    local terminal = start()
    assert.matches("^Ctrl%-D", terminal:enter("exit"))
    assert.matches("^Ctrl%-D", terminal:enter("quit()"))
    assert.equal("3\n", terminal:paste("local exit = 3\rexit"))
  end)

  it("follows ~/.editrc", function()
    support.write_file(home(".editrc"), "tensorops:bind -s ^T 'T.version'\n")
    local terminal = start({ env = "EDITRC=" .. support.shell_quote(home(".editrc")) })
    assert.equal('"string"\n', terminal:enter("type(\20)"))
  end)

  describe("takes a paste", function()
    for name, newline in pairs({ CR = "\r", LF = "\n", CRLF = "\r\n" }) do
      it("with tabs, blank lines, chained calls and " .. name, function()
        local text = "local s = [[a\tb\n\nc]]\n\nx = T.arange(4)\n\t:sum()\ns\nx\n"
        assert.equal('"a\\tb\\n\\nc"\n6\n', start():paste((text:gsub("\n", newline))))
      end)
    end

    it("that is longer than the terminal's buffer", function()
      local text = "t = {\r" .. ("  'a row of the table',\r"):rep(2000) .. "}\r#t"
      assert.equal("2000\n", start():paste(text))
    end)

    it("up to its first error", function()
      local terminal = start()
      assert.equal("no\n", terminal:paste("x = 1\rerror('no')\rx = 2"))
      assert.equal("1\n", terminal:enter("x"))
    end)

    it("that the terminal does not mark", function()
      local terminal = start()
      terminal:press("function f(n)\r\tlocal m = n\r\treturn m * 2\rend\rf(21) .. '!'\r")
      assert.not_matches("stdin", terminal:await('"42!"'))
    end)
  end)

  describe("completes", function()
    it("the only name, or what several share", function()
      local terminal = start()
      terminal:enter("local batch_one, batch_two = T.ragg\t({ { 1 }, { 2, 3 } }), 7")
      assert.equal("7\n", terminal:enter("bat\tt\t"))
      assert.equal("4\n", terminal:enter("batch_o\t:pad({ mult\t4 }).shape[2]"))
    end)

    it("an option of a call that began on an earlier line", function()
      local terminal = start()
      terminal:enter("T.zeros({ 1 }, {")
      assert.equal('"int32"\n', terminal:enter("dt\t'int32' }).dtype"))
    end)

    it("by listing the names, and keeps the line", function()
      local terminal = start()
      terminal:enter("t = { cat = 1, cow = 2, dog = 3 }")
      assert.matches("\ncat  cow\n.*>>> t.cow", terminal:submit("t.c\tow\r"))
      assert.equal("2\n", terminal:await_prompt())
    end)

    it("a file's name", function()
      support.write_file(home("two words.lines"), "a\nb\n")
      assert.equal("2\n", start():enter('#T.load("' .. home("tw") .. '\t")'))
    end)

    it("in columns that wide characters keep", function()
      local terminal = start()
      terminal:enter("t = { ['語語'] = 1, a = 2, b = 3 }")
      assert.matches("\na     b     語語\n", terminal:submit("t.\ta\r"))
    end)

    it("whole characters only", function()
      local terminal = start()
      terminal:enter("t = { xé = 1, xè = 2 }")
      assert.equal("2\n", terminal:enter("t.\tè"))
    end)
  end)

  describe("has a history", function()
    local FILE = ".local/state/tensorops/history"

    it("of whole statements, which outlasts it", function()
      local first = start()
      first:enter("for i = 1, 2 do")
      first:enter("\tprint(i .. 'é') -- a comment")
      first:enter("end")
      first:enter("6 * 7")
      first:enter("6 * 7")
      first:enter("")
      assert.equal("1é\n2é\n", start():enter(UP .. UP))
      assert.equal("42\n", start():enter(CTRL_R .. "7"))
    end)

    it("to which two prompts at once both add", function()
      local first, second = start(), start()
      first:enter("1")
      second:enter("2")
      first:enter("3")
      for _, terminal in ipairs({ first, second }) do
        terminal:press(CTRL_D)
        terminal:await_exit()
      end
      assert.equal("1\n2\n3\n", support.read_file(home(FILE)))
    end)

    it("under XDG_STATE_HOME, for the user's eyes alone", function()
      start({ env = "XDG_STATE_HOME=" .. support.shell_quote(home("a/b")) }):enter("1")
      local stat =
        assert(io.popen("stat -c %a " .. support.shell_quote(home("a/b/tensorops/history"))))
      assert.equal("600\n", stat:read("*a"))
      stat:close()
    end)

    it("though it cannot be saved", function()
      support.write_file(home("file"), "")
      for _, env in ipairs({ "HOME=" .. support.shell_quote(home("file")), "HOME=" }) do
        local terminal = start({ env = env })
        assert.equal("42\n", terminal:enter("6 * 7"))
        assert.equal("42\n", terminal:enter(UP))
      end
    end)

    it("though its file is long and damaged", function()
      start():enter("1")
      support.write_file(home(FILE), ("x = 1\n\t+ 2\n"):rep(1e5) .. "\255\0\254\n6 * 7\n")
      local terminal = start()
      assert.equal("42\n", terminal:enter(UP))
      terminal:submit(UP:rep(4) .. CTRL_C)
      terminal:await_prompt()
      assert.equal("2\n", terminal:enter("2"))
    end)
  end)

  describe("uses colour", function()
    local function transcript(options)
      local terminal = start(options)
      terminal:press("error('o' .. 'k')\r")
      terminal:await("ok")
      return terminal.transcript
    end

    it("for the prompt and for errors", function()
      assert.matches("\27%[1;34m>>>.*\27%[31mok", transcript())
    end)

    it("but not with NO_COLOR, or on a dumb terminal", function()
      assert.not_matches("\27%[[%d;]*m", transcript({ env = "NO_COLOR=1" }))
      assert.not_matches("\27", transcript({ env = "TERM=dumb", ready = ">>> " }))
      assert.not_matches("\27", transcript({ env = "TERM=", ready = ">>> " }))
    end)
  end)

  it("sends only values to a redirected output", function()
    local terminal = start({ arguments = ">" .. support.shell_quote(home("out")) })
    terminal:enter("6 * 7")
    assert.equal("42\n", support.read_file(home("out")))
  end)
end)
