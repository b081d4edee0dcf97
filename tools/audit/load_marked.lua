-- As LUA_INIT, makes `require` load the copies of mark_statements.lua under the originals' names.
local folder = assert(os.getenv("COVERAGE_FOLDER"))
local log = assert(io.open(folder .. "/ran", "a"))
log:setvbuf("line")

-- It writes at once, since a process may be killed. It is a global, since the library copies some
-- functions without their upvalues, and is loaded as the library's own code, which Ctrl-C spares.
local DEFINE_RAN = [[
  local log, has_run = ..., {}
  function _ran(place)
    if not has_run[place] then
      has_run[place] = true
      log:write(place .. "\n")
    end
  end
]]

table.insert(package.loaders, 2, function(module)
  local found = package.searchpath(module, package.path)
  local path = found and found:match(".*(lua/tensorops/.*)")
  local copy = path and io.open(folder .. "/" .. path:gsub("/", "."))
  if not copy then
    return nil
  end
  local source = copy:read("*a")
  copy:close()
  if not rawget(_G, "_ran") then
    assert(loadstring(DEFINE_RAN, "@" .. found))(log)
  end
  return assert(loadstring(source, "@" .. found))
end)
