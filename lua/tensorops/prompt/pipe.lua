-- The prompt's input when it is a pipe or a file.
local report = require("tensorops.prompt.report")

---Counts a report's lines from the start of the input. A chunk's name says how many came before it.
---@param text string
---@return string
local function renumbered(text)
  text = text:gsub("^(stdin%+(%d+):.- at line )(%d+)%) near", function(start, before, line)
    return ("%s%d) near"):format(start, before + line)
  end)
  text = text:gsub("stdin%+(%d+):(%d+)", function(before, line)
    return ("stdin:%d"):format(before + line)
  end)
  return text
end

---Takes from the first line what Lua passes over in a script: a byte-order mark, and a `#!` line.
---@param line string
---@return string
local function without_head(line)
  -- Lua would take the mark for a variable's name, and print nil.
  if line:find("^\255\254") or line:find("^\254\255") then
    error("the standard input is UTF-16; save it as UTF-8", 0)
  end
  return (line:gsub("^\239\187\191", ""):gsub("^#![^\r]*", ""))
end

---@return tensorops.PromptInput
local function open()
  local input, lines_read, has_failed = {}, 0, false
  -- What is read up to an LF may be several lines that end in CR.
  local next_line = (""):gmatch(".")

  function input.chunk_name()
    return "=stdin+" .. lines_read
  end

  function input.read()
    local line = next_line()
    if not line then
      local text, problem = io.stdin:read("*l")
      if problem then
        error("cannot read the standard input: " .. problem, 0)
      elseif text then
        text = lines_read == 0 and without_head(text) or text
        next_line = text:gsub("\r?$", "\r", 1):gmatch("([^\r]*)\r")
        line = next_line()
      end
    end
    lines_read = lines_read + 1
    return line
  end

  -- Were a mistake in a block reported at once, the rest of the block would be run by itself.
  function input.goes_on(statement)
    return statement:is_open()
  end

  function input.run(_, job)
    local problem = job()
    if problem then
      has_failed = true
      report.write(renumbered(problem))
    end
  end

  function input.status()
    return has_failed and 1 or 0
  end

  return input
end

return open
