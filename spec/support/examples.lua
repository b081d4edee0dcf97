-- Runs Lua examples, in which `code --> results` and `code --> error: words` are assertions.
local T = require("tensorops")
local assert = require("luassert")

local examples = {}

local function plain(value)
  if T.type(value) then
    return value:to_table()
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = plain(item)
  end
  return copy
end

local function as_check(line)
  local code, shown = line:match("^(.-)%s+%-%-> (.*)$")
  if not code then
    return line
  end
  local words = shown:match("^error: (.*)")
  if words then
    return ("assert.refuses(function() local _ = %s end, %q)"):format(code, words)
  end
  return ("assert.same({ %s }, plain({ %s }))"):format(shown, code)
end

-- Runs the source as one script, with `T` and any other `globals`. A failure is reported at
-- `name` and the line within the source.
function examples.run(source, name, globals)
  local scope = setmetatable({ T = T, plain = plain, assert = assert }, { __index = _G })
  for key, value in pairs(globals or {}) do
    scope[key] = value
  end
  local script = source:gsub("[^\n]+", as_check)
  assert(load(script, "@" .. name, "t", scope))()
end

return examples
