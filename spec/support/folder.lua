-- Temporary folders, and whole files as strings.
local busted = require("busted")

local folder = {}

function folder.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- Call it in a describe block. Each spec there gets an empty folder, removed afterwards; the result
-- gives the path of a name in that folder, or with no name the folder's own.
function folder.temp()
  local root
  busted.before_each(function()
    local mktemp = assert(io.popen("mktemp -d"))
    root = assert(mktemp:read("*l"))
    mktemp:close()
  end)
  busted.after_each(function()
    os.execute("rm -rf " .. folder.quote(root))
  end)
  return function(name)
    return name and root .. "/" .. name or root
  end
end

function folder.read(path)
  local file = assert(io.open(path, "rb"))
  local contents = file:read("*a")
  file:close()
  return contents
end

-- Gives the path back.
function folder.write(path, contents)
  local file = assert(io.open(path, "wb"))
  assert(file:write(contents))
  assert(file:close())
  return path
end

return folder
