-- Runs the Python that TENSOROPS_PYTHON names, which has the packages of spec/requirements.txt.
local busted = require("busted")
local folder = require("spec.support.folder")

local PYTHON = os.getenv("TENSOROPS_PYTHON") or ""

-- Gives what the script printed, and fails if the script does.
local function run(...)
  local words = { folder.quote(PYTHON) }
  for i, argument in ipairs({ ... }) do
    words[i + 1] = folder.quote(argument)
  end
  local pipe = assert(io.popen(table.concat(words, " ") .. " 2>&1 && echo done"))
  local output = pipe:read("*a")
  pipe:close()
  return (assert(output:match("^(.*)done\n$"), output))
end

-- Declares body's specs, which get run(script, arguments...).
return function(body)
  if PYTHON == "" then
    busted.pending("needs TENSOROPS_PYTHON to name a Python with spec/requirements.txt")
  else
    body(run)
  end
end
