-- Reports an error by the user's own lines.
local entry = require("tensorops.entry")

local report = {}

local MOST_CALLERS = 10
-- A stack that overflowed has tens of thousands, and each costs more to reach than the last.
local MOST_FRAMES = 200

---@param problem any
---@return string
local function message_of(problem)
  if type(problem) == "table" then
    return require("tensorops.prompt.show")(problem)
  end
  local message = tostring(problem)
  local lacks_library = message:find("attempt to index global 'T' (a nil value)", 1, true)
  return lacks_library and message .. '; a script starts with local T = require("tensorops")'
    or message
end

---The message, and under it the lines of the user's code that led there.
---@param problem any
---@return string
local function with_callers(problem)
  local lines = { message_of(problem) }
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
---@return string? text
function report.attempt(job)
  local succeeded, text = xpcall(job, with_callers)
  return not succeeded and tostring(text) or nil
end

---@param odd_bytes string
---@return string
local function spelt(odd_bytes)
  -- Not loaded sooner, since the report may be that the library does not load.
  return require("tensorops.words").harmless(odd_bytes, math.huge)
end

---Writes a report after all that was printed, with nothing in it that acts on a terminal.
---@param text string
---@param before? string
---@param after? string
function report.write(text, before, after)
  io.stdout:flush()
  io.stderr:write(before or "tensorops: ", text:gsub("[^\t\n -~]+", spelt), after or "", "\n")
end

return report
