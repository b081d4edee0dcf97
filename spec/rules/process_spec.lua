-- Processes that hold several Lua states, and processes that end.
local support = require("spec.support")

local function output_of(command)
  local pipe = assert(io.popen(("(%s) 2>&1 </dev/null || echo status $?"):format(command)))
  local output = pipe:read("*a")
  pipe:close()
  return output
end

local TWO_STATES = [[
  local module, device, rounds = "spec.rules.processes.rounds", %q, %d
  require("spec.support.on_threads")({
    { module, device, 1000, rounds },
    { module, device, 2000, rounds },
  })
  print(require("tensorops").memory(device).used .. " bytes are left")
]]

-- Each has the program, the way that leave.lua ends, its status, and all that it may print.
local ENDINGS = {
  { "luajit", "return", 0, "^leaving$" },
  { "luajit", "exit", 3, "^leaving$" },
  { "luajit", "close", 4, "^leaving$" },
  { "luajit", "error", 1, "^luajit: on purpose\nstack traceback:\n\t.*leaving$" },
  { "bin/tensorops", "return", 0, "^leaving$" },
  { "bin/tensorops", "exit", 3, "^leaving$" },
  { "bin/tensorops", "close", 4, "^leaving$" },
  { "bin/tensorops", "error", 1, "on purpose" },
}

describe("two Lua states on two threads", function()
  support.each_device(function(device)
    local function check(rounds)
      local script = support.shell_quote(TWO_STATES:format(device, rounds))
      local expected = (rounds .. " rounds\n"):rep(2) .. "0 bytes are left\n"
      assert.equal(expected, output_of("OMP_NUM_THREADS=2 timeout 300 luajit -e " .. script))
    end

    it("get their own results and errors, and give all back when closed", function()
      check(20)
    end)

    it("do so over 500 random programs each #slow", function()
      check(500)
    end)
  end)
end)

describe("a process with values alive", function()
  local path = support.temp_folder()

  support.each_device(function(device)
    -- Starting CUDA takes up to a second, so there is a process at a time on each core.
    local function check(count)
      local lines = {}
      for i = 1, count do
        local program, way = unpack(ENDINGS[i % #ENDINGS + 1])
        local line = 'timeout 120 %s spec/rules/processes/leave.lua %s %s >%s 2>&1; echo "|$?" >>%s'
        local log = support.shell_quote(path(i))
        lines[i] = line:format(program, device, way, log, log)
      end
      local list = support.shell_quote(support.write_file(path("list"), table.concat(lines, "\n")))
      local command = [[unset OMP_NUM_THREADS
        xargs -a %s -d '\n' -n 1 -P "$(nproc)" env OMP_NUM_THREADS=2 sh -c]]
      assert.equal("", output_of(command:format(list)))
      for i = 1, count do
        local _, _, status, pattern = unpack(ENDINGS[i % #ENDINGS + 1])
        local printed, found = support.read_file(path(i)):match("^(.*)|(%d+)\n$")
        assert.equal(status, tonumber(found), lines[i] .. "\n" .. printed)
        assert.matches(pattern, printed)
      end
    end

    it("ends cleanly in each way", function()
      check(#ENDINGS)
    end)

    it("ends cleanly 200 times #slow #exits", function()
      check(200)
    end)
  end)
end)
