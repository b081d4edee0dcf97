-- Runs a script of this folder in a process of its own, so that a crash or a hang fails one spec,
-- and in an empty folder. Gives all that it printed, with the exit status unless that is 0.
local folder = require("spec.support.folder")

local COMMAND = [[%s; script=$PWD/spec/rules/calls/%s.lua; cd %s &&
  timeout 1200 luajit "$script" %s </dev/null 2>&1 || echo "exit status $?"]]

return function(home, script, ...)
  local words = {}
  for i, argument in ipairs({ ... }) do
    words[i] = folder.quote(tostring(argument))
  end
  local paths, arguments = folder.export_lua_paths(), table.concat(words, " ")
  local pipe = assert(io.popen(COMMAND:format(paths, script, folder.quote(home), arguments)))
  local output = pipe:read("*a")
  pipe:close()
  return output
end
