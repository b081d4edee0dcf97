-- Runs a page's steps in a process of its own, and gives what each of them printed.
local folder = require("spec.support.folder")

local END_OF_STEP = "\30"

local RUNNER = [[
  require("spec.support.assertions")
  local function end_of_step(command)
    io.stdout:flush()
    if command and os.execute("set -e; exec 2>&1 </dev/null\n" .. command) ~= 0 then
      io.write("(failed)\n")
    end
    io.write("\30")
  end
  local script = io.read("*a")
  require("spec.support.examples").run(script, os.getenv("PAGE"), { end_of_step = end_of_step })]]

-- One script, in which the page's Lua keeps its line numbers.
local function script_of(steps)
  local script, line = "", 1
  for _, step in ipairs(steps) do
    script = script .. ("\n"):rep(step.line - line)
    line = math.max(line, step.line)
    if step.lua then
      local _, lines = step.lua:gsub("\n", "")
      script, line = script .. "\n" .. step.lua .. "end_of_step() ", line + 1 + lines
    else
      local bytes = step.shell:gsub("%W", function(byte)
        return ("\\%03d"):format(byte:byte())
      end)
      script = script .. ('end_of_step("%s") '):format(bytes)
    end
  end
  return script
end

-- `home` is the folder to run in. A step that failed has "(failed)" as its last line. The second
-- result is whatever follows the last step that ended, which is a Lua error if anything.
return function(page, steps, home)
  local script = folder.write(os.tmpname(), script_of(steps))
  local command = table.concat({
    folder.export_lua_paths(),
    'export PATH="$PWD/bin:$PATH" PAGE=' .. folder.quote(page),
    "export HOME=" .. folder.quote(home),
    "unset COLUMNS",
    ("cd && luajit -e %s <%s 2>&1"):format(folder.quote(RUNNER), folder.quote(script)),
  }, "; ")
  local pipe = assert(io.popen(command))
  local output = pipe:read("*a")
  pipe:close()
  os.remove(script)

  local printed = {}
  for part in output:gmatch("(.-)" .. END_OF_STEP) do
    printed[#printed + 1] = part
  end
  return printed, output:sub(#table.concat(printed) + #printed + 1)
end
