-- Temporary folders, and whole files as strings.
local busted = require("busted")

local folder = {}

function folder.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- A search path that still works from another folder.
local function from_anywhere(path)
  local entries = path:gsub("[^;]+", function(entry)
    return (entry:find("^/") and "" or '"$PWD"/') .. folder.quote(entry)
  end)
  return (entries:gsub(";", "\\;"))
end

-- A shell command after which Lua finds the same modules from any folder.
function folder.export_lua_paths()
  local command = "export LUA_PATH=%s LUA_CPATH=%s"
  return command:format(from_anywhere(package.path), from_anywhere(package.cpath))
end

function folder.make()
  local mktemp = assert(io.popen("mktemp -d"))
  local path = assert(mktemp:read("*l"))
  mktemp:close()
  return path
end

function folder.remove(path)
  os.execute("rm -rf " .. folder.quote(path))
end

-- Call it in a describe block. Each spec there gets an empty folder, removed afterwards; the result
-- gives the path of a name in that folder, or with no name the folder's own.
function folder.temp()
  local root
  busted.before_each(function()
    root = folder.make()
  end)
  busted.after_each(function()
    folder.remove(root)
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
