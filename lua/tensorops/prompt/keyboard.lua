-- The prompt's input when a person types it.
local editor = require("libtensorops_editor")
local history = require("tensorops.prompt.history")
local interrupts = require("tensorops.prompt.interrupts")
local report = require("tensorops.prompt.report")
local screen = require("tensorops.screen")
local tokens = require("tensorops.prompt.tokens")
local version = require("tensorops.version")

local JOINERS = " : . .. + * / % ^ == ~= < <= > >= and or "
local BOLD_BLUE, RED, PLAIN = "\27[1;34m", "\27[31m", "\27[0m"

-- The editor draws on standard error if the output is redirected.
local display = screen.is_terminal(screen.STDOUT) and screen.STDOUT or screen.STDERR
local display_file = display == screen.STDOUT and io.stdout or io.stderr

---Whether a pasted line can only go on from the one before it, as `:sum()` does.
---@param line string
---@return boolean
local function continues(line)
  local first = tokens.read(line)[1]
  return first ~= nil and JOINERS:find(" " .. first.kind .. " ", 1, true) ~= nil
end

---Shows a report, without its place if that can only be the line just typed.
---@param problem string
---@param text string The statement that failed.
local function complain(problem, text)
  local _, places = problem:gsub(":%d+%f[:\n%z]", "")
  if places == 1 and not text:find("\n") then
    problem = problem:gsub("^stdin:1: ", ""):gsub("\n  from stdin:1$", "")
  end
  local has_colour = screen.has_colour(screen.STDERR)
  report.write(problem, has_colour and RED or "", has_colour and PLAIN or "")
end

---@param earlier string[] The statement's lines so far.
---@param scope tensorops.Scope
---@return string|false|nil text
local function ask(earlier, scope)
  local sign = #earlier == 0 and ">>>" or "..."
  if screen.has_colour(display) then
    sign = ("\1%s\1%s\1%s\1"):format(BOLD_BLUE, sign, PLAIN)
  end
  local text = editor.read(sign .. " ", function(typed)
    local source = table.concat(earlier, "\n") .. "\n" .. typed
    return require("tensorops.prompt.tab")(source, scope, (screen.size(display)))
  end)
  interrupts.take() -- an earlier one was not meant for this text
  if text == nil then
    display_file:write("\n")
  end
  return text
end

---@param scope tensorops.Scope
---@return tensorops.PromptInput
local function open(scope)
  interrupts.catch()
  editor.open(display == screen.STDOUT, screen.is_capable(display))
  history.recall()
  display_file:write("tensorops ", version, ". T is loaded; ? gives help, and Ctrl-D leaves.\n")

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
    local problem = job()
    local was_interrupted = interrupts.take()
    if was_interrupted then
      display_file:write("\n")
    end
    if problem or was_interrupted then
      taken = #lines -- the rest of a paste relies on this part
      complain(problem or "interrupted, but the statement had ended", text)
    end
  end

  function input.status()
    return 0
  end

  return input
end

return open
