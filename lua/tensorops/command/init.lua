-- The tensorops command: reads the arguments and chooses what to do.
local script = require("tensorops.command.script")
local version = require("tensorops.version")

local command = {}

local USAGE = [[
usage: tensorops                     open the prompt
       tensorops SCRIPT [ARGS...]    run a Lua script; - is standard input
       tensorops -e CODE [ARGS...]   run Lua code, with T = require "tensorops"
       tensorops show FILE           print what a file holds
       tensorops convert IN OUT      save what one file holds as another
       tensorops info                show versions, threads and devices
       tensorops --help | --version

show and convert go by a file's extension, and take - for standard input or output. Their flags:
  --from FORMAT, --to FORMAT         the format of the input, and of the output
  --load NAME=VALUE                  an option of T.load, such as separator=';' or header=false
  --save NAME=VALUE                  an option of T.save, such as columns='{"user", "item"}'
  --pick KEY                         one entry of the loaded table; again for an entry of that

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

---The commands that work on files, and the paths that each takes.
local FILE_COMMANDS = { show = { "FILE" }, convert = { "IN", "OUT" } }

---@param name string
---@param arguments string[]
---@return integer status
local function run_on_files(name, arguments)
  local job, problem = require("tensorops.command.flags").parse(arguments)
  local paths = FILE_COMMANDS[name]
  if not job then
    return wrong_usage(name .. ": " .. problem)
  elseif job.asks_help then
    return command.run({ "--help" })
  elseif #job.paths ~= #paths then
    return wrong_usage(name .. " takes " .. table.concat(paths, " and "))
  elseif name == "show" and next(job.save) then
    return wrong_usage("show saves nothing, so it takes neither --to nor --save")
  end
  return script.guarded(function()
    require("tensorops.command.files")[name](job)
  end)
end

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
    return script.guarded(function()
      return require("tensorops.prompt")()
    end)
  elseif REPORTS[first] then
    if #rest > 0 then
      return wrong_usage(first .. " takes no arguments")
    end
    return script.guarded(function()
      io.stdout:write(REPORTS[first]())
    end)
  elseif FILE_COMMANDS[first] then
    return run_on_files(first, rest)
  elseif first == "-e" then
    local code = table.remove(rest, 1)
    return code and script.run_code(code, rest) or wrong_usage("-e needs the code to run")
  elseif names_script(first) then
    return script.run_file(first, rest)
  end
  local kind = first:find("^%-") and "flag" or "command"
  return wrong_usage(("unknown %s %s"):format(kind, require("tensorops.words").quote(first)))
end

return command
