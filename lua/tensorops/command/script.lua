-- Runs a user's script, or any job of the command, and gives its exit status.
local process = require("libtensorops_process")
local report = require("tensorops.prompt.report")

local script = {}

---Runs a job, and reports its error, or else that its output was lost.
---@param job fun(): integer? It may give a status.
---@return integer status
function script.guarded(job)
  local status
  local problem = report.attempt(function()
    status = job()
  end)
  if not process.flush() then
    problem = problem or "cannot write all of the standard output"
  end
  if problem then
    report.write(problem)
  end
  return problem and 1 or status or 0
end

---Adds to the compiler's complaint about a file that it is not meant to be run.
---@param path string
---@param problem string
---@return string
local function explained(path, problem)
  local is_data = not problem:find("^cannot ") and require("tensorops.files.formats").name_for(path)
  return is_data and problem .. "; to print a file of data, use tensorops show FILE" or problem
end

---Calls a loaded chunk with its arguments, which it also finds in `arg`.
---@param name string
---@param arguments string[]
---@param chunk function?
---@param problem string? Why there is no chunk.
local function start(name, arguments, chunk, problem)
  if not chunk then
    error(problem, 0)
  end
  arguments[0] = name
  rawset(_G, "arg", arguments)
  chunk(unpack(arguments))
end

---@param path string "-" for standard input.
---@param arguments string[]
---@return integer status
function script.run_file(path, arguments)
  return script.guarded(function()
    local chunk, problem = loadfile(path ~= "-" and path or nil)
    start(path, arguments, chunk, problem and explained(path, problem))
  end)
end

---@param code string
---@param arguments string[]
---@return integer status
function script.run_code(code, arguments)
  return script.guarded(function()
    rawset(_G, "T", require("tensorops"))
    start("-e", arguments, load(code, "=(command line)"))
  end)
end

return script
