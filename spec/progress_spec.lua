-- Work is made long by waiting, so that nothing here depends on the machine's speed.
local T = require("tensorops")
local command = require("spec.support.command")
local support = require("spec.support")

local quote = support.shell_quote

-- For the child: `late(path)` is a named pipe that gives the file once progress is due, and
-- `slowly(f, ...)` holds up the calls into the core likewise.
local PRELUDE = [[
  local function late(path)
    local pipe = path:gsub("[^/]*$", "late-%0", 1)
    os.execute(("mkfifo '%s'; { sleep 0.6; cat '%s'; } >'%s' &"):format(pipe, path, pipe))
    return pipe
  end
  local function slowly(job, ...)
    local call = require("tensorops.call")
    local attempt = call.attempt
    function call.attempt(...)
      if call.may_call_back then
        call.attempt = attempt
        os.execute("sleep 0.6")
      end
      return attempt(...)
    end
    return job(...)
  end
]]

-- The lines of progress in what a terminal was sent, and the text that is left on its screen.
local function read_screen(transcript)
  local drawn = {}
  for text in transcript:gmatch("\27%[%?7l(.-)\27%[%?7h") do
    drawn[#drawn + 1] = text
  end
  return drawn, (transcript:gsub("\r\n", "\n"):gsub("[^\r\n]*\r\27%[K", ""))
end

describe("progress", function()
  local start, path = require("spec.prompt.terminal")()

  -- Starts the command on a terminal. The result waits for its end, and reads the screen.
  local function start_command(arguments)
    local terminal = start({ arguments = arguments, ready = "" })
    return function()
      terminal:await_exit()
      return read_screen(terminal.transcript)
    end
  end

  local function start_code(code, ...)
    return start_command("-e " .. quote(PRELUDE .. code:format(...)))
  end

  it("shows for a load and a save of every format, and is erased", function()
    local trees, x = { forest = T.tree.from_parents({ -1 }) }, T.ones({ 2, 2 })
    -- stylua: ignore
    local files = {
      ["a.npy"] = x, ["a.npz"] = x, ["a.safetensors"] = x, ["a.mtx"] = x, ["a.csv"] = x,
      ["a.tsv.gz"] = x, ["a.jsonl.zst"] = x, ["a.edges.xz"] = x:to_csr(), ["a.lines.bz2"] = { "" },
      ["a.ptb"] = trees, ["a.conllu"] = trees, ["a.nwk"] = trees,
    }
    local runs = {}
    for name, value in pairs(files) do
      T.save(path(name), value)
      runs[name] = start_code("slowly(T.save, %q, (slowly(T.load, %q)))", path(name), path(name))
    end
    for name, finish in pairs(runs) do
      local drawn, screen = finish()
      assert.matches(('loading "%s"  [####################] 100%%'):format(name), drawn[1], 1, true)
      assert.matches(('saving "%s"  0.0 MB'):format(name), drawn[#drawn], 1, true)
      assert.equal("", screen)
    end
  end)

  it("tells how much of a file has been read", function()
    support.write_file(path("a.lines"), ("x\n"):rep(2 ^ 17))
    local drawn = start_code("slowly(T.load, %q)", path("a.lines"))()
    assert.equal('loading "a.lines"  [#####...............]  25%', drawn[1])
  end)

  it("shows for a chunk, but leaves the screen to the loop", function()
    support.write_file(path("a.csv"), "n\n" .. ("1\n"):rep(2 ^ 21))
    local drawn, screen =
      start_code("print(#slowly(T.chunks(%q, {rows = 2e6})).n)", path("a.csv"))()
    assert.matches('^loading "a.csv"', drawn[1])
    assert.equal("2000000\n", screen)
  end)

  support.each_device(function(device)
    it("counts the halvings of an index's items", function()
      local code = "print(#slowly(T.tdm.build, T.rand({ 32, 2 }, { device = %q })))"
      local drawn, screen = start_code(code, device)()
      assert.same({ "building  [#####...............]  25%", "32\n" }, { drawn[1], screen })
    end)
  end)

  it("shows for show and convert, with the file's name as text", function()
    for _, words in ipairs({ "show %s", "convert %s - --to lines" }) do
      local pipe = quote(path(words:sub(1, 4) .. "\27[2J.lines"))
      os.execute(("mkfifo %s; { sleep 0.6; echo word; } >%s &"):format(pipe, pipe))
      local drawn, screen = start_command(words:format(pipe))()
      assert.matches('^loading "%a+\\%w+%[2J.lines"  0.0 MB$', drawn[1])
      assert.matches("^[^\27]*word[^\27]*$", screen)
    end
  end)

  it("is erased before an error, which keeps its line", function()
    support.write_file(path("a.ptb"), "(a b c)")
    local drawn, screen = start_code("T.load(late(%q))", path("a.ptb"))()
    assert.is_true(#drawn > 0)
    assert.matches("^tensorops: %(command line%):%d+: load: [^\27]*a.ptb:1: expected", screen)
  end)

  for call, other_end in pairs({
    ["T.load(%q, { format = 'lines' })"] = "while seq 30000; do sleep 0.1; done >",
    ["T.save(%q, T.zeros({ 2 ^ 24 }), { format = 'npy' })"] = [[
      while [ "$(head -c 500000 | wc -c)" -gt 0 ]; do sleep 0.1; done <]],
  }) do
    it("lets Ctrl-C at the prompt stop " .. call:sub(1, 6) .. " with no leak", function()
      os.execute(("mkfifo %s; %s%s &"):format(quote(path("pipe")), other_end, quote(path("pipe"))))
      local terminal = start()
      local held = 'require("tensorops.collector").collect() '
        .. 'print(require("tensorops.native").C.tops_bytes_held())'
      local before = terminal:enter(held)
      terminal:submit(call:format(path("pipe")) .. "\r")
      terminal:await('ing "pipe"')
      terminal:press("\3")
      assert.matches("\27%[K[^\27]*interrupted[^\27]*$", terminal:await_prompt())
      assert.equal(before, terminal:enter(held))
    end)
  end

  -- LuaJIT panics if compiled code is called back. It does not compile the start of a job, so the
  -- loop is within one, and has no branch by which the last round could leave its trace.
  it("shows from a call in a loop that has been compiled", function()
    support.write_file(path("a.lines"), "word\n")
    local code = [[
      local native, paths = require("tensorops.native"), {}
      local make = require("tensorops.classes").strings.make
      local options = native.ctype("tops_load_options")({ device = native.C.TOPS_CPU })
      for i = 1, 1000 do paths[i] = i < 1000 and %q or late(paths[1]) end
      require("tensorops.progress").during("working", function()
        for i = 1, #paths do make(native.C.tops_load_lines, paths[i], options) end
      end)
      print("done")]]
    local drawn, screen = start_code(code, path("a.lines"))()
    assert.equal("done\n", screen)
    assert.matches("^working", drawn[1])
  end)

  it("does not show for quick work", function()
    T.save(path("a.npy"), T.ones({ 1 }))
    -- On a busy machine, any one load might be held up.
    local drawn = start_code("for _ = 1, 20 do T.load(%q) end", path("a.npy"))()
    assert.is_true(#drawn < 20)
  end)

  it("does not show once it is turned off", function()
    support.write_file(path("a.lines"), "word\n")
    local code = "T.set_progress(false) print(#T.load(late(%q)))"
    assert.same({ {}, "1\n" }, { start_code(code, path("a.lines"))() })
  end)

  it("does not show unless standard error is a terminal", function()
    support.write_file(path("a.lines"), "word\n")
    local code = PRELUDE .. ("print(#T.load(late(%q)))"):format(path("a.lines"))
    assert.same({ status = 0, out = "1\n", err = "" }, command({ "-e", code }))
  end)
end)
