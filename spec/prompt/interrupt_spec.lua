local support = require("spec.support")
local terminals = require("spec.prompt.terminal")

local CTRL_C, SIGINT_STATUS = "\3", 130

-- Code that tells the spec that it has been reached.
local SIGNAL = "io.stderr:write('reached', '!')"

describe("Ctrl-C", function()
  local start, home = terminals()

  local function interrupt(terminal, statement)
    terminal:submit(statement .. "\r")
    terminal:await("reached!")
    terminal:press(CTRL_C)
    return terminal:await_prompt()
  end

  it("drops the statement that is being typed", function()
    local terminal = start()
    terminal:enter("local x = 1")
    terminal:enter("do x = 2")
    assert.matches("%^C\n$", terminal:submit("x = 3 end\27[D" .. CTRL_C))
    assert.equal("", terminal:await_prompt())
    assert.equal("1\n", terminal:enter("x"))
  end)

  for name, statement in pairs({
    ["an empty loop"] = "%s while true do end",
    ["a hot loop"] = "function f(n) for _ = 1, n do end end f(1e6) %s f(1 / 0)",
    ["a loop of tail calls"] = "local function f() return f() end %s f()",
    ["a loop of pcalls"] = "%s while true do pcall(function() repeat until false end) end",
    ["a coroutine"] = "coroutine.wrap(function() %s while true do end end)()",
    ["loaded code"] = "local f = load('for _ = 1, ... do end') f(1e6) %s f(1 / 0)",
    ["a __tostring"] = "setmetatable({}, { __tostring = function() %s ::a:: goto a end })",
  }) do
    it("stops " .. name .. ", and keeps the variables", function()
      local terminal = start()
      terminal:enter("local kept = T.tensor({ 4, 5 })")
      assert.matches("interrupted", interrupt(terminal, statement:format(SIGNAL)))
      assert.equal("5\n", terminal:enter("kept[1]"))
    end)
  end

  it("stops a wait for input", function()
    local terminal = start()
    -- Pressed just before the wait begins, it is only noticed when a line has come.
    terminal:submit(SIGNAL .. " x = io.read()\r")
    terminal:await("reached!")
    terminal:press(CTRL_C .. "\r")
    assert.matches("interrupted", terminal:await_prompt())
  end)

  support.each_device(function(device)
    it("leaves the library sound, wherever in a loop of ops it falls", function()
      local terminal = start()
      terminal:enter(("on = { device = %q }"):format(device))
      terminal:enter("x, held = T.arange(50, on), {}")
      local memory = "collectgarbage() T.synchronize() return T.memory(on.device).used"
      local before = terminal:enter(memory)
      local loop = "for i = 1, 1 / 0 do held[i %% 99] = T.concat({ x, x }) + 1 "
        .. "if i %% 7 == 0 then collectgarbage('step') end if i == %d then %s end end"
      for round = 1, 20 do
        assert.matches("interrupted", interrupt(terminal, loop:format(100 + 13 * round, SIGNAL)))
        assert.equal("", terminal:enter("for i = 0, 98 do assert(held[i]:sum() == 2550) end"))
      end
      terminal:enter("held = nil")
      assert.equal(before, terminal:enter(memory))
    end)
  end)

  it("waits for a call that cannot be stopped, and runs nothing after it", function()
    local terminal, gate = start(), support.shell_quote(home("gate"))
    terminal:enter("x = 1")
    -- This shell stands for a long op. It is deaf to Ctrl-C, and ends when the spec says so.
    os.execute("mkfifo " .. gate)
    local op = "trap '' INT; printf reached! >&2; read -r _ <%s"
    terminal:submit(("io.popen(%q):close() x = 2\r"):format(op:format(gate)))
    terminal:await("reached!")
    for _ = 1, 3 do
      terminal:press(CTRL_C)
      terminal:await("^C")
    end
    support.write_file(home("gate"), "\n")
    assert.matches("interrupted", terminal:await_prompt())
    assert.equal("1\n", terminal:enter("x"))
  end)

  it("does not end the prompt when it is held down", function()
    local terminal = start()
    terminal:enter("x = 'still' .. ' here'")
    terminal:submit(SIGNAL .. " while true do end\r")
    terminal:await("reached!")
    for _ = 1, 200 do
      terminal:press(CTRL_C)
    end
    terminal:await_prompt()
    -- A signal empties the terminal's input, but only of what came before it.
    terminal:press("x\r")
    terminal:await('"still here"')
    assert.not_matches("traceback", terminal.transcript)
  end)

  it("ends a script in a compiled loop, with all that it printed", function()
    local code = ("print('so far') %s while true do pcall(math.abs, 1) end"):format(SIGNAL)
    local arguments = ("-e %s >%s"):format(
      support.shell_quote(code),
      support.shell_quote(home("out"))
    )
    local terminal = start({ arguments = arguments, ready = "reached!" })
    terminal:press(CTRL_C)
    assert.equal(SIGINT_STATUS, terminal:await_exit())
    assert.equal("so far\n", support.read_file(home("out")))
  end)

  it("ends a script that waits for input", function()
    local code = ("%s T.load('-', { format = 'lines' })"):format(SIGNAL)
    local terminal = start({ arguments = "-e " .. support.shell_quote(code), ready = "reached!" })
    terminal:press(CTRL_C)
    assert.equal(SIGINT_STATUS, terminal:await_exit())
  end)
end)
