-- Loads and runs the scripts of transforms, and puts a line of the script in each of their errors.
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local util = require("jit.util")

local scripts = {}

local MOST_FRAMES = 200

---@type table<integer, function>
local loaded = {}

---@param code function
---@param position integer
---@return integer?
local function opcode(code, position)
  local instruction = util.funcbc(code, position)
  return instruction and bit.band(instruction, 0xff)
end

-- The opcodes of tail calls, learnt from functions that end in one.
local IS_TAIL_CALL = {}
for _, source in ipairs({ "return f()", "return f(...)" }) do
  local code = assert(load(source))
  IS_TAIL_CALL[opcode(code, util.funcinfo(code).bytecodes - 1)] = true
end

---`return f(x)` leaves no frame behind, so its line can only be found in the function's code.
---@param code function
---@return string lines Such as "7", or "4 or 7".
local function tail_call_lines(code)
  local lines = {}
  for position = 1, util.funcinfo(code).bytecodes - 1 do
    local line = IS_TAIL_CALL[opcode(code, position)] and util.funcinfo(code, position).currentline
    if line and line ~= lines[#lines] then
      lines[#lines + 1] = line
    end
  end
  return table.concat(lines, " or ")
end

---The line that is running in the innermost function of a file.
---@param source string
---@return integer?
local function line_in(source)
  for level = 2, MOST_FRAMES do
    local frame = debug.getinfo(level, "Sl")
    if not frame or frame.source == source then
      return frame and frame.currentline
    end
  end
  return nil
end

-- Weak, so that it does not keep a forgotten script.
local running = setmetatable({}, { __mode = "v" })

---@param problem any
---@return string
local function with_line(problem)
  local message, script = tostring(problem), debug.getinfo(running[1], "S")
  local file = script.short_src .. ":"
  if script.what == "C" or entry.is_internal(script) or message:sub(1, #file) == file then
    return message
  end
  return ("%s%s: %s"):format(file, line_in(script.source) or tail_call_lines(running[1]), message)
end

local function unless_failed(succeeded, ...)
  if not succeeded then
    error((...), 0)
  end
  return ...
end

local function run(code, ...)
  running[1] = code
  return unless_failed(xpcall(code, with_line, ...))
end

---Runs a script, with globals of its own, and keeps the function that it returns.
---@param id integer
---@param source string
---@param name string
function scripts.load(id, source, name)
  local chunk, problem = load(source, "@" .. name, "t", setmetatable({}, { __index = _G }))
  local made = run(chunk or error(problem, 0))
  if type(made) ~= "function" then
    error(("%s must return a function, but returned %s"):format(name, class.phrase(made)), 0)
  end
  loaded[id] = made
end

---@param id integer
---@param ... any
---@return any ...
function scripts.call(id, ...)
  return run(loaded[id], ...)
end

---@param id integer
function scripts.forget(id)
  loaded[id] = nil
end

return scripts
