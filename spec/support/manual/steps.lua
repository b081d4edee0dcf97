-- Turns the blocks of a page into steps, as docs/building.md describes. A step has its block's
-- `line` and `notes`; `lua` or a `shell` command to run; and perhaps the `output` to expect.
local folder = require("spec.support.folder")
local markdown = require("spec.support.manual.markdown")

local NOTES = { ["not run"] = true, file = true, varies = true, needs = true, data = true }

local function feeding(text, command)
  return ("printf %%s %s | %s"):format(folder.quote(text), command)
end

-- What is typed at the prompt, and what it answers.
local function split_session(transcript)
  local typed, answers, input = "", "", nil
  for line in transcript:gmatch("[^\n]*\n") do
    input = line:match("^>>> (.*)") or input and line:match("^%.%.%. (.*)")
    typed, answers = typed .. (input or ""), answers .. (input and "" or line)
  end
  return typed, answers
end

local KINDS = {}

-- A doc comment has no place for what its example prints.
function KINDS.lua(text, page)
  return { { lua = text, output = not page:find("^docs/reference/") and "" or nil } }
end

function KINDS.sh(text)
  return { { shell = text } }
end

-- Each `$ command` with what it prints. Lines before the first are a session at the prompt.
function KINDS.console(text)
  local steps = {}
  for line in (text:find("^%$ ") and text or "$ tensorops\n" .. text):gmatch("[^\n]*\n") do
    local command, last = line:match("^%$ (.*)\n"), steps[#steps]
    if command then
      steps[#steps + 1] = { shell = command, output = "" }
    else
      last.output = last.output .. line
    end
  end
  for _, step in ipairs(steps) do
    if step.shell == "tensorops" then
      local typed, answers = split_session(step.output)
      step.shell, step.output = feeding(typed, "tensorops"), answers
    end
  end
  return steps
end

-- The bridge's own tests run these.
function KINDS.python()
  return {}
end

local function steps_of(block, page)
  if block.notes["not run"] then
    return {}
  elseif block.notes.file then
    return { { shell = feeding(block.text, "cat >" .. folder.quote(block.notes.file)) } }
  end
  return KINDS[block.language] and KINDS[block.language](block.text, page)
end

return function(page)
  local steps, previous = {}, {}
  for _, block in ipairs((markdown.read(page))) do
    local place = page .. ":" .. block.line
    for key in pairs(block.notes) do
      assert(NOTES[key], ("%s: unknown note %q"):format(place, key))
    end
    local own = steps_of(block, page)
    if own then
      for _, step in ipairs(own) do
        step.line, step.notes = block.line, block.notes
        steps[#steps + 1] = step
      end
    elseif block.language ~= "text" or not block.follows then
      error(place .. ": nothing runs this block; if that is right, note <!-- not run: why -->", 0)
    elseif previous.language ~= "python" then
      local step = steps[#steps]
      assert(step and step.line == previous.line, place .. ": the block before is not run")
      step.output = block.text
    end
    previous = block
  end
  return steps
end
