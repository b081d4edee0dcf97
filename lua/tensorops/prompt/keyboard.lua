-- The prompt's input when a person types it.
local allows_colour = require("tensorops.pictures.screen").allows_colour
local editor = require("libtensorops_editor")
local history = require("tensorops.prompt.history")
local interrupts = require("tensorops.prompt.interrupts")
local process = require("libtensorops_process")
local tokens = require("tensorops.prompt.tokens")
local version = require("tensorops.version")

local STDOUT, STDERR = 1, 2
local JOINERS = " : . .. + * / % ^ == ~= < <= > >= and or "
local BOLD_BLUE, RED = "1;34", "31"

local screen = process.is_terminal(STDOUT) and io.stdout or io.stderr
local is_capable = (os.getenv("TERM") or "dumb") ~= "dumb"
local has_colour = is_capable and allows_colour()

---@param text string
---@param colour string
---@param fence string What stands on both sides of each escape sequence.
---@return string
local function painted(text, colour, fence)
  local start, stop = fence .. "\27[" .. colour .. "m" .. fence, fence .. "\27[0m" .. fence
  return has_colour and start .. text .. stop or text
end

---Whether a pasted line can only go on from the one before it, as `:sum()` does.
---@param line string
---@return boolean
local function continues(line)
  local first = tokens.read(line)[1]
  return first ~= nil and JOINERS:find(" " .. first.kind .. " ", 1, true) ~= nil
end

---Shows a report, without its place if that can only be the line just typed.
---@param report string
---@param text string The statement that failed.
local function complain(report, text)
  local _, places = report:gsub(":%d+%f[:\n%z]", "")
  if places == 1 and not text:find("\n") then
    report = report:gsub("^stdin:1: ", ""):gsub("\n  from stdin:1$", "")
  end
  report = report:gsub("[%z\1-\8\11-\31\127]", function(control)
    return ("\\x%02X"):format(control:byte())
  end)
  io.stdout:flush()
  io.stderr:write(process.is_terminal(STDERR) and painted(report, RED, "") or report, "\n")
end

---@param earlier string[] The statement's lines so far.
---@param scope tensorops.Scope
---@return string|false|nil text
local function ask(earlier, scope)
  local prompt = painted(#earlier == 0 and ">>>" or "...", BOLD_BLUE, "\1") .. " "
  local text = editor.read(prompt, function(typed, width)
    local source = table.concat(earlier, "\n") .. "\n" .. typed
    return require("tensorops.prompt.tab")(source, scope, width)
  end)
  interrupts.take() -- an earlier one was not meant for this text
  if text == nil then
    screen:write("\n")
  end
  return text
end

---@param scope tensorops.Scope
---@return tensorops.PromptInput
local function open(scope)
  interrupts.catch()
  editor.open(screen == io.stdout, is_capable)
  history.recall()
  screen:write("tensorops ", version, ". T is loaded; ? gives help, and Ctrl-D leaves.\n")

  -- A paste, or a statement from the history, brings several lines at once.
  local input, lines, taken = {}, {}, 0

  function input.chunk_name()
    return "=stdin"
  end

  function input.read(earlier)
    if taken == #lines then
      local text = ask(earlier, scope)
      if not text then
        return text
      end
      lines, taken = {}, 0
      for line in text:gsub("\n?$", "\n", 1):gmatch("([^\n]*)\n") do
        lines[#lines + 1] = line
      end
    end
    taken = taken + 1
    return lines[taken]
  end

  function input.goes_on(statement)
    return taken < #lines and (statement:is_open() or continues(lines[taken + 1]))
  end

  function input.run(text, job)
    history.add(text)
    local report = job()
    local was_interrupted = interrupts.take()
    if was_interrupted then
      screen:write("\n")
    end
    if report or was_interrupted then
      taken = #lines -- the rest of a paste relies on this part
      complain(report or "interrupted, but the statement had ended", text)
    end
  end

  function input.status()
    return 0
  end

  return input
end

return open
