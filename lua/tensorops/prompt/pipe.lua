-- The prompt's input when it is a pipe or a file.

---Counts a report's lines from the start of the input. A chunk's name says how many came before it.
---@param report string
---@return string
local function renumbered(report)
  report = report:gsub("^(stdin%+(%d+):.- at line )(%d+)%) near", function(start, before, line)
    return ("%s%d) near"):format(start, before + line)
  end)
  report = report:gsub("stdin%+(%d+):(%d+)", function(before, line)
    return ("stdin:%d"):format(before + line)
  end)
  return report
end

---@return tensorops.PromptInput
local function open()
  local input, lines_read, has_failed = {}, 0, false

  function input.chunk_name()
    return "=stdin+" .. lines_read
  end

  function input.read()
    local line, problem = io.stdin:read("*l")
    if problem then
      error("cannot read the standard input: " .. problem, 0)
    end
    lines_read = lines_read + 1
    if line and lines_read == 1 then
      line = line:gsub("^\239\187\191", "")
    end
    return line and (line:gsub("\r$", ""))
  end

  -- Were a mistake in a block reported at once, the rest of the block would be run by itself.
  function input.goes_on(statement)
    return statement:is_open()
  end

  function input.run(_, job)
    local report = job()
    if report then
      has_failed = true
      io.stdout:flush()
      io.stderr:write("tensorops: ", renumbered(report), "\n")
    end
  end

  function input.status()
    return has_failed and 1 or 0
  end

  return input
end

return open
