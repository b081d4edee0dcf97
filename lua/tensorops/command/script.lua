-- Runs a user's code, and reports its errors by the user's own lines.
local entry = require("tensorops.entry")
local process = require("libtensorops_process")

local script = {}

local MOST_CALLERS = 10
-- A stack that overflowed has tens of thousands, and each costs more to reach than the last.
local MOST_FRAMES = 200

---The message, and under it the lines of the user's code that led there.
---@param problem any
---@return string
local function with_callers(problem)
  local lines = { tostring(problem) }
  for level = 2, MOST_FRAMES do
    local frame = debug.getinfo(level, "Sl")
    if not frame or #lines > MOST_CALLERS then
      break
    end
    local place = frame.short_src .. ":" .. frame.currentline
    if entry.is_internal(frame) then
      lines[1] = lines[1]:gsub("^" .. place:gsub("%p", "%%%0") .. ": ", "")
    elseif frame.currentline > 0 and (#lines > 1 or not lines[1]:find(place .. ":", 1, true)) then
      lines[#lines + 1] = "  from " .. place
    end
  end
  return table.concat(lines, "\n")
end

---Runs a job, and gives the report of its error if it raises one.
---@param job function
---@return string? report
function script.attempt(job)
  local succeeded, report = xpcall(job, with_callers)
  return not succeeded and tostring(report) or nil
end

---Runs a job, and reports its error, or else that its output was lost.
---@param job fun(): integer? It may give a status.
---@return integer status
function script.guarded(job)
  local status
  local report = script.attempt(function()
    status = job()
  end)
  if not process.flush() then
    report = report or "cannot write all of the standard output"
  end
  if report then
    io.stderr:write("tensorops: ", report, "\n")
  end
  return report and 1 or status or 0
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
    start(path, arguments, loadfile(path ~= "-" and path or nil))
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
