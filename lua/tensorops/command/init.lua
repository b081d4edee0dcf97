-- The tensorops command: reads the arguments and chooses what to do.
local script = require("tensorops.command.script")
local version = require("tensorops.version")

local command = {}

local USAGE = [[
usage: tensorops SCRIPT [ARGS...]    run a Lua script; - is standard input
       tensorops -e CODE [ARGS...]   run Lua code, with T = require "tensorops"
       tensorops info                show versions, threads and devices
       tensorops --help | --version

The exit status is 0, 1 for an error in the job, or 2 for wrong usage.
]]

local WRONG_USAGE = 2

---@param problem string
---@return integer status
local function wrong_usage(problem)
  io.stderr:write("tensorops: ", problem, "\n", USAGE)
  return WRONG_USAGE
end

---What the commands and flags that take no arguments print.
---@type table<string, fun(): string>
local REPORTS = {
  ["--help"] = function()
    return USAGE
  end,
  ["--version"] = function()
    return "tensorops " .. version .. "\n"
  end,
  info = function()
    return require("tensorops.command.info")()
  end,
}
REPORTS["-h"] = REPORTS["--help"]

---Whether a word is meant as a script: it looks like a file's name, or is one.
---@param word string
---@return boolean
local function names_script(word)
  if word:find("^%-") then
    return word == "-"
  end
  local file = io.open(word)
  if file then
    file:close()
  end
  return file ~= nil or word:find("[./]") ~= nil
end

---Runs the command.
---@param arguments string[]
---@return integer status
function command.run(arguments)
  local first, rest = arguments[1], table.move(arguments, 2, #arguments, 1, {})
  if first == nil then
    return wrong_usage("name a script or a command")
  elseif REPORTS[first] then
    if #rest > 0 then
      return wrong_usage(first .. " takes no arguments")
    end
    return script.guarded(function()
      io.stdout:write(REPORTS[first]())
    end)
  elseif first == "-e" then
    local code = table.remove(rest, 1)
    return code and script.run_code(code, rest) or wrong_usage("-e needs the code to run")
  elseif names_script(first) then
    return script.run_file(first, rest)
  end
  return wrong_usage(("unknown %s %q"):format(first:find("^%-") and "flag" or "command", first))
end

return command
